//! Which function calls which.

use cyclens_graph::{Components, Graph};
use cyclens_syntax::Role;

use super::{Module, ModuleQuery};
use crate::summary::Signature;

/// A graph over all definitions, with an edge for each direct call.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct CallGraph;

impl ModuleQuery for CallGraph {
    type Output = Graph;
    const READS: Signature = Signature::Links;

    fn compute(&self, module: Module) -> Graph {
        module.graph(|reference| reference.role == Role::Callee)
    }
}

/// The strongly connected components of the [`CallGraph`].
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct CallComponents;

impl ModuleQuery for CallComponents {
    type Output = Components;
    const READS: Signature = Signature::Links;

    fn compute(&self, module: Module) -> Components {
        Components::new(&module.query(CallGraph))
    }
}
