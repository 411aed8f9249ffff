//! The two graphs that decide a split: what a part takes in, and what then keeps it from being dropped.
//!
//! The first is the `DependencyGraph` of LLVM's SplitModuleByCategory.cpp, the second that of GlobalDCE.

use std::ops::Range;

use cyclens_db::summary::Reference;
use cyclens_db::{Defined, DefinitionId, Module};
use cyclens_graph::Node;
use cyclens_syntax::llvm::{Function, Type};
use cyclens_syntax::{NameKind, Role, Span, SymbolKind};
use foldhash::HashMap;

use crate::categories::Category;
use crate::facts::{self, Array};

pub(crate) type Edge = (Node, Node);

/// What a definition is to a split.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Kernel,
    Function,
    /// A variable with an initializer, or an ifunc.
    Variable,
    DeclaredVariable,
    /// No part defines an alias. One that names it declares a variable or a function in its place.
    VariableAlias,
    FunctionAlias,
    /// A declared function, or something that is no global.
    Other,
}

/// The nodes are the module's definitions, then one for each part, then `every_part`, then hubs.
pub(crate) struct Uses {
    pub shapes: Vec<Shape>,
    /// For each definition, whether it stays wherever it is taken in.
    pub is_anchored: Vec<bool>,
    pub parts: Range<Node>,
    pub every_part: Node,
    pub node_count: usize,
    /// A part that takes in the first takes in the second.
    pub takes: Vec<Edge>,
    /// The first keeps the second, which it also takes in.
    pub keeps: Vec<Edge>,
    /// The first keeps the second only where something else takes that in: personalities and comdats.
    pub keeps_if_taken: Vec<Edge>,
    /// The first names the second, which may be only declared where the first is defined.
    pub declares: Vec<Edge>,
    /// The hubs that lead from calls through pointers to the functions of their type.
    pub pointer_calls: Range<Node>,
    /// The functions with a personality, prefix or prologue, ascending. Their users name a hub in their place: one
    /// for each, right after `every_part`.
    with_header_uses: Vec<DefinitionId>,
}

impl Shape {
    pub fn has_body(self) -> bool {
        matches!(self, Shape::Kernel | Shape::Function | Shape::Variable)
    }

    pub fn is_function(self) -> bool {
        matches!(self, Shape::Kernel | Shape::Function)
    }

    pub fn is_global(self) -> bool {
        matches!(self, Shape::Variable | Shape::DeclaredVariable | Shape::VariableAlias)
    }

    fn of(defined: Defined) -> Shape {
        match (defined.definition.symbol_kind, defined.definition.is_defined) {
            (SymbolKind::Function, true) => Shape::Function,
            (SymbolKind::Variable | SymbolKind::IFunc, true) => Shape::Variable,
            (SymbolKind::Variable, false) => Shape::DeclaredVariable,
            _ if facts::is_function_alias(&defined.item.text, defined.definition) => Shape::FunctionAlias,
            (SymbolKind::GlobalAlias, _) => Shape::VariableAlias,
            _ => Shape::Other,
        }
    }
}

impl Uses {
    /// `categories` are all of the module's, and `placed` those that get a node.
    pub fn new(module: Module, categories: &[Category], placed: &[Category]) -> Uses {
        let first_part = module.definition_count() as Node;
        let every_part = first_part + placed.len() as Node;
        let mut uses = Uses {
            shapes: module.definitions().map(Shape::of).collect(),
            is_anchored: module.definitions().map(|it| !it.definition.linkage.is_discardable()).collect(),
            parts: first_part..every_part,
            every_part,
            node_count: every_part as usize + 1,
            takes: Vec::new(),
            keeps: Vec::new(),
            keeps_if_taken: Vec::new(),
            declares: Vec::new(),
            pointer_calls: 0..0,
            with_header_uses: Vec::new(),
        };
        for &kernel in categories.iter().flat_map(|category| &category.entries) {
            uses.shapes[kernel as usize] = Shape::Kernel;
        }
        uses.add_roots(placed);
        uses.add_names(module);
        uses.add_pointer_calls(module);
        uses.add_comdats(module);
        uses
    }

    fn new_hub(&mut self) -> Node {
        self.node_count += 1;
        self.node_count as Node - 1
    }

    fn stand_in(&self, id: DefinitionId) -> Node {
        self.with_header_uses.binary_search(&id).map_or(id, |index| self.every_part + 1 + index as Node)
    }

    /// The function that a hub stands in for, if it is such a hub.
    pub fn stood_for(&self, hub: Node) -> Option<DefinitionId> {
        self.with_header_uses.get(hub.checked_sub(self.every_part + 1)? as usize).copied()
    }

