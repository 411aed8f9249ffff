//! Each part of a report in plain words.

use std::process::ExitStatus;
use std::time::Duration;

use cyclens_debug::Reproducer;
use cyclens_debug::hang::{Evidence, Note, OtherHang, Proof, Report, Stage, Stall, Verdict, WorkaroundKind};
use cyclens_debug::patterns::{Pattern, Source, Unconverged};
use cyclens_debug::replay::{Behaviour, Rewrite};
use cyclens_debug::reproduce::Measure;
use cyclens_ir::demangled;
use cyclens_ir::wording::count;
use cyclens_process::{Crash, Ending, command_line};
use cyclens_toolchain::output::timeline::MemoryTrend;

/// Marks a name of the user's or the tool's.
pub type Quote<'a> = &'a dyn Fn(&str) -> String;

pub fn seconds(time: Duration) -> String {
    format!("{:.*} s", if time < Duration::from_secs(1) { 2 } else { 1 }, time.as_secs_f64())
}

pub fn stage(stage: Stage) -> String {
    match stage {
        Stage::Running => "Running the command",
        Stage::Reducing { lines } => return format!("Reducing the input: {} left", count(lines, "line")),
        Stage::Replaying => "Replaying the loop",
        Stage::TryingWorkarounds => "Trying ways round it",
        Stage::SeekingOthers => "Looking for another hang",
        Stage::GivingMoreTime => "The pass is slow, so it gets more time",
        Stage::MeasuringGrowth => "Timing the costliest pass on smaller inputs",
        Stage::CheckingConvergence => "Checking that the patterns settle",
    }
    .to_owned()
}

/// One line of plain text.
pub fn summary(report: &Report) -> String {
    title(report, &str::to_owned)
}

pub(super) fn title(report: &Report, quote: Quote) -> String {
    let subject = report.pass.as_deref().map_or("The command".to_owned(), quote);
    match (report.verdict(), report.unconverged.first()) {
        (Verdict::Hang, _) => format!("{subject} hangs{}", on(report.function.as_deref(), quote)),
        (Verdict::Crashed, _) => format!("{subject} crashes{}", on(report.function.as_deref(), quote)),
        (Verdict::Slow, _) => "The command is slow, and was not shown to hang".to_owned(),
        (Verdict::Finished, Some(first)) => format!("The command finishes, but {} gives up", quote(&first.pass)),
        (Verdict::Finished, None) => "The command finishes".to_owned(),
    }
}

pub fn on(function: Option<&str>, quote: Quote) -> String {
    function.map(|name| format!(" on {}", quote(&demangled(name).unwrap_or(name.to_owned())))).unwrap_or_default()
}

/// The parts that are known so far, each with its topic. A text may have several lines.
pub fn answers(report: &Report) -> Vec<(&'static str, String)> {
    let Some(verdict) = report.decided() else { return Vec::new() };
    let plain = &str::to_owned;
    let rewrites = report.rewrites.iter().zip(1..).flat_map(|(rewrite, number)| {
        let title = format!("{number}. {}", rewrite_title(rewrite, plain));
        std::iter::once(title).chain(difference(rewrite).into_iter().map(|line| format!("   {line}")))
    });
    let workaround =
        report.workaround.as_ref().map(|it| format!("{}\n{}", workaround(&it.kind), command_line::join(&it.command)));
    let patterns = |patterns: &[Pattern]| patterns.iter().map(pattern).collect::<Vec<_>>();
    let under = |title: String, own: &[Pattern]| {
        std::iter::once(title).chain(patterns(own).into_iter().map(|it| format!("  {it}")))
    };
    let lines = |lines: Vec<String>| Some(lines.join("\n"));
    let frames = match report.frames.is_empty() && cfg!(windows) && verdict == Verdict::Hang {
        true => vec!["none: on Windows, a running tool cannot be asked for its stack".to_owned()],
        false => report.frames.clone(),
    };
    let answers = [
        ("verdict", Some(format!("{}: {}", verdict.name(), evidence(&report.evidence)))),
        ("times", lines(times(report)).filter(|_| !verdict.is_fault())),
        ("growth", report.growth.map(growth)),
        ("pass", report.pass.clone()),
        ("function", report.function.as_deref().map(function)),
        ("lines", Some(line_ranges(&report.lines))),
        ("rule", report.rule.map(|code| format!("{code}; see `cyclens explain {code}`"))),
        ("reproducer", report.reproducer.as_ref().map(reproducer)),
        ("frames", lines(frames).filter(|_| report.patterns.is_empty())),
        ("behaviour", report.behaviour.as_ref().map(behaviour)),
        ("patterns", lines(patterns(&report.patterns))),
        ("rewrites", lines(rewrites.collect())),
        ("workaround", workaround),
        ("also", lines(report.others.iter().flat_map(|it| under(other(it, plain), &it.patterns)).collect())),
        (
            "unconverged",
            lines(report.unconverged.iter().flat_map(|it| under(unconverged(it, plain), &it.patterns)).collect()),
        ),
    ];
    let all = answers.into_iter().chain(notes(report).into_iter().map(|note| ("note", Some(note.to_owned()))));
    all.filter_map(|(topic, text)| Some((topic, text.filter(|text| !text.is_empty())?))).collect()
}

