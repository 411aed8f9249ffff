//! Cycles among the functions, globals and metadata of a module.

pub mod cyclic_global;
pub mod debug_scope_cycle;
pub mod kernel_recursion;
pub mod tangled_recursion;
