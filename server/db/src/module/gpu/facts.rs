//! The target, and the attributes that bear on threads.

use cyclens_ir::gpu::attributes::ThreadAttributes;
use cyclens_ir::gpu::target::Target;
use cyclens_syntax::llvm::{self, AttributeGroup, Function};
use cyclens_syntax::{Language, NameKind, OpId, Role, SymbolKind, Tree};

use crate::module::{Defined, Module, ModuleQuery};
use crate::names::table::DefinitionId;
use crate::snapshot::ItemRef;
use crate::summary::{Reference, Signature};

/// The GPU that an item's code is for. An MLIR module mixes the host's code with the device's, so there each item
/// speaks for itself.
pub fn target(module: Module, item: ItemRef) -> Option<Target> {
    let target = match item.language {
        Language::Llvm => *module.query(ModuleTarget),
        Language::Mlir => item.summary.signs.implied,
        Language::Mir => None,
    };
    target.filter(|target| target.is_gpu())
}

/// Those that have a [`target`]. A module for a CPU is not walked.
pub fn items(module: Module<'_>) -> impl Iterator<Item = ItemRef<'_>> {
    let walked = module.query(ModuleTarget).is_some_and(Target::is_gpu).then(|| module.items());
    walked.into_iter().flatten().filter(move |&item| target(module, item).is_some())
}

/// That of the triple, or where there is none, of the code.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct ModuleTarget;

impl ModuleQuery for ModuleTarget {
    type Output = Option<Target>;
    const READS: Signature = Signature::Links;

    fn compute(&self, module: Module) -> Option<Target> {
        let signs = module.items().map(|item| &item.get().summary.signs);
        let implied = || signs.clone().filter_map(|it| it.implied).min_by_key(|&it| it == Target::OtherGpu);
        signs.clone().find_map(|it| it.stated).or_else(implied)
    }
}

/// Those of an LLVM function or attribute group.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct AttributesOf(pub DefinitionId);

impl ModuleQuery for AttributesOf {
    type Output = ThreadAttributes;
    const READS: Signature = Signature::Links;

    fn compute(&self, module: Module) -> ThreadAttributes {
        let Defined { item, definition, .. } = module.definition(self.0);
        let is_function = definition.symbol_kind == SymbolKind::Function;
        let span = match definition.kind {
            NameKind::AttributeGroup => AttributeGroup::read(&item.text, definition.header).map(|it| it.attributes),
            _ if is_function => Function::read(&item.text, definition.header).map(|it| it.attributes),
            _ => return ThreadAttributes::default(),
        };
        let Ok(span) = span else { return ThreadAttributes::UNKNOWN };
        ThreadAttributes::read(llvm::attributes(&item.text, span), |group| {
            let group = module.find(group.name, NameKind::AttributeGroup).filter(|_| is_function)?;
            Some(*module.query(AttributesOf(group)))
        })
    }
}

/// The references in a function's body, each with what it means.
pub(super) fn uses_in<'a>(
    module: Module<'a>,
    function: Defined<'a>,
) -> impl Iterator<Item = (&'a Reference, DefinitionId)> {
    let (references, span) = (&function.item.get().summary.references, function.definition.span);
    let first = references.partition_point(|it| it.span.start < function.definition.header.end);
    let inside = (first..references.len()).take_while(move |&index| references[index].span.end <= span.end);
    inside.filter_map(move |index| Some((&references[index], module.resolve(function.item, index)?)))
}

/// Where a function's body names a callee or an attribute group of which `has` holds, ascending.
pub(super) fn names_with(module: Module, function: Defined, has: impl Fn(&ThreadAttributes) -> bool) -> Vec<u32> {
    let gives_attributes = |it: &Reference| it.kind == NameKind::AttributeGroup || it.role == Role::Callee;
    let named =
        uses_in(module, function).filter(|&(it, id)| gives_attributes(it) && has(&module.query(AttributesOf(id))));
    named.map(|(reference, _)| reference.span.start).collect()
}

/// `tree` is that of the function's item.
pub(super) fn op_of(tree: &Tree, function: Defined) -> Option<OpId> {
    Some(tree[tree.name_at(function.definition.name.start)?].op)
}
