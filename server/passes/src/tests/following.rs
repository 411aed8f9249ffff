//! Following functions and findings from dump to dump.

use std::sync::Arc;

use cyclens_db::{Control, Document, Snapshot};
use cyclens_rules::CHECKS;
use cyclens_rules::testing::snapshot;
use cyclens_syntax::Language;

use super::logs::*;
use crate::*;

#[test]
fn a_finding_is_reported_where_it_first_appears_though_its_blocks_are_renumbered() {
    let text = log(&[("After A on f", &f(LOOP)), ("After B on f", &f(TANGLE)), ("After C on f", &f(MOVED_TANGLE))]);
    assert_eq!(codes(&text), [("irreducible-cycle", 16)]);
    assert_eq!(pass_lenses(&text), ["After B on f | B: @f gains an irreducible cycle"]);
    assert_eq!(hazards(&text), ["irreducible-cycle brought in by B"]);
}

#[test]
fn a_finding_that_comes_back_is_new() {
    let text = log(&[("After A on f", &f(TANGLE)), ("After B on f", &f(LOOP)), ("After C on f", &f(TANGLE))]);
    assert_eq!(codes(&text), [("irreducible-cycle", 7), ("irreducible-cycle", 27)]);
    assert_eq!(hazards(&text), ["irreducible-cycle brought in by C"]);
}

#[test]
fn the_new_one_of_two_like_findings_is_told_by_its_code() {
    let spin = |number: u32, callee: &str| format!("{number}:\n  call void @{callee}()\n  br label %{number}\n\n");
    let with = |spins: &str| format!("define void @f(i1 %c) {{\n  br i1 %c, label %1, label %2\n\n{spins}}}\n");
    let (first, second) = (with(&(spin(1, "old") + "2:\n  ret void\n")), with(&(spin(1, "new") + &spin(2, "old"))));
    let text = log(&[("After A on f", &first), ("After B on f", &second)]);
    assert_eq!(codes(&text), [("endless-cycle", 5), ("endless-cycle", 16)]);
    assert_eq!(hazards(&text), ["endless-cycle brought in by B", "endless-cycle already in the first dump, after A"]);
}

#[test]
fn under_before_banners_a_change_belongs_to_the_pass_that_ran_between() {
    let (other, tangle) = (function("g", LOOP), f(TANGLE));
    let text = log(&[("Before A on f", &f(LOOP)), ("Before B on g", &other), ("Before C on f", &tangle)]);
    assert_eq!(pass_lenses(&text), ["Before A on f | A: @f gains an irreducible cycle"]);
    let found = difference(&snapshot(&text), 0, "f").unwrap();
    assert_eq!((found.before, found.after), (f(LOOP), tangle.clone()));

    let text = log(&[("Before A on f", &f(LOOP)), ("After A on f", &f(STRAIGHT)), ("Before C on f", &tangle)]);
    assert_eq!(
        pass_lenses(&text),
        [
            "After A on f | A: @f loses a cycle",
            "Before C on f | an unprinted pass before C: @f gains an irreducible cycle"
        ]
    );
}

#[test]
fn a_loop_pass_that_prints_a_fragment_shares_the_blame() {
    let (first, last) = (("After A on f", &*f(LOOP)), ("After Z on f", &*f(TANGLE)));
    let blamed = |between: &str| hazards(&(log(&[first]) + between + &log(&[last]))).concat();
    let rotate = log(&[("After L on loop %1 in function f", FRAGMENT)]);
    assert_eq!(blamed(&rotate), "irreducible-cycle brought in by L or Z");
    let two = rotate + "*** IR Pass Delete invalidated ***\n";
    assert_eq!(blamed(&two), "irreducible-cycle brought in by one of 3 passes");
    let idle = "*** IR Dump After L on loop %1 in function f omitted because no change ***\n";
    assert_eq!(blamed(idle), "irreducible-cycle brought in by Z");
}

