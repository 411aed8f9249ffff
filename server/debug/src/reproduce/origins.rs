//! From the reduced text back to the user's input: its lines, its function, and the rule that marks them.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;

use cyclens_db::debug_info::DebugInfo;
use cyclens_db::{Control, Settings, Snapshot};
use cyclens_ir::debug_locations::DebugLocations;
use cyclens_rules::{CHECKS, Diagnostic, Report};
use cyclens_syntax::{Text, mlir};

use cyclens_reduce::{Candidate, Form, Ir, Module};
use cyclens_toolchain::Lines;

use super::Reproduction;

impl Reproduction {
    /// For each needed line of the reduced text, the line of the user's input that it came from.
    pub fn users_lines(&self) -> HashMap<u32, u32> {
        let needed: BTreeSet<u32> = self.reduced.needed_lines().into_iter().collect();
        let needed = (1..).zip(self.reduced.lines.iter().copied()).filter(|(_, line)| needed.contains(line));
        match self.route.lines {
            Lines::TheirOwn => needed.collect(),
            Lines::Unknown => HashMap::new(),
            Lines::DebugInfo => {
                let text = self.start.text();
                let Some(snapshot) = read(text, Ir::Llvm) else { return HashMap::new() };
                let starts: Vec<usize> = [0].into_iter().chain(text.match_indices('\n').map(|it| it.0 + 1)).collect();
                let source = |line: u32| {
                    let start = *starts.get(line as usize - 1)?;
                    source_line(&snapshot, start + text[start..].find(|c| c != ' ')?, &self.route.input)
                };
                needed.filter_map(|(own, line)| Some((own, source(line)?))).collect()
            }
        }
    }

    /// The code of a rule that marks a needed line of the input, and still marks the reduced text.
    pub fn rule(&self) -> Option<&'static str> {
        let Form::Ir(ir) = self.start.form() else { return None };
        rule(self.start.text(), &self.reduced, ir).filter(|_| self.route.lines == Lines::TheirOwn)
    }
}

/// Where the op at an offset comes from, if that is the input itself and not a header.
fn source_line(snapshot: &Snapshot, offset: usize, input: &Path) -> Option<u32> {
    let item = snapshot.item_at(offset)?;
    let tree = &item.code().tree;
    let location = DebugInfo::new(item).of(&DebugLocations::of_op(tree, tree.op_at(item.offset(offset))?))?;
    let own = location.frames().iter().find(|frame| Path::new(&*frame.path).file_name() == input.file_name());
    own.map(|frame| frame.line)
}

fn read(text: &str, ir: Ir) -> Option<Snapshot> {
    let settings = Arc::new(Settings::default());
    Snapshot::read(Text::from(text.to_owned()), ir.language(), settings, &CHECKS, &Control::default()).ok()
}

/// The one function that still has a body.
pub fn only_function(form: Form, reduced: &str) -> Option<String> {
    let Form::Ir(ir) = form else { return None };
    let module = Module::read(reduced, ir);
    // Patterns and the like have names and bodies too.
    let is_function = |op: &str| ir == Ir::Llvm || mlir::is_function_op(op);
    let names: Vec<String> =
        module.functions().filter(|(item, op, _)| is_function(item.tree.op_name(*op))).map(|it| it.2).take(2).collect();
    <[String; 1]>::try_from(names).ok().map(|[name]| name)
}

fn rule(whole: &str, reduced: &Candidate, ir: Ir) -> Option<&'static str> {
    let hazards = |text: &str| -> Option<Vec<Diagnostic>> {
        let snapshot = read(text, ir)?;
        let mut report = Report::new(&snapshot);
        report.retain(|shown| shown.rule.predicts_failure);
        Some(report.diagnostics())
    };
    let left = hazards(&reduced.text).filter(|left| !left.is_empty())?;
    let needed: BTreeSet<u32> = reduced.needed_lines().into_iter().collect();
    let breaks: Vec<usize> = whole.match_indices('\n').map(|(at, _)| at).collect();
    let is_needed = |offset: usize| needed.contains(&(breaks.partition_point(|&at| at < offset) as u32 + 1));
    let marks_it = |found: &&Diagnostic| {
        let mut places = found.related.iter().map(|related| &related.range).chain([&found.range]);
        left.iter().any(|it| it.rule == found.rule) && places.any(|range| is_needed(range.start))
    };
    hazards(whole)?.iter().filter(marks_it).min_by_key(|found| found.severity).map(|found| found.rule.code)
}
