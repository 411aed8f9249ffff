//! An item's values by name, and their types. Mending looks here for what a candidate no longer defines.

use cyclens_syntax::llvm::WrittenType;
use cyclens_syntax::{Name, Origin, Role, Tree, ValueId};
use foldhash::HashMap;

use super::{is_llvm, mlir_types};

pub struct Values {
    by_name: HashMap<String, ValueId>,
    is_used: Vec<bool>,
    /// The likeliest first. There is one alone where the text tells.
    types: Vec<Vec<String>>,
}

impl Values {
    pub fn new(tree: &Tree) -> Values {
        let (mut by_name, mut is_used) = (HashMap::default(), vec![false; tree.values.len()]);
        for name in &tree.names {
            let Some(value) = name.value() else { continue };
            if !by_name.contains_key(&tree[name.span]) {
                by_name.insert(tree[name.span].to_owned(), value);
            }
            is_used[value.index()] |= is_operand(name);
        }
        Values { by_name, is_used, types: if is_llvm(tree) { llvm_types(tree) } else { mlir_types::guess(tree) } }
    }

    pub fn find(&self, spelling: &str) -> Option<ValueId> {
        self.by_name.get(spelling).copied()
    }

    pub fn is_used(&self, value: ValueId) -> bool {
        self.is_used[value.index()]
    }

    pub fn types(&self, value: ValueId) -> &[String] {
        &self.types[value.index()]
    }
}

pub fn is_operand(name: &Name) -> bool {
    matches!(name.role, Role::Use | Role::Callee)
}

fn llvm_types(tree: &Tree) -> Vec<Vec<String>> {
    let mut types = vec![Vec::new(); tree.values.len()];
    let operands = tree.op_ids().filter_map(|op| tree.instruction(op)).flat_map(|it| it.operands);
    let at_uses = operands.filter_map(|operand| Some((operand.value(tree)?, operand.ty)));
    let at_definition = |value: ValueId| match tree[value].origin {
        Origin::Result(op) => Some((value, tree.result_type(op))),
        Origin::Argument(_) | Origin::Parameter(_) => None,
    };
    for (value, ty) in at_uses.chain(tree.value_ids().filter_map(at_definition)) {
        if types[value.index()].is_empty() {
            types[value.index()].extend(spelling(tree, ty));
        }
    }
    types
}

/// As it is written, since a typed pointer's spelling would be `ptr`.
fn spelling(tree: &Tree, ty: WrittenType) -> Option<String> {
    if ty.span.is_empty() { ty.id.spelling() } else { Some(tree[ty.span].to_owned()) }
}

/// The simplest constant of an LLVM type.
pub fn zero(ty: &str) -> &'static str {
    match ty {
        "i1" => "false",
        "token" => "none",
        "float" | "double" => "0.0",
        _ if ty.starts_with("ptr") || ty.ends_with('*') => "null",
        _ if ty.starts_with('i') => "0",
        _ => "zeroinitializer",
    }
}
