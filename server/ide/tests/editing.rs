//! Seeded, quick runs of what the fuzz targets check.

use std::sync::Arc;

use cyclens_db::{Control, Document};
use cyclens_ide::diagnostics;
use cyclens_ide::invariants::{Edit, edits_equal_fresh, log_reads_in_any_pieces, reads_consistently};
use cyclens_rules::testing::{codes, example};
use cyclens_rules::{CHECKS, RULES};
use cyclens_syntax::Language;
use fastrand::Rng;

const TYPED: &[&str] = &[
    "",
    "",
    "\n",
    "\r",
    "\r\n",
    " ",
    "{",
    "}",
    "(",
    ")",
    "[",
    "<",
    ">",
    "\"",
    ":",
    ",",
    "=",
    "@",
    "%x",
    "^bb1",
    "!1",
    "é😀",
    "\u{2028}",
    "; ",
    "// ",
    "/*",
    "*/",
    "{-#",
    "#-}",
    "#a = ",
    "module {\n",
    "a.b @c {\n",
    "\n}\n",
    "\n//--- a\n",
    "split-file",
    "define void @new() {\n",
    "func.func @new() {\n",
    "  br label %1\n",
    "\n// -----\n",
    "\n; *** IR Dump After APass on f ***\n",
    "\n---\n",
    "\n--- |\n",
    "\n...\n",
    "\nname: f\n",
    "\nbody: |\n",
    "\n  bb.1:\n",
    " %bb.1",
    "successors:",
    "# ",
    "\n# Machine code for function f:\n",
    "\n# End machine code\n",
    "// expected-error@-1\n",
    "; cyclens: allow(syntax-error)\n",
];

fn examples() -> Vec<(String, Language)> {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples")).unwrap();
    let mut paths: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let language = |path: &std::path::Path| Language::from_extension(path.extension()?.to_str()?);
    let examples: Vec<_> =
        paths.iter().filter_map(|path| Some((std::fs::read_to_string(path).ok()?, language(path)?))).collect();
    assert!(examples.len() >= 4);
    examples
}

fn random_edits<'a>(rng: &mut Rng, text: &'a str, count: usize) -> Vec<Edit<'a>> {
    let edit = |_| {
        let start = rng.usize(..=text.len());
        let copied = &text[text.floor_char_boundary(start / 2)..text.floor_char_boundary(start / 2 + 150)];
        let typed = if rng.u8(..8) == 0 { copied } else { rng.choice(TYPED).unwrap() };
        Edit { range: start..start + rng.choice([0, 0, 1, 5, 60, 900]).unwrap(), text: typed, is_analysed: rng.bool() }
    };
    (0..count).map(edit).collect()
}

/// Enough globals and metadata for many items, and for more than one page of them.
fn large_module(functions: usize) -> String {
    let function = |i: usize| {
        format!(
            "@g{i} = global ptr @g{}\ndefine void @f{i}() {{\n  call void @f{}(), !n !{i}\n  ret void\n}}\n",
            i / 2,
            i / 3
        )
    };
    (0..functions).map(function).chain((0..functions).map(|i| format!("!{i} = !{{!{}}}\n", i / 2))).collect()
}

#[test]
fn prefixes_of_every_example_are_read() {
    for (text, language) in examples() {
        text.char_indices().step_by(3).for_each(|(length, _)| reads_consistently(&text[..length], language));
    }
}

#[test]
fn soups_of_tokens_are_read_in_every_language() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..3000 {
        let text: String = (0..rng.usize(..30)).map(|_| *rng.choice(TYPED).unwrap()).collect();
        reads_consistently(&text, Language::Llvm);
        reads_consistently(&text, Language::Mlir);
        reads_consistently(&text, Language::Mir);
    }
}

#[test]
fn damaged_logs_read_the_same_in_any_pieces() {
    let mut rng = Rng::with_seed(4);
    for (text, language) in examples() {
        let banner = if !language.has_dialects() {
            "; *** IR Dump After APass on [module] ***"
        } else {
            "// -----// IR Dump After APass (a) //----- //"
        };
        for _ in 0..10 {
            let mut dump = || {
                let at = text.floor_char_boundary(rng.usize(..text.len()));
                format!("{banner}\n{}{}{}", &text[..at], rng.choice(TYPED).unwrap(), &text[at..])
            };
            let log = dump() + &dump() + &dump();
            log_reads_in_any_pieces(&log, rng.usize(1..200));
        }
    }
}

