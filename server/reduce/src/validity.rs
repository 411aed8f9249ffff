//! Cyclens's own check of a candidate, which is far cheaper than a trial.

use std::collections::BTreeSet;
use std::sync::Arc;

use cyclens_db::{Control, Severity, Snapshot};
use cyclens_rules::{CHECKS, Report};

use crate::form::Form;
use crate::module::Module;

/// A larger text is still losing whole functions, which leaves it valid.
const MOST_BYTES: usize = 2 << 20;

/// The rules that find an error. A candidate may break only those that the best text does: that may be the fault.
pub(crate) fn broken_rules(module: &Module) -> Option<BTreeSet<&'static str>> {
    let Form::Ir(ir) = module.form else { return None };
    let text = Some(module.text.clone()).filter(|text| text.len() <= MOST_BYTES)?;
    let snapshot = Snapshot::read(text, ir.language(), Arc::default(), &CHECKS, &Control::default()).ok()?;
    let rules = Report::new(&snapshot).in_text_order().into_iter().map(|shown| shown.rule);
    Some(rules.filter(|rule| rule.severity == Severity::Error).map(|rule| rule.code).collect())
}
