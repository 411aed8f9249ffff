//! A report for a bug tracker.

use std::fmt::Write;

use cyclens_debug::Reproducer;
use cyclens_debug::hang::Report;
use cyclens_debug::patterns::{Pattern, Source};
use cyclens_ir::markdown::{code, code_block, text};
use cyclens_process::command_line;

use super::words;

/// A longer reproducer is to be attached, not pasted.
const MOST_PASTED_LINES: usize = 200;

/// `link` gives the address of a pattern's source, where the reader can open one.
pub fn markdown(report: &Report, link: &dyn Fn(&Source) -> Option<String>) -> String {
    let mut out = format!("# {}\n\n", words::title(report, &code));
    let lines = Some(words::line_ranges(&report.lines)).filter(|lines| !lines.is_empty());
    let facts = [
        ("Verdict", Some(format!("{}: {}", report.verdict().name(), text(&words::evidence(&report.evidence))))),
        ("Behaviour", report.behaviour.as_ref().map(|it| text(&words::behaviour(it)))),
        ("Growth", report.growth.map(words::growth)),
        ("Version", report.version.as_deref().map(code)),
        ("Original command", Some(code(&command_line::join(&report.command)))),
        ("Lines needed", lines.map(|lines| format!("{lines} of {}", code(&report.input.to_string_lossy())))),
        ("Cyclens rule", report.rule.map(code)),
    ];
    let notes = words::notes(report).into_iter().map(|note| ("Note", Some(text(note))));
    for (name, fact) in facts.into_iter().chain(notes).filter_map(|(name, fact)| Some((name, fact?))) {
        _ = writeln!(out, "- {name}: {fact}");
    }

    let list = |patterns: &[Pattern]| patterns.iter().map(|it| pattern(it, link)).collect::<String>();
    let under = |title: String, patterns: &[Pattern]| format!("{title}\n\n{}\n", list(patterns));
    let block = |rows: &[String]| if rows.is_empty() { String::new() } else { code_block(&rows.join("\n"), "text") };
    let step = |(rewrite, number)| {
        let difference = Some(words::difference(rewrite).join("\n")).filter(|lines| !lines.is_empty());
        let difference = difference.map(|lines| code_block(&lines, "diff") + "\n\n").unwrap_or_default();
        format!("Step {number}: {}.\n\n{difference}", words::rewrite_title(rewrite, &code))
    };
    let workaround = report.workaround.iter();
    let sections: [(&str, String); 8] = [
        ("Patterns that keep it going", list(&report.patterns)),
        (
            "Workaround",
            workaround
                .map(|it| format!("As a way round, {}.\n\n{}", words::workaround(&it.kind), shell(&it.command)))
                .collect(),
        ),
        (
            "Patterns that never settle",
            report.unconverged.iter().map(|it| under(words::unconverged(it, &code), &it.patterns)).collect(),
        ),
        ("Reproducer", report.reproducer.iter().map(reproducer).collect()),
        ("One turn of the loop", report.rewrites.iter().zip(1..).map(step).collect()),
        (
            "Other hangs",
            report.others.iter().map(|it| under(format!("Next, {}.", words::other(it, &code)), &it.patterns)).collect(),
        ),
        ("Frames", block(&report.frames)),
        ("Where the time went", block(&words::times(report))),
    ];
    for (heading, body) in sections.iter().filter(|(_, body)| !body.is_empty()) {
        _ = writeln!(out, "\n## {heading}\n\n{}", body.trim_end());
    }
    out
}

pub fn shell(command: &[String]) -> String {
    code_block(&command_line::join(command), "sh")
}

pub fn pattern(pattern: &Pattern, link: &dyn Fn(&Source) -> Option<String>) -> String {
    let place = |source| {
        let place = code(&words::place(source));
        link(source).map_or(place.clone(), |address| format!("[{place}](<{address}>)"))
    };
    let places: Vec<String> = pattern.sources.iter().map(place).collect();
    let at = if places.is_empty() { "" } else { ", at " };
    format!("- {}{at}{}\n", code(&words::pattern_name(&pattern.name)), places.join(" or "))
}

/// Its command, and its text if that is short.
pub fn reproducer(Reproducer { path, command, text }: &Reproducer) -> String {
    let extension = path.extension().and_then(|it| it.to_str()).unwrap_or_default();
    let language = extension.replace(|c: char| !c.is_ascii_alphanumeric(), "");
    let body = match text.lines().count() {
        ..=MOST_PASTED_LINES if text.len() < 1 << 15 => {
            code_block(text.trim_end(), if language == "ll" { "llvm" } else { &language })
        }
        count => format!("Attach {}, which has {count} lines.", code(&path.to_string_lossy())),
    };
    format!("{}\n\n{body}", shell(command))
}

#[cfg(all(test, unix))]
#[test]
fn the_users_text_stays_text() {
    let report = Report {
        command: vec!["opt".into(), "-passes=a<b>".into(), "it's.ll".into()],
        input: "it's.ll".into(),
        evidence: cyclens_debug::hang::Evidence::Crashed(Default::default(), Some("<img>\n[a](b)".into())),
        function: Some("`f`".into()),
        lines: vec![2, 4, 5, 6],
        ..Report::default()
    };
    let expected = "# The command crashes on `` `f` ``\n\n\
        - Verdict: crashed: it ended with exit status 0: \\<img\\> \\[a\\](b)\n\
        - Original command: `opt '-passes=a<b>' 'it'\\''s.ll'`\n- Lines needed: 2, 4-6 of `it's.ll`\n";
    assert_eq!(markdown(&report, &|_| None), expected);
}
