use std::path::{Path, PathBuf};
use std::sync::Arc;

use cyclens_tablegen::Files;

use super::{Driver, DrrFile, Usage, generated_patterns};

/// It has just enough of MLIR's ways of writing types.
const OPS: &str = r#"
class TypeConstraint<CPred test> : Constraint<test>;
class Attr : Constraint<CPred<"true">> { string storageType = "::mlir::StringAttr"; }
def I32 : TypeConstraint<CPred<"$_self.isSignlessInteger(32)">>;
def F32 : TypeConstraint<CPred<"$_self.isF32()">>;
def Any : TypeConstraint<CPred<"true">>;
def StrAttr : Attr;
def D : Dialect { let name = "t"; }
class T<string name, dag given> : Op<D, name, [Pure]> { let arguments = given; let results = (outs Any); }
foreach n = ["F", "G", "H"] in def n : T<!tolower(n), (ins Any:$a)>;
foreach n = ["Add", "Mul"] in def n : T<!tolower(n), (ins Any:$a, Any:$b)>;
def K : T<"k", (ins StrAttr:$word)>;
def Many : T<"many", (ins Variadic<Any>:$all)>;
def Folded : T<"folded", (ins Any:$a)> { bit hasFolder = 1; }
foreach n = ["Small", "Large"] in def n : Constraint<CPred<n # "($0)">>;
def Wide : Constraint<CPred<"isWide($0.getType())">>;
def Keep : NativeCodeCall<"keep($0)">;
"#;

struct Text(String);

impl Files for Text {
    fn find(&self, _: &str, _: &Path) -> Option<PathBuf> {
        None
    }

    fn text(&self, _: &Path) -> Option<Arc<str>> {
        Some(self.0.as_str().into())
    }
}

/// Each rule is what stands between the brackets of a `Pat`. They are named A, B and so on.
fn read(rules: &[&str]) -> DrrFile {
    let defs = rules.iter().zip('A'..).map(|(rule, name)| format!("def {name}_ : Pat<{rule}>;\n"));
    let mut file = DrrFile::new(Path::new("a.td"));
    file.read((OPS.to_owned() + &defs.collect::<String>()).into(), &Text(String::new()), &|| false);
    assert_eq!(file.sources().problems, []);
    file.find_rings(Usage::default);
    file
}

#[track_caller]
fn check(rules: &[&str], expected: &str) {
    let rings = read(rules).rings.into_iter().map(|ring| {
        let names: String = ring.patterns().map(|pattern| char::from(b'A' + pattern as u8)).collect();
        format!("{} {names} {}", ring.verdict.name(), ring.guards.join(" ")).trim_end().to_owned()
    });
    assert_eq!(rings.collect::<Vec<_>>().join(", "), expected);
}

#[test]
fn a_term_that_comes_back_alone_or_inside_a_larger_one_loops() {
    check(&["(F $x), (G $x)", "(G $x), (F $x)"], "loops AB");
    check(&["(F $x), (G (F $x))"], "loops A");
    check(&["(F (G (G $x))), (F (H $x))", "(H $x), (G (G $x))"], "loops AB");
    check(&["(Add (K $w), $y), (Add $y, (K $w))"], "loops A");
    check(&["(Many (variadic $x, $y)), (Many (variadic $y, $x))"], "loops A");
    check(&["(F $x), (F (G (G $x)))", "(G (G $x)), (replaceWithValue $x)"], "loops A");
}

