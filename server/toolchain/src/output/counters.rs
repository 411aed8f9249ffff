//! `-print-debug-counter`: how often each of LLVM's debug counters was asked.

/// `instcombine-visit : {36,0-30}`.
pub fn count(line: &str) -> Option<(&str, u64)> {
    let (name, rest) = line.split_once(": {")?;
    let name = Some(name.trim_end()).filter(|name| !name.is_empty() && !name.contains(' '))?;
    Some((name, rest.split_once(',')?.0.parse().ok()?))
}

#[cfg(test)]
#[test]
fn a_count_is_the_first_figure() {
    assert_eq!(count("some-visit     : {36,0-30}"), Some(("some-visit", 36)));
    assert_eq!(count("Counters and values:"), None);
}
