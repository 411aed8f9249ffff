//! How and where a run fails, and whether another fails in the same way.

use std::process::ExitStatus;
use std::time::Duration;

use cyclens_toolchain::output::stack::{Frame, Stack};
use cyclens_toolchain::output::timeline::{Step, Timeline};
use cyclens_toolchain::output::{line_of_error, pipeline, verifiers_reason};

use crate::runner::{Outcome, Run};

/// How many of a crash's innermost frames a reduced input must keep.
const TOP_FRAMES: usize = 4;

#[derive(Clone, Debug)]
pub struct Failure {
    pub kind: FailureKind,
    /// The run of the pass at fault, if the trace shows it and the stack does not speak against it.
    pub step: Option<Step>,
    pub pass: Option<String>,
    pub function: Option<String>,
    /// For a stall, only the frames that all samples share.
    pub stack: Stack,
    /// The passes that run over and over, where none of them is stuck.
    pub going_round: Vec<String>,
    /// Where its first error points, in the input or in any other file.
    pub line: Option<u32>,
}

/// Each message is the first error, without its place, names and numbers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FailureKind {
    Stall,
    Crash(ExitStatus, Option<String>),
    Error(ExitStatus, Option<String>),
    /// It prints the line that the runner seeks, however it would end.
    Prints,
}

impl FailureKind {
    fn of(run: &Run) -> Option<FailureKind> {
        let error = run.first_error.as_ref().map(|(line, _)| &**line).or(run.complaint());
        let message = verifiers_reason(&run.stderr).or(error).map(without_particulars);
        match run.outcome {
            _ if run.sought_line.is_some() => Some(FailureKind::Prints),
            Outcome::Stalled | Outcome::OutOfMemory => Some(FailureKind::Stall),
            Outcome::Crashed(status) => Some(FailureKind::Crash(status, message)),
            Outcome::Exited(status) if !status.success() => Some(FailureKind::Error(status, message)),
            Outcome::Exited(_) | Outcome::Advancing => None,
        }
    }
}

impl Failure {
    /// None if the run succeeded, or still advanced.
    pub fn of(run: &Run) -> Option<Failure> {
        let (kind, stack) = (FailureKind::of(run)?, run.stack.clone());
        let is_error = matches!(kind, FailureKind::Error(..));
        let step = suspect(run).filter(|step| is_error || is_vouched_for(step, &stack)).cloned();
        let going_round = run.timeline.going_round().iter().filter(|_| step.is_none()).cloned().collect();
        let function = stack.function().map(str::to_owned).or(step.as_ref().and_then(|step| step.function.clone()));
        let line = run.first_error.as_ref().and_then(|(error, _)| line_of_error(error));
        let mut failure = Failure { kind, step, pass: None, function, stack, going_round, line };
        failure.pass = match &failure.going_round[..] {
            [] => failure.stack.pass().or(failure.step.as_ref().map(Step::name)).map(str::to_owned),
            [only] => Some(only_pass(failure.stack.pipeline()).unwrap_or(only.clone())),
            // The one on the stack is only the one whose turn it was.
            _ => None,
        };
        // The verifier only finds what an earlier pass broke.
        if verifiers_reason(&run.stderr).is_some()
            && failure.pass.as_ref().is_some_and(|it| it.to_lowercase().contains("verif"))
        {
            (failure.step, failure.pass, failure.function) = (None, None, failure.stack.function().map(str::to_owned));
        }
        Some(failure)
    }

    /// A pass that takes long on a function, whether or not it ends.
    pub fn slowness_of(step: Step) -> Failure {
        let (pass, function) = (Some(step.name().to_owned()), step.function.clone());
        let (stack, going_round) = Default::default();
        Failure { kind: FailureKind::Stall, step: Some(step), pass, function, stack, going_round, line: None }
    }

    pub fn is_stall(&self) -> bool {
        self.kind == FailureKind::Stall
    }

    /// Whether the trace alone tells when a run has come to it, so that no stack need be printed.
    pub fn is_traced(&self) -> bool {
        self.step.is_some() || !self.going_round.is_empty()
    }

    /// For how long a run has been where this stall is. None while it is elsewhere.
    pub fn time_in_place(&self, timeline: &Timeline) -> Option<Duration> {
        if self.going_round.is_empty() {
            return (self.step.is_none() || self.is_at(timeline.stalled_step())).then(|| timeline.stalled_for());
        }
        let on_loops =
            timeline.first_on_loops().filter(|first| self.function.is_none() || first.function == self.function);
        let round = (!timeline.going_round().is_empty()).then(|| timeline.stalled_for());
        on_loops.map(|first| timeline.now.saturating_sub(first.began)).or(round)
    }

    fn is_at(&self, step: Option<&Step>) -> bool {
        // ThinLTO gives a local function a suffix.
        let function =
            |step: &Step| step.function.as_ref().map(|name| name.split(".llvm.").take(1).collect::<String>());
        self.step.as_ref().zip(step).is_some_and(|(own, step)| own.pass == step.pass && function(own) == function(step))
    }