/// With the tool's own words.
pub fn ending(status: &ExitStatus, words: &Option<String>) -> String {
    let cause = match Ending::Exited(*status).crash() {
        Some(exception @ Crash::Exception(_)) => exception.to_string(),
        _ => status.to_string().replace(": ", " "),
    };
    cause + &words.as_ref().map(|words| format!(": {words}")).unwrap_or_default()
}

pub(super) fn evidence(evidence: &Evidence) -> String {
    match evidence {
        Evidence::Took(time) => format!("it took {} of CPU time", seconds(*time)),
        Evidence::Failed(status, words) => format!("it failed with {}", ending(status, words)),
        Evidence::Crashed(status, words) => format!("it ended with {}", ending(status, words)),
        Evidence::Advancing(time) => format!("its passes still advance after {} of CPU time", seconds(*time)),
        Evidence::AdvancingOutOfMemory(cap) => {
            format!("its passes still advanced when it ran out of memory, with a cap of {} MiB", cap >> 20)
        }
        Evidence::Stalled(how, why) => format!("{}, {}", stall(how), proof(why.unwrap_or(Proof::Undecided))),
    }
}

fn stall(stall: &Stall) -> String {
    match stall {
        Stall::InPass(time) => format!("one pass did not end in {} of CPU time", seconds(*time)),
        Stall::GoingRound(time, passes) => {
            format!("the same passes ({}) ran over and over for {}", passes.join(", "), seconds(*time))
        }
        Stall::Silent(time) => format!("it showed no progress in {}", seconds(*time)),
        Stall::OutOfMemory(cap) => format!("it ran out of memory, with a cap of {} MiB", cap >> 20),
    }
}

fn proof(proof: Proof) -> String {
    match proof {
        Proof::StateReturns => "and the same IR comes back".to_owned(),
        Proof::SmallInput(lines) => format!("even on an input of {}", count(lines, "line")),
        Proof::Cliff(lines) => format!("even on an input of {lines} lines, though on no smaller one"),
        Proof::Ends(Measure { lines, time }) => {
            format!("but on {lines} lines of the input it ended after {}", seconds(time))
        }
        Proof::Undecided => {
            "and no small input was seen to do the same: it may hang, or only need more time".to_owned()
        }
    }
}

pub(super) fn behaviour_name(behaviour: Option<&Behaviour>) -> &'static str {
    behaviour.map_or("unknown", |it| if it.grows() { "grows" } else { "repeats" })
}

pub(super) fn behaviour(behaviour: &Behaviour) -> String {
    let seen = match behaviour {
        Behaviour::SameAttempts => "the same patterns meet the same ops again and again".to_owned(),
        Behaviour::StateReturns(rewrites) => format!("the IR is the same again after {}", count(*rewrites, "rewrite")),
        Behaviour::CounterRunsOn(name) => {
            format!("the counter {name} runs on without end, and no step leaves a change in the IR")
        }
        Behaviour::IrGrows { lines, steps } => {
            format!("the IR has {} lines after {} steps, and {} after {}", lines[0], steps[0], lines[1], steps[1])
        }
        Behaviour::Memory(MemoryTrend::Level(bytes)) => format!("its memory stays at {} MiB", bytes >> 20),
        Behaviour::Memory(MemoryTrend::Rises(from, to)) => {
            format!("its memory rises from {} to {} MiB", from >> 20, to >> 20)
        }
    };
    format!("{}: {seen}", behaviour_name(Some(behaviour)))
}

