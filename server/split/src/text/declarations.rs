//! Turning a definition that a part names, but does not hold, into a declaration.

use cyclens_db::summary::Definition;
use cyclens_syntax::llvm::{self, Function, Global, Type};
use cyclens_syntax::{Opcode, Span, SymbolKind};

use super::excerpt::{Excerpt, Section};
use crate::facts::parameter_list;

/// A definition that is half typed stays as it is.
pub(super) fn declare(excerpt: &mut Excerpt, definition: &Definition) {
    let text = &excerpt.item.get().text;
    if definition.symbol_kind == SymbolKind::Function {
        Function::read(text, definition.header).iter().for_each(|header| function(excerpt, header));
    } else if let Ok(global) = Global::read(text, definition.header) {
        excerpt.span.end = global.value_type.span.end;
        if definition.symbol_kind == SymbolKind::Variable {
            variable(excerpt, &global)
        } else {
            alias(excerpt, &global)
        }
    }
}

fn function(excerpt: &mut Excerpt, header: &Function) {
    excerpt.edits.push((header.keyword.to(header.linkage.unwrap_or(header.keyword)), "declare".to_owned()));
    excerpt.span.end = header.attributes.end;
}

fn variable(excerpt: &mut Excerpt, global: &Global) {
    let first_word = if global.prefix.is_empty() { global.keyword } else { global.prefix };
    let (end, text) = global.linkage.map_or((first_word.start, " = external "), |it| (it.end, " = external"));
    excerpt.edits.push((Span { start: global.name.end, end }, text.to_owned()));
}

fn alias(excerpt: &mut Excerpt, alias: &Global) {
    let text: &str = &excerpt.item.get().text;
    let (name, head) = (&text[alias.name], alias.name.to(alias.keyword));
    let space = aliasee_type(text, alias).and_then(Type::address_space).filter(|&space| space != 0);
    let space = space.map(|space| format!(" addrspace({space})")).unwrap_or_default();
    excerpt.edits = if let Some(list) = parameter_list(text, alias) {
        excerpt.section = Section::Declarations;
        let insert = |at: u32, text: String| (Span { start: at, end: at }, text);
        vec![(head, "declare".to_owned()), insert(list.start, name.to_owned()), insert(excerpt.span.end, space)]
    } else {
        let thread_local = llvm::attributes(text, alias.prefix).find(|word| word.name == "thread_local");
        let thread_local = thread_local.map(|word| format!(" {}", &text[word.span])).unwrap_or_default();
        vec![(head, format!("{name} = external{thread_local}{space} global"))]
    };
}

/// A constant expression leaves it unwritten.
fn aliasee_type(text: &str, alias: &Global) -> Option<Type> {
    let aliasee = alias.value?;
    match aliasee.kind {
        _ if aliasee.ty.id.is_known() => Some(aliasee.ty.id),
        llvm::OperandKind::Expression(Opcode::GetElementPtr) => Some(aliasee.constant(text)?.parts.first()?.ty.id),
        _ => Some(aliasee.constant(text)?.written_type?.id),
    }
}
