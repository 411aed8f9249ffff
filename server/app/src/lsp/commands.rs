//! The names of the commands that lenses and code actions run. Each works in any client.

pub const APPLY_FIX: &str = "cyclens.applyFix";
pub const SHOW_EXAMPLE: &str = "cyclens.showExample";
pub const SHOW_GRAPH: &str = "cyclens.showGraph";
pub const SHOW_PART: &str = "cyclens.showPart";
pub const SHOW_SOURCE: &str = "cyclens.showSource";
pub const SHOW_SPLIT: &str = "cyclens.showSplit";
pub const SHOW_PASS_DIFF: &str = "cyclens.showPassDiff";
pub const NEXT_CHANGE: &str = "cyclens.nextChange";
pub const PREVIOUS_CHANGE: &str = "cyclens.previousChange";
pub const FIND_HANG: &str = "cyclens.findHang";
pub const REDUCE: &str = "cyclens.reduce";
/// Stops any procedure.
pub const STOP_HANG: &str = "cyclens.stopHang";

pub const ALL: &[&str] = &[
    APPLY_FIX,
    SHOW_EXAMPLE,
    SHOW_GRAPH,
    SHOW_PART,
    SHOW_SOURCE,
    SHOW_SPLIT,
    SHOW_PASS_DIFF,
    NEXT_CHANGE,
    PREVIOUS_CHANGE,
    FIND_HANG,
    REDUCE,
    STOP_HANG,
];
