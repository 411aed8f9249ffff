//! The structs and classes that a C++ file defines, with the scopes round them. No macro is expanded.

#[derive(Debug, PartialEq)]
pub(super) struct Class {
    /// Outermost first, and its own name last. An anonymous namespace has an empty one.
    pub path: Vec<String>,
    pub line: u32,
}

pub(super) fn classes(text: &str) -> Vec<Class> {
    let tokens = tokens(text);
    let (mut found, mut scopes): (_, Vec<Vec<&str>>) = (Vec::new(), Vec::new());
    // What the next `{` opens.
    let mut opening = Vec::new();
    for (at, &(token, line)) in tokens.iter().enumerate() {
        let rest = || tokens[at + 1..].iter().map(|(token, _)| *token);
        match token {
            "namespace" => {
                opening = rest().take_while(|it| is_name(it) || *it == "::").filter(|it| *it != "::").collect();
                opening.extend(opening.is_empty().then_some(""));
            }
            "struct" | "class" if at == 0 || !matches!(tokens[at - 1].0, "enum" | "<" | ",") => {
                opening = defined_name(rest()).unwrap_or_default();
                let path = scopes.iter().flatten().chain(&opening).map(|name| name.to_string()).collect();
                found.extend((!opening.is_empty()).then_some(Class { path, line }));
            }
            "{" => scopes.push(std::mem::take(&mut opening)),
            "}" => _ = scopes.pop(),
            ";" => opening.clear(),
            _ => {}
        }
    }
    found
}

/// The name after `struct`, if bases or a body follow. Attributes and macros may stand before it.
fn defined_name<'a>(tokens: impl Iterator<Item = &'a str>) -> Option<Vec<&'a str>> {
    let (mut name, mut depth, mut is_qualified) = (Vec::new(), 0usize, false);
    for token in tokens.take(200) {
        match token {
            "<" | "(" | "[" => depth += 1,
            ">" | ")" | "]" => depth = depth.checked_sub(1)?,
            ";" => return None,
            _ if depth > 0 => {}
            ":" | "{" => return Some(name),
            "::" => is_qualified = true,
            "final" => {}
            _ if is_name(token) => {
                name.truncate(if std::mem::take(&mut is_qualified) { name.len() } else { 0 });
                name.push(token);
            }
            _ => return None,
        }
    }
    None
}

fn is_name(token: &str) -> bool {
    token.starts_with(|c: char| c.is_alphabetic() || c == '_')
}

/// Each with its line. Comments, literals and the preprocessor's lines are left out.
fn tokens(text: &str) -> Vec<(&str, u32)> {
    let (mut tokens, mut rest, mut line) = (Vec::new(), text, 1);
    while let Some(first) = rest.chars().next() {
        let through = |from: usize, end: &str| rest[from..].find(end).map_or(rest.len(), |at| from + at + end.len());
        let word = rest
            .find(|c: char| !c.is_alphanumeric() && c != '_' && (c != '\'' || !first.is_ascii_digit()))
            .unwrap_or(rest.len());
        let (length, is_token) = match first {
            '/' if rest.starts_with("//") => (through(0, "\n"), false),
            '/' if rest.starts_with("/*") => (through(2, "*/"), false),
            '#' => (unescaped(rest, &['\n']), false),
            '"' | '\'' => (unescaped(rest, &[first, '\n']), false),
            _ if rest[..word].ends_with('R') && rest[word..].starts_with('"') => {
                let delimiter = rest[word + 1..].split('(').next().unwrap_or_default();
                (through(word, &format!("){delimiter}\"")), false)
            }
            _ if word > 0 => (word, true),
            ':' if rest.starts_with("::") => (2, true),
            _ => (first.len_utf8(), !first.is_whitespace()),
        };
        tokens.extend(is_token.then_some((&rest[..length], line)));
        line += rest[..length].matches('\n').count() as u32;
        rest = &rest[length..];
    }
    tokens
}

/// The length up to and with the next of `ends` that no backslash stands before.
fn unescaped(text: &str, ends: &[char]) -> usize {
    let mut is_escaped = false;
    let is_end = |&(_, c): &(usize, char)| {
        let is_end = !is_escaped && ends.contains(&c);
        is_escaped = if c == '\r' { is_escaped } else { c == '\\' && !is_escaped };
        is_end
    };
    text.char_indices().skip(1).find(is_end).map_or(text.len(), |(at, _)| at + 1)
}

#[cfg(test)]
#[test]
fn definitions_are_found_with_their_scopes_and_nothing_else_is() {
    let text = r#"struct Later; // struct InComment {
#define MAKE(X) \
  struct X : Base {};
namespace my::opt { namespace {
template <class T, class U = int>
struct [[nodiscard]] Fold final : Base<T> {
  const char *s = "struct InString { \" {", *r = R"x(} )" })x"; char c = '}'; int n = 1'000;
  class EXPORT Inner { };
};
enum class Kind { A };
template <> struct Fold<A<B>>
    : Base { void f(struct Later *later) { } };
} }
struct my::Later : Base {};"#;
    let found: Vec<String> = classes(text).iter().map(|it| format!("{} {}", it.line, it.path.join("::"))).collect();
    assert_eq!(found, ["6 my::opt::::Fold", "8 my::opt::::Fold::Inner", "11 my::opt::::Fold", "14 my::Later"]);
}
