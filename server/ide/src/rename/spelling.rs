//! Turns what the user typed as a new name into one that the language accepts.

use std::fmt::Write;

use cyclens_db::Defined;
use cyclens_edit::{Refusal, refuse};
use cyclens_syntax::{Language, NameKind, names};

/// The name as it is written after `sigil`, quoted if it has to be. The user may type the sigil and the quotes.
pub(super) fn spell(typed: &str, sigil: char, kind: NameKind, language: Language) -> Result<String, Refusal> {
    let name = typed.trim();
    let name = name.strip_prefix(sigil).unwrap_or(name);
    if name.is_empty() || name == "\"\"" {
        return refuse("The new name is empty.");
    }
    let is_number = name.bytes().all(|byte| byte.is_ascii_digit());
    let is_word = |punctuation: &str| {
        !name.starts_with(|c: char| c.is_ascii_digit())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || punctuation.contains(c))
    };
    let unquotable = |is_valid: bool, rule: &str| if is_valid { Ok(name.to_owned()) } else { refuse(rule) };
    match (language, kind) {
        (Language::Llvm, NameKind::Node | NameKind::AttributeGroup) => unquotable(
            is_number && names::number(name).is_some_and(|number| number < u32::MAX),
            "Metadata nodes and attribute groups have numbers, not names. Choose a number that is free.",
        ),
        (Language::Llvm, NameKind::NamedMetadata) => unquotable(
            is_word("-$._"),
            "A metadata name is letters, digits and `-$._`, and does not begin with a digit.",
        ),
        (Language::Llvm, _) if is_number && kind != NameKind::Comdat => {
            refuse(format!("LLVM gives numbers by position. Choose a name, or write \"{name}\" with its quotes."))
        }
        (Language::Llvm, _) if is_word("-$._") => Ok(name.to_owned()),
        (Language::Mlir, NameKind::Value | NameKind::Block) => unquotable(
            is_number || is_word("-$._"),
            "MLIR cannot quote this name. It is a number, or letters, digits and `-$._` with no digit first.",
        ),
        (Language::Mlir, NameKind::Alias | NameKind::Node) => unquotable(
            is_word("-$_"),
            "An alias is letters, digits and `-$_` with no digit first. A dot would make it a dialect's name.",
        ),
        (Language::Mlir, _) if is_word("$._") && !name.starts_with(['$', '.']) => Ok(name.to_owned()),
        _ => quote(name, language),
    }
}

/// How to refer to a symbol that is defined as `sym_name = "f"`.
pub(crate) fn symbol_reference(symbol: Defined) -> String {
    let plain = spell(&symbol.bare_name(), '@', NameKind::Global, Language::Mlir);
    let is_same = |plain: &String| symbol.spelling().trim_matches('"') == plain;
    format!("@{}", plain.ok().filter(is_same).as_deref().unwrap_or(symbol.spelling()))
}

fn quote(name: &str, language: Language) -> Result<String, Refusal> {
    let quoted = if is_string(name) { name.to_owned() } else { escaped(name) };
    if names::bare(&quoted, language).contains('\0') { refuse("A name cannot hold a null byte.") } else { Ok(quoted) }
}

/// Whether a text is one string whose escapes both languages read alike.
fn is_string(text: &str) -> bool {
    let inside = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let is_hex = |after: &str| after.len() >= 2 && after.bytes().take(2).all(|byte| byte.is_ascii_hexdigit());
    inside.is_some_and(|inside| !inside.contains('"'))
        && !text.contains(char::is_control)
        && text.replace("\\\\", "").split('\\').skip(1).all(is_hex)
}

fn escaped(name: &str) -> String {
    let mut quoted = String::from('"');
    for character in name.chars() {
        if character.is_ascii_control() || matches!(character, '"' | '\\') {
            let _ = write!(quoted, "\\{:02X}", character as u8);
        } else {
            quoted.push(character);
        }
    }
    quoted + "\""
}
