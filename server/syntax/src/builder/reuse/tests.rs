use fastrand::Rng;

use super::Earlier;
use crate::items::{read_item, reread_item};
use crate::language::Language;
use crate::text::Text;
use crate::tree::Tree;

/// `N` stands for a number that is new in each statement, and `M` for that of an earlier one.
const LLVM: &[&str] = &[
    "  %vN = add nuw i32 %vM, 1",
    "  %N = load ptr, ptr %M, align 8, !dbg !M",
    "  store { i8, %T } zeroinitializer, ptr @g, align 4",
    "  %vN = tail call i32 (ptr, ...) @f(ptr noundef %M, metadata i32 %vM) #0 [ \"b\"(i32 1) ]",
    "  call i32 @unnamed()",
    "    #dbg_value(i32 %vM, !1, !DIExpression(), !2)",
    "  %vN = add newflag i32 %vM, 2 ; a comment",
    "  br i1 %vM, label %bM, label %bN\n\nbN:   ; preds = %bM\n  %vN = phi i32 [ 0, %bM ], [ %vM, %M ]",
    "  switch i32 %vM, label %bM [\n    i32 0, label %bN\n  ]\nbN:",
    "  unreachable",
];

const RARE_LLVM: &[&str] = &[
    "  newop i32 %vM",
    "  call %T @named_type()",
    "  %vN = newop %vM",
    "\"b N\":",
    "  %vN = add i32 %vM,",
    "  call void asm \"a\nb\", \"\"()",
    "  uselistorder i32 %vM, { 1, 0 }",
];

const MLIR: &[&str] = &[
    "  %N = arith.addi %M, %M : i32 loc(#loc1)",
    "  %N:2 = \"a.b\"(%M#1) <{c = #d.e<f>, g = @h::@i}> : (!t) -> (i8, i8)",
    "  memref.store %M, %M[] : memref<i8>",
    "  %N = call @f(%M)\n    : (i8) -> i8 // a comment",
    "  cf.cond_br %M, ^bbM, ^bbN(%M : i8)\n^bbN(%N: i8):  // pred: ^bbM",
    "  scf.for %iN = %M to %M step %M {\n    a.b %iN\n    scf.if %M {\n    } else {\n      a.c %iN\n    }\n  }",
    "  %N = \"a.region\"() ({\n  ^bb0(%aN: i8):\n    \"a.br\"()[^bb1] : () -> ()\n  ^bb1:\n    a.yield %aN\n  }) : () -> i8",
    "  a.b %M\n  no_dialect %M",
];

const RARE_MLIR: &[&str] = &[
    "  a.scope {\n    a.b %M\n}",
    "  func.func @inner() {\n    return\n  }",
    "  a.b %M %uN = c",
    "  a.b %arg.ctl, %uM",
    "^bbN",
    "  a.b (%M",
    "  %N =",
    "  // -----",
];

const TYPED: &str = "||\n|\r| |{|}|(|)|[|<|\"|:|,|=|%x|^bb1|@|7|é|; |// |/*|*/|{-#|a.b {\n|\n}\n|\nb:\n|\n^b:\n|\n// -----\n|\
    \n; *** IR Dump After A on f ***\n|\ndefine void @g() {\n|\nfunc.func @g() {\n|\n@g = global i8 0\n|\n#a = 1\n";

fn statements(language: Language, count: usize, random: &mut Rng) -> String {
    let (usual, rare) = if language == Language::Llvm { (LLVM, RARE_LLVM) } else { (MLIR, RARE_MLIR) };
    let statement = |number: usize| {
        let choices = if random.u8(..50) == 0 { rare } else { usual };
        let line = random.choice(choices).unwrap().replace('N', &number.to_string());
        line.replace('M', &random.usize(..=number).to_string()) + "\n"
    };
    (0..count).map(statement).collect()
}

fn function(language: Language, random: &mut Rng) -> String {
    let mut some = |count| statements(language, count, random);
    match language {
        Language::Llvm => format!("define void @f(i32 %v0) {{\n{}}}\n\ndeclare void @d(i8 %a)\n", some(90)),
        _ => format!(
            "func.func @f(%arg: i8) {{\n{}  a.loop %i = %arg {{\n{}  }}\n{}}}\nfunc.func @next() {{\n}}\n",
            some(25),
            some(25),
            some(25)
        ),
    }
}

fn reread(earlier: &Tree, growth: isize, text: &str) -> Tree {
    reread_item(&Text::from(text.to_owned()), earlier.language, Some(Earlier { tree: earlier, growth }))
}

#[test]
fn an_edited_function_reads_as_a_fresh_one() {
    let (typed, mut random) = (TYPED.split('|').collect::<Vec<_>>(), Rng::with_seed(1));
    for language in [Language::Llvm, Language::Mlir].repeat(60) {
        let mut text = function(language, &mut random);
        let mut tree = read_item(&text.clone().into(), language);
        for _ in 0..6 {
            let start = text.floor_char_boundary(random.usize(..text.len()));
            let range = start..text.floor_char_boundary(start + random.choice([0, 0, 0, 1, 5, 200]).unwrap());
            let lines = format!("\n{}", statements(language, 2, &mut random));
            let new = if random.u8(..4) == 0 { &lines } else { *random.choice(&typed).unwrap() };
            let mut edited = text.clone();
            edited.replace_range(range.clone(), new);
            let growth = new.len() as isize - range.len() as isize;
            let after = reread(&tree, growth, &edited);
            assert!(after == read_item(&edited.clone().into(), language), "{range:?} became {new:?} in {text}");
            assert!(reread(&after, -growth, &text) == tree, "undoing {new:?} at {range:?} in {text}");
            if random.bool() {
                (text, tree) = (edited, after);
            }
        }
    }
}

#[test]
fn only_the_ops_near_an_edit_are_parsed() {
    let functions = [
        (Language::Llvm, "define void @f() {\n", "  call void @g()\n", "}\n"),
        (Language::Mlir, "func.func @f() {\n  a.loop {\n", "    %0 = a.b @g\n", "  }\n}\n"),
    ];
    for (language, header, line, end) in functions {
        let half = line.repeat(1000);
        let mut earlier = read_item(&format!("{header}{half}{half}{end}").into(), language);
        // A mark that no parser would make, and that a copy keeps.
        earlier.names.iter_mut().for_each(|name| name.qualified = true);
        let edited = reread(&earlier, 1, &format!("{header}{half}\n{half}{end}"));
        let parsed = edited.names.iter().filter(|name| name.kind == crate::NameKind::Global && !name.qualified);
        assert!((1..150).contains(&parsed.count()));
    }
}

#[test]
fn a_line_that_a_later_brace_kept_in_the_function_ends_it_once_the_brace_is_gone() {
    let code = "  %0 = a.b\n".repeat(200);
    let open = format!("func.func @f() {{\n{code}#a = 1\n{code}  %1 = a.b #\n");
    let earlier = read_item(&format!("{open}}}\n").into(), Language::Mlir);
    assert_eq!([earlier.ops.len(), reread(&earlier, -2, &open).ops.len()], [402, 201]);
}
