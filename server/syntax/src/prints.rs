//! Ways to compare a log's prints of one function, which passes renumber.

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::FixedState;
use foldhash::{HashSet, HashSetExt};

use crate::banner::is_message;
use crate::language::Language;
use crate::lexer::{TokenKind, tokens};
use crate::text::line_start;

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

/// A hash of the instructions of a loop or a region of LLVM IR, in any order and without their names and numbers.
pub fn fragment_hash(text: &str) -> u64 {
    let own = text.lines().take_while(|line| !is_message(line) || line.contains("; preds"));
    let code = own.filter(|line| line.starts_with("  ")).map(|line| line.split(['!', '#']).next().unwrap_or(line));
    code.flat_map(nameless_lines).map(u64::from).fold(0, u64::wrapping_add)
}

/// LLVM's comment on a function's attributes, if the text above the function ends with one.
pub fn attributes_above(above: &str) -> Option<&str> {
    let above = above.trim_end();
    Some(&above[line_start(above, above.len())..]).filter(|line| line.starts_with("; Function Attrs:"))
}

/// Whether a printed line outside functions is IR, and more than a file's name or debug information.
pub fn is_compared(line: &str, language: Language) -> bool {
    const LLVM: [&str; 8] = ["@", "%", "$", "!", "declare ", "attributes ", "target ", "module asm"];
    let value = || line.split_once(" = ").map_or("", |(_, value)| value.trim_start_matches("distinct "));
    match language {
        Language::Llvm | Language::Mir => {
            LLVM.iter().any(|start| line.starts_with(start)) && !value().starts_with("!DI")
        }
        Language::Mlir => !line.trim().is_empty() && !value().starts_with("loc("),
    }
}

/// Whether a printed line defines an attribute group, a metadata node or an alias.
pub fn is_definition(line: &str) -> bool {
    line.starts_with(['!', '#']) || line.starts_with("attributes ")
}

/// The name of the MLIR op that a text starts with, if it has no results.
pub fn op_name(text: &str) -> Option<&str> {
    tokens(text, Language::Mlir).next().map(|token| text[token.span].trim_matches('"'))
}
