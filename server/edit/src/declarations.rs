//! Turns the definition of a function or a global into its declaration.

use cyclens_syntax::llvm::{self, Function, Global, Type, TypeShape};
use cyclens_syntax::mlir::Operation;
use cyclens_syntax::{Opcode, Span, Symbol, SymbolKind, Tree};

use crate::changes::Change;

pub struct Declaration {
    /// In order, and all before `end`.
    pub changes: Vec<Change>,
    /// The rest of the definition goes.
    pub end: u32,
    /// An alias of a function is declared as one.
    pub is_function: bool,
}

impl Declaration {
    /// None for a header that is half typed.
    pub fn of_llvm(text: &str, header: Span, kind: SymbolKind) -> Option<Declaration> {
        match kind {
            SymbolKind::Function => Function::read(text, header).ok().map(|it| function(&it)),
            SymbolKind::Variable => Global::read(text, header).ok().map(|it| variable(&it)),
            _ => Global::read(text, header).ok().map(|it| alias(text, &it)),
        }
    }

    /// Only for the functions of the `func` and `llvm` dialects, in custom form.
    pub fn of_mlir(tree: &Tree, symbol: &Symbol) -> Option<Declaration> {
        let operation = Some(Operation::new(tree, symbol.op)).filter(|it| !it.is_generic())?;
        let visibility = match operation.name() {
            "func.func" => " private ",
            "llvm.func" => " ",
            _ => return None,
        };
        let before_name = Span { start: tree[symbol.op].name.end, end: tree[symbol.name].span.start };
        let changes = vec![(before_name, visibility.to_owned())];
        Some(Declaration { changes, end: symbol.header.end, is_function: true })
    }
}

/// The brackets of the parameters, if an alias has the type of a function.
pub fn parameter_list(text: &str, alias: &Global) -> Option<Span> {
    if let TypeShape::Function { list, .. } = alias.value_type.shape(text)? { Some(list) } else { None }
}

fn function(header: &Function) -> Declaration {
    let keywords = header.keyword.to(header.linkage.unwrap_or(header.keyword));
    Declaration { changes: vec![(keywords, "declare".to_owned())], end: header.attributes.end, is_function: true }
}

fn variable(global: &Global) -> Declaration {
    let first_word = if global.prefix.is_empty() { global.keyword } else { global.prefix };
    let (end, text) = global.linkage.map_or((first_word.start, " = external "), |it| (it.end, " = external"));
    let changes = vec![(Span { start: global.name.end, end }, text.to_owned())];
    Declaration { changes, end: global.value_type.span.end, is_function: false }
}

fn alias(text: &str, alias: &Global) -> Declaration {
    let (name, head, end) = (&text[alias.name], alias.name.to(alias.keyword), alias.value_type.span.end);
    let space = aliasee_type(text, alias).and_then(Type::address_space).filter(|&space| space != 0);
    let space = space.map(|space| format!(" addrspace({space})")).unwrap_or_default();
    if let Some(list) = parameter_list(text, alias) {
        let insert = |at: u32, text: String| (Span { start: at, end: at }, text);
        let changes = vec![(head, "declare".to_owned()), insert(list.start, name.to_owned()), insert(end, space)];
        return Declaration { changes, end, is_function: true };
    }
    let thread_local = llvm::attributes(text, alias.prefix).find(|word| word.name == "thread_local");
    let thread_local = thread_local.map(|word| format!(" {}", &text[word.span])).unwrap_or_default();
    let changes = vec![(head, format!("{name} = external{thread_local}{space} global"))];
    Declaration { changes, end, is_function: false }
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
