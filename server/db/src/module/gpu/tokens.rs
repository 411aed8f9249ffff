//! The faults of a function's convergence tokens.

use std::sync::Arc;

use cyclens_ir::gpu::tokens::{self, Convergence, Fault};
use cyclens_syntax::Span;

use super::facts::{self, AttributesOf};
use crate::module::clusters::Clusters;
use crate::module::{Defined, Module, ModuleQuery};
use crate::summary::Signature;

/// Each function that makes or uses a token, alone.
pub fn clusters(module: Module) -> Arc<Clusters> {
    module.query(FunctionsWithTokens)
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct FunctionsWithTokens;

impl ModuleQuery for FunctionsWithTokens {
    type Output = Clusters;
    const READS: Signature = Signature::Links;

    fn compute(&self, module: Module) -> Clusters {
        let items = module.items().filter(|item| item.summary.signs.has_tokens);
        let functions = items.flat_map(|item| module.definitions_in(item)).filter(|it| it.definition.has_blocks);
        Clusters::new(module, functions.map(|function| vec![function.id]).collect())
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct FaultsIn(Span, Convergence);

/// Only some dumps of a log hold attributes and declarations, so none is read with them: a fault that came and went
/// with the kind of dump would be laid to an innocent pass.
pub fn faults(module: Module, function: Defined) -> Arc<Vec<Fault>> {
    let mut around = Convergence::default();
    if module.banner().is_none() {
        let own = module.query(AttributesOf(function.id));
        around.is_convergent = (own.is_convergent || !own.is_incomplete).then_some(own.is_convergent);
        around.convergent_names = facts::names_with(module, function, |it| it.is_convergent);
    }
    let key = FaultsIn(function.definition.name, around);
    function.item.cache.get_by_key(&key, || {
        let code = function.item.code_in_passing();
        facts::op_of(&code.tree, function).map(|op| tokens::faults(&code, op, &key.1)).unwrap_or_default()
    })
}
