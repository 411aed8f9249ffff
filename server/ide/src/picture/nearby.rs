//! Which function to draw for a cursor that may be in none.

use cyclens_db::{Defined, Snapshot};

use super::function::{function, function_at};
use super::model::Picture;

/// The function at `offset`, or the one that a log's banner there is about. Else the nearest in that module, of those
/// called `name` if there are any. A module with none, such as the text before a log's first banner, gives the first.
pub fn function_near(snapshot: &Snapshot, offset: usize, name: &str) -> Option<Picture> {
    let distance = |defined: &Defined| {
        let range = defined.item.range(defined.definition.span);
        (defined.bare_name() != name, range.start.saturating_sub(offset).max(offset.saturating_sub(range.end)))
    };
    function_at(snapshot, offset)
        .or_else(|| function_at(snapshot, cyclens_passes::changed_function(snapshot, offset)?))
        .or_else(|| function(snapshot.module_of(snapshot.item_at(offset)?).functions().min_by_key(distance)?))
        .or_else(|| function(snapshot.modules().find_map(|module| module.functions().next())?))
}
