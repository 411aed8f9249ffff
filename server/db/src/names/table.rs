//! Which definition each name means, scope by scope. It holds no positions, so it outlives most edits.

use cyclens_graph::Node;
use cyclens_syntax::names::Key;
use cyclens_syntax::{MAX_NESTING, ModuleBrace, NameKind, SymbolKind};
use foldhash::{HashMap, HashMapExt, HashSet};

use super::index::NameIndex;
use crate::summary::{Definition, Summary};

/// A definition's number in its module, in the order of the text. Also its node in the module's graphs.
pub type DefinitionId = Node;

/// The top of the module is scope 0. Each MLIR module is one, and so is each op that has symbols inside it.
type Scope = u32;

pub(crate) struct Table {
    names: NameIndex,
    /// The definitions whose name another one has.
    shadowed: HashMap<DefinitionId, DefinitionId>,
    /// The scope that a definition opens.
    inner_scopes: HashMap<DefinitionId, Scope>,
    parents: Vec<Scope>,
    /// The bodies of unknown ops, which may allow a name twice.
    lenient: HashSet<Scope>,
    /// One more than there are items.
    starts: Vec<ItemStart>,
    /// For each item, the scope at its start and after each of its module braces.
    scopes: Vec<Scope>,
    pub brace_faults: Vec<BraceFault>,
}

#[derive(Clone, Copy)]
struct ItemStart {
    definition: DefinitionId,
    scope: u32,
}

/// The brace at index `brace` of the item at index `item`.
#[derive(Clone, Copy, PartialEq)]
pub enum BraceFault {
    Unclosed { item: usize, brace: usize },
    Unopened { item: usize, brace: usize },
    TooDeep { item: usize, brace: usize },
}

struct OpenModules {
    stack: Vec<OpenModule>,
    /// How many more `}` than `{` are still to be blamed. One that is indented deeper than its module is the culprit.
    surplus: isize,
}

struct OpenModule {
    scope: Scope,
    indent: u32,
    if_unclosed: BraceFault,
}

impl OpenModules {
    fn scope(&self) -> Scope {
        self.stack.last().map_or(0, |module| module.scope)
    }
}

