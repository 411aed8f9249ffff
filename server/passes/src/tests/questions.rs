//! How a log ends, where a text comes from, and what a pass received.

use std::sync::Arc;

use super::logs::*;
use crate::*;

#[test]
fn a_last_pass_is_unfinished_only_where_the_log_shows_the_ends_of_passes() {
    let cases: [(&[&str], _); 6] = [
        (&["After A", "After B"], ("B", PassStatus::Finished)),
        (&["Before A", "After A", "Before B"], ("B", PassStatus::Unfinished)),
        (&["Before A", "After A", "Before B", "After B"], ("B", PassStatus::Finished)),
        (&["Before A", "Before B"], ("B", PassStatus::Unknown)),
        (&["Before A", "After A", "Before B", "Before C"], ("C", PassStatus::Unknown)),
        (&["Before A", "Before B", "After B", "Before C"], ("C", PassStatus::Unknown)),
    ];
    for (banners, expected) in cases {
        let text: String = banners.iter().map(|banner| log(&[(&format!("{banner} on f"), &f(LOOP))])).collect();
        let last = streamed(&text, 99).0.last_pass().unwrap();
        assert_eq!(((&*last.pass, last.status), last.function.as_deref()), (expected, Some("f")), "{banners:?}");
    }
}

#[test]
fn the_pass_that_hangs_on_one_thread_is_the_last_though_others_go_on() {
    let [a, b] = ["a", "b"].map(|name| format!("func.func @{name}() {{\n  return\n}}"));
    let last = streamed(&mlir_log(&[("Before P", &a), ("Before P", &b), ("After P", &b)]), 99).0.last_pass().unwrap();
    assert_eq!((last.position, last.function.as_deref(), last.status), (1, Some("a"), PassStatus::Unfinished));
}

#[test]
fn a_report_of_a_crash_names_the_pass_that_printed_nothing() {
    let report = "Stack dump:\n0.\tProgram arguments: opt\n1.\tRunning pass \"b\" on function \"f\"\n";
    let last = streamed(&(log(&[("After A on f", &f(LOOP))]) + report), 99).0.last_pass().unwrap();
    assert_eq!((&*last.pass, last.position, last.status), ("b", 12, PassStatus::Crashed));
}

#[test]
fn only_several_turns_under_the_same_passes_are_a_trend() {
    let trend = |dumps: &[(&str, usize)]| {
        let with_calls = |calls: usize| f(STRAIGHT).replace("  ret", &("  call void @g()\n".repeat(calls) + "  ret"));
        let text: String =
            dumps.iter().map(|&(pass, calls)| log(&[(&format!("After {pass}"), &with_calls(calls))])).collect();
        streamed(&text, 99).0.functions[0].trend().map(|trend| trend.sentence())
    };
    let to_and_fro = [("A", 0), ("B", 1)].repeat(4);
    assert_eq!(trend(&to_and_fro).unwrap(), "Returns to an earlier text under A and B, 3 times in a row");
    assert_eq!(trend(&to_and_fro[..4]), None);
    let growth = trend(&[("A", 0), ("G", 1), ("G", 2), ("G", 5)]);
    assert_eq!(growth.unwrap(), "Keeps growing under G, 3 times in a row (6 to 11 lines)");
    assert_eq!(trend(&[("A", 0), ("B", 1), ("C", 2), ("D", 3)]), None);
}

#[test]
fn a_search_tells_who_brought_in_and_who_removed() {
    let calling = |name| function(name, STRAIGHT).replace("  ret", "  call void @needle()\n  ret");
    let text = log(&[
        ("After M on [module]", &module("a", &(f(STRAIGHT) + &calling("g")))),
        ("After A on f", &calling("f")),
        ("After B on f", &calling("f")),
        ("After C on f", &f(STRAIGHT)),
        ("After D on [module]", &module("a", &f(STRAIGHT))),
        ("After E on f", &f(STRAIGHT)),
    ]);
    let mut stream = Stream::new(Arc::default());
    stream.search = Some(Search::new("@needle"));
    feed(&mut stream, &text, 99);
    let events = stream.search.unwrap().events.into_iter().map(|it| (it.function, it.kind, it.cause.label()));
    let appears = || EventKind::Appears("call void @needle()".into());
    let expected = [
        (Some(1), appears(), "the first dump, after M".into()),
        (Some(0), appears(), "A".into()),
        (Some(0), EventKind::Disappears, "C".into()),
        (Some(1), EventKind::Deleted, "D".into()),
    ];
    assert_eq!(events.collect::<Vec<_>>(), expected);
}

#[test]
fn a_command_is_given_only_for_exactly_what_the_pass_received() {
    let received = |between: &[(&str, &str)]| {
        let before = log(&[("After M on [module]", &module("a", &f(STRAIGHT)))]) + &log(between);
        let mut stream = Stream::new(Arc::default());
        stream.extraction = Some(Extraction::new(before.lines().count() + 1));
        feed(&mut stream, &(before + &log(&[("After GVNPass on f", &f(TANGLE))])), 99);
        let input = stream.extraction.unwrap().result.unwrap().unwrap();
        (input.text, input.command.map(|words| words.join(" ")).ok())
    };
    let command = || Some("opt -S -passes=gvn".to_owned());
    assert_eq!(received(&[]), (module("a", &f(STRAIGHT)), command()));
    assert_eq!(received(&[("After A on f", &f(LOOP))]), (module("a", &f(LOOP)), command()));
    assert_eq!(received(&[("After L on loop %1 in function f", FRAGMENT)]).1, None);
    let with_attributes = f(LOOP).replace(") {", ") #3 {");
    assert_eq!(received(&[("After A on f", &with_attributes)]), (with_attributes, None));
}

#[test]
fn a_command_has_the_options_that_the_log_tells() {
    let command = |preamble: &str, passes: &[&str]| {
        let body = "func.func @f() {\n  return\n}";
        let banners: Vec<String> = passes.iter().map(|pass| format!("Before {pass}")).collect();
        let text = preamble.to_owned() + &mlir_log(&banners.iter().map(|it| (&**it, body)).collect::<Vec<_>>());
        let mut stream = Stream::new(Arc::default());
        stream.extraction = Some(Extraction::new(text.lines().count()));
        feed(&mut stream, &text, 9);
        let input = stream.extraction.unwrap().result.unwrap().unwrap();
        (input.command.unwrap()[1].replace("--pass-pipeline=builtin.module", ""), input.has_options)
    };
    let listed = "Pass Manager with 3 passes:\nbuiltin.module(\n  func.func(\n    tile{  size=8 },\n    cse,\n    tile{size=2}\n  )\n)\n\n";
    let (tile, cse) = ("Tile (tile)", "CSE (cse)");
    assert_eq!(command("", &[tile]), ("(func.func(tile))".into(), false));
    assert_eq!(command("", &["Tile: tile{size=4}"]), ("(func.func(tile{size=4}))".into(), true));
    assert_eq!(command(listed, &[tile]), ("(func.func(tile{size=8}))".into(), true));
    assert_eq!(command(listed, &[tile, cse, tile]), ("(func.func(tile{size=2}))".into(), true));
    assert_eq!(command(listed, &[cse]), ("(func.func(cse))".into(), true));
    assert_eq!(command(listed, &[cse, tile]), ("(func.func(tile))".into(), false));
}
