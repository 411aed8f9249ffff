//! Which function a step breaks, where it runs on a whole module.

use cyclens_diff::{Entity, Module, Options};
use cyclens_toolchain::steps::{Limit, Side, Sides};

use super::pipeline::Pipeline;
use super::search::{Answer, Bounds};
use crate::error::Result;

pub fn read(side: &Side) -> Module {
    Module::read(side.text.clone().into(), side.language, Options::default())
}

/// The functions that both modules have, and in which they differ.
fn changed<'a>(before: &'a Module, after: &'a Module) -> Vec<[Entity<'a>; 2]> {
    let key = |function: &Entity<'a>| (function.scope(), function.name());
    let earlier: std::collections::HashMap<_, _> = before.functions().map(|it| (key(&it), it)).collect();
    let pairs = after.functions().filter_map(|new| Some([*earlier.get(&key(&new))?, new]));
    pairs.filter(|[old, new]| !new.name().is_empty() && !old.fingerprint().matches(new.fingerprint())).collect()
}

pub fn changed_names(sides: &Sides) -> Vec<String> {
    changed(&read(&sides.before), &read(&sides.after)).iter().map(|[_, new]| new.name().into_owned()).collect()
}

/// Puts the changed functions back as they were, and looks for the one whose change makes the module bad.
pub fn broken(pipeline: &Pipeline, limits: [Limit; 2]) -> Result<Option<String>> {
    let Pipeline { stepping, job, steps, trials, .. } = pipeline;
    let sides = stepping.with_movable_functions(job).and_then(|job| stepping.sides(&job, steps, limits, *trials));
    let Some(sides) = sides else { return Ok(None) };
    let (before, after) = (read(&sides.before), read(&sides.after));
    let changed = changed(&before, &after);
    let with_changes = |count: usize| {
        let mut text = sides.after.text.clone();
        for [old, new] in changed[count..].iter().rev() {
            text.replace_range(new.range(), &sides.before.text[old.range()]);
        }
        pipeline.answer_for(&Side { text, ..sides.after })
    };
    if changed.is_empty() || with_changes(0)? != Answer::Good || with_changes(changed.len())? != Answer::Bad {
        return Ok(None);
    }
    let mut bounds = Bounds { good: 0, bad: changed.len() };
    bounds.narrow(|count, _| with_changes(count))?;
    Ok(bounds.is_one_step().then(|| changed[bounds.good][1].name().into_owned()))
}
