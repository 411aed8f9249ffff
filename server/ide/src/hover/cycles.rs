//! The cycles round a block or a loop op, and the one-line path for any other line inside them.

use cyclens_db::debug_info::{DebugInfo, SourceLocation};
use cyclens_graph::{CycleId, Node};
use cyclens_ir::code::Code;
use cyclens_ir::flow::{Flow, sorted};
use cyclens_ir::loops::{Cause, Causes, TripCount};
use cyclens_ir::nesting::{NestId, NestKind};
use cyclens_ir::{markdown, wording};
use cyclens_syntax::{BlockId, Span, line_end, line_start};

use super::debug_info::{in_brief, place_in_brief};
use super::section::{Cursor, Section};
use crate::{loop_hints, source};

/// How many levels of a deep nest are shown at its outer and at its inner end.
const OUTER_LEVELS: usize = 2;
const INNER_LEVELS: usize = 4;
/// An editor shows about a dozen lines, so lists are short.
const MOST_LISTED: usize = 3;

pub(super) fn section(cursor: Cursor) -> Option<Section> {
    let (code, tree, offset) = (cursor.code, &cursor.code.tree, cursor.offset);
    let mut writer = Writer { cursor, info: DebugInfo::new(cursor.item) };
    if let Some((name, block)) = tree.name_at(offset).and_then(|name| Some((name, tree[name].block()?))) {
        return Some(Section { span: tree[name].span, markdown: writer.about_block(block) });
    }
    let op = tree.op_at(offset).filter(|&op| tree[op].name.touches(offset));
    if let Some((op, nest)) = op.and_then(|op| Some((op, code.nest_written_as(op)?))) {
        let title = format!("**Loop** {}{}", markdown::code(tree.op_name(op)), path_if_nested(code, nest));
        return Some(Section { span: tree[op].name, markdown: format!("{title}\n\n{}", writer.levels(nest)) });
    }
    let nest = code.nest_around(tree.block_at(offset)?)?;
    let line = Span::new(line_start(&tree.text, offset as usize), line_end(&tree.text, offset as usize));
    let markdown = format!("Cycle depth {}: {}", code.nesting.nests[nest].depth, path(code, nest));
    Some(Section { span: line, markdown })
}

struct Writer<'a> {
    cursor: Cursor<'a>,
    info: DebugInfo<'a>,
}

