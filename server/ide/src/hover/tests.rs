use insta::assert_snapshot;

use crate::testing::snapshot_at;

fn hover(text: &str, marked: &str) -> String {
    let (snapshot, offset) = snapshot_at(text, marked);
    super::hover(&snapshot, offset).map(|hover| hover.markdown.replace("  \n", "\n")).unwrap_or_default()
}

/// What follows the kind of the innermost loop.
fn facts(text: &str, marked: &str) -> String {
    let shown = hover(text, marked);
    let level = shown.lines().rfind(|line| line.starts_with("- **depth")).unwrap_or_else(|| panic!("{shown}"));
    level.split_once(" · ").map_or("", |(_, facts)| facts).to_owned()
}

const NEST: &str = r#"define void @f(i1 %c) {
start:
  br label %outer
outer:
  %i = phi i32 [ 0, %start ], [ %next, %tail ]
  br i1 %c, label %left, label %right, !dbg !DILocation(line: 3, scope: !1)
left:
  call void @f(i1 %c), !dbg !DILocation(line: 0, scope: !1)
  br label %right, !dbg !DILocation(line: 5, scope: !1)
right:
  call void @f(i1 %c), !dbg !DILocation(line: 90, scope: !2, inlinedAt: !DILocation(line: 7, scope: !1))
  br i1 %c, label %left, label %tail, !dbg !DILocation(line: 8, scope: !1)
tail:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 16
  br i1 %more, label %outer, label %done, !llvm.loop !3
done:
  ret void
}
!1 = distinct !DISubprogram(name: "f", file: !DIFile(filename: "src/a.c", directory: "/"))
!2 = distinct !DISubprogram(name: "g", file: !DIFile(filename: "g.h", directory: "/"))
!3 = distinct !{!3, !DILocation(line: 2, scope: !1), !DILocation(line: 9, scope: !1), !4}
!4 = !{!"llvm.loop.mustprogress"}
"#;

