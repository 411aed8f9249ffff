//! Who is to blame for a run that stalls or crashes, and whether another run fails in the same way.

use super::lab::{Outcome, Run};
use super::readers::stack::{Frame, Stack};
use super::timeline::Step;

/// How many of a crash's innermost frames a reduced input must keep.
const TOP_FRAMES: usize = 4;

#[derive(Clone, Debug)]
pub struct Culprit {
    /// Its run, if the trace shows it and the stack does not speak against it.
    pub step: Option<Step>,
    pub pass: Option<String>,
    pub function: Option<String>,
    /// For a hang, only the frames that all samples share.
    pub stack: Stack,
    outcome: Outcome,
    /// Passes run over and over, and none of them is stuck.
    goes_round: bool,
}

impl Culprit {
    pub fn of(run: &Run) -> Culprit {
        let stack = run.stack.clone();
        let step = suspect(run).filter(|step| is_vouched_for(step, &stack)).cloned();
        // While passes go round, the one on the stack is only the one whose turn it was.
        let goes_round = step.is_none() && !run.timeline.going_round().is_empty();
        let pass = stack.pass().filter(|_| !goes_round).or(step.as_ref().map(Step::name)).map(str::to_owned);
        let function = stack.function().map(str::to_owned).or(step.as_ref().and_then(|step| step.function.clone()));
        Culprit { step, pass, function, stack, outcome: run.outcome, goes_round }
    }

    pub fn is_crash(&self) -> bool {
        matches!(self.outcome, Outcome::Crashed(_))
    }

    /// Whether it is the pass that is running now. The trace alone tells, so no stack need be printed.
    pub fn is_at(&self, step: Option<&Step>) -> bool {
        self.step.as_ref().zip(step).is_some_and(|(own, step)| own.pass == step.pass && own.function == step.function)
    }

    pub fn recurs_in(&self, run: &Run) -> bool {
        let is_same_place = || match (&self.step, &self.pass) {
            (Some(_), _) => self.is_at(suspect(run)) && is_vouched_for_again(self, run),
            (None, Some(pass)) => run.stack.pass() == Some(pass) && run.stack.function() == self.function.as_deref(),
            (None, None) if self.goes_round => !run.timeline.going_round().is_empty(),
            // Frames cannot tell: two samples of one loop share only those round it, and how many those are is unknown.
            (None, None) => self.is_crash() || run.stack.pass().is_none(),
        };
        match (self.outcome, run.outcome) {
            (Outcome::Crashed(own), Outcome::Crashed(status)) => {
                is_same_place()
                    && if self.stack.frames.is_empty() { own == status } else { self.crashes_like(&run.stack) }
            }
            (Outcome::Stalled | Outcome::OutOfMemory, Outcome::Stalled | Outcome::OutOfMemory) => is_same_place(),
            _ => false,
        }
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
    if matches!(run.outcome, Outcome::Crashed(_)) { run.timeline.newest_step() } else { run.timeline.stalled_step() }
}

fn is_vouched_for_again(culprit: &Culprit, run: &Run) -> bool {
    run.stack.running.is_empty() || run.stack.pass() == culprit.stack.pass()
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
    use crate::hang::timeline::Timeline;

    /// `sites` are innermost first.
    fn stalled(trace: &str, dump: &str, sites: impl IntoIterator<Item = u16>) -> Run {
        let mut timeline = Timeline::default();
        assert!(trace.lines().all(|line| timeline.read(line)));
        let frames: String = sites.into_iter().map(|site| format!(" #1 {site:#x} work() (/lib/a.so+0x20)\n")).collect();
        let stderr = format!("Stack dump:\n{dump}\n #0 0x10 (/lib/libc.so.6+0x10)\n{frames}");
        Run { outcome: Outcome::Stalled, timeline, stack: Stack::read(&stderr), stderr }
    }

    fn blamed(trace: &str, dump: &str) -> Option<String> {
        Culprit::of(&stalled(trace, dump, [0x20])).pass
    }

    #[test]
    fn a_hang_recurs_however_deep_in_its_loop_each_sample_fell() {
        let (deep, shallow) = (stalled("", "", 100..120), stalled("", "", 115..120));
        assert!(Culprit::of(&deep).recurs_in(&shallow) && Culprit::of(&shallow).recurs_in(&deep));
        let in_a_pass = stalled("", "1.\tRunning pass \"a\" on function \"f\"", 100..120);
        assert!(!Culprit::of(&deep).recurs_in(&in_a_pass));
    }

    #[test]
    fn a_sample_with_no_frames_costs_none() {
        let mut culprit = Culprit::of(&stalled("", "", []));
        for sites in [1..5, 0..0] {
            culprit.narrow(&stalled("", "", sites).stack);
        }
        assert_eq!(top_sites(&culprit.stack, 9), [1, 2, 3, 4]);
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
