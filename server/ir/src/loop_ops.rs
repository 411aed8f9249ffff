//! Which MLIR ops are loops, and how they carry values round.

/// Patterns for the user's loop ops, besides the well-known ones.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LoopOps(Vec<String>);

/// How a loop op's regions get their arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Carrying {
    /// Each region yields to the next, and the last to the first, as in `scf.for` and `scf.while`.
    Chained,
    /// A test and a body that both get what the body yields, as in `stablehlo.while`.
    Shared,
    /// As `Chained`, but the first value yielded says whether to go on.
    AfterCondition,
    /// Its blocks branch round a cycle of their own, and that cycle is the loop.
    Branches,
}

impl Carrying {
    /// None for an op that is not known to be a loop. Wrappers such as `omp.wsloop` and `fir.do_concurrent` are none,
    /// nor are ops such as `linalg.generic`, whose region is a function of elements.
    pub fn of(name: &str) -> Option<Carrying> {
        Some(match name.split_once('.')? {
            ("stablehlo" | "mhlo" | "lmhlo", "while")
            | ("vhlo", "while_v1")
            | ("tosa", "while_loop")
            | ("tf", "WhileRegion") => Carrying::Shared,
            ("torch", "prim.Loop") => Carrying::AfterCondition,
            ("spirv", "mlir.loop") => Carrying::Branches,
            ("scf", "for" | "while" | "parallel" | "forall")
            | ("affine", "for" | "parallel")
            | ("fir", "do_loop" | "iterate_while" | "do_concurrent.loop")
            | ("hlfir", "forall")
            | ("cuf", "kernel")
            | ("cir", "for" | "while" | "do")
            | ("omp", "loop_nest" | "canonical_loop")
            | ("acc", "loop")
            | ("emitc", "for" | "do")
            | ("sparse_tensor", "foreach" | "iterate" | "coiterate")
            | ("transform" | "pdl_interp", "foreach")
            | ("calyx", "while" | "repeat" | "static_repeat")
            | ("loopschedule", "pipeline")
            | ("sv", "for")
            | ("riscv_scf", "for" | "rof" | "while")
            | ("x86_scf", "for" | "rof")
            | ("riscv_snitch", "frep_inner" | "frep_outer") => Carrying::Chained,
            _ => return None,
        })
    }
}

impl LoopOps {
    pub fn contains(&self, name: &str) -> bool {
        Carrying::of(name).is_some() || self.0.iter().any(|pattern| fast_glob::glob_match(pattern, name))
    }
}

impl From<Vec<String>> for LoopOps {
    fn from(patterns: Vec<String>) -> LoopOps {
        LoopOps(patterns)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_matches_the_whole_name() {
        let ops = LoopOps::from(["hw.repeat", "acme.*_loop", "*.{each,until}"].map(String::from).to_vec());
        for name in ["hw.repeat", "acme.tile_loop", "acme.gpu.grid_loop", "toy.until", "stablehlo.while"] {
            assert!(ops.contains(name), "{name}");
        }
        for name in ["hw.repeated", "acme.tile_loop.yield", "omp.wsloop", "scf.forall.in_parallel", "for"] {
            assert!(!ops.contains(name), "{name}");
        }
    }
}
