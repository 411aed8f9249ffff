//! The definition behind a name, and what else is known of it.

use cyclens_db::{Defined, Module};
use cyclens_ir::code::Code;
use cyclens_ir::locals::Local;
use cyclens_ir::types::ValueTypes;
use cyclens_ir::{markdown, wording};
use cyclens_syntax::{Language, NameKind, Origin, Span, SymbolKind, Tree, ValueId, line_end, line_start};

use super::section::{Cursor, Links, Section};
use super::{carried, debug_info};
use crate::navigation::calls::Function;
use crate::navigation::target::{Meaning, Target};

pub(super) fn section(Cursor { item, code, offset, links, .. }: Cursor) -> Option<Section> {
    let offset = attached_node(&code.tree, offset).unwrap_or(offset);
    let target = Target::at(item.snapshot, item.start + offset as usize)?;
    let paragraphs = match &target.meaning {
        Meaning::Local { code, local: Local::Value(value), .. } => about_value(target.module, code, *value),
        Meaning::Defined(defined) => about_definition(target.module, *defined, links),
        Meaning::Node(number) => {
            let text = debug_info::node_text(target.module, *number)?;
            vec![
                Some(excerpt(text, code.tree.language)),
                debug_info::source_location(item, item.text_at(target.span), links),
            ]
        }
        Meaning::Local { .. } | Meaning::Undefined { .. } => return None,
    };
    Some(Section { span: target.span, markdown: paragraphs.into_iter().flatten().collect::<Vec<_>>().join("\n\n") })
}

/// On the `!dbg` of `!dbg !7`, the offset of the node.
fn attached_node(tree: &Tree, offset: u32) -> Option<u32> {
    let next = tree.names.get(tree.names.partition_point(|name| name.span.start <= offset))?;
    let before = tree.text[..next.span.start as usize].trim_end_matches(' ');
    let kind = before.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || "._-".contains(c)).strip_suffix('!')?;
    let is_on_kind = (kind.len()..before.len()).contains(&(offset as usize)) && tree.name_at(offset).is_none();
    (next.kind == NameKind::Node && is_on_kind).then_some(next.span.start)
}

fn about_value(module: Module, code: &Code, value: ValueId) -> Vec<Option<String>> {
    let (tree, local) = (&code.tree, Local::Value(value));
    let anchor = local.anchor(tree);
    let line = Span::new(line_start(&tree.text, anchor.start as usize), line_end(&tree.text, anchor.end as usize));
    let (span, origin) = match tree[value].origin {
        Origin::Result(op) if !tree[op].has_regions => (tree[op].span, None),
        Origin::Result(_) => (line, None),
        Origin::Argument(block) => (line, Some(tree.block_reference(block))),
        Origin::Parameter(op) => {
            (line, Some(tree.symbol_of(op).map_or(tree.op_name(op), |it| tree.spelling(tree[it].name)).to_owned()))
        }
    };
    let ty = ValueTypes::at(tree, anchor.start, &module).spelling(value);
    vec![
        Some(excerpt(&tree[span], tree.language)),
        ty.map(|ty| format!("Type: {}", markdown::code(&wording::shortened(&ty)))),
        origin.map(|origin| format!("An argument of {}.", markdown::code(&wording::shortened(&origin)))),
        carried::sentence(code, value),
    ]
}

fn about_definition(module: Module, defined: Defined, links: Links) -> Vec<Option<String>> {
    let (definition, language) = (defined.definition, module.snapshot.language);
    let text = defined.item.text_at(definition.header);
    let mut paragraphs = vec![Some(excerpt(text, language))];
    match definition.kind {
        NameKind::Global | NameKind::Comdat => {
            let name = defined.bare_name();
            let name = if definition.kind == NameKind::Comdat { name[1..].trim_matches('"') } else { &name };
            paragraphs.push(cyclens_ir::demangled(name).map(|name| format!("Demangled: {}", markdown::code(&name))));
        }
        NameKind::Alias => paragraphs.push(debug_info::source_location(defined.item, defined.spelling(), links)),
        _ => {}
    }
    if definition.symbol_kind == SymbolKind::Function {
        let (function, label) = (Function::new(module, defined), |it: Defined| markdown::code(&it.label()));
        let callers = function.callers();
        paragraphs.push(Some(match callers.len() {
            0 => "No function here calls it directly.".to_owned(),
            _ => format!("Called by {}.", wording::list(callers.into_iter(), |id| label(module.definition(id)))),
        }));
        paragraphs.push(function.recursion(label).map(|ring| format!("**Recursive:** {ring}")));
    }
    paragraphs
}

/// A code block, cut where an initializer or a list would fill the screen.
fn excerpt(text: &str, language: Language) -> String {
    const LONGEST: usize = 1200;
    const MOST_LINES: usize = 12;
    let text = text.trim();
    let line_breaks = text[..text.floor_char_boundary(LONGEST)].match_indices('\n');
    let end = line_breaks.map(|(at, _)| at).nth(MOST_LINES - 1).unwrap_or(text.floor_char_boundary(LONGEST));
    let shown = format!("{}{}", text[..end].trim_end(), if end < text.len() { " …" } else { "" });
    markdown::code_block(&shown, language.name())
}

#[cfg(test)]
mod tests;
