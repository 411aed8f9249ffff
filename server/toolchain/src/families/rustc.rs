//! `rustc`. It cannot read IR, so trials go to an `opt` or `llc` of the LLVM that it was built with.

use std::path::Path;

use super::llvm;
use super::opt_bisect::OptBisect;
use crate::command::Command;
use crate::family::steps::{Setup, Stepping};
use crate::family::{Family, Host, Job, Lines, Route, Trace};
use crate::options::{Options, option_name};
use crate::output::stack::Stack;
use crate::sanitizers::Sanitizer;

#[derive(Debug)]
pub(super) struct Rustc;

impl Family for Rustc {
    fn recognises(&self, help: &str, _: &Options) -> bool {
        help.contains("--crate-type") && help.contains("--codegen")
    }

    /// The passes of several threads would be traced into each other. One codegen unit also prevents that, but changes
    /// what is inlined.
    fn trace(&self, command: &Command, _: &Options, host: &dyn Host) -> Trace {
        let mut options = self.llvm_options(&["-print-pass-numbers", llvm::OLD_TRACE]).unwrap_or_default();
        let unstable = host.ask(command.with(["-Zhelp"]).into_words());
        let lacks_flag = unstable.is_some_and(|it| it.is_success && !it.stdout.contains("no-parallel-backend"));
        options.push(if lacks_flag { "-Ccodegen-units=1" } else { "-Zno-parallel-backend" }.to_owned());
        Trace { options, environment: vec![("RUSTC_BOOTSTRAP", "1")] }
    }

    fn llvm_options(&self, options: &[&str]) -> Option<Vec<String>> {
        Some(options.iter().map(|option| format!("-Cllvm-args={option}")).collect())
    }

    fn response_file(&self, text: &str) -> Option<Vec<String>> {
        Some(text.lines().map(str::to_owned).collect())
    }

    /// That of a panic, and of a fatal error in LLVM.
    fn is_crash_code(&self, code: i32) -> bool {
        code == 101
    }

    fn routes(&self, job: &Job, _: &Stack, host: &dyn Host) -> Vec<Route> {
        let command = &job.command;
        let printing = printing_ir(job);
        let level = optimization_level(command);
        let back_end_level = if matches!(level, 's' | 'z') { '2' } else { level };
        let stages = [
            (
                "opt",
                vec![format!("-O{level}"), "-disable-output".to_owned()],
                printing.with(["-Cno-prepopulate-passes"]),
            ),
            ("llc", vec![format!("-O{back_end_level}"), "-relocation-model=pic".to_owned()], printing.clone()),
        ];
        let mut routes = Vec::new();
        for (name, options, printing) in stages {
            let Some(program) = llvm_tool(command, name, host) else { continue };
            let on_ir = Command::before_input([program].into_iter().chain(options), Path::new("input.ll"));
            let on_ir = on_ir.with(codegen_values(command, "llvm-args").flat_map(str::split_whitespace));
            for (lines, option) in [(Lines::DebugInfo, Some("-Cdebuginfo=line-tables-only")), (Lines::Unknown, None)] {
                let conversion = Some((printing.with(option).into_words(), "ll"));
                routes.push(Route { input: command.input().to_owned(), conversion, command: on_ir.clone(), lines });
            }
        }
        routes.push(Route::as_written(command));
        routes
    }

    fn reads_other_files(&self, source: &str) -> bool {
        source.lines().any(|line| line.contains("include") || line.contains("mod ") && line.trim_end().ends_with(';'))
    }

    fn without_pass(&self, job: &Job, pass: &str) -> Vec<Command> {
        llvm::without_pass(job, pass)
    }