#[test]
fn a_function_that_is_cut_off_anywhere_is_no_change() {
    let mlir = |body: &str| format!("module {{\n  func.func @f() {{\n{body}    return\n  }}\n}}");
    let with_loop = mlir("    affine.for %i = 0 to 9 {\n    }\n");
    let logs = [
        log(&[("After A on [module]", &module("a", &f(TANGLE))), ("After B on [module]", &module("a", &f(TANGLE)))]),
        mlir_log(&[("After A (a)", &with_loop), ("After B (b)", &with_loop)]),
    ];
    for whole in logs {
        let first = &whole[..whole.len() / 2];
        for (end, crash) in (first.len()..whole.len()).flat_map(|end| [(end, ""), (end, "Stack dump:\n0.\topt\n")]) {
            let text = whole[..end].to_owned() + crash;
            assert_eq!((pass_lenses(&text), hazards(&text)), (vec![], hazards(first)), "{text}");
            assert_eq!(codes(&text), codes(first), "{text}");
            assert_eq!(streamed(&text, 64).0.functions.iter().map(|it| it.changes.len()).sum::<usize>(), 1, "{text}");
        }
    }
}

#[test]
fn a_deleted_function_keeps_no_hazard_and_another_file_has_its_own_functions() {
    let (tangled, empty, plain) = (module("a", &f(TANGLE)), module("a", ""), module("b", &f(LOOP)));
    let text = log(&[("At Start", &tangled), ("After A on [module]", &plain), ("After B on f", &f(LOOP))]);
    assert_eq!((pass_lenses(&text), hazards(&text)), (vec![], vec!["irreducible-cycle already in the input".into()]));
    let text = log(&[("At Start", &tangled), ("After A on [module]", &empty), ("After B on [module]", &empty)]);
    assert_eq!(hazards(&text), [""; 0]);
}

#[test]
fn a_finding_on_a_global_is_reported_once_across_dumps_that_leave_it_out() {
    let (plain, cyclic) = (module("a", "@g = global ptr null\n"), module("a", "@g = global ptr @g\n"));
    let on_module = "After B on [module]";
    let text = log(&[("At Start", &plain), (on_module, &cyclic), ("After C on f", &f(LOOP)), (on_module, &cyclic)]);
    assert_eq!(codes(&text), [("cyclic-global", 10)]);
    assert_eq!(hazards(&text), ["cyclic-global brought in by B"]);
}

#[test]
fn mlir_functions_of_one_name_are_told_apart_by_their_modules() {
    let (plain, looping) =
        ("func.func @k() {\nreturn\n}\n", "func.func @k() {\naffine.for %i = 0 to 9 {\n}\nreturn\n}\n");
    let both = |a, b| format!("module {{\nmodule @a {{\n{a}}}\nmodule @b {{\n{b}}}\n}}");
    let text = mlir_log(&[
        ("After A", &both(plain, looping)),
        ("After B", plain),
        ("After B", looping),
        ("After C", &both(plain, plain)),
    ]);
    assert_eq!(pass_lenses(&text), ["After C | C: @k loses a loop op"]);
}

#[test]
fn the_compilers_own_output_after_a_dump_is_no_part_of_it() {
    let text = log(&[("After A on f", &f(LOOP))]) + &module("a", &(f(TANGLE) + &function("g", TANGLE)));
    assert_eq!((streamed(&text, 64).1, codes(&text)), (vec![(1, 0)], vec![]));
    let text = mlir_log(&[("After A", "func.func @f() {\n  return\n}")])
        + "module {\n  func.func @g() {\n    cf.br ^a\n  ^a:\n    cf.br ^a\n  }\n}\n";
    assert_eq!((streamed(&text, 64).1, codes(&text)), (vec![(1, 0)], vec![]));
}

#[test]
fn steps_follow_one_function() {
    let both = |a, b| module("a", &(f(a) + &function("g", b)));
    let text = log(&[
        ("After A on [module]", &both(LOOP, LOOP)),
        ("After B on g", &function("g", TANGLE)),
        ("After C on f", &f(TANGLE)),
        ("After D on [module]", &both(LOOP, LOOP)),
    ]);
    let step = |from, direction| neighbouring_change(&snapshot(&text), from, direction).map(|range| range.start);
    let (at_b, at_c) = (text.find("; *** IR Dump After B"), text.find("; *** IR Dump After C"));
    assert_eq!(step(0, Direction::Next), at_b);
    assert_eq!(step(text.find("@f").unwrap(), Direction::Next), at_c);
    assert_eq!(step(at_b.unwrap(), Direction::Next), text.rfind("@g"));
    assert_eq!(step(text.rfind("@g").unwrap(), Direction::Previous), at_b);
    assert_eq!(step(at_c.unwrap(), Direction::Previous), None);
}

