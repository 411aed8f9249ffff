//! `opt`, `llc` and tools built like them. Those that only link LLVM share what is said here of its options.

use std::path::Path;

use crate::command::{Command, magic};
use crate::family::{Family, Host, Job, Lines, Route, Trace};
use crate::options::{Options, option_name};
use crate::output::pipeline;
use crate::output::stack::Stack;
use crate::output::timeline::Step;
use crate::steps::{OptBisect, Stepping};

pub(super) const OLD_TRACE: &str = "-debug-pass=Executions";

#[derive(Debug)]
pub(super) struct Llvm;

impl Family for Llvm {
    fn recognises(&self, _: &str, options: &Options) -> bool {
        options.has("debug-pass") || options.has("debug-pass-manager")
    }

    fn trace(&self, command: &Command, options: &Options, host: &dyn Host) -> Trace {
        // `opt` lists the old pass manager's option, but refuses it beside the new one's passes.
        let idle = command.on(&host.empty_file("ll"));
        let works = |command: Command| host.ask(command.into_words()).is_some_and(|answer| answer.is_success);
        let refuses_old = options.has("debug-pass-manager") && !works(idle.with([OLD_TRACE])) && works(idle);
        let wanted = ["-debug-pass-manager", OLD_TRACE];
        Trace { options: options.offered(&wanted[..if refuses_old { 1 } else { 2 }]), ..Trace::default() }
    }

    fn llvm_options(&self, options: &[&str]) -> Option<Vec<String>> {
        Some(options.iter().map(|option| option.to_string()).collect())
    }

    fn routes(&self, job: &Job, stack: &Stack, host: &dyn Host) -> Vec<Route> {
        let program = stack.program.as_deref().unwrap_or(&job.command.words()[0]);
        route_of_ir(&job.command, program, host).into_iter().collect()
    }

    fn chooses_passes(&self, job: &Job, word: &str) -> bool {
        let name = option_name(word).unwrap_or_default();
        job.tool.options.has("passes") && (matches!(name, "passes" | "p") || name.len() == 2 && name.starts_with('O'))
    }

    fn pipeline(&self, job: &Job, host: &dyn Host) -> Option<(&'static str, String)> {
        let idle = job.command.on(&host.empty_file("ll")).without(&job.tool.options, |word| {
            matches!(option_name(word), Some("o" | "disable-output" | "disable-verify"))
        });
        let answer =
            host.ask(idle.with(["-print-pipeline-passes", "-disable-output", "-disable-verify"]).into_words())?;
        Some(("-passes", answer.stdout.lines().next()?.to_owned()))
    }

    fn print_before(&self, _: &Job, step: &Step, pipeline: Option<&str>) -> Option<Vec<String>> {
        print_before(self, step, pipeline)
    }

    fn pass_alone(&self, job: &Job, step: &Step, pipeline: Option<&str>, _: &dyn Host) -> Vec<Command> {
        let pipelines = pipelines_of(step, pipeline).into_iter().filter(|_| job.tool.options.has("passes"));
        pipelines.map(|option| job.with_passes(vec![option])).collect()
    }

    fn without_pass(&self, job: &Job, pass: &str) -> Vec<Command> {
        without_pass(job, pass)
    }

    fn stepping(&self) -> Option<&'static dyn Stepping> {
        Some(&OptBisect)
    }

    fn llvm_tool(&self, job: &Job, name: &str, host: &dyn Host) -> Option<Command> {
        let (options, words) = (&job.tool.options, job.command.words());
        match (name, options.has("run-pass")) {
            ("llc", true) => Some(job.command.without(options, |word| option_name(word) == Some("filetype"))),
            ("opt", false) => Some(job.with_passes(Vec::new())),
            _ => {
                let is_target = |word: &str| matches!(option_name(word), Some("mtriple" | "march" | "mcpu" | "mattr"));
                let target = job.command.options(options).into_iter().filter(|option| is_target(&words[option.start]));
                Some(on_ir(beside(&words[0], name, host)?, None).with(target.flat_map(|option| &words[option])))
            }
        }
    }

    fn back_end_input(&self, job: &Job, host: &dyn Host) -> Option<Command> {
        Some(self.llvm_tool(job, "opt", host)?.on(job.command.input()).with(["-S"]).writing(Path::new("-")))
    }
}

