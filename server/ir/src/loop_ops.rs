//! Which MLIR ops are loops.

/// The user's loop ops, besides those of `scf` and `affine`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LoopOps(Vec<String>);

impl LoopOps {
    pub fn contains(&self, name: &str) -> bool {
        matches!(name, "scf.for" | "scf.while" | "scf.parallel" | "scf.forall" | "affine.for" | "affine.parallel")
            || self.0.iter().any(|op| op == name)
    }
}

impl From<Vec<String>> for LoopOps {
    fn from(names: Vec<String>) -> LoopOps {
        LoopOps(names)
    }
}
