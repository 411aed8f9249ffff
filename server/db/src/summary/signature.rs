//! Hashes of the parts of a summary that module analyses read, positions left out.

use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Index;

use cyclens_ir::gpu::signs::Signs;
use cyclens_syntax::llvm::WrittenType;
use cyclens_syntax::{Language, Linkage, ModuleBrace, NameKind, Span, SymbolKind};
use foldhash::quality::FixedState;

use super::{Definition, Reference, Summary};

/// What an analysis of a module reads. It runs again only if that changed in some item.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signature {
    /// Which names are defined, and in which scopes.
    Definitions,
    /// The above, the use of globals by each other, indirect calls, attribute groups and the headers of functions.
    Links,
    DefinedNodes,
    ScopeEdges,
    /// The nodes defined, their scope edges, and those that an LLVM function names.
    Scopes,
}

impl Signature {
    pub(crate) const ALL: [Signature; 5] =
        [Signature::Definitions, Signature::Links, Signature::DefinedNodes, Signature::ScopeEdges, Signature::Scopes];
}

/// One `T` for each signature.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct BySignature<T>([T; Signature::ALL.len()]);

impl<T> BySignature<T> {
    pub fn from_fn(each: impl FnMut(Signature) -> T) -> BySignature<T> {
        BySignature(Signature::ALL.map(each))
    }
}

impl<T> Index<Signature> for BySignature<T> {
    type Output = T;

    fn index(&self, signature: Signature) -> &T {
        &self.0[signature as usize]
    }
}

/// The hashes of what an item's top level says, which an excerpt has all of.
#[derive(Clone, Copy)]
pub(super) struct EntitySignatures {
    definitions: u64,
    links: u64,
}

const NOWHERE: Span = Span { start: 0, end: 0 };

// Each row is hashed whole, with what a signature does not cover blanked out. So a new field counts unless it is named.
impl Summary {
    pub(super) fn sign_entities(&self, text: &str) -> EntitySignatures {
        let (mut definitions, mut links) = (hasher(), hasher());
        // The hasher cannot tell a run of zeros from a shorter one, so lengths go in too.
        (self.module_braces.len(), self.definitions.len()).hash(&mut definitions);
        for brace in &self.module_braces {
            ModuleBrace { span: NOWHERE, opens: brace.opens.and(Some(NOWHERE)), ..*brace }.hash(&mut definitions);
        }
        for definition in &self.definitions {
            let Definition { name, header, kind, symbol_kind, linkage, .. } = *definition;
            let linked = Definition {
                name: NOWHERE,
                span: NOWHERE,
                header: NOWHERE,
                declared: WrittenType::default(),
                ..*definition
            };
            let named = Definition {
                linkage: Linkage::default(),
                is_defined: false,
                is_kernel: false,
                has_blocks: false,
                ..linked
            };
            (named, self.braces_before(name.start)).hash(&mut definitions);
            (linked, &text[name], self.signs.scopes_in(name)).hash(&mut links);
            // The facts that are read from the text when they are needed.
            match (kind, symbol_kind) {
                (NameKind::Global, SymbolKind::Function) => {
                    (&text[header], definition.is_empty_function(text)).hash(&mut links)
                }
                (NameKind::Global, SymbolKind::Variable) if linkage != Linkage::Appending => {
                    definition.own_comdat(text).is_some().hash(&mut links)
                }
                (NameKind::Global | NameKind::AttributeGroup, _) => text[header].hash(&mut links),
                _ => {}
            }
        }
        for reference in self.references.iter().filter(|reference| reference.owner.is_none()) {
            reference.annotates_kernel(text).hash(&mut links);
        }
        Signs { barrier_holders: Vec::new(), ..self.signs.clone() }.hash(&mut links);
        EntitySignatures { definitions: definitions.finish(), links: links.finish() }
    }

    pub(super) fn sign<'a>(
        &self,
        entities: EntitySignatures,
        language: Language,
        text_at: impl Fn(Span) -> &'a str,
    ) -> BySignature<u64> {
        let Summary {
            definitions,
            references,
            indirect_calls,
            nodes,
            // Those that `entities` covers, and those that no analysis of a module keeps a result of.
            module_braces: _,
            signs: _,
            indirect_call_starts: _,
            types: _,
            signatures: _,
        } = self;
        let mut links = hasher();
        (entities.definitions, entities.links, indirect_calls).hash(&mut links);
        for reference in references.iter().filter(|it| matches!(it.kind, NameKind::Global | NameKind::Comdat)) {
            let placeless = Reference { span: NOWHERE, op_name: NOWHERE, uncertain: false, ..*reference };
            (placeless, self.braces_before(reference.span.start), text_at(reference.op_name)).hash(&mut links);
        }

        let mut defined_nodes = hasher();
        defined_nodes.write_usize(nodes.defined.len());
        nodes.defined.iter().for_each(|node| defined_nodes.write_u32(node.number));
        let (defined_nodes, scope_edges) = (defined_nodes.finish(), FixedState::default().hash_one(&nodes.scope_edges));
        let mut scopes = hasher();
        if language.has_llvm_globals()
            && definitions.iter().any(|it| it.symbol_kind == SymbolKind::Function && it.is_defined)
        {
            nodes.used.iter().for_each(|node| scopes.write_u32(!node.number));
        }
        (defined_nodes, scope_edges).hash(&mut scopes);
        BySignature::from_fn(|signature| match signature {
            Signature::Definitions => entities.definitions,
            Signature::Links => links.finish(),
            Signature::DefinedNodes => defined_nodes,
            Signature::ScopeEdges => scope_edges,
            Signature::Scopes => scopes.finish(),
        })
    }
}

fn hasher() -> impl Hasher {
    FixedState::default().build_hasher()
}