#[test]
fn a_crowded_banner_moves_lenses_to_their_functions() {
    let six = |shape| module("a", &(0..6).map(|index| function(&format!("f{index}"), shape)).collect::<String>());
    let lenses = pass_lenses(&log(&[("At Start", &six(LOOP)), ("After A on [module]", &six(STRAIGHT))]));
    assert_eq!(lenses[3..5], ["After A on [module] | A: @f3 loses a cycle", "@f4 | A: @f4 loses a cycle"]);
}

#[test]
fn lines_do_not_depend_on_line_breaks_or_on_how_the_stream_is_cut() {
    let text = "a.c:1:1: warning: odd\n".to_owned() + &log(&[("After A on f", &f(LOOP)), ("After B on f", &f(LOOP))]);
    for (line_break, step) in ["\n", "\r\n", "\r"].into_iter().flat_map(|it| [1, 2, 3, 50, 999].map(|step| (it, step)))
    {
        assert_eq!(streamed(&text.replace('\n', line_break), step).1, [(2, 0), (11, 0)]);
    }
}

#[test]
fn an_edited_log_reads_like_a_fresh_one() {
    let machine = "# Machine code for function f:\nbb.0:\n";
    let llvm = log(&[
        ("After A on [module]", &module("a", &f(LOOP))),
        ("After L on loop %1 in function f", FRAGMENT),
        ("After B on f", &f(TANGLE)),
        ("After M (m)", machine),
        ("Before C on f", &f(MOVED_TANGLE)),
    ]);
    let ring = "func.func @f() {\n  cf.br ^a\n^a:\n  cf.br ^a\n}\n";
    let quoting = format!("func.func @f() {{\n  return\n}}\na.mlir:1:1: note: see\n{ring}");
    let mlir = mlir_log(&[("After A", &quoting), ("After B", &format!("module {{\n{ring}}}")), ("After C", &quoting)]);
    let mut random = fastrand::Rng::with_seed(1);
    for (whole, language) in [(&llvm, Language::Llvm), (&mlir, Language::Mlir)].repeat(40) {
        let (mut text, mut document) = (whole.clone(), Document::new(whole, Some(language), Arc::default(), &CHECKS));
        for _ in 0..8 {
            let (start, from) = (random.usize(..=text.len()), random.usize(..whole.len()));
            let range = start..text.len().min(start + random.usize(..30));
            let pasted = &whole[from..whole.len().min(from + random.usize(..60))];
            text.replace_range(range.clone(), pasted);
            document.edit(range, pasted);
            let edited = document.revision().snapshot(&Control::default()).unwrap();
            let fresh = Snapshot::read(text.clone(), language, Arc::default(), &CHECKS, &Control::default()).unwrap();
            assert_eq!((findings(&edited), changes(&edited)), (findings(&fresh), changes(&fresh)), "{text}");
            streamed(&text, 13);
        }
    }
}

#[test]
fn mlir_functions_printed_alone_are_told_apart_by_their_parameters() {
    let (plain, looping) =
        ("func.func @k() {\nreturn\n}", "func.func @k(%n: index) {\naffine.for %i = 0 to %n {\n}\nreturn\n}");
    let emptied = "func.func @k(%n: index) {\nreturn\n}";
    let text = mlir_log(&[("After A", looping), ("After A", plain), ("After B", emptied), ("After B", plain)]);
    assert_eq!(pass_lenses(&text), ["After B | B: @k loses a loop op"]);
}

/// A kernel whose `%side` is for some threads only, if `%lane` is the thread's id.
fn kernel(lane: &str, side: &str, end: &str) -> String {
    format!(
        "define amdgpu_kernel void @k() #0 {{\n  %lane = call i32 {lane}()\n  %first = icmp eq i32 %lane, 0\n  \
         br i1 %first, label %side, label %end\nside:\n  {side}\n  br label %end\nend:\n  {end}\n  ret void\n}}\n"
    )
}

