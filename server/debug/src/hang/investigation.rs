//! The whole inquiry, step by step: the verdict, the culprit, a small input, the culprit alone, and its loop.

use std::cell::Cell;
use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::folder::Folder;
use super::invocation::Invocation;
use super::lab::{Job, Lab};
use super::readers::help::Offer;
use super::readers::stack::Frame;
use super::report::{Report, Verdict};
use super::request::{Error, Progress, Request, Result};
use super::subject::Subject;
use super::trial::{Reduced, Trials, size_of_text};
use super::verdict::{self, Allowance, Ruling};
use super::wording::seconds;
use super::{isolation, marks, replay};
use cyclens_process::Cancel;
use cyclens_reduce::{Form, compact};

const MOST_FRAMES: usize = 12;
/// When further samples of the stack are taken, in milliseconds of the stall.
const SAMPLES: [u64; 3] = [130, 170, 230];

/// Runs the user's command, and explains it if it hangs or crashes. Blocks, for about a minute at most on most inputs.
pub fn investigate(request: &Request, cancel: &Cancel, progress: &mut dyn FnMut(Progress)) -> Result<Report> {
    let program = request.command.first().ok_or_else(|| Error::Command("the command is empty".into()))?;
    let directory = std::path::absolute(request.directory.join(".")).unwrap_or_default();
    if which::which_in(program, std::env::var_os("PATH"), directory).is_err() {
        return Err(Error::Command(format!("cannot run {program}: there is no such program")));
    }
    let guess = Invocation::parse(&request.command, &request.directory, &Offer::default())?.swap_remove(0);
    let lab = Lab::new(request, Folder::create(request, &guess)?, cancel);
    let tool = lab.job(guess)?.tool;
    let report = Report { command: request.command.clone(), ..Report::default() };
    let mut inquiry = Inquiry { lab: &lab, report, progress, told: Vec::new() };

    let mut found = None;
    for invocation in Invocation::parse(&request.command, &request.directory, &tool.offer)? {
        (inquiry.progress)(Progress::Working(format!("Running the command on {}", invocation.input().display())));
        let input = private_copy(&lab, &invocation)?;
        let ruling = verdict::rule(&lab, Job { tool: tool.clone(), invocation }, &input, Allowance::of(request))?;
        let is_telling = ruling.verdict != Verdict::Finished;
        found = Some((ruling, input));
        if is_telling {
            break;
        }
    }
    let Some((ruling, input)) = found else { return Ok(inquiry.report) };
    inquiry.take_verdict(&ruling);
    if ruling.verdict.is_fault() {
        match inquiry.explain(ruling, &input) {
            Err(Error::Cancelled) => {
                inquiry.report.interrupted = true;
                inquiry.note(
                    "the search was interrupted, so this may not be all, and a reproducer had only a short trial",
                );
            }
            result => result?,
        }
    }
    if inquiry.report.verdict.is_fault() {
        inquiry.report.report_path = Some(lab.folder.save_report(&inquiry.report.markdown())?);
        inquiry.tell();
    }
    Ok(inquiry.report)
}

/// Some tools write beside their input. A source file stays where it is, among its headers.
fn private_copy(lab: &Lab, invocation: &Invocation) -> Result<PathBuf> {
    let path = invocation.input();
    if invocation.has_source_input() {
        return Ok(path.to_owned());
    }
    let bytes = fs::read(lab.request.directory.join(path)).map_err(Error::cannot("read the input", path))?;
    lab.folder.put(&Path::new("input").with_extension(path.extension().unwrap_or_default()).to_string_lossy(), bytes)
}

struct Inquiry<'a> {
    lab: &'a Lab<'a>,
    report: Report,
    progress: &'a mut dyn FnMut(Progress),
    told: Vec<(&'static str, String)>,
}

