//! Learning which instruction LLVM's verifier means.
//!
//! It names no line, and prints the instruction in its own way: numbered afresh, with defaults filled in, and the same
//! for two that are spelt alike. So it is asked again, about a text in which each candidate carries its place as the
//! name of an attachment, which it prints too.

use std::collections::HashSet;
use std::fmt::Write;
use std::ops::Range;

use cyclens_db::Snapshot;
use cyclens_syntax::Opcode;

const TAG: &str = ", !cyclens.at.";

/// The instructions whose opcode is one of these words, in the order of the text.
pub fn candidates(snapshot: &Snapshot, words: &HashSet<&str>) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    for item in snapshot.items() {
        let tree = &item.code_in_passing().tree;
        let takes_attachments = |op| {
            tree.parent_op(op).is_some()
                && !matches!(tree[op].opcode, Opcode::DebugRecord | Opcode::UseListOrder | Opcode::Unknown)
        };
        let ops = tree.op_ids().filter(|&op| takes_attachments(op) && words.contains(tree.op_name(op)));
        found.extend(ops.map(|op| item.range(tree[op].span)));
    }
    found
}

pub fn attach(text: &str, instructions: &[Range<usize>]) -> String {
    let (mut tagged, mut copied) = (String::new(), 0);
    for (index, instruction) in instructions.iter().enumerate() {
        let Some(code) = text.get(copied..instruction.end) else { continue };
        _ = write!(tagged, "{code}{TAG}{index} !{{}}");
        copied = instruction.end;
    }
    tagged + &text[copied..]
}

/// The index of the instruction that a quote is of.
pub fn read(quote: &str) -> Option<usize> {
    quote.rsplit_once(TAG)?.1.split(' ').next()?.parse().ok()
}
