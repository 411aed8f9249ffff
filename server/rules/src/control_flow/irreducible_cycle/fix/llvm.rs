//! The guard in LLVM IR, where a phi tells edges apart only by the block that they come from.

use cyclens_edit::phis::{self, Phi};
use cyclens_edit::{NewBlock, Patch};
use cyclens_edit::{layout, pred_comments};
use cyclens_graph::Node;
use cyclens_ir::flow::{Edge, Flow};
use cyclens_syntax::{BlockId, Opcode, RegionId, Span, Tree, names};
use foldhash::{HashMap, HashSet};

use super::fresh_names::FreshNames;
use super::routes::{MOST_VALUES, Routes};

pub(crate) fn can_redirect(tree: &Tree, flow: &Flow, edge: Edge) -> bool {
    match tree[tree[edge.name].op].opcode {
        Opcode::Br | Opcode::Switch | Opcode::CatchRet => true,
        // The later successors are an exception's pad, or labels that the assembly jumps to.
        Opcode::Invoke | Opcode::CallBr => !flow.graph.successors(edge.from)[1..].contains(&edge.to),
        _ => false,
    }
}

pub(crate) struct Guard {
    routes: Routes,
    /// For each entry.
    phis: Vec<Vec<Phi>>,
}

/// An edge into the guard.
struct Arrival {
    /// The block that the guard's phis name.
    source: String,
    /// The block that the entries' phis named.
    from: Node,
    /// None where the selector is a condition, which may pick either entry.
    entry: Option<usize>,
    selector: String,
}

struct Writer<'a, 'b> {
    patch: &'b mut Patch<'a>,
    region: RegionId,
    entries: &'b [Node],
    names: FreshNames,
    name: String,
    arrivals: Vec<Arrival>,
    blocks: Vec<NewBlock>,
}

impl Guard {
    pub fn plan(tree: &Tree, flow: &Flow, routes: Routes) -> Option<Guard> {
        let phis = routes.entries.iter().map(|&entry| phis::of_block(tree, flow.block(tree, entry)));
        let phis: Vec<Vec<Phi>> = phis.collect::<Option<_>>()?;
        let values = phis.iter().map(Vec::len).sum::<usize>() * routes.edges.len();
        (values <= MOST_VALUES).then_some(Guard { routes, phis })
    }

    pub fn write(self, patch: &mut Patch, region: RegionId) {
        let mut names = FreshNames::new(patch.tree);
        let (name, entries) = (names.take("guard"), &self.routes.entries);
        let mut writer = Writer { patch, region, entries, names, name, arrivals: Vec::new(), blocks: Vec::new() };
        for edges in self.routes.edges.chunk_by(|(a, _), (b, _)| a.from == b.from) {
            if writer.merge_conditional(edges).is_none() {
                writer.redirect(edges);
            }
        }
        let selector = writer.names.take(&format!("{}.entry", writer.name));
        let choices = writer.incoming(|arrival| &arrival.selector);
        let mut lines = vec![format!("%{selector} = phi {} {choices}", if entries.len() == 2 { "i1" } else { "i32" })];
        let unread = writer.patch.unread_value();
        let routed: HashSet<(Node, usize)> =
            self.routes.edges.iter().map(|&(edge, entry)| (edge.from, entry)).collect();
        for (entry, phis) in self.phis.iter().enumerate() {
            lines.extend(
                phis.iter().map(|phi| writer.move_phi(phi, entry, unread, |from| routed.contains(&(from, entry)))),
            );
        }
        lines.extend(writer.dispatch(&selector));
        writer.add_block(writer.name.clone(), lines);
        writer.patch.insert_blocks(writer.header(), &writer.blocks);
    }
}

impl Writer<'_, '_> {
    fn header(&self) -> BlockId {
        self.patch.tree.blocks_of(self.region)[self.entries[self.entries.len() - 1] as usize]
    }

    fn reference(&self, node: Node) -> String {
        self.patch.tree.block_reference(self.patch.tree.blocks_of(self.region)[node as usize])
    }

    fn add_block(&mut self, name: String, lines: Vec<String>) {
        let label = pred_comments::label_like(self.patch.tree, self.header(), format!("{name}:"));
        self.blocks.push(NewBlock { label, lines });
    }

    fn arrive(&mut self, source: String, from: Node, entry: usize) {
        let selector = if self.entries.len() == 2 { (entry == 0).to_string() } else { entry.to_string() };
        self.arrivals.push(Arrival { source, from, entry: Some(entry), selector });
    }

