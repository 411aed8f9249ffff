//! The lines of a pass log that are not IR: banners, and what a compiler prints between its snapshots.

use std::borrow::Cow;

use crate::boundary::{BoundaryKind, boundary_kind};
use crate::language::Language;
use crate::text::{line_head, line_start, next_line};

/// Starts the line above each function in a difference of the whole module.
pub const DIFFERENCE_HEADING: &str = "*** IR for function ";

const BLANKS: [char; 3] = [' ', '\t', '\u{feff}'];

/// When a snapshot was printed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    /// Before any pass.
    Start,
    Before,
    After,
    /// No snapshot follows: `-print-changed` only notes a pass that changed nothing or that it does not watch.
    Never,
}

/// What else a banner says of its pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// It ran or is about to, and any change that it made is printed.
    Ran,
    /// It ran, and the log was told not to watch it.
    FilteredOut,
    /// It deleted the loop, or dissolved the part of the call graph, that it ran on.
    Invalidated,
    /// It only runs other passes.
    Ignored,
    Failed,
    Crashed,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Banner<'a> {
    pub moment: Moment,
    pub outcome: Outcome,
    /// As printed: `SROAPass`, or with its flag, `CSE (cse)`, but without MLIR's options. Empty at the start.
    pub pass: Cow<'a, str>,
    /// What runs the pass, where the banner says: `cse`, or `canonicalize{top-down=true}`.
    pub argument: Option<&'a str>,
    /// What the pass runs on, as printed: `[module]`, `main`, `(a, b)`, `loop %x in function main`. May be empty.
    pub unit: &'a str,
    /// How many passes have run, this one too, where the banner says.
    pub number: Option<u32>,
    /// It has the form that `-print-changed` prints. Before LLVM 18, so did `-print-after-all`.
    pub may_be_of_changes: bool,
}

impl<'a> Banner<'a> {
    /// Reads a line that [`boundary_kind`] takes for a banner.
    pub fn parse(line: &'a str) -> Banner<'a> {
        let is_mlir = line.trim_start().starts_with("//");
        let is_comment = line.trim_start_matches(BLANKS).starts_with([';', '#', '/']);
        let line = line.trim_start_matches([' ', '\t', ';', '#', '/', '-', '*', '\u{feff}']);
        let (text, note) = line.rsplit_once(" //-----").or_else(|| line.split_once(" ***")).unwrap_or((line, ""));
        let text = text.trim_end();
        let (moment, subject) = moment_and_subject(text);
        let numbered = subject.split_once('-').and_then(|(number, rest)| Some((Some(number.parse().ok()?), rest)));
        let (number, subject) = numbered.unwrap_or((None, subject));
        let (pass, unit) = if is_mlir { mlir_pass_and_unit(subject) } else { llvm_pass_and_unit(subject) };
        let noted_function = || note.split_once("(function: ")?.1.trim_end().strip_suffix(')');
        let (pass, argument) = match pass.split_once(": ").filter(|_| is_mlir) {
            Some((name, argument)) => (name, Some(argument)),
            None => (pass, pass.strip_suffix(')').and_then(|rest| rest.rsplit_once(" (")).map(|(_, flag)| flag)),
        };
        let failed = pass.split_once(" Failed").filter(|(_, flag)| flag.is_empty() || flag.starts_with(" ("));
        let outcome = match moment {
            Moment::Never if text.ends_with(" filtered out") && !subject.is_empty() => Outcome::FilteredOut,
            Moment::Never if !text.ends_with(" omitted because no change") => Outcome::Ignored,
            Moment::Before if text.contains("IR Before Last Pass ") => Outcome::Crashed,
            Moment::After if text.ends_with(" invalidated") || text.ends_with(" (invalidated)") => Outcome::Invalidated,
            _ if failed.is_some() => Outcome::Failed,
            _ => Outcome::Ran,
        };
        let pass = failed.map_or(pass.into(), |(name, flag)| format!("{name}{flag}").into());
        let argument = argument.filter(|argument| !argument.is_empty());
        let may_be_of_changes = !is_comment && (unit.is_some() || text.starts_with("IR Pass "));
        let unit = unit.or_else(noted_function).unwrap_or("");
        Banner { moment, outcome, pass, argument, unit, number, may_be_of_changes }
    }

    /// The function that the pass runs on, or on a loop of, with no quotes. Several are one list.
    pub fn function(&self) -> Option<&'a str> {
        let unit = self.unit;
        let of_loop = unit.strip_prefix("loop ").and_then(|rest| rest.split_once(" in function ")).map(|it| it.1);
        let of_component = unit.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
        Some(of_loop.or(of_component).unwrap_or(unit)).filter(|name| !name.is_empty() && !self.is_on_module())
    }

    /// The same one by one, with `...` for those that a long list leaves out.
    pub fn functions(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let most = if self.is_on_component() { usize::MAX } else { 1 };
        self.function().into_iter().flat_map(move |list| list.splitn(most, ", "))
    }

    pub fn is_on_module(&self) -> bool {
        self.unit == "[module]"
    }

