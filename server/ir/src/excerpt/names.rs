//! The statements that names and numbers tie to those of a draft.

use cyclens_syntax::names::{self, Key};
use cyclens_syntax::{Name, NameId, NameKind, OpId, Opcode, Origin, Role, Span, Tree};
use foldhash::HashSet;

use super::base::{defining_region, has_doubtful_names, has_hidden_blocks, is_local, key_of, uses_numbers};
use super::draft::Draft;
use super::selection::{Interest, Selection};
use crate::locals::{Local, local_key, names_in};

/// Keeps what the check of each checked statement reads: every definition that one of its names may mean, and for a
/// phi the op before it and the branches to its block.
pub(super) fn keep_definitions(draft: &Draft, selection: &mut Selection) {
    let (base, tree, mut last_with_phi) = (draft.base, &draft.tree, None);
    let may_be_use = |name: &&Name| !name.is_definition() || defining_region(tree, name).is_none();
    for kept in draft.with_interest(Interest::Checked) {
        for name in locals_in(tree, kept.span).map(|id| &tree[id]).filter(may_be_use) {
            // The jump tables of a machine function stand before its body.
            let body = tree.language.is_machine_level().then(|| tree.regions_of(name.op).next()).flatten();
            let regions = tree.ancestors(name.op).map(|op| tree.region_of(op)).chain(body);
            for region in regions.filter_map(|region| draft.region_in_base(region)) {
                let definitions = base.definitions(key_of(tree, name), region);
                definitions.for_each(|definition| selection.keep_at(definition.span.start, Interest::Context));
            }
        }
        for phi in tree.ops[draft.ops_in(kept.span)].iter().filter(|op| op.opcode == Opcode::Phi) {
            selection.keep(kept.index.saturating_sub(1), Interest::Context);
            if let Some(label) = tree[phi.block].label.filter(|_| last_with_phi.replace(phi.block) != Some(phi.block)) {
                let named = base.occurrences(key_of(tree, &tree[label]), whole(draft));
                let branches = named.filter(|name| name.role == Role::Successor);
                branches.for_each(|branch| selection.keep_at(branch.span.start, Interest::Context));
            }
        }
    }
}

fn locals_in(tree: &Tree, span: Span) -> impl Iterator<Item = NameId> {
    names_in(tree, span).filter(|&id| is_local(tree, &tree[id]))
}

fn whole(draft: &Draft) -> Span {
    Span::new(0, draft.base.code.tree.text.len())
}

/// Checks every statement that has the name of a definition which has come, gone or changed. None if the meaning of
/// some name may rest on what is left out.
pub(super) fn follow_definitions(draft: &Draft, selection: &mut Selection) -> Option<()> {
    let (base, old, new) = (draft.base, &draft.base.code.tree, &draft.tree);
    let is_unsettled = base.hides_numbers && (has_hidden_blocks(new) || uses_numbers(new));
    if is_unsettled || has_doubtful_names(new) || new.language.has_dialects() && has_doubtful_use(draft) {
        return None;
    }
    let mut affect = |key: Key, scope: Span| {
        for name in base.occurrences(key, scope) {
            selection.keep_at(name.span.start, Interest::Affected);
        }
    };
    let mut unchanged = Vec::new();
    for id in draft.with_interest(Interest::Changed).flat_map(|kept| base.names(kept.index)) {
        let name = &old[id];
        if is_local(old, name) && name.is_definition() {
            let own = draft.layout.byte_in_excerpt(name.span.start).and_then(|start| new.name_at(start));
            match own.filter(|&own| is_same_definition(draft, name, &new[own])) {
                Some(own) => unchanged.push(own),
                None => affect(key_of(old, name), old_scope(old, name)),
            }
        }
    }
    let changed = draft.with_interest(Interest::Changed).flat_map(|kept| locals_in(new, kept.span));
    let written: Vec<NameId> = changed.filter(|&id| new[id].is_definition()).collect();
    for name in written.iter().filter(|id| unchanged.binary_search(id).is_err()).map(|&id| &new[id]) {
        affect(key_of(new, name), new_scope(draft, name));
    }
    if new.language.numbers_locals() {
        let hidden = hidden_numbers(new);
        hidden.iter().for_each(|(_, number)| affect(local_key(&number.to_string(), new.language), whole(draft)));
        let written = written.iter().filter_map(|&id| Some((new[id].span.start, names::number(new.spelling(id))?)));
        written.chain(hidden).for_each(|(offset, number)| follow_number(draft, selection, offset, number));
    }
    Some(())
}

