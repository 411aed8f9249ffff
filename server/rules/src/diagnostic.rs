//! A finding as the user sees it: placed in the whole text.

use std::ops::Range;
use std::sync::Arc;

use cyclens_db::{Rule, Severity};

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    pub rule: &'static Rule,
    pub severity: Severity,
    pub range: Range<usize>,
    pub message: Arc<str>,
    pub related: Vec<Related>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Related {
    pub range: Range<usize>,
    pub message: String,
}
