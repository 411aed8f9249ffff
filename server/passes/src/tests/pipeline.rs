//! What each pass did, and where two logs part.

use std::sync::Arc;

use super::logs::*;
use crate::*;

fn record(text: &str) -> Pipeline {
    let mut stream = Stream::new(Arc::default());
    stream.recorder = Some(Recorder::default());
    feed(&mut stream, text, 99);
    stream.into_pipeline().unwrap()
}

fn steps(text: &str) -> Vec<String> {
    let describe =
        |step: PassStep| [vec![step.cause.label()], Vec::from_iter(step.summary()), step.phrases()].concat().join("; ");
    record(text).steps(0).map(|step| describe(step.unwrap())).collect()
}

/// A function with these instructions, whose values are numbered from `first`.
fn with_ops(name: &str, first: usize, ops: &[&str]) -> String {
    let body: String = (first..).zip(ops).map(|(number, op)| format!("  %{number} = {op} i8 %x, 1\n")).collect();
    format!("define void @{name}(i8 %x) {{\nstart:\n{body}  ret void\n}}\n")
}

#[test]
fn every_change_is_a_step_and_no_renumbering_is() {
    let text = log(&[
        ("After M on [module]", &module("a", &with_ops("f", 0, &["add", "mul"]))),
        ("After Renumber on f", &with_ops("f", 5, &["add", "mul"])),
        ("After Combine on f", &with_ops("f", 0, &["add", "shl"])),
        ("After Infer on (f)", &format!("; Function Attrs: nofree\n{}", with_ops("f", 0, &["add", "shl"]))),
        ("After Drop on [module]", &module("a", &function("g", STRAIGHT))),
        ("After Z on g", &function("g", STRAIGHT)),
    ]);
    let text = text.replace("%x) {", "%x) #0 {");
    let found = steps(&text);
    assert_eq!(found[..3], ["the first dump, after M", "Combine; ops: -1 mul, +1 shl", "Infer; ops: +1 -1 define"]);
    assert!(matches!(&found[3..], [last] if last.ends_with("Drop; deletes the function")), "{found:?}");

    let comparison = record(&text).compare(0, 2).unwrap().unwrap();
    let [before, after] = comparison.as_dumps();
    assert_eq!(after, log(&[("After Combine", &with_ops("f", 0, &["add", "shl"]))]).replace(") {", ") #0 {"));
    assert!(before.contains("\n  %0 = add i8 %x, 1\n") && before.contains("mul"), "{before}");
    assert_eq!(comparison.first_lines.map(|line| text.lines().nth(line - 2).unwrap().contains(" on f ")), [true; 2]);
}

#[test]
fn a_change_to_metadata_alone_is_a_step() {
    let body = f(STRAIGHT).replace("ret void", "ret void, !note !0");
    let with = |node: &str| module("a", &format!("{body}\n!0 = !{{!\"{node}\"}}\n!name = !{{}}\n"));
    let text = log(&[("After A on f", &with("a")), ("After B on f", &with("a")), ("After C on f", &with("b"))]);
    assert_eq!(steps(&(text + &log(&[("After VerifierPass on [module]", &with("b"))])))[1..], ["C; ops: +1 -1 ret"]);
}

#[test]
fn dialects_come_with_their_first_op_and_go_with_their_last() {
    let of = |header: &str, ops: &str| format!("module {{\n  {header} @f() {{\n{ops}  }}\n}}");
    let text = mlir_log(&[
        ("After A", &of("func.func", "    a.x\n    a.y\n    return\n")),
        ("After B", &of("func.func", "    b.x\n    a.y\n    return\n")),
        ("After C", &of("llvm.func", "    b.x\n    llvm.return\n")),
    ]);
    let dialects: Vec<String> =
        steps(&text).iter().map(|step| step.split("dialects: ").nth(1).unwrap().into()).collect();
    assert_eq!(dialects, ["a func", "+b", "+llvm -a -func"]);
}

/// Each dump is a pass, the name of a function, and its ops.
fn run(first_number: usize, dumps: &[(&str, &str, &[&str])]) -> String {
    let dump = |(pass, name, ops): &(&str, &str, &[&str])| {
        log(&[(&format!("After {pass} on {name}"), &with_ops(name, first_number, ops))])
    };
    dumps.iter().map(dump).collect::<String>() + "; *** IR Dump After VerifierPass on [module] ***\n"
}

