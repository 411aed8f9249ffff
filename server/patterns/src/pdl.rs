//! Reads `pdl.pattern`s, in custom or generic syntax, into the model.
//!
//! Every op has three children: its operands, its attributes and its types. Operands and types are chains of pairs, so
//! that a range at the end is one term. A value is a pair of where it comes from and its type. An op has a place for
//! each attribute that any pattern gives to ops of its name, which holds a list of one or none.

use std::hash::BuildHasher;
use std::sync::Arc;

use cyclens_syntax::mlir::{Literal, Operation};
use cyclens_syntax::{OpId, Phrase, TokenKind, Tree, ValueId};
use foldhash::HashMap;
use foldhash::quality::FixedState;

use crate::input::sort_and_dedup;
use crate::model::{
    Constraint, Guard, Head, MOST_TERMS, Op, Pattern, PatternSet, Rule, Subject, TermId, reached_terms,
};
use crate::ring::Link;
use crate::samples::Types;

/// Patterns that are applied together.
pub struct PdlPatterns {
    pub set: PatternSet,
    /// The `pdl.pattern` of each.
    pub ops: Vec<OpId>,
    created: HashMap<(usize, TermId), OpId>,
}

#[derive(Clone, Copy, PartialEq)]
enum Sort {
    Value,
    Attribute,
    Type,
    Op,
}

#[derive(Clone, Copy)]
struct Defined {
    term: TermId,
    sort: Sort,
    is_range: bool,
}

/// The number of each name of an op, and the attributes that ops of that name are given.
type Kinds<'a> = HashMap<&'a str, (usize, Vec<&'a str>)>;

struct Reader<'a> {
    tree: &'a Tree,
    kinds: &'a Kinds<'a>,
    rule: Rule,
    defined: HashMap<ValueId, Defined>,
    root: Option<TermId>,
}

impl PdlPatterns {
    /// A pattern is left out if anything that is not understood, such as a native rewrite, has a say in what it makes.
    pub fn read(tree: &Tree, patterns: &[OpId]) -> PdlPatterns {
        let (mut set, mut kinds) = (PatternSet { has_no_examples: true, ..PatternSet::default() }, Kinds::default());
        for op in patterns.iter().flat_map(|&it| body(tree, it)).filter(|&op| bare_name(tree, op) == "operation") {
            let (Some(name), keys) = strings(Operation::new(tree, op)) else { continue };
            let (_, known) = kinds.entry(name).or_insert_with(|| {
                set.ops.push(Op { label: name.into(), has_name: true, ..Op::default() }.finished());
                (set.ops.len() - 1, Vec::new())
            });
            known.extend(keys);
        }
        kinds.values_mut().for_each(|(_, keys)| sort_and_dedup(keys));
        let (mut ops, mut created) = (Vec::new(), HashMap::default());
        for &op in patterns {
            let reader = Reader { tree, kinds: &kinds, rule: Rule::default(), defined: HashMap::default(), root: None };
            let Some((pattern, places)) = reader.pattern(op) else { continue };
            created.extend(places.into_iter().map(|(term, place)| ((ops.len(), term), place)));
            set.patterns.push(pattern);
            ops.push(op);
        }
        set.index(0..ops.len());
        PdlPatterns { set, ops, created }
    }

    /// The `pdl.operation` that creates the op which keeps a ring going.
    pub fn created(&self, link: Link) -> Option<OpId> {
        self.created.get(&(link.pattern, link.creates?)).copied()
    }
}

fn body(tree: &Tree, pattern: OpId) -> impl Iterator<Item = OpId> + use<> {
    (pattern.index() + 1..tree[pattern].end.index()).map(OpId::new)
}

fn bare_name(tree: &Tree, op: OpId) -> &str {
    tree.op_name(op).trim_start_matches("pdl.")
}

fn number<T: TryFrom<u128>>(phrase: Phrase) -> Option<T> {
    Literal::read(phrase)?.bits()?.try_into().ok()
}