    /// Whether it runs on functions that call each other, or on one that is in no such cycle.
    pub fn is_on_component(&self) -> bool {
        self.unit.starts_with('(')
    }
}

fn moment_and_subject(text: &str) -> (Moment, &str) {
    const UNPRINTED: [&str; 3] = [" omitted because no change", " filtered out", " ignored"];
    let unprinted = UNPRINTED.iter().find_map(|ending| text.strip_suffix(ending));
    let text = unprinted.unwrap_or(text);
    let (moment, subject) = if let Some(subject) = text.strip_prefix("IR Dump After ") {
        (Moment::After, subject.strip_suffix(" (invalidated)").unwrap_or(subject))
    } else if let Some(subject) = text.strip_prefix("IR Dump At ").filter(|&subject| subject != "Start") {
        (Moment::After, subject)
    } else if let Some(subject) = text.strip_prefix("IR Deleted After ") {
        (Moment::After, subject)
    } else if let Some(subject) = text.strip_prefix("IR Dump Before ") {
        (Moment::Before, subject)
    } else if let Some((_, subject)) = text.split_once("IR Before Last Pass ") {
        (Moment::Before, subject.strip_suffix(" Started").unwrap_or(subject))
    } else if let Some(subject) = text.strip_prefix("IR Pass ") {
        // A pass that deleted its loop has nothing to print. The managers round it say the same, and are no passes.
        let deleter = subject.strip_suffix(" invalidated").filter(|pass| !pass.contains("PassManager"));
        deleter.map_or((Moment::Never, subject), |pass| (Moment::After, pass))
    } else {
        (if text == "IR Dump At Start" { Moment::Start } else { Moment::Never }, "")
    };
    (if unprinted.is_some() { Moment::Never } else { moment }, subject)
}

/// With the whole module, MLIR prints `CSE (cse) ('func.func' operation: @main)`.
fn mlir_pass_and_unit(subject: &str) -> (&str, Option<&str>) {
    match subject.rsplit_once(" ('").filter(|(_, unit)| unit.contains("' operation")) {
        Some((pass, unit)) => (pass, unit.split_once(": @").and_then(|(_, name)| name.strip_suffix(')'))),
        None => (subject, None),
    }
}

fn llvm_pass_and_unit(subject: &str) -> (&str, Option<&str>) {
    // A name in prose, which may hold an "on" of its own, ends with the pass's flag.
    let ends_with_flag = subject.ends_with(')') && subject.rsplit_once(" (").is_some_and(|it| !it.0.ends_with(" on"));
    match subject.find(") on ").map(|at| at + 1).or_else(|| subject.find(" on ")) {
        Some(at) if !ends_with_flag => (&subject[..at], Some(&subject[at + " on ".len()..])),
        _ => (subject, None),
    }
}

/// What follows a banner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contents {
    /// Whole functions, of IR or Machine IR, or a module.
    Ir,
    /// The blocks of one loop or region.
    Fragment,
    /// `-print-changed=diff`: blocks with `+` and `-` before their lines.
    Difference,
}

impl Contents {
    /// `body` starts at the end of the banner's line. Only its first line that is not blank counts.
    pub fn of(body: &str, language: Language) -> Contents {
        let blanks = body.len() - body.trim_start_matches([' ', '\t', '\n', '\r']).len();
        match language {
            Language::Llvm | Language::Mir => Contents::of_llvm(line_head(body, line_start(body, blanks))),
            Language::Mlir => Contents::Ir,
        }
    }

    fn of_llvm(first: &str) -> Contents {
        // A line on both sides of a difference has one more space: a label one, an instruction three, a record five.
        let is_marked = match first.len() - first.trim_start_matches(' ').len() {
            1 => first.contains(':') && ![" (", " Running pass "].iter().any(|start| first.starts_with(start)),
            indent @ (3 | 5) => {
                first.len() > indent && ![";", "define "].iter().any(|it| first[indent..].starts_with(it))
            }
            _ => false,
        };
        match first.as_bytes().first() {
            Some(b';') if first.starts_with("; Preheader:") || first.starts_with("; Loop:") => Contents::Fragment,
            Some(b'+' | b'-' | 0x1B) => Contents::Difference,
            _ if is_marked || first.starts_with(DIFFERENCE_HEADING) => Contents::Difference,
            _ if is_in_a_block(first) => Contents::Fragment,
            _ => Contents::Ir,
        }
    }
}

/// Whether a line is a label, or an instruction of an entry block that has none.
fn is_in_a_block(line: &str) -> bool {
    let code = line.split(" ;").next().unwrap_or(line).trim_end();
    let is_label = code.ends_with(':') && (code.starts_with('"') || !code.contains(' '));
    is_label
        || ["  %", "  br ", "  call ", "  tail ", "  store ", "  switch "].iter().any(|start| line.starts_with(start))
}

