//! What the text and the JSON of `cyclens passes` are both written from.

use cyclens_passes::{Event, Function, Hazard, History, PassStep};

use crate::log_files::Paths;

/// The part of a finished history that was asked for.
pub struct Report<'a> {
    pub history: &'a History,
    pub functions: Vec<&'a Function>,
    /// With `--all`, those of each of the functions.
    pub steps: Option<Vec<Vec<PassStep<'a>>>>,
    pub module_hazards: Vec<&'a Hazard>,
    /// None without `--find`.
    pub events: Option<Vec<&'a Event>>,
    pub paths: &'a Paths,
}

impl<'a> Report<'a> {
    /// A deleted function has none left.
    pub fn hazards_of(&self, function: &'a Function) -> &'a [Hazard] {
        if self.history.functions.is_deleted(function) { &[] } else { &function.hazards }
    }
}
