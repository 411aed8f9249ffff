//! Each part of a report in plain words.

use cyclens_debug::bisect::{Note, Report, Stage, Verdict};
use cyclens_debug::patterns::Pattern;
use cyclens_diff::{Change, Entity, Module, Options, diff_modules};
use cyclens_ir::wording::count;
use cyclens_process::command_line;

use crate::hang_report::{self, on};

const MOST_DIFF_LINES: usize = 24;
const MOST_SUSPECTS: usize = 12;

pub fn stage(stage: Stage) -> String {
    match stage {
        Stage::Running => "Running the command and the test".to_owned(),
        Stage::Sanitizing(name) => format!("Trying the sanitizers: {name}"),
        Stage::Counting => "Counting the steps".to_owned(),
        Stage::Searching { steps_left } => format!("Searching the passes: {} left", count(steps_left, "step")),
        Stage::SearchingPatterns { attempts_left: left } => {
            format!("Searching the patterns: {} left", count(left, "attempt"))
        }
        Stage::Confirming => "Testing both sides again".to_owned(),
        Stage::TryingWithout => "Trying the command without it".to_owned(),
        Stage::TryingAlone => "Trying the pass alone".to_owned(),
        Stage::Reducing => "Reducing the module".to_owned(),
    }
}

/// `quote` marks a name of the user's or the tool's.
pub fn title(report: &Report, quote: &dyn Fn(&str) -> String) -> String {
    match &report.verdict {
        Verdict::Found => {
            let pass = quote(report.pass.as_deref().unwrap_or_default());
            format!("Wrong result after {pass}{}", on(report.function.as_deref(), quote))
        }
        Verdict::UndefinedBehaviour { .. } => "The program has undefined behaviour".to_owned(),
        Verdict::Good => "The result is good".to_owned(),
        Verdict::AlwaysBad(..) => "The result is bad with every optional pass skipped".to_owned(),
        Verdict::Undecided { .. } | Verdict::Unknown => "Wrong result, from a step that is not known".to_owned(),
    }
}

pub(super) fn evidence(report: &Report) -> String {
    match &report.verdict {
        Verdict::Found => {
            let (step, steps) = (report.step.unwrap_or_default(), report.steps);
            format!("the result is good before step {step} of {steps}, and bad after it")
        }
        Verdict::UndefinedBehaviour { words, source, .. } => {
            source.iter().map(|source| hang_report::place(source) + ": ").collect::<String>() + words
        }
        Verdict::Good => "the test passes on what the command makes".to_owned(),
        Verdict::AlwaysBad(ending, words) => {
            let words = words.as_ref().map(|words| format!(": {words}")).unwrap_or_default();
            format!("the test also fails with every step skipped; {ending}{words}")
        }
        Verdict::Undecided { good, bad, .. } => {
            let reason =
                if report.interrupted { "it was interrupted" } else { "no limit between them gives an answer" };
            match good {
                0 => format!(
                    "the result is bad after step {bad} of {}, and no step before it was seen to be good",
                    report.steps
                ),
                _ => format!(
                    "the result is good after step {good} of {} and bad after step {bad}; {reason}",
                    report.steps
                ),
            }
        }
        Verdict::Unknown => "it was interrupted".to_owned(),
    }
}

pub(super) fn pattern(report: &Report) -> Option<Pattern> {
    Some(Pattern { name: report.pattern.clone()?, op: String::new(), sources: report.pattern_sources.clone() })
}

pub(super) fn suspects(report: &Report) -> Vec<String> {
    let Verdict::Undecided { suspects, .. } = &report.verdict else { return Vec::new() };
    let named = suspects.iter().map(|(pass, function)| format!("{pass}{}", on(function.as_deref(), &str::to_owned)));
    named.take(MOST_SUSPECTS).chain((suspects.len() > MOST_SUSPECTS).then(|| "and more".to_owned())).collect()
}

fn sanitizers(report: &Report, are_clean: bool) -> Option<String> {
    let names: Vec<&str> = report.sanitizers.iter().filter(|it| it.is_clean == are_clean).map(|it| it.name).collect();
    (!names.is_empty()).then(|| names.join(", "))
}

pub(super) fn confirmed(report: &Report) -> Vec<String> {
    let agreeing = Some(report.agreeing_runs).filter(|&runs| runs > 0);
    let left_out = if report.pattern.is_some() { "the pattern or its pass" } else { "the pass" };
    let facts = [
        sanitizers(report, true)
            .map(|names| format!("the test passes, with no complaint, under these sanitizers: {names}")),
        agreeing.map(|runs| format!("the test gave the same answer {runs} times on each side of the step")),
        (report.is_bad_alone == Some(true))
            .then(|| "the module before it is good, and the pass alone makes it bad".to_owned()),
        report.workaround.as_ref().map(|_| format!("the whole command is good without {left_out}")),
    ];
    facts.into_iter().flatten().collect()
}

