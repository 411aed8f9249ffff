//! The guard in MLIR, where each edge passes its own values. Only one entry's arguments are on their way at a time, so
//! the entries share the guard's.

use cyclens_edit::branches::Dialect;
use cyclens_edit::layout::{self, BlockStyle};
use cyclens_edit::pred_comments;
use cyclens_edit::signature::{Signature, successor};
use cyclens_edit::{NewBlock, Patch};
use cyclens_ir::flow::{Edge, Flow};
use cyclens_syntax::{BlockId, RegionId, Tree};
use foldhash::HashMap;

use super::fresh_names::FreshNames;
use super::routes::{MOST_VALUES, Routes};

pub(crate) fn can_redirect(tree: &Tree, flow: &Flow, edge: Edge) -> bool {
    let op = tree[edge.name].op;
    let is_normal_edge = tree.op_name(op) == "llvm.invoke" && flow.edges_from(edge.from)[0] == edge;
    Dialect::of_branch(tree, op).is_some() || is_normal_edge
}

pub(crate) struct Guard {
    routes: Routes,
    dialect: Dialect,
    /// The types of the guard's arguments, after the selector.
    slots: Vec<String>,
    /// For each entry, the slot of each of its arguments.
    entry_slots: Vec<Vec<usize>>,
}

struct Writer<'a> {
    guard: &'a Guard,
    names: FreshNames,
    name: String,
    /// The guard's types, the selector's first.
    types: Vec<&'a str>,
    /// The constant that selects each entry.
    selectors: Vec<String>,
    /// For each type, a value to pass where none is read.
    unread: HashMap<&'a str, String>,
    constants: Vec<String>,
}

impl Guard {
    pub fn plan(tree: &Tree, flow: &Flow, routes: Routes) -> Option<Guard> {
        let (mut slots, mut entry_slots) = (Vec::new(), Vec::new());
        let mut slots_by_use: HashMap<(&str, usize), usize> = HashMap::default();
        for &entry in &routes.entries {
            let mut uses: HashMap<&str, usize> = HashMap::default();
            let slot = |name| {
                let count = *uses.entry(name).and_modify(|count| *count += 1).or_default();
                *slots_by_use.entry((name, count)).or_insert_with(|| {
                    slots.push(name.to_owned());
                    slots.len() - 1
                })
            };
            let types = Signature::of_label(tree, flow.block(tree, entry))?.type_names(tree);
            entry_slots.push(types.into_iter().map(slot).collect());
        }
        let is_cf = |(edge, _): &(Edge, usize)| Dialect::of_branch(tree, tree[edge.name].op) == Some(Dialect::Cf);
        let dialect = if routes.edges.iter().any(is_cf) { Dialect::Cf } else { Dialect::Llvm };
        let is_small = slots.len() * routes.edges.len() <= MOST_VALUES;
        is_small.then_some(Guard { routes, dialect, slots, entry_slots })
    }

    pub fn write(self, patch: &mut Patch, region: RegionId) {
        let tree = patch.tree;
        let blocks = tree.blocks_of(region);
        let entries: Vec<BlockId> = self.routes.entries.iter().map(|&entry| blocks[entry as usize]).collect();
        let header = entries[entries.len() - 1];
        let mut writer = Writer::new(&self, tree, &entries);
        let mut new_blocks = Vec::new();
        let mut add_block = |label, lines| {
            new_blocks.push(NewBlock { label: pred_comments::label_like(tree, header, label), lines });
        };
        let mut branches: Vec<_> = self.routes.edges.iter().map(|(edge, _)| tree[edge.name].op).collect();
        branches.dedup();
        branches.retain(|&branch| Dialect::of_branch(tree, branch) == Some(self.dialect));
        let signatures: HashMap<_, _> =
            branches.into_iter().filter_map(|branch| Signature::of_edges(tree, branch)).flatten().collect();
        for &(edge, entry) in &self.routes.edges {
            if let Some(signature) = signatures.get(&edge.name) {
                let values: Vec<&str> = signature.values.iter().map(|&span| &tree[span]).collect();
                patch.replace(signature.span, &writer.edge_to_guard(entry, &values));
                continue;
            }
            // In generic form, or of another dialect, the branch keeps its operands and a block between adds the rest.
            let name = writer.names.take(&format!("{}_to_{}", writer.name, tree.block_name(entries[entry])));
            let types = self.entry_types(entry);
            let arguments = writer.arguments(&name, types.len());
            let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
            let branch = format!("{}.br {}", self.dialect.name(), writer.edge_to_guard(entry, &arguments));
            add_block(label(&name, &arguments, &types), vec![branch]);
            patch.replace(tree[edge.name].span, &format!("^{name}"));
        }
        let selector = format!("%{}", writer.names.take(&format!("{}_entry", writer.name)));
        let slots = writer.arguments(&writer.name.clone(), self.slots.len());
        let arguments: Vec<&str> = std::iter::once(&selector).chain(&slots).map(String::as_str).collect();
        let target = |(entry, &block): (usize, &BlockId)| {
            let values: Vec<&str> = self.entry_slots[entry].iter().map(|&slot| &*slots[slot]).collect();
            successor(&tree.block_reference(block), &values, &self.entry_types(entry))
        };
        let targets: Vec<String> = entries.iter().enumerate().map(target).collect();
        add_block(label(&writer.name, &arguments, &writer.types), dispatch(self.dialect, &selector, &targets));
        patch.insert_blocks(header, &new_blocks);
        if let Some(first) = tree.ops_of(blocks[0]).next() {
            let new_line = format!("{}{}", layout::line_break(&tree.text), BlockStyle::of(tree, blocks[0]).op);
            patch.insert(tree[first].span.start, writer.constants.join(&new_line) + &new_line);
        }
    }

