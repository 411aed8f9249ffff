//! A bare `comdat` on an LLVM global means the comdat that has the global's own name.

use cyclens_db::{Defined, DefinitionId, Module};
use cyclens_syntax::{Language, NameKind, Span, TokenKind, tokens};

/// The bare keyword on a global, and the comdat that it means.
pub(crate) fn implicit_comdat(module: Module, global: Defined) -> Option<(Span, DefinitionId)> {
    let name = global.spelling().strip_prefix('@').filter(|_| module.snapshot.language.has_llvm_globals())?;
    let comdat = module.find(&format!("${name}"), NameKind::Comdat)?;
    let (start, header) = (global.definition.header.start, global.item.text_at(global.definition.header));
    let mut words = tokens(header, Language::Llvm).filter(|token| token.kind != TokenKind::Comment);
    let keyword = words.find(|token| token.kind == TokenKind::Word && &header[token.span] == "comdat")?.span;
    let is_bare = words.next().is_none_or(|next| next.kind != TokenKind::OpenParen);
    is_bare.then_some((Span { start: start + keyword.start, end: start + keyword.end }, comdat))
}

/// The global that names a comdat with the bare keyword, and that keyword.
pub(crate) fn implicit_user<'a>(module: Module<'a>, comdat: Defined) -> Option<(Defined<'a>, Span)> {
    let name = comdat.spelling().strip_prefix('$')?;
    let global = module.definition(module.find(&format!("@{name}"), NameKind::Global)?);
    Some((global, implicit_comdat(module, global)?.0))
}
