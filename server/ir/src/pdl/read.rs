//! Reads a `pdl.pattern`, in custom or generic syntax, into terms.

use std::hash::BuildHasher;

use cyclens_syntax::mlir::{Literal, Operation};
use cyclens_syntax::{OpId, Phrase, TokenKind, Tree, ValueId};
use foldhash::HashMap;
use foldhash::quality::FixedState;

use super::pattern::Pattern;
use super::terms::{Term, TermId, Terms};

#[derive(Clone, Copy, PartialEq)]
enum Sort {
    Value,
    Attribute,
    Type,
    Op,
}

struct Reader<'a, 't> {
    tree: &'a Tree,
    terms: &'t mut Terms<'a>,
    defined: HashMap<ValueId, (TermId, Sort)>,
}

/// None if native code, or anything else that is not understood, has a say in what the pattern matches or makes.
pub(super) fn pattern<'a>(tree: &'a Tree, pattern: OpId, terms: &mut Terms<'a>) -> Option<Pattern<'a>> {
    let first_term = terms.len();
    let mut reader = Reader { tree, terms, defined: HashMap::default() };
    let (mut matches, mut creates, mut root) = (Vec::new(), Vec::new(), None);
    for op in (pattern.index() + 1..tree[pattern].end.index()).map(OpId::new) {
        match tree.op_name(op).trim_start_matches("pdl.") {
            "rewrite" if tree[op].has_regions => {
                let named = tree.operands(op).next().flatten().and_then(|value| reader.defined.get(&value));
                root = Some(named.map(|&(term, _)| term).or(matches.last().copied())?);
            }
            "replace" | "erase" => {}
            name => {
                let (term, sort) = reader.term(op, name, root.is_some())?;
                let term = reader.terms.add(term);
                reader.defined.extend(tree.results(op).map(|result| (result, (term, sort))));
                match (sort, root) {
                    (Sort::Op, None) => matches.push(term),
                    (Sort::Op, Some(_)) => creates.push((term, op)),
                    _ => {}
                }
            }
        }
    }
    let root = root?;
    let (_, under_root) = terms.fit(root, root);
    let has_one_root = matches.iter().all(|op| under_root.contains_key(op));
    let operation = Operation::new(tree, pattern);
    let benefit = operation.attribute("benefit").or_else(|| operation.head().clause("benefit")).and_then(number);
    has_one_root.then(|| Pattern {
        op: pattern,
        root_name: terms.name(root),
        benefit: benefit.unwrap_or(0),
        root,
        terms: first_term..terms.len(),
        creates,
    })
}

fn number<T: TryFrom<u128>>(phrase: Phrase) -> Option<T> {
    Literal::read(phrase)?.bits()?.try_into().ok()
}

impl<'a> Reader<'a, '_> {
    fn term(&mut self, op: OpId, name: &str, in_rewrite: bool) -> Option<(Term<'a>, Sort)> {
        let operands: Vec<(TermId, Sort)> =
            self.tree.operands(op).map(|value| self.defined.get(&value?).copied()).collect::<Option<_>>()?;
        let first = operands.first().map(|&(term, _)| term);
        Some(match name {
            "operand" => (Term::Hole(first), Sort::Value),
            "operands" => (Term::Holes, Sort::Value),
            "types" => (Term::Holes, Sort::Type),
            "range" => (Term::List(operands.iter().map(|&(term, _)| term).collect()), operands.first()?.1),
            "attribute" if first.is_some() => (Term::Hole(first), Sort::Attribute),
            "attribute" => (self.constant(op).map_or(Term::Hole(None), Term::Constant), Sort::Attribute),
            "type" => (self.constant(op).map_or(Term::Hole(None), Term::Constant), Sort::Type),
            "result" => {
                let result = Operation::new(self.tree, op);
                (Term::Result(first?, number(result.attribute("index").unwrap_or(result.head()))), Sort::Value)
            }
            "results" => (Term::Result(first?, None), Sort::Value),
            "operation" => (self.operation(op, &operands, in_rewrite), Sort::Op),
            _ => return None,
        })
    }

    /// What follows the `=` of an attribute or the `:` of a type, or in generic syntax is their one property.
    fn constant(&self, op: OpId) -> Option<u64> {
        let operation = Operation::new(self.tree, op);
        let constant = if operation.is_generic() {
            operation.attributes().next()?.value
        } else {
            operation.head().after(operation.head().pieces().next()?.span.end)
        };
        Some(FixedState::default().hash_one(constant.words().collect::<Vec<_>>()))
    }

    fn operation(&mut self, op: OpId, operands: &[(TermId, Sort)], in_rewrite: bool) -> Term<'a> {
        let (name, keys) = strings(Operation::new(self.tree, op));
        let of_sort = |wanted| operands.iter().filter(move |&&(_, sort)| sort == wanted).map(|&(term, _)| term);
        let mut attributes: Vec<_> = keys.into_iter().zip(of_sort(Sort::Attribute)).collect();
        attributes.sort_unstable();
        let mut types: Vec<TermId> = of_sort(Sort::Type).collect();
        if in_rewrite && types.is_empty() {
            // They are inferred, from the op itself or from the one that it replaces.
            types.push(self.terms.add(Term::Holes));
        }
        Term::Op {
            name,
            operands: self.terms.add(Term::List(of_sort(Sort::Value).collect())),
            attributes,
            types: self.terms.add(Term::List(types)),
        }
    }
}

/// The name of the op that a `pdl.operation` stands for, and the names of that op's attributes.
fn strings(operation: Operation<'_>) -> (Option<&str>, Vec<&str>) {
    let string = |phrase| Some(Phrase::pieces(phrase).eat(TokenKind::String)?.as_str().trim_matches('"'));
    let (name, keys) = if operation.is_generic() {
        let either = |new, old| operation.attribute(new).or_else(|| operation.attribute(old));
        (either("opName", "name"), either("attributeValueNames", "attributeNames").and_then(|it| it.pieces().next()))
    } else {
        (Some(operation.head()), operation.pieces().find(|piece| piece.kind == TokenKind::OpenBrace))
    };
    (name.and_then(string), keys.into_iter().flat_map(|keys| keys.inside().list()).filter_map(string).collect())
}
