//! The lines by which a pass manager tells that a pass begins or ends.

use std::borrow::Cow;

use cyclens_syntax::{Banner, Language, Moment, Phrase, TokenKind, mlir, names};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark<'a> {
    /// LLVM's. The pass before it is over, or else encloses it.
    Next {
        pass: &'a str,
        unit: &'a str,
        function: Option<&'a str>,
        /// Of a unit that is a function.
        instructions: Option<u32>,
    },
    /// MLIR's. The op that it runs on follows; see [`header`].
    Begin {
        pass: &'a str,
        flag: &'a str,
    },
    End,
}

pub fn mark(line: &str) -> Option<Mark<'_>> {
    // `-debug-pass-manager` has a colon, and `-print-pass-numbers` a number.
    if let Some(rest) = line.trim_start().strip_prefix("Running pass") {
        let rest = rest.trim_start().strip_prefix(|c: char| c == ':' || c.is_ascii_digit())?.split_once(' ')?.1;
        let (pass, unit) = rest.split_once(" on ")?;
        let has_size = [" instruction)", " instructions)", " node)", " nodes)"].iter().any(|end| unit.ends_with(end));
        let (unit, size) = unit.rsplit_once(" (").filter(|_| has_size).unwrap_or((unit, ""));
        let instructions = size.split_once(" instruction").and_then(|(count, _)| count.parse().ok());
        return Some(Mark::Next { pass, unit, function: function_of(unit), instructions });
    }
    if line.starts_with('[') {
        if line.contains(" Made Modification '") || line.contains(" Freeing Pass '") {
            return Some(Mark::End);
        }
        let (pass, on) = line.split_once(" Executing Pass '")?.1.split_once("' on ")?;
        let unit = on.strip_suffix("...")?;
        let function = unit.strip_prefix("Function '").and_then(|name| name.strip_suffix('\''));
        return Some(Mark::Next { pass, unit, function, instructions: None });
    }
    let banner = Banner::parse(line.starts_with("// -----// IR Dump ").then_some(line)?);
    if banner.moment != Moment::Before {
        return Some(Mark::End);
    }
    // `Name (flag)`, or in later versions `Name: flag{options}`.
    let flag = banner.argument.map_or("", |argument| argument.split('{').next().unwrap_or(argument));
    let Cow::Borrowed(pass) = banner.pass else { return None };
    Some(Mark::Begin { pass: pass.strip_suffix(&format!(" ({flag})")).unwrap_or(pass), flag })
}

/// The rest of what `-debug-pass-manager` prints.
pub fn is_about_analyses(line: &str) -> bool {
    ["Running analysis: ", "Invalidating analysis: ", "Clearing all analysis results", "Skipping pass"]
        .iter()
        .any(|start| line.trim_start().starts_with(start))
}

fn function_of(unit: &str) -> Option<&str> {
    if let Some(members) = unit.strip_prefix('(') {
        return members.strip_suffix(')').filter(|members| !members.contains(", "));
    }
    match unit.split_once(" in function ") {
        Some((_, function)) => Some(function),
        // Older versions print a loop as `Loop at depth 1 containing: ...`.
        None => Some(unit).filter(|unit| !unit.starts_with(['[', '<']) && !unit.contains(' ')),
    }
}

/// The name of the function that a line of MLIR begins.
pub fn header(line: &str) -> Option<String> {
    let op = line.split([' ', '(']).next()?.trim_matches('"');
    let phrase = Phrase::whole(line, Language::Mlir);
    let name = match line.split_once("sym_name = ") {
        Some((_, rest)) => Phrase::whole(rest, Language::Mlir).words().next(),
        None => phrase.pieces().find(|piece| piece.kind == TokenKind::At).map(|piece| piece.as_str()),
    };
    Some(names::bare(name?, Language::Mlir).into_owned()).filter(|_| mlir::is_function_op(op))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn function(line: &str) -> Option<&str> {
        let Some(Mark::Next { function, .. }) = mark(line) else { panic!("{line}") };
        function
    }

    #[test]
    fn llvm_names_a_function_only_where_there_is_one() {
        assert_eq!(function("Running pass: SROAPass on f (2 instructions)"), Some("f"));
        assert_eq!(function("Running pass: LICMPass on loop %head in function f"), Some("f"));
        assert_eq!(function("Running pass: InlinerPass on (f) (1 node)"), Some("f"));
        assert_eq!(function("Running pass: InlinerPass on (f, g) (2 nodes)"), None);
        assert_eq!(function("Running pass: GlobalOptPass on [module]"), None);
        assert_eq!(function("[12:00] 0x1   Executing Pass 'Legalizer' on Function 'f'..."), Some("f"));
        assert_eq!(function(" Running pass 300 SROAPass on f"), Some("f"));
        assert_eq!(mark("Running analysis: AAManager on f"), None);
    }

    #[test]
    fn mlir_names_the_flag_and_then_the_op() {
        let banner = "// -----// IR Dump Before (anonymous namespace)::A (a) ('func.func' operation: @f) //----- //";
        assert_eq!(mark(banner), Some(Mark::Begin { pass: "(anonymous namespace)::A", flag: "a" }));
        assert_eq!(mark("// -----// IR Dump Before A: a{b=1} //----- //"), Some(Mark::Begin { pass: "A", flag: "a" }));
        assert_eq!(header("func.func private @\"a b\"(%arg0: i1) {...}").as_deref(), Some("a b"));
        assert_eq!(header("\"func.func\"() <{sym_name = \"f\"}> ({...}) : () -> ()").as_deref(), Some("f"));
        assert_eq!(header("module @m {...}"), None);
    }
}
