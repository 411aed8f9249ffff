//! `--log-actions-to`: each pass, each scan of the greedy driver, and each pattern that is tried, whether it matches or not.

use super::trace;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    /// By its class, with the function that it runs on.
    Pass {
        name: String,
        function: Option<String>,
    },
    PassEnd,
    /// Each run of the driver counts them from 1.
    Scan(u32),
    ScanEnd,
    Attempt(Attempt),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attempt {
    /// As it is logged. Empty for a pattern with no name.
    pub pattern: String,
    pub op: String,
    /// The first line of the op, as it was printed.
    pub text: String,
    /// The file and line of the op's location.
    pub location: Option<(String, u32)>,
}

impl Attempt {
    /// The op without its location.
    pub fn code(&self) -> &str {
        self.text.rsplit_once(" loc(").map_or(&self.text, |(code, _)| code)
    }
}

impl Action {
    pub fn read(line: &str) -> Option<Action> {
        let event = line.split_once("[thread ")?.1.split_once("] ")?.1;
        match event.strip_prefix("completed `") {
            Some("pass-execution`") => return Some(Action::PassEnd),
            Some(tag) => return (tag == "GreedyPatternRewriteIteration`").then_some(Action::ScanEnd),
            None => {}
        }
        let action = event.split_once(" Action ")?.1;
        if let Some(rest) = action.strip_prefix("`pass-execution` running `") {
            let (name, unit) = rest.split_once("` on Operation `")?;
            let function = unit.split_once("` (").and_then(|(_, op)| trace::header(op));
            return Some(Action::Pass { name: name.to_owned(), function });
        }
        match action.strip_prefix("GreedyPatternRewriteIteration(") {
            Some(rest) => rest.split(')').next()?.parse().ok().map(Action::Scan),
            None => attempt(action.strip_prefix("`apply-pattern pattern: ")?).map(Action::Attempt),
        }
    }
}

fn attempt(rest: &str) -> Option<Attempt> {
    // An op may print on several lines.
    let rest = rest.strip_suffix(")`").unwrap_or(rest);
    // A pattern's name may have brackets too, but only as `(anonymous namespace)` or inside `<>`.
    let mut angles = 0usize;
    let (split, _) = rest.char_indices().find(|&(at, c)| {
        angles = if c == '<' { angles + 1 } else { angles.saturating_sub(usize::from(c == '>')) };
        angles == 0 && rest[at..].starts_with(" (") && !rest[at..].starts_with(" (anonymous")
    })?;
    let (pattern, text) = (&rest[..split], &rest[split + 2..]);
    Some(Attempt {
        pattern: pattern.to_owned(),
        op: op_name(text).to_owned(),
        text: text.to_owned(),
        location: text.rsplit_once(" loc(").and_then(|(_, location)| file_and_line(location)),
    })
}

/// Of the op that a line of MLIR begins.
pub fn op_name(line: &str) -> &str {
    let named = line.split_once(" = ").filter(|_| line.starts_with('%')).map_or(line, |(_, named)| named);
    named.split([' ', '(', '<', '[']).next().unwrap_or(named).trim_matches('"')
}

/// The first `"file":line:column` of a location of any kind.
fn file_and_line(location: &str) -> Option<(String, u32)> {
    let (before, after) = location.split_once("\":")?;
    Some((before.rsplit_once('"')?.1.to_owned(), after.split(':').next()?.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn begins(action: &str) -> Option<Action> {
        Action::read(&format!("[thread t] begins (no breakpoint) Action {action}"))
    }

    #[test]
    fn an_attempt_has_its_pattern_op_and_line() {
        let read = |rest| match begins(&format!("`apply-pattern pattern: {rest}")) {
            Some(Action::Attempt(attempt)) => attempt,
            other => panic!("{other:?}"),
        };
        let named = read("(anonymous namespace)::Swap<a (b)> (%0:2 = my.op %x loc(fused[\"a.mlir\":7:3]))`");
        assert_eq!((&*named.pattern, &*named.op), ("(anonymous namespace)::Swap<a (b)>", "my.op"));
        assert_eq!(named.location, Some(("a.mlir".into(), 7)));
        let unnamed = read(" (\"my.up\"() : () -> () loc(unknown))`");
        assert_eq!((&*unnamed.pattern, &*unnamed.op, unnamed.location), ("", "my.up", None));
        assert_eq!(read("Fold (cf.switch %0 : i32, [").op, "cf.switch");
    }

    #[test]
    fn passes_and_scans_begin_and_end() {
        let pass = begins("`pass-execution` running `Tidy` on Operation `func.func` (func.func @f() {...})`");
        assert_eq!(pass, Some(Action::Pass { name: "Tidy".into(), function: Some("f".into()) }));
        assert_eq!(
            begins("GreedyPatternRewriteIteration(10) (Region #0 for op module {...})`"),
            Some(Action::Scan(10))
        );
        let ends = ["pass-execution", "GreedyPatternRewriteIteration", "apply-pattern"];
        let ends = ends.map(|tag| Action::read(&format!("[thread t] completed `{tag}`")));
        assert_eq!(ends, [Some(Action::PassEnd), Some(Action::ScanEnd), None]);
    }
}
