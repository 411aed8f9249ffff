//! Each way in which a pass changes a function without printing it.

use std::sync::Arc;

use super::logs::*;
use crate::Stream;

/// The function and the suspects of each row that has any.
fn blamed(text: &str) -> Vec<String> {
    let mut stream = Stream::new(Arc::default());
    let rows = feed(&mut stream, text, 99);
    let causes = rows.iter().filter_map(|row| Some((row.function, row.cause.as_ref()?.suspects().join(" "))));
    let named = causes.filter(|(_, suspects)| !suspects.is_empty());
    named.map(|(id, suspects)| format!("{}: {suspects}", stream.history.functions[id].name)).collect()
}

#[test]
fn a_region_pass_is_the_likeliest_where_its_region_shows_the_change() {
    let named = |flow: &str| format!("define void @f() {{\nstart:\n  br label %end\n\n{flow}end:\n  ret void\n}}\n");
    let (idle, flow) = ("start:\n  br label %end\n", "Flow:\n  br label %end\n\n");
    let dumps = [("After A", &*named("")), ("After Idle", idle), ("After Region", flow), ("After Z", &named(flow))];
    assert_eq!(blamed(&log(&dumps)), ["f: Region Idle Z"]);
}

#[test]
fn a_fragment_that_names_no_function_may_be_of_the_next() {
    let both = module("a", &(f(LOOP) + &function("g", LOOP)));
    let dumps =
        [("After M", &*both), ("After A", &f(LOOP)), ("After L", FRAGMENT), ("After A", &function("g", STRAIGHT))];
    assert_eq!(blamed(&log(&dumps)), ["g: L A"]);
}

#[test]
fn a_pass_that_is_filtered_out_is_a_suspect_for_what_it_ran_on() {
    let filtered = ["After M on [module]", "After C on (g, f)", "After G on g", "After F on f"];
    let filtered = filtered.map(|banner| log(&[(&format!("{banner} filtered out"), "")])).concat();
    let start = log(&[("At Start", &module("a", &(f(STRAIGHT) + &function("g", LOOP))))]);
    let text = start + &filtered + &log(&[("After Z on f", &f(LOOP)), ("After Y on f", &f(TANGLE))]);
    assert_eq!(blamed(&text), ["f: M C F Z", "f: Y"]);
}

#[test]
fn a_new_function_comes_from_the_pass_that_named_it_or_changed_its_parent() {
    let calling = f(STRAIGHT).replace("  ret", "  call void @helper()\n  ret");
    let text = log(&[
        ("After M on [module]", &module("a", &f(LOOP))),
        ("After Idle on (f)", &f(LOOP)),
        ("After Split on (f)", &calling),
        ("After Z on (helper)", &function("helper", LOOP)),
        ("After Z on (f.part)", &function("f.part", LOOP)),
    ]);
    assert_eq!(blamed(&text), ["f: Split", "helper: Split Z", "f.part: Split Idle Z"]);
    let (calling, part) = (calling.replace("helper", "f.part"), function("f.part", LOOP));
    let no_module = log(&[("After A on f", &f(STRAIGHT)), ("After Split on (f)", &calling), ("After Z", &part)]);
    assert_eq!(blamed(&no_module), ["f.part: Split Z"]);
}

#[test]
fn a_pass_on_one_function_is_no_suspect_for_another_in_its_dump() {
    let both = |g| module("a", &(f(LOOP) + &function("g", g)));
    let text = log(&[("After A on f", &both(LOOP)), ("After B on f", &both(TANGLE))]);
    assert_eq!(pass_lenses(&text), ["After B on f | an unprinted pass before B: @g gains an irreducible cycle"]);
}

#[test]
fn a_history_runs_on_into_machine_ir_past_dumps_of_the_old_ir() {
    let ir = module("a", &f(LOOP));
    let (lowered, tangled, straight) = (machine("f", LOOP), machine("f", TANGLE), machine("f", STRAIGHT));
    let run = log(&[
        ("After First", &ir),
        ("After Select", &lowered),
        ("After Duplicate", &tangled),
        ("After Outline", &ir),
        ("After Z", &straight),
    ]);
    assert_eq!(blamed(&run), ["f: Duplicate", "f: Outline Z"]);
    assert_eq!(blamed(&run.repeat(2)), ["f: Duplicate", "f: Outline Z"].repeat(2));
}