/// `opt`, or with a compiler's level of optimization `llc`, on a file that is yet to be named.
pub(super) fn on_ir(program: String, back_end_level: Option<char>) -> Command {
    let level = back_end_level.map(|level| if matches!(level, '0' | '1' | '3') { level } else { '2' });
    let options = level.into_iter().flat_map(|level| [format!("-O{level}"), "-relocation-model=pic".to_owned()]);
    Command::before_input([program].into_iter().chain(options), Path::new("input.ll"))
}

/// The input itself, or for bitcode its text, by the `llvm-dis` that goes with `program`.
pub(super) fn route_of_ir(command: &Command, program: &str, host: &dyn Host) -> Option<Route> {
    let route = Route::as_written(command);
    if !matches!(magic(&host.directory().join(&route.input)), [b'B', b'C', 0xC0, 0xDE] | [0xDE, 0xC0, 0x17, 0x0B]) {
        return Some(route);
    }
    let disassembler = beside(program, "llvm-dis", host).or_else(|| found("llvm-dis", host))?;
    let words = Command::before_input([&*disassembler, "-o", "-"], &route.input).into_words();
    Some(Route { conversion: Some((words, "ll")), lines: Lines::Unknown, ..route })
}

/// A program in the folder that really holds `program`.
pub(super) fn beside(program: &str, name: &str, host: &dyn Host) -> Option<String> {
    found(dunce::canonicalize(found(program, host)?).ok()?.with_file_name(name), host)
}

pub(super) fn found(program: impl AsRef<Path>, host: &dyn Host) -> Option<String> {
    let path = which::which_in(program.as_ref(), std::env::var_os("PATH"), host.directory()).ok()?;
    Some(path.display().to_string())
}

pub(super) fn print_before(family: &dyn Family, step: &Step, pipeline: Option<&str>) -> Option<Vec<String>> {
    let mut passes: Vec<String> =
        pipeline::chains(pipeline.unwrap_or_default()).into_iter().map(|it| it.pass).collect();
    // It begins each row of passes on loops, and so tells one row from the next.
    passes.extend(pipeline.filter(|text| text.starts_with("loop") && text.contains('(')).map(|_| "lcssa".to_owned()));
    let before =
        if passes.is_empty() { "-print-before-all".to_owned() } else { format!("-print-before={}", passes.join(",")) };
    let filter =
        step.function.as_ref().filter(|name| !name.contains(',')).map(|it| format!("-filter-print-funcs={it}"));
    let options: Vec<&str> = [&before, "-print-module-scope"].into_iter().chain(filter.as_deref()).collect();
    family.llvm_options(&options)
}

/// A `-passes=` for each pass of a pipeline. The trace and the pipeline call a pass by different names, so the one
/// that is known to be the step's, or else whose name is most like it, comes first.
pub(super) fn pipelines_of(step: &Step, pipeline: Option<&str>) -> Vec<String> {
    let mut chains = pipeline::chains(pipeline.unwrap_or_default());
    let known = crate::pipeline_name(&step.pass);
    chains.sort_by_key(|chain| (known != Some(&*chain.pass), step.unlikeness(&chain.pass), chain.text.clone()));
    chains.dedup();
    let unlisted = known.filter(|&name| chains.iter().all(|chain| chain.pass != name));
    chains.iter().map(|chain| &*chain.text).chain(unlisted).map(|text| format!("-passes={text}")).collect()
}

/// LLVM 22 has the option; where it is refused or ignored, the command does not do the job.
pub(super) fn without_pass(job: &Job, pass: &str) -> Vec<Command> {
    let options = job.family().llvm_options(&[&format!("-opt-disable={pass}")]);
    options.map(|options| job.command.with(options)).into_iter().collect()
}
