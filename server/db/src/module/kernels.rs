//! Which functions are GPU kernels.

use cyclens_syntax::NameKind;
use foldhash::HashSet;

use super::{Defined, Module, ModuleQuery};
use crate::names::table::DefinitionId;
use crate::summary::Signature;

impl<'a> Module<'a> {
    /// In the order of the text.
    pub fn kernels(self) -> Vec<Defined<'a>> {
        self.query(Kernels).iter().map(|&id| self.definition(id)).collect()
    }

    pub fn is_kernel(self, function: Defined) -> bool {
        function.definition.is_kernel
            || self.find("!nvvm.annotations", NameKind::NamedMetadata).is_some()
                && self.query(AnnotatedKernels).contains(&function.id)
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Kernels;

impl ModuleQuery for Kernels {
    type Output = Vec<DefinitionId>;
    const READS: Signature = Signature::Links;

    fn compute(&self, module: Module) -> Vec<DefinitionId> {
        module.functions().filter(|&function| module.is_kernel(function)).map(|kernel| kernel.id).collect()
    }
}

/// Older NVPTX modules mark their kernels in metadata, which LLVM reads as `ptx_kernel`.
#[derive(Clone, PartialEq, Eq, Hash)]
struct AnnotatedKernels;

impl ModuleQuery for AnnotatedKernels {
    type Output = HashSet<DefinitionId>;
    const READS: Signature = Signature::Links;

    fn compute(&self, module: Module) -> HashSet<DefinitionId> {
        let mut annotated = HashSet::default();
        for item in module.items() {
            let references = item.summary.references.iter().enumerate();
            let marks = references.filter(|(_, it)| it.owner.is_none() && it.annotates_kernel(&item.text));
            annotated.extend(marks.filter_map(|(index, _)| module.resolve(item, index)));
        }
        annotated
    }
}
