//! What DOT and Mermaid draw alike.

use cyclens_db::debug_info::SourceLocation;
use cyclens_ide::picture::{Cycle, EdgeKind, Node, Picture};
use cyclens_ir::nesting::NestKind;

/// Graphviz and Mermaid lay boxes out by recursion, and no one can read more than this.
pub const MAX_BOX_DEPTH: u32 = 32;

// The colours of the VS Code view's light theme.
pub const BLUE: &str = "#1f6fd0";
pub const PALE_BLUE: &str = "#eef4fc";
pub const ORANGE: &str = "#c24e00";
pub const PALE_ORANGE: &str = "#fbeee5";
pub const PURPLE: &str = "#8a3ffc";
pub const PALE_PURPLE: &str = "#f4eeff";
pub const GREY: &str = "#8a8a8a";

#[derive(Clone, Copy, PartialEq)]
pub enum Look {
    Plain,
    Header,
    Entry,
    Divergent,
    Unreachable,
}

pub fn looks(picture: &Picture) -> Vec<Look> {
    let mut looks: Vec<Look> =
        picture.nodes.iter().map(|node| if node.is_reachable { Look::Plain } else { Look::Unreachable }).collect();
    for cycle in picture.cycles.iter().filter(|cycle| cycle.kind.is_some()) {
        looks[cycle.header()] = Look::Header;
    }
    for (look, _) in looks.iter_mut().zip(&picture.nodes).filter(|(_, node)| node.is_divergent && node.is_reachable) {
        *look = Look::Divergent;
    }
    for edge in picture.edges.iter().filter(|edge| edge.kind == EdgeKind::Entry) {
        looks[edge.to] = Look::Entry;
    }
    looks
}

/// A box's title with its place, and the colours of its border and inside.
pub fn frame(cycle: &Cycle, escaped: fn(&str) -> String) -> (String, &'static str, &'static str) {
    let title = format!("depth {}{}", cycle.depth, if cycle.has_divergent_exit { ", divergent exit" } else { "" });
    let (title, line, fill) = match cycle.kind {
        None => match cycle.kind_name() {
            "recursive" => ("recursion".to_owned(), BLUE, PALE_BLUE),
            verdict @ "loops" => (verdict.to_owned(), ORANGE, PALE_ORANGE),
            verdict => (verdict.to_owned(), BLUE, PALE_BLUE),
        },
        Some(NestKind::Irreducible) => {
            (format!("irreducible, {} entries, {title}", cycle.entry_count), ORANGE, PALE_ORANGE)
        }
        Some(_) if cycle.has_divergent_exit => (title, PURPLE, PALE_PURPLE),
        Some(_) => (title, BLUE, PALE_BLUE),
    };
    (title + &escaped(&place(&cycle.source)), line, fill)
}

/// A node's label with its place.
pub fn caption(node: &Node) -> String {
    node.label.clone() + &place(&node.source)
}

/// What a caption ends with where there is debug information: ` · walk.c:12`.
fn place(source: &Option<SourceLocation>) -> String {
    source.as_ref().map(|source| format!(" · {}", source.place().short())).unwrap_or_default()
}

pub fn indent(level: usize) -> String {
    "  ".repeat(level)
}

/// Neither format can show a control character, and SVG cannot hold one.
pub fn visible(text: &str) -> impl Iterator<Item = char> {
    text.chars()
        .map(|c| if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') { char::REPLACEMENT_CHARACTER } else { c })
}
