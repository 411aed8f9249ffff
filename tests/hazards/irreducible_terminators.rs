//! The note on `irreducible-cycle` against `opt -passes=fix-irreducible` 22.

use fastrand::Rng;

use super::trial::{Tool, Trial};

/// A dense graph of a few blocks, in which `br` is mixed with the given other terminators.
fn function(rng: &mut Rng, others: &[&str]) -> String {
    let count = rng.usize(4..8);
    let mut text =
        "declare void @work()\ndefine void @main(i1 %flag, i32 %n, ptr %to) personality ptr @work {\n".to_owned();
    for block in 0..count {
        let first = rng.usize(1..=count);
        let second = 1 + (first + rng.usize(..count - 1)) % count;
        let more = &[second, rng.usize(1..=count), rng.usize(1..=count)][..rng.usize(1..=3)];
        let terminator = match if rng.u8(..4) == 0 { rng.choice(others).unwrap() } else { "br" } {
            "br" => format!("br i1 %flag, label %b{first}, label %b{second}"),
            "switch" => {
                let cases: String = more.iter().enumerate().map(|(n, to)| format!(" i32 {n}, label %b{to}")).collect();
                format!("switch i32 %n, label %b{first} [{cases} ]")
            }
            "indirectbr" => {
                let labels: String = more.iter().map(|to| format!(", label %b{to}")).collect();
                format!("indirectbr ptr %to, [label %b{first}{labels}]")
            }
            "callbr" => format!("callbr void asm \"\", \"!i\"() to label %b{first} [label %b{second}]"),
            _ => format!("invoke void @work() to label %b{first} unwind label %caught"),
        };
        text += &format!("b{block}:\n  {terminator}\n");
    }
    text + &format!("b{count}:\n  ret void\ncaught:\n  %error = landingpad i32 cleanup\n  ret void\n}}\n")
}

/// A ring that the entry block enters twice, with chords. Some of its branches name the next block twice.
fn with_doubled_edges(rng: &mut Rng) -> String {
    let count = rng.usize(2..6);
    let mut text =
        format!("define void @main(i1 %flag) {{\n  br i1 %flag, label %b0, label %b{}\n", rng.usize(1..count));
    for block in 0..count {
        let next = (block + 1) % count;
        let other = if rng.u8(..3) == 0 { next } else { rng.usize(..=count) };
        text += &format!("b{block}:\n  br i1 %flag, label %b{next}, label %b{other}\n");
    }
    text + &format!("b{count}:\n  ret void\n}}\n")
}

fn has_irreducible_cycle(printed: &str) -> bool {
    printed.split("entries(").skip(1).any(|rest| rest.split(')').next().unwrap().contains(' '))
}

/// It prints the cycles that are left.
fn fix_irreducible() -> Tool {
    Tool::llvm("opt", &["-disable-output", "-passes=fix-irreducible,invalidate<all>,print<cycles>"])
}

#[test]
fn notes_what_breaks_fix_irreducible() {
    let generate = |rng: &mut Rng| function(rng, &["switch", "switch", "switch", "indirectbr", "invoke", "callbr"]);
    Trial::of("irreducible-cycle", generate, &[fix_irreducible().failing_if(has_irreducible_cycle)])
        .saying("crash")
        .assert_predicts();
}

#[test]
fn notes_the_doubled_edges_that_fix_irreducible_leaves() {
    Trial::of("irreducible-cycle", with_doubled_edges, &[fix_irreducible().broken_if(has_irreducible_cycle)])
        .saying("will fail silently")
        .assert_predicts();
}

#[test]
fn lowering_switches_first_avoids_the_crash() {
    let tools = [Tool::llvm("opt", &["-disable-output", "-passes=lower-switch,fix-irreducible"])];
    let tally = Trial::of("irreducible-cycle", |rng| function(rng, &["switch"]), &tools).saying("lower-switch").run();
    assert!(tally.marked > 0);
    assert_eq!(tally.broken, 0);
}
