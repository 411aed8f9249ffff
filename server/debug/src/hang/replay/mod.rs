//! Runs the culprit again and again, stopped after one more step each time, to show what its steps do.

mod counter;
mod patterns;
mod states;

use std::collections::HashMap;

pub use patterns::Round;
pub use states::Replayed;

use super::lab::Lab;
use super::request::Result;
use super::subject::Subject;
use super::timeline::Step;
use super::tool::Family;

/// `written` is the reduced text in which `users_lines` counts. None if the tool cannot stop the loop.
pub fn replay(
    lab: &Lab,
    subject: &Subject,
    step: &Step,
    written: &str,
    users_lines: &HashMap<u32, u32>,
) -> Result<Option<Replayed>> {
    let stage = states::Stage { lab, subject, step, input: subject.put(lab, &subject.text)? };
    let mut replayed = match subject.job.tool.family {
        Family::Mlir => patterns::replay(&stage)?,
        Family::Llvm | Family::Driver => counter::replay(&stage, written)?,
        Family::Opaque => None,
    };
    for rewrite in replayed.iter_mut().flat_map(|it| &mut it.rewrites) {
        rewrite.line = rewrite.line.and_then(|line| users_lines.get(&line).copied());
    }
    Ok(replayed)
}

/// MLIR's patterns that go round on a text, where its log shows them.
pub fn round(lab: &Lab, subject: &Subject, step: &Step, text: &str) -> Result<Option<Round>> {
    patterns::going_round(&states::Stage { lab, subject, step, input: subject.put(lab, text)? })
}
