//! What kind of tool it is, going by the options that it offers, and how to make it tell what it does.

use super::readers::help::{Offer, option_name};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// Like `opt` or `llc`.
    Llvm,
    /// Like `clang`: LLVM's options go through `-mllvm`.
    Driver,
    Mlir,
    /// It offers none of the hooks.
    Opaque,
}

#[derive(Clone, Debug)]
pub struct Tool {
    pub family: Family,
    pub offer: Offer,
    pub refuses_old_trace: bool,
}

impl Tool {
    pub fn offering(offer: Offer) -> Tool {
        // MLIR's tools may list LLVM's options too, since they link its libraries.
        let family = if offer.has("mlir-print-ir-before-all") && offer.has("mlir-print-ir-after-all") {
            Family::Mlir
        } else if offer.has("mllvm") && offer.has("Xclang") {
            Family::Driver
        } else if offer.has("debug-pass") || offer.has("debug-pass-manager") {
            Family::Llvm
        } else {
            Family::Opaque
        };
        Tool { family, offer, refuses_old_trace: false }
    }

    /// The options that make it tell which pass begins, and no more.
    pub fn trace_options(&self) -> Vec<String> {
        match self.family {
            Family::Llvm if self.refuses_old_trace => self.offered(&["-debug-pass-manager"]),
            Family::Llvm => self.offered(&["-debug-pass-manager", "-debug-pass=Executions"]),
            Family::Driver => {
                ["-Xclang", "-fdebug-pass-manager", "-mllvm", "-debug-pass=Executions"].map(String::from).into()
            }
            Family::Mlir => self.offered(&[
                "--mlir-disable-threading",
                "--mlir-print-ir-before-all",
                "--mlir-print-ir-after-all",
                "--mlir-print-skip-regions",
                "--mlir-print-assume-verified",
            ]),
            Family::Opaque => Vec::new(),
        }
    }

    /// Whether a word of the command adds passes.
    pub fn chooses_passes(&self, word: &str) -> bool {
        let name = option_name(word).unwrap_or_default();
        let is_level = name.len() == 2 && name.starts_with('O');
        self.offer.is_pass(word) || is_level || matches!(name, "passes" | "p" | "pass-pipeline")
    }

    /// Those of the options that it takes.
    pub fn offered(&self, options: &[&str]) -> Vec<String> {
        let is_offered = |option: &&&str| option_name(option).is_some_and(|it| self.offer.has(it));
        options.iter().filter(is_offered).map(|option| option.to_string()).collect()
    }

    /// Options of LLVM's own libraries, as this tool takes them.
    pub fn llvm_options(&self, options: &[&str]) -> Vec<String> {
        let prefix = (self.family == Family::Driver).then_some("-mllvm");
        options.iter().flat_map(|&option| prefix.into_iter().chain([option])).map(String::from).collect()
    }
}
