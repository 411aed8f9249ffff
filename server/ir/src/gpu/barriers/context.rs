//! What the examination of a function is told.

use cyclens_syntax::{OpId, Tree};

use super::guards::Sequel;
use crate::gpu::dependences::Positions;
use crate::gpu::function;
use crate::gpu::target::Target;

/// What the rest of the module says of a function.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Context {
    /// The functions with a body that it calls, by where it names them, ascending.
    pub callees: Vec<(u32, Callee)>,
    /// Their indices, ascending.
    pub divergent_parameters: Vec<u32>,
    pub all_parameters_diverge: bool,
    /// It is read without its module, so what it calls may have any body.
    pub is_alone: bool,
    pub target: Option<Target>,
    /// The most threads that its attributes allow a work-group.
    pub most_threads: Option<u32>,
    /// What a thread may go on to when it returns.
    pub sequel: Sequel,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Callee {
    pub reaches_barrier: bool,
    pub result: Returned,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Returned {
    #[default]
    Uniform,
    LikeArguments(Positions),
    Divergent,
}

impl Context {
    /// A builtin stays one where the module defines it.
    pub(super) fn callee(&self, tree: &Tree, op: OpId) -> Option<Callee> {
        let start = tree.callee(op)?.span.start;
        let index = self.callees.binary_search_by_key(&start, |&(start, _)| start).ok()?;
        let is_call = function::builtin(tree, op).is_none() && tree.op_name(op) != "gpu.launch_func";
        is_call.then_some(self.callees[index].1)
    }
}