    fn add_roots(&mut self, placed: &[Category]) {
        for (part, category) in self.parts.clone().zip(placed) {
            self.takes.extend(category.entries.iter().map(|&kernel| (part, kernel)));
        }
        let ids = 0..self.parts.start;
        let roots = ids.filter(|&id| self.shapes[id as usize] == Shape::Variable && self.is_anchored[id as usize]);
        self.takes.extend(roots.map(|id| (self.every_part, id)));
    }

    fn add_names(&mut self, module: Module) {
        let is_use = |reference: &Reference| reference.role != Role::Mention;
        // LLVM makes a personality a dependency of the function's users, not of the function.
        for link in module.links(|reference| !reference.in_body && is_use(reference)) {
            if self.shapes[link.from as usize].is_function() && self.with_header_uses.last() != Some(&link.from) {
                let hub = self.new_hub();
                self.with_header_uses.push(link.from);
                self.takes.push((hub, link.from));
            }
        }
        let constructors = Constructors::new(module);
        for link in module.links(is_use) {
            let (from, to) = (self.shapes[link.from as usize], self.shapes[link.to as usize]);
            if to == Shape::Other {
                continue;
            }
            let in_header = from.is_function() && !link.reference.in_body;
            self.takes.push((if in_header { self.stand_in(link.from) } else { link.from }, self.stand_in(link.to)));
            let is_dropped = |it: &Constructors| it.id == link.from && it.drops(link.reference.span);
            if !from.has_body() || constructors.as_ref().is_some_and(is_dropped) {
                continue;
            }
            if to.has_body() {
                if in_header { &mut self.keeps_if_taken } else { &mut self.keeps }.push((link.from, link.to));
            }
            if in_header || !to.has_body() {
                self.declares.push((link.from, link.to));
            }
        }
    }

    fn add_pointer_calls(&mut self, module: Module) {
        let first = self.node_count as Node;
        let mut hubs: HashMap<Type, Node> = HashMap::default();
        for item in module.items() {
            for &(caller, called) in item.summary.indirect_calls.iter().filter(|(_, called)| called.is_known()) {
                let hub = *hubs.entry(called).or_insert_with(|| self.new_hub());
                self.takes.push((module.definition_id(item, caller), hub));
            }
        }
        self.pointer_calls = first..self.node_count as Node;
        if !hubs.is_empty() {
            for function in module.functions().filter(|it| self.shapes[it.id as usize] == Shape::Function) {
                let header = Function::read(&function.item.text, function.definition.header);
                let hub = header.ok().and_then(|header| hubs.get(&header.function_type()));
                self.takes.extend(hub.map(|&hub| (hub, function.id)));
            }
        }
    }

    fn add_comdats(&mut self, module: Module) {
        let with_body = module.definitions().filter(|it| self.shapes[it.id as usize].has_body());
        let mut members: Vec<Edge> = with_body.filter_map(|it| Some((comdat_of(module, it)?, it.id))).collect();
        members.sort_unstable();
        // The comdat's own definition is the hub.
        for &(comdat, member) in members.chunk_by(|a, b| a.0 == b.0).filter(|group| group.len() > 1).flatten() {
            self.keeps_if_taken.extend([(member, comdat), (comdat, member)]);
        }
    }
}

/// The indices of the references that lie in a span of a definition's item.
pub(crate) fn references_in(references: &[Reference], span: Span) -> Range<usize> {
    let first_at = |offset: u32| references.partition_point(|reference| reference.span.start < offset);
    first_at(span.start)..first_at(span.end)
}

pub(crate) fn comdat_of(module: Module, member: Defined) -> Option<DefinitionId> {
    let Defined { item, definition, .. } = member;
    if definition.own_comdat(&item.text).is_some() {
        return module.find(&member.spelling().replacen('@', "$", 1), NameKind::Comdat);
    }
    let references = &item.summary.references;
    let index = references_in(references, definition.header).find(|&at| references[at].kind == NameKind::Comdat)?;
    module.resolve(item, index)
}

/// `@llvm.global_ctors`, from which GlobalDCE takes the functions that do nothing.
pub(crate) struct Constructors {
    pub id: DefinitionId,
    pub array: Array,
    pub is_empty: Vec<bool>,
}

impl Constructors {
    pub fn new(module: Module) -> Option<Constructors> {
        let Defined { id, item, definition } = module.definition(module.find("@llvm.global_ctors", NameKind::Global)?);
        let array = facts::array(&item.text, definition)?;
        let references = &item.summary.references;
        let is_empty = |&element: &Span| {
            let first = references_in(references, element).find(|&at| references[at].kind == NameKind::Global);
            let function = first.and_then(|index| module.resolve(item, index)).map(|id| module.definition(id));
            function.is_some_and(|function| function.definition.is_empty_function(&function.item.text))
        };
        Some(Constructors { id, is_empty: array.elements.iter().map(is_empty).collect(), array })
    }

    fn drops(&self, reference: Span) -> bool {
        let element = self.array.elements.partition_point(|element| element.end < reference.end);
        self.is_empty.get(element) == Some(&true)
    }
}
