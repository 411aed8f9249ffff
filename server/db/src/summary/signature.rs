//! Hashes of the parts of a summary that module analyses read, positions left out.

use std::ops::Index;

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
