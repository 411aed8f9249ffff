//! Functions, globals and other ops at the top level go, and with them all that only they name.

use crate::entities::{Entities, Entity, Fate, Kind};
use crate::module::Module;
use crate::parts::Parts;

/// Keeps the suspected function alone, or else with all that it reaches and the named metadata.
pub fn all_but_the_suspect(module: &Module) -> Parts<'_> {
    let has_hint = module.suspect_function.is_some() || !module.suspect_offsets.is_empty();
    let Some(entities) = has_hint.then(|| Entities::new(module)) else { return Parts::of_changes(Vec::new()) };
    let is_suspect = |entity: &Entity| {
        let has_line = module.suspect_offsets.iter().any(|offset| entity.span().range().contains(offset));
        has_line || module.suspect_function.as_ref().is_some_and(|function| entity.holds(function))
    };
    let others = if entities.all.iter().any(is_suspect) { vec![Fate::Goes, Fate::StaysIfNamed] } else { Vec::new() };
    Parts::new(others, move |others, draft| {
        draft.changes = entities.changes(|_, entity| match others[0] {
            _ if is_suspect(entity) => Fate::Stays,
            Fate::StaysIfNamed if entity.is_named_metadata() => Fate::Stays,
            fate => fate,
        });
    })
    .alternatives()
}

pub fn definitions(module: &Module) -> Parts<'_> {
    each(Entities::new(module), |entity| entity.kind == Kind::Definition, |entity| entity.usual_fate())
}

pub fn unused_descriptions(module: &Module) -> Parts<'_> {
    Parts::of_changes(vec![Entities::new(module).without_unused()])
}

/// For a fault that needs a description that nothing names. The other reductions take all of those away.
pub fn any_entity(module: &Module) -> Parts<'_> {
    let entities = Entities::new(module);
    let has_unused = !entities.without_unused().is_empty();
    each(entities, |entity| has_unused && entity.kind != Kind::Frame, |_| Fate::Stays)
}

fn each<'a>(entities: Entities<'a>, is_part: impl Fn(&Entity) -> bool, others: fn(&Entity) -> Fate) -> Parts<'a> {
    let parts: Vec<usize> = (0..entities.all.len()).filter(|&index| is_part(&entities.all[index])).collect();
    Parts::new(parts, move |chosen, draft| {
        let fate = |index, it: &Entity| if chosen.binary_search(&index).is_ok() { Fate::Goes } else { others(it) };
        draft.changes = entities.changes(fate);
    })
}
