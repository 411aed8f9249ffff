//! One run as its trace tells it: which pass is running, since when, and where the time and the memory went.

use std::collections::HashMap;
use std::time::Duration;

use super::trace::{self, Mark};

/// A pass that runs on one unit more often than this is going round, not advancing.
const MOST_RUNS_ON_A_UNIT: u32 = 200;
/// Loops that passes copy without end have new names or none, so the size of their function must bound their count.
const MOST_LOOP_RUNS_AN_INSTRUCTION: u32 = 4;
/// For a trace that gives no sizes.
const PRESUMED_INSTRUCTIONS: u32 = 2000;
/// More bytes than a pass takes at one go for its analyses.
const TELLING_LEAP: u64 = 256 << 20;

/// One run of one pass.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Step {
    /// As the trace names it.
    pub pass: String,
    /// MLIR's name for it on the command line.
    pub flag: Option<String>,
    pub unit: String,
    pub function: Option<String>,
    pub began: Duration,
    /// No pass ran before it.
    pub is_first: bool,
    /// How many runs of this pass came before it.
    pub earlier_runs: usize,
    /// False for one more turn of a pipeline that goes round.
    is_progress: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Timeline {
    pub now: Duration,
    /// When passes first and last advanced.
    pub first_progress: Option<Duration>,
    pub last_progress: Duration,
    /// The longest that they took to advance.
    pub longest_wait: Duration,
    /// Outermost first. LLVM does not tell when a pass ends, so only its newest is here.
    open: Vec<Step>,
    awaits_header: bool,
    runs_on_unit: HashMap<(String, String), u32>,
    /// The size of the last function that a pass ran on, and the runs of each pass on its loops since.
    instructions: u32,
    runs_on_loops: HashMap<String, u32>,
    /// By pass, and then by function.
    times: HashMap<String, HashMap<Option<String>, Spent>>,
    runs: HashMap<String, usize>,
    /// MLIR's names on the command line, by those in the trace.
    flags: HashMap<String, String>,
    /// The passes that have run since the last progress.
    going_round: Vec<String>,
    /// The pass that began the last row of runs on loops.
    first_on_loops: Option<Step>,
    /// At each tick since the last progress, the most resident bytes so far: a process that ends gives its memory back.
    memory: Vec<u64>,
}

/// What one pass took on one function, or on the module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PassTime {
    pub pass: String,
    pub function: Option<String>,
    pub cpu: Duration,
    pub runs: usize,
}

/// Of the resident bytes while a pass stalls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryTrend {
    Level(u64),
    Rises(u64, u64),
}

#[derive(Clone, Copy, Debug, Default)]
struct Spent {
    cpu: Duration,
    runs: usize,
    longest_run: Duration,
}

impl Timeline {
    /// False if the line is no part of the trace.
    pub fn read(&mut self, line: &str) -> bool {
        match trace::mark(line) {
            Some(Mark::Next { pass, unit, function, instructions }) => {
                let is_on_loop = unit.starts_with("loop ");
                if !is_on_loop {
                    self.instructions = instructions.unwrap_or(PRESUMED_INSTRUCTIONS);
                    self.runs_on_loops.clear();
                }
                self.open.clear();
                self.begin(pass, None);
                self.set_unit(unit, function.map(str::to_owned));
                self.first_on_loops = self.first_on_loops.take().or(self.open.last().cloned()).filter(|_| is_on_loop);
            }
            Some(Mark::Begin { pass, flag }) => {
                self.begin(pass, Some(flag));
                self.awaits_header = true;
            }
            Some(Mark::End) => {
                if self.open.pop().is_some_and(|step| step.is_progress) {
                    self.advance();
                }
            }
            // Aliases come before the op.
            None if self.awaits_header && !line.is_empty() && !line.starts_with(['#', '!']) => {
                self.awaits_header = false;
                self.set_unit(&line[..line.floor_char_boundary(256)], trace::header(line));
            }
            None => return trace::is_about_analyses(line),
        }
        true
    }

    pub fn tick(&mut self, now: Duration, memory: u64) {
        if let Some(step) = self.open.last()
            && let Some(spent) = self.times.get_mut(step.name()).and_then(|times| times.get_mut(&step.function))
        {
            spent.cpu += now.saturating_sub(self.now);
            spent.longest_run = spent.longest_run.max(now.saturating_sub(step.began));
        }
        self.now = now;
        self.memory.push(self.memory.last().map_or(memory, |&most| most.max(memory)));
    }