    fn stepping(&self) -> Option<&'static dyn Stepping> {
        Some(&OptBisect)
    }

    /// The threads of several codegen units would share one count.
    fn setups(&self, job: &Job, _: &Path, _: &dyn Host) -> Vec<Setup> {
        ["-Ccodegen-units=1", "-Zno-parallel-backend"].map(|option| Setup::of(job.command.with([option]))).into()
    }

    fn sanitizers(&self, job: &Job) -> Vec<Sanitizer> {
        // To overflow is no undefined behaviour in Rust.
        let plain = job.command.with(["-Copt-level=0", "-Cdebuginfo=1", "-Coverflow-checks=off"]);
        let address = plain.with(["-Cdebug-assertions=off", "-Zsanitizer=address"]);
        let allowed = address.with(["-Cunsafe-allow-abi-mismatch=sanitizer"]);
        let builds =
            [("debug-assertions", vec![plain.with(["-Cdebug-assertions=on"])]), ("address", vec![address, allowed])];
        builds.map(|(name, builds)| Sanitizer { name, builds, cure: None }).into()
    }

    fn llvm_tool(&self, job: &Job, name: &str, host: &dyn Host) -> Option<Command> {
        let level = (name == "llc").then(|| optimization_level(&job.command));
        let own = codegen_values(&job.command, "llvm-args").flat_map(str::split_whitespace);
        Some(llvm::on_ir(llvm_tool(&job.command, name, host)?, level).with(own))
    }

    fn back_end_input(&self, job: &Job, _: &dyn Host) -> Option<Command> {
        Some(printing_ir(job))
    }
}

fn printing_ir(job: &Job) -> Command {
    let is_output = |word: &str| matches!(option_name(word), Some("o" | "emit" | "out-dir"));
    job.command.without(&job.tool.options, is_output).with(["--emit=llvm-ir=-", "-Ccodegen-units=1"])
}

/// Each value of `-C name=value`, however it is spelt.
fn codegen_values<'a>(command: &'a Command, name: &'a str) -> impl Iterator<Item = &'a str> {
    command.words().windows(2).filter_map(move |pair| {
        let separate = matches!(&*pair[0], "-C" | "--codegen").then_some(&*pair[1]);
        let setting = separate.or(pair[1].strip_prefix("-C")).or(pair[1].strip_prefix("--codegen="))?;
        setting.split_once('=').filter(|(own, _)| own.replace('_', "-") == name).map(|(_, value)| value)
    })
}

fn optimization_level(command: &Command) -> char {
    let named = codegen_values(command, "opt-level").last().and_then(|level| level.chars().next());
    named.unwrap_or(if command.words().iter().any(|word| word == "-O") { '3' } else { '0' })
}

/// From rustup's `llvm-tools`, or else the system's, if that has the same major version.
fn llvm_tool(command: &Command, name: &str, host: &dyn Host) -> Option<String> {
    let printed = |command: Command| host.ask(command.into_words()).map(|answer| answer.stdout);
    let major = |text: &str| {
        let version = text.split_once("LLVM version")?.1.trim_start_matches([':', ' ']);
        version.split('.').next().map(str::to_owned)
    };
    let wanted = major(&printed(command.with(["--version", "--verbose"]))?)?;
    let libraries = printed(command.with(["--print=target-libdir"]))?;
    let shipped = Path::new(libraries.trim_end()).with_file_name("bin").join(name);
    let places = [shipped, format!("{name}-{wanted}").into(), name.into()];
    places.into_iter().filter_map(|place| llvm::found(place, host)).find(|program| {
        let version = host.ask(vec![program.clone(), "--version".to_owned()]);
        version.and_then(|answer| major(&answer.stdout)).as_ref() == Some(&wanted)
    })
}

#[cfg(test)]
#[test]
fn the_level_is_read_in_every_spelling() {
    let level = |line: &str| optimization_level(&Command::before_input(line.split(' '), Path::new("a.rs")));
    let lines = ["rustc", "rustc -O", "rustc -C opt-level=s", "rustc -Copt_level=1", "rustc --codegen=opt-level=2"];
    assert_eq!(lines.map(level), ['0', '3', 's', '1', '2']);
}