    pub fn recurs_in(&self, run: &Run) -> bool {
        self.is_in_same_place(run)
            && match (&self.kind, FailureKind::of(run)) {
                (FailureKind::Crash(_, own), Some(FailureKind::Crash(_, message))) if !self.stack.frames.is_empty() => {
                    *own == message && self.crashes_like(&run.stack)
                }
                (own, kind) => Some(own) == kind.as_ref(),
            }
    }

    /// The same for a run of another program, whose frames and words are its own.
    pub fn carries_over_to(&self, run: &Run) -> bool {
        let kind = FailureKind::of(run);
        let is_alike = kind.as_ref().map(std::mem::discriminant) == Some(std::mem::discriminant(&self.kind));
        self.recurs_in(run) || is_alike && self.is_at(suspect(run))
    }

    /// For a run that had the whole time. Passes that are only on loops for long do not go round.
    pub fn is_confirmed_by(&self, run: &Run) -> bool {
        self.going_round.is_empty() || !run.timeline.going_round().is_empty()
    }

    fn is_in_same_place(&self, run: &Run) -> bool {
        match (&self.step, &self.pass) {
            (Some(_), _) => {
                let is_vouched_for =
                    [run.stack.pass(), self.stack.pass()].contains(&None) || run.stack.pass() == self.stack.pass();
                self.is_at(suspect(run)) && is_vouched_for
            }
            _ if !self.going_round.is_empty() => self.time_in_place(&run.timeline).is_some(),
            (None, Some(pass)) => run.stack.pass() == Some(pass) && run.stack.function() == self.function.as_deref(),
            // Frames cannot tell: two samples of one loop share only those round it, and how many those are is unknown.
            (None, None) => !self.is_stall() || run.stack.pass().is_none(),
        }
    }

    /// The names of the innermost frames, each once.
    pub fn frames(&self, most: usize) -> Vec<String> {
        let mut names: Vec<String> = Vec::new();
        for name in self.stack.frames.iter().map(Frame::short_name) {
            if names.len() < most && !names.contains(&name) {
                names.push(name);
            }
        }
        names
    }

    /// Forgets the frames that another sample of the same hang lacks. A sample that falls inside `malloc` may have none.
    pub fn narrow(&mut self, sample: &Stack) {
        if self.stack.frames.is_empty() {
            self.stack.frames = sample.frames.clone();
        } else if !sample.frames.is_empty() {
            // One function may call from several sites.
            let is_shared = |frame: &Frame| {
                sample.has_site(frame.site) || frame.is_symbol && sample.frames.iter().any(|it| it.name == frame.name)
            };
            self.stack.frames.retain(is_shared);
        }
    }

    fn crashes_like(&self, stack: &Stack) -> bool {
        // Where a stack overflows is chance.
        if self.stack.is_overflowing() {
            return stack.is_overflowing() && stack.has_site(self.stack.frames[self.stack.frames.len() / 2].site);
        }
        // With no symbols, the frames that report an error cannot be told from the rest.
        let own = top_sites(&self.stack, TOP_FRAMES);
        let has_symbols = stack.frames.iter().any(|frame| frame.is_symbol);
        top_sites(stack, if has_symbols { own.len() } else { 16 }).windows(own.len()).any(|sites| sites == own)
    }
}

fn top_sites(stack: &Stack, count: usize) -> Vec<u16> {
    let mut sites: Vec<u16> = stack.frames.iter().map(|frame| frame.site).collect();
    // A symbolizer gives inlined calls a frame each.
    sites.dedup();
    sites.truncate(count);
    sites
}

fn suspect(run: &Run) -> Option<&Step> {
    match run.outcome {
        Outcome::Crashed(_) => run.timeline.newest_step(),
        Outcome::Exited(_) => run.first_error.as_ref()?.1.as_ref(),
        Outcome::Stalled | Outcome::OutOfMemory | Outcome::Advancing => run.timeline.stalled_step(),
    }
}

fn only_pass(pipeline: Option<&str>) -> Option<String> {
    <[_; 1]>::try_from(pipeline::chains(pipeline?)).ok().map(|[chain]| chain.pass)
}

/// What stays of an error while its input is reduced.
fn without_particulars(line: &str) -> String {
    let message = line.split_once("error: ").or(line.split_once("ERROR: ")).map_or(line, |(_, message)| message);
    let words = message.split_inclusive(|c: char| !c.is_alphanumeric() && !"%@^#!_.$".contains(c));
    let general = |word: &str| match word.starts_with(['%', '@', '^']) || word.starts_with("0x") {
        true => word.matches(|c: char| !c.is_alphanumeric() && !"_.$".contains(c)).collect::<String>(),
        false => word.replace(|c: char| c.is_ascii_digit(), ""),
    };
    words.map(general).collect()
}

