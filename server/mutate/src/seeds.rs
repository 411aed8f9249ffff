//! The valid IR that mutants are made from, indexed by op and by type.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::slice;

use cyclens_syntax::{Language, Phrase, TokenKind};

use crate::op::{Op, Text, free_values, types, walk};
use crate::reader;

/// An op that is larger, in ops or in bytes of attributes, is not copied into other seeds.
const LARGEST_DONOR: (usize, usize) = (8, 400);

#[derive(Default)]
pub struct Seeds {
    modules: Vec<Module>,
    /// Where the ops of each name are.
    pub(crate) sites: BTreeMap<Text, Vec<Site>>,
    /// The ops that can be copied anywhere, by the type of their first result and then by name.
    donors: HashMap<Text, BTreeMap<Text, Vec<Op>>>,
    known_donors: HashSet<String>,
}

struct Module {
    ops: Vec<Op>,
    /// Which of the ops defines each symbol.
    symbols: HashMap<String, usize>,
}

#[derive(Clone, Copy)]
pub(crate) struct Site {
    module: usize,
    /// The op of the module's body that it is, or is in.
    top: usize,
    /// Its place in a walk of that op.
    pub number: usize,
}

impl Seeds {
    /// Adds a module that a tool printed in generic form and local scope. False if it has no op, or another form.
    pub fn add(&mut self, text: &str) -> bool {
        let Some(ops) = reader::read(text).filter(|ops| !ops.is_empty()) else { return false };
        for (top, op) in ops.iter().enumerate() {
            for (number, op) in walk(slice::from_ref(op)).enumerate() {
                self.sites.entry(op.name.clone()).or_default().push(Site { module: self.modules.len(), top, number });
                self.add_donor(op);
            }
        }
        let symbols = ops.iter().enumerate().filter_map(|(top, op)| Some((symbol(op)?.to_owned(), top))).collect();
        self.modules.push(Module { ops, symbols });
        true
    }

    /// How many different ops there are.
    pub fn op_count(&self) -> usize {
        self.sites.len()
    }

    fn add_donor(&mut self, op: &Op) {
        let Some(result) = op.results.first().filter(|_| op.successors.is_empty() && !op.is_input()) else { return };
        if op.size() > LARGEST_DONOR.0 || op.properties.len() + op.attributes.len() > LARGEST_DONOR.1 {
            return;
        }
        let key = format!("{} {} {} {} {}", op.name, op.properties, op.attributes, types(&op.operands), result.ty);
        let captures = || free_values(slice::from_ref(op)).iter().any(|value| !op.operands.contains(value));
        if !self.known_donors.contains(&key) && !captures() {
            self.known_donors.insert(key);
            self.donors.entry(result.ty.clone()).or_default().entry(op.name.clone()).or_default().push(op.clone());
        }
    }

    /// The ops that make a value of this type, in groups of one name.
    pub(crate) fn donors(&self, ty: &str) -> impl Iterator<Item = &[Op]> {
        self.donors.get(ty).into_iter().flat_map(|by_name| by_name.values().map(Vec::as_slice))
    }

    pub(crate) fn top_op(&self, site: Site) -> &Op {
        &self.modules[site.module].ops[site.top]
    }

    /// The ops of the module's body, up to the one that holds the site.
    pub(crate) fn body_before(&self, site: Site) -> &[Op] {
        &self.modules[site.module].ops[..site.top]
    }

    /// The ops of the site's module that define the symbols which `ops` name, and those which they name in turn.
    pub(crate) fn definitions(&self, site: Site, ops: &[Op], most: usize) -> Option<Vec<Op>> {
        let module = &self.modules[site.module];
        let mut known: HashSet<&str> = ops.iter().filter_map(symbol).collect();
        let (mut pending, mut found): (Vec<&Op>, _) = (walk(ops).collect(), Vec::new());
        let mut size = 0;
        while let Some(op) = pending.pop() {
            for name in [&op.properties, &op.attributes].into_iter().flat_map(|text| references(text)) {
                let Some(&top) = module.symbols.get(name).filter(|_| known.insert(name)) else { continue };
                size += module.ops[top].size();
                (size <= most).then(|| found.push(module.ops[top].clone()))?;
                pending.extend(walk(slice::from_ref(&module.ops[top])));
            }
        }
        Some(found)
    }
}

fn symbol(op: &Op) -> Option<&str> {
    let after = [&op.properties, &op.attributes].into_iter().find_map(|text| text.split_once("sym_name = \""))?.1;
    after.split('"').next()
}

fn references(text: &str) -> impl Iterator<Item = &str> {
    let text = if text.contains('@') { text } else { "" };
    let symbols = Phrase::whole(text, Language::Mlir).tokens().filter(|token| token.kind == TokenKind::At);
    symbols.map(|token| text[token.span.range()][1..].trim_matches('"'))
}
