//! Which cycle a change is about.

use super::logs::*;

/// A loop for each op, whose number is that of its source line. Blocks are numbered as they come.
fn loops(ops: &[(u32, &str)]) -> String {
    let block = |(index, (line, op)): (usize, &(u32, &str))| {
        format!("{index}:\n  {op}\n  br i1 %c, label %{index}, label %{}, !dbg !{line}\n", index + 1)
    };
    let blocks: String = (1..).zip(ops).map(block).collect();
    format!("define void @f(i1 %c) {{\n  br label %1\n{blocks}{}:\n  ret void\n}}\n", ops.len() + 1)
}

fn phrases(first: &[(u32, &str)], later: &[&[(u32, &str)]]) -> Vec<String> {
    let nodes: String = (1..=3).map(|line| format!("!{line} = !DILocation(line: {line}, scope: !8)\n")).collect();
    let nodes = nodes + "!8 = distinct !DISubprogram(file: !9)\n!9 = !DIFile(filename: \"a.c\", directory: \"\")\n";
    let mut text = log(&[("After M on [module]", &module("a", &(loops(first) + &nodes)))]);
    later.iter().for_each(|ops| text += &log(&[("After A on f", &loops(ops))]));
    let history = streamed(&text, 99).0;
    history.functions[0].changes.iter().flat_map(|change| change.cycle_phrases()).collect()
}

const STORE: &str = "store i8 0, ptr null";
const CALL: &str = "call void @g()";
const FENCE: &str = "fence acquire";

#[test]
fn a_lost_loop_has_the_source_that_an_earlier_dump_gave_it() {
    let first = [(1, "call void @a()"), (2, "call void @b()"), (3, "call void @c()")];
    let rewritten = [(7, STORE), (7, CALL), (7, FENCE)];
    let found = phrases(&first, &[&rewritten, &[(7, STORE), (7, FENCE)], &[(7, STORE)]]);
    assert_eq!(found, ["lost: %2 at a.c:2", "lost: %2 at a.c:3"]);
}

#[test]
fn of_two_loops_that_look_the_same_neither_is_named() {
    assert_eq!(phrases(&[(1, STORE), (2, STORE)], &[&[(7, STORE)]]), [""; 0]);
}

#[test]
fn loops_that_change_places_keep_their_sources_and_so_do_copies() {
    let found = phrases(&[(1, STORE), (2, CALL)], &[&[(7, CALL), (7, STORE)], &[(7, CALL)], &[(7, CALL); 2], &[]]);
    assert_eq!(found, ["lost: %2 at a.c:1", "copied: %1 at a.c:2", "lost: %1 at a.c:2", "lost: %2 at a.c:2"]);
}
