//! A global that an LLVM function uses, or calls, becomes a parameter, and so needs no declaration.

use std::collections::BTreeMap;

use cyclens_syntax::llvm::{Operand, OperandKind};
use cyclens_syntax::{Span, Tree};

use crate::code::functions::Function;
use crate::module::{Item, Module};
use crate::parts::Parts;

/// An item has at most one.
fn defined(tree: &Tree) -> Option<Function<'_>> {
    tree.symbols.iter().filter(|symbol| symbol.is_defined).find_map(|symbol| Function::read(tree, symbol))
}

pub fn to_parameters<'a>(module: &'a Module) -> Parts<'a> {
    let list = |Item { tree, .. }: &'a Item| {
        let mut globals: BTreeMap<&str, Vec<&Operand>> = BTreeMap::new();
        if defined(tree).is_some_and(|function| !module.is_called(&function.name)) {
            let operands = tree.op_ids().filter_map(|op| tree.instruction(op)).flat_map(|it| it.operands);
            let plain = operands.filter(|it| it.kind == OperandKind::Global && !tree[it.span].starts_with("@llvm."));
            plain.for_each(|operand| globals.entry(&tree[operand.span]).or_default().push(operand));
        }
        globals.into_values().collect()
    };
    Parts::of_items(module, list, |chunk: &[Vec<&Operand>], patch| {
        let tree = patch.tree;
        let Some(function) = defined(tree) else { return };
        let number = |name: Span| tree[name].strip_prefix("%global")?.parse::<u32>().ok();
        let first_free = tree.names.iter().filter_map(|name| number(name.span)).max().map_or(0, |it| u64::from(it) + 1);
        let mut added = Vec::new();
        for (uses, number) in chunk.iter().zip(first_free..) {
            let name = format!("%global{number}");
            uses.iter().for_each(|operand| patch.replace(operand.span, &name));
            added.push((name, uses.iter().find(|it| !it.ty.span.is_empty()).map_or("ptr", |it| &tree[it.ty.span])));
        }
        function.set_parameters(patch, |_| false, &added);
    })
}
