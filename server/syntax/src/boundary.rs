//! Lines that separate independent modules within one file.

use crate::language::Language;
use crate::text::{LONGEST_HEAD, Span};

/// A line of that form. Inside a function that goes on after it, it is a comment and none is recorded. Whether it
/// lies inside an MLIR module depends on other items.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Boundary {
    pub kind: BoundaryKind,
    /// The line, without its line break.
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BoundaryKind {
    /// `// -----` in MLIR, or split-file's `;--- name.ll` with an extension of the file's own language.
    Separator,
    /// split-file's line for a part of any other name. Only a file that runs split-file means it as one.
    Part,
    /// The line that a pass log prints before each dump.
    Banner,
}

/// What the line that `head` starts is, if it is a boundary.
pub fn boundary_kind(head: &str, language: Language) -> Option<BoundaryKind> {
    if is_banner(head, language) {
        return Some(BoundaryKind::Banner);
    }
    if let Some(name) = part_name(head) {
        // Several words may as well be a heading that mentions a file.
        let file = name.rsplit_once('.').filter(|_| !name.contains(char::is_whitespace));
        let extension = file.and_then(|(_, extension)| Language::from_extension(extension));
        return Some(match (extension, language) {
            (Some(Language::Llvm), Language::Llvm)
            | (Some(Language::Mlir), Language::Mlir)
            | (Some(Language::Llvm | Language::Mir), Language::Mir) => BoundaryKind::Separator,
            _ => BoundaryKind::Part,
        });
    }
    let is_separator = match language {
        Language::Llvm | Language::Mir => false,
        Language::Mlir => head.strip_prefix("// -----").is_some_and(|rest| !rest.contains("---")),
    };
    is_separator.then_some(BoundaryKind::Separator)
}

/// A banner is a whole line, from its opening mark to its closing one.
fn is_banner(head: &str, language: Language) -> bool {
    const LLVM: [&str; 5] = ["IR Dump ", "IR Pass ", "IR Deleted After ", "Dump of IR ", "Dump of Module IR "];
    let after = |subject: &str, mark: &str, may_follow: fn(&str) -> bool| match subject.split_once(mark) {
        Some((_, rest)) => may_follow(rest.trim_end()),
        None => head.len() + size_of::<char>() > LONGEST_HEAD,
    };
    match language {
        Language::Llvm | Language::Mir => {
            let text = head.strip_prefix("; ").or_else(|| head.strip_prefix("# ")).unwrap_or(head);
            let subject = text.strip_prefix("*** ").filter(|it| LLVM.iter().any(|start| it.starts_with(start)));
            // The legacy pass manager may go straight on with the dump, or name the function. A line that is no
            // comment can be nothing but a banner, even if a crash cut it short.
            let may_follow = |rest: &str| !rest.starts_with(' ') || rest.starts_with(" (");
            subject.is_some_and(|subject| !head.starts_with(';') || after(subject, " ***", may_follow))
        }
        Language::Mlir => match (head.strip_prefix("// -----// IR Dump "), head.strip_prefix("// *** IR Dump ")) {
            (Some(subject), _) => after(subject, " //----- //", str::is_empty),
            (_, Some(subject)) => after(subject, " ***", str::is_empty),
            _ => false,
        },
    }
}

/// The name in split-file's `//--- name`, `;--- name` or `#--- name`.
pub(crate) fn part_name(head: &str) -> Option<&str> {
    let name = ["//", ";", "#"].iter().find_map(|marker| head.strip_prefix(marker))?.strip_prefix("--- ")?.trim();
    let is_heading = name.contains(char::is_whitespace) && name.ends_with('-');
    (name.contains(char::is_alphanumeric) && !is_heading).then_some(name)
}

#[cfg(test)]
mod tests {
    use super::BoundaryKind::*;
    use super::*;

    #[test]
    fn a_boundary_is_a_whole_line_in_its_real_form() {
        let cases = [
            (Language::Llvm, "; *** IR Dump After A on f ***", Some(Banner)),
            (Language::Llvm, "*** IR Dump After A (a) ***define void @f() {", Some(Banner)),
            (Language::Llvm, "; *** IR below is reduced ***", None),
            (Language::Llvm, "; *** IR Dump After A was too long to keep", None),
            (Language::Llvm, "; *** IR Dump After A on f *** showed this", None),
            (Language::Mlir, "// -----// IR Dump After A (a) //----- // is what it prints", None),
            (Language::Mlir, "// ----- the second case", Some(Separator)),
            (Language::Mlir, "//--- dir/a.mlir", Some(Separator)),
            (Language::Llvm, "#--- a.ll", Some(Separator)),
            (Language::Llvm, ";--- a.mlir", Some(Part)),
            (Language::Llvm, ";--- gen", Some(Part)),
            (Language::Llvm, ";--- my file.ll", Some(Part)),
            (Language::Llvm, ";--- the helpers ---", None),
        ];
        for (language, line, kind) in cases {
            assert_eq!(boundary_kind(line, language), kind, "{line}");
        }
    }
}
