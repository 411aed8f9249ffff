//! Sets a rule's marks against what a tool does on the same generated inputs.

use std::env;

use fastrand::Rng;

use crate::support::binary::findings;
use crate::support::process::{Outcome, Process};
use crate::support::tools;

/// CPU time, in hundredths of a second, which a busy machine does not use up. The tools finish these inputs in about
/// three. It is the same with a mark and without, so that a mark cannot sway the verdict on it.
const PATIENCE: u32 = 60;

pub struct Tool {
    language: &'static str,
    process: Process,
    /// Tells from its diagnostics that it has failed without a hang or a crash. That confirms a mark but calls for
    /// none, since a tool fails for other reasons too.
    has_failed: fn(&str) -> bool,
    /// Such a failure has no other reason, so it does call for a mark.
    failure_needs_mark: bool,
}

impl Tool {
    pub fn mlir_opt(version: u32, pass: &str) -> Tool {
        Tool {
            language: "mlir",
            process: tools::mlir_opt(version).args(["--allow-unregistered-dialect", pass]),
            has_failed: |_| false,
            failure_needs_mark: false,
        }
    }

    pub fn llvm(name: &str, arguments: &[&str]) -> Tool {
        Tool {
            language: "llvm",
            process: tools::llvm(name).args(arguments),
            has_failed: |_| false,
            failure_needs_mark: false,
        }
    }

    pub fn failing_if(self, has_failed: fn(&str) -> bool) -> Tool {
        Tool { has_failed, ..self }
    }

    pub fn broken_if(self, has_failed: fn(&str) -> bool) -> Tool {
        Tool { has_failed, failure_needs_mark: true, ..self }
    }

    fn breaks_on(&self, text: &str, is_marked: bool) -> bool {
        let run = self.process.clone().stdin(text).cpu_hundredths(PATIENCE).run();
        if matches!(run.outcome, Outcome::Exited(1..)) {
            let reader = if self.language == "mlir" { Tool::mlir_opt(22, "-") } else { Tool::llvm("llvm-as", &[]) };
            let read = reader.process.args(["-o", "/dev/null"]).stdin(text).cpu_seconds(5).run();
            assert!(read.succeeded(), "the generator wrote invalid IR: {}\n{text}", read.stderr);
        }
        matches!(run.outcome, Outcome::Hung | Outcome::Crashed)
            || (is_marked || self.failure_needs_mark) && (self.has_failed)(&run.stderr)
    }
}

pub struct Trial<'a> {
    code: &'static str,
    phrase: &'static str,
    severity: Option<&'static str>,
    generate: fn(&mut Rng) -> String,
    tools: &'a [Tool],
}

#[derive(Default)]
pub struct Tally {
    pub marked: usize,
    pub broken: usize,
    missed: Vec<String>,
    unconfirmed: Vec<String>,
}

fn setting(name: &str, default: u64) -> u64 {
    env::var(name).map_or(default, |value| value.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}

impl<'a> Trial<'a> {
    /// An input counts as broken if it breaks any of the tools.
    pub fn of(code: &'static str, generate: fn(&mut Rng) -> String, tools: &'a [Tool]) -> Self {
        Trial { code, phrase: "", severity: None, generate, tools }
    }

    /// Counts only the findings whose message holds the phrase.
    pub fn saying(self, phrase: &'static str) -> Self {
        Trial { phrase, ..self }
    }

    /// Leaves out the findings that the rule has lowered, which predict nothing.
    pub fn warnings_only(self) -> Self {
        Trial { severity: Some("warning"), ..self }
    }

    fn marks(&self, text: &str) -> bool {
        findings(self.tools[0].language, text)
            .iter()
            .filter(|finding| self.severity.is_none_or(|severity| finding["severity"] == severity))
            .any(|finding| finding["code"] == self.code && finding["message"].as_str().unwrap().contains(self.phrase))
    }

    /// Every third MLIR input is checked again as `mlir-opt` prints it in generic syntax.
    fn assert_same_in_generic_syntax(&self, text: &str, marked: bool) {
        let generic = Tool::mlir_opt(22, "--mlir-print-op-generic").process.stdin(text).run().expect_success().stdout;
        assert_eq!(self.marks(&generic), marked, "the syntax changes the answer:\n{text}\n{generic}");
    }

    pub fn run(&self) -> Tally {
        let (first, count) = (setting("CYCLENS_HAZARD_SEED", 0), setting("CYCLENS_HAZARD_INPUTS", 20));
        let mut tally = Tally::default();
        for seed in first..first + count {
            let text = (self.generate)(&mut Rng::with_seed(seed));
            let marked = self.marks(&text);
            if self.tools[0].language == "mlir" && seed % 3 == 0 {
                self.assert_same_in_generic_syntax(&text, marked);
            }
            let broken = self.tools.iter().any(|tool| tool.breaks_on(&text, marked));
            tally.marked += usize::from(marked);
            tally.broken += usize::from(broken);
            if marked != broken {
                if broken { &mut tally.missed } else { &mut tally.unconfirmed }.push(format!("seed {seed}:\n{text}"));
            }
        }
        let Tally { marked, broken, missed, .. } = &tally;
        println!(
            "{}: {broken} of {count} inputs break the tool, {} of them marked, by {marked} marks",
            self.code,
            broken - missed.len()
        );
        tally
    }

    pub fn assert_misses_nothing(&self) -> Tally {
        let tally = self.run();
        assert!(tally.broken > 0, "no input breaks the tool");
        assert!(tally.missed.is_empty(), "these break the tool and have no mark:\n{}", tally.missed.join("\n"));
        tally
    }

    /// Every input that breaks the tool is marked, and at least four marks in five are on such an input.
    /// A small sample may hold two that are not.
    pub fn assert_predicts(&self) {
        let Tally { marked, unconfirmed, .. } = self.assert_misses_nothing();
        assert!(
            unconfirmed.len() <= (marked / 5).max(2),
            "the tool finishes on too many marks:\n{}",
            unconfirmed.join("\n")
        );
    }
}