impl Table {
    pub fn new<'a>(summaries: impl Iterator<Item = &'a Summary> + Clone) -> Table {
        let count = summaries.clone().map(|summary| summary.definitions.len()).sum();
        let mut table = Table {
            names: NameIndex::new(count),
            shadowed: HashMap::new(),
            inner_scopes: HashMap::new(),
            parents: vec![0],
            lenient: HashSet::default(),
            starts: Vec::new(),
            scopes: Vec::new(),
            brace_faults: Vec::new(),
        };
        let braces = summaries.clone().flat_map(|summary| &summary.module_braces);
        let surplus = braces.map(|brace| if brace.opens.is_some() { -1 } else { 1 }).sum();
        let mut open = OpenModules { stack: Vec::new(), surplus };
        let mut is_uncertain = Vec::with_capacity(count);
        for (item, summary) in summaries.enumerate() {
            table.starts.push(ItemStart { definition: is_uncertain.len() as u32, scope: table.scopes.len() as u32 });
            table.add_braces(item, summary, &mut open);
            table.names.prefetch(summary.definitions.iter().map(|definition| (open.scope(), definition.key)));
            for definition in &summary.definitions {
                is_uncertain.push(definition.uncertain);
                table.add_definition(item, summary, definition, &is_uncertain);
            }
        }
        table.starts.push(ItemStart { definition: count as u32, scope: 0 });
        table.brace_faults.extend(open.stack.last().map(|module| module.if_unclosed));
        table
    }

    fn add_braces(&mut self, item: usize, summary: &Summary, open: &mut OpenModules) {
        self.scopes.push(open.scope());
        for (brace, &ModuleBrace { opens, indent, is_symbol_table, .. }) in summary.module_braces.iter().enumerate() {
            if opens.is_some() {
                let depth = open.stack.len();
                self.brace_faults.extend((depth == MAX_NESTING + 1).then_some(BraceFault::TooDeep { item, brace }));
                let scope = if depth > MAX_NESTING { open.scope() } else { self.new_scope(open.scope()) };
                self.lenient.extend((!is_symbol_table).then_some(scope));
                open.stack.push(OpenModule { scope, indent, if_unclosed: BraceFault::Unclosed { item, brace } });
            } else if open.stack.pop_if(|module| open.surplus <= 0 || indent <= module.indent).is_none() {
                open.surplus -= 1;
                self.brace_faults.push(BraceFault::Unopened { item, brace });
            }
            self.scopes.push(open.scope());
        }
    }

    fn new_scope(&mut self, parent: Scope) -> Scope {
        self.parents.push(parent);
        self.parents.len() as Scope - 1
    }

    /// `is_uncertain` has an entry for each definition up to this one.
    fn add_definition(&mut self, item: usize, summary: &Summary, definition: &Definition, is_uncertain: &[bool]) {
        let id = is_uncertain.len() as DefinitionId - 1;
        let braces = summary.braces_before(definition.name.start);
        let scope = match (definition.kind, definition.parent) {
            (NameKind::Global, Some(parent)) => {
                let id = self.first_definition(item) + parent;
                self.inner_scopes.get(&id).copied().unwrap_or_else(|| {
                    let outer = &summary.definitions[parent as usize];
                    let scope = self.new_scope(self.scope_inside(item, summary, outer.parent, outer.name.start));
                    *self.inner_scopes.entry(id).or_insert(scope)
                })
            }
            (NameKind::Global | NameKind::Value, _) => self.scope_after(item, braces),
            _ => 0,
        };
        let opens_next = summary.module_braces.get(braces).is_some_and(|brace| brace.opens.is_some());
        if definition.symbol_kind == SymbolKind::Module && definition.is_top_level && opens_next {
            self.inner_scopes.insert(id, self.scope_after(item, braces + 1));
        }
        match self.names.push((scope, definition.key)) {
            Some(holder) if is_uncertain[holder as usize] && !definition.uncertain => {
                self.names.assign(id);
                self.shadowed.insert(holder, id);
            }
            Some(holder) if !self.lenient.contains(&scope) => {
                self.shadowed.insert(id, holder);
            }
            _ => {}
        }
    }

    fn scope_after(&self, item: usize, braces: usize) -> Scope {
        self.scopes[self.starts[item].scope as usize + braces]
    }

    /// The innermost scope at an offset that lies within the definition at index `owner`.
    fn scope_inside(&self, item: usize, summary: &Summary, owner: Option<u32>, offset: u32) -> Scope {
        let owners = std::iter::successors(owner, |&index| summary.definitions[index as usize].parent);
        let mut symbol_ops = owners.filter(|&index| summary.definitions[index as usize].span.end > offset);
        let inner = |index: u32| self.inner_scopes.get(&(self.first_definition(item) + index)).copied();
        let nested = if self.inner_scopes.is_empty() { None } else { symbol_ops.find_map(inner) };
        nested.unwrap_or_else(|| self.scope_after(item, summary.braces_before(offset)))
    }

    /// A scope, then those round it.
    fn outwards(&self, scope: Scope) -> impl Iterator<Item = Scope> {
        std::iter::successors(Some(scope), |&scope| (scope != 0).then(|| self.parents[scope as usize]))
    }

    pub fn definition_count(&self) -> usize {
        self.starts.last().map_or(0, |end| end.definition as usize)
    }

    pub fn first_definition(&self, item: usize) -> DefinitionId {
        self.starts[item].definition
    }

    /// The index of a definition's item, and its index there.
    pub fn locate(&self, id: DefinitionId) -> (usize, usize) {
        let item = self.starts.partition_point(|start| start.definition <= id) - 1;
        (item, (id - self.starts[item].definition) as usize)
    }

    pub fn canonical(&self, id: DefinitionId) -> DefinitionId {
        std::iter::successors(Some(id), |id| self.shadowed.get(id).copied()).last().unwrap_or(id)
    }

    pub fn find_at_top(&self, key: Key) -> Option<DefinitionId> {
        // An MLIR file is usually one module, whose body is the first scope after the top.
        [0, 1].into_iter().find_map(|scope| self.names.get((scope, key)))
    }

    /// What a key means at an offset within the definition at index `owner`.
    pub fn visible(
        &self,
        item: usize,
        summary: &Summary,
        owner: Option<u32>,
        offset: u32,
        key: Key,
    ) -> Option<DefinitionId> {
        let innermost = self.scope_inside(item, summary, owner, offset);
        self.outwards(innermost).find_map(|scope| self.names.get((scope, key)))
    }

    pub fn nested(&self, outer: DefinitionId, key: Key) -> Option<DefinitionId> {
        self.names.get((*self.inner_scopes.get(&outer)?, key))
    }

    /// Before an item's references are resolved one by one.
    pub fn prefetch(&self, item: usize, summary: &Summary) {
        let scope = self.scope_after(item, 0);
        self.names.prefetch(summary.references.iter().map(|reference| (scope, reference.key)));
    }

    #[inline]
    pub fn resolve(&self, item: usize, summary: &Summary, index: usize) -> Option<DefinitionId> {
        let references = &summary.references;
        if self.parents.len() == 1 && !references[index].qualified
            || !matches!(references[index].kind, NameKind::Global | NameKind::Value)
        {
            return self.names.get((0, references[index].key));
        }
        let qualifiers = references[1..=index].iter().rev().take(MAX_NESTING).take_while(|it| it.qualified).count();
        let (root, path) = references[index - qualifiers..=index].split_first()?;
        let found = self.visible(item, summary, root.owner, root.span.start, root.key)?;
        path.iter().try_fold(found, |outer, part| self.nested(outer, part.key))
    }
}
