//! Runs of the greedy driver that use up their scans and give up, which they do without a word.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::time::Duration;

use cyclens_process::Ending;
use cyclens_reduce::{Ir, Module};
use cyclens_toolchain::output::actions::{Action, Attempt};
use cyclens_toolchain::output::timeline::{Step, Timeline};

use super::cutoff::Cutoff;
use super::log::{ends_of_visits, line_of};
use super::{Pattern, function_at};
use crate::error::Result;
use crate::replay::Replay;
use crate::runner::{Case, Runner};

/// The driver's own limit. A pass may set another, which shows in scans that are all alike.
pub(crate) const USUAL_SCANS: u32 = 10;
/// The last scan of a driver that converges finds nothing, and the one before it finds something new.
const SCANS_KEPT: usize = 3;
const MOST_ROWS: usize = 8;
const MOST_SUCCESSES: usize = 6;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unconverged {
    pub pass: String,
    pub function: Option<String>,
    pub scans: u32,
    /// Those that still succeeded in the last scan. Empty if folds or patterns with no name kept it busy.
    pub patterns: Vec<Pattern>,
}

#[derive(Clone, Debug, Default)]
pub struct Convergence {
    pub unconverged: Vec<Unconverged>,
    /// False if the log took too long to reach the end of the run.
    pub is_complete: bool,
}

/// The last scans of one run of the driver.
#[derive(Clone, Default)]
struct Driver {
    step: Step,
    scans: u32,
    /// Each with the number of attempts before it.
    last: Vec<(usize, Vec<Attempt>)>,
}

/// For a case whose log ends within `cpu`. `traced` is a run of it, which tells the passes' names.
pub fn convergence(runner: &Runner, case: &Case, cpu: Duration, traced: &Timeline) -> Result<Convergence> {
    let (mut found, mut case) = (Convergence::default(), case.clone());
    let mut disabled: Vec<String> = Vec::new();
    loop {
        let (drivers, is_complete) = suspects(runner, &case, cpu)?;
        found.is_complete |= is_complete;
        let mut next = None;
        for mut driver in drivers {
            driver.step.flag = traced.flag_of(&driver.step.pass);
            driver.step.began = traced.now;
            let replay = Replay { runner, case: &case, step: &driver.step };
            // Without the patterns that were found, a driver may be restless for other reasons.
            let rows =
                rows(&replay, &driver)?.into_iter().filter(|row| disabled.is_empty() || !row.patterns.is_empty());
            let rows: Vec<Unconverged> = rows.filter(|row| !found.unconverged.contains(row)).collect();
            let names: Vec<String> =
                rows.iter().flat_map(|row| Pattern::names(&row.patterns)).filter(|it| !disabled.contains(it)).collect();
            // One false success hides the others of its scan.
            let hooks = case.job.pattern_hooks().filter(|_| next.is_none() && !names.is_empty());
            if let Some(options) = hooks.and_then(|hooks| hooks.disabling(driver.step.name(), &names)) {
                next = case.job.with_pass_options(driver.step.name(), &options, runner).next().map(|it| (it, names));
            }
            found.unconverged.extend(rows);
        }
        match next.filter(|_| found.unconverged.len() < MOST_ROWS) {
            Some((command, names)) => (case, disabled) = (case.running(command), [disabled, names].concat()),
            None => return Ok(found),
        }
    }
}

