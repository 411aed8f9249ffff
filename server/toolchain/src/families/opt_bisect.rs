//! LLVM's `-opt-bisect-limit`, which counts the runs of the passes that code is correct without.

use std::path::Path;

use cyclens_syntax::{Banner, Language, Moment, is_message};

use crate::command::Command;
use crate::family::steps::{Isolation, Limit, Line, Listener, Side, Sides, Step, Stepping, to_stdout};
use crate::family::{Host, Job};
use crate::output::{pipeline, timeline};

pub(super) struct OptBisect;

fn with(job: &Job, command: &Command, options: &[&str]) -> Command {
    command.with(job.family().llvm_options(options).unwrap_or_default())
}

impl Stepping for OptBisect {
    fn steps(&self, job: &Job, listener: &dyn Listener) -> Option<Vec<Step>> {
        let mut steps = Vec::new();
        let read = &mut |line: Line| {
            let Line::Stderr(line) = line else { return };
            // A driver's second job counts from 1 again.
            steps.extend(step(line).filter(|(number, _)| *number == steps.len() + 1).map(|(_, step)| step));
        };
        listener.listen(&with(job, &job.command, &["-opt-bisect-limit=-1"]), read).then_some(())?;
        // The code generator's passes over loops do not name their function, but the passes after them do.
        for index in (1..steps.len()).rev() {
            if steps[index - 1].functions == [""] {
                steps[index - 1].functions = steps[index].functions.clone();
            }
        }
        Some(steps)
    }

    fn limited(&self, job: &Job, limit: Limit) -> Command {
        with(job, &job.command, &[&format!("-opt-bisect-limit={}", limit.steps)])
    }

    fn sides(&self, job: &Job, steps: &[Step], [_, limit]: [Limit; 2], listener: &dyn Listener) -> Option<Sides> {
        let (earlier, rest) = steps.split_at_checked(limit.steps.checked_sub(1)?)?;
        let step = rest.first()?;
        // Any function of the module lets a module's pass through the filter, and keeps out most of the others.
        let near = rest.iter().chain(earlier.iter().rev()).find_map(|step| step.functions.first());
        let filter = near.filter(|name| !name.contains([',', ' '])).map(|name| format!("-filter-print-funcs={name}"));
        let which = if is_flag(&step.pass) && !step.is_in_back_end { format!("={}", step.pass) } else { "-all".into() };
        let (before, after) = (format!("-print-before{which}"), format!("-print-after{which}"));
        let options: Vec<&str> =
            [&*before, &after, "-print-module-scope"].into_iter().chain(filter.as_deref()).collect();
        let mut dumps = Dumps { number: limit.steps, is_in_back_end: step.is_in_back_end, ..Dumps::default() };
        // What comes after the step may well crash.
        listener.listen(&with(job, &self.limited(job, limit), &options), &mut |line| {
            if let Line::Stderr(line) = line {
                dumps.read(line);
            }
        });
        dumps.finish()
    }

    fn isolation(&self, job: &Job, steps: &[Step], sides: &Sides, host: &dyn Host) -> Isolation {
        let Some(step) = steps.last() else { return Isolation::default() };
        let flag = sides.flag.as_deref().unwrap_or(&step.pass);
        let tool = |name| job.family().llvm_tool(job, name, host);
        if sides.after.language == Language::Llvm {
            let Some(opt) = tool("opt") else { return Isolation::default() };
            let (options, is_by_name) = passes(job, step, flag, host);
            let commands = options.into_iter().map(|passes| to_stdout(&opt.with([passes, "-S".into()]))).collect();
            return Isolation { commands, is_by_name, ..Isolation::default() };
        }
        let Some(llc) = tool("llc").filter(|_| is_flag(flag)) else { return Isolation::default() };
        let is_same = |other: &&Step| other.pass == step.pass && other.functions == step.functions;
        let instance = steps.iter().filter(is_same).count() - 1;
        let stopping = |when| to_stdout(&llc.with([format!("-stop-{when}={flag},{instance}")]));
        let alone = to_stdout(&llc.with([format!("-run-pass={flag}")]).on(Path::new("input.mir")));
        Isolation {
            module: job.family().back_end_input(job, host),
            commands: vec![stopping("after")],
            is_by_name: true,
            // Instruction selection starts from the IR itself.
            machine: (sides.before.language == Language::Mir).then(|| (stopping("before"), alone)),
        }
    }
}

