//! Text to tokens. Preprocessor directives are tokens too: the parser knows which macros are defined.

use memchr::{memchr2, memchr3, memmem};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub(crate) enum Kind {
    End, Invalid,
    Name, VariableName, Bang, Number, String, Code,
    /// With `#`, and for the first three the macro's name.
    Define, Ifdef, Ifndef, ElseDirective, Endif,
    Minus, Plus, OpenSquare, CloseSquare, OpenBrace, CloseBrace, OpenParen, CloseParen, Less, Greater,
    Colon, Semicolon, Comma, Dot, Ellipsis, Equal, Question, Paste,
    Assert, Bit, Bits, Class, CodeType, Dag, Def, Defm, Defset, Deftype, Defvar, Dump, Else, False, Field, Foreach,
    If, In, Include, Int, Let, List, Multiclass, StringType, Then, True,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub kind: Kind,
    pub start: usize,
    pub end: usize,
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

fn skip_while(text: &[u8], from: usize, test: impl Fn(u8) -> bool) -> usize {
    text[from..].iter().position(|&byte| !test(byte)).map_or(text.len(), |length| from + length)
}

/// The first token at or after an offset. It depends on no more than two bytes past its end.
pub(crate) fn token(source: &str, from: usize) -> Token {
    let text = source.as_bytes();
    let start = skip_trivia(text, from);
    let peek = |offset: usize| text.get(start + offset).copied().unwrap_or(0);
    let (kind, end) = match peek(0) {
        _ if start == text.len() => (Kind::End, start),
        b'a'..=b'z' | b'A'..=b'Z' | b'_' => {
            let end = skip_while(text, start, is_name_byte);
            (keyword(&source[start..end]), end)
        }
        b'0'..=b'9' => number(text, start),
        b'-' | b'+' if peek(1).is_ascii_digit() => {
            (Kind::Number, skip_while(text, start + 1, |it| it.is_ascii_digit()))
        }
        b'$' if is_name_byte(peek(1)) => (Kind::VariableName, skip_while(text, start + 1, is_name_byte)),
        b'!' => (Kind::Bang, skip_while(text, start + 1, |byte| byte.is_ascii_alphabetic())),
        b'"' => string(text, start),
        b'[' if peek(1) == b'{' => memmem::find(&text[start + 2..], b"}]")
            .map_or((Kind::Invalid, text.len()), |at| (Kind::Code, start + at + 4)),
        b'.' if peek(1) == b'.' && peek(2) == b'.' => (Kind::Ellipsis, start + 3),
        b'#' => directive(text, start).unwrap_or((Kind::Paste, start + 1)),
        byte => (punctuation(byte), source.ceil_char_boundary(start + 1)),
    };
    Token { kind, start, end }
}

/// The next directive, in text that a false test leaves out and that need not be made of tokens.
pub(crate) fn next_directive(source: &str, mut from: usize) -> Token {
    let text = source.as_bytes();
    while let Some(length) = memchr2(b'\n', b'\r', &text[from..]) {
        from = skip_trivia(text, from + length + 1);
        if let Some((kind, end)) = (text.get(from) == Some(&b'#')).then(|| directive(text, from)).flatten() {
            return Token { kind, start: from, end };
        }
    }
    Token { kind: Kind::End, start: text.len(), end: text.len() }
}

fn skip_trivia(text: &[u8], mut at: usize) -> usize {
    loop {
        at = match text[at..] {
            [b' ' | b'\t' | b'\n' | b'\r' | b'\x0c' | 0, ..] => at + 1,
            [0xEF, 0xBB, 0xBF, ..] => at + 3,
            [b'/', b'/', ..] => memchr2(b'\n', b'\r', &text[at..]).map_or(text.len(), |length| at + length),
            [b'/', b'*', ..] => comment_end(text, at + 2),
            _ => return at,
        }
    }
}

fn comment_end(text: &[u8], mut at: usize) -> usize {
    let mut depth = 1;
    while depth > 0 && at < text.len() {
        (depth, at) = match text[at..] {
            [b'*', b'/', ..] => (depth - 1, at + 2),
            [b'/', b'*', ..] => (depth + 1, at + 2),
            _ => (depth, at + 1),
        };
    }
    at
}

/// A name may begin with digits.
fn number(text: &[u8], start: usize) -> (Kind, usize) {
    let end = skip_while(text, start, |byte| byte.is_ascii_digit());
    match text[start..] {
        [b'0', b'x', digit, ..] if digit.is_ascii_hexdigit() => {
            (Kind::Number, skip_while(text, start + 2, |byte| byte.is_ascii_hexdigit()))
        }
        [b'0', b'b', b'0' | b'1', ..] => (Kind::Number, skip_while(text, start + 2, |byte| b"01".contains(&byte))),
        _ if text.get(end).copied().is_some_and(is_name_byte) => (Kind::Name, skip_while(text, end, is_name_byte)),
        _ => (Kind::Number, end),
    }
}

fn string(text: &[u8], start: usize) -> (Kind, usize) {
    let mut at = start + 1;
    while let Some(length) = memchr3(b'"', b'\\', b'\n', &text[at..]) {
        at += length;
        match text[at..] {
            [b'"', ..] => return (Kind::String, at + 1),
            [b'\\', b'"' | b'\\', ..] => at += 2,
            [b'\\', ..] => at += 1,
            _ => return (Kind::Invalid, at),
        }
    }
    (Kind::Invalid, text.len())
}

fn directive(text: &[u8], start: usize) -> Option<(Kind, usize)> {
    let end = skip_while(text, start + 1, is_name_byte);
    let kind = match &text[start + 1..end] {
        b"define" => Kind::Define,
        b"ifdef" => Kind::Ifdef,
        b"ifndef" => Kind::Ifndef,
        b"else" => Kind::ElseDirective,
        b"endif" => Kind::Endif,
        _ => return None,
    };
    let indent = text[..start].iter().rev().take_while(|byte| b" \t".contains(byte)).count();
    if !matches!(text[..start - indent], [] | [.., b'\n' | b'\r'] | [.., b'*', b'/'] | [0xEF, 0xBB, 0xBF]) {
        return None;
    }
    if matches!(kind, Kind::ElseDirective | Kind::Endif) {
        return Some((kind, end));
    }
    Some((kind, skip_while(text, skip_while(text, end, |byte| b" \t".contains(&byte)), is_name_byte)))
}

fn punctuation(byte: u8) -> Kind {
    match byte {
        b'-' => Kind::Minus,
        b'+' => Kind::Plus,
        b'[' => Kind::OpenSquare,
        b']' => Kind::CloseSquare,
        b'{' => Kind::OpenBrace,
        b'}' => Kind::CloseBrace,
        b'(' => Kind::OpenParen,
        b')' => Kind::CloseParen,
        b'<' => Kind::Less,
        b'>' => Kind::Greater,
        b':' => Kind::Colon,
        b';' => Kind::Semicolon,
        b',' => Kind::Comma,
        b'.' => Kind::Dot,
        b'=' => Kind::Equal,
        b'?' => Kind::Question,
        _ => Kind::Invalid,
    }
}

fn keyword(word: &str) -> Kind {
    match word {
        "assert" => Kind::Assert,
        "bit" => Kind::Bit,
        "bits" => Kind::Bits,
        "class" => Kind::Class,
        "code" => Kind::CodeType,
        "dag" => Kind::Dag,
        "def" => Kind::Def,
        "defm" => Kind::Defm,
        "defset" => Kind::Defset,
        "deftype" => Kind::Deftype,
        "defvar" => Kind::Defvar,
        "dump" => Kind::Dump,
        "else" => Kind::Else,
        "false" => Kind::False,
        "field" => Kind::Field,
        "foreach" => Kind::Foreach,
        "if" => Kind::If,
        "in" => Kind::In,
        "include" => Kind::Include,
        "int" => Kind::Int,
        "let" => Kind::Let,
        "list" => Kind::List,
        "multiclass" => Kind::Multiclass,
        "string" => Kind::StringType,
        "then" => Kind::Then,
        "true" => Kind::True,
        _ => Kind::Name,
    }
}

/// Appends what a string token stands for.
pub(crate) fn unescape(token: &str, to: &mut String) {
    let mut rest = &token[1..token.len() - 1];
    while let Some((before, after)) = rest.split_once('\\') {
        let mut characters = after.chars();
        to.push_str(before);
        to.extend(characters.next().map(|escaped| match escaped {
            'n' => '\n',
            't' => '\t',
            other => other,
        }));
        rest = characters.as_str();
    }
    to.push_str(rest);
}