/// Whether it matters to no other statement that one definition stands for the other.
fn is_same_definition(draft: &Draft, before: &Name, now: &Name) -> bool {
    let (old, new) = (&draft.base.code.tree, &draft.tree);
    let is_in_same_region = match (defining_region(old, before), defining_region(new, now)) {
        (Some(a), Some(b)) => draft.is_same_region(a, b),
        (a, b) => a.is_none() && b.is_none(),
    };
    let is_same_result = |a: OpId, b: OpId| {
        let (was, is) = (old.result_type(a).id, new.result_type(b).id);
        // Nothing is said of a value whose type is not known. That of `extractvalue` is worked out later.
        old.op_name(a) == new.op_name(b) && (was == is || !is.is_known()) && new[b].opcode != Opcode::ExtractValue
    };
    let is_same_kind = match (Local::of(before), Local::of(now)) {
        (Some(Local::Value(a)), Some(Local::Value(b))) => match (old[a].origin, new[b].origin) {
            (Origin::Result(a), Origin::Result(b)) => is_same_result(a, b),
            (Origin::Argument(a), Origin::Argument(b)) => draft.block_in_base(b) == Some(a),
            (Origin::Parameter(a), Origin::Parameter(b)) => {
                let regions = new.regions_of(b).map(|region| draft.region_in_base(region));
                old[a].has_regions && regions.eq(old.regions_of(a).map(Some))
            }
            _ => false,
        },
        (Some(Local::Block(a)), Some(Local::Block(b))) => {
            let header = |tree: &Tree, block| Span { end: tree.label_end(block), ..tree[block].span };
            (old[a].index == 0) == (new[b].index == 0) && old[header(old, a)] == new[header(new, b)]
        }
        _ => false,
    };
    now.is_definition() && old[before.span] == new[now.span] && is_in_same_region && is_same_kind
}

/// Where a definition of the base can be named.
fn old_scope(tree: &Tree, definition: &Name) -> Span {
    match defining_region(tree, definition) {
        None if tree[definition.op].has_regions => tree[definition.op].span,
        region => {
            let region = &tree[region.unwrap_or(tree.region_of(definition.op))];
            let is_nested = region.parent.is_some_and(|op| tree.parent_op(op).is_some());
            if is_nested { region.span } else { Span::new(0, tree.text.len()) }
        }
    }
}

/// The part of the base in which a definition of the draft can be named. All of a new region is in the draft.
fn new_scope(draft: &Draft, definition: &Name) -> Span {
    let (old, new) = (&draft.base.code.tree, &draft.tree);
    match defining_region(new, definition) {
        None if new[definition.op].has_regions => {
            let holders = new.regions_of(definition.op).filter_map(|it| old[draft.region_in_base(it)?].parent);
            holders.map(|op| old[op].span).reduce(Span::to).unwrap_or_default()
        }
        region => {
            let region = region.unwrap_or(new.region_of(definition.op));
            let is_nested = new[region].parent.is_some_and(|op| new.parent_op(op).is_some());
            if is_nested {
                draft.region_in_base(region).map(|it| old[it].span).unwrap_or_default()
            } else {
                whole(draft)
            }
        }
    }
}

/// An MLIR value with no definition is excused by a parameter with its stem, or by an earlier guess at its name. The
/// draft may lack the first, and have the second only because it lacks a definition.
fn has_doubtful_use(draft: &Draft) -> bool {
    let tree = &draft.tree;
    let unbound = tree.names.iter().filter(|name| name.kind == NameKind::Value && name.value().is_none());
    let (checked, context): (Vec<&Name>, Vec<&Name>) = unbound
        .filter(|name| name.uncertain || tree[name.span].contains('.'))
        .partition(|name| draft.statement_at(name.span.start).is_checked());
    let guessed: HashSet<&str> = context.iter().map(|name| &tree[name.span]).collect();
    checked.iter().any(|name| tree[name.span].contains('.') || guessed.contains(&tree[name.span]))
}

/// The place and the number of each LLVM result and block that takes one without showing it. The entry's is settled.
fn hidden_numbers(tree: &Tree) -> Vec<(u32, u32)> {
    let results = tree.values.iter().filter_map(|value| match value.origin {
        Origin::Result(op) => Some((tree[op].span.start, value.number?)),
        _ => None,
    });
    let blocks = tree.blocks.iter().filter(|block| block.index > 0);
    results.chain(blocks.filter_map(|block| Some((block.span.start, block.number?)))).collect()
}

/// A number must be above the one before it, and makes too low all later ones that are not above it.
fn follow_number(draft: &Draft, selection: &mut Selection, offset: u32, number: u32) {
    let (numbers, here) = (&draft.base.numbers, draft.statement_at(offset).index);
    let (before, after) = numbers.split_at(numbers.partition_point(|&(statement, _)| statement < here));
    let is_changed = |statement| {
        let kept = draft.statements.binary_search_by_key(&statement, |kept| kept.index);
        kept.is_ok_and(|index| draft.statements[index].interest == Interest::Changed)
    };
    if let Some(&(previous, _)) = before.iter().rfind(|&&(statement, _)| !is_changed(statement)) {
        selection.keep(previous, Interest::Context);
    }
    for &(statement, _) in after.iter().take_while(|&&(_, later)| later <= number) {
        selection.keep(statement, Interest::Checked);
    }
}
