//! Does a text still fail in the same way? Quickly while it is being reduced, and then beyond doubt.

use std::cell::Cell;
use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use super::culprit::Culprit;
use super::lab::{Lab, Outcome, Run, Sample, Watch};
use super::replay::{self, Round};
use super::request::Result;
use super::subject::Subject;
use super::timeline::{Step, Timeline};
use super::tool::Family;
use cyclens_reduce::{Candidate, Form, Hints, Oracle, Stop, Trial};

/// A pass that is sound takes a few milliseconds on a small input.
const SHORTEST_STALL: Duration = Duration::from_millis(80);
const SHORTEST_UNTRACED_STALL: Duration = Duration::from_millis(250);
/// For each byte of IR, well over what a whole pipeline takes in a release build.
const UNTRACED_TIME_A_BYTE: Duration = Duration::from_micros(4);
/// In a quick trial, a pass that gains this much has shown enough.
const TELLING_GROWTH: u64 = 512 << 20;
/// On a larger text, MLIR's action log takes long to reach the loop.
const MOST_LINES_TO_LOG: usize = 150;

pub struct Trials<'a> {
    pub lab: &'a Lab<'a>,
    pub culprit: Culprit,
    /// The run on the user's own input.
    pub original: Timeline,
    pub original_size: usize,
    /// How long a pass must stall to be beyond doubt.
    pub stall: Duration,
    /// Reducing stops when the lab has spent this.
    pub deadline: Duration,
    /// The longest that the culprit ran on a smaller input, and then ended.
    pub slowest_ending: Cell<Duration>,
}

pub struct Reduced {
    pub text: String,
    /// The run that confirmed it.
    pub run: Run,
    pub is_complete: bool,
}

impl Trials<'_> {
    /// `care` multiplies the time that counts as a stall.
    pub fn quick(&self, subject: &Subject, text: &str, care: u32) -> Result<Option<Run>> {
        if self.culprit.is_crash() {
            let unhurried = |_: &Timeline| self.original.now * 2 + Duration::from_secs(1);
            return Ok(self.recurrence(self.run(subject, text, &unhurried, Sample::None)?));
        }
        if self.culprit.step.is_none() {
            return self.quick_untraced(subject, text, care);
        }
        let patience = |timeline: &Timeline| match timeline.stalled_step() {
            step if self.culprit.is_at(step) && timeline.memory_gained() > TELLING_GROWTH => Duration::ZERO,
            // The longer it took to get there, the larger the input, and the longer a sound pass may take.
            step if self.culprit.is_at(step) => ((SHORTEST_STALL + timeline.last_progress / 4) * care).min(self.stall),
            _ => self.original.longest_wait * 2 + SHORTEST_UNTRACED_STALL * 2,
        };
        Ok(self.recurrence(self.run(subject, text, &patience, Sample::None)?))
    }

    /// No trace tells when the culprit begins, so the text's size must.
    fn quick_untraced(&self, subject: &Subject, text: &str, care: u32) -> Result<Option<Run>> {
        let (size, whole) = (size_of_text(text.as_bytes()) as f64, self.original.stalled_for());
        let share = whole.mul_f64((size / self.original_size.max(1) as f64).min(1.0));
        let patient = (share.max(SHORTEST_UNTRACED_STALL) * care).min(whole);
        let hasty = match subject.form {
            Form::Ir(_) => patient.min((SHORTEST_UNTRACED_STALL + UNTRACED_TIME_A_BYTE.mul_f64(size)) * care),
            // The time of a source file goes to its headers.
            Form::Lines => patient,
        };
        let mut run = self.run(subject, text, &|_| hasty, Sample::Addresses)?;
        // A slow build may not have got to the culprit yet.
        if run.outcome == Outcome::Stalled && !self.culprit.recurs_in(&run) && hasty < patient {
            run = self.run(subject, text, &|_| patient, Sample::Addresses)?;
        }
        Ok(self.recurrence(run))
    }

    /// Stalls for as long as `stall`, and then takes the stack.
    pub fn sample(&self, subject: &Subject, text: &str, stall: Duration) -> Result<Option<Run>> {
        let patience =
            |timeline: &Timeline| match self.culprit.step.is_none() || self.culprit.is_at(timeline.stalled_step()) {
                true if !self.culprit.is_crash() => stall,
                _ => self.stall.max(self.original.longest_wait * 2),
            };
        let run = self.run(subject, text, &patience, Sample::Symbols)?;
        if let (Some(step), Outcome::Exited(_)) = (&self.culprit.step, run.outcome) {
            self.slowest_ending.update(|slowest| slowest.max(run.timeline.longest_run_of(step)));
        }
        Ok(self.recurrence(run))
    }

    fn run(
        &self,
        subject: &Subject,
        text: &str,
        patience: &dyn Fn(&Timeline) -> Duration,
        sample: Sample,
    ) -> Result<Run> {
        let total = self.original.last_progress * 3 + Duration::from_secs(1);
        self.lab.watch(&subject.job, &subject.put(self.lab, text)?, &Watch { patience, total, sample })
    }

    /// The run, if it failed as the user's did.
    fn recurrence(&self, run: Run) -> Option<Run> {
        Some(run).filter(|run| self.culprit.recurs_in(run))
    }

    /// How long the culprit ran on a smaller input before it ended, if that suggests that it is only slow.
    pub fn doubt(&self) -> Option<Duration> {
        Some(self.slowest_ending.get()).filter(|&time| time >= self.stall / 10 && !self.culprit.is_crash())
    }

    /// None if not even the subject's own text fails for certain. `accepted` hears of each smaller text.
    pub fn reduce(&self, subject: &Subject, accepted: &mut dyn FnMut(&str) -> Result<()>) -> Result<Option<Reduced>> {
        let mut history = vec![subject.text.clone()];
        // A quick trial may take a slow pass for a hang. Then the search goes back to a text that really hangs.
        for care in [1, 4, 16] {
            let start = history[history.len() - 1].clone();
            let mut referee = Referee { trials: self, subject, care, history: &mut history, accepted, round: None };
            let is_complete = referee.reduce(&start)?;
            let Some((index, run)) = self.last_certain(subject, &history)? else { return Ok(None) };
            let is_final = index + 1 == history.len();
            history.truncate(index + 1);
            accepted(&history[index])?;
            if is_final || !is_complete || care == 16 {
                return Ok(Some(Reduced {
                    text: history.swap_remove(index),
                    run,
                    is_complete: is_complete && is_final,
                }));
            }
        }
        Ok(None)
    }

    /// The texts fail for certain up to some point, which halving finds.
    fn last_certain(&self, subject: &Subject, history: &[String]) -> Result<Option<(usize, Run)>> {
        let (mut low, mut high, mut best) = (0, history.len(), None);
        let mut index = high - 1;
        while low < high {
            match self.sample(subject, &cyclens_reduce::compact(&history[index]), self.stall)? {
                Some(run) => (low, best) = (index + 1, Some((index, run))),
                None => high = index,
            }
            index = (low + high) / 2;
        }
        Ok(best)
    }

    /// Whether the stack would add anything: one that crashed has said all, and a tool with no handler prints none.
    pub fn can_sample(&self, run: &Run) -> bool {
        let has_handler = run.stack.program.is_some() || !run.stack.frames.is_empty();
        run.outcome != Outcome::Advancing && !self.culprit.is_crash() && has_handler
    }
}

