//! Names that cannot simply move to a list of parameters.

use cyclens_syntax::mlir::Operation;
use cyclens_syntax::{NameKind, Origin, Tree, ValueId, names};
use foldhash::HashSet;

use super::is_llvm;

/// In LLVM the values with written numbers, which must rise. In MLIR packs such as `%r:2`, and names that an earlier
/// region has too.
pub fn irregular_values(tree: &Tree) -> Vec<ValueId> {
    let definitions = tree.names.iter().filter(|name| name.is_definition());
    let values = definitions.filter_map(|name| Some((name.value()?, &tree[name.span])));
    if is_llvm(tree) {
        return values.filter(|(_, spelling)| names::number(spelling).is_some()).map(|it| it.0).collect();
    }
    let mut seen = HashSet::default();
    let is_irregular = |&(value, spelling): &(ValueId, _)| match tree[value].origin {
        // Other items may use it.
        Origin::Result(op) if tree.parent_op(op).is_none() => false,
        _ => !seen.insert(spelling) || pack_size(tree, value).is_some(),
    };
    values.filter(is_irregular).map(|it| it.0).collect()
}

/// How often LLVM IR names a block by its number.
pub fn numbered_labels(tree: &Tree) -> usize {
    let labels = tree.names.iter().filter(|name| name.kind == NameKind::Block && is_llvm(tree));
    labels.filter(|name| names::number(&tree[name.span]).is_some()).count()
}

/// The 2 of `%r:2`.
pub fn pack_size(tree: &Tree, value: ValueId) -> Option<u32> {
    let (Origin::Result(op), Some(name)) = (tree[value].origin, tree[value].name) else { return None };
    let is_pack = tree.text[tree[name].span.end as usize..].starts_with(':');
    let count = is_pack.then(|| Operation::new(tree, op).results().find(|it| it.0 == value))??.1;
    Some(count).filter(|&count| count as usize <= tree.text.len())
}
