//! The commands that a lit test's `RUN:` lines run on the test itself.

use std::ops::Range;

use cyclens_db::Snapshot;
use cyclens_db::query::TextQuery;
use cyclens_syntax::{Language, Span, line_end};

const MARKER: &str = "RUN:";
/// These take the file too, but compile nothing.
const FILE_TOOLS: [&str; 16] = [
    "FileCheck",
    "split-file",
    "awk",
    "cat",
    "cmp",
    "cp",
    "diff",
    "echo",
    "grep",
    "head",
    "ln",
    "mv",
    "rm",
    "sed",
    "tail",
    "tr",
];

#[derive(Debug, PartialEq)]
pub struct RunLine {
    /// The first line, from its `RUN:`.
    pub range: Range<usize>,
    /// With no pipe and no redirection. Quotes and lit's substitutions, such as `%s`, are as written.
    pub command: String,
}

pub fn run_lines(snapshot: &Snapshot) -> Vec<RunLine> {
    let mut lines = snapshot.items().flat_map(|item| {
        item.query_text::<Scripts>()
            .iter()
            .map(move |&span| (item.range(span), item.text_at(span)[MARKER.len()..].trim()))
    });
    let mut found = Vec::new();
    while let Some((range, mut line)) = lines.next() {
        let mut script = String::new();
        while let Some(head) = line.strip_suffix('\\') {
            script.extend([head, " "]);
            line = lines.next().map_or("", |(_, next)| next);
        }
        found.extend(first_command(&(script + line)).map(|command| RunLine { range, command }));
    }
    found
}

/// Each comment line that starts with `RUN:`, from there to its end.
struct Scripts;

impl TextQuery for Scripts {
    type Output = Box<[Span]>;

    fn compute(text: &str, _: Language) -> Box<[Span]> {
        let is_first = |&start: &usize| {
            let marks = text[..start].trim_end_matches([' ', '\t']);
            let before = marks.trim_end_matches([';', '/', '#']);
            let indent = before.trim_end_matches([' ', '\t', '\u{feff}']);
            before.len() < marks.len() && (indent.is_empty() || indent.ends_with(['\n', '\r']))
        };
        let starts = text.match_indices(MARKER).map(|(start, _)| start).filter(is_first);
        starts.map(|start| Span::new(start, line_end(text, start))).collect()
    }
}

/// The first command of a pipe that reads the file.
fn first_command(script: &str) -> Option<String> {
    let words = split(script);
    words.split(|word| matches!(*word, "&&" | "||" | ";" | "&")).find_map(|pipe| {
        let mut commands = pipe.split(|word| matches!(*word, "|" | "|&"));
        let words = match commands.next()? {
            ["cat", "%s"] => without_shell(&[commands.next()?, &["<", "%s"]].concat()),
            command => without_shell(command),
        };
        let is_compiler = !FILE_TOOLS.contains(words.first()?);
        (is_compiler && words.iter().any(|word| word.trim_matches(['"', '\'']).ends_with("%s")))
            .then(|| words.join(" "))
    })
}

/// Drops `not` and redirections. What was on stdin becomes an argument.
fn without_shell<'a>(command: &[&'a str]) -> Vec<&'a str> {
    let mut rest = command.iter().copied().skip_while(|word| matches!(*word, "not" | "--crash"));
    let (mut words, mut input) = (Vec::new(), None);
    while let Some(word) = rest.next() {
        match word.trim_start_matches(['1', '2', '&']) {
            "<" => input = rest.next(),
            ">" | ">>" | ">&" => _ = rest.next(),
            _ => words.push(word),
        }
    }
    if let Some(input) = input {
        match (1..words.len()).find(|&index| words[index] == "-" && !matches!(words[index - 1], "-o" | "--o")) {
            Some(dash) => words[dash] = input,
            None => words.push(input),
        }
    }
    words
}

/// A shell's words, with their quotes, and its operators.
fn split(script: &str) -> Vec<&str> {
    const OPERATORS: [&str; 16] =
        ["2>&", "1>&", "2>>", "2>", "1>", "&>", ">&", ">>", "&&", "||", "|&", "|", "&", ";", "<", ">"];
    let (mut words, mut rest) = (Vec::new(), script.trim_start());
    while !rest.is_empty() {
        let operator = OPERATORS.iter().find(|operator| rest.starts_with(**operator));
        let (word, after) = rest.split_at(operator.map_or_else(|| word_length(rest), |operator| operator.len()));
        words.push(word);
        rest = after.trim_start();
    }
    words
}

fn word_length(text: &str) -> usize {
    let (mut quote, mut characters) = (None, text.char_indices());
    while let Some((at, character)) = characters.next() {
        match (quote, character) {
            (None | Some('"'), '\\') => _ = characters.next(),
            (None, '"' | '\'') => quote = Some(character),
            (None, '|' | '&' | ';' | '<' | '>' | ' ' | '\t') => return at,
            (Some(open), _) if open == character => quote = None,
            _ => {}
        }
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::snapshot;

    #[test]
    fn the_command_is_the_first_of_the_pipe_that_reads_the_file() {
        let cases = [
            ("opt -S %s | FileCheck %s", Some("opt -S %s")),
            ("llc <%s -O2 2>&1 >%t|FileCheck %s", Some("llc -O2 %s")),
            ("not --crash opt -o - - < %s 2> %t", Some("opt -o - %s")),
            (r#"opt -passes='default<O2>' "-x=a|\"b" %s"#, Some(r#"opt -passes='default<O2>' "-x=a|\"b" %s"#)),
            ("rm -f %t && tool --input=%s; other %s", Some("tool --input=%s")),
            ("cat %s | opt -O2 | FileCheck %s", Some("opt -O2 %s")),
            ("sed s/a/b/ %s | opt", None),
            ("opt %t.bc %shlibext", None),
            ("| <", None),
        ];
        for (script, expected) in cases {
            assert_eq!(first_command(script).as_deref(), expected, "{script}");
        }
    }

    #[test]
    fn a_line_goes_on_after_a_backslash() {
        let text = "\u{feff}; RUN: opt %s \\\r\n;; RUN:   -O2 \\\r\n; RUN: | FileCheck %s\r\n; NORUN: a %s\r\n\
                    @g = global [9 x i8] c\"RUN: b %s\"\r\n  ;RUN: llc %s \\";
        let found = run_lines(&snapshot(text));
        let shown: Vec<_> = found.iter().map(|it| (&text[it.range.clone()], &*it.command)).collect();
        assert_eq!(shown, [("RUN: opt %s \\", "opt %s -O2"), ("RUN: llc %s \\", "llc %s")]);
    }
}