impl Writer<'_> {
    fn about_block(&mut self, block: BlockId) -> String {
        let (code, tree) = (self.cursor.code, &self.cursor.code.tree);
        let name = markdown::code(&wording::shortened(&tree.block_reference(block)));
        let nest = code.nest_around(block);
        let standing = match nest.map(|nest| (nest, code.nesting.nests[nest].depth as usize)) {
            _ if !code.is_reachable(block) => "is unreachable".to_owned(),
            Some((nest, depth)) => format!("is in {}{}", wording::count(depth, "cycle"), path_if_nested(code, nest)),
            None => "is in no cycle".to_owned(),
        };
        let mut paragraphs = vec![format!("**Block** {name} {standing}")];
        paragraphs.extend(nest.map(|nest| self.levels(nest)));
        let cycle = nest.and_then(|nest| source::of_nest(&mut self.info, code, nest));
        let location = source::of_block(&mut self.info, code, block, cycle.as_ref());
        let mut facts = Vec::from_iter(location.map(|it| format!("Source: {}", in_brief(&it, self.cursor.links))));
        if let Some(flow) = code.flow(tree[block].region) {
            let node = tree[block].index;
            let neighbours = |nodes: &[Node]| blocks(code, flow, sorted(nodes.iter().copied()).into_iter());
            facts.extend([
                format!("Predecessors: {}", neighbours(flow.graph.predecessors(node))),
                format!("Successors: {}", neighbours(flow.graph.successors(node))),
                format!("Immediate dominator: {}", blocks(code, flow, flow.dominators().immediate(node).into_iter())),
            ]);
        }
        paragraphs.extend((!facts.is_empty()).then(|| facts.join(" · ")));
        paragraphs.join("\n\n")
    }

    fn levels(&mut self, innermost: NestId) -> String {
        let (nests, hidden) = shown_levels(self.cursor.code, innermost);
        let line = |nest: Option<NestId>| nest.map_or_else(|| format!("- … {hidden} more levels"), |it| self.level(it));
        nests.into_iter().map(line).collect::<Vec<_>>().join("\n")
    }

    /// What the loop is to its author, then its blocks.
    fn level(&mut self, nest: NestId) -> String {
        let Cursor { item, code, links, .. } = self.cursor;
        let kind = match code.nest_kind(nest) {
            NestKind::Irreducible => "**irreducible**",
            kind => kind.name(),
        };
        let what = match code.cycle(nest) {
            Some((flow, cycle)) => format!(", {}", wording::count(flow.cycles.blocks(cycle).len(), "block")),
            None => format!(": {}", title(code, nest)),
        };
        let location = source::of_nest(&mut self.info, code, nest);
        let hints = loop_hints::hints(item, code, nest).join(", ");
        let mut facts = vec![format!("- **depth {}**, {kind}{what}", code.nesting.nests[nest].depth)];
        facts.extend(location.as_ref().map(|location| in_brief(location, links)));
        facts.extend(cause(code, nest).map(str::to_owned));
        facts.extend(TripCount::of(code, nest).map(|trips| trips.to_string()));
        facts.extend((!hints.is_empty()).then(|| markdown::text(&hints)));
        let structure = code.cycle(nest).map(|(flow, cycle)| self.structure(flow, cycle, location.as_ref()));
        facts.join(" · ") + &structure.unwrap_or_default()
    }

    fn structure(&mut self, flow: &Flow, cycle: CycleId, location: Option<&SourceLocation>) -> String {
        let Cursor { code, links, .. } = self.cursor;
        let label = |node| markdown::code(&code.label(flow, node));
        let entries = wording::list_of_at_most(MOST_LISTED, flow.cycles.entries(cycle), |entry| {
            let block = Some(flow.block(&code.tree, entry)).filter(|_| !flow.cycles.is_reducible(cycle));
            let place = block.and_then(|block| source::of_block(&mut self.info, code, block, location));
            let place = place.map(|place| format!(" ({})", place_in_brief(place.place(), links)));
            label(entry) + &place.unwrap_or_default()
        });
        format!(
            "  \n  header {}; entries {entries}; latches {}; exits {}",
            label(flow.cycles.header(cycle)),
            blocks(code, flow, flow.latches(cycle).into_iter()),
            blocks(code, flow, flow.exits(cycle).into_iter()),
        )
    }
}

fn cause(code: &Code, nest: NestId) -> Option<&'static str> {
    let (flow, cycle) = code.cycle(nest).filter(|_| code.nest_kind(nest) == NestKind::Irreducible)?;
    Some(match Causes::new(&code.tree, flow).of(cycle)? {
        Cause::SuspendPoint { .. } => "from a suspend point in a loop",
        Cause::ComputedGoto(_) => "from a computed `goto`",
    })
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

fn path_if_nested(code: &Code, nest: NestId) -> String {
    code.nesting.nests[nest].parent.map(|_| format!(": {}", path(code, nest))).unwrap_or_default()
}

fn path(code: &Code, innermost: NestId) -> String {
    let (nests, hidden) = shown_levels(code, innermost);
    let step = |nest: Option<NestId>| match nest {
        Some(nest) if code.nest_kind(nest) == NestKind::Irreducible => format!("{} (irreducible)", title(code, nest)),
        Some(nest) => title(code, nest),
        None => format!("({hidden} more)"),
    };
    nests.into_iter().map(step).collect::<Vec<_>>().join(" › ")
}

fn title(code: &Code, nest: NestId) -> String {
    markdown::code(&wording::shortened(&code.nest_title(nest)))
}

fn blocks(code: &Code, flow: &Flow, nodes: impl ExactSizeIterator<Item = Node>) -> String {
    if nodes.len() == 0 {
        "none".to_owned()
    } else {
        wording::list_of_at_most(MOST_LISTED, nodes, |node| markdown::code(&code.label(flow, node)))
    }
}
