//! On a resource handle: whether its index is non-uniform, and why.

use cyclens_ir::values::resources::Resources;
use cyclens_ir::{markdown, values};

use super::section::{Cursor, Section};

pub(super) fn section(cursor: Cursor) -> Option<Section> {
    let tree = &cursor.code.tree;
    let resources = Resources::of(tree)?;
    let named = tree
        .name_at(cursor.offset)
        .and_then(|name| Some((tree[name].span, values::defining_op(tree, tree[name].value()?)?)));
    let under_cursor = tree.op_at(cursor.offset).map(|op| (tree[op].span, op));
    let (span, handle) = [named, under_cursor]
        .into_iter()
        .flatten()
        .find_map(|(span, op)| Some((span, resources.handles.iter().find(|handle| handle.op == op)?)))?;
    let name = |value| markdown::code(&values::label(tree, value));
    let markdown = match resources.path_to(handle) {
        Some(path) => {
            let step = |value| match values::defining_op(tree, value).map(|op| tree.op_name(op)) {
                _ if value == path.steps[0] => format!("{} (the marker)", name(value)),
                Some("phi") => format!("{} (phi)", name(value)),
                _ => name(value),
            };
            format!("**Non-uniform index:** {}", path.describe(step))
        }
        None if handle.has_own_flag => return None,
        None => {
            format!("**No non-uniform marker** reaches the index {} through operands.", name(handle.index))
        }
    };
    Some(Section { span, markdown })
}

#[cfg(test)]
mod tests {
    use cyclens_rules::data_flow::nonuniform_index::RULE;

    use crate::hover::hover;
    use crate::testing::{example, snapshot_and_cursor};

    #[test]
    fn a_handles_hover_shows_the_path() {
        let at_handle = |text: String| {
            let (snapshot, cursor) = snapshot_and_cursor(&text.replace("%texture", "%tex‸ture"));
            hover(&snapshot, cursor).unwrap().markdown
        };
        assert!(at_handle(example(&RULE)).contains("**Non-uniform index:** `%mine` (the marker) → `%slot` (phi)"));
        let unmarked = example(&RULE).replace("[ %mine,", "[ %lane,");
        assert!(at_handle(unmarked).contains("**No non-uniform marker** reaches the index `%slot`"));
    }
}
