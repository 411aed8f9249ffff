//! The options by which MLIR's tools tell of their rewrite patterns, and hold them back.

use crate::options::Options;

pub(crate) const ONE_THREAD: &str = "--mlir-disable-threading";
/// The tag of the action that is one scan of the greedy driver.
const SCAN: &str = "GreedyPatternRewriteIteration";

#[derive(Clone, Copy)]
pub struct PatternHooks<'a> {
    pub(crate) options: &'a Options,
}

impl PatternHooks<'_> {
    /// Logs every attempt of a pattern, with its op's location. [`Action`](crate::output::actions::Action) reads it.
    pub fn log(self) -> Vec<String> {
        self.options.offered(&[ONE_THREAD, "--log-actions-to=-", "--mlir-print-debuginfo"])
    }

    /// Lets every attempt fail after the first `attempts`, prints the IR after each pass, and at the end counts the
    /// attempts and the scans. It does not work beside the log. None if the tool has no counters.
    pub fn stop_after(self, attempts: usize) -> Option<Vec<String>> {
        let counter = format!("--mlir-debug-counter=apply-pattern-skip=0,apply-pattern-count={attempts},{SCAN}-skip=0");
        let options = [ONE_THREAD, "--mlir-print-ir-after-all", "--mlir-print-debug-counter", &counter];
        self.options.has("mlir-debug-counter").then(|| self.options.offered(&options))
    }

    /// Makes the IR that is printed after a pass a whole module, in the form that any op can be read back from.
    pub fn whole_module(self) -> Vec<String> {
        self.options.offered(&["--mlir-print-ir-module-scope", "--mlir-print-op-generic"])
    }

    /// A pass's options that turn these patterns off, if it has such.
    pub fn disabling(self, pass: &str, patterns: &[String]) -> Option<String> {
        self.listing(pass, "disable-patterns", patterns)
    }

    /// A pass's options that turn all other patterns off, if it has such.
    pub fn enabling(self, pass: &str, patterns: &[String]) -> Option<String> {
        // An empty list would turn none off.
        let none = ["no-pattern".to_owned()];
        self.listing(pass, "enable-patterns", if patterns.is_empty() { &none } else { patterns })
    }

    /// A pass's option that ends each scan after so many rewrites, if it has such.
    pub fn limiting(self, pass: &str, rewrites: usize) -> Option<String> {
        self.options.pass_takes(pass, "max-num-rewrites").then(|| format!("max-num-rewrites={rewrites}"))
    }

    /// The option is given once for each name, since versions differ in how they split a list.
    fn listing(self, pass: &str, option: &str, patterns: &[String]) -> Option<String> {
        let entry = |name: &String| match name.contains(',') {
            true => format!("{option}={{\"{name}\"}}"),
            false => format!("{option}=\"{name}\""),
        };
        self.options.pass_takes(pass, option).then(|| patterns.iter().map(entry).collect::<Vec<_>>().join(" "))
    }
}