    fn begin(&mut self, pass: &str, flag: Option<&str>) {
        let flag = flag.filter(|flag| !flag.is_empty()).map(str::to_owned);
        let mut step =
            Step { pass: pass.to_owned(), flag, began: self.now, is_first: self.runs.is_empty(), ..Step::default() };
        if let Some(flag) = &step.flag {
            self.flags.insert(pass.to_owned(), flag.clone());
        }
        let runs = self.runs.entry(step.name().to_owned()).or_default();
        step.earlier_runs = *runs;
        *runs += 1;
        self.open.push(step);
    }

    fn set_unit(&mut self, unit: &str, function: Option<String>) {
        let Some(step) = self.open.last_mut() else { return };
        let runs = self.runs_on_unit.entry((step.pass.clone(), unit.to_owned())).or_default();
        *runs += 1;
        // Units with no name of their own, such as the old pass manager's loops, cannot be told apart.
        let is_named = function.is_some() && !unit.contains("<unnamed loop>");
        step.is_progress = *runs <= MOST_RUNS_ON_A_UNIT || !is_named;
        if unit.starts_with("loop ") {
            let runs = self.runs_on_loops.entry(step.pass.clone()).or_default();
            *runs += 1;
            step.is_progress &=
                runs.saturating_sub(MOST_RUNS_ON_A_UNIT) / MOST_LOOP_RUNS_AN_INSTRUCTION <= self.instructions;
        }
        self.times.entry(step.name().to_owned()).or_default().entry(function.clone()).or_default().runs += 1;
        (step.unit, step.function) = (unit.to_owned(), function);
        if step.is_progress {
            self.advance();
        } else if !self.going_round.iter().any(|name| name == step.name()) {
            self.going_round.push(step.name().to_owned());
        }
    }

    fn advance(&mut self) {
        self.longest_wait = self.longest_wait.max(self.stalled_for());
        self.first_progress.get_or_insert(self.now);
        self.last_progress = self.now;
        self.going_round.clear();
        self.memory.clear();
    }

    pub fn stalled_for(&self) -> Duration {
        self.now.saturating_sub(self.last_progress)
    }

    /// The innermost pass that has been running for most of the time since the last progress.
    pub fn stalled_step(&self) -> Option<&Step> {
        self.open.iter().rfind(|step| step.began <= self.last_progress + self.stalled_for() / 2)
    }

    pub fn newest_step(&self) -> Option<&Step> {
        self.open.last()
    }

    pub fn flag_of(&self, pass: &str) -> Option<String> {
        self.flags.get(pass).cloned()
    }

    /// A run of the pass that has this [`name`](Step::name).
    pub fn step_of(&self, name: &str, function: Option<&str>) -> Step {
        match self.flags.iter().find(|(_, flag)| *flag == name) {
            Some((pass, flag)) => Step::of(pass, Some(flag), function),
            None => Step::of(name, None, function),
        }
    }

    /// Where the passes that are now running on loops began.
    pub fn first_on_loops(&self) -> Option<&Step> {
        self.first_on_loops.as_ref()
    }

    /// Of a step's pass on that step's function. None if it never ran there.
    pub fn longest_run_of(&self, step: &Step) -> Option<Duration> {
        Some(self.times.get(step.name())?.get(&step.function)?.longest_run)
    }

    pub fn going_round(&self) -> &[String] {
        &self.going_round
    }

    /// The bytes gained since the last progress.
    pub fn memory_gained(&self) -> u64 {
        self.memory.last().zip(self.memory.first()).map_or(0, |(last, first)| last.saturating_sub(*first))
    }

    /// From the stall's start to its peak.
    pub fn memory_rise(&self) -> Option<MemoryTrend> {
        Some(MemoryTrend::Rises(*self.memory.first()?, *self.memory.last()?))
    }

    /// What the second half of the stall says.
    pub fn memory_trend(&self) -> Option<MemoryTrend> {
        let last = self.memory.len().checked_sub(1).filter(|&last| last >= 8)?;
        let [early, half, late, end] = [last / 8, last / 2, last * 3 / 4, last].map(|tick| self.memory[tick]);
        // A table that doubles takes ever longer to fill, so one pause is no plateau.
        let grows_by_leaps = end >= early * 2 && end - early >= TELLING_LEAP;
        if grows_by_leaps || half < late && late < end && end - half >= 512 << 10 {
            return self.memory_rise();
        }
        (end <= half + (64 << 10)).then_some(MemoryTrend::Level(end))
    }

    /// The costliest first.
    pub fn times(&self) -> Vec<PassTime> {
        let all =
            self.times.iter().flat_map(|(pass, times)| times.iter().map(move |(function, it)| (pass, function, it)));
        let mut times: Vec<PassTime> = all
            .filter(|(.., spent)| !spent.cpu.is_zero())
            .map(|(pass, function, it)| PassTime {
                pass: pass.clone(),
                function: function.clone(),
                cpu: it.cpu,
                runs: it.runs,
            })
            .collect();
        times.sort_by(|a, b| (b.cpu, &a.pass, &a.function).cmp(&(a.cpu, &b.pass, &b.function)));
        times
    }
}