impl Reader<'_> {
    /// Also gives the op that stands for each op that it creates.
    fn pattern(mut self, pattern: OpId) -> Option<(Pattern, Vec<(TermId, OpId)>)> {
        let (tree, mut matched, mut created) = (self.tree, Vec::new(), Vec::new());
        for op in body(tree, pattern) {
            let operands: Vec<Defined> =
                tree.operands(op).map(|it| self.defined.get(&it?).copied()).collect::<Option<_>>()?;
            match bare_name(tree, op) {
                "rewrite" if tree[op].has_regions => {
                    self.root = Some(operands.first().map(|it| it.term).or(matched.last().copied())?)
                }
                "replace" if Some(operands.first()?.term) == self.root => {
                    let by_op = operands.get(1).filter(|it| it.sort == Sort::Op).map(|it| it.term);
                    self.rule.replacement = Some(by_op.unwrap_or_else(|| self.rule.add(Head::Native, &[])));
                }
                "replace" | "erase" => {}
                "apply_native_constraint" if tree.results(op).next().is_none() => self.guard(op, &operands),
                name => {
                    let defined = self.term(op, name, &operands).filter(|_| self.rule.terms.len() <= MOST_TERMS)?;
                    self.defined.extend(tree.results(op).map(|result| (result, defined)));
                    match (defined.sort, self.root) {
                        (Sort::Op, None) => matched.push(defined.term),
                        (Sort::Op, Some(_)) => created.push((defined.term, op)),
                        _ => {}
                    }
                }
            }
        }
        let rule = Rule { root: self.root?, results: created.iter().map(|it| it.0).collect(), ..self.rule };
        let is_matched = reached_terms(&rule, rule.root);
        let kind = |term: TermId| if let Head::Op(kind) = rule.terms[term].head { Some(kind) } else { None };
        let mut creates = rule.results.iter().map(|&term| kind(term)).collect::<Option<Vec<_>>>()?;
        sort_and_dedup(&mut creates);
        let operation = Operation::new(tree, pattern);
        let benefit = operation.attribute("benefit").or_else(|| operation.head().clause("benefit")).and_then(number);
        let name = tree.symbol_of(pattern).map(|symbol| Arc::from(&*tree.bare_name(tree[symbol].name)));
        let has_one_root = rule.terms[rule.root].head.is_op() && matched.iter().all(|&op| is_matched[op]);
        let pattern = Pattern { name, benefit: benefit.unwrap_or(0), root: kind(rule.root), creates, rule: Some(rule) };
        has_one_root.then_some((pattern, created))
    }

    fn guard(&mut self, op: OpId, operands: &[Defined]) {
        let operation = Operation::new(self.tree, op);
        let name = string(operation.attribute("name").unwrap_or(operation.head())).unwrap_or_default();
        let is_negated = operation.attribute("isNegated").is_some_and(|it| it.words().any(|word| word == "true"));
        let key = FixedState::default().hash_one((name, is_negated));
        let constraint = Constraint { name: name.into(), key, types: Types::UNKNOWN, subject: Subject::Value };
        self.rule.guards.push(Guard { constraint, terms: operands.iter().map(|it| it.term).collect() });
    }

    fn term(&mut self, op: OpId, name: &str, operands: &[Defined]) -> Option<Defined> {
        let first = operands.first().map(|it| it.term);
        let (term, sort, is_range) = match name {
            "operand" => {
                let parts = [self.any(), first.unwrap_or_else(|| self.any())];
                (self.rule.add(Head::List, &parts), Sort::Value, false)
            }
            "operands" => (self.any(), Sort::Value, true),
            "types" => (self.any(), Sort::Type, true),
            "range" => (self.chain(operands), operands.first()?.sort, true),
            "attribute" if first.is_some() => (self.any(), Sort::Attribute, false),
            "attribute" => (self.constant(op), Sort::Attribute, false),
            "type" => (self.constant(op), Sort::Type, false),
            "result" => {
                let result = Operation::new(self.tree, op);
                let index = number(result.attribute("index").unwrap_or(result.head()))?;
                let parts = [self.rule.add(Head::Result(index), &[first?]), self.result_type(first?, index)];
                (self.rule.add(Head::List, &parts), Sort::Value, false)
            }
            "results" => (self.rule.add(Head::Result(usize::MAX), &[first?]), Sort::Value, true),
            "operation" => (self.operation(op, operands)?, Sort::Op, false),
            _ => return None,
        };
        Some(Defined { term, sort, is_range })
    }

    /// In a rewrite, where nothing matches it, it stands for what is not known.
    fn any(&mut self) -> TermId {
        self.rule.add(Head::Any, &[])
    }

    fn result_type(&mut self, op: TermId, index: usize) -> TermId {
        let terms = &self.rule.terms;
        let mut pairs = std::iter::successors(terms[op].children.get(2), |&&pair| terms[pair].children.get(1));
        let ty = pairs.nth(index).and_then(|&pair| terms[pair].children.first().copied());
        ty.unwrap_or_else(|| self.any())
    }

    /// Of what follows a range, nothing is known.
    fn chain(&mut self, items: &[Defined]) -> TermId {
        let singles = items.iter().take_while(|it| !it.is_range).count();
        let end = match items[singles..] {
            [] => self.rule.add(Head::List, &[]),
            [range] => range.term,
            _ => self.any(),
        };
        items[..singles].iter().rev().fold(end, |rest, item| self.rule.add(Head::List, &[item.term, rest]))
    }

    /// What follows the `=` of an attribute or the `:` of a type, or in generic syntax is their one property.
    fn constant(&mut self, op: OpId) -> TermId {
        let operation = Operation::new(self.tree, op);
        let constant = if operation.is_generic() {
            operation.attributes().next().map(|attribute| attribute.value)
        } else {
            operation.head().pieces().next().map(|sign| operation.head().after(sign.span.end))
        };
        let key = constant.map(|constant| FixedState::default().hash_one(constant.words().collect::<Vec<_>>()));
        self.rule.add(key.map_or(Head::Any, Head::Constant), &[])
    }

    fn operation(&mut self, op: OpId, operands: &[Defined]) -> Option<TermId> {
        let (name, keys) = strings(Operation::new(self.tree, op));
        let [values, attributes, types] = [Sort::Value, Sort::Attribute, Sort::Type]
            .map(|sort| operands.iter().filter(|it| it.sort == sort).copied().collect::<Vec<_>>());
        let kind = name.and_then(|name| self.kinds.get(name));
        let attributes = match kind {
            Some((_, all)) if all.len() <= MOST_TERMS => {
                let mut place = |key| match keys.iter().zip(&attributes).find(|it| it.0 == key) {
                    Some((_, given)) => self.rule.add(Head::List, &[given.term]),
                    None => self.rule.add(if self.root.is_some() { Head::List } else { Head::Any }, &[]),
                };
                let places: Vec<TermId> = all.iter().map(&mut place).collect();
                self.rule.add(Head::List, &places)
            }
            _ => attributes.is_empty().then(|| self.any())?,
        };
        let types = match self.root {
            // They are inferred, from the op itself or from the one that it replaces.
            Some(root) if types.is_empty() => *self.rule.terms[root].children.get(2)?,
            _ => self.chain(&types),
        };
        let parts = [self.chain(&values), attributes, types];
        Some(self.rule.add(kind.map_or(Head::AnyOp, |kind| Head::Op(kind.0)), &parts))
    }
}

fn string(phrase: Phrase<'_>) -> Option<&str> {
    Some(phrase.pieces().eat(TokenKind::String)?.as_str().trim_matches('"'))
}

/// The name of the op that a `pdl.operation` stands for, and the names of that op's attributes.
fn strings(operation: Operation<'_>) -> (Option<&str>, Vec<&str>) {
    let (name, keys) = if operation.is_generic() {
        let either = |new, old| operation.attribute(new).or_else(|| operation.attribute(old));
        (either("opName", "name"), either("attributeValueNames", "attributeNames").and_then(|it| it.pieces().next()))
    } else {
        (Some(operation.head()), operation.pieces().find(|piece| piece.kind == TokenKind::OpenBrace))
    };
    (name.and_then(string), keys.into_iter().flat_map(|keys| keys.inside().list()).filter_map(string).collect())
}
