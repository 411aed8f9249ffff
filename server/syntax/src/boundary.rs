//! Lines that separate independent modules within one file.

use crate::language::Language;
use crate::text::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Boundary {
    pub kind: BoundaryKind,
    /// The line, without its line break.
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BoundaryKind {
    /// `// -----` in MLIR, or split-file's `;--- name.ll`.
    Separator,
    /// The line that a pass log prints before each snapshot.
    Banner,
}

/// What the line that `head` starts is, if it is a boundary.
pub fn boundary_kind(head: &str, language: Language) -> Option<BoundaryKind> {
    let is_banner = match language {
        Language::Llvm | Language::Mir => {
            let text = head.strip_prefix("; ").or_else(|| head.strip_prefix("# ")).unwrap_or(head);
            ["*** IR ", "*** Dump of IR ", "*** Dump of Module IR "].iter().any(|start| text.starts_with(start))
        }
        Language::Mlir => ["// -----// IR Dump", "// *** IR Dump"].iter().any(|start| head.starts_with(start)),
    };
    let is_separator = match language {
        Language::Llvm | Language::Mir => head
            .strip_prefix(";--- ")
            .is_some_and(|name| name.trim_end().ends_with(".ll") && !name.trim_end().contains(' ')),
        Language::Mlir => head.strip_prefix("// -----").is_some_and(|rest| !rest.contains("---")),
    };
    if is_banner { Some(BoundaryKind::Banner) } else { is_separator.then_some(BoundaryKind::Separator) }
}
