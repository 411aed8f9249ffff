//! Which instructions control never gets past. Only a target's tables say, and the text does not name its target.

use std::sync::LazyLock;

use foldhash::HashMap;

/// Each opcode, with what its operands must start with.
static BARRIERS: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    let entries = include_str!("barriers.txt").lines().filter(|line| !line.starts_with('#'));
    entries.flat_map(str::split_whitespace).map(|entry| entry.split_once('/').unwrap_or((entry, ""))).collect()
});

pub(super) fn is_barrier(opcode: &str, operands: &str) -> bool {
    let operands = operands.trim_start();
    BARRIERS.get(opcode).is_some_and(|start| operands.is_empty() || operands.starts_with(start))
}
