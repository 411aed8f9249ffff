//! Logs of `-print-changed=diff`.

use std::sync::Arc;

use cyclens_rules::testing::{line_of, snapshot};

use super::logs::*;
use crate::*;

/// Every line of one side goes, and every line of the other comes. An empty list of blocks is no function.
fn section(before: &[&[usize]], after: &[&[usize]]) -> String {
    let marked = |mark: &str, blocks: &[&[usize]]| -> String {
        let text = f(blocks).replace("0:\n", "");
        text.lines().skip(1).filter(|line| *line != "}").map(|line| format!("{mark}{line}\n")).collect()
    };
    if before == after {
        format!(" \n{}", marked(" ", before))
    } else {
        format!(" \n{}{}", marked("-", before), marked("+", after))
    }
}

fn on(banner: &str, before: &[&[usize]], after: &[&[usize]]) -> String {
    format!("*** IR Dump After {banner} ***\n{}\n", section(before, after))
}

fn on_all(banner: &str, sections: &[String]) -> String {
    let sections: String = sections.iter().map(|it| format!("\n*** IR for function [module] ***\n{it}")).collect();
    format!("*** IR Dump After {banner} ***\n{sections}\n")
}

fn start(functions: &[(&str, &[&[usize]])]) -> String {
    let body: String = functions.iter().map(|(name, blocks)| function(name, blocks).replace("0:\n", "")).collect();
    format!("*** IR Dump At Start ***\n{}", module("a", &body))
}

/// Each change after a function's first dump.
fn story(text: &str) -> Vec<String> {
    let mut stream = Stream::new(Arc::default());
    feed(&mut stream, text, 99);
    let functions = &stream.history.functions;
    let of_function = |function: &Function| {
        let changes = function.changes.iter().filter(|it| !it.cause.is_unknown());
        let changes: Vec<_> = changes.map(|it| format!(" {}:{}", it.cause.label(), it.after.blocks)).collect();
        format!("{}{}{}", function.name, changes.concat(), if functions.is_deleted(function) { " deleted" } else { "" })
    };
    functions.iter().map(of_function).collect()
}

#[test]
fn a_difference_gives_both_sides_of_its_pass_in_colour_too() {
    let plain = on("A on f", LOOP, TANGLE);
    let paint = |line: &str| match line.chars().next() {
        Some('-') => format!("\x1b[31m{line}\x1b[0m\n"),
        Some('+') => format!("\x1b[32m{line}\x1b[0m\n"),
        _ => format!("{line}\n"),
    };
    let warned = plain.clone() + "a.c:1:1: warning: odd\n    1 | int a;\n";
    for text in [plain.lines().map(paint).collect(), plain.replace('\n', "  \r\n"), warned, plain] {
        assert_eq!(story(&text), ["f A:4"]);
        assert_eq!(hazards(&text), ["irreducible-cycle brought in by A"]);
        assert_eq!(pass_lenses(&text), ["After A on f | A: @f gains an irreducible cycle"]);
        let log = Log::of(&snapshot(&text));
        let [found] = log.findings_in_differences() else { panic!("{text}") };
        assert_eq!((&text[found.range.clone()], line_of(&text, found.related.last().unwrap().range.start)), ("2", 1));
    }
}

#[test]
fn what_changed_between_two_differences_is_not_the_work_of_either() {
    let (first, last) = (on("A on f", TANGLE, LOOP), on("Z on f", STRAIGHT, MOVED_TANGLE));
    assert_eq!(story(&(first.clone() + &last)), ["f A:3 an unprinted pass before Z:2 Z:5"]);
    let verbose = start(&[("f", TANGLE)]) + &first + "*** IR Pass Delete invalidated ***\n" + &last;
    assert_eq!(story(&verbose), ["f A:3 Delete:2 Z:5"]);
}

#[test]
fn the_nameless_functions_of_a_module_are_known_by_their_bodies() {
    let input = start(&[("f", LOOP), ("g", LOOP), ("h", STRAIGHT), ("i", TANGLE)]);
    let sections = [section(LOOP, LOOP), section(LOOP, TANGLE), section(STRAIGHT, &[])];
    assert_eq!(story(&(input + &on_all("M on [module]", &sections))), ["f", "g M:4", "h deleted", "i deleted"]);
}

#[test]
fn a_function_goes_by_a_placeholder_until_a_banner_names_it() {
    let made = on_all("M on [module]", &[section(STRAIGHT, STRAIGHT), section(&[], TANGLE)]);
    assert_eq!(story(&made), ["(unnamed 1) M:4"]);
    assert_eq!(story(&(made + &on("A on part", TANGLE, LOOP))), ["part M:4 A:3"]);
    let inlined = on_all("Inliner on (f)", &[section(STRAIGHT, STRAIGHT), section(LOOP, TANGLE)]);
    assert_eq!(story(&inlined), ["f Inliner:4"]);
}

#[test]
fn a_body_gets_the_parameters_that_it_needs() {
    let text = "*** IR Dump After A on f ***\n \n   br label %3\n \n 3:\n   %4 = phi i8 [ %1, %2 ], [ %x, %3 ]\n\
                -  ret void\n+  br label %3\n";
    let found = difference(&snapshot(text), 0, "f").unwrap();
    assert!(found.after.starts_with("define void @f(ptr %0, ptr %1, ptr %x) {\n  br label %3\n"), "{}", found.after);
}
