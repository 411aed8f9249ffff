//! What the analysis of one function needs from the rest of its module.

use crate::gpu::attributes::ThreadAttributes;
use crate::gpu::target::Target;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Surroundings {
    pub target: Target,
    pub is_kernel: bool,
    pub attributes: ThreadAttributes,
    /// Its `!reqd_work_group_size`.
    pub group_size: Option<[u32; 3]>,
    /// Where it names a function or an attribute group with `nodivergencesource`, ascending.
    pub no_sources: Vec<u32>,
    /// Where it calls a function that has a body, ascending. Only for the targets that LLVM has no analysis of.
    pub defined_callees: Vec<u32>,
    /// The nodes that it passes to `llvm.read_register`, each with the register that it names.
    pub registers: Vec<(u32, String)>,
}

impl Surroundings {
    pub fn new(target: Target, is_kernel: bool) -> Surroundings {
        let (attributes, group_size, no_sources, defined_callees, registers) = Default::default();
        Surroundings { target, is_kernel, attributes, group_size, no_sources, defined_callees, registers }
    }
}