/// The options of `opt` that may run a pass: as the pipeline has it, with its parameters, and then by its bare name.
/// Also tells whether the name alone has chosen them.
fn passes(job: &Job, step: &Step, flag: &str, host: &dyn Host) -> (Vec<String>, bool) {
    let asking = with(job, &job.command, &["-print-pipeline-passes"]);
    let answer = host.ask(asking.into_words()).filter(|_| !step.is_in_back_end);
    let mut chains = pipeline::chains(answer.as_ref().map_or("", |answer| answer.stdout.trim()));
    let named = timeline::Step::of(&step.pass, None, None);
    // Most classes spell their flag out: `LoopRotatePass` is `loop-rotate`.
    let spelt = |flag: &&str| format!("{}pass", flag.replace('-', "")) == step.pass.to_lowercase();
    let flag = chains.iter().map(|chain| &*chain.pass).find(spelt).unwrap_or(flag).to_owned();
    let flag = &*flag;
    chains.retain(|chain| !is_flag(flag) || chain.pass == flag);
    chains.sort_by_key(|chain| (named.unlikeness(&chain.pass), chain.text.clone()));
    chains.dedup();
    // Some of the code generator's passes need this analysis, and others are known only to the old pass manager.
    let bare =
        [format!("-passes={flag}"), format!("-passes=require<profile-summary>,function({flag})"), format!("-{flag}")];
    let listed = chains.into_iter().map(|chain| format!("-passes={}", chain.text));
    (listed.chain(bare.into_iter().filter(|_| is_flag(flag))).collect(), is_flag(flag))
}

/// Before LLVM 21 a step has its pass's class or description instead.
fn is_flag(pass: &str) -> bool {
    !pass.contains([' ', '<']) && !pass.ends_with("Pass") && pass.starts_with(|c: char| c.is_ascii_lowercase())
}

/// `BISECT: running pass (12) licm on loop %head in function f`. A function that is not named is an empty name.
fn step(line: &str) -> Option<(usize, Step)> {
    let (number, rest) = line.strip_prefix("BISECT: running pass (")?.split_once(") ")?;
    let (pass, unit) = rest.split_once(" on ")?;
    let unit = unit.rsplit_once(" in ").map_or(unit, |(_, function)| function);
    let in_brackets = |kind: &str| unit.strip_prefix(kind)?.strip_prefix('(')?.strip_suffix(')');
    let (functions, is_in_back_end) = if let Some(list) = in_brackets("function ").or(in_brackets("SCC ")) {
        (list.split(", ").collect(), true)
    } else if let Some(list) = in_brackets("") {
        (list.split(", ").collect(), false)
    } else if unit == "loop" && pass.contains(' ') {
        (vec![""], true)
    } else if unit == "[module]" || in_brackets("module ").is_some() {
        (Vec::new(), unit != "[module]")
    } else {
        (vec![unit.strip_prefix("function ").unwrap_or(unit)], false)
    };
    let functions = functions.into_iter().map(str::to_owned).collect();
    Some((number.parse().ok()?, Step { pass: pass.to_owned(), functions, is_in_back_end, ..Step::default() }))
}

/// Keeps the two dumps round one step. The code generator prints the first of them before the step's own line.
#[derive(Default)]
struct Dumps {
    number: usize,
    is_in_back_end: bool,
    is_reached: bool,
    open: Option<Side>,
    kept: Vec<Side>,
    flag: Option<String>,
}

