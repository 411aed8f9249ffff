//! The text of a part: its definitions as they are written, and whatever they need in order to be read.

mod excerpt;
mod metadata;

use std::collections::BTreeMap;

use cyclens_db::{Defined, DefinitionId, ItemRef, Module};
use cyclens_edit::changes::{Change, with_commas};
use cyclens_edit::declarations::Declaration;
use cyclens_syntax::{NameKind, OpId, Opcode, Role, Span, SymbolKind};
use excerpt::{Excerpt, Section};
use foldhash::{HashMap, HashSet};

use crate::placement::Placement;
use crate::plan::{Refusal, Split};
use crate::uses::{Constructors, Uses, comdat_of, references_in};

impl<'a> Split<'a> {
    pub fn text(&self, part: usize) -> Result<String, Refusal> {
        let defining = |placement: &Placement| -> Vec<DefinitionId> {
            (0..placement.shapes.len() as u32).filter(|&id| placement.parts_defining(id).next().is_some()).collect()
        };
        let alone = Uses::new(self.module, self.categories(), &self.categories()[part..=part]);
        let placement = Placement::new(alone).map_err(|_| Refusal::TooTangled)?;
        Ok(Source::new(self.module).part(&defining(&placement)))
    }

    /// The text of each part in turn. Unlike [`Split::text`], each costs only its own size.
    pub fn texts(&self) -> Result<impl Iterator<Item = String> + use<'a>, Refusal> {
        let placement = self.placement()?;
        let mut parts = vec![Vec::new(); self.categories().len()];
        for id in 0..placement.shapes.len() as DefinitionId {
            placement.parts_defining(id).for_each(|part| parts[part].push(id));
        }
        let source = Source::new(self.module);
        Ok(parts.into_iter().map(move |defined| source.part(&defined)))
    }
}

/// What all parts draw on.
struct Source<'a> {
    module: Module<'a>,
    /// The file name, target and module-level assembly.
    preamble: String,
    named_metadata: Vec<DefinitionId>,
    /// The item of each numbered node, and where it starts there.
    nodes: HashMap<u32, (u32, u32)>,
    constructors: Option<Constructors>,
}

