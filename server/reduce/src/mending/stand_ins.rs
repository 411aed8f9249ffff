//! Gives a new definition to each value that is still used, but whose own is gone.
//!
//! A parameter is best: the compiler knows nothing of it, so its users do not fold. Where a function cannot change,
//! LLVM gets a constant, and MLIR a cast from nothing, which has any type in any dialect.

use std::collections::BTreeMap;

use cyclens_edit::Patch;
use cyclens_syntax::{Name, NameKind, OpId, Origin, RegionId, Role, SymbolId, Tree, ValueId, names};

use super::Before;
use crate::code::functions::Function;
use crate::code::is_llvm;
use crate::code::layout::new_line;
use crate::code::ops::calls;
use crate::code::values::zero;

pub(super) fn parameters(before: Before, patch: &mut Patch) {
    mend(before, patch, true);
}

pub(super) fn constants(before: Before, patch: &mut Patch) {
    mend(before, patch, false);
}

fn mend(before: Before, patch: &mut Patch, may_add_parameters: bool) {
    let (tree, values) = (patch.tree, before.item.values());
    let mut orphans: BTreeMap<Option<SymbolId>, BTreeMap<ValueId, Vec<&Name>>> = BTreeMap::new();
    for name in tree.names.iter().filter(|name| name.kind == NameKind::Value) {
        let Some(value) = lost_value(before, tree, name) else { continue };
        if is_llvm(tree) && (name.role == Role::Mention || calls(tree, name.op, "@llvm.lifetime.")) {
            patch.delete(tree[name.op].span);
        } else {
            orphans.entry(tree[tree.region_of(name.op)].function).or_default().entry(value).or_default().push(name);
        }
    }
    for (symbol, orphans) in orphans {
        let function = symbol.filter(|_| may_add_parameters).and_then(|symbol| Function::read(tree, &tree[symbol]));
        let (function, mut added) = (function.filter(|it| !before.module.is_called(&it.name)), Vec::new());
        for (value, uses) in orphans {
            let guesses = values.types(value);
            let Some(ty) = guesses.get(before.type_guess).or(guesses.first()) else { continue };
            let spelling = &tree[uses[0].span];
            let stand_in = match names::number(spelling).filter(|_| is_llvm(tree)) {
                _ if is_llvm(tree) && (function.is_none() || ty == "token") => zero(ty).to_owned(),
                _ if function.is_none() => {
                    insert_cast(patch, &uses, ty);
                    continue;
                }
                number => {
                    let name = number.map_or(spelling.to_owned(), |number| format!("%in{number}"));
                    added.push((name.clone(), &**ty));
                    name
                }
            };
            uses.iter().for_each(|name| patch.replace(name.span, &stand_in));
        }
        if let Some(function) = function.filter(|_| !added.is_empty()) {
            function.set_parameters(patch, |_| false, &added);
        }
    }
}

/// The value that a name had before, if it has none now.
fn lost_value(before: Before, tree: &Tree, name: &Name) -> Option<ValueId> {
    let (old, find) = (&before.item.tree, || before.item.values().find(&tree[name.span]));
    match name.value().map(|value| tree[value].origin) {
        None => find(),
        // The parser takes an unknown name in the header of an MLIR op for a definition.
        Some(Origin::Parameter(op)) if tree.symbol_of(op).is_none() => find().filter(
            |&value| !matches!(old[value].origin, Origin::Parameter(it) if old.op_name(it) == tree.op_name(op)),
        ),
        Some(_) => None,
    }
}

/// At the start of the innermost region that holds all the uses.
fn insert_cast(patch: &mut Patch, uses: &[&Name], ty: &str) {
    let (tree, first, last) = (patch.tree, uses[0], uses[uses.len() - 1]);
    let holds_all = |&op: &OpId| tree[tree.region_of(op)].span.covers(last.span);
    let Some(user) = tree.ancestors(first.op).find(holds_all) else { return };
    let first_op = |region: RegionId| tree.ops_of(*tree.blocks_of(region).first()?).next();
    let place = tree.parent_op(user).and_then(|_| first_op(tree.region_of(user))).unwrap_or(user);
    let cast = format!("{} = builtin.unrealized_conversion_cast to {ty}{}", &tree[first.span], new_line(tree, place));
    patch.insert(tree[place].span.start, cast);
}