/// The start of each banner's line, and the language of its snapshot. `text` starts a line.
pub fn banners(text: &str) -> impl Iterator<Item = (usize, Language)> {
    let finder = memchr::memmem::Finder::new(" IR ");
    let mut from = 0;
    std::iter::from_fn(move || {
        loop {
            let found = from + finder.find(&text.as_bytes()[from..])?;
            from = next_line(text, found);
            let line = line_start(text, found);
            let head = line_head(text, line).trim_start_matches(BLANKS);
            let is_banner = |&language: &Language| boundary_kind(head, language) == Some(BoundaryKind::Banner);
            if let Some(language) = [Language::Llvm, Language::Mlir].into_iter().find(is_banner) {
                return Some((line, language));
            }
        }
    })
}

/// The line break before the first banner after the line of `offset`, or else at the end of the text.
pub(crate) fn end_of_snapshot(text: &str, offset: usize, language: Language) -> usize {
    let from = next_line(text, offset);
    let mut lines = banners(&text[from..]).map(|(line, _)| from + line);
    let is_own = |&line: &usize| boundary_kind(line_head(text, line).trim_start_matches(BLANKS), language).is_some();
    let end = lines.find(is_own).unwrap_or(text.len());
    end - usize::from(text[..end].ends_with(['\n', '\r']))
}

/// Whether the line that `text` starts with is a compiler's warning, error or crash report.
pub fn is_message(text: &str) -> bool {
    const KINDS: [&str; 4] = ["error: ", "warning: ", "remark: ", "note: "];
    const CRASHES: [&str; 3] = ["PLEASE submit a bug report", "Stack dump:", "LLVM ERROR: "];
    let line = line_head(text, 0);
    let after_location = line.split_once(": ").filter(|it| !it.0.contains(['"', ' '])).map_or("", |it| it.1);
    KINDS.iter().any(|kind| line.starts_with(kind) || after_location.starts_with(kind))
        || CRASHES.iter().any(|start| line.starts_with(start))
}

#[cfg(test)]
mod tests {
    use super::Moment::*;
    use super::*;

    #[test]
    fn banners_of_every_printer_are_read() {
        let manager = "RequireAnalysisPass<llvm::GlobalsAA, llvm::Module>";
        let cases = [
            ("; *** IR Dump After SROAPass on main ***", After, "SROAPass", Some("main")),
            ("*** IR Dump Before SROAPass on a on b ***", Before, "SROAPass", Some("a on b")),
            (&format!("; *** IR Dump After {manager} on [module] ***"), After, manager, None),
            ("; *** IR Dump After InlinerPass on (main) ***", After, "InlinerPass", Some("main")),
            ("; *** IR Dump After LICMPass on loop %<unnamed loop> in function f ***", After, "LICMPass", Some("f")),
            ("; *** IR Dump After Drop on loop %l in function f (invalidated) ***", After, "Drop", Some("f")),
            ("*** IR Dump After Act on loops (act) ***", After, "Act on loops (act)", None),
            ("*** IR Dump After Act on loops (act) on f ***", After, "Act on loops (act)", Some("f")),
            ("*** IR Dump After Merge (mergeicmps) *** (function: f)", After, "Merge (mergeicmps)", Some("f")),
            ("*** IR Dump After Inline ***; ModuleID = 'a'", After, "Inline", None),
            ("# *** IR Dump Before Greedy (greedy) ***:", Before, "Greedy (greedy)", None),
            ("; *** IR Dump After 5-GVNPass on f ***", After, "GVNPass", Some("f")),
            ("*** IR Dump At 12-GVNPass on f ***", After, "GVNPass", Some("f")),
            ("*** IR Dump At Start ***", Start, "", None),
            ("*** IR Dump After GVNPass on f omitted because no change ***", Never, "GVNPass", Some("f")),
            ("*** IR Pass PassManager<Function> on f ignored ***", Never, "PassManager<Function>", Some("f")),
            ("*** IR Pass LoopDeletionPass invalidated ***", After, "LoopDeletionPass", None),
            ("; *** Dump of Module IR Before Last Pass GVNPass Started ***", Before, "GVNPass", None),
            ("// -----// IR Dump After CSE (cse) //----- //", After, "CSE (cse)", None),
            ("// -----// IR Dump After CSE Failed (cse) //----- //", After, "CSE (cse)", None),
            ("// -----// IR Dump Before CSE (cse) ('a.b' operation: @f) //----- //", Before, "CSE (cse)", Some("f")),
            ("// -----// IR Dump After CSE (cse) ('builtin.module' operation) //----- //", After, "CSE (cse)", None),
            ("// -----// IR Dump After {anonymous}::P: p{a=b on c} //----- //", After, "{anonymous}::P", None),
            ("// -----// IR Dump After P Failed: p ('a.b' operation: @f) //----- //", After, "P", Some("f")),
            ("// *** IR Dump After Canonicalizer ***", After, "Canonicalizer", None),
            ("*** IR Dump After SROAPa", After, "SROAPa", None),
        ];
        for (line, moment, pass, function) in cases {
            assert_eq!(banners(line).count(), 1, "{line}");
            let banner = Banner::parse(line);
            assert_eq!((banner.moment, &*banner.pass, banner.function()), (moment, pass, function), "{line}");
        }
    }
}