impl<'a> Source<'a> {
    fn new(module: Module<'a>) -> Source<'a> {
        let mut nodes = HashMap::default();
        for item in module.items() {
            let defined = item.summary.nodes.defined.iter();
            nodes.extend(defined.map(|node| (node.number, (item.index as u32, node.span(&item.text).start))));
        }
        let named_metadata = module.definitions().filter(|it| it.definition.kind == NameKind::NamedMetadata);
        Source {
            module,
            preamble: module.items().map(preamble).collect(),
            named_metadata: named_metadata.map(|it| it.id).collect(),
            nodes,
            constructors: Constructors::new(module),
        }
    }

    fn part(&self, defined: &[DefinitionId]) -> String {
        let mut part = Part {
            source: self,
            defined: defined.iter().copied().collect(),
            present: HashSet::default(),
            pending: Vec::new(),
            nodes: HashSet::default(),
            pending_nodes: Vec::new(),
        };
        defined.iter().chain(&self.named_metadata).for_each(|&id| part.need(id));
        let mut excerpts = BTreeMap::new();
        // Definitions first: metadata brings in no global, and must know which are there.
        while let Some(excerpt) = part.next_excerpt() {
            part.follow(&excerpt);
            excerpts.insert((excerpt.item.index, excerpt.span.start), excerpt);
        }
        let mut text = self.preamble.clone();
        let mut last_section = None;
        for excerpt in excerpts.values_mut() {
            if excerpt.section != Section::Names(NameKind::Node) {
                metadata::forget_in_code(part.held(), excerpt);
            }
            let is_continued = last_section.replace(excerpt.section) == Some(excerpt.section);
            if !text.is_empty() && (!is_continued || excerpt.section == Section::Body) {
                text.push('\n');
            }
            excerpt.write(&mut text);
        }
        text
    }
}

/// A part being gathered.
struct Part<'s, 'a> {
    source: &'s Source<'a>,
    defined: HashSet<DefinitionId>,
    /// Defined or declared.
    present: HashSet<DefinitionId>,
    pending: Vec<DefinitionId>,
    nodes: HashSet<u32>,
    pending_nodes: Vec<u32>,
}

impl<'a> Part<'_, 'a> {
    fn held(&self) -> metadata::Held<'_> {
        metadata::Held { module: self.source.module, defined: &self.defined, present: &self.present }
    }

    fn need(&mut self, id: DefinitionId) {
        if self.present.insert(id) {
            self.pending.push(id);
        }
    }

    fn next_excerpt(&mut self) -> Option<Excerpt<'a>> {
        let module = self.source.module;
        if let Some(id) = self.pending.pop() {
            return Some(self.definition(module.definition(id)));
        }
        let (item, start) = std::iter::from_fn(|| self.pending_nodes.pop())
            .find_map(|number| self.source.nodes.get(&number).copied())?;
        Some(metadata::node(self.held(), module.snapshot.item(item as usize), start))
    }

    fn definition(&mut self, defined: Defined<'a>) -> Excerpt<'a> {
        let Defined { id, item, definition } = defined;
        let is_function = definition.symbol_kind == SymbolKind::Function;
        let section = if is_function { Section::Declarations } else { Section::Names(definition.kind) };
        let mut excerpt = Excerpt { item, span: definition.span, edits: Vec::new(), section };
        if self.defined.contains(&id) {
            comdat_of(self.source.module, defined).into_iter().for_each(|comdat| self.need(comdat));
            if is_function {
                (excerpt.section, excerpt.edits) = (Section::Body, without_use_list_orders(item, definition.span));
            } else if let Some(constructors) = self.source.constructors.as_ref().filter(|it| it.id == id) {
                excerpt.edits = without_empty_constructors(constructors);
            }
        } else if definition.kind == NameKind::Global
            && definition.is_defined
            && let Some(declared) = Declaration::of_llvm(&item.text, definition.header, definition.symbol_kind)
        {
            (excerpt.span.end, excerpt.edits) = (declared.end, declared.changes);
            excerpt.section = if declared.is_function { Section::Declarations } else { section };
        }
        excerpt
    }

    /// Asks for what an excerpt names.
    fn follow(&mut self, excerpt: &Excerpt) {
        let Excerpt { item, span, .. } = *excerpt;
        let references = &item.summary.references;
        for index in references_in(references, span) {
            let reference = &references[index];
            let is_use = reference.role != Role::Mention && reference.role != Role::Address;
            if is_use && excerpt.keeps(reference.span) {
                self.source.module.resolve(item, index).into_iter().for_each(|id| self.need(id));
            }
        }
        let used = &item.summary.nodes.used;
        let first = used.partition_point(|node| node.span(&item.text).start < span.start);
        for node in used[first..].iter().take_while(|node| node.span(&item.text).end <= span.end) {
            if excerpt.keeps(node.span(&item.text)) && self.nodes.insert(node.number) {
                self.pending_nodes.push(node.number);
            }
        }
    }
}

/// The lines of an item that belong to the module as a whole. Few items have any, so few are read again.
fn preamble(item: ItemRef) -> String {
    let has = |word| item.text.contains(word);
    if !(has("triple") || has("datalayout") || has("source_filename") || has("asm") && has("module")) {
        return String::new();
    }
    let tree = &item.code().tree;
    let is_setting = |&op: &OpId| {
        tree[op].opcode == Opcode::Entity && matches!(tree.op_name(op), "source_filename" | "target" | "module")
    };
    tree.op_ids().filter(is_setting).map(|op| format!("{}\n", &tree[tree[op].span])).collect()
}

/// A use-list order counts every use of its value, and a part may have fewer.
fn without_use_list_orders(item: ItemRef, function: Span) -> Vec<Change> {
    if !item.text_at(function).contains("uselistorder") {
        return Vec::new();
    }
    let ops = &item.code().tree.ops;
    let pairs = ops.windows(2).filter(|pair| pair[1].opcode == Opcode::UseListOrder && function.covers(pair[1].span));
    pairs
        .map(|pair| (Span { start: pair[0].span.end.min(pair[1].span.start), ..pair[1].span }, String::new()))
        .collect()
}

fn without_empty_constructors(Constructors { array, is_empty, .. }: &Constructors) -> Vec<Change> {
    let left = is_empty.iter().filter(|&&is_empty| !is_empty).count();
    let gone = with_commas(&array.elements, |index| is_empty[index]).into_iter().map(|span| (span, String::new()));
    [(array.length, left.to_string())].into_iter().chain(gone).collect()
}
