//! The related places that findings on values share.

use cyclens_db::Finding;
use cyclens_ir::values::{anchor, label};
use cyclens_syntax::{Tree, ValueId};

pub(super) fn relate_cycle(tree: &Tree, finding: &mut Finding, values: &[ValueId]) {
    for &value in values.iter().take(<Finding>::MOST_RELATED) {
        finding.related(anchor(tree, value), format!("{} is on the cycle", label(tree, value)));
    }
}
