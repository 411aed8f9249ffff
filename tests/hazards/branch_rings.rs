//! `canonicalize-loop` against `mlir-opt --canonicalize` 19.

use super::trial::{Tool, Trial};
use crate::support::loops::function_of_branches;

#[test]
fn marks_what_hangs_the_canonicalizer_in_either_order() {
    let tools = [Tool::mlir_opt(19, "--canonicalize"), Tool::mlir_opt(19, "--canonicalize=top-down=false")];
    Trial::of("canonicalize-loop", function_of_branches, &tools).assert_predicts();
}

#[test]
fn says_which_rings_hang_in_the_default_order() {
    let tools = [Tool::mlir_opt(19, "--canonicalize")];
    Trial::of("canonicalize-loop", function_of_branches, &tools).saying("never returns").assert_predicts();
}