#[test]
fn instruction_selection_is_a_suspect_though_nothing_is_printed_before_it() {
    let text = log(&[
        ("Before A", &f(LOOP)),
        ("Before B", &f(LOOP)),
        ("Before Verify", &f(LOOP)),
        ("Before Select", &machine("f", &[])),
        ("Before Z", &machine("f", TANGLE)),
    ]);
    assert_eq!(blamed(&text), ["f: Verify Select"]);
}

#[test]
fn a_log_of_chosen_passes_names_none_alone() {
    let (straight, looping, tangled) = (f(STRAIGHT), f(LOOP), f(TANGLE));
    let chosen = [("After A on f", &*straight), ("After B on f", &looping), ("After A on f", &tangled)];
    assert_eq!(blamed(&log(&chosen)), ["f: B (not printed)", "f: A (not printed)"]);
    assert_eq!(hazards(&log(&chosen)), ["irreducible-cycle brought in by A or an unprinted pass"]);
    let whole = log(&chosen) + &log(&[("After VerifierPass on [module]", &module("a", &tangled))]);
    assert_eq!(blamed(&whole), ["f: B", "f: A"]);
    let bracketed = [("Before A on f", &*straight), ("After A on f", &looping)].repeat(2);
    assert_eq!(blamed(&log(&bracketed)), ["f: A", "f: (not printed)", "f: A"]);
    let back_end = [("After Select", &*machine("f", LOOP)), ("After Place", &machine("f", TANGLE))];
    assert_eq!(blamed(&log(&back_end)), ["f: Place (not printed)"]);
    let canonicalized = [("After C", &*kernel("k", "")), ("After C", &kernel("k", LOOPING))];
    assert_eq!(blamed(&mlir_log(&canonicalized)), ["k: C (not printed)"]);
}

#[test]
fn the_first_pass_to_run_on_a_function_is_not_named_alone_as_its_maker() {
    let text = log(&[("At Start", &module("a", &f(LOOP))), ("After Z on (g)", &function("g", LOOP))]);
    assert_eq!(blamed(&text), ["g: Z (not printed)"]);
}

#[test]
fn a_hazard_of_the_ir_outlives_instruction_selection() {
    let circular = "define void @f() {\n  ret void\ndead:\n  %a = add i32 %a, 1\n  ret void\n}\n";
    let text = log(&[("After A", &f(STRAIGHT)), ("After B", circular), ("After Select", &machine("f", STRAIGHT))]);
    let found = hazards(&text);
    assert!(found.iter().any(|it| it.starts_with("self-reference brought in by B")), "{found:?}");
    assert!(found.iter().all(|it| !it.starts_with("unreachable-block")), "{found:?}");
}

#[test]
fn a_hazard_keeps_the_names_that_the_dump_of_its_pass_shows() {
    let history = streamed(&log(&[("After A", &f(TANGLE)), ("After Select", &machine("f", TANGLE))]), 99).0;
    assert!(history.functions[0].hazards[0].message.starts_with("This cycle has 2 entries, %2 and %1,"));
}

const LOOPING: &str = "affine.for %i = 0 to 9 {\n  a.work\n}\n";

fn kernel(name: &str, body: &str) -> String {
    format!("func.func @{name}() {{\n{body}return\n}}")
}

#[test]
fn the_inliner_is_a_suspect_for_what_its_own_pipeline_prints() {
    let (callee, caller, inlined) = (kernel("g", LOOPING), kernel("k", "call @g() : () -> ()\n"), kernel("k", LOOPING));
    let whole = |caller: &str| format!("module {{\n{callee}\n{caller}\n}}");
    let (before, after) = (whole(&caller), whole(&inlined));
    let on_k = "After C ('func.func' operation: @k)";
    let logs: [&[(&str, &str)]; 3] = [
        &[("After C", &callee), ("After C", &caller), ("After C", &inlined), ("After Inliner", &after)],
        &[("Before Inliner", &before), ("Before C", &caller), ("Before C", &inlined)],
        &[(on_k, &before), (on_k, &after), ("After Inliner", &after)],
    ];
    logs.iter().for_each(|dumps| assert_eq!(blamed(&mlir_log(dumps)), ["k: Inliner C"]));
}