#[test]
fn a_cycle_of_names_is_not_enough() {
    check(&["(F (G $x)), (F $x)"], "");
    check(&["(Add (Add $x, $y), $z), (Add $x, (Add $y, $z))"], "");
    check(&["(Mul (Add $x, $y), $z), (Add (Mul $x, $z), (Mul $y, $z))"], "");
    check(&["(Add $x, $x), (Add (F $x), (F $x))"], "");
    check(&[r#"(K ConstantAttr<StrAttr, "a">), (K ConstantAttr<StrAttr, "b">)"#], "");
    check(&["(F I32:$x), (G $x)", "(G F32:$x), (F $x)"], "");
    check(&["(F $x), (F $x, $x)"], "");
}

#[test]
fn the_highest_benefit_takes_the_op() {
    check(&["(F $x), (F $x)", "(F $x), (G $x), [], [], (addBenefit 1)"], "");
    check(&["(F $x), (F $x), [], [], (addBenefit 1)", "(F $x), (G $x)"], "loops A");
    check(&["(F $x), (G $x)", "(F $x), (F $x)"], "may-loop B");
    // The new root is taken before its new operand, though in the input it is the other way round.
    check(&["(F (G $x)), (F (G $x))", "(G $x), (H $x)", "(Add $x, $y), (F (G $x))"], "loops A");
}

#[test]
fn either_matches_both_ways_and_a_repeated_name_is_one_value() {
    check(&["(Add (either (F $x), $y)), (Add $y, (F $x))"], "loops A");
    let file = read(&["(Add $x, $y), (Mul $x, $y)", "(Mul $x, $x), (Add $x, $x)"]);
    assert!(file.rings[0].example.contains("\"t.add\"(%a, %a)"), "{}", file.rings[0].example);
}

#[test]
fn what_is_presumed_of_cpp() {
    check(&["(Add $x, $y), (Add $y, $x), [(Small $x), (Large $y)]"], "guarded A Large Small");
    check(&["(Add $x, $y), (Add $y, $x), [(Small $x)]"], "may-loop A");
    check(&["(Add (K:$k $_), $x), (Add $x, $k), [(Large $x)]"], "guarded A Large");
    check(&["(F $x), (F (G $x)), [(Small $x)]"], "guarded A Small");
    check(&["(F:$f $x), (F (G $x)), [(Wide $f)]"], "may-loop A");
    check(&["(F $x), (Keep (F $x))"], "may-loop A");
    check(&["(F $x), (Keep $x)"], "");
    check(&["(Folded $x), (Folded $x)"], "may-loop A");
    check(&["(F $x), (F $x)", "(F $x), (G $x), [(Small $x)], [], (addBenefit 1)"], "may-loop A");
}

#[test]
fn an_example_has_the_types_and_attributes_that_the_patterns_ask_for() {
    let file = read(&[r#"(Add F32:$x, (K:$k ConstantAttr<StrAttr, "b">)), (Add $x, $k)"#]);
    let expected = r#"func.func @example(%a: f32) -> f32 {
  %0 = "t.k"() {word = "b"} : () -> f32
  %1 = "t.add"(%a, %0) : (f32, f32) -> f32
  return %1 : f32
}
"#;
    assert_eq!(&*file.rings[0].example, expected);
}

#[test]
fn with_no_definitions_ops_are_known_by_their_names_and_a_back_ends_patterns_are_not() {
    check(&["(Lost_AddOp $x, $y), (Lost_AddOp $y, $x)"], "may-loop A");
    assert!(read(&["(add GPR:$x, GPR:$y), (add GPR:$y, GPR:$x)"]).set.patterns.is_empty());
}

#[test]
fn generated_structs_are_named_as_mlir_tblgen_names_them() {
    let text = "include \"gone.td\"
        multiclass M<Op op> { def : Pat<(op $x), (op $x)>; def Named # op : Pat<(op $x), (op $x)>; }
        def : Pat<(AOp $x), (BOp $x)>;
        defm First : M<AOp>;
        defm : M<BOp>;";
    let found = generated_patterns(Path::new("a.td"), &Text(text.into()));
    let names = found.iter().map(|it| format!("{}:{}", it.name, it.line)).collect::<Vec<_>>().join(" ");
    assert_eq!(
        names,
        "FirstNamedAOp:4 GeneratedConvert0:4 GeneratedConvert1:3 anonymous_2NamedBOp:5 GeneratedConvert2:5"
    );
    assert!(found[3].has_name_but_for_numbers("anonymous_731NamedBOp"));
}

#[test]
fn a_build_file_says_which_cpp_includes_the_patterns() {
    let neighbours = [
        ("CMakeLists.txt", "set(LLVM_TARGET_DEFINITIONS rules.td)\nmlir_tablegen(Made.inc -gen-rewriters)"),
        ("Lower.cpp", "#include \"Made.inc\"\npopulateWithGenerated(all);\napplyFullConversion(op);"),
        ("Rules.cpp", "#include \"OtherRules.inc\"\npopulateWithGenerated(all);\napplyPatternsGreedily(op);"),
    ];
    let neighbours = neighbours.map(|(name, text)| (name.to_owned(), Arc::from(text)));
    assert_eq!(Usage::find("rules.td", &neighbours).driver, Driver::Bounded);
    assert_eq!(Usage::find("rules.td", &neighbours[1..]).driver, Driver::Greedy);
    assert_eq!(Usage::find("unlike.td", &neighbours).driver, Driver::Unclear);
}