#[test]
fn edited_examples_equal_fresh_ones() {
    let mut rng = Rng::with_seed(2);
    for (text, language) in examples() {
        (0..40).for_each(|_| edits_equal_fresh(&text, language, &random_edits(&mut rng, &text, 12)));
    }
}

#[test]
fn every_rules_edited_example_equals_a_fresh_one() {
    let mut rng = Rng::with_seed(5);
    for text in RULES.iter().map(|rule| example(rule)) {
        let language = Language::from_text(&text);
        (0..6).for_each(|_| edits_equal_fresh(&text, language, &random_edits(&mut rng, &text, 6)));
        // Breaking each line and mending it again takes the finding away and brings it back.
        let starts = text.match_indices('\n').map(|(at, _)| at + 1);
        let comment = language.comment_marker();
        let toggle = |at: usize| [(at..at, comment), (at..at + comment.len(), "")];
        let edits = starts.flat_map(toggle).map(|(range, text)| Edit { range, text, is_analysed: true });
        edits_equal_fresh(&text, language, &edits.collect::<Vec<_>>());
    }
}

#[test]
fn rewired_scope_chains_equal_fresh_ones() {
    // Numbers of one width, so that every edit leaves the others' places; and enough of them for several items.
    let numbers = 100..600;
    let function = |number| format!("define void @f{number}() {{\n  ret void, !dbg !{number}\n}}\n");
    let node = |number: usize| match number {
        100 => "!100 = distinct !DISubprogram(name: \"f\")\n".to_owned(),
        _ if number.is_multiple_of(2) => format!("!{number} = !DILexicalBlock(scope: !{})\n", 50 + number / 2 - 1),
        _ => format!("!{number} = !DILocation(scope: !100, inlinedAt: !{})\n", number - 1),
    };
    let text: String = numbers.clone().step_by(50).map(function).chain(numbers.clone().map(node)).collect();
    let mut rng = Rng::with_seed(6);
    let mut with_a_cycle = 0;
    for _ in 0..4 {
        let uses = [" !dbg !", "scope: !", "inlinedAt: !"]
            .map(|before| text.match_indices(before).map(|(at, _)| at + before.len()).take(40).collect::<Vec<_>>());
        let rewire = |_| {
            let of_kind = &uses[rng.usize(..uses.len())];
            (of_kind[rng.usize(..of_kind.len())], rng.usize(100..140).to_string())
        };
        let rewirings: Vec<(usize, String)> = (0..30).map(rewire).collect();
        let edits = rewirings.iter().map(|(at, text)| Edit { range: *at..at + 3, text, is_analysed: true });
        edits_equal_fresh(&text, Language::Llvm, &edits.collect::<Vec<_>>());
        let mut last = text.clone();
        rewirings.iter().for_each(|(at, number)| last.replace_range(*at..at + 3, number));
        with_a_cycle += usize::from(codes(&last).iter().any(|(code, _)| *code == "debug-scope-cycle"));
    }
    assert!(codes(&text).is_empty() && with_a_cycle > 0);
}

#[test]
fn a_back_ends_log_holds_the_same_invariants() {
    let (text, _) = examples().into_iter().find(|(_, language)| language.is_machine_level()).unwrap();
    let between = |start, end| &text[text.find(start).unwrap()..text.rfind(end).unwrap()];
    let machine = format!(
        "# *** IR Dump After M (m) ***:\n# Machine code for function interpret: IsSSA\n{}# End machine code\n",
        between("  bb.0", "...")
    );
    let log = format!("*** IR Dump After A (a) ***\n{}{machine}{machine}", between("define", "...\n---"));
    let mut rng = Rng::with_seed(5);
    for _ in 0..30 {
        edits_equal_fresh(&log, Language::Llvm, &random_edits(&mut rng, &log, 12));
        let at = rng.usize(..log.len());
        log_reads_in_any_pieces(&format!("{}{}{}", &log[..at], rng.choice(TYPED).unwrap(), &log[at..]), 97);
    }
}