pub(super) fn times(report: &Report) -> Vec<String> {
    let rows = report.times.iter();
    rows.map(|it| {
        format!(
            "{}  {}{} ({})",
            seconds(it.cpu),
            it.pass,
            on(it.function.as_deref(), &str::to_owned),
            count(it.runs, "run")
        )
    })
    .collect()
}

pub(super) fn growth(measures: [Measure; 2]) -> String {
    let [small, large] = measures.map(|it| format!("{} lines take {}", it.lines, seconds(it.time)));
    format!("twice the lines, {:.1} times the time: {small}, and {large}", Measure::exponent(measures).exp2())
}

/// Without the namespace that has no name.
pub fn pattern_name(logged: &str) -> String {
    logged.replace("(anonymous namespace)::", "")
}

/// As the source has it, and below that as the IR has it, if they differ.
pub fn function(name: &str) -> String {
    demangled(name).map_or(name.to_owned(), |source| format!("{source}\n{name}"))
}

pub fn reproducer(Reproducer { path, command, text }: &Reproducer) -> String {
    format!("{}, {}\n{}", path.display(), count(text.lines().count(), "line"), command_line::join(command))
}

pub fn place(source: &Source) -> String {
    format!("{}:{}", source.path.display(), source.line)
}

pub fn pattern(pattern: &Pattern) -> String {
    let places: Vec<String> = pattern.sources.iter().map(place).collect();
    format!("{}  {}", pattern_name(&pattern.name), places.join(" or ")).trim_end().to_owned()
}

pub(super) fn rewrite_title(rewrite: &Rewrite, quote: Quote) -> String {
    let pattern = rewrite.pattern.as_deref().map_or("a rewrite".to_owned(), |name| quote(&pattern_name(name)));
    let line = rewrite.line.map(|line| format!(", line {line}")).unwrap_or_default();
    format!("{pattern} on {}{line}", quote(&rewrite.op))
}

pub(super) fn difference(rewrite: &Rewrite) -> Vec<String> {
    let before = rewrite.before.iter().map(|line| format!("- {line}"));
    before.chain(rewrite.after.iter().map(|line| format!("+ {line}"))).collect()
}

pub(super) fn workaround(kind: &WorkaroundKind) -> String {
    let change = match kind {
        WorkaroundKind::DisablesPatterns(names) => format!("turns {} off", count(names.len(), "pattern")),
        WorkaroundKind::LimitsRewrites => "limits the rewrites, so some sound ones may be left undone".to_owned(),
        WorkaroundKind::SkipsPass => "leaves the whole pass out".to_owned(),
    };
    format!("this ends on your input; it {change}")
}

pub(super) fn other(other: &OtherHang, quote: Quote) -> String {
    let pass = other.pass.as_deref().map_or("the command".to_owned(), quote);
    format!("with that out of the way, {pass} does not end{}", on(other.function.as_deref(), quote))
}

pub(super) fn unconverged(row: &Unconverged, quote: Quote) -> String {
    let cause = if row.patterns.is_empty() { "no named pattern kept it busy" } else { "these kept it busy:" };
    format!("{} gave up{} after {} scans; {cause}", quote(&row.pass), on(row.function.as_deref(), quote), row.scans)
}

pub(super) fn notes(report: &Report) -> Vec<&'static str> {
    let text = |note: &Note| match note {
        Note::NoReproducer => "there is no reproducer: the input could not be had as a text that fails in the same way",
        Note::PartlyReduced => "the reducing stopped early, so the reproducer can be made smaller still",
        Note::PatternsInferred => {
            "the patterns could not be turned off one by one, so those that only tidy up were told by the ops that they erase"
        }
        Note::NoTurn => {
            "this build shows no rewrites of the pass; one with LLVM_ENABLE_ASSERTIONS=ON prints them with -debug"
        }
        Note::ConvergenceUnchecked => {
            "the log of the patterns took too long, so some that never settle may have been missed"
        }
    };
    let interrupted = "the search was interrupted, so this may not be all, and a reproducer had only a short trial";
    report.notes.iter().map(text).chain(report.interrupted.then_some(interrupted)).collect()
}

/// `2, 4-6`.
pub fn line_ranges(lines: &[u32]) -> String {
    let range = |run: &[u32]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    lines.chunk_by(|a, b| a + 1 == *b).map(range).collect::<Vec<_>>().join(", ")
}
