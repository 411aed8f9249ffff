//! A report in words: its answers one by one, and as Markdown for a bug tracker.

use std::fmt::Write;
use std::time::Duration;

use cyclens_ir::markdown::{code, code_block};

use super::report::{Report, Rewrite, Verdict};

/// A longer reproducer is to be attached, not pasted.
const MOST_PASTED_LINES: usize = 200;

pub(super) fn seconds(time: Duration) -> String {
    format!("{:.1} s", time.as_secs_f64())
}

/// As a POSIX shell would take it.
pub(super) fn command_line(words: &[String]) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "-_=+./:,@%".contains(c);
    let quoted = |word: &String| match word.chars().all(is_plain) && !word.is_empty() {
        true => word.clone(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    };
    words.iter().map(quoted).collect::<Vec<_>>().join(" ")
}

impl Rewrite {
    fn title(&self, quote: impl Fn(&str) -> String) -> String {
        let pattern = self.pattern.as_deref().map_or("a rewrite".to_owned(), &quote);
        let line = self.line.map(|line| format!(", line {line}")).unwrap_or_default();
        format!("{pattern} on {}{line}", quote(&self.op))
    }

    fn difference(&self) -> Vec<String> {
        let before = self.before.iter().map(|line| format!("- {line}"));
        before.chain(self.after.iter().map(|line| format!("+ {line}"))).collect()
    }
}

impl Report {
    /// One line of plain text.
    pub fn summary(&self) -> String {
        self.title(str::to_owned)
    }

    fn title(&self, quote: impl Fn(&str) -> String) -> String {
        let subject = self.pass.as_deref().map_or("The command".to_owned(), &quote);
        let place = self.function.as_deref().map(|name| format!(" on {}", quote(name))).unwrap_or_default();
        match self.verdict {
            Verdict::Hang => format!("{subject} hangs{place}"),
            Verdict::Crashed => format!("{subject} crashes{place}"),
            Verdict::Slow => "The command is slow, but its passes advance".to_owned(),
            Verdict::Finished => "The command finishes".to_owned(),
        }
    }

    /// The parts that are known so far, in plain text, each with its topic.
    pub(super) fn answers(&self) -> Vec<(&'static str, String)> {
        let rewrites = self.rewrites.iter().zip(1..).flat_map(|(rewrite, number)| {
            let title = format!("{number}. {}", rewrite.title(str::to_owned));
            std::iter::once(title).chain(rewrite.difference().into_iter().map(|line| format!("   {line}")))
        });
        let reproducer = self.reproducer.as_ref().map(|it| {
            format!("{}, {} lines\n{}", it.path.display(), it.text.lines().count(), command_line(&it.command))
        });
        let answers = [
            ("verdict", Some(format!("{}: {}", self.verdict.name(), self.evidence))),
            ("times", Some(self.time_rows().join("\n"))),
            ("pass", self.pass.clone()),
            ("function", self.function.clone()),
            ("lines", Some(self.line_ranges())),
            ("rule", self.rule.map(|code| format!("{code}; see `cyclens explain {code}`"))),
            ("reproducer", reproducer),
            ("frames", Some(self.frames.join("\n"))),
            ("behaviour", self.behaviour_with_evidence()),
            ("rewrites", Some(rewrites.collect::<Vec<_>>().join("\n"))),
        ];
        let notes = self.notes.iter().map(|note| ("note", Some(note.clone())));
        let path = ("report", self.report_path.as_ref().map(|path| path.display().to_string()));
        let all = answers.into_iter().chain(notes).chain([path]);
        all.filter_map(|(topic, text)| Some((topic, text.filter(|text| !text.is_empty())?))).collect()
    }