impl Dumps {
    fn read(&mut self, line: &str) {
        if line.trim_start_matches([';', '#', ' ']).starts_with("*** IR Dump ") {
            self.close();
            if self.kept.len() < 2 && (self.is_reached || self.is_in_back_end) {
                let banner = Banner::parse(line);
                self.flag = banner.argument.filter(|_| banner.moment == Moment::After).map(str::to_owned);
                // Machine IR in this form is known by its banner.
                let (text, language) = if line.starts_with('#') { (line, Language::Mir) } else { ("", Language::Llvm) };
                self.open = Some(Side { text: text.lines().flat_map(|line| [line, "\n"]).collect(), language });
            }
        } else if line.starts_with("BISECT: ") || is_message(line) && !line.contains("  ; ") {
            self.close();
            self.is_reached |= step(line).is_some_and(|(number, _)| number == self.number);
        } else if let Some(side) = &mut self.open {
            side.text.extend([line, "\n"]);
        }
    }

    fn close(&mut self) {
        // Before instruction selection a machine function has no blocks, and the IR tells more.
        let has_code = |side: &Side| side.language == Language::Llvm || side.text.contains("bb.");
        if let Some(side) = self.open.take().filter(has_code) {
            if !self.is_reached {
                self.kept.clear();
            }
            self.kept.push(side);
        }
    }

    fn finish(mut self) -> Option<Sides> {
        self.close();
        let [before, after] = self.kept.try_into().ok()?;
        Some(Sides { before, after, flag: self.flag })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_unit_gives_its_functions() {
        let read = |rest: &str| {
            let (_, step) = step(&format!("BISECT: running pass (7) {rest}")).unwrap();
            (step.functions.join("+"), step.is_in_back_end)
        };
        for (rest, functions, is_in_back_end) in [
            ("ipsccp on [module]", "", false),
            ("InstCombinePass on loop", "loop", false),
            ("inline on (f, g)", "f+g", false),
            ("licm on loop %<unnamed loop> in function f", "f", false),
            ("Canonicalize Freeze Instructions in Loops on loop", "", true),
            ("machine-cse on function (f)", "f", true),
            ("Machine Outliner on module (a.ll)", "", true),
        ] {
            assert_eq!(read(rest), (functions.to_owned(), is_in_back_end), "{rest}");
        }
        assert_eq!(step("BISECT: NOT running pass (8) sroa on f"), None);
    }

    fn sides(is_in_back_end: bool, log: &str) -> Option<(String, String, Option<String>)> {
        let mut dumps = Dumps { number: 2, is_in_back_end, ..Dumps::default() };
        log.lines().for_each(|line| dumps.read(line));
        let last_line = |side: Side| side.text.lines().last().unwrap().to_owned();
        dumps.finish().map(|it| (last_line(it.before), last_line(it.after), it.flag))
    }

    #[test]
    fn the_dumps_are_those_next_to_the_step() {
        let middle = "BISECT: running pass (1) a on f\n; *** IR Dump After A on f ***\nzero\n\
            BISECT: running pass (2) a on f\n; *** IR Dump Before A on f ***\none\n; *** IR Dump After A on f ***\ntwo\n\
            BISECT: NOT running pass (3) b on f\n; *** IR Dump Before C on f ***\nthree";
        assert_eq!(sides(false, middle), Some(("one".into(), "two".into(), None)));
        assert_eq!(sides(false, middle.split("one").next().unwrap()), None);
        let selection = "*** IR Dump After V (v) ***\nir\n# *** IR Dump Before S (s) ***:\n# Machine code\n\
            BISECT: running pass (2) S on function (f)\n# *** IR Dump After S (s) ***:\nbb.0:\n# *** IR Dump Before T (t) ***:\nbb.1:";
        assert_eq!(sides(true, selection), Some(("ir".into(), "bb.0:".into(), Some("s".into()))));
    }
}