#[test]
fn the_nesting_comes_first_with_the_lines_of_the_function_that_holds_the_cycle() {
    assert_snapshot!(hover(NEST, "label %‸left"), @"
    **Block** `%left` is in 2 cycles: `%outer` › `%right` (irreducible)

    - **depth 1**, reducible, 4 blocks · `a.c:2` · trip count 16 · must progress
      header `%outer`; entries `%outer`; latches `%tail`; exits `%done`
    - **depth 2**, **irreducible**, 2 blocks · `a.c:7`
      header `%right`; entries `%right` (`a.c:7`) and `%left` (`a.c:5`); latches `%left`; exits `%tail`

    Source: `a.c:5` · Predecessors: `%outer` and `%right` · Successors: `%right` · Immediate dominator: `%outer`
    ");
    assert!(hover(NEST, "right:\n  c‸all").ends_with("Source: `g.h:90` in `g`\ninlined at `src/a.c:7` in `f`"));
}

#[test]
fn a_branch_that_closes_two_cycles_speaks_of_the_inner() {
    let text = NEST.replace(", !llvm.loop !3", "");
    let text = text.replace("br label %right,", "br i1 %c, label %right, label %outer, !llvm.loop !3,");
    assert_eq!(hover(&text, "‸left:").matches("must progress").count(), 1);
    assert_eq!(facts(&text, "‸left:"), "`a.c:2` · must progress");
}

#[test]
fn a_loops_properties_are_in_words() {
    let words = |properties: &str| {
        let text = NEST.replace(r#"!{!"llvm.loop.mustprogress"}"#, &properties.replace("~", "!\"llvm.loop."));
        facts(&text, "‸outer:").replace("`a.c:2` · trip count 16", "").trim_start_matches(" · ").to_owned()
    };
    for (properties, expected) in [
        (r#"!{~unroll.count", i32 4}"#, "unroll by 4"),
        (r#"!{~unroll.disable"}"#, "do not unroll"),
        (r#"!{~vectorize.enable", i1 false}"#, "do not vectorize"),
        (r#"!{~vectorize.width", i32 8}"#, "vectorize with width 8"),
        (r#"!{~isvectorized", i32 1}"#, "scalar, and closed to the vectorizer"),
        (r#"!{~isvectorized", i32 0}"#, ""),
        (r#"!{!"acme.*tile*", i32 2}"#, r"acme.\*tile\* 2"),
        (
            r#"!{~vectorize.followup_epilogue", !{~isvectorized"}, !3, !{~unroll.full"}}"#,
            "after vectorizing, the epilogue loop: (already vectorized, unroll fully)",
        ),
        (r#"!{~unroll.followup_all", !4}"#, "after unrolling: (no hints)"),
    ] {
        assert_eq!(words(properties), expected);
    }
}

#[test]
fn a_trip_count_is_exact_a_limit_or_left_out() {
    let trips = |old: &str, new: &str| facts(&NEST.replace(old, new).replace(", !llvm.loop !3", ""), "‸outer:");
    assert_eq!(trips("label %left, label %tail", "label %done, label %tail"), "`a.c:3` · trip count at most 16");
    assert_eq!(trips("ult i32 %next, 16", "ule i32 %next, -1"), "`a.c:3`");
    assert_eq!(trips("[ 0, %start ]", "[ poison, %start ]"), "`a.c:3`");
    let tested_first = "define void @f() {\nstart:\n  br label %head\nhead:\n  %i = phi i8 [ 10, %start ], [ %n, %body ]\n  \
                        %more = icmp sgt i8 %i, 0\n  br i1 %more, label %body, label %done\n\
                        body:\n  %n = sub i8 %i, 1\n  br label %head\ndone:\n  ret void\n}";
    assert_eq!(facts(tested_first, "‸body:"), "trip count 11 (the last only tests: 10 for the body)");
}

#[test]
fn loop_ops_have_trip_counts() {
    for (header, expected) in [
        ("scf.for %i = %two to %ten step %two", "trip count 4"),
        ("scf.for %i = %ten to %two step %two", "trip count 0"),
        ("scf.for %i = %two to %n step %two", ""),
        ("scf.for %i = %two to %minus step %two", "trip count 0"),
        ("scf.for unsigned %i = %two to %minus step %two", ""),
        ("affine.for %i = -3 to 8 step 5", "trip count 3"),
        ("affine.for %i = 0 to %ten", "trip count 10"),
        ("affine.for %i = 0 to min #tile(%ten)", ""),
        ("affine.for %i = 0 to affine_map<(d) -> (d + 1)>(%ten)", ""),
    ] {
        let text = format!(
            "func.func @f(%n: index) {{\n  %two = arith.constant 2 : index\n  %ten = arith.constant 10 : index\n  \
             %minus = arith.constant -1 : index\n  {header} {{\n  }}\n  return\n}}"
        );
        assert_eq!(facts(&text, ".f‸or "), expected, "{header}");
    }
    let generic = "\"affine.for\"() <{lowerBoundMap = affine_map<() -> (1)>, step = 2 : index, \
                   upperBoundMap = affine_map<() -> (9)>}> ({\n^bb0(%i: index):\n  \"affine.yield\"() : () -> ()\n}) : () -> ()";
    assert_eq!(facts(generic, ".f‸or"), "trip count 4");
}

#[test]
fn other_dialects_carry_values_round() {
    let text = r#"func.func @f(%t: tensor<i32>, %go: !torch.bool, %n: !torch.int) {
  %a = stablehlo.while(%own = %t) : tensor<i32>
   cond {
    %less = stablehlo.compare LT, %own, %t : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %less : tensor<i1>
  } do {
    %sum = stablehlo.add %own, %t : tensor<i32>
    stablehlo.return %sum : tensor<i32>
  } loc(callsite("step"("model.py":12:4) at fused[unknown, "train.py":0:0, "train.py":30:1]))
  %b = "mhlo.while"(%t) ({
  ^bb0(%tested: tensor<i32>):
    %goes = "mhlo.compare"(%tested, %t) : (tensor<i32>, tensor<i32>) -> tensor<i1>
    "mhlo.return"(%goes) : (tensor<i1>) -> ()
  }, {
  ^bb0(%given: tensor<i32>):
    %twice = "mhlo.add"(%given, %given) : (tensor<i32>, tensor<i32>) -> tensor<i32>
    "mhlo.return"(%twice) : (tensor<i32>) -> ()
  }) : (tensor<i32>) -> tensor<i32>
  %c = torch.prim.Loop %n, %go, init(%n) {
  ^bb0(%turn: !torch.int, %total: !torch.int):
    %more = torch.aten.add.int %total, %turn : !torch.int, !torch.int -> !torch.int
    %again = torch.aten.lt.int %turn, %n : !torch.int, !torch.int -> !torch.bool
    torch.prim.Loop.condition %again, iter(%more : !torch.int)
  } : (!torch.int, !torch.bool, !torch.int) -> !torch.int
  return
}"#;
    let carried = |name: &str| {
        let shown = hover(text, &format!("%‸{name}"));
        shown.lines().find_map(|line| line.strip_prefix("**Carried** round the loop ")).unwrap_or_default().to_owned()
    };
    assert_eq!(carried("sum"), "`stablehlo.while` (depth 1), through `%own`.");
    assert_eq!(carried("given"), "`mhlo.while` (depth 1).");
    assert!(carried("twice").starts_with("`mhlo.while` (depth 1), through"));
    assert_eq!(carried("more"), "`torch.prim.Loop` (depth 1), through `%total`.");
    assert_eq!(["less", "goes", "again"].map(carried), ["", "", ""]);
    assert_eq!(facts(text, "stablehlo.‸while"), "`model.py:12`, inlined at `train.py:30`");
}

#[test]
fn a_spirv_loop_and_its_cycle_are_one() {
    let text = "spirv.func @f(%c: i1) \"None\" {\n  spirv.mlir.loop {\n    spirv.Branch ^head\n  \
                ^head:\n    spirv.BranchConditional %c, ^again, ^merge\n  ^again:\n    spirv.Branch ^head\n  \
                ^merge:\n    spirv.mlir.merge\n  }\n  spirv.Return\n}";
    assert_snapshot!(hover(text, "mlir.‸loop"), @"
    **Loop** `spirv.mlir.loop`

    - **depth 1**, structured, 2 blocks
      header `^head`; entries `^head`; latches `^again`; exits `^merge`
    ");
}