/// Without the spaces, which cuts leave behind.
pub fn size_of_text(text: &[u8]) -> usize {
    text.iter().filter(|byte| !byte.is_ascii_whitespace()).count()
}

struct Referee<'a, 'b> {
    trials: &'a Trials<'a>,
    subject: &'a Subject,
    care: u32,
    history: &'a mut Vec<String>,
    accepted: &'a mut (dyn FnMut(&str) -> Result<()> + 'b),
    /// The patterns that go round on the first small text, once that has been asked.
    round: Option<Option<Round>>,
}

/// The lab stays on its own thread, which answers the reducer's.
struct Relay(Sender<Message>);

enum Message {
    Test(String, Sender<bool>),
    Improved(String),
}

impl Oracle for Relay {
    fn test(&self, candidate: &str, _: &Trial) -> std::result::Result<bool, Stop> {
        let (reply, answer) = mpsc::channel();
        _ = self.0.send(Message::Test(candidate.to_owned(), reply));
        answer.recv().map_err(|_| Stop)
    }

    fn improved(&self, best: &Candidate) {
        _ = self.0.send(Message::Improved(best.in_place()));
    }
}

impl Referee<'_, '_> {
    fn fails_alike(&mut self, text: &str) -> Result<bool> {
        let Some(run) = self.trials.quick(self.subject, text, self.care)? else { return Ok(false) };
        let has_log = self.subject.job.tool.family == Family::Mlir && !self.trials.culprit.is_crash();
        match run.timeline.stalled_step().filter(|_| has_log) {
            Some(step) => self.keeps_the_loop(text, step),
            None => Ok(true),
        }
    }

    /// One pass may have several endless loops, and a cut must not trade the user's for another.
    fn keeps_the_loop(&mut self, text: &str, step: &Step) -> Result<bool> {
        let round_on = |text| replay::round(self.trials.lab, self.subject, step, text);
        if self.round.is_none() {
            let before = &self.history[self.history.len() - 1];
            if cyclens_reduce::needed_lines(before).len() > MOST_LINES_TO_LOG {
                return Ok(true);
            }
            self.round = Some(round_on(before)?);
        }
        let Some(Some(theirs)) = &self.round else { return Ok(true) };
        Ok(round_on(text)?.is_some_and(|round| round.is_part_of(theirs)))
    }

    /// Whether it ran to the end.
    fn reduce(&mut self, text: &str) -> Result<bool> {
        let (form, hints) =
            (self.subject.form, Hints { function: self.trials.culprit.function.clone(), lines: vec![] });
        std::thread::scope(|scope| {
            let (sender, messages) = mpsc::channel();
            scope.spawn(move || cyclens_reduce::reduce(text, form, &hints, 1, &Relay(sender)));
            for message in messages {
                match message {
                    Message::Test(..) if self.trials.lab.spent() > self.trials.deadline => return Ok(false),
                    Message::Test(text, reply) => _ = reply.send(self.fails_alike(&text)?),
                    Message::Improved(text) => self.keep(text)?,
                }
            }
            Ok(true)
        })
    }

    fn keep(&mut self, text: String) -> Result<()> {
        (self.accepted)(&text)?;
        // Of large texts, only those that mark real progress are worth their memory.
        if matches!(&self.history[..], [.., older, newest] if newest.len() > 1 << 20 && newest.len() > older.len() / 2)
        {
            self.history.pop();
        }
        self.history.push(text);
        Ok(())
    }
}