impl Step {
    /// A run that no trace has told of.
    pub fn of(pass: &str, flag: Option<&str>, function: Option<&str>) -> Step {
        let [flag, function] = [flag, function].map(|name| name.map(str::to_owned));
        Step { pass: pass.to_owned(), flag, function, ..Step::default() }
    }

    /// How many words of a pass's name in a pipeline the trace's name for this one lacks.
    pub fn unlikeness(&self, pass: &str) -> usize {
        let class = self.pass.to_lowercase();
        pass.split('-').filter(|word| !class.contains(word)).count()
    }

    pub fn name(&self) -> &str {
        self.flag.as_deref().unwrap_or(&self.pass)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each line takes 10 ms.
    fn timeline(trace: &str) -> Timeline {
        let mut timeline = Timeline::default();
        for line in trace.lines() {
            timeline.read(line);
            timeline.tick(timeline.now + Duration::from_millis(10), 0);
        }
        timeline
    }

    fn banner(moment: &str, flag: &str, op: &str) -> String {
        format!("// -----// IR Dump {moment} Pass ({flag}) //----- //\n{op} {{...}}\n")
    }

    #[test]
    fn a_pass_that_has_ended_is_not_the_stalled_one() {
        let inner = banner("Before", "inner", "func.func @f()") + &banner("After", "inner", "func.func @f()");
        for turns in [1, 1000] {
            let timeline = timeline(&(banner("Before", "outer", "module") + &inner.repeat(turns)));
            assert_eq!(timeline.stalled_step().map(Step::name), Some("outer"));
        }
    }

    #[test]
    fn passes_that_go_round_do_not_advance_and_none_is_blamed() {
        let timeline = timeline(&"Running pass: A on f\nRunning pass: B on f\n".repeat(500));
        assert_eq!((timeline.stalled_step(), timeline.going_round()), (None, &["A".into(), "B".into()][..]));
        assert!(timeline.stalled_for() > Duration::from_secs(5));
    }

    #[test]
    fn loop_passes_go_round_once_they_have_met_more_loops_than_the_function_can_hold() {
        let loops: String = (0..900).map(|n| format!("Running pass: A on loop %copy{n} in function f\n")).collect();
        let after = |size: u32| timeline(&format!("Running pass: B on f ({size} instructions)\n{loops}"));
        assert_eq!(after(60).going_round(), ["A"]);
        assert!(after(6000).going_round().is_empty());
    }

    #[test]
    fn a_passes_longest_run_is_not_the_sum_of_its_runs() {
        let timeline =
            timeline("Running pass: A on f\n\n\nRunning pass: B on f\nRunning pass: A on f\nRunning pass: A on g\n\n");
        let longest = timeline.longest_run_of(&Step::of("A", None, Some("f")));
        let times = timeline.times().into_iter().map(|it| (it.pass, it.function.unwrap(), it.cpu.as_millis()));
        assert_eq!(longest, Some(Duration::from_millis(30)));
        assert_eq!(times.take(2).collect::<Vec<_>>(), [("A".into(), "f".into(), 40), ("A".into(), "g".into(), 20)]);
    }

    fn trend(mebibytes: [u64; 9]) -> Option<MemoryTrend> {
        let mut timeline = Timeline::default();
        mebibytes.iter().for_each(|size| timeline.tick(Duration::ZERO, size << 20));
        timeline.memory_trend()
    }

    #[test]
    fn memory_that_rises_by_leaps_or_is_freed_at_the_end_is_not_level() {
        assert_eq!(
            trend([90, 200, 800, 1900, 1900, 1900, 1900, 1900, 1900]),
            Some(MemoryTrend::Rises(90 << 20, 1900 << 20))
        );
        assert_eq!(trend([1, 2, 3, 4, 5, 6, 7, 8, 0]), Some(MemoryTrend::Rises(1 << 20, 8 << 20)));
    }

    #[test]
    fn memory_that_rose_once_shows_nothing() {
        assert_eq!(trend([1, 5, 5, 5, 5, 5, 5, 5, 5]), Some(MemoryTrend::Level(5 << 20)));
        assert_eq!(trend([1, 2, 3, 4, 5, 6, 7, 8, 9]), Some(MemoryTrend::Rises(1 << 20, 9 << 20)));
        assert_eq!(trend([5, 5, 5, 5, 5, 5, 5, 5, 9]), None);
    }
}