    fn entry_types(&self, entry: usize) -> Vec<&str> {
        self.entry_slots[entry].iter().map(|&slot| &*self.slots[slot]).collect()
    }
}

impl<'a> Writer<'a> {
    fn new(guard: &'a Guard, tree: &Tree, entries: &[BlockId]) -> Writer<'a> {
        let mut names = FreshNames::new(tree);
        let name = names.take("guard");
        let is_pair = entries.len() == 2;
        let selector_type = if is_pair { "i1" } else { "i32" };
        let (mut selectors, mut constants) = (Vec::new(), Vec::new());
        for (index, &entry) in entries.iter().enumerate() {
            let selector = format!("%{}", names.take(&format!("to_{}", tree.block_name(entry))));
            let value = if is_pair { (index == 0).to_string() } else { format!("{index} : i32") };
            constants.push(match guard.dialect {
                Dialect::Cf => format!("{selector} = arith.constant {value}"),
                Dialect::Llvm => format!("{selector} = llvm.mlir.constant({value}) : {selector_type}"),
            });
            selectors.push(selector);
        }
        let types = std::iter::once(selector_type).chain(guard.slots.iter().map(String::as_str)).collect();
        Writer { guard, names, name, types, selectors, unread: HashMap::default(), constants }
    }

    fn arguments(&mut self, block: &str, count: usize) -> Vec<String> {
        (0..count).map(|index| format!("%{}", self.names.take(&format!("{block}_{index}")))).collect()
    }

    /// The successor that takes an entry's values to the guard.
    fn edge_to_guard(&mut self, entry: usize, values: &[&str]) -> String {
        let guard = self.guard;
        let given: HashMap<usize, &str> =
            guard.entry_slots[entry].iter().copied().zip(values.iter().copied()).collect();
        let mut passed = vec![self.selectors[entry].clone()];
        for (slot, type_name) in guard.slots.iter().enumerate() {
            passed.push(given.get(&slot).map_or_else(|| self.unread_value(type_name), |&value| value.to_owned()));
        }
        successor(&format!("^{}", self.name), &passed.iter().map(String::as_str).collect::<Vec<_>>(), &self.types)
    }

    fn unread_value(&mut self, type_name: &'a str) -> String {
        let define = || {
            let name = format!("%{}", self.names.take("unread"));
            let op = if self.guard.dialect == Dialect::Llvm { "llvm.mlir.poison" } else { "ub.poison" };
            self.constants.push(format!("{name} = {op} : {type_name}"));
            name
        };
        self.unread.entry(type_name).or_insert_with(define).clone()
    }
}

fn label(name: &str, arguments: &[&str], types: &[&str]) -> String {
    let typed: Vec<String> =
        arguments.iter().zip(types).map(|(name, type_name)| format!("{name}: {type_name}")).collect();
    if typed.is_empty() { format!("^{name}:") } else { format!("^{name}({}):", typed.join(", ")) }
}

fn dispatch(dialect: Dialect, selector: &str, targets: &[String]) -> Vec<String> {
    if let [other, header] = targets {
        return vec![format!("{}.cond_br {selector}, {other}, {header}", dialect.name())];
    }
    let mut lines = match dialect {
        Dialect::Cf => vec![format!("cf.switch {selector} : i32, ["), format!("  default: {},", targets[0])],
        Dialect::Llvm => vec![format!("llvm.switch {selector} : i32, {} [", targets[0])],
    };
    for (index, target) in targets.iter().enumerate().skip(1) {
        lines.push(format!("  {index}: {target}{}", if index + 1 < targets.len() { "," } else { "" }));
    }
    lines.push("]".to_owned());
    lines
}