fn partings(logs: [&str; 2]) -> Vec<String> {
    let pipelines = logs.map(record);
    divergences(pipelines.each_ref(), |_| true).unwrap().iter().map(|it| it.sentence(["a", "b"])).collect()
}

#[test]
fn two_logs_part_at_the_first_pass_with_another_result() {
    let a = run(0, &[("In", "f", &["add"]), ("P", "f", &["add"]), ("Q", "f", &["sub"]), ("P", "f", &["or"])]);
    let with = |[second, third, fourth]: [&str; 3]| {
        run(7, &[("In", "f", &["add"]), ("P", "f", &[second]), ("Q", "f", &[third]), ("P", "f", &[fourth])])
    };
    assert_eq!(partings([&a, &with(["add", "sub", "or"])]), [""; 0]);
    assert_eq!(partings([&a, &with(["add", "mul", "or"])]), ["@f first differs after Q"]);
    let early = with(["sub", "sub", "or"]);
    let pipelines = [&a, &early].map(|text| record(text));
    let found = &divergences(pipelines.each_ref(), |_| true).unwrap()[0];
    assert_eq!((&*found.pass, found.lines, found.ends_alike), ("P", [Some(7), Some(7)], true));
    let ops = &found.comparison().unwrap().diffs[0].ops;
    assert_eq!((ops["add"].removed, ops["sub"].added), (1, 1));
}

#[test]
fn a_pass_that_one_pipeline_lacks_counts_only_if_it_does_something() {
    let a = run(0, &[("In", "f", &["add"]), ("P", "f", &["sub"]), ("Q", "f", &["or"])]);
    let with = |op| run(0, &[("In", "f", &["add"]), ("Extra", "f", &[op]), ("P", "f", &["sub"]), ("Q", "f", &["or"])]);
    assert_eq!(partings([&a, &with("add")]), [""; 0]);
    assert_eq!(partings([&a, &with("sub")]), ["@f first differs after Extra, which only b has there"]);
    assert_eq!(partings([&with("mul"), &a]), ["@f first differs after Extra, which only a has there"]);
}

#[test]
fn the_order_of_functions_is_no_difference_and_the_earliest_comes_first() {
    let a = run(0, &[("In", "g", &["add"]), ("P", "g", &["sub"]), ("In", "f", &["add"]), ("Q", "f", &["or"])]);
    let b = |op| run(0, &[("In", "f", &["add"]), ("In", "g", &["add"]), ("Q", "f", &[op]), ("P", "g", &["sub"])]);
    assert_eq!(partings([&a, &b("or")]), [""; 0]);
    let both = b("xor").replace("sub", "mul") + &run(0, &[("In", "h", &[])]);
    let expected = ["@g first differs after P", "@f first differs after Q", "@h is only in b, from In on"];
    assert_eq!(partings([&a, &both]), expected);
}

#[test]
fn a_loop_pass_is_named_where_its_own_print_differs() {
    let with = |op: &str| {
        let fragment = format!("\n; Loop:\n1:\n  %2 = {op} i8 %x, 1\n");
        let (first, last) = (with_ops("f", 0, &["add"]), with_ops("f", 0, &[op]));
        let on_loop = |pass| format!("After {pass} on loop %1 in function f");
        log(&[
            ("After In on f", &first),
            (&on_loop("Idle"), FRAGMENT),
            (&on_loop("Hoist"), &fragment),
            ("After Z on f", &last),
        ])
    };
    assert_eq!(partings([&with("sub"), &with("mul")]), ["@f first differs after Hoist"]);
    let in_full =
        |op| run(0, &[("In", "f", &["add"]), ("Idle", "f", &["add"]), ("Hoist", "f", &[op]), ("Z", "f", &[op])]);
    assert_eq!(partings([&with("sub"), &in_full("sub")]), [""; 0]);
}

#[test]
fn a_global_that_differs_is_a_difference_and_the_name_of_the_file_is_not() {
    let with = |source: &str, value: u8| {
        let of = |value: u8| module(source, &format!("@g = global i8 {value}\n{}!name = !{{}}\n", f(STRAIGHT)));
        log(&[("After In on [module]", &of(0)), ("After Fold on [module]", &of(value))])
    };
    assert_eq!(partings([&with("a", 1), &with("b", 1)]), [""; 0]);
    assert_eq!(partings([&with("a", 1), &with("a", 2)]), ["The module first differs after Fold"]);
}
