use super::arguments::{Argument, BlockHeader};
use super::literals::Literal;
use super::operands::TypedValue;
use super::operation::Operation;
use crate::mlir::reader::read_item;
use crate::phrase::Phrase;
use crate::text::Text;
use crate::tree::Tree;

/// Shows the first op of a function's body.
fn show(op: &str, view: impl Fn(Operation) -> String) -> String {
    let tree = read(&format!("func.func @f(%a: i32, %b: f32, %c: i1) {{\n  {op}\n^x:\n^y:\n^z:\n}}"));
    view(Operation::new(&tree, tree.op_ids().nth(1).unwrap()))
}

fn read(text: &str) -> Tree {
    read_item(&Text::from(text.to_owned()), 0, None)
}

fn joined<T>(items: impl IntoIterator<Item = T>, show: impl Fn(T) -> String) -> String {
    items.into_iter().map(show).collect::<Vec<_>>().join(", ")
}

fn typed(tree: &Tree, values: &[TypedValue]) -> String {
    joined(values, |it| format!("{} {}", &tree[it.span], it.type_phrase.map_or("?", Phrase::as_str)))
}

fn arguments(tree: &Tree, list: &[Argument]) -> String {
    joined(list, |it| format!("{} {}", it.name.map_or("_", |name| &tree[name]), it.type_phrase.as_str()))
}

