//! Where two logs part.
//!
//! Threads interleave a log's functions, and inlining changes their order, so each function is followed on its own.
//! Only its changes have to agree: a pass that one pipeline lacks is no difference as long as it does nothing.

mod alignment;
mod walk;

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;

use cyclens_ir::wording;
use walk::Walk;

use super::recorder::{Timeline, Version};
use super::{Comparison, Pipeline};
use crate::dump::FunctionId;

/// The first pass after which one function differs between two logs.
pub struct Divergence<'a> {
    /// With no sigil. None for what is outside the bodies of functions.
    pub function: Option<Arc<str>>,
    pub kind: DivergenceKind,
    /// Empty if the inputs differ.
    pub pass: Arc<str>,
    /// Every pass that it may have been. It has several if one of them printed too little to tell.
    pub suspects: Vec<&'a str>,
    /// The options that would tell them apart.
    pub settled_by: Vec<&'static str>,
    /// Of the pass's banner in each log that has it.
    pub lines: [Option<usize>; 2],
    /// The function is the same in the last dumps of both.
    pub ends_alike: bool,
    /// Where a log lacks the pass, how far it had got.
    reached: [usize; 2],
    pipelines: [&'a Pipeline; 2],
    versions: [Option<&'a Version>; 2],
}

/// An index is that of a log.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DivergenceKind {
    /// No earlier dump could have shown it.
    FirstDumps,
    /// Both logs have the pass.
    Result,
    /// The other log has no dump of the pass at that point.
    PassOnlyIn(usize),
    FunctionOnlyIn(usize),
}

impl Divergence<'_> {
    pub fn comparison(&self) -> io::Result<Comparison> {
        let [first, second] = [0, 1].map(|log| self.versions[log].map(|it| self.pipelines[log].read(it)).transpose());
        Ok(Comparison::new([first?.as_ref(), second?.as_ref()], self.function.is_some()))
    }

    /// `names` are those of the logs.
    pub fn sentence(&self, names: [&str; 2]) -> String {
        let function = self.function.as_ref().map(|name| format!("@{}", wording::shortened(name)));
        let (subject, pass) = (function.as_deref().unwrap_or("The module"), wording::shortened(&self.pass));
        match self.kind {
            DivergenceKind::FirstDumps if pass.is_empty() => format!("{subject} differs in the inputs"),
            DivergenceKind::FirstDumps => format!("{subject} differs in its first dumps already, at {pass}"),
            DivergenceKind::Result => format!("{subject} first differs after {pass}"),
            DivergenceKind::PassOnlyIn(log) => {
                format!("{subject} first differs after {pass}, which only {} has there", names[log])
            }
            DivergenceKind::FunctionOnlyIn(log) if pass.is_empty() => format!("{subject} is only in {}", names[log]),
            DivergenceKind::FunctionOnlyIn(log) => format!("{subject} is only in {}, from {pass} on", names[log]),
        }
    }

    /// By a log that has both passes, if there is one.
    fn is_before(&self, other: &Divergence) -> bool {
        let shared = (0..2).find_map(|log| Some((self.lines[log]?, other.lines[log]?)));
        shared.map_or(self.reached < other.reached, |(own, other)| own < other)
    }
}

/// One for each function that is `wanted` and ever differs, the earliest first. The rest of the module goes by None.
pub fn divergences<'a>(
    pipelines: [&'a Pipeline; 2],
    wanted: impl Fn(Option<&str>) -> bool,
) -> io::Result<Vec<Divergence<'a>>> {
    static NO_DUMPS: Timeline = Timeline { versions: Vec::new(), runs: Vec::new() };
    let mut by_name: BTreeMap<&Arc<str>, [Vec<FunctionId>; 2]> = BTreeMap::new();
    for (log, pipeline) in pipelines.iter().enumerate() {
        let functions = pipeline.history.functions.iter().enumerate().filter(|(_, it)| wanted(Some(&it.name)));
        functions.for_each(|(id, function)| by_name.entry(&function.name).or_default()[log].push(id));
    }
    let functions = by_name.iter().flat_map(|(&name, ids)| {
        (0..ids[0].len().max(ids[1].len())).map(move |namesake| {
            let timeline = |log: usize| ids[log].get(namesake).map(|&id| &pipelines[log].recorded.timelines[id]);
            (Some(name.clone()), [0, 1].map(|log| timeline(log).unwrap_or(&NO_DUMPS)))
        })
    });
    let modules = pipelines.map(|pipeline| &pipeline.recorded.module);
    let module = (wanted(None) && modules.iter().all(|it| !it.versions.is_empty())).then_some((None, modules));
    let mut found = Vec::new();
    for (function, timelines) in functions.chain(module) {
        found.extend(Walk::new(pipelines, timelines, function).finish()?);
    }
    found.sort_by_key(|it| (it.reached, it.function.is_none()));
    let first =
        (0..found.len()).reduce(|first, other| if found[other].is_before(&found[first]) { other } else { first });
    first.inspect(|&first| found[..=first].rotate_right(1));
    Ok(found)
}
