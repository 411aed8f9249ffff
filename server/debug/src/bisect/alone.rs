//! The pass at fault without the others, and a small module for it.

use std::path::Path;
use std::time::Duration;

use cyclens_diff::Fingerprint;
use cyclens_process::Stopwatch;
use cyclens_reduce::{Form, Hints, Stop, Trial, reduce};
use cyclens_syntax::Language;
use cyclens_toolchain::Command;
use cyclens_toolchain::steps::{Side, Sides, printed};

use super::functions;
use super::pipeline::Pipeline;
use super::search::Answer;
use crate::error::Result;

const MOST_COMMANDS: usize = 12;
/// A candidate with more of these could be good or bad by chance.
const UNDEFINED: [&str; 3] = ["undef", "poison", "unreachable"];

pub struct Alone<'a> {
    pipeline: &'a Pipeline<'a>,
    function: Option<&'a str>,
    pub module: Side,
    /// Prints what the pass makes of it.
    pub command: Command,
    /// The language of that.
    result: Language,
    machine: Option<(Command, Command)>,
    /// None if the test cannot judge the module or the result.
    pub is_bad: Option<bool>,
}

impl<'a> Alone<'a> {
    /// None if no command does to the module what the step did.
    pub fn find(pipeline: &'a Pipeline, step: usize, sides: &Sides, function: Option<&'a str>) -> Result<Option<Self>> {
        let Pipeline { job, trials, stepping, steps, .. } = pipeline;
        let isolation = stepping.isolation(job, &steps[..step], sides, trials.runner);
        let module = match &isolation.module {
            Some(command) => printed(command, *trials).map(|text| Side { text, language: Language::Llvm }),
            None => Some(sides.before.clone()).filter(|side| side.language != Language::Mir),
        };
        let Some(module) = module else { return Ok(None) };
        let result = sides.after.language;
        let can_judge = result == module.language && pipeline.answer_for(&module)? == Answer::Good;
        let mut alike = None;
        for command in isolation.commands.into_iter().take(MOST_COMMANDS) {
            let (module, machine) = (module.clone(), isolation.machine.clone());
            let mut alone = Alone { pipeline, function, module, command, result, machine, is_bad: None };
            let Some(after) = alone.run(&alone.module.text)? else { continue };
            // Machine IR is printed in another form than it is dumped in.
            let is_alike = result == Language::Mir || alone.is_same(&after, &sides.after);
            if !(is_alike || isolation.is_by_name && alone.changes(&alone.module, &after)) {
                continue;
            }
            alone.is_bad = if can_judge { Some(pipeline.answer_for(&after)? == Answer::Bad) } else { None };
            if alone.is_bad == Some(true) || is_alike && !can_judge {
                return Ok(Some(alone));
            }
            if is_alike || !can_judge {
                alike.get_or_insert(alone);
            }
        }
        Ok(alike)
    }

    fn run(&self, text: &str) -> Result<Option<Side>> {
        Ok(self.print(&self.command, text)?.map(|text| Side { text, language: self.result }))
    }

    fn print(&self, command: &Command, text: &str) -> Result<Option<String>> {
        let trials = self.pipeline.trials;
        let extension =
            if command.input().extension() == Some("mir".as_ref()) { "mir" } else { self.module.language.extension() };
        let result = printed(&command.on(&trials.put(&format!("alone.{extension}"), text)?), trials);
        trials.runner.check_cancel().map(|()| result)
    }

    fn fingerprint(&self, side: &Side) -> Option<Fingerprint> {
        Some(functions::read(side).function(self.function?)?.fingerprint())
    }

    fn is_same(&self, a: &Side, b: &Side) -> bool {
        match self.function {
            Some(_) => self.fingerprint(a).zip(self.fingerprint(b)).is_some_and(|(a, b)| a.matches(b)),
            None => cyclens_diff::diff_modules(&functions::read(a), &functions::read(b), |_| true).is_empty(),
        }
    }

    fn changes(&self, before: &Side, after: &Side) -> bool {
        !self.is_same(before, after)
    }

    /// Keeps what the test says where it can judge, and else the function as it is. True if it came to an end.
    pub fn reduce(&mut self, budget: Duration) -> Result<bool> {
        let (clock, original) = (Stopwatch::start(), &self.module);
        let Some(result) = self.run(&original.text)? else { return Ok(false) };
        let undefined = |text: &str| UNDEFINED.iter().map(|word| text.matches(word).count()).sum::<usize>();
        let keeps_fault = |text: &str| -> Result<bool> {
            let module = Side { text: text.to_owned(), ..*original };
            if self.is_bad != Some(true) {
                let is_alike = |after: Side| after.language == Language::Mir || self.is_same(&after, &result);
                return Ok(self.is_same(&module, original) && self.run(text)?.is_some_and(is_alike));
            }
            let Some(after) =
                (undefined(text) <= undefined(&original.text)).then(|| self.run(text)).transpose()?.flatten()
            else {
                return Ok(false);
            };
            Ok(self.changes(&module, &after)
                && self.pipeline.answer_for(&module)? == Answer::Good
                && self.pipeline.answer_for(&after)? == Answer::Bad)
        };
        let oracle = |text: &str, _: &Trial| {
            if clock.elapsed() < budget { keeps_fault(text).map_err(|_| Stop) } else { Err(Stop) }
        };
        let hints = Hints { function: self.function.map(str::to_owned), ..Hints::default() };
        let reduced = reduce(&original.text, Form::of(original.language), &hints, 1, &oracle);
        self.module.text = reduced.best.text;
        Ok(reduced.is_complete)
    }

    /// The text and the command to hand in. A machine pass gets the Machine IR before it, if it can read that back.
    pub fn reproducer(&self) -> Result<(String, Command)> {
        if let Some((stopping, running)) = &self.machine
            && let Some(text) = self.print(stopping, &self.module.text)?
            && self.print(running, &text)?.is_some()
        {
            return Ok((text, running.clone()));
        }
        Ok(self.as_it_is())
    }

    pub fn as_it_is(&self) -> (String, Command) {
        let input = Path::new("input").with_extension(self.module.language.extension());
        (self.module.text.clone(), self.command.on(&input))
    }
}
