//! Telling a text's language from the text.

use crate::banner::banners;
use crate::language::Language;
use crate::mir;
use crate::mlir;

impl Language {
    /// How much of the start of a text [`Language::from_text`] looks at.
    pub const SAMPLE: usize = 1 << 16;

    /// The language of a pass log, by its first banner.
    pub fn of_log(text: &str) -> Option<Language> {
        banners(&text[..text.floor_char_boundary(Language::SAMPLE)]).next().map(|(_, language)| language)
    }

    /// Decides by a banner, or else by the first line that only one language would have. LLVM IR if there is none.
    pub fn from_text(text: &str) -> Language {
        let sample = &text[..text.floor_char_boundary(Language::SAMPLE)];
        let by_lines = || sample.trim_start_matches('\u{feff}').split(['\n', '\r']).find_map(language_of_line);
        Language::of_log(sample).or_else(by_lines).unwrap_or(Language::Llvm)
    }
}

fn language_of_line(line: &str) -> Option<Language> {
    const LLVM: [&str; 7] = [";", "define ", "declare ", "target ", "source_filename", "module asm", "@"];
    if mir::is_telling(line) {
        return Some(Language::Mir);
    }
    let line = line.trim_start();
    if line.starts_with("# ") {
        return None;
    }
    if line.contains(" = type ") || LLVM.iter().any(|start| line.starts_with(start)) {
        return Some(Language::Llvm);
    }
    let is_dialect_type = |(_, rest): (_, &str)| rest.starts_with(|c: char| c.is_ascii_lowercase());
    let is_alias =
        line.starts_with('#') && line.contains(" = ") || line.split_once(" = !").is_some_and(is_dialect_type);
    let is_module = line
        .strip_prefix("module")
        .map(str::trim)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with(['{', '@']) || rest.starts_with("attributes"));
    let is_name =
        |name: &str| name.contains('.') && name.bytes().all(|it| it.is_ascii_alphanumeric() || b"._".contains(&it));
    let has_dialect = line.split_once(' ').is_some_and(|(name, _)| is_name(name));
    let opens_region = line.trim_end().ends_with('{');
    let is_op = has_dialect && (opens_region || line.contains(" @") || line.contains(" : "))
        || opens_region && mlir::begins_item(line)
        || line.starts_with('"') && line.contains("\"(");
    let is_result = line.split_once(" = ").is_some_and(|(results, op)| {
        results.starts_with('%') && op.split([' ', '(']).next().is_some_and(|name| name.contains('.'))
    });
    (line.starts_with("//") || line.starts_with("func.func") || is_alias || is_module || is_op || is_result)
        .then_some(Language::Mlir)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_op_of_any_dialect_tells_mlir() {
        for line in ["pdl.pattern : benefit(1) {", "llvm.func @f(i64)", "arith.constant 1 : i8"] {
            assert_eq!(Language::from_text(line), Language::Mlir, "{line}");
        }
        assert_eq!(Language::from_text("a.out was built\nfor.body: ; @x"), Language::Llvm);
    }

    #[test]
    fn a_banner_tells_the_language_whatever_comes_before_it() {
        let quoted_comment = "a.c:1:1: warning: odd\n// a comment\n^\n; *** IR Dump After A on f ***\n";
        assert_eq!(Language::from_text(quoted_comment), Language::Llvm);
        assert_eq!(Language::from_text("@echo run\n// -----// IR Dump After A (a) //----- //\n"), Language::Mlir);
        assert_eq!(Language::of_log("// CHECK: *** IR Dump After A ***\n"), None);
    }
}
