//! Reads a `pdl.pattern`, in custom or generic syntax, into terms.

use std::hash::BuildHasher;

use cyclens_syntax::{OpId, Span, Token, TokenKind, Tree, ValueId};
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
    let benefit = head(tree, pattern)
        .skip_while(|token| &tree[token.span] != "benefit")
        .find_map(|token| tree[token.span].parse().ok());
    has_one_root.then(|| Pattern {
        op: pattern,
        root_name: terms.name(root),
        benefit: benefit.unwrap_or(0),
        root,
        terms: first_term..terms.len(),
        creates,
    })
}

fn is_generic(tree: &Tree, op: OpId) -> bool {
    tree.text[tree[op].name.end as usize..].starts_with('"')
}

/// The tokens after an op's name, up to its location.
fn head(tree: &Tree, op: OpId) -> impl Iterator<Item = Token> {
    let rest = Span { start: tree[op].name.end + u32::from(is_generic(tree, op)), end: tree[op].span.end };
    tree.tokens(rest).take_while(|token| &tree[token.span] != "loc")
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
                let number = head(self.tree, op).find_map(|token| self.tree[token.span].parse().ok());
                (Term::Result(first?, number), Sort::Value)
            }
            "results" => (Term::Result(first?, None), Sort::Value),
            "operation" => (self.operation(op, &operands, in_rewrite), Sort::Op),
            _ => return None,
        })
    }

    /// What follows the `=` of an attribute or the `:` of a type, or in generic syntax is their one property.
    fn constant(&self, op: OpId) -> Option<u64> {
        let mut words: Vec<&str> = head(self.tree, op).map(|token| &self.tree[token.span]).collect();
        if is_generic(self.tree, op) {
            words.truncate(words.iter().rposition(|&word| word == "}")?);
            words.drain(..words.iter().position(|&word| word == "=")?);
        }
        let [_, constant @ ..] = &words[..] else { return None };
        Some(FixedState::default().hash_one(constant))
    }

    fn operation(&mut self, op: OpId, operands: &[(TermId, Sort)], in_rewrite: bool) -> Term<'a> {
        let tree = self.tree;
        let tokens: Vec<Token> = head(tree, op).collect();
        let name_at = match is_generic(tree, op) {
            true => tokens.iter().position(|token| matches!(&tree[token.span], "opName" | "name")).map(|at| at + 2),
            false => Some(0),
        };
        let string = |at: usize| {
            tokens
                .get(at)
                .filter(|token| token.kind == TokenKind::String)
                .map(|token| tree[token.span].trim_matches('"'))
        };
        let of_sort = |wanted| operands.iter().filter(move |&&(_, sort)| sort == wanted).map(|&(term, _)| term);
        let keys = (0..tokens.len()).filter(|&at| Some(at) != name_at).filter_map(string);
        let mut attributes: Vec<_> = keys.zip(of_sort(Sort::Attribute)).collect();
        attributes.sort_unstable();
        let mut types: Vec<TermId> = of_sort(Sort::Type).collect();
        if in_rewrite && types.is_empty() {
            // They are inferred, from the op itself or from the one that it replaces.
            types.push(self.terms.add(Term::Holes));
        }
        Term::Op {
            name: name_at.and_then(string),
            operands: self.terms.add(Term::List(of_sort(Sort::Value).collect())),
            attributes,
            types: self.terms.add(Term::List(types)),
        }
    }
}
