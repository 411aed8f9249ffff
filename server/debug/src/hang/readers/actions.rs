//! `--log-actions-to`: each pattern that MLIR tries, whether or not it matches.

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attempt {
    /// Empty for a pattern with no name.
    pub pattern: String,
    pub op: String,
    /// The op as it was printed.
    pub text: String,
    /// The file and line of the op's location.
    pub location: Option<(String, u32)>,
}

pub fn attempt(line: &str) -> Option<Attempt> {
    let rest = line.split_once(" Action `apply-pattern pattern: ")?.1.strip_suffix(")`")?;
    // A pattern's name may have brackets too, but only as `(anonymous namespace)` or inside `<>`.
    let mut angles = 0usize;
    let (split, _) = rest.char_indices().find(|&(at, c)| {
        angles = if c == '<' { angles + 1 } else { angles.saturating_sub(usize::from(c == '>')) };
        angles == 0 && rest[at..].starts_with(" (") && !rest[at..].starts_with(" (anonymous")
    })?;
    let (pattern, text) = (&rest[..split], &rest[split + 2..]);
    let named = text.split_once(" = ").filter(|_| text.starts_with('%')).map_or(text, |(_, named)| named);
    Some(Attempt {
        pattern: pattern.replace("(anonymous namespace)::", ""),
        op: named.split([' ', '(', '<', '[']).next()?.trim_matches('"').to_owned(),
        text: text.to_owned(),
        location: text.rsplit_once(" loc(").and_then(|(_, location)| file_and_line(location)),
    })
}

/// The first `"file":line:column` of a location of any kind.
fn file_and_line(location: &str) -> Option<(String, u32)> {
    let (before, after) = location.split_once("\":")?;
    Some((before.rsplit_once('"')?.1.to_owned(), after.split(':').next()?.parse().ok()?))
}

#[cfg(test)]
#[test]
fn an_attempt_has_its_pattern_op_and_line() {
    let read = |rest| attempt(&format!("[thread t] begins (no breakpoint) Action `apply-pattern pattern: {rest}`"));
    let named = read("(anonymous namespace)::Swap<a (b)> (%0:2 = my.op %x loc(fused[\"a.mlir\":7:3]))").unwrap();
    assert_eq!((&*named.pattern, &*named.op), ("Swap<a (b)>", "my.op"));
    assert_eq!(named.location, Some(("a.mlir".into(), 7)));
    let unnamed = read(" (\"my.up\"() : () -> () loc(unknown))").unwrap();
    assert_eq!((&*unnamed.pattern, &*unnamed.op, unnamed.location), ("", "my.up", None));
}
