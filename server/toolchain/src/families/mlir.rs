//! `mlir-opt` and tools built like it.

use std::path::Path;

use crate::command::{Command, magic};
use crate::family::{Family, Host, Job, Lines, Route, Trace};
use crate::options::{Options, option_name};
use crate::output::pipeline;
use crate::output::stack::Stack;
use crate::output::timeline::Step;
use crate::patterns::{ONE_THREAD, PatternHooks};
use crate::steps::{DebugCounters, Setup, Stepping};

/// Each costs a run of the test.
const MOST_CUTS: usize = 24;

#[derive(Debug)]
pub(super) struct Mlir;

impl Family for Mlir {
    fn recognises(&self, _: &str, options: &Options) -> bool {
        options.has("mlir-print-ir-before-all") && options.has("mlir-print-ir-after-all")
    }

    fn trace(&self, _: &Command, options: &Options, _: &dyn Host) -> Trace {
        let options = options.offered(&[
            ONE_THREAD,
            "--mlir-print-ir-before-all",
            "--mlir-print-ir-after-all",
            "--mlir-print-skip-regions",
            "--mlir-print-assume-verified",
        ]);
        Trace { options, ..Trace::default() }
    }

    fn routes(&self, job: &Job, _: &Stack, host: &dyn Host) -> Vec<Route> {
        let route = Route::as_written(&job.command);
        if magic(&host.directory().join(&route.input)) != *b"ML\xEFR" {
            return vec![route];
        }
        let printing = job.with_passes(Vec::new()).without(&job.tool.options, |word| word.contains("emit-bytecode"));
        let conversion = Some((printing.writing(Path::new("-")).into_words(), "mlir"));
        vec![Route { conversion, lines: Lines::Unknown, ..route }]
    }

    fn chooses_passes(&self, job: &Job, word: &str) -> bool {
        job.tool.options.is_pass(word) || matches!(option_name(word), Some("p" | "pass-pipeline"))
    }

    fn pipeline(&self, job: &Job, host: &dyn Host) -> Option<(&'static str, String)> {
        Some(("--pass-pipeline", whole_pipeline(job, host)?))
    }

    /// The locations lead back to the lines of the input.
    fn print_before(&self, job: &Job, step: &Step, _: Option<&str>) -> Option<Vec<String>> {
        let before = format!("--mlir-print-ir-before={}", step.name());
        Some(job.tool.options.offered(&[ONE_THREAD, "--mlir-print-ir-module-scope", "--mlir-print-debuginfo", &before]))
    }

    fn pass_alone(&self, job: &Job, step: &Step, _: Option<&str>, host: &dyn Host) -> Vec<Command> {
        let mut chains = pipeline::chains(&whole_pipeline(job, host).unwrap_or_default());
        chains.retain(|chain| chain.pass == step.name());
        chains.dedup();
        let listed = chains.into_iter().map(|chain| format!("--pass-pipeline={}", chain.text));
        let typed = job.passes().map(|option| option[0].clone()).filter(|word| option_name(word) == Some(step.name()));
        // A pass that another runs, as the inliner runs the canonicalizer, is not in the pipeline.
        let plain = job.tool.options.offered(&[&format!("--{}", step.name())]);
        typed.chain(listed).chain(plain).map(|option| job.with_passes(vec![option])).collect()
    }

    fn without_pass(&self, job: &Job, pass: &str) -> Vec<Command> {
        let unflagged = job.command.without(&job.tool.options, |word| option_name(word) == Some(pass));
        let is_pipeline = |word: &str| word.contains('(');
        let shorter =
            unflagged.edited(|word| if is_pipeline(word) { pipeline::without(word, pass) } else { word.into() });
        Some(shorter).filter(|shorter| *shorter != job.command).into_iter().collect()
    }

    fn stepping(&self) -> Option<&'static dyn Stepping> {
        Some(&DebugCounters)
    }

    /// A test may need the last passes, which lower the IR to what it can run. So the pipeline is also cut in two, at
    /// each place in turn, and its tail then always runs.
    fn setups(&self, job: &Job, scratch: &Path, host: &dyn Host) -> Vec<Setup> {
        let whole = whole_pipeline(job, host).unwrap_or_default();
        let (anchor, chains) = (whole.split('(').next().unwrap_or_default(), pipeline::chains(&whole));
        let inner: Vec<&str> = chains.iter().filter_map(|it| it.text.split_once('(')?.1.strip_suffix(')')).collect();
        let running =
            |passes: &[&str]| job.with_passes(vec![format!("--pass-pipeline={anchor}({})", passes.join(","))]);
        let between = scratch.join("between.mlir");
        let cut = |at: usize| Setup {
            finishing: Some(running(&inner[at..]).on(&between)),
            ..Setup::of(running(&inner[..at]).writing(&between))
        };
        [Setup::of(job.command.clone())].into_iter().chain((1..inner.len().min(MOST_CUTS)).map(cut)).collect()
    }

    fn pattern_hooks<'a>(&self, job: &'a Job) -> Option<PatternHooks<'a>> {
        job.tool.options.has("log-actions-to").then_some(PatternHooks { options: &job.tool.options })
    }
}

impl Job {
    /// Commands that give every run of one of MLIR's passes more options, the least changed first: the pass as the
    /// command names it, and then as the tool spells out the whole pipeline.
    pub fn with_pass_options(&self, pass: &str, options: &str, host: &dyn Host) -> impl Iterator<Item = Command> {
        let named = self.command.edited(|word| match word.split_once('=') {
            None if option_name(word) == Some(pass) => format!("{word}={options}"),
            Some(_) if option_name(word) == Some(pass) => format!("{word} {options}"),
            Some(_) if Mlir.chooses_passes(self, word) => pipeline::with_options(word, pass, options),
            _ if word.ends_with(')') => pipeline::with_options(word, pass, options),
            _ => word.to_owned(),
        });
        let spelt_out = std::iter::once_with(move || {
            let text = pipeline::with_options(&whole_pipeline(self, host)?, pass, options);
            Some(self.with_passes(vec![format!("--pass-pipeline={text}")]))
        });
        Some(named).filter(|named| *named != self.command).into_iter().chain(spelt_out.flatten())
    }
}

/// On one line, with every pass's options.
fn whole_pipeline(job: &Job, host: &dyn Host) -> Option<String> {
    let idle = job.command.on(&host.empty_file("mlir"));
    let answer = host.ask(idle.with(["--dump-pass-pipeline"]).into_words())?;
    pipeline::printed_in(&answer.stderr)
}
