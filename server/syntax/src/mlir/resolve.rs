//! Links each value and block name to its definition, scope by scope.
//!
//! An op's header may define the arguments of its regions, in a syntax that only its dialect knows. MLIR lets no
//! name shadow another, so a name in such a header that refers to nothing yet must be a definition.

use foldhash::{HashMap, HashMapExt, HashSet};

use crate::language::Language;
use crate::lexer::whole_number;
use crate::model::{BlockId, Clash, Name, NameId, NameKind, OpId, Origin, RegionId, Role, Value, ValueId};
use crate::names::{self, Key};
use crate::tree::Tree;

const UNBOUND: u32 = Name::UNRESOLVED;

struct Resolver<'a> {
    tree: &'a mut Tree,
    /// For each value or block name, a small number that all its occurrences share.
    slots: Vec<u32>,
    /// For each slot, the index of the value or block that it means here.
    bindings: Vec<u32>,
    /// Slots to give their earlier meaning back when a scope ends.
    shadowed: Vec<(u32, u32)>,
    scopes: Vec<Scope>,
    /// The end of the last region of a top-level op that was entered.
    nested_until: u32,
    /// The slots of names that may be results of an op whose start we missed.
    maybe_defined: HashSet<u32>,
    /// The names that headers define. A dialect may define more after them, as TFG does `%arg.ctl`.
    parameters: HashSet<Key>,
}

struct Scope {
    /// The offset at which it ends.
    end: u32,
    shadowed: usize,
    /// The innermost region, or None in the scope of a header.
    region: Option<RegionId>,
}

pub(super) fn item(tree: &mut Tree) {
    let (slots, slot_count) = assign_slots(tree);
    if slot_count == 0 {
        return;
    }
    let mut definitions: Vec<(RegionId, NameId)> =
        tree.values.iter().filter_map(|value| Some((defining_region(tree, value)?, value.name?))).collect();
    definitions.sort();
    let mut definitions = definitions.into_iter().peekable();
    let bindings = vec![UNBOUND; slot_count];
    let (shadowed, scopes, nested_until, maybe_defined, parameters) = Default::default();
    let mut resolver = Resolver { tree, slots, bindings, shadowed, scopes, nested_until, maybe_defined, parameters };
    let mut regions = resolver.tree.region_ids().peekable();
    for id in resolver.tree.name_ids() {
        let Name { span, kind, role, .. } = resolver.tree[id];
        if !matches!(kind, NameKind::Value | NameKind::Block) {
            continue;
        }
        while let Some(region) = regions.next_if(|&region| resolver.tree[region].span.start <= span.start) {
            resolver.enter(
                region,
                std::iter::from_fn(|| definitions.next_if(|&(of, _)| of == region).map(|(_, name)| name)),
            );
        }
        resolver.leave_scopes_before(span.start);
        match (kind, role) {
            (_, Role::Definition) => {}
            (NameKind::Block, _) => resolver.successor(id),
            _ => resolver.value(id),
        }
    }
}

fn value_key(spelling: &str) -> Key {
    names::key(spelling, NameKind::Value, Language::Mlir)
}

fn defining_region(tree: &Tree, value: &Value) -> Option<RegionId> {
    match value.origin {
        Origin::Result(op) => Some(tree.region_of(op)),
        Origin::Argument(block) => Some(tree[block].region),
        Origin::Parameter(_) => None,
    }
}

fn assign_slots(tree: &Tree) -> (Vec<u32>, usize) {
    let bytes = tree.text.as_bytes();
    // Compiler output names nearly every value and block by a number, which can give its slot with no hashing.
    let (values, blocks) = (tree.values.len(), tree.blocks.len());
    let numbered = values + blocks;
    let mut others: HashMap<&[u8], u32> = HashMap::new();
    let slots = tree.names.iter().map(|name| {
        if !matches!(name.kind, NameKind::Value | NameKind::Block) {
            return UNBOUND;
        }
        let (prefix, slots) = match bytes[name.span.range()] {
            [b'%', b'0'] | [b'%', b'1'..=b'9', ..] => (1, 0..values),
            [b'^', b'b', b'b', b'1'..=b'9', ..] => (3, values..numbered),
            _ => (0, 0..0),
        };
        let number = whole_number(bytes, name.span.start as usize + prefix..name.span.end as usize);
        if let Some(number) = number.filter(|&number| (number as usize) < slots.len()) {
            return slots.start as u32 + number;
        }
        let next = (numbered + others.len()) as u32;
        *others.entry(&bytes[name.span.range()]).or_insert(next)
    });
    (slots.collect(), numbered + others.len())
}

