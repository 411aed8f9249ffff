//! `clang`: the driver, and the `-cc1` jobs that it runs. LLVM's options go through `-mllvm`.

use std::path::Path;

use super::llvm;
use super::opt_bisect::OptBisect;
use crate::command::Command;
use crate::family::steps::{Setup, Stepping};
use crate::family::{Family, Host, Job, Lines, Route, Trace};
use crate::options::Options;
use crate::output::stack::Stack;
use crate::output::timeline::Step;
use crate::sanitizers::Sanitizer;

pub(super) static DRIVER: Clang = Clang { is_driver: true };
pub(super) static FRONT_END: Clang = Clang { is_driver: false };

/// What the driver tells the front end to make, where that takes LLVM.
const ACTIONS: [&str; 6] = ["-emit-obj", "-S", "-emit-llvm", "-emit-llvm-bc", "-emit-llvm-only", "-emit-codegen-only"];

#[derive(Debug)]
pub(super) struct Clang {
    is_driver: bool,
}

impl Family for Clang {
    fn recognises(&self, _: &str, options: &Options) -> bool {
        options.has("mllvm") && options.has(if self.is_driver { "Xclang" } else { "fdebug-pass-manager" })
    }

    fn trace(&self, _: &Command, _: &Options, _: &dyn Host) -> Trace {
        let options = ["-Xclang", "-fdebug-pass-manager", "-mllvm", llvm::OLD_TRACE];
        let options = options.into_iter().skip(usize::from(!self.is_driver)).map(String::from).collect();
        // Or the driver would preprocess the input again for a bug report of its own.
        Trace { options, environment: vec![("CCC_OVERRIDE_OPTIONS", "#+-fno-crash-diagnostics")] }
    }

    fn llvm_options(&self, options: &[&str]) -> Option<Vec<String>> {
        Some(options.iter().flat_map(|&option| ["-mllvm", option]).map(String::from).collect())
    }

    /// That of a fatal error in LLVM, for which only the driver prints a stack.
    fn is_crash_code(&self, code: i32) -> bool {
        code == 70
    }

    fn routes(&self, job: &Job, _: &Stack, host: &dyn Host) -> Vec<Route> {
        let front_ends = if self.is_driver { front_end_jobs(&job.command, host) } else { vec![job.command.clone()] };
        let Some(first) = front_ends.first() else { return vec![source_route(&job.command, host)] };
        let listed = Job::of(first.clone(), host).tool;
        let (of_ir, of_source): (Vec<_>, Vec<_>) = front_ends.iter().partition(|it| language(it) == Some("ir"));
        let of_ir = of_ir.into_iter().filter_map(|command| llvm::route_of_ir(command, &command.words()[0], host));
        // Line tables may change the fault, so each source is also tried without them.
        let compiled = [Lines::DebugInfo, Lines::Unknown]
            .into_iter()
            .flat_map(|lines| of_source.iter().map(move |command| (command, lines)))
            .filter_map(|(command, lines)| compiled_route(command, &listed.options, lines));
        // What a wrapper sets up is lost on the driver's jobs.
        let whole = self.is_driver.then_some(&job.command);
        let written = of_source.iter().copied().chain(whole).map(|command| source_route(command, host));
        of_ir.chain(compiled).chain(written).collect()
    }

    fn print_before(&self, _: &Job, step: &Step, pipeline: Option<&str>) -> Option<Vec<String>> {
        llvm::print_before(self, step, pipeline)
    }

    fn pass_alone(&self, job: &Job, step: &Step, pipeline: Option<&str>, host: &dyn Host) -> Vec<Command> {
        let Some(opt) = llvm::beside(&job.command.words()[0], "opt", host) else { return Vec::new() };
        let alone = |passes: String| Command::before_input([&*opt, &passes, "-disable-output"], Path::new("input.ll"));
        llvm::pipelines_of(step, pipeline).into_iter().map(alone).collect()
    }

    fn without_pass(&self, job: &Job, pass: &str) -> Vec<Command> {
        llvm::without_pass(job, pass)
    }