#[test]
fn operands_have_the_types_that_the_shape_shows() {
    let cases = [
        (r#""a.b"(%a, %b#1) ({ a.c %c : i1 }) : (i32, f32) -> ()"#, "%a i32, %b#1 f32"),
        ("return %a, %b : i32, tuple<i1, i2> loc(#l)", "%a i32, %b tuple<i1, i2>"),
        ("linalg.add ins(%a, %b : i32, f32) outs(%c : i1)", "%a i32, %b f32, %c i1"),
        ("a.launch args(%a : i32, %b : f32)", "%a i32, %b f32"),
        ("%r = vector.splat %a : vector<4xi32>", "%a ?"),
        ("memref.store %a, %b[] : memref<i32>", "%a ?, %b ?"),
    ];
    for (op, expected) in cases {
        assert_eq!(show(op, |op| typed(op.tree, &op.operands())), expected, "{op}");
    }
}

#[test]
fn a_branch_reads_alike_in_both_forms() {
    let branch = |op: Operation| {
        let Some(branch) = op.branch() else { return "unknown".to_owned() };
        let destinations = joined(&branch.destinations, |it| {
            let case = it.case.map_or(String::new(), |case| format!("{}: ", case.bits().unwrap() as i128));
            format!("{case}{}({})", op.tree.spelling(it.name), typed(op.tree, &it.arguments))
        });
        format!("{} -> {destinations}", joined(&branch.conditions, |it| op.tree[it.span].to_owned()))
    };
    let switch = "%a -> ^x(%b f32), -1: ^y(), 16: ^z(%a i32, %c i1)";
    let cases = [
        ("cf.cond_br %c, ^x(%a : i32), ^y", "%c -> ^x(%a i32), ^y()"),
        (
            r#""cf.cond_br"(%c, %a)[^x, ^y] <{operandSegmentSizes = array<i32: 1, 1, 0>}> : (i1, i32) -> ()"#,
            "%c -> ^x(%a i32), ^y()",
        ),
        (r#""cf.br"(%a)[^x] : (i32) -> ()"#, " -> ^x(%a i32)"),
        ("cf.switch %a : i32, [default: ^x(%b : f32), -1: ^y, 0x10: ^z(%a, %c : i32, i1)]", switch),
        (
            r#""cf.switch"(%a, %b, %a, %c)[^x, ^y, ^z] <{case_operand_segments = array<i32: 0, 2>,
               case_values = dense<[-1, 16]> : vector<2xi32>, operandSegmentSizes = array<i32: 1, 1, 2>}>
               : (i32, f32, i32, i1) -> ()"#,
            switch,
        ),
        (r#""a.jump"(%a)[^x] : (i32) -> ()"#, "unknown"),
        ("cf.br ^x(%a, %b : i32)", "unknown"),
    ];
    for (op, expected) in cases {
        assert_eq!(show(op, branch), expected, "{op}");
    }
}

#[test]
fn a_call_has_its_callee_and_arguments() {
    let call = |op: Operation| {
        let call = op.call().unwrap();
        format!("{}({})", op.tree.spelling(call.callee), typed(op.tree, &call.arguments))
    };
    assert_eq!(show("%r = call @g(%a, %b) : (i32, f32) -> i1", call), "@g(%a i32, %b f32)");
    assert_eq!(show(r#""func.call"(%a) <{callee = @g}> : (i32) -> ()"#, call), "@g(%a i32)");
    assert_eq!(show("llvm.call %b(%a) : !llvm.ptr, (i32) -> ()", call), "%b(%a i32)");
}

#[test]
fn a_loop_has_bindings_attributes_results_and_a_location() {
    let op = "%r = scf.for %i = %a to %a step %a iter_args(%s = %b) -> (f32) {\n    a.b {inner} loc(#in)\n  } \
              {unroll, \"by\" = 4 : i32} loc(\"a.c\":1:2)";
    let bindings = |op: Operation| {
        joined(op.bindings(), |it| {
            format!("{}/{}/{}", it.clause, op.tree.spelling(it.name), it.initial_value.is_some())
        })
    };
    assert_eq!(show(op, bindings), "/%i/true, iter_args/%s/true");
    let attributes = |op: Operation| joined(op.attributes(), |it| format!("{}={}", it.name, it.value.as_str()));
    assert_eq!(show(op, attributes), "unroll=, by=4 : i32");
    assert_eq!(show(op, |op| format!("{:?}", op.result_types().unwrap())), r#"["f32"]"#);
    assert_eq!(show(op, |op| op.location().unwrap().as_str().to_owned()), "\"a.c\":1:2");
}

#[test]
fn constants_of_any_dialect_are_read() {
    let constant = |op: Operation| {
        let shown =
            |it: Literal| format!("{} {}", it.bits().unwrap() as i128, it.type_phrase.map_or("", Phrase::as_str));
        op.constant().map_or("none".to_owned(), shown)
    };
    assert_eq!(show("%r = arith.constant -7 : i32", constant), "-7 i32");
    assert_eq!(show("%r = arith.constant dense<true> : vector<2xi1>", constant), "1 vector<2xi1>");
    assert_eq!(show("%r = llvm.mlir.constant(0xff : i64) : i32", constant), "255 i64");
    assert_eq!(show(r#"%r = "arith.constant"() <{value = 3 : index}> : () -> index"#, constant), "3 index");
    assert_eq!(show("%r = arith.constant dense<[1, 2]> : vector<2xi8>", constant), "none");
}

#[test]
fn functions_and_blocks_have_typed_arguments() {
    let cases = [
        (
            "func.func @f(%a: i32 {x.y} loc(#l), %g: (i1) -> i1) -> (f32 {z}, i1) {\n}",
            "%a i32, %g (i1) -> i1",
            "f32, i1",
        ),
        ("llvm.func @f(!llvm.ptr<1>, ...) -> i32 attributes {a}", "_ !llvm.ptr<1>", "i32"),
        (
            "\"llvm.func\"() <{function_type = !llvm.func<void (i8)>, sym_name = \"f\"}> ({\n^bb0(%a: i8):\n}) : () -> ()",
            "%a i8",
            "",
        ),
    ];
    for (text, parameters, results) in cases {
        let tree = read(text);
        let header = Operation::new(&tree, tree.op_ids().next().unwrap()).signature().unwrap();
        assert_eq!(arguments(&tree, &header.parameters), parameters);
        assert_eq!(joined(header.results, |it| it.as_str().to_owned()), results);
    }
    let tree = read("func.func @f() {\n^a(%x: tuple<i1, i2> loc(#l), %y: i8) :\n  return\n}");
    let header = BlockHeader::of(&tree, tree.block_ids().next_back().unwrap()).unwrap();
    assert_eq!(arguments(&tree, &header.arguments), "%x tuple<i1, i2>, %y i8");
    assert_eq!(&tree[header.arguments[0].span], "%x: tuple<i1, i2> loc(#l)");
}