impl Inquiry<'_> {
    /// Passes on the answers that are new.
    fn tell(&mut self) {
        for answer in self.report.answers() {
            if !self.told.contains(&answer) {
                (self.progress)(Progress::Answer { topic: answer.0, text: answer.1.clone() });
                self.told.push(answer);
            }
        }
    }

    fn work(&mut self, text: impl Into<String>) {
        (self.progress)(Progress::Working(text.into()));
    }

    fn note(&mut self, text: &str) {
        self.report.notes.push(text.to_owned());
    }

    fn take_verdict(&mut self, ruling: &Ruling) {
        let report = &mut self.report;
        report.input = ruling.job.invocation.input().to_owned();
        // The tool's words may name our copy of the input.
        let copy = self.lab.folder.scratch().join("input").with_extension(report.input.extension().unwrap_or_default());
        report.evidence = ruling.evidence.replace(&*copy.to_string_lossy(), &report.input.to_string_lossy());
        report.verdict = ruling.verdict;
        match ruling.verdict {
            Verdict::Slow => report.times = ruling.times.clone(),
            Verdict::Finished => {}
            Verdict::Hang | Verdict::Crashed => {
                (report.pass, report.function) = (ruling.culprit.pass.clone(), ruling.culprit.function.clone());
            }
        }
        self.tell();
    }

    fn explain(&mut self, Ruling { run, culprit, job, .. }: Ruling, input: &Path) -> Result<()> {
        let lab = self.lab;
        let bytes = fs::read(lab.request.directory.join(input)).map_err(Error::cannot("read", input))?;
        let budget = lab.request.budget.unwrap_or(Duration::from_secs(60) + run.timeline.last_progress * 4);
        let mut trials = Trials {
            lab,
            culprit,
            original_size: size_of_text(&bytes),
            original: run.timeline,
            stall: Allowance::of(lab.request).stall,
            deadline: lab.spent() + budget * 2 / 3,
            slowest_ending: Cell::default(),
        };
        let version = lab.ask(&job, &["--version"])?.stdout;
        self.report.version = version.lines().find(|line| line.contains("version")).map(|line| line.trim().to_owned());
        let mut trend = trials.original.memory_trend();

        self.work("Reducing the input");
        let reduction = self.reduce_input(&trials, &job, input, &bytes)?;
        if let Some(time) = trials.doubt()
            && self.is_only_slow(&job, input, time)?
        {
            return Ok(());
        }
        if let Some((first, reduced)) = reduction {
            let users_lines = marks::users_lines(&first, &reduced.text, job.invocation.input());
            self.report.lines = users_lines.values().copied().collect::<BTreeSet<u32>>().into_iter().collect();
            self.report.function =
                self.report.function.take().or_else(|| marks::only_function(first.form, &reduced.text));
            self.report.rule = marks::rule(&first, &reduced.text);
            let reproducer = self.report.reproducer.take();
            self.tell();
            self.report.reproducer = reproducer;
            trials.deadline = trials.deadline.max(lab.spent()) + budget / 3;
            trend = trend.or(reduced.run.timeline.memory_trend());
            self.study(&mut trials, Subject { text: reduced.text.clone(), ..first }, reduced, &users_lines)?;
        } else {
            self.note("there is no reproducer: the input could not be had as a text that fails in the same way");
            self.take_frames(&trials);
        }
        if let (None, Some((behaviour, evidence)), Verdict::Hang) =
            (&self.report.behaviour_evidence, trend, self.report.verdict)
        {
            (self.report.behaviour, self.report.behaviour_evidence) = (behaviour, Some(evidence));
        }
        Ok(())
    }

    fn reduce_input(
        &mut self,
        trials: &Trials,
        job: &Job,
        input: &Path,
        bytes: &[u8],
    ) -> Result<Option<(Subject, Reduced)>> {
        for subject in Subject::forms_of(self.lab, job, input, bytes, &trials.culprit)? {
            // The user's own text is known to fail, and a large one takes long to say so again.
            let is_theirs = subject.text.as_bytes() == bytes;
            if is_theirs || trials.quick(&subject, &subject.text, 1)?.is_some() {
                self.keep(&subject, &subject.text)?;
                if let Some(reduced) = self.reduce(trials, &subject)? {
                    return Ok(Some((subject, reduced)));
                }
            }
        }
        self.discard_reproducer();
        Ok(None)
    }

    /// The pass ended on a smaller input after `time`, so it may end on the user's too.
    fn is_only_slow(&mut self, job: &Job, input: &Path, time: Duration) -> Result<bool> {
        let doubt = format!("on a smaller input the pass ended after {}", seconds(time));
        if let Some(allowance) = Allowance::of(self.lab.request).extended() {
            self.work("The pass may only be slow, so it gets more time");
            let ruling = verdict::rule(self.lab, job.clone(), input, allowance)?;
            let is_cleared = !ruling.verdict.is_fault();
            if is_cleared {
                self.discard_reproducer();
                (self.report.pass, self.report.function) = (None, None);
                self.report.times = ruling.times.clone();
                self.note(&format!("it is no hang after all: {doubt}, so it was given more time"));
                self.take_verdict(&ruling);
                return Ok(true);
            }
            self.report.evidence = ruling.evidence;
        }
        self.note(&format!("{doubt}, so it may only be slow: a larger --timeout will tell"));
        Ok(false)
    }

    fn discard_reproducer(&mut self) {
        if let Some(reproducer) = self.report.reproducer.take() {
            _ = fs::remove_file(self.lab.request.directory.join(reproducer.path));
        }
    }

    fn reduce(&mut self, trials: &Trials, subject: &Subject) -> Result<Option<Reduced>> {
        trials.reduce(subject, &mut |text| self.keep(subject, text))
    }

    /// Makes a text the reproducer, on disk too.
    fn keep(&mut self, subject: &Subject, text: &str) -> Result<()> {
        let reproducer = self.lab.folder.save_reproducer(&subject.job.invocation, &subject.extension, compact(text))?;
        self.work(format!("Reducing the input: {} lines are left", reproducer.text.lines().count()));
        self.report.reproducer = Some(reproducer);
        Ok(())
    }

    /// Goes on from a reduced input: the pass alone, its frames, and one turn of its loop.
    fn study(
        &mut self,
        trials: &mut Trials,
        first: Subject,
        reduced: Reduced,
        users_lines: &HashMap<u32, u32>,
    ) -> Result<()> {
        self.work("Trying the pass alone");
        let (mut subject, mut best, mut replayed) = (first.clone(), reduced, first.clone());
        if let Some(alone) = isolation::isolate(trials, &first, &best.run)? {
            match self.reduce(trials, &alone)? {
                Some(smaller) => {
                    subject = Subject { text: smaller.text.clone(), ..alone.clone() };
                    // MLIR's dump still has the locations that lead to the user's lines.
                    (best, replayed) = (smaller, if alone.form == Form::MLIR { alone } else { subject.clone() });
                }
                None => self.keep(&first, &first.text)?,
            }
        }
        if !best.is_complete {
            self.note("the reducing stopped early, so the reproducer can be made smaller still");
        }
        self.tell();

        self.work("Sampling the stack");
        trials.culprit.narrow(&best.run.stack);
        for stall in SAMPLES.into_iter().filter(|_| trials.can_sample(&best.run)).collect::<Vec<_>>() {
            let before = self.lab.spent();
            if let Some(run) = trials.sample(&subject, &subject.text, Duration::from_millis(stall))? {
                trials.culprit.narrow(&run.stack);
            }
            // The symbols of a debug build take long to read.
            if self.lab.spent() > before + Duration::from_secs(3) {
                break;
            }
        }
        self.take_frames(trials);

        if trials.culprit.step.is_some() && !trials.culprit.is_crash() {
            self.work("Replaying the loop");
            let run = trials.quick(&replayed, &replayed.text, 1)?;
            if let Some(step) = run.as_ref().and_then(|run| run.timeline.stalled_step())
                && let Some(found) = replay::replay(self.lab, &replayed, step, &first.text, users_lines)?
            {
                self.report.rewrites = found.rewrites;
                if let Some((behaviour, evidence)) = found.behaviour {
                    (self.report.behaviour, self.report.behaviour_evidence) = (behaviour, Some(evidence));
                }
            }
        }
        Ok(())
    }

    fn take_frames(&mut self, trials: &Trials) {
        let mut names: Vec<String> = Vec::new();
        for name in trials.culprit.stack.frames.iter().map(Frame::short_name) {
            if names.len() < MOST_FRAMES && !names.contains(&name) {
                names.push(name);
            }
        }
        self.report.frames = names;
        self.tell();
    }
}
