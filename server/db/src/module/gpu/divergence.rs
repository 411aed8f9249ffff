//! LLVM's uniformity analysis of a function in its module.

use std::sync::Arc;

use cyclens_ir::code::Code;
use cyclens_ir::gpu::divergence::Divergence;
use cyclens_ir::gpu::target::Target;
use cyclens_ir::gpu::wave::{self, Surroundings};
use cyclens_syntax::llvm::{Function, Metadata, MetadataNode};
use cyclens_syntax::{NameKind, Phrase, Role, Span, SymbolKind};

use super::facts::{self, AttributesOf};
use crate::module::{Defined, Module, ModuleQuery};
use crate::summary::{Reference, Signature};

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
    let target = facts::target(module, function.item).filter(|_| function.definition.has_blocks)?;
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
        around.group_size = group_size(module, function);
        around.registers = registers(module, function);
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
            it.definition.kind == NameKind::AttributeGroup || it.definition.symbol_kind == SymbolKind::Function
        };
        module
            .definitions()
            .filter(may_have)
            .any(|it| it.item.text_at(it.definition.header).contains("nodivergencesource"))
    }
}

fn node(module: Module<'_>, number: u32) -> Option<MetadataNode<'_>> {
    let at = module.node(number)?;
    MetadataNode::defined_at(&module.item_of(at).get().text[at.span.start as usize..])
}

fn group_size(module: Module, function: Defined) -> Option<[u32; 3]> {
    const KIND: &str = "!reqd_work_group_size";
    let (text, header) = (&function.item.get().text, function.definition.header);
    let attachments = text[header].contains(KIND).then(|| Function::read(text, header).ok())??.properties.attachments;
    let attached = attachments.into_iter().find(|it| &text[it.kind] == KIND)?.node;
    let sizes = match Metadata::read(Phrase::new(text, attached, function.item.language)) {
        Metadata::Reference(number) => node(module, number)?,
        Metadata::Inline(node) => node,
        _ => return None,
    };
    sizes.elements().map(|size| size.integer()?.try_into().ok()).collect::<Option<Vec<u32>>>()?.try_into().ok()
}

fn registers(module: Module, function: Defined) -> Vec<(u32, String)> {
    let summary = &function.item.summary;
    let reads =
        summary.references.iter().filter(|it| function.item.text_at(it.span).starts_with("@llvm.read_register"));
    let register = |call: &Reference| {
        let used = &summary.nodes.used;
        let number = used.get(used.partition_point(|it| it.span(&function.item.text).start < call.span.start))?.number;
        Some((number, node(module, number)?.elements().next()?.string()?.into_owned()))
    };
    reads.filter_map(register).collect()
}