pub(super) fn notes(report: &Report) -> Vec<String> {
    let note = |note: &Note| match note {
        Note::NeighboursUnknown => "the limits next to the step gave no answer, but no other step between the nearest \
            that did changes the IR"
            .to_owned(),
        Note::TailKept => {
            "the test needs the last passes, so they always ran, and the steps are those before them".to_owned()
        }
        Note::NoPattern => {
            "it is bad with the pass's patterns turned off too: a fold or the pass's own code does it".to_owned()
        }
        Note::SeveralFunctions(changed) => {
            format!("the step changes {changed} functions, and no one of them could be named")
        }
        Note::NoModules => "the tool did not print the IR round the step".to_owned(),
        Note::NoPassAlone => {
            "no command was found that does the same with the pass alone, so there is no reproducer".to_owned()
        }
        Note::ReducedByTest => "the test finds the reproducer good as it is and bad after the pass; reducing may have \
            brought in undefined behaviour that it does not see"
            .to_owned(),
        Note::FunctionKept => {
            "the test cannot judge the pass alone, so the reproducer has the function unreduced".to_owned()
        }
        Note::PartlyReduced => "the reproducer may not be the smallest, since reducing was cut short".to_owned(),
    };
    let is_undefined = matches!(report.verdict, Verdict::UndefinedBehaviour { .. });
    let others = [
        sanitizers(report, false).filter(|_| !is_undefined).map(|names| {
            format!("these sanitizers did not build, start or pass, so undefined behaviour is not ruled out: {names}")
        }),
        is_undefined
            .then(|| "no pass is to blame until that is mended; --no-sanitize searches all the same".to_owned()),
        matches!(report.verdict, Verdict::AlwaysBad(..))
            .then(|| "the fault is in the input, the test, the front end or a pass that cannot be skipped".to_owned()),
        (report.is_bad_alone == Some(false)).then(|| {
            "the pass alone leaves that module good, so the fault rests on what earlier passes left behind".to_owned()
        }),
    ];
    report.notes.iter().map(note).chain(others.into_iter().flatten()).collect()
}

/// What the step does to the function, as the lines of a diff.
pub(super) fn change(report: &Report, most_lines: usize) -> String {
    let Some([(_, before), (_, after)]) = report.modules.as_ref().filter(|it| it[0].1.language == it[1].1.language)
    else {
        return String::new();
    };
    let [before, after] =
        [before, after].map(|it| Module::read(it.text.clone().into(), it.language, Options::default()));
    let is_wanted = |entity: Entity| report.function.as_ref().is_none_or(|name| *entity.name() == *name);
    let mut lines = Vec::new();
    for diff in diff_modules(&before, &after, is_wanted) {
        for hunk in diff.hunks(1) {
            lines.extend((!lines.is_empty()).then(|| "  ...".to_owned()));
            lines.extend(hunk.iter().map(|line| match line.change {
                Change::Added => format!("+ {}", line.text),
                Change::Removed => format!("- {}", line.text),
                Change::Same | Change::Changed => format!("  {}", line.text),
            }));
        }
    }
    if let Some(more @ 2..) = lines.len().checked_sub(most_lines) {
        lines.splice(most_lines.., [format!("  and {more} more lines")]);
    }
    lines.join("\n")
}

/// The parts that are known once the step is, each with its topic. A text may have several lines.
pub fn first_answers(report: &Report) -> Vec<(&'static str, String)> {
    let module = |side: usize| report.modules.as_ref().map(|modules| modules[side].0.display().to_string());
    known([
        ("verdict", Some(format!("{}: {}", report.verdict.name(), evidence(report)))),
        ("suspects", Some(suspects(report).join("\n"))),
        ("pass", report.pass.clone()),
        ("function", report.function.as_deref().map(hang_report::function)),
        ("pattern", pattern(report).as_ref().map(hang_report::pattern)),
        ("before", module(0)),
        ("after", module(1)),
        ("change", Some(change(report, MOST_DIFF_LINES))),
    ])
}

pub fn last_answers(report: &Report) -> Vec<(&'static str, String)> {
    let answers = [
        ("confirmed", Some(confirmed(report).join("\n"))),
        ("workaround", report.workaround.as_deref().map(command_line::join)),
        ("reproducer", report.reproducer.as_ref().map(hang_report::reproducer)),
    ];
    known(answers.into_iter().chain(notes(report).into_iter().map(|note| ("note", Some(note)))))
}

fn known(answers: impl IntoIterator<Item = (&'static str, Option<String>)>) -> Vec<(&'static str, String)> {
    answers.into_iter().filter_map(|(topic, text)| Some((topic, text.filter(|text| !text.is_empty())?))).collect()
}
