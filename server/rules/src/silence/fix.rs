//! Writes the `cyclens: allow` comment that silences a finding.

use cyclens_db::Severity;
use cyclens_edit::TextEdit;
use cyclens_edit::layout;
use cyclens_syntax::{DirectiveKind, Language, Span, Tree, line_end};

use crate::fix::{Fix, Site};

pub(crate) fn offer<'a>(site: &Site<'a>) -> Vec<Fix<'a>> {
    let (tree, code) = (&site.code.tree, site.diagnostic.rule.code);
    // Outside its body, a machine function is YAML.
    let outer_marker = |language: Language| if language.is_machine_level() { "#" } else { language.comment_marker() };
    let comment = |marker| format!("{marker} cyclens: allow({code})");
    let mut fixes = Vec::new();
    if let Some((what, start, indentation)) = target(tree, site.span.start) {
        let comment =
            comment(if what == "block" { tree.language.comment_marker() } else { outer_marker(tree.language) });
        // A comment before all code speaks for the whole file.
        let is_first = site.item.index == 0 && tree.ops.first().is_none_or(|op| start <= op.span.start);
        let end_of_line = line_end(&tree.text, start as usize) as u32;
        let (offset, text) = match (trailing_codes(tree, Span { start, end: end_of_line }), is_first) {
            (Some(codes), _) => (codes.end, format!(", {code}")),
            (None, true) => (end_of_line, format!(" {comment}")),
            (None, false) => (start, format!("{comment}{}{indentation}", layout::line_break(&tree.text))),
        };
        let edit = TextEdit { range: site.item.range(Span { start: offset, end: offset }), text };
        fixes.push(site.edit(format!("Silence {code} for this {what}"), edit));
    }
    if site.diagnostic.rule.severity != Severity::Error {
        let first = site.item.snapshot.item(0);
        let start = first.text.len() - first.text.trim_start_matches('\u{feff}').len();
        let edit = TextEdit {
            range: start..start,
            text: comment(outer_marker(first.snapshot.language)) + layout::line_break(&first.text),
        };
        fixes.push(site.edit(format!("Silence {code} for this file"), edit));
    }
    fixes
}

/// The innermost block, function or global round an offset that begins a line: what it is, its start, its indentation.
fn target(tree: &Tree, offset: u32) -> Option<(&'static str, u32, &str)> {
    let block = tree.block_at(offset).filter(|&block| tree[block].span.touches(offset));
    let ops = tree.op_at(offset).into_iter().flat_map(|op| tree.ancestors(op));
    let round_ops = ops.flat_map(|op| {
        let is_entity = tree.parent_op(op).is_none() || tree.symbol_of(op).is_some();
        let what = if tree[op].has_regions && tree.symbol_of(op).is_some() { "function" } else { "definition" };
        let block = tree.parent_op(op).map(|_| ("block", tree[tree[op].block].span.start));
        is_entity.then_some((what, tree[op].span.start)).into_iter().chain(block)
    });
    let candidates = round_ops.chain(block.map(|block| ("block", tree[block].span.start)));
    let on_own_line =
        candidates.filter_map(|(what, start)| Some((what, start, layout::indentation(&tree.text, start)?)));
    on_own_line.min_by_key(|&(_, start, _)| std::cmp::Reverse(start))
}

/// The codes that a comment at the end of a line already allows.
fn trailing_codes(tree: &Tree, line: Span) -> Option<Span> {
    tree.directives.iter().find_map(|directive| match directive.kind {
        DirectiveKind::Allow { codes, trailing: true } if line.covers(directive.span) => Some(codes),
        _ => None,
    })
}

#[cfg(test)]
mod tests {
    use crate::testing::fixes::check;

    #[test]
    fn a_rule_is_silenced_for_the_nearest_block_or_for_the_file() {
        check(
            "Silence endless-cycle for this block",
            "
 module {
   func.func @f() {
     cf.br ^spin
+  // cyclens: allow(endless-cycle)
   ^spin:
     cf.br ^spin
   }
 }",
        );
        check(
            "Silence endless-cycle for this block",
            "
 define void @f() {
   br label %spin
-spin: ; cyclens: allow(self-reference)
+spin: ; cyclens: allow(self-reference, endless-cycle)
   br label %spin
 }",
        );
        check(
            "Silence cyclic-global for this file",
            "
+; cyclens: allow(cyclic-global)
 @g = global ptr @g",
        );
    }

    #[test]
    fn the_first_definition_is_silenced_without_the_rest_of_the_file() {
        check(
            "Silence cyclic-global for this definition",
            "
-@g = global ptr @g
+@g = global ptr @g ; cyclens: allow(cyclic-global)
 @h = global ptr @h",
        );
    }
}