/// LLVM's trace does not tell when a pass ends, so the last one to begin may be innocent: the time may go to an
/// analysis, to a pass round it or to writing the output.
fn is_vouched_for(step: &Step, stack: &Stack) -> bool {
    let class = step.pass.split('<').next().unwrap_or_default();
    let is_on_the_stack = || stack.frames.iter().any(|frame| frame.name.contains(class));
    match stack.running.last() {
        _ if step.flag.is_some() => true,
        None => is_on_the_stack() || stack.frames.is_empty() && step.function.is_some(),
        Some(running) if !running.is_pipeline_text => running.text == step.pass && stack.pass().is_some(),
        Some(_) if stack.pass().is_some() => stack.function() == step.function.as_deref(),
        // Passes over loops and over the call graph put only their pipeline on the stack.
        Some(running) => {
            let is_over_loops = running.text.starts_with("loop") && step.unit.starts_with("loop ");
            let is_over_calls = running.function.is_none() && step.unit.starts_with('(');
            is_on_the_stack() || (is_over_loops || is_over_calls) && !stack.frames.iter().any(is_another_passes_frame)
        }
    }
}

/// The entry of a pass that is no manager or adaptor.
fn is_another_passes_frame(frame: &Frame) -> bool {
    frame.name.ends_with("Pass::run") && !frame.name.contains("Wrapper") && !frame.name.contains("Repeated")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `sites` are innermost first.
    fn stalled(trace: &str, dump: &str, sites: impl IntoIterator<Item = u16>) -> Run {
        let mut timeline = Timeline::default();
        assert!(trace.lines().all(|line| timeline.read(line)));
        let frames: String = sites.into_iter().map(|site| format!(" #1 {site:#x} work() (/lib/a.so+0x20)\n")).collect();
        let stderr = format!("Stack dump:\n{dump}\n #0 0x10 (/lib/libc.so.6+0x10)\n{frames}");
        Run {
            outcome: Outcome::Stalled,
            timeline,
            stack: Stack::read(&stderr),
            stderr,
            first_error: None,
            sought_line: None,
        }
    }

    fn failure(run: &Run) -> Failure {
        Failure::of(run).unwrap()
    }

    #[test]
    fn an_error_is_the_same_whatever_its_place_names_and_numbers() {
        let general = without_particulars("a.mlir:3:4: error: 'toy.add' op operand #1 of %x.y at 0x5f is no i32");
        assert_eq!(general, without_particulars("b.mlir:9:1: error: 'toy.add' op operand #0 of %7 at 0xa0 is no i8"));
        assert_ne!(general, without_particulars("a.mlir:3:4: error: 'toy.sub' op operand #1 of %x at 0x5f is no i32"));
    }

    #[test]
    fn broken_ir_is_told_by_the_verifiers_reason_and_is_not_the_verifiers_fault() {
        let broken = |reason: &str| {
            let mut run =
                stalled("Running pass: VerifierPass on [module]", "1.\tRunning pass \"verify\" on module \"m\"", [1]);
            run.stderr =
                format!("{reason}\n  %a = add i8 %b, 1\nptr @f\nLLVM ERROR: Broken module found\n{}", run.stderr);
            Run { outcome: Outcome::Crashed(ExitStatus::default()), ..run }
        };
        let first = failure(&broken("Instruction does not dominate all uses!"));
        assert!(first.pass.is_none() && first.recurs_in(&broken("Instruction does not dominate all uses!")));
        assert!(!first.recurs_in(&broken("PHI nodes not grouped at top of basic block!")));
    }

    fn blamed(trace: &str, dump: &str) -> Option<String> {
        failure(&stalled(trace, dump, [0x20])).pass
    }

    #[test]
    fn a_hang_recurs_however_deep_in_its_loop_each_sample_fell() {
        let (deep, shallow) = (stalled("", "", 100..120), stalled("", "", 115..120));
        assert!(failure(&deep).recurs_in(&shallow) && failure(&shallow).recurs_in(&deep));
        let in_a_pass = stalled("", "1.\tRunning pass \"a\" on function \"f\"", 100..120);
        assert!(!failure(&deep).recurs_in(&in_a_pass));
    }

    #[test]
    fn a_sample_with_no_frames_costs_none() {
        let mut hang = failure(&stalled("", "", []));
        for sites in [1..5, 0..0] {
            hang.narrow(&stalled("", "", sites).stack);
        }
        assert_eq!(top_sites(&hang.stack, 9), [1, 2, 3, 4]);
    }

    #[test]
    fn the_last_pass_to_begin_is_named_only_if_the_stack_agrees() {
        let in_loops = "1.\tRunning pass \"loop(a,b)\" on function \"f\"";
        assert_eq!(blamed("Running pass: BPass on loop %l in function f", in_loops).as_deref(), Some("BPass"));
        assert_eq!(blamed("Running pass: LCSSAPass on f", in_loops), None);
        assert_eq!(blamed("Running pass: BPass on f", ""), None);
        assert_eq!(
            blamed("Running pass: BPass on f", "1.\tRunning pass \"a<x>\" on module \"m\"").as_deref(),
            Some("a")
        );
    }
}
