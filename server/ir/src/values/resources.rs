//! HLSL's resource handles, and the `NonUniformResourceIndex` markers that reach their indices.

use cyclens_syntax::llvm::{Operand, Type};
use cyclens_syntax::{OpId, Opcode, Span, Tree, ValueId};

use super::{Dependence, ValueGraph, edges_of};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    DirectX,
    SpirV,
}

/// A call that picks one of several resources by an index that is no constant.
pub struct Handle {
    pub op: OpId,
    pub target: Target,
    pub index: ValueId,
    /// The index where the call names it.
    pub index_span: Span,
    /// The older form of the call, which says itself whether its index is uniform.
    pub has_own_flag: bool,
}

pub struct Resources {
    pub handles: Vec<Handle>,
    /// The results of `nonuniformindex`.
    pub markers: Vec<(ValueId, Target)>,
    /// Every operand of every instruction, phis included. Nothing leads from a store to a load.
    pub values: ValueGraph,
    from_markers: Vec<Option<Dependence>>,
}

/// The values from a marker to an index, with the start of a long path left out.
pub struct Path {
    pub steps: Vec<ValueId>,
    /// Some are missing after the first.
    is_cut: bool,
}

impl Path {
    pub fn describe(&self, name: impl Fn(ValueId) -> String) -> String {
        let mut names: Vec<String> = self.steps.iter().map(|&step| name(step)).collect();
        if self.is_cut {
            names.insert(1, "…".into());
        }
        names.join(" → ")
    }
}

impl Resources {
    /// None, at the cost of a look at each callee, for an item that has nothing to do with resources.
    pub fn of(tree: &Tree) -> Option<Resources> {
        if !tree.language.has_llvm_globals() || !tree.has_code() {
            return None;
        }
        let (mut handles, mut markers) = (Vec::new(), Vec::new());
        for (op, (target, intrinsic)) in
            tree.ops_with(Opcode::is_call).filter_map(|op| Some((op, intrinsic(tree, op)?)))
        {
            if intrinsic == "nonuniformindex" {
                markers.extend(tree.results(op).map(|marker| (marker, target)));
            } else if let Some(call) = tree.instruction(op).and_then(|instruction| instruction.call()) {
                handles.extend(handle(tree, op, target, intrinsic, call.arguments));
            }
        }
        if handles.is_empty() && markers.is_empty() {
            return None;
        }
        let edges = tree.op_ids().filter(|&op| !tree[op].damaged).flat_map(|op| edges_of(tree, op));
        let values = ValueGraph::new(tree, &edges.collect::<Vec<_>>());
        let from_markers = values.dependences(markers.iter().filter_map(|&(marker, _)| values.node(marker)));
        Some(Resources { handles, markers, values, from_markers })
    }

    /// A shortest path from a marker to a handle's index.
    pub fn path_to(&self, handle: &Handle) -> Option<Path> {
        const LONGEST: usize = 12;
        let index = self.values.node(handle.index)?;
        let marker = self.from_markers[index as usize]?.source;
        let mut backwards = std::iter::successors(Some(index), |&node| self.from_markers[node as usize]?.through);
        let mut steps: Vec<_> = backwards.by_ref().take_while(|&node| node != marker).take(LONGEST).collect();
        let is_cut = backwards.next().is_some_and(|node| node != marker);
        steps.push(marker);
        Some(Path { steps: steps.into_iter().rev().map(|node| self.values.value(node)).collect(), is_cut })
    }
}

/// The target and the name of the intrinsic on resources that an op calls, if it does.
#[inline]
pub fn intrinsic(tree: &Tree, op: OpId) -> Option<(Target, &str)> {
    let callee = (tree[op].opcode.is_call() && !tree[op].damaged).then(|| tree.callee(op))??;
    let name = tree[callee.span].trim_start_matches(['@', '"']).strip_prefix("llvm.")?.trim_end_matches('"');
    let (target, rest) = match [name.strip_prefix("dx.resource."), name.strip_prefix("spv.resource.")] {
        [Some(rest), _] => (Target::DirectX, rest),
        [_, rest] => (Target::SpirV, rest?),
    };
    Some((target, rest.split('.').next().unwrap_or(rest)))
}

fn handle(tree: &Tree, op: OpId, target: Target, intrinsic: &str, arguments: &[Operand]) -> Option<Handle> {
    let (index, has_own_flag) = match (intrinsic, arguments) {
        // The index into a binding of one resource can only be zero.
        ("handlefrombinding" | "handlefromimplicitbinding", [_, _, size, index, rest @ ..])
            if size.integer(&tree.text) != Some(1) =>
        {
            (index, rest.first().is_some_and(|flag| flag.ty.id == Type::I1))
        }
        ("handlefromheap", [index, ..]) => (index, false),
        _ => return None,
    };
    Some(Handle { op, target, index: index.value(tree)?, index_span: index.span, has_own_flag })
}
