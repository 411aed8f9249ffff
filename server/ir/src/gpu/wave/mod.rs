//! LLVM 22's uniformity analysis: what may differ between the threads of a wave.

mod amdgpu;
mod analysis;
mod surroundings;

pub use analysis::analyse;
pub use surroundings::Surroundings;
