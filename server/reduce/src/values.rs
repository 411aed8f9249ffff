//! What the cuts need to know of values: their uses, their types, and the parameters of their function.

use cyclens_syntax::llvm::Function;
use cyclens_syntax::mlir::Operation;
use cyclens_syntax::{NameId, OpId, Span, TokenKind, Tree, ValueId};

use crate::form::Ir;

/// For each value of a tree, the names that use it.
pub struct Uses(Vec<Vec<NameId>>);

impl Uses {
    pub fn new(tree: &Tree) -> Uses {
        let mut uses = vec![Vec::new(); tree.values.len()];
        for id in tree.name_ids().filter(|&id| !tree[id].is_definition()) {
            tree[id].value().into_iter().for_each(|value| uses[value.index()].push(id));
        }
        Uses(uses)
    }

    pub fn of(&self, value: ValueId) -> &[NameId] {
        &self.0[value.index()]
    }
}

/// The type of an op's result, as far as the text tells. In MLIR it may be wrong, and then the tool refuses the trial.
pub fn type_of(ir: Ir, tree: &Tree, op: OpId, value: ValueId, uses: &Uses) -> Option<String> {
    let users = uses.of(value).iter().take(4).map(|&name| tree[name].op);
    match ir {
        Ir::Llvm => {
            let operands = users.filter_map(|user| tree.instruction(user)).flat_map(|user| user.operands);
            let at_uses = operands.filter(|operand| operand.value(tree) == Some(value)).map(|operand| operand.ty);
            let mut written = at_uses.chain(tree.instruction(op).map(|it| it.result_type()));
            written.find_map(|ty| ty.id.spelling().or((!ty.span.is_empty()).then(|| tree[ty.span].to_owned())))
        }
        Ir::Mlir => {
            let mut operands = users.flat_map(|user| Operation::new(tree, user).operands());
            let at_a_use = operands.find_map(|operand| operand.type_phrase.filter(|_| operand.value == Some(value)));
            at_a_use.map(|phrase| phrase.as_str().to_owned()).or_else(|| mlir_result_type(tree, op, value))
        }
    }
}

fn mlir_result_type(tree: &Tree, op: OpId, value: ValueId) -> Option<String> {
    let operation = Operation::new(tree, op);
    if let Some(types) = operation.result_types() {
        return Some(types.get(tree.results(op).position(|result| result == value)?)?.as_str().to_owned());
    }
    let last = operation.trailing_types()?.list().last()?;
    let target = last.pieces().filter(|piece| piece.is_word("to") || piece.is_word("into")).last();
    let written = target.map_or(last, |word| last.after(word.span.end).trimmed()).as_str();
    let name = operation.name();
    Some(
        match written.split_once('<') {
            None if name.contains("cmp") => "i1",
            // It writes the type of its container.
            Some((_, shape)) if name.ends_with(".load") || name.ends_with(".extract") => {
                let element = shape.trim_start_matches(|c: char| c.is_ascii_digit() || matches!(c, '?' | 'x'));
                element.split([',', '>']).next()?
            }
            _ => written,
        }
        .to_owned(),
    )
}

/// The parameters of a function that is written in custom form, with no `...`.
pub struct Parameters {
    /// All between the brackets.
    pub list: Span,
    pub each: Vec<(Span, Option<ValueId>)>,
}

impl Parameters {
    pub fn of(ir: Ir, tree: &Tree, function: OpId) -> Option<Parameters> {
        let symbol = &tree[tree.symbol_of(function)?];
        let brackets =
            tree.phrase(symbol.header).after(tree[symbol.name].span.end).pieces().eat(TokenKind::OpenParen)?;
        let list = Span { start: brackets.span.start + 1, end: brackets.span.end - u32::from(brackets.is_closed) };
        let each = match ir {
            Ir::Llvm => {
                let header = Function::read(&tree.text, symbol.header).ok().filter(|it| !it.is_variadic)?;
                let value = |name: Span| tree[tree.name_at(name.start + 1)?].value();
                header.parameters.iter().map(|it| (it.span, it.name.and_then(value))).collect()
            }
            Ir::Mlir => {
                let header = Operation::new(tree, function).signature()?;
                header.parameters.iter().map(|it| (it.span, it.value)).collect()
            }
        };
        Some(Parameters { list, each })
    }
}