#[test]
fn rewired_calls_and_barriers_equal_fresh_ones() {
    const FUNCTIONS: usize = 6;
    // Each choice is padded to one width, so that every edit leaves the others' places.
    const WIDTH: usize = 100;
    let choices = |line: usize, callee: usize| match line {
        0 => {
            vec!["call i32 @llvm.nvvm.read.ptx.sreg.tid.x()".to_owned(), "add i32 %x, 1".into(), "add i32 0, 1".into()]
        }
        1 => vec![
            format!("call i32 @f{callee}(i32 %v0)"),
            format!("call i32 @f{callee}(i32 0) #0"),
            "add i32 %v0, 1".into(),
        ],
        _ => vec![
            format!("call i32 @f{callee}(i32 0)"),
            "call i32 @llvm.nvvm.barrier0.popc(i32 0)".into(),
            "call token @llvm.experimental.convergence.anchor()".into(),
            "add i32 0, 0".into(),
        ],
    };
    let slot = format!("{:WIDTH$}", "add i32 0, 0");
    let function = |index| {
        format!(
            "define i32 @f{index}(i32 %x) {{\n  %v0 = {slot}\n  %v1 = {slot}\n  %c = icmp eq i32 %v1, 0\n  \
             br i1 %c, label %side, label %end\nside:\n  %v2 = {slot}\n  br label %end\nend:\n  %v3 = {slot}\n  \
             ret i32 %v1\n}}\n"
        )
    };
    let text = (0..FUNCTIONS).map(function).collect::<String>() + "attributes #0 = { convergent nodivergencesource }\n";
    let slots: Vec<usize> = text.match_indices(&slot).map(|(at, _)| at).collect();
    let mut rng = Rng::with_seed(14);
    let rewire = |_| {
        let index = rng.usize(..slots.len());
        let choices = choices(index % 4, rng.usize(..FUNCTIONS));
        (slots[index], format!("{:WIDTH$}", choices[rng.usize(..choices.len())]))
    };
    let rewirings: Vec<(usize, String)> = (0..150).map(rewire).collect();
    let edits = rewirings.iter().map(|(at, text)| Edit { range: *at..at + WIDTH, text, is_analysed: true });
    edits_equal_fresh(&text, Language::Llvm, &edits.collect::<Vec<_>>());
    let (mut last, mut seen) = (text, Vec::new());
    for (at, choice) in &rewirings {
        last.replace_range(*at..at + WIDTH, choice);
        seen.extend(codes(&last).into_iter().map(|(code, _)| code));
    }
    assert!(seen.contains(&"divergent-barrier") && seen.contains(&"convergence-token"));
}

#[test]
fn a_large_edited_module_equals_a_fresh_one() {
    let mut rng = Rng::with_seed(3);
    let text = large_module(700);
    (0..3).for_each(|_| edits_equal_fresh(&text, Language::Llvm, &random_edits(&mut rng, &text, 16)));
    let mut burst = random_edits(&mut rng, &text, 400);
    burst.iter_mut().enumerate().for_each(|(index, edit)| edit.is_analysed = index % 399 == 0);
    edits_equal_fresh(&text, Language::Llvm, &burst);
}

#[test]
fn shards_that_start_inside_an_item_are_dropped() {
    let functions: String =
        (0..12_000).map(|i| format!("  func.func private @f{i}() attributes {{padding = \"{:60}\"}}\n", "")).collect();
    reads_consistently(
        &format!("acme.library @all(%a: i1) {{\n{functions}}}\nfunc.func private @last()\n"),
        Language::Mlir,
    );
}

#[test]
fn a_keystroke_reads_only_its_own_item() {
    let text = large_module(2000);
    let mut document = Document::new(&text, Some(Language::Llvm), Arc::default(), &CHECKS);
    document.revision().snapshot(&Control::default()).unwrap();
    for (needle, typed) in
        [("call void @f500(", "{"), ("call void @f9(", "\""), ("define void @f1700(", "define void @renamed(")]
    {
        let at = String::from(&document.revision().rope).find(needle).unwrap();
        document.edit(at..at, typed);
        let control = Control::default();
        document.revision().snapshot(&control).unwrap();
        assert!((1..400).contains(&control.bytes_read()), "{needle}: {}", control.bytes_read());
    }
}

