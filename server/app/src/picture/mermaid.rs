//! A Mermaid flowchart, which GitHub and many other Markdown viewers draw.

use std::io::{self, Write};

use cyclens_ide::picture::{EdgeKind, Picture, Step};

use super::style::{BLUE, GREY, Look, MAX_BOX_DEPTH, ORANGE, PURPLE, caption, frame, indent, looks, visible};

/// One chart, with a box for each picture if there are several.
pub fn write(out: &mut impl Write, pictures: &[Picture]) -> io::Result<()> {
    writeln!(out, "flowchart TD")?;
    for (id, picture) in pictures.iter().enumerate() {
        if pictures.len() == 1 {
            write_picture(out, picture, id, 1)?;
        } else {
            writeln!(out, "  subgraph f{id} [\"{}\"]", escaped(&picture.label))?;
            writeln!(out, "    direction TB")?;
            write_picture(out, picture, id, 2)?;
            writeln!(out, "  end")?;
        }
    }
    for (kind, colour) in [(EdgeKind::Back, BLUE), (EdgeKind::Entry, ORANGE), (EdgeKind::Dead, GREY)] {
        let edges = pictures.iter().flat_map(|picture| &picture.edges).enumerate();
        let numbers: Vec<String> = edges.filter(|(_, edge)| edge.kind == kind).map(|(at, _)| at.to_string()).collect();
        if !numbers.is_empty() {
            writeln!(out, "  linkStyle {} stroke:{colour}", numbers.join(","))?;
        }
    }
    if pictures.iter().flat_map(|picture| &picture.nodes).any(|node| node.is_divergent) {
        writeln!(out, "  classDef divergent stroke:{PURPLE},color:{PURPLE},stroke-width:2px")?;
    }
    writeln!(out, "  classDef header stroke:{BLUE},stroke-width:2px")?;
    writeln!(out, "  classDef entry fill:{ORANGE},stroke:{ORANGE},color:#fff")?;
    writeln!(out, "  classDef unreachable fill:none,stroke:{GREY},color:{GREY},stroke-dasharray:2 3")
}

fn write_picture(out: &mut impl Write, picture: &Picture, id: usize, mut level: usize) -> io::Result<()> {
    let looks = looks(picture);
    for step in picture.walk(MAX_BOX_DEPTH) {
        match step {
            Step::Enter(cycle) => {
                let (title, line, fill) = frame(&picture.cycles[cycle], escaped);
                writeln!(out, "{}style f{id}c{cycle} stroke:{line},color:{line},fill:{fill}", indent(level))?;
                writeln!(out, "{}subgraph f{id}c{cycle} [\"{title}\"]", indent(level))?;
                level += 1;
            }
            Step::Node(index) => {
                let class = match looks[index] {
                    Look::Plain => "",
                    Look::Header => ":::header",
                    Look::Entry => ":::entry",
                    Look::Divergent => ":::divergent",
                    Look::Unreachable => ":::unreachable",
                };
                let node = &picture.nodes[index];
                let mark = if node.is_divergent { ", divergent" } else { "" };
                writeln!(out, "{}f{id}n{index}(\"{}{mark}\"){class}", indent(level), escaped(&caption(node)))?;
            }
            Step::Leave => {
                level -= 1;
                writeln!(out, "{}end", indent(level))?;
            }
        }
    }
    for edge in &picture.edges {
        let arrow = match edge.kind {
            EdgeKind::Flow => "-->",
            EdgeKind::Entry => "==>",
            EdgeKind::Back | EdgeKind::Dead | EdgeKind::Region => "-.->",
        };
        writeln!(out, "{}f{id}n{} {arrow} f{id}n{}", indent(level), edge.from, edge.to)?;
    }
    Ok(())
}

/// A label is read as Markdown, HTML and Mermaid's own directives, so all but the plainest characters become entities.
fn escaped(text: &str) -> String {
    let letters: Vec<char> = visible(text).collect();
    let names_direction = text.contains("direction");
    let is_in_word = |at: usize| letters.get(at).is_some_and(|c| c.is_alphanumeric());
    let spell = |(at, &c): (usize, &char)| {
        let is_plain = match c {
            '%' | '@' | '^' => at == 0 || letters[at - 1] == ' ',
            '_' => at > 0 && is_in_word(at - 1) && is_in_word(at + 1),
            // Mermaid takes any line that holds `direction TB` for that statement, even inside quotes.
            ' ' => !names_direction,
            _ => c.is_alphanumeric() || ".,-".contains(c),
        };
        if is_plain { c.to_string() } else { format!("#{};", u32::from(c)) }
    };
    letters.iter().enumerate().map(spell).collect()
}
