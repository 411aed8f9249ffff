//! The cycles round a block or a loop op, and the one-line path for any other line inside them.

use cyclens_graph::Node;
use cyclens_ir::code::Code;
use cyclens_ir::flow::{Flow, sorted};
use cyclens_ir::nesting::{NestId, NestKind};
use cyclens_ir::{markdown, wording};
use cyclens_syntax::{BlockId, Span, line_end, line_start};

use super::section::{Cursor, Section};

/// How many levels of a deep nest are shown at its outer and at its inner end.
const OUTER_LEVELS: usize = 2;
const INNER_LEVELS: usize = 4;

pub(super) fn section(Cursor { code, offset, .. }: Cursor) -> Option<Section> {
    let tree = &code.tree;
    if let Some((name, block)) = tree.name_at(offset).and_then(|name| Some((name, tree[name].block()?))) {
        return Some(Section { span: tree[name].span, markdown: about_block(code, block) });
    }
    let op = tree.op_at(offset).filter(|&op| tree[op].name.touches(offset));
    if let Some((op, nest)) = op.and_then(|op| Some((op, code.nest_of_loop(op)?))) {
        let title = format!("**Loop** {}", markdown::code(tree.op_name(op)));
        return Some(Section { span: tree[op].name, markdown: format!("{title}\n\n{}", levels(code, nest)) });
    }
    let nest = code.nest_around(tree.block_at(offset)?)?;
    let line = Span::new(line_start(&tree.text, offset as usize), line_end(&tree.text, offset as usize));
    Some(Section { span: line, markdown: path(code, nest) })
}

fn about_block(code: &Code, block: BlockId) -> String {
    let tree = &code.tree;
    let name = markdown::code(&wording::shortened(&tree.block_reference(block)));
    let nest = code.nest_around(block);
    let roles = match nest {
        _ if !code.is_reachable(block) => "is unreachable".to_owned(),
        Some(nest) => format!("is in {}", wording::count(code.nesting.nests[nest].depth as usize, "cycle")),
        None => "is in no cycle".to_owned(),
    };
    let mut paragraphs = vec![format!("**Block** {name} {roles}")];
    paragraphs.extend(nest.map(|nest| levels(code, nest)));
    if let Some(flow) = code.flow(tree[block].region) {
        let node = tree[block].index;
        let neighbours = |nodes: &[Node]| blocks(code, flow, sorted(nodes.iter().copied()).into_iter());
        paragraphs.push(format!(
            "Predecessors: {}  \nSuccessors: {}  \nImmediate dominator: {}",
            neighbours(flow.graph.predecessors(node)),
            neighbours(flow.graph.successors(node)),
            blocks(code, flow, flow.dominators().immediate(node).into_iter()),
        ));
    }
    paragraphs.join("\n\n")
}

/// The nests round `innermost`, outermost first, with None for those that a deep nest leaves out.
fn shown_levels(code: &Code, innermost: NestId) -> (Vec<Option<NestId>>, usize) {
    let mut nests: Vec<Option<NestId>> = code.nesting.outwards(Some(innermost)).map(Some).collect();
    nests.reverse();
    let hidden = nests.len().saturating_sub(OUTER_LEVELS + INNER_LEVELS);
    if hidden > 1 {
        nests.splice(OUTER_LEVELS..OUTER_LEVELS + hidden, [None]);
    }
    (nests, hidden)
}

fn levels(code: &Code, innermost: NestId) -> String {
    let (nests, hidden) = shown_levels(code, innermost);
    let line =
        |nest: Option<NestId>| nest.map_or_else(|| format!("- … {hidden} more levels"), |nest| level(code, nest));
    nests.into_iter().map(line).collect::<Vec<_>>().join("\n")
}

fn level(code: &Code, nest: NestId) -> String {
    let kind = match code.nest_kind(nest) {
        NestKind::Irreducible => "**irreducible**",
        kind => kind.name(),
    };
    let start = format!("- **depth {}**, {kind}", code.nesting.nests[nest].depth);
    let Some((flow, cycle)) = code.cycle(nest) else { return format!("{start}: {}", title(code, nest)) };
    format!(
        "{start}, {}: header {}; entries {}; latches {}; exits {}",
        wording::count(flow.cycles.blocks(cycle).len(), "block"),
        title(code, nest),
        blocks(code, flow, flow.cycles.entries(cycle)),
        blocks(code, flow, flow.latches(cycle).into_iter()),
        blocks(code, flow, flow.exits(cycle).into_iter()),
    )
}

fn path(code: &Code, innermost: NestId) -> String {
    let (nests, hidden) = shown_levels(code, innermost);
    let step = |nest: Option<NestId>| match nest {
        Some(nest) if code.nest_kind(nest) == NestKind::Irreducible => format!("{} (irreducible)", title(code, nest)),
        Some(nest) => title(code, nest),
        None => format!("({hidden} more)"),
    };
    let steps: Vec<String> = nests.into_iter().map(step).collect();
    format!("Cycle depth {}: {}", code.nesting.nests[innermost].depth, steps.join(" › "))
}

fn title(code: &Code, nest: NestId) -> String {
    markdown::code(&wording::shortened(&code.nest_title(nest)))
}

fn blocks(code: &Code, flow: &Flow, nodes: impl ExactSizeIterator<Item = Node>) -> String {
    if nodes.len() == 0 {
        "none".to_owned()
    } else {
        wording::list(nodes, |node| markdown::code(&code.label(flow, node)))
    }
}