#[test]
fn a_keystroke_reads_nothing_that_surrounds_its_function() {
    let functions: String = (0..50).map(|i| format!("  func.func @f{i}() {{\n    return\n  }}\n")).collect();
    let weights = "3F".repeat(5000);
    for (text, language) in [
        (format!("acme.program @p {{\n acme.target {{\n{functions} }}\n}}\n"), Language::Mlir),
        (
            format!("{functions}{{-#\n  dialect_resources: {{ builtin: {{ w: \"0x{weights}\" }} }}\n#-}}\n"),
            Language::Mlir,
        ),
        (format!("{functions}  memref.global @w : memref<5000xi8> = dense<\"0x{weights}\">\n"), Language::Mlir),
        (format!("define void @f() {{\n  ret void\n}}\n@w = constant [10000 x i8] c\"{weights}\"\n"), Language::Llvm),
    ] {
        let mut document = Document::new(&text, Some(language), Arc::default(), &CHECKS);
        document.revision().snapshot(&Control::default()).unwrap();
        let at = text.rfind("  ret").unwrap();
        document.edit(at..at, " ");
        let control = Control::default();
        document.revision().snapshot(&control).unwrap();
        assert!((1..100).contains(&control.bytes_read()), "{}: {}", &text[..20], control.bytes_read());
    }
}

#[test]
fn edits_to_separators_parts_and_containers_equal_fresh_texts() {
    let function = "  func.func @f() {\n    cf.br ^a\n// -----\n  ^a:\n    return\n  }\n";
    let text = format!(
        "// split-file\nmodule {{\n{function}// -----\n{function}}}\n// -----\na.b @c {{\n{function}{function}}}\n\
         //--- a.c\nint f(\n//--- b\n{function}"
    );
    let mut rng = Rng::with_seed(5);
    (0..100).for_each(|_| edits_equal_fresh(&text, Language::Mlir, &random_edits(&mut rng, &text, 4)));
}

#[test]
fn cancelled_work_leaves_the_document_usable() {
    let mut document = Document::new("define void @f() {\n  ret void\n}\n", None, Arc::default(), &CHECKS);
    let cancelled = Control::default();
    cancelled.cancel();
    assert!(document.revision().snapshot(&cancelled).is_err());
    document.replace("define void @f() {\n  br label %é\n}\n");
    assert_eq!(diagnostics::all(&document.revision().snapshot(&Control::default()).unwrap()).len(), 1);
}

#[test]
fn only_the_protocols_line_breaks_end_a_line() {
    let document = Document::new("a\u{2028}b\x0cc\u{85}d\re\r\nf\ng", None, Arc::default(), &CHECKS);
    assert_eq!(document.revision().rope.len_lines(), 4);
}

#[test]
fn an_edit_in_a_large_function_finds_what_it_does_far_away() {
    let code: String = (0..9000).map(|i| format!("  %value{} = add i32 %value{i}, 1\n", i + 1)).collect();
    let text = format!("define i32 @f(i32 %value0) {{\n{code}  %last = add i32 %value4500, 1\n  ret i32 %last\n}}\n");
    let mut document = Document::new(&text, Some(Language::Llvm), Arc::default(), &CHECKS);
    let found = |document: &Document| {
        let snapshot = document.revision().snapshot(&Control::default()).unwrap();
        diagnostics::all(&snapshot).iter().map(|it| (it.rule.code, it.range.start)).collect::<Vec<_>>()
    };
    assert_eq!(found(&document), []);
    let (old, new) = ("add i32 %value4499, 1", "zext i32 %value4499 to i64");
    let at = text.find(old).unwrap();
    document.edit(at..at + old.len(), new);
    let edited = text.replacen(old, new, 1);
    let uses = edited.match_indices("%value4500,").map(|(at, _)| ("type-mismatch", at));
    assert_eq!(found(&document), uses.collect::<Vec<_>>());
    document.edit(at..at + new.len(), old);
    assert_eq!(found(&document), []);
}