#[test]
fn only_a_pass_that_copies_a_barrier_is_blamed_for_it() {
    let (id, barrier) = ("@llvm.amdgcn.workitem.id.x", "call void @llvm.amdgcn.s.barrier()");
    let copied = kernel(id, barrier, barrier);
    let text = log(&[("After A on k", &kernel(id, "", barrier)), ("After B on k", &copied), ("After C on k", &copied)]);
    assert_eq!(hazards(&text), ["divergent-barrier brought in by B"]);
    let text = log(&[("After A on k", &kernel("@my_id", barrier, barrier)), ("After Inliner on k", &copied)]);
    assert_eq!(
        hazards(&text),
        ["divergent-barrier first seen in the dump after Inliner, though no pass copied a barrier there"]
    );
}

#[test]
fn a_pass_that_copies_a_divergent_barrier_is_not_blamed() {
    let (id, barrier) = ("@llvm.amdgcn.workitem.id.x", "call void @llvm.amdgcn.s.barrier()");
    let unrolled = kernel(id, &format!("{barrier}\n  {barrier}"), barrier);
    let text = log(&[("After A on k", &kernel(id, barrier, barrier)), ("After Unroll on k", &unrolled)]);
    assert_eq!(hazards(&text), ["divergent-barrier already in the first dump, after A"; 2]);
}

#[test]
fn a_pass_that_copies_a_call_that_reaches_a_barrier_is_blamed() {
    let (id, call) = ("@llvm.amdgcn.workitem.id.x", "call void @outer()");
    let calling = |name, callee| format!("define void @{name}() {{\n  call void @{callee}()\n  ret void\n}}\n");
    let all = kernel(id, "", call) + &calling("outer", "inner") + &calling("inner", "llvm.amdgcn.s.barrier");
    let text = log(&[("After A on [module]", &module("a", &all)), ("After B on k", &kernel(id, call, call))]);
    assert_eq!(hazards(&text), ["divergent-barrier brought in by B"]);
    let barrier = "call void @llvm.amdgcn.s.barrier()";
    let inlined = text + &log(&[("After Inliner on k", &kernel(id, barrier, barrier))]);
    let marked: Vec<_> = findings(&snapshot(&inlined)).into_iter().map(|(_, origin)| origin.unwrap().message).collect();
    assert_eq!(marked, ["brought in by B"]);
    let callee_last = log(&[
        ("After A on k", &kernel(id, call, barrier)),
        ("After A on outer", &calling("outer", "llvm.amdgcn.s.barrier")),
        ("After B on k", &kernel(id, call, "tail call void @llvm.amdgcn.s.barrier()")),
    ]);
    assert!(matches!(&hazards(&callee_last)[..], [only] if only.contains("first seen in the dump after B")));
}

#[test]
fn a_call_whose_body_a_dump_leaves_out_passes_no_divergence_on() {
    let through = |callee: &str| {
        let kernel = kernel("@llvm.amdgcn.workitem.id.x", "call void @llvm.amdgcn.s.barrier()", "");
        let test = format!("%sum = call i32 {callee}(i32 %lane)\n  %first = icmp eq i32 %sum, 0");
        hazards(&log(&[("After A on k", &kernel.replace("%first = icmp eq i32 %lane, 0", &test))])).len()
    };
    assert_eq!(["@total", "@llvm.ctpop.i32"].map(through), [0, 1]);
}

#[test]
fn a_broken_token_is_an_error_that_a_log_reports() {
    let using = |token| {
        let made = "%own = call token @llvm.experimental.convergence.anchor()";
        kernel("@my_id", "", &format!("{made}\n  call void @g() [ \"convergencectrl\"(token {token}) ]"))
    };
    let text = log(&[("After A on k", &using("%own")), ("After B on k", &using("poison"))]);
    assert_eq!(hazards(&text), ["convergence-token brought in by B"]);
    assert_eq!(codes(&text).iter().map(|it| it.0).collect::<Vec<_>>(), ["convergence-token"]);
}