#[test]
fn namesakes_that_are_printed_alone_are_told_apart_by_their_text() {
    let [a, b] = ["a.one\n", "a.two\n"].map(|op| (kernel("k", op), kernel("k", &LOOPING.replace("  a.work\n", op))));
    let in_turn = [("After A", &*a.0), ("After L", &a.1), ("After A", &b.0), ("After L", &b.1)];
    let on_two_threads = [in_turn[0], in_turn[2], in_turn[1], in_turn[3]];
    for (dumps, expected) in [(in_turn, [0, 0, 1, 1]), (on_two_threads, [0, 1, 0, 1])] {
        assert_eq!(streamed(&mlir_log(&dumps), 99).1.iter().map(|row| row.1).collect::<Vec<_>>(), expected);
        assert_eq!(blamed(&mlir_log(&dumps)), ["k: L", "k: L"]);
    }
    assert_eq!(blamed(&mlir_log(&[in_turn[0], in_turn[1], in_turn[0]])), ["k: L", "k: A"]);
}

/// The label of the last change to the counts, and the options that would settle it.
fn last_label(text: &str) -> (String, String) {
    let rows = feed(&mut Stream::new(Arc::default()), text, 99);
    let cause = rows.into_iter().filter_map(|row| row.cause).next_back().unwrap();
    (cause.label(), cause.settled_by().join(" "))
}

#[test]
fn a_suspect_is_called_the_likeliest_only_on_evidence() {
    let on_loop = |pass: &str, rest: &str| format!("After {pass} on loop %1 in function f{rest}");
    let first = log(&[("After A on f", &f(LOOP)), (&on_loop("Reduce", ""), FRAGMENT)]);
    let unsure = first.clone() + &log(&[("After Merge on f", &f(STRAIGHT))]);
    assert_eq!(last_label(&unsure), ("Reduce or Merge".into(), "-print-module-scope".into()));
    let deleted = |after| first.clone() + &log(&[(&on_loop("Delete", " (invalidated)"), &module("a", &f(after)))]);
    assert_eq!(last_label(&deleted(STRAIGHT)).0, "probably Delete (or Reduce)");
    assert_eq!(last_label(&deleted(TANGLE)).0, "Reduce or Delete");
}

#[test]
fn a_quiet_log_may_have_left_out_the_pass() {
    let changed = |dumps: &[(&str, &str)]| log(dumps).replace("; ***", "***");
    let (looping, straight) = (f(LOOP), f(STRAIGHT));
    let dumps = [("After A on f", &*looping), ("After B on f", &straight)];
    let options = "-print-after-all -print-module-scope";
    assert_eq!(last_label(&changed(&dumps)), ("B or an unprinted pass".into(), options.into()));
    let idle = ("After Idle on f omitted because no change", "");
    assert_eq!(blamed(&changed(&[dumps[0], idle, dumps[1]])), ["f: B"]);
    assert_eq!(blamed(&changed(&[dumps[0], dumps[0], dumps[1], idle])), ["f: B"]);
    assert_eq!(blamed(&changed(&[dumps[0], ("Before B on f", &looping), dumps[1]])), ["f: B"]);
    assert_eq!(blamed(&changed(&[dumps[0], ("Before B on f", &straight)])), ["f: (not printed)"]);
    let selected = ("After Select (isel) on f", &*machine("f", STRAIGHT));
    assert_eq!(blamed(&changed(&[dumps[0], idle, selected])), ["f: Select (isel) (not printed)"]);
}

#[test]
fn the_numbers_of_passes_tell_whether_any_are_missing() {
    let (looping, straight, tangled) = (f(LOOP), f(STRAIGHT), f(TANGLE));
    let text = log(&[("After 4-A on f", &looping), ("After 5-B on f", &straight), ("After 9-C on f", &tangled)]);
    assert_eq!(blamed(&text), ["f: B", "f: C (not printed)"]);
}

#[test]
fn a_pass_that_changes_a_functions_type_is_a_suspect_for_its_callers() {
    let calling = |blocks| f(blocks).replace("  ret", "  call void @g()\n  ret");
    let text = log(&[
        ("After M on [module]", &module("a", &(calling(LOOP) + &function("g", STRAIGHT)))),
        ("After Promote on (g)", &function("g", STRAIGHT).replace("i1 %c", "i8 %c")),
        ("After Z on f", &calling(STRAIGHT)),
    ]);
    assert_eq!(blamed(&text), ["f: Promote Z"]);
}
