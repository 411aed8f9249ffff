//! The complaints of LLVM's machine verifier, which name a function, a block and an instruction.

use std::ops::Range;

use cyclens_db::Severity;

use super::message::{MOST_MESSAGES, Message, is_same_code};

pub fn read(stderr: &str, text: &str) -> Vec<Message> {
    let message = |report: &str| {
        let sentence = report.lines().next().unwrap_or_default().trim_end_matches(" ***");
        Message::new(text, find(report, text), Severity::Error, sentence)
    };
    stderr.split("*** Bad machine code: ").skip(1).take(MOST_MESSAGES).map(message).collect()
}

/// The line of the instruction, or else of the block or the function.
fn find(report: &str, text: &str) -> Option<Range<usize>> {
    let field = |name: &str| report.lines().find_map(|line| line.strip_prefix("- ")?.strip_prefix(name)).map(str::trim);
    let mut end = 0;
    let mut lines = text.split_inclusive('\n').map(|line| {
        end += line.len();
        let start = end - line.trim_start().len();
        (line.trim(), start..start + line.trim().len(), line.starts_with("name:"))
    });
    let function = field("function:")?;
    let (_, header, _) = lines
        .find(|(line, _, is_name)| *is_name && line["name:".len()..].trim_matches([' ', '\'', '"']) == function)?;
    let mut body = lines.take_while(|(_, _, is_name)| !is_name);

    let block = field("basic block:").and_then(|block| block.strip_prefix('%')?.split(' ').next());
    let is_label = |line: &str| {
        block.and_then(|block| line.strip_prefix(block)).is_some_and(|rest| rest.starts_with([':', '.', ' ']))
    };
    let Some((_, label, _)) = body.find(|(line, ..)| is_label(line)) else { return Some(header) };

    // A slot index may stand before it.
    let instruction = field("instruction:").and_then(|quote| quote.rsplit('\t').next());
    let in_block = body.take_while(|(line, ..)| !line.starts_with("bb."));
    let mut same = in_block.filter(|(line, ..)| instruction.is_some_and(|quote| is_same_code(line, quote)));
    Some(same.next().filter(|_| same.next().is_none()).map_or(label, |(_, range, _)| range))
}
