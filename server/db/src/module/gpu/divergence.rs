//! LLVM's uniformity analysis of a function in its module.

use std::sync::Arc;

use cyclens_ir::code::Code;
use cyclens_ir::gpu::divergence::Divergence;
use cyclens_ir::gpu::target::Target;
use cyclens_ir::gpu::wave::{self, Surroundings};
use cyclens_syntax::{NameKind, Role, Span};

use super::facts::{self, AttributesOf};
use crate::module::{Defined, Module, ModuleQuery};
use crate::summary::Signature;

/// None for code that is not for a GPU. `code` is that of the function's item.
pub fn of(module: Module, function: Defined, code: &Code) -> Option<Divergence> {
    Some(wave::analyse(code, facts::op_of(&code.tree, function)?, &surroundings(module, function)?))
}

/// The little of [`Divergence`] that an editor asks for after every edit. Each list is in the order of the text.
#[derive(Default)]
pub struct Marks {
    /// Where each branch ends at which threads can go different ways, or where its first region opens.
    pub forks: Vec<u32>,
    /// The header or the loop op of each nest with a divergent exit.
    pub exits: Vec<Span>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct MarksIn(Span, Surroundings);

/// None for what is no function with a body, or not for a GPU.
pub fn marks(module: Module, function: Defined) -> Option<Arc<Marks>> {
    let key = MarksIn(function.definition.name, surroundings(module, function)?);
    let find = || {
        let code = function.item.code_in_passing();
        let (tree, divergence) = (&code.tree, wave::analyse(&code, facts::op_of(&code.tree, function)?, &key.1));
        let head_end = |op| tree.regions_of(op).next().map_or(tree[op].span.end, |region| tree[region].span.start + 1);
        let mut exits: Vec<Span> =
            divergence.nests_left_apart(&code).into_iter().map(|it| code.nest_anchor(it)).collect();
        exits.sort_unstable();
        Some(Marks { forks: divergence.forks(&code).into_iter().map(head_end).collect(), exits })
    };
    Some(function.item.cache.get_by_key(&key, || find().unwrap_or_default()))
}

fn surroundings(module: Module, function: Defined) -> Option<Surroundings> {
    let target = facts::target(module, function.item).filter(|_| function.definition.counts.blocks > 0)?;
    let mut around = Surroundings::new(target, module.is_kernel(function));
    if function.item.language.has_dialects() || !matches!(target, Target::Amdgpu | Target::Nvptx) {
        let is_defined = |id| module.definition(id).definition.is_defined;
        let calls = facts::uses_in(module, function).filter(|&(it, id)| it.role == Role::Callee && is_defined(id));
        around.defined_callees = calls.map(|(reference, _)| reference.span.start).collect();
        return Some(around);
    }
    if *module.query(HasNoSources) {
        around.no_sources = facts::names_with(module, function, |it| it.is_no_source);
    }
    if target == Target::Amdgpu {
        around.attributes = *module.query(AttributesOf(function.id));
    }
    Some(around)
}

/// Whether any function or group may have `nodivergencesource`. Few modules use it.
#[derive(Clone, PartialEq, Eq, Hash)]
struct HasNoSources;

impl ModuleQuery for HasNoSources {
    type Output = bool;
    const READS: Signature = Signature::Links;

    fn compute(&self, module: Module) -> bool {
        let may_have = |it: &Defined| {
            it.definition.kind == NameKind::AttributeGroup
                || it.definition.symbol_kind == cyclens_syntax::SymbolKind::Function
        };
        module
            .definitions()
            .filter(may_have)
            .any(|it| it.item.text_at(it.definition.header).contains("nodivergencesource"))
    }
}
