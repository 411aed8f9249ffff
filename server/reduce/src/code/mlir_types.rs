//! The types of MLIR's values. A custom form need not write them, so each clue is a vote. A wrong guess costs a trial.

use cyclens_syntax::mlir::{BlockHeader, Operation};
use cyclens_syntax::{Phrase, TokenKind, Tree, ValueId};

/// The weights of the clues.
const WRITTEN: u32 = u32::MAX;
const SUBSCRIPT: u32 = 4;
const USUAL_RESULT: u32 = 3;
const BESIDE_OTHERS: u32 = 2;
const POSSIBLE: u32 = 1;

const MOST_GUESSES: usize = 8;

struct Votes(Vec<Vec<(String, u32)>>);

/// For each value its possible types, the likeliest first.
pub fn guess(tree: &Tree) -> Vec<Vec<String>> {
    let mut votes = Votes(vec![Vec::new(); tree.values.len()]);
    let labels = tree.block_ids().filter_map(|block| BlockHeader::of(tree, block)).flat_map(|it| it.arguments);
    let signatures = tree.symbols.iter().filter_map(|symbol| Operation::new(tree, symbol.op).signature());
    for argument in labels.chain(signatures.flat_map(|it| it.parameters)) {
        votes.add(argument.value, argument.type_phrase.as_str(), WRITTEN);
    }
    for operation in tree.op_ids().map(|op| Operation::new(tree, op)) {
        votes.of_results(operation);
        votes.of_operands(operation);
    }
    tree.value_ids().for_each(|value| votes.add(Some(value), "index", POSSIBLE));
    let ranked = |mut votes: Vec<(String, u32)>| {
        votes.sort_by_key(|(_, weight)| std::cmp::Reverse(*weight));
        votes.truncate(if votes[0].1 == WRITTEN { 1 } else { MOST_GUESSES });
        votes.into_iter().map(|(ty, _)| ty).collect()
    };
    votes.0.into_iter().map(ranked).collect()
}

impl Votes {
    fn add(&mut self, value: Option<ValueId>, ty: &str, weight: u32) {
        // A call may write an argument's attributes after its type.
        let ty = ty.split_once(" {").filter(|_| ty.ends_with('}')).map_or(ty, |(ty, _)| ty);
        let Some(votes) = value.filter(|_| !ty.is_empty()).map(|value| &mut self.0[value.index()]) else { return };
        if let Some((_, sum)) = votes.iter_mut().find(|(known, _)| known == ty) {
            *sum = sum.saturating_add(weight);
        } else if votes.len() < MOST_GUESSES || weight == WRITTEN {
            votes.push((ty.to_owned(), weight));
        }
    }

    fn of_results(&mut self, operation: Operation) {
        let results: Vec<ValueId> = operation.tree.results(operation.id).collect();
        if results.is_empty() {
            return;
        }
        if let Some(types) = operation.result_types() {
            // What has no type written, such as a token, comes first.
            let weight = if types.len() == results.len() { WRITTEN } else { USUAL_RESULT };
            let mut carried = operation.bindings().into_iter().rev().take_while(|it| !it.clause.is_empty());
            for (&result, ty) in results.iter().rev().zip(types.iter().rev()) {
                self.add(Some(result), ty.as_str(), weight);
                self.add(carried.next().and_then(|it| operation.tree[it.name].value()), ty.as_str(), USUAL_RESULT);
            }
            return;
        }
        let written: Vec<Phrase> = operation.trailing_types().into_iter().flat_map(Phrase::list).collect();
        let usual = usual_result(operation, written.last().copied());
        for (index, &result) in results.iter().enumerate() {
            let own = written.get(index).filter(|_| results.len() > 1 && written.len() == results.len());
            self.add(Some(result), own.map_or(&*usual, |ty| ty.as_str()), USUAL_RESULT);
            for ty in written.iter().take(MOST_GUESSES).map(|ty| ty.as_str()) {
                self.add(Some(result), ty, POSSIBLE);
                self.add(Some(result), element(ty).unwrap_or("i1"), POSSIBLE);
            }
        }
    }

    fn of_operands(&mut self, operation: Operation) {
        let operands = operation.operands();
        if operands.is_empty() {
            return;
        }
        let subscripts: Vec<_> = operation.head().pieces().filter(|it| it.kind == TokenKind::OpenSquare).collect();
        let only_type = operation.trailing_types().filter(|types| {
            let mut pieces = types.pieces();
            subscripts.is_empty() && pieces.next().is_some() && pieces.all(|piece| piece.kind == TokenKind::Less)
        });
        for operand in &operands {
            let next = subscripts.partition_point(|brackets| brackets.span.end < operand.span.end);
            match (operand.type_phrase, only_type) {
                (Some(ty), _) => self.add(operand.value, ty.as_str(), WRITTEN),
                _ if subscripts.get(next).is_some_and(|it| it.span.covers(operand.span)) => {
                    self.add(operand.value, "index", SUBSCRIPT)
                }
                (None, Some(ty)) if !operation.name().ends_with("select") && !operation.name().ends_with("dim") => {
                    self.add(operand.value, ty.as_str(), BESIDE_OTHERS)
                }
                _ => {}
            }
        }
    }
}

/// By the habits of most dialects: the last type is the result's, but a load or a comparison writes its operand's.
fn usual_result(operation: Operation, last: Option<Phrase>) -> String {
    let name = operation.name();
    let Some(last) = last else {
        return if operation.tail().words().any(|word| matches!(word, "true" | "false")) { "i1" } else { "index" }
            .into();
    };
    let link = last.pieces().filter(|piece| ["to", "into", "from"].iter().any(|word| piece.is_word(word))).last();
    let written = match link {
        Some(word) if word.is_word("from") => return last.before(word.span.start).trimmed().as_str().to_owned(),
        Some(word) => return last.after(word.span.end).trimmed().as_str().to_owned(),
        None => last.as_str(),
    };
    match element(written) {
        Some(element) if name.contains("cmp") => written.replacen(&format!("x{element}"), "xi1", 1),
        None if name.contains("cmp") => "i1".to_owned(),
        Some(_) if name.ends_with(".dim") || name.ends_with(".rank") => "index".to_owned(),
        Some(element) if name.ends_with(".load") && !written.starts_with("vector") || name.ends_with(".extract") => {
            element.to_owned()
        }
        _ => written.to_owned(),
    }
}

/// The `f32` of `tensor<4x?xf32, #layout>`.
fn element(ty: &str) -> Option<&str> {
    let shape = ty.split_once('<')?.1.strip_suffix('>')?;
    let rest = shape.trim_start_matches(|c: char| c.is_ascii_digit() || matches!(c, '?' | '*' | 'x' | '[' | ']'));
    Phrase::whole(rest, cyclens_syntax::Language::Mlir).list().next().map(Phrase::as_str)
}
