//! `orphaned-loop` against `mlir-opt --canonicalize` 19 and 22.

use super::trial::{Tool, Trial};
use crate::support::loops::guarded_loop;

#[test]
fn marks_what_hangs_or_crashes_the_canonicalizer() {
    let tools = [Tool::mlir_opt(22, "--canonicalize"), Tool::mlir_opt(19, "--canonicalize")];
    Trial::of("orphaned-loop", guarded_loop, &tools).assert_predicts();
}