    /// A `br` that chooses as the guard does hands its condition over, unless it has weights that would be lost.
    fn merge_conditional(&mut self, edges: &[(Edge, usize)]) -> Option<()> {
        let tree = self.patch.tree;
        let (&[(yes, 0), (no, 1)], 2) = (edges, self.entries.len()) else { return None };
        let branch = tree.instruction(tree[yes.name].op).filter(|it| it.opcode == Opcode::Br)?;
        let condition = branch.condition().filter(|_| branch.attachment("!prof").is_none())?;
        let selector = tree[condition.span].to_owned();
        self.patch.replace(condition.ty.span.to(tree[no.name].span), &format!("label %{}", self.name));
        self.arrivals.push(Arrival { source: self.reference(yes.from), from: yes.from, entry: None, selector });
        Some(())
    }

    /// One block's edges to one entry go straight to the guard; those to each other entry need a block between.
    fn redirect(&mut self, edges: &[(Edge, usize)]) {
        let mut detours: HashMap<usize, String> = HashMap::default();
        for &(edge, entry) in edges {
            let target = if entry == edges[0].1 {
                self.arrive(self.reference(edge.from), edge.from, entry);
                &self.name
            } else {
                &*detours.entry(entry).or_insert_with(|| {
                    let name = self.names.take(&format!("{}.to.{}", self.name, self.reference(edge.to)));
                    self.add_block(name.clone(), vec![format!("br label %{}", self.name)]);
                    self.arrive(format!("%{name}"), edge.from, entry);
                    name
                })
            };
            self.patch.replace(self.patch.tree[edge.name].span, &format!("%{target}"));
        }
    }

    fn incoming<'s>(&'s self, value: impl Fn(&'s Arrival) -> &'s str) -> String {
        let pair = |arrival| format!("[ {}, {} ]", value(arrival), arrival.source);
        self.arrivals.iter().map(pair).collect::<Vec<_>>().join(", ")
    }

    /// Takes a phi's entries for the routed edges, and gives the line of the guard that holds them.
    fn move_phi(&mut self, phi: &Phi, entry: usize, unread: &str, is_routed: impl Fn(Node) -> bool) -> String {
        let tree = self.patch.tree;
        let values: HashMap<Node, &str> = phi.entries.iter().map(|it| (it.from, &tree[it.value])).collect();
        let incoming = self.incoming(|arrival| {
            let value = values.get(&arrival.from).filter(|_| arrival.entry.is_none_or(|to| to == entry));
            value.copied().unwrap_or(unread)
        });
        let (op, spans) = (&tree[phi.op], phi.entry_spans());
        let result = tree.results(phi.op).next().and_then(|value| tree[value].name).map(|name| tree.spelling(name));
        // A numbered phi stays, since moving it would renumber its block.
        let can_move = result.is_some_and(|name| names::number(name).is_none() && name != "%\"\"")
            && phi.entries.iter().all(|it| is_routed(it.from))
            && tree.phrase(op.span).comments().next().is_none()
            && layout::own_lines(tree, op.span).is_some();
        if let Some(rest) = layout::rest_of_line(tree, op.span.end).filter(|_| can_move) {
            self.patch.cut(op.span);
            let before = Span { start: op.span.start, end: spans[0].start };
            return format!("{}{incoming}{}", &tree[before], &tree[Span { start: spans[spans.len() - 1].end, ..rest }]);
        }
        let name = self.names.take(&format!("{}.{}", self.name, result.unwrap_or("value")));
        if let Some(first) = phi.entries.iter().position(|it| is_routed(it.from)) {
            self.patch.replace(spans[first], &format!("[ %{name}, %{} ]", self.name));
            self.patch.delete_elements(&spans, |index| index != first && is_routed(phi.entries[index].from));
        }
        format!("%{name} = phi {} {incoming}", &tree[phi.type_span])
    }

    fn dispatch(&self, selector: &str) -> Vec<String> {
        let targets: Vec<String> = self.entries.iter().map(|&entry| self.reference(entry)).collect();
        if let [other, header] = &targets[..] {
            return vec![format!("br i1 %{selector}, label {other}, label {header}")];
        }
        let cases = targets.iter().enumerate().skip(1).map(|(index, target)| format!("  i32 {index}, label {target}"));
        [format!("switch i32 %{selector}, label {} [", targets[0])]
            .into_iter()
            .chain(cases)
            .chain(["]".into()])
            .collect()
    }
}