    fn stepping(&self) -> Option<&'static dyn Stepping> {
        Some(&OptBisect)
    }

    /// Each source would count its steps from 1, so one at a time stays a source, and the others are compiled ahead.
    fn setups(&self, job: &Job, scratch: &Path, host: &dyn Host) -> Vec<Setup> {
        let command = &job.command;
        let jobs = if self.is_driver { front_end_jobs(command, host) } else { Vec::new() };
        let sources: Vec<&Path> = jobs.iter().map(Command::input).collect();
        let last = sources.iter().position(|source| *source == command.input());
        let Some(last) = last.filter(|_| sources.iter().any(|source| *source != command.input())) else {
            return vec![Setup::of(command.clone())];
        };
        let index_of = |word: &str| sources.iter().position(|source| *source == Path::new(word));
        let object = |index: usize| scratch.join(format!("source-{index}.o"));
        // The options for the linker stay, and are not used.
        let alone = command.edited(|word| if index_of(word).is_some() { "-c".into() } else { word.into() });
        let compiling = |index: usize| alone.with(["-Qunused-arguments"]).on(sources[index]).writing(&object(index));
        let setup = |own: usize| {
            let object_for = |word: &str| index_of(word).map(|index| object(if index == own { last } else { index }));
            let linking = command.edited(|word| object_for(word).map_or(word.into(), |it| it.display().to_string()));
            let preparations = (0..sources.len()).filter(|_| own == 0).map(compiling).collect();
            Setup { preparations, ..Setup::of(linking.on(sources[own])) }
        };
        (0..sources.len()).map(setup).collect()
    }

    fn sanitizers(&self, job: &Job) -> Vec<Sanitizer> {
        let kinds = [
            ("undefined", None),
            ("address", None),
            ("type", Some("-fno-strict-aliasing")),
            ("memory", Some("-ftrivial-auto-var-init=zero")),
        ];
        let sanitizer = |(name, cure): (&'static str, Option<&str>)| {
            let checked = job.command.with(["-g", "-w", &format!("-fsanitize={name}")]);
            // Some programs link only if calls are inlined.
            let builds = vec![checked.with(["-O0"]), checked.with(["-O1"])];
            Sanitizer { name, builds, cure: cure.map(|option| job.command.with([option])) }
        };
        kinds.into_iter().filter(|_| self.is_driver && job.command.has_source_input()).map(sanitizer).collect()
    }

    fn llvm_tool(&self, job: &Job, name: &str, host: &dyn Host) -> Option<Command> {
        let words = job.command.words();
        let level = words
            .iter()
            .rev()
            .find_map(|word| word.strip_prefix("-O"))
            .map_or('0', |it| it.chars().next().unwrap_or('1'));
        let own = words.windows(2).filter(|pair| pair[0] == "-mllvm").map(|pair| &pair[1]);
        Some(llvm::on_ir(llvm::beside(&words[0], name, host)?, (name == "llc").then_some(level)).with(own))
    }

    fn back_end_input(&self, job: &Job, _: &dyn Host) -> Option<Command> {
        let options: &[&str] =
            if self.is_driver { &["-S", "-emit-llvm", "-Qunused-arguments"] } else { &["-emit-llvm"] };
        Some(job.command.with(options.iter().copied()).writing(Path::new("-")))
    }
}

/// Those that read a file of the user's, and not what an earlier job made.
fn front_end_jobs(driver: &Command, host: &dyn Host) -> Vec<Command> {
    let listing = host.ask(driver.with(["-###"]).into_words()).map(|answer| answer.stderr).unwrap_or_default();
    let job = |line: &str| {
        let mut words =
            shlex::split(line.strip_prefix(' ')?).filter(|words| words.get(1).is_some_and(|it| it == "-cc1"))?;
        let input = words.pop().filter(|input| host.directory().join(input).is_file())?;
        Some(Command::before_input(words, Path::new(&input)))
    };
    listing.lines().filter_map(job).collect()
}

fn language(command: &Command) -> Option<&str> {
    let named = command.words().windows(2).rfind(|pair| pair[0] == "-x").map(|pair| &*pair[1]);
    named.or((!command.has_source_input()).then_some("ir"))
}

/// The IR that the front end makes, before any pass.
fn compiled_route(command: &Command, listed: &Options, lines: Lines) -> Option<Route> {
    let has = |picks: &dyn Fn(&str) -> bool| command.words().iter().any(|word| picks(word));
    if !has(&|word| ACTIONS.contains(&word)) {
        return None;
    }
    let mut options = vec!["-emit-llvm", "-disable-llvm-passes"];
    if lines == Lines::DebugInfo && !has(&|word| word.starts_with("-debug-info-kind=")) {
        options.extend(["-debug-info-kind=line-tables-only", "-dwarf-version=5"]);
    }
    let printing = command.without(listed, |word| ACTIONS.contains(&word)).with(options).writing(Path::new("-"));
    Some(Route {
        input: command.input().to_owned(),
        conversion: Some((printing.into_words(), "ll")),
        command: command.without(listed, is_for_source),
        lines,
    })
}

/// An option that means nothing for IR, or that would have it read as source.
fn is_for_source(option: &str) -> bool {
    let starts = ["-std=", "-cl-std=", "-I", "-D", "-U", "-include", "-internal-", "-isystem", "-iquote", "-idirafter"];
    option == "-x" || starts.iter().any(|start| option.starts_with(start))
}

/// A candidate does not lie beside the source's headers.
fn source_route(command: &Command, host: &dyn Host) -> Route {
    let folder = host.directory().join(command.input()).with_file_name(".");
    Route::as_written(&command.with([format!("-I{}", folder.display())]))
}
