//! The place in the source behind an op, a `!dbg` or a `loc`, with the calls that it was inlined through.

use cyclens_db::debug_info::{DebugInfo, SourceFrame, SourceLocation};
use cyclens_db::{ItemRef, Module};
use cyclens_ir::{debug_locations, markdown, wording};
use cyclens_syntax::Language;
use cyclens_syntax::llvm;
use cyclens_syntax::mlir::LocationKind;

use super::section::{Cursor, Links, Section};

const MOST_SHOWN: usize = 16;

/// On an op's name.
pub(super) fn section(Cursor { item, code, offset, links, .. }: Cursor) -> Option<Section> {
    let tree = &code.tree;
    let op = tree.op_at(offset).filter(|&op| tree[op].name.touches(offset) && code.nest_of_loop(op).is_none())?;
    let location = DebugInfo::new(item).read_text(item.text_at(debug_locations::location(tree, op)?))?;
    Some(Section { span: tree[op].name, markdown: frames(&location, links) })
}

/// The whole definition of `!N` or `#locN`.
pub(super) fn node_text(module: Module<'_>, number: u32) -> Option<&str> {
    let text = module.text_from_node(number)?;
    Some(match module.snapshot.language {
        Language::Llvm | Language::Mir => &text[llvm::node_definition(text, 0)],
        Language::Mlir => LocationKind::definition(text),
    })
}

/// A list of frames, if a name in an item stands for a location.
pub(super) fn source_location<'a>(item: ItemRef<'a>, name: &'a str, links: Links) -> Option<String> {
    Some(frames(&DebugInfo::new(item).read_text(name)?, links))
}

/// Innermost first.
fn frames(location: &SourceLocation, links: Links) -> String {
    let line = |(index, frame): (usize, &SourceFrame)| {
        let function =
            frame.function.as_deref().map(|name| format!(" in {}", markdown::code(&wording::shortened(name))));
        let start = if index == 0 { "Source:" } else { "inlined at" };
        format!("{start} {}{}", link(&frame.to_string(), frame, links), function.unwrap_or_default())
    };
    let mut lines: Vec<String> = location.frames().iter().enumerate().take(MOST_SHOWN).map(line).collect();
    lines.extend((location.depth() > MOST_SHOWN).then(|| "and further".to_owned()));
    lines.join("  \n")
}

/// `a.h:4, inlined at a.c:20`, with the outermost call alone.
pub(super) fn in_brief(location: &SourceLocation, links: Links) -> String {
    let short = |frame| place_in_brief(frame, links);
    let call = location.frames()[1..].last().map(|call| format!(", inlined at {}", short(call)));
    short(location.place()) + &call.unwrap_or_default()
}

pub(super) fn place_in_brief(frame: &SourceFrame, links: Links) -> String {
    link(&frame.short(), frame, links)
}

fn link(text: &str, frame: &SourceFrame, links: Links) -> String {
    let text = markdown::code(text);
    links(frame).map_or(text.clone(), |uri| format!("[{text}](<{uri}>)"))
}