    pub fn markdown(&self) -> String {
        let mut out = format!("# {}\n\n", self.title(code));
        let lines = Some(self.line_ranges()).filter(|lines| !lines.is_empty());
        let facts = [
            ("Verdict", Some(format!("{}: {}", self.verdict.name(), escaped(&self.evidence)))),
            ("Behaviour", self.behaviour_with_evidence().as_deref().map(escaped)),
            ("Version", self.version.as_deref().map(code)),
            ("Original command", Some(code(&command_line(&self.command)))),
            ("Lines needed", lines.map(|lines| format!("{lines} of {}", code(&self.input.to_string_lossy())))),
            ("Cyclens rule", self.rule.map(code)),
        ];
        let notes = self.notes.iter().map(|note| ("Note", Some(escaped(note))));
        for (name, fact) in facts.into_iter().chain(notes).filter_map(|(name, fact)| Some((name, fact?))) {
            _ = writeln!(out, "- {name}: {fact}");
        }
        if let Some(reproducer) = &self.reproducer {
            _ = write!(out, "\n## Reproducer\n\n{}\n\n", code_block(&command_line(&reproducer.command), "sh"));
            let extension = reproducer.path.extension().and_then(|it| it.to_str()).unwrap_or_default();
            let language = extension.replace(|c: char| !c.is_ascii_alphanumeric(), "");
            out += &match reproducer.text.lines().count() {
                ..=MOST_PASTED_LINES if reproducer.text.len() < 1 << 15 => {
                    code_block(reproducer.text.trim_end(), if language == "ll" { "llvm" } else { &language })
                }
                count => format!("Attach {}, which has {count} lines.", code(&reproducer.path.to_string_lossy())),
            };
            out.push('\n');
        }
        if !self.rewrites.is_empty() {
            out += "\n## One turn of the loop\n";
        }
        for (rewrite, number) in self.rewrites.iter().zip(1..) {
            _ = writeln!(out, "\nStep {number}: {}.", rewrite.title(code));
            if let difference @ [_, ..] = &rewrite.difference()[..] {
                _ = writeln!(out, "\n{}", code_block(&difference.join("\n"), "diff"));
            }
        }
        for (heading, rows) in [("Frames", &self.frames), ("Where the time went", &self.time_rows())] {
            if !rows.is_empty() {
                _ = writeln!(out, "\n## {heading}\n\n{}", code_block(&rows.join("\n"), "text"));
            }
        }
        out
    }

    fn behaviour_with_evidence(&self) -> Option<String> {
        self.behaviour_evidence.as_ref().map(|evidence| format!("{}: {evidence}", self.behaviour.name()))
    }

    fn time_rows(&self) -> Vec<String> {
        let runs = |count| if count == 1 { "1 run".to_owned() } else { format!("{count} runs") };
        self.times.iter().map(|time| format!("{}  {} ({})", seconds(time.cpu), time.pass, runs(time.runs))).collect()
    }

    /// `2, 4-6`.
    fn line_ranges(&self) -> String {
        let range = |run: &[u32]| match run {
            [first, .., last] => format!("{first}-{last}"),
            _ => run[0].to_string(),
        };
        self.lines.chunk_by(|a, b| a + 1 == *b).map(range).collect::<Vec<_>>().join(", ")
    }
}

/// Our own sentences may quote the tool, whose words must stay text.
fn escaped(text: &str) -> String {
    let escape = |c: char| "\\`*_[]<>&!@#~|$".contains(c).then_some('\\').into_iter().chain([c]);
    text.replace(['\n', '\r'], " ").chars().flat_map(escape).collect()
}

#[cfg(test)]
#[test]
fn the_users_text_stays_text() {
    let report = Report {
        command: vec!["opt".into(), "-passes=a<b>".into(), "it's.ll".into()],
        input: "it's.ll".into(),
        verdict: Verdict::Crashed,
        evidence: "<img>\n[a](b)".into(),
        function: Some("`f`".into()),
        lines: vec![2, 4, 5, 6],
        ..Report::default()
    };
    let expected = "# The command crashes on `` `f` ``\n\n- Verdict: crashed: \\<img\\> \\[a\\](b)\n\
        - Original command: `opt '-passes=a<b>' 'it'\\''s.ll'`\n- Lines needed: 2, 4-6 of `it's.ll`\n";
    assert_eq!(report.markdown(), expected);
}
