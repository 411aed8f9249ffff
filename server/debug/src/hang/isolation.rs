//! The culprit alone, on the IR that it was given: a reproducer that needs no other pass.

use std::ops::ControlFlow;
use std::time::Duration;

use super::invocation::Invocation;
use super::lab::{Job, Lab, Run};
use super::readers::dumps::Dumps;
use super::readers::pipeline::{self, Chain};
use super::request::Result;
use super::subject::{LineOrigin, Subject, sibling};
use super::timeline::Step;
use super::tool::Family;
use super::trial::Trials;
use cyclens_reduce::Form;

/// A pipeline's passes are tried in turn, since the trace and the pipeline call them by different names.
const MOST_CHAINS: usize = 24;

/// `run` is the failing run of `subject`. None if the command is as short already, or if the pass is sound alone.
pub fn isolate(trials: &Trials, subject: &Subject, run: &Run) -> Result<Option<Subject>> {
    let (lab, job) = (trials.lab, &subject.job);
    let Some(step) = trials.culprit.step.as_ref().filter(|_| subject.form != Form::Lines) else { return Ok(None) };
    let choosers: Vec<&str> = job.invocation.options().filter(|word| job.tool.chooses_passes(word)).collect();
    if step.is_first && matches!(choosers[..], [only] if !only.contains(',')) {
        return Ok(None);
    }
    let (runner, option, chains) = match job.tool.family {
        Family::Mlir => (Some(job.clone()), "--pass-pipeline", mlir_chains(lab, subject, step)?),
        Family::Llvm if job.tool.offer.has("passes") => (Some(job.clone()), "-passes", llvm_chains(run, step)),
        Family::Driver => {
            let chains = llvm_chains(run, step);
            let opt = sibling(&trials.culprit, "opt").filter(|_| !chains.is_empty());
            (opt.map(|opt| lab.job(Invocation::of_tool(&opt))).transpose()?, "-passes", chains)
        }
        Family::Llvm | Family::Opaque => return Ok(None),
    };
    let Some(runner) = runner.filter(|_| !chains.is_empty()) else { return Ok(None) };
    let Some(text) = input_of(lab, subject, step, run)? else { return Ok(None) };
    let mut bare = runner.invocation.without(&runner.tool.offer, |word| runner.tool.chooses_passes(word));
    if job.tool.family == Family::Driver {
        bare = bare.with(["-disable-output".to_owned()]);
    }
    for chain in chains.into_iter().take(MOST_CHAINS) {
        let job = Job { invocation: bare.clone().with([format!("{option}={}", chain.text)]), ..runner.clone() };
        let alone = Subject { job, text: text.clone(), lines: LineOrigin::Unknown, ..subject.clone() };
        if trials.quick(&alone, &text, 2)?.is_some() {
            return Ok(Some(alone));
        }
    }
    Ok(None)
}

/// The stack has the pass with its parameters, or else the pipeline round it.
fn llvm_chains(run: &Run, step: &Step) -> Vec<Chain> {
    let text = run.stack.running.last().filter(|running| running.is_pipeline_text).map_or("", |running| &running.text);
    let mut chains = pipeline::chains(text);
    let class = step.pass.to_lowercase();
    let unlikeness = |chain: &Chain| chain.pass.split('-').filter(|word| !class.contains(word)).count();
    chains.sort_by_key(|chain| (unlikeness(chain), chain.text.clone()));
    chains.dedup();
    chains
}

fn mlir_chains(lab: &Lab, subject: &Subject, step: &Step) -> Result<Vec<Chain>> {
    let output = lab.ask(&subject.job, &["--dump-pass-pipeline"])?;
    let dump = output.stderr.split_once(" passes:\n").and_then(|(_, rest)| rest.split("\n\n").next());
    let mut chains = pipeline::chains(dump.unwrap_or_default());
    chains.retain(|chain| chain.pass == step.name());
    // MLIR pads a pass's options with spaces.
    chains.iter_mut().for_each(|chain| chain.text = chain.text.replace("{  ", "{").replace("{ ", "{"));
    chains.dedup();
    Ok(chains)
}

/// The whole module, as the pass last got it. In MLIR its locations are lines of the subject's text.
fn input_of(lab: &Lab, subject: &Subject, step: &Step, run: &Run) -> Result<Option<String>> {
    let tool = &subject.job.tool;
    let options = if tool.family == Family::Mlir {
        let before = format!("--mlir-print-ir-before={}", step.name());
        let all = ["--mlir-disable-threading", "--mlir-print-ir-module-scope", "--mlir-print-debuginfo", &before];
        tool.offered(&all)
    } else {
        let filter =
            step.function.as_ref().filter(|name| !name.contains(',')).map(|it| format!("-filter-print-funcs={it}"));
        let all: Vec<&str> =
            ["-print-before-all", "-print-module-scope"].into_iter().chain(filter.as_deref()).collect();
        tool.llvm_options(&all)
    };
    let mut dumps = Dumps::of(&step.pass);
    let words = lab.words(&subject.job, &subject.put(lab, &subject.text)?, options);
    lab.listen(words, run.timeline.last_progress * 4 + Duration::from_millis(400), |line| {
        dumps.read(line);
        ControlFlow::Continue(())
    })?;
    Ok(Some(dumps.newest).filter(|text| !text.is_empty()))
}
