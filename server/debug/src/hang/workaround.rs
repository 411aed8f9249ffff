//! The user's command with the least change that makes it end.

use std::time::Duration;

use cyclens_toolchain::Command;

use super::report::{OtherHang, Report, Workaround, WorkaroundKind};
use crate::error::Result;
use crate::patterns::{Pattern, Ring};
use crate::runner::{Allowance, Case, Runner, Sample, Watch};

const MOST_LOOPS: usize = 8;
/// After this, the log is asked whether a pass loops, which is quicker than to wait.
const SUSPICIOUS: Duration = Duration::from_millis(200);
/// For each line of the input: far more than a scan that ends would make.
const REWRITES_A_LINE: usize = 10;

impl WorkaroundKind {
    /// Whether all else still runs, so that no other hang can lie behind it.
    pub fn is_exact(&self) -> bool {
        matches!(self, WorkaroundKind::DisablesPatterns(_))
    }
}

/// Also gives the loops of patterns that lay behind the first. `text` has the user's input as a text.
pub(super) fn find(
    runner: &Runner,
    theirs: &Case,
    text: &Case,
    report: &Report,
    allowance: Allowance,
) -> Result<(Option<Workaround>, Vec<OtherHang>)> {
    let Some(mut pass) = report.pass.clone() else { return Ok((None, Vec::new())) };
    let ends = |command: &Command| {
        let watch = Watch { until: &|timeline| allowance.ends(timeline), sample: Sample::None };
        Ok(runner.watch(&theirs.running(command.clone()), &watch)?.outcome.is_success())
    };
    let (mut job, mut patterns, mut others) = (theirs.job.clone(), report.patterns.clone(), Vec::new());
    let (mut disabled, mut kind) = (Vec::new(), None);
    'loops: while others.len() < MOST_LOOPS {
        for (command, change) in changes(runner, &Case { job: job.clone(), text: text.text.clone() }, &pass, &patterns)
        {
            let changed = Case { job: job.running(command.clone()), text: text.text.clone() };
            let is_patterned = job.pattern_hooks().is_some();
            let behind = if is_patterned { Ring::of_case(runner, &changed, SUSPICIOUS)? } else { None };
            // The option did not reach the pass, or another pattern of the ring takes this one's place.
            let is_known = |ring: &Ring| {
                ring.patterns.is_empty()
                    || ring
                        .patterns
                        .iter()
                        .any(|it| matches!(&change, WorkaroundKind::DisablesPatterns(own) if own.contains(&it.name)))
            };
            if behind.as_ref().is_some_and(|(step, ring)| step.name() == pass && is_known(ring))
                || behind.is_none() && !ends(&command)?
            {
                continue;
            }
            match change {
                WorkaroundKind::DisablesPatterns(names) => disabled.extend(names),
                coarser => kind = Some(coarser),
            }
            let Some((step, ring)) = behind else {
                let kind = kind.unwrap_or(WorkaroundKind::DisablesPatterns(disabled));
                return Ok((Some(Workaround { command: command.into_words(), kind }), others));
            };
            let function = step.function.clone().or_else(|| ring.function_in(changed.text()));
            (job, pass, patterns) = (changed.job, step.name().to_owned(), ring.patterns);
            others.push(OtherHang { pass: Some(pass.clone()), function, patterns: patterns.clone() });
            continue 'loops;
        }
        break;
    }
    Ok((None, others))
}

/// The ways to break one loop, the mildest first.
fn changes(runner: &Runner, case: &Case, pass: &str, patterns: &[Pattern]) -> Vec<(Command, WorkaroundKind)> {
    let (job, mut changes) = (&case.job, Vec::new());
    if let Some(hooks) = job.pattern_hooks() {
        let disabling = Pattern::names(patterns).into_iter().map(|name| vec![name]);
        let disabling = disabling.map(|names| (hooks.disabling(pass, &names), WorkaroundKind::DisablesPatterns(names)));
        let limiting = hooks.limiting(pass, (case.text().lines().count() * REWRITES_A_LINE).max(1000));
        for (options, kind) in disabling.chain([(limiting, WorkaroundKind::LimitsRewrites)]) {
            let Some(options) = options else { continue };
            changes.extend(job.with_pass_options(pass, &options, runner).map(|command| (command, kind.clone())));
        }
    }
    changes
        .extend(job.family().without_pass(job, pass).into_iter().map(|command| (command, WorkaroundKind::SkipsPass)));
    changes
}
