//! A bare `comdat` on an LLVM global means the comdat that has the global's own name.

use cyclens_db::{Defined, DefinitionId, Module};
use cyclens_syntax::{NameKind, Span};

/// The bare keyword on a global, and the comdat that it means.
pub(crate) fn implicit_comdat(module: Module, global: Defined) -> Option<(Span, DefinitionId)> {
    let name = global.spelling().strip_prefix('@').filter(|_| module.snapshot.language.has_llvm_globals())?;
    let comdat = module.find(&format!("${name}"), NameKind::Comdat)?;
    Some((global.definition.own_comdat(&global.item.text)?, comdat))
}

/// The global that names a comdat with the bare keyword, and that keyword.
pub(crate) fn implicit_user<'a>(module: Module<'a>, comdat: Defined) -> Option<(Defined<'a>, Span)> {
    let name = comdat.spelling().strip_prefix('$')?;
    let global = module.definition(module.find(&format!("@{name}"), NameKind::Global)?);
    Some((global, implicit_comdat(module, global)?.0))
}