impl Resolver<'_> {
    /// Binds everything that a region defines, since a use may come before its definition.
    fn enter(&mut self, region: RegionId, values: impl Iterator<Item = NameId>) {
        let span = self.tree[region].span;
        self.leave_scopes_before(span.start);
        if self.tree[region].parent.is_some() {
            self.nested_until = self.nested_until.max(span.end);
        }
        self.scopes.push(Scope { end: span.end, shadowed: self.shadowed.len(), region: Some(region) });
        for name in values {
            let earlier = self.bound_value(name).map(|value| &self.tree[value]);
            match earlier.filter(|value| defining_region(self.tree, value) == Some(region)).and_then(|value| value.name)
            {
                Some(first) => self.tree.clashes.push(Clash { first, second: name }),
                None => self.bind(name, self.tree[name].target),
            }
        }
        for index in 0..self.tree.blocks_of(region).len() {
            let block = self.tree.blocks_of(region)[index];
            let Some(label) = self.tree[block].label else { continue };
            self.tree.names[label.index()].target = block.index() as u32;
            match self.bound_block(label, region).and_then(|first| self.tree[first].label) {
                Some(first) => self.tree.clashes.push(Clash { first, second: label }),
                None => self.bind(label, block.index() as u32),
            }
        }
    }

    #[inline]
    fn leave_scopes_before(&mut self, offset: u32) {
        while let Some(scope) = self.scopes.pop_if(|scope| scope.end <= offset) {
            for (slot, earlier) in self.shadowed.drain(scope.shadowed..).rev() {
                self.bindings[slot as usize] = earlier;
            }
        }
    }

    fn bind(&mut self, name: NameId, target: u32) {
        let slot = self.slots[name.index()];
        self.shadowed.push((slot, std::mem::replace(&mut self.bindings[slot as usize], target)));
    }

    fn bound(&self, name: NameId) -> Option<usize> {
        Some(self.bindings[self.slots[name.index()] as usize])
            .filter(|&target| target != UNBOUND)
            .map(|target| target as usize)
    }

    fn bound_value(&self, name: NameId) -> Option<ValueId> {
        self.bound(name).map(ValueId::new)
    }

    fn bound_block(&self, name: NameId, region: RegionId) -> Option<BlockId> {
        self.bound(name).map(BlockId::new).filter(|&block| self.tree[block].region == region)
    }

    fn successor(&mut self, id: NameId) {
        let region = self.tree.region_of(self.tree[id].op);
        let block = self.bound_block(id, region);
        let at_top_level = self.tree[region].parent.is_none();
        let name = &mut self.tree.names[id.index()];
        name.target = block.map_or(UNBOUND, |block| block.index() as u32);
        name.uncertain |= at_top_level;
    }

    #[inline]
    fn value(&mut self, id: NameId) {
        let op = self.tree[id].op;
        let bound = self.bound_value(id);
        let is_behind = bound.is_some_and(|value| self.is_defined_before(value, id));
        let is_top_level = self.tree[id].span.start >= self.nested_until && self.tree.symbol_of(op).is_some();
        if let Some(end) = (!is_behind || is_top_level).then(|| self.header_scope_end(op)).flatten() {
            match bound {
                Some(value) if !is_top_level && !self.looks_defined(id) => {
                    self.tree.values[value.index()].ambiguous = true
                }
                _ if self.is_surely_used(id) => {}
                _ => return self.define_in_header(id, end),
            }
        }
        match bound {
            Some(value) => self.tree.names[id.index()].target = value.index() as u32,
            None => self.unbound(id),
        }
    }

    /// An op with no dialect in its name cannot be told from the end of the one before it on its line. Its result
    /// then reads as an uncertain use, and no later use of that name is surely undefined.
    #[cold]
    fn unbound(&mut self, id: NameId) {
        let stem = self.tree.text[self.tree[id].span].rsplit_once('.').map(|(stem, _)| value_key(stem));
        let is_derived = stem.is_some_and(|stem| self.parameters.contains(&stem));
        let (slot, name) = (self.slots[id.index()], &mut self.tree.names[id.index()]);
        if name.uncertain {
            self.maybe_defined.insert(slot);
        }
        if !name.uncertain && (is_derived || self.maybe_defined.contains(&slot)) {
            name.uncertain = true;
            self.tree.tie(self.tree[id].span.start);
        }
    }

    fn is_defined_before(&self, value: ValueId, name: NameId) -> bool {
        match self.tree[value].origin {
            Origin::Result(op) => self.tree[op].end <= self.tree[name].op,
            _ => self.tree[value].name < Some(name),
        }
    }

    /// Where the names that an op's header may define go out of scope, if it can define any.
    fn header_scope_end(&self, op: OpId) -> Option<u32> {
        const LONGEST_HEADER: usize = 16;
        let tree = &*self.tree;
        if tree.text.as_bytes().get((tree[op].name.start as usize).wrapping_sub(1)) == Some(&b'"') {
            return None;
        }
        let rest = |&op: &OpId| {
            let next = tree[op].end;
            tree.ops.get(next.index()).filter(|next| next.may_continue && next.block == tree[op].block).map(|_| next)
        };
        let pieces = std::iter::successors(Some(op), rest).take(LONGEST_HEADER);
        let last = pieces.filter(|&piece| tree[piece].has_regions || tree.symbol_of(piece).is_some()).last()?;
        Some(tree[last].span.end)
    }

    /// `%i = `, or a name in a bracketed list, whose own definition comes only later.
    fn looks_defined(&self, id: NameId) -> bool {
        let Name { span, op, .. } = self.tree[id];
        let before = &self.tree.text[self.tree[op].span.start as usize..span.start as usize];
        let after = self.tree.text[span.end as usize..].trim_ascii_start();
        let in_list = before.trim_ascii_end().ends_with(['(', ',']) && after.starts_with([':', ',', ')']);
        let in_other_block = self.bound_value(id).is_some_and(|value| match self.tree[value].origin {
            Origin::Result(definer) => self.tree[self.tree[definer].block].index > 0,
            origin => matches!(origin, Origin::Argument(_)),
        });
        after.starts_with('=') || in_list && (!in_other_block || self.tree.text[span.end as usize..].starts_with(':'))
    }

    /// A bound or an initial value, in the one syntax that all loops share.
    fn is_surely_used(&self, id: NameId) -> bool {
        let name = self.tree[id];
        let before = self.tree.text[..name.span.start as usize].trim_ascii_end();
        let op = self.tree.op_name(name.op);
        (op.starts_with("scf.") || op.starts_with("affine."))
            && ["=", " to", " step", "scf.if"].iter().any(|word| before.ends_with(word))
    }

    fn define_in_header(&mut self, id: NameId, end: u32) {
        if self.scopes.last().is_none_or(|scope| scope.region.is_some() || scope.end != end) {
            self.scopes.push(Scope { end, shadowed: self.shadowed.len(), region: None });
        }
        self.parameters.insert(value_key(&self.tree.text[self.tree[id].span]));
        let target = self.tree.values.len() as u32;
        let name = &mut self.tree.names[id.index()];
        (name.role, name.target) = (Role::Definition, target);
        let origin = Origin::Parameter(name.op);
        self.tree.values.push(Value { name: Some(id), number: None, origin, ambiguous: false });
        self.bind(id, target);
    }
}
