//! The summary of an edited function, from that of its base and that of an excerpt.

use cyclens_ir::excerpt::Excerpt;
use cyclens_ir::gpu::signs::Signs;
use cyclens_ir::types::Interface;
use cyclens_syntax::llvm::WrittenType;
use cyclens_syntax::{ModuleBrace, Span};

use super::{Definition, NodeName, Nodes, Reference, Summary};

impl Summary {
    /// The signs of a GPU are those of all the ops together, and have no places to be moved from.
    pub(crate) fn can_be_revised(&self) -> bool {
        self.signs == Signs::default()
    }

    /// `text_at` reads the edited text in full.
    pub(crate) fn revised<'a>(&self, excerpt: &Excerpt, text_at: impl Fn(Span) -> &'a str) -> Option<Summary> {
        let (tree, layout) = (&excerpt.code.tree, &excerpt.layout);
        let own = Some(Summary::unsigned(&excerpt.code)).filter(Summary::can_be_revised)?;
        let entities = own.sign_entities(&tree.text);
        let moved = |start: u32| Some(layout.moved(Span { start, end: start })?.start);
        let placed = |start: u32| layout.placed(Span { start, end: start }).start;
        let placed_node = |node: &NodeName| NodeName { start: placed(node.start), ..*node };

        let damaged = tree.ops.iter().find(|op| op.has_regions && op.damaged).map(|op| layout.placed(op.span));
        let references = merged(
            excerpt,
            [&self.references, &own.references],
            |it| it.span.start,
            |it| {
                let (span, op_name) = (layout.moved(it.span)?, layout.moved(it.op_name)?);
                Some(Reference {
                    span,
                    op_name,
                    uncertain: it.uncertain || damaged.is_some_and(|op| op.covers(span)),
                    ..*it
                })
            },
            |it| Reference { span: layout.placed(it.span), op_name: layout.placed(it.op_name), ..*it },
        )?;
        let moved_node = |node: &NodeName| Some(NodeName { start: moved(node.start)?, ..*node });
        let used = merged(excerpt, [&self.nodes.used, &own.nodes.used], |it| it.start, moved_node, placed_node)?;
        let [old_calls, new_calls] = [self, &own].map(|it| {
            it.indirect_call_starts.iter().copied().zip(it.indirect_calls.iter().copied()).collect::<Vec<_>>()
        });
        let calls = merged(
            excerpt,
            [&old_calls, &new_calls],
            |it| it.0,
            |it| Some((moved(it.0)?, it.1)),
            |it| (placed(it.0), it.1),
        )?;

        // One that is no longer made costs at most a needless second look.
        let mut assumptions = [&*self.types.assumptions, &*own.types.assumptions].concat();
        assumptions.sort();
        assumptions.dedup();
        let definition = |it: &Definition| Definition {
            name: layout.placed(it.name),
            span: layout.placed(it.span),
            header: layout.placed(it.header),
            declared: WrittenType { span: layout.placed(it.declared.span), ..it.declared },
            ..*it
        };
        let brace = |it: &ModuleBrace| ModuleBrace {
            span: layout.placed(it.span),
            opens: it.opens.map(|span| layout.placed(span)),
            ..*it
        };
        let mut summary = Summary {
            definitions: own.definitions.iter().map(definition).collect(),
            references: references.into(),
            indirect_calls: calls.iter().map(|it| it.1).collect(),
            indirect_call_starts: calls.iter().map(|it| it.0).collect(),
            module_braces: own.module_braces.iter().map(brace).collect(),
            nodes: Nodes {
                defined: own.nodes.defined.iter().map(placed_node).collect(),
                highest_used: used.iter().map(|node| node.number).max().unwrap_or(0),
                used: used.into(),
                scope_edges: own.nodes.scope_edges,
            },
            // Shapes have places too, and only the definition of a type gives any.
            types: Interface {
                assumptions: assumptions.into(),
                shapes: Some(own.types.shapes).filter(|it| it.is_empty())?,
            },
            signs: own.signs,
            signatures: own.signatures,
        };
        summary.signatures = summary.sign(entities, tree.language, text_at);
        Some(summary)
    }
}

/// The excerpt's rows from where it is checked, and the base's from everywhere else. All are in the order of the text.
fn merged<Row>(
    excerpt: &Excerpt,
    [mut old, new]: [&[Row]; 2],
    start: impl Fn(&Row) -> u32,
    moved: impl Fn(&Row) -> Option<Row>,
    placed: impl Fn(&Row) -> Row,
) -> Option<Vec<Row>> {
    let first_from = |rows: &[Row], offset: u32| rows.partition_point(|row| start(row) < offset);
    let mut rows = Vec::with_capacity(old.len() + new.len());
    for run in &excerpt.checked {
        old[..first_from(old, run.in_base.start)].iter().try_for_each(|row| moved(row).map(|row| rows.push(row)))?;
        old = &old[first_from(old, run.in_base.end)..];
        rows.extend(
            new[first_from(new, run.in_excerpt.start)..first_from(new, run.in_excerpt.end)].iter().map(&placed),
        );
    }
    old.iter().try_for_each(|row| moved(row).map(|row| rows.push(row)))?;
    Some(rows)
}