/// The drivers that may have given up, and whether the log is whole.
fn suspects(runner: &Runner, case: &Case, cpu: Duration) -> Result<(Vec<Driver>, bool)> {
    let Some(hooks) = case.job.pattern_hooks() else { return Ok((Vec::new(), true)) };
    let (mut found, mut passes, mut runs) = (Vec::new(), Vec::new(), HashMap::<String, usize>::new());
    let (mut driver, mut attempts, mut depth) = (Driver::default(), 0, 0usize);
    let ending = runner.listen(&case.with(hooks.log()), cpu, |_, line| {
        let action = Action::read(line);
        // A pattern may run a driver of its own.
        let is_over = depth == 0 && matches!(action, Some(Action::Scan(1) | Action::Pass { .. } | Action::PassEnd));
        if is_over {
            found.extend(Some(std::mem::take(&mut driver)).filter(Driver::may_have_given_up));
        }
        match action {
            Some(Action::Pass { name, function }) => {
                let mut step = Step::of(&name, None, function.as_deref());
                step.earlier_runs = *runs.entry(name).and_modify(|count| *count += 1).or_default();
                passes.push(step);
            }
            Some(Action::PassEnd) => _ = passes.pop(),
            Some(Action::Scan(number)) => {
                if depth == 0 {
                    (driver.step, driver.scans) = (passes.last().cloned().unwrap_or_default(), number);
                    driver.last.push((attempts, Vec::new()));
                    driver.last.drain(..driver.last.len().saturating_sub(SCANS_KEPT));
                }
                depth += 1;
            }
            Some(Action::ScanEnd) => depth = depth.saturating_sub(1),
            Some(Action::Attempt(attempt)) => {
                attempts += 1;
                driver.last.last_mut().filter(|_| depth > 0).into_iter().for_each(|scan| scan.1.push(attempt.clone()));
            }
            None => {}
        }
        if found.len() < MOST_ROWS { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    })?;
    Ok((found, matches!(ending, None | Some(Ending::Exited(_)))))
}

impl Driver {
    fn may_have_given_up(&self) -> bool {
        let are_alike = self.last.len() == SCANS_KEPT && self.last.windows(2).all(|pair| pair[0].1 == pair[1].1);
        self.scans >= USUAL_SCANS || are_alike
    }
}

/// One for each function in which the driver's last scans still did something. Empty if it converged after all.
fn rows(replay: &Replay, driver: &Driver) -> Result<Vec<Unconverged>> {
    let [.., (before, earlier), (start, last)] = &driver.last[..] else { return Ok(Vec::new()) };
    let row = |function, patterns| Unconverged {
        pass: driver.step.name().to_owned(),
        function,
        scans: driver.scans,
        patterns,
    };
    let earlier = successes(replay, *before, earlier)?;
    let late = successes(replay, *start, last)?;
    // No scan follows the last, so a false success leaves no trace in it. It is presumed where that scan is like the others.
    if late.is_empty() && !driver.last.windows(2).all(|pair| pair[0].1 == pair[1].1) {
        return Ok(Vec::new());
    }
    if earlier.is_empty() && late.is_empty() {
        return Ok((driver.scans >= USUAL_SCANS)
            .then(|| row(driver.step.function.clone(), Vec::new()))
            .into_iter()
            .collect());
    }
    let module = Module::read(replay.case.text(), Ir::Mlir);
    let function_of =
        |attempt: &Attempt| driver.step.function.clone().or_else(|| function_at(&module, line_of(attempt, replay)?));
    let mut by_function: Vec<(Option<String>, Vec<&Attempt>)> = Vec::new();
    for attempt in earlier.into_iter().chain(late) {
        let function = function_of(attempt);
        match by_function.iter_mut().find(|(own, _)| *own == function) {
            Some((_, attempts)) => attempts.push(attempt),
            None => by_function.push((function, vec![attempt])),
        }
    }
    Ok(by_function.into_iter().map(|(function, attempts)| row(function, Pattern::of_all(attempts))).collect())
}

/// The first attempts of a scan that are seen to succeed. Each is looked for in steps that double, and then by halving.
fn successes<'a>(replay: &Replay, before: usize, attempts: &'a [Attempt]) -> Result<Vec<&'a Attempt>> {
    let ends: Vec<usize> = ends_of_visits(attempts).collect();
    let through = |visit: usize| Cutoff::after(replay, before + ends[visit] + 1);
    let (mut found, mut low) = (Vec::new(), 0);
    let Some(mut known) = Cutoff::after(replay, before)? else { return Ok(found) };
    while low < ends.len() && found.len() < MOST_SUCCESSES {
        let (mut changed, mut high, mut reach) = (None, ends.len(), 1);
        while low < high {
            let visit = if changed.is_some() { (low + high) / 2 } else { (low + reach).min(high) - 1 };
            match through(visit)?.filter(|cutoff| !cutoff.is_like(&known)) {
                Some(cutoff) => (changed, high) = (Some(cutoff), visit),
                None => (low, reach) = (visit + 1, reach * 4),
            }
        }
        let Some(cutoff) = changed else { break };
        found.push(&attempts[ends[high]]);
        (known, low) = (cutoff, high + 1);
    }
    Ok(found)
}
