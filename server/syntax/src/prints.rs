//! Ways to compare a log's prints of one function, which passes renumber.

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::FixedState;
use foldhash::{HashSet, HashSetExt};

use crate::language::Language;
use crate::lexer::{TokenKind, tokens};

/// For each labelled block of LLVM IR, a hash of its name without digits and its numbers of edges in and out.
///
/// The text may be a fragment, which prints an exit block once for each edge into it.
pub fn block_shapes(text: &str) -> Vec<u64> {
    let mut blocks: Vec<(&str, usize, usize)> = Vec::new();
    for line in text.split(['\n', '\r']) {
        match tokens(line, Language::Llvm).next() {
            Some(label) if label.kind == TokenKind::Label => {
                let predecessors = line.rsplit_once("; preds =").map_or(0, |(_, list)| list.split(',').count());
                blocks.push((&line[label.span], predecessors, 0));
            }
            _ => blocks.last_mut().into_iter().for_each(|block| block.2 += line.matches("label %").count()),
        }
    }
    let mut seen = HashSet::with_capacity(blocks.len());
    blocks.retain(|block| seen.insert(block.0));
    let shape = |(label, edges_in, edges_out): (&str, usize, usize)| {
        FixedState::default().hash_one((label.replace(|c: char| c.is_ascii_digit(), ""), edges_in, edges_out))
    };
    blocks.into_iter().map(shape).collect()
}

/// For each line of MLIR, a hash that leaves out its indentation and the names of its values and blocks.
pub fn nameless_lines(text: &str) -> impl Iterator<Item = u32> {
    text.lines().map(|line| {
        let mut state = FixedState::default().build_hasher();
        let mut pieces = line.trim().split(['%', '^']);
        state.write(pieces.next().unwrap_or("").as_bytes());
        let is_name = |c: char| c.is_ascii_alphanumeric() || "_-$.".contains(c);
        pieces.for_each(|piece| state.write(piece.trim_start_matches(is_name).as_bytes()));
        state.finish() as u32
    })
}

/// The name of the MLIR op that a text starts with, if it has no results.
pub fn op_name(text: &str) -> Option<&str> {
    tokens(text, Language::Mlir).next().map(|token| text[token.span].trim_matches('"'))
}
