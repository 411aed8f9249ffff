//! The complaints of LLVM's verifier: each is a sentence, and below it quotes of the values and instructions meant.

use std::collections::HashSet;
use std::ops::Range;

use cyclens_db::{Severity, Snapshot};
use cyclens_rules::Related;

use super::message::{MOST_MESSAGES, Message, excerpt, is_same_code, own_words};
use super::tags;

struct Complaint<'a> {
    sentence: &'a str,
    quotes: &'a [&'a str],
}

pub fn read(stderr: &str, text: &str, snapshot: &Snapshot, run_again: impl FnOnce(&str) -> String) -> Vec<Message> {
    let lines: Vec<&str> = own_words(stderr).collect();
    let complaints = split(&lines);
    let quotes = complaints.iter().flat_map(|complaint| complaint.quotes);
    let words: HashSet<&str> = quotes.flat_map(|quote| quote.split([' ', ','])).collect();
    let candidates = if words.is_empty() { Vec::new() } else { tags::candidates(snapshot, &words) };

    let second_stderr = if candidates.is_empty() { String::new() } else { run_again(&tags::attach(text, &candidates)) };
    let second_lines: Vec<&str> = own_words(&second_stderr).collect();
    let mut twins = split(&second_lines).into_iter();

    let message = |complaint: &Complaint| {
        let twin = twins.next().filter(|twin| twin.sentence == complaint.sentence);
        let tagged = twin.iter().flat_map(|twin| twin.quotes).filter_map(|quote| candidates.get(tags::read(quote)?));
        let mut instructions: Vec<Range<usize>> = tagged.cloned().collect();
        if instructions.is_empty() {
            instructions.extend(complaint.quotes.iter().filter_map(|quote| only_spelling(quote, text, &candidates)));
        }
        // Of a definition and its use, the use comes last.
        let range = instructions.pop().or_else(|| complaint.quotes.iter().find_map(|quote| global(quote, snapshot)));
        let words = excerpt([complaint.sentence].into_iter().chain(complaint.quotes.iter().copied()));
        let mut message = Message::new(text, range, Severity::Error, &words);
        let related = |range| Related { range, message: "also quoted".into() };
        message.diagnostic.related.extend(instructions.into_iter().map(related));
        message
    };
    let mut messages: Vec<Message> = complaints.iter().map(message).collect();
    // `opt` verifies some things twice.
    messages.dedup_by(|a, b| a.diagnostic == b.diagnostic);
    messages
}

/// A line with no quote below it is the tool's own remark.
fn split<'a>(lines: &'a [&'a str]) -> Vec<Complaint<'a>> {
    let groups = lines.chunk_by(|_, next| is_quote(next));
    let complaints = groups.map(|group| Complaint { sentence: group[0], quotes: &group[1..] });
    let quotes_ir = |complaint: &Complaint| {
        complaint.quotes.iter().any(|quote| quote.contains(['%', '@', '!']) || is_instruction(quote))
    };
    complaints.filter(quotes_ir).take(MOST_MESSAGES).collect()
}

/// A tool's usage is indented too, but lists options.
fn is_instruction(quote: &str) -> bool {
    quote.strip_prefix("  ").is_some_and(|code| code.starts_with(|c: char| c.is_ascii_lowercase()))
}

/// Instructions and types are indented. A value is a type and a name or a constant; a node is `!7 = ...`.
fn is_quote(line: &str) -> bool {
    let (first, rest) = line.split_once(' ').unwrap_or((line, ""));
    let is_integer = first.strip_prefix('i').is_some_and(|width| width.parse::<u32>().is_ok());
    let is_type = is_integer || matches!(first, "ptr" | "half" | "bfloat" | "float" | "double" | "token");
    let is_node = first.starts_with('!') && (rest.starts_with("= ") || first.contains(['(', '{', '"']));
    let ends_in_a_name = line
        .rsplit_once(['%', '@'])
        .is_some_and(|(before, name)| before.ends_with(' ') && (name.starts_with('"') || !name.contains(' ')));
    line.starts_with([' ', '<', '[', '{', '%', '$', ';']) || is_type && !rest.contains(' ') || is_node || ends_in_a_name
}

/// For a tool that drops the tags: the one instruction that is spelt like a quote.
fn only_spelling(quote: &str, text: &str, candidates: &[Range<usize>]) -> Option<Range<usize>> {
    let mut same = candidates.iter().filter(|&range| is_same_code(&text[range.clone()], quote));
    same.next().filter(|_| same.next().is_none()).cloned()
}

/// The name in the definition of a global that is quoted as `ptr @name`.
fn global(quote: &str, snapshot: &Snapshot) -> Option<Range<usize>> {
    let name = &quote[quote.find('@')?..];
    snapshot.items().find_map(|item| {
        let definition = item.summary.definitions.iter().find(|definition| item.text_at(definition.name) == name)?;
        Some(item.range(definition.name))
    })
}
