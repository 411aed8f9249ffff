//! Pictures as DOT, Mermaid and JSON, for both the command line and the language server.

pub mod dot;
pub mod json;
pub mod mermaid;

use cyclens_analysis::nesting::NestKind;
use cyclens_analysis::picture::{Cycle, EdgeKind, Picture};

/// Graphviz and Mermaid lay boxes out by recursion, and no one can read more than this.
const MAX_BOX_DEPTH: u32 = 32;

// The colours of the VS Code view's light theme.
const BLUE: &str = "#1f6fd0";
const PALE_BLUE: &str = "#eef4fc";
const ORANGE: &str = "#c24e00";
const PALE_ORANGE: &str = "#fbeee5";
const GREY: &str = "#8a8a8a";

#[derive(Clone, Copy, PartialEq)]
enum Look {
    Plain,
    Header,
    Entry,
    Unreachable,
}

fn looks(picture: &Picture) -> Vec<Look> {
    let mut looks: Vec<Look> =
        picture.nodes.iter().map(|node| if node.is_reachable { Look::Plain } else { Look::Unreachable }).collect();
    for cycle in picture.cycles.iter().filter(|cycle| cycle.kind.is_some()) {
        looks[cycle.header()] = Look::Header;
    }
    for edge in picture.edges.iter().filter(|edge| edge.kind == EdgeKind::Entry) {
        looks[edge.to] = Look::Entry;
    }
    looks
}

/// A box's title, and the colours of its border and inside.
fn frame(cycle: &Cycle) -> (String, &'static str, &'static str) {
    let depth = cycle.depth;
    match cycle.kind {
        None => ("recursion".to_owned(), BLUE, PALE_BLUE),
        Some(NestKind::Irreducible) => {
            (format!("irreducible, {} entries, depth {depth}", cycle.entry_count), ORANGE, PALE_ORANGE)
        }
        Some(_) => (format!("depth {depth}"), BLUE, PALE_BLUE),
    }
}

fn indent(level: usize) -> String {
    "  ".repeat(level)
}

/// Neither format can show a control character, and SVG cannot hold one.
fn visible(text: &str) -> impl Iterator<Item = char> {
    text.chars()
        .map(|c| if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') { char::REPLACEMENT_CHARACTER } else { c })
}
