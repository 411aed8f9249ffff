//! Deletes a dead cycle of values, and the dead values that use them.

use cyclens_syntax::{OpId, Role, Span, ValueId};
use foldhash::HashSet;

use super::arguments::Arguments;
use super::{Fix, Site};
use crate::rules::dead_value_cycle::DeadValues;
use crate::values::{self, branches};
use crate::wording;

pub(super) fn offer<'a>(site: &Site<'a>) -> Option<Fix<'a>> {
    let tree = &site.code.tree;
    site.changeable_block()?;
    let dead = DeadValues::of(&site.code)?;
    let listed = dead.with_users(&dead.cycles().find(|it| values::anchor(tree, it.values[0]) == site.span)?);
    let going: HashSet<ValueId> = listed.iter().copied().collect();
    let ops: HashSet<OpId> = listed.iter().filter_map(|&value| values::defining_op(tree, value)).collect();
    let mut mentions: Vec<Span> = Vec::new();
    for name in tree.names.iter().filter(|name| name.value().is_some_and(|value| going.contains(&value))) {
        if name.role == Role::Mention {
            mentions.push(name.span);
        } else if !name.is_definition() && !ops.contains(&name.op) {
            // An op whose result has no name is no value's definition, and would be left with a lost operand.
            branches::condition_count(tree, name.op)?;
        }
    }
    let arguments = Arguments::plan(tree, &going)?;
    let noun = if listed.len() == 1 { "value" } else { "values" };
    let title = format!("Delete the dead {noun} {}", wording::list(listed.iter(), |&value| values::label(tree, value)));
    Some(site.patch(title, move |patch| {
        ops.iter().for_each(|&op| patch.delete(patch.tree[op].span));
        arguments.write(patch);
        patch.forget(&mentions);
    }))
}
