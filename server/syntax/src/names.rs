//! What a spelled name means: `@"a\62"`, `@"ab"` and `@ab` are one name.

use std::borrow::Cow;

use crate::language::Language;
use crate::model::NameKind;
pub use crate::model::key::Key;
use crate::model::types::Type;

/// A name with no sigil, quotes or escapes.
pub fn bare(spelling: &str, language: Language) -> Cow<'_, str> {
    match unquote(without_sigil(spelling), language) {
        Cow::Borrowed(bytes) => String::from_utf8_lossy(bytes),
        Cow::Owned(bytes) => String::from_utf8_lossy(&bytes).into_owned().into(),
    }
}

/// The N of `%N`, `@N` or the label `N:`. A quoted number is a name like any other.
#[inline]
pub fn number(spelling: &str) -> Option<u32> {
    let digits = without_sigil(spelling);
    let digit = |byte: u8| byte.is_ascii_digit().then(|| u32::from(byte - b'0'));
    let mut bytes = digits.bytes();
    let first = digit(bytes.next()?)?;
    bytes.try_fold(first, |number, byte| number.checked_mul(10)?.checked_add(digit(byte)?))
}

#[inline]
pub fn key(spelling: &str, kind: NameKind, language: Language) -> Key {
    let spelled = || match number(spelling) {
        Some(number) => number_key(number, kind),
        None => match without_sigil(spelling) {
            quoted if quoted.starts_with('"') => Key::of_bytes(&unquote(quoted, language), kind as u8),
            plain => Key::of_bytes(plain.as_bytes(), kind as u8),
        },
    };
    match (kind, language) {
        // `#a` and `!a` are different aliases, and `%01` is not `%1` in MLIR.
        (NameKind::Alias | NameKind::Value | NameKind::Block, Language::Mlir) => {
            Key::of_bytes(spelling.as_bytes(), kind as u8)
        }
        (NameKind::Type, _) => Type::shortened(spelled()),
        // The label `$a:` has no sigil to strip.
        (NameKind::Comdat, _) => Key::of_bytes(&unquote(spelling.get(1..).unwrap_or(""), language), kind as u8),
        _ => spelled(),
    }
}

#[inline]
pub(crate) fn number_key(number: u32, kind: NameKind) -> Key {
    Key::of_number(number, kind as u8)
}

#[inline]
fn without_sigil(spelling: &str) -> &str {
    match spelling.as_bytes().first() {
        Some(b'%' | b'@' | b'^' | b'#') => &spelling[1..],
        Some(b'!') => spelling[1..].trim_ascii_start(),
        _ => spelling,
    }
}

pub(crate) fn unquote(name: &str, language: Language) -> Cow<'_, [u8]> {
    let Some(quoted) = name.strip_prefix('"') else { return name.as_bytes().into() };
    let mut rest = quoted.strip_suffix('"').unwrap_or(quoted).as_bytes();
    if !rest.contains(&b'\\') {
        return rest.into();
    }
    let hex = |byte: u8| (byte as char).to_digit(16).map(|digit| digit as u8);
    let mut bytes = Vec::with_capacity(rest.len());
    while let [first, ..] = *rest {
        let (byte, length) = match (rest, language) {
            ([b'\\', b'\\', ..], _) => (b'\\', 2),
            ([b'\\', b'"', ..], Language::Mlir) => (b'"', 2),
            ([b'\\', b'n', ..], Language::Mlir) => (b'\n', 2),
            ([b'\\', b't', ..], Language::Mlir) => (b'\t', 2),
            (&[b'\\', high, low, ..], _) => hex(high).zip(hex(low)).map_or((first, 1), |(h, l)| (h * 16 + l, 3)),
            _ => (first, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
    bytes.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_name_share_a_key() {
        let global = |spelling| key(spelling, NameKind::Global, Language::Llvm);
        assert_eq!(global("@ab"), global(r#"@"a\62""#));
        assert_eq!(global("@7"), global("@07"));
        assert_ne!(global("@7"), global(r#"@"7""#));
        assert_eq!(bare(r#"@"caf\C3\A9 \\""#, Language::Llvm), "café \\");
    }

    #[test]
    fn names_of_any_length_or_kind_have_keys_of_their_own() {
        let names = (0..40).flat_map(|length| ["a", r"\00"].map(|unit| format!("@\"x{}\"", unit.repeat(length + 1))));
        let names: Vec<String> = names.chain(["@0", "@120", "@x", "@\"\""].map(String::from)).collect();
        let both = |name: &String| [NameKind::Global, NameKind::Type].map(|kind| key(name, kind, Language::Llvm));
        assert_eq!(names.iter().flat_map(both).collect::<foldhash::HashSet<_>>().len(), 2 * names.len());
    }
}
