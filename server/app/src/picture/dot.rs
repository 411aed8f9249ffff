//! Graphviz's DOT. Nodes have ids of our own, so a user's names appear only inside quoted labels.

use std::io::{self, Write};

use cyclens_ide::picture::{EdgeKind, Picture, Step};

use super::style::{BLUE, GREY, Look, MAX_BOX_DEPTH, ORANGE, PURPLE, caption, frame, indent, looks, visible};

/// One graph, with a box for each picture if there are several.
pub fn write(out: &mut impl Write, pictures: &[Picture]) -> io::Result<()> {
    let only = pictures.first().filter(|_| pictures.len() == 1);
    writeln!(out, "digraph \"{}\" {{", escaped(only.map_or("functions", |picture| &picture.label)))?;
    writeln!(out, "  graph [fontname=\"sans-serif\" fontsize=11 labeljust=l labelloc=t ranksep=0.35];")?;
    writeln!(out, "  node [shape=box style=\"rounded,filled\" fillcolor=white fontname=monospace fontsize=10];")?;
    for (id, picture) in pictures.iter().enumerate() {
        if only.is_some() {
            write_picture(out, picture, id, 1)?;
        } else {
            writeln!(out, "  subgraph cluster_f{id} {{")?;
            write_picture(out, picture, id, 2)?;
            writeln!(out, "  }}")?;
        }
    }
    writeln!(out, "}}")
}

fn write_picture(out: &mut impl Write, picture: &Picture, id: usize, mut level: usize) -> io::Result<()> {
    writeln!(out, "{}label=\"{}\";", indent(level), escaped(&picture.label))?;
    let looks = looks(picture);
    for step in picture.walk(MAX_BOX_DEPTH) {
        match step {
            Step::Enter(cycle) => {
                let (title, line, fill) = frame(&picture.cycles[cycle], escaped);
                writeln!(out, "{}subgraph cluster_f{id}c{cycle} {{", indent(level))?;
                level += 1;
                let colours = format!("color=\"{line}\" fontcolor=\"{line}\" fillcolor=\"{fill}\"");
                writeln!(out, "{}graph [label=\"{title}\" style=\"rounded,filled\" {colours}];", indent(level))?;
            }
            Step::Node(index) => {
                let node = &picture.nodes[index];
                let mark = if node.is_divergent { "\\ndivergent" } else { "" };
                let label = format!("{}\\n{}{mark}", escaped(&caption(node)), escaped(&node.detail));
                writeln!(out, "{}f{id}n{index} [label=\"{label}\"{}];", indent(level), node_style(looks[index]))?;
            }
            Step::Leave => {
                level -= 1;
                writeln!(out, "{}}}", indent(level))?;
            }
        }
    }
    for edge in &picture.edges {
        writeln!(out, "{}f{id}n{} -> f{id}n{}{};", indent(level), edge.from, edge.to, edge_style(edge.kind))?;
    }
    Ok(())
}

fn node_style(look: Look) -> String {
    match look {
        Look::Plain => String::new(),
        Look::Header => format!(" color=\"{BLUE}\" penwidth=2"),
        Look::Entry => format!(" color=\"{ORANGE}\" fillcolor=\"{ORANGE}\" fontcolor=white"),
        Look::Divergent => format!(" color=\"{PURPLE}\" fontcolor=\"{PURPLE}\" penwidth=2"),
        Look::Unreachable => format!(" color=\"{GREY}\" fontcolor=\"{GREY}\" style=\"rounded,dotted\""),
    }
}

fn edge_style(kind: EdgeKind) -> String {
    match kind {
        EdgeKind::Flow => String::new(),
        EdgeKind::Back => format!(" [color=\"{BLUE}\" style=dashed]"),
        EdgeKind::Entry => format!(" [color=\"{ORANGE}\" penwidth=2.5]"),
        EdgeKind::Dead => format!(" [color=\"{GREY}\" style=dotted]"),
        EdgeKind::Region => " [style=dotted]".to_owned(),
    }
}

/// Graphviz reads both backslash escapes and HTML entities in a label.
fn escaped(text: &str) -> String {
    visible(text).collect::<String>().replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}
