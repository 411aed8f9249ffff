//! The place in the source behind a `!dbg` or a `loc`, with the calls that it was inlined through.

use cyclens_db::Module;
use cyclens_ir::{markdown, wording};
use cyclens_syntax::{Language, NameKind, Token, TokenKind, names, tokens};

/// These chains can be cycles, so every walk is bounded.
const MOST_FRAMES: usize = 16;
const MOST_STEPS: usize = 256;

/// The whole definition of `!N` or `#locN`, which ends with the line on which its brackets close.
pub(super) fn node_text(module: Module<'_>, number: u32) -> Option<&str> {
    let place = module.node(number)?;
    let text = &module.item_of(place).get().text[place.span.start as usize..];
    let (mut depth, mut end) = (0, 0);
    for token in tokens(text, if module.snapshot.language.has_llvm_globals() { Language::Llvm } else { Language::Mlir })
    {
        let is_next_node = text[token.span.end as usize..].starts_with(" = ");
        if end > 0 && token.starts_line() && (depth <= 0 || is_next_node) {
            break;
        }
        depth += nesting_change(token);
        end = token.span.end as usize;
    }
    Some(&text[..end])
}

/// A list of frames, innermost first, if `definition` is that of a location.
pub(super) fn source_location(module: Module, definition: &str) -> Option<String> {
    let frames = match module.snapshot.language {
        Language::Llvm | Language::Mir => llvm_frames(module, definition),
        Language::Mlir => mlir_frames(module, definition),
    };
    let mut lines = vec![format!("Source: {}", frames.first()?)];
    lines.extend(frames.iter().take(MOST_FRAMES).skip(1).map(|frame| format!("inlined at {frame}")));
    lines.extend((frames.len() > MOST_FRAMES).then(|| "and further".to_owned()));
    Some(lines.join("  \n"))
}

fn nesting_change(token: Token) -> i32 {
    match token.kind {
        TokenKind::OpenParen | TokenKind::OpenBrace | TokenKind::OpenSquare => 1,
        TokenKind::CloseParen | TokenKind::CloseBrace | TokenKind::CloseSquare => -1,
        _ => 0,
    }
}

/// The first token of a field of the node itself. `name` has its colon.
fn field<'a>(node: &'a str, name: &str) -> Option<&'a str> {
    let (mut tokens, mut depth) = (tokens(node, Language::Llvm), 0);
    tokens.find(|&token| {
        depth += nesting_change(token);
        depth == 1 && token.kind == TokenKind::Label && &node[token.span] == name
    })?;
    Some(&node[tokens.next()?.span])
}

fn llvm_frames<'a>(module: Module<'a>, node: &'a str) -> Vec<String> {
    let follow = |node: &'a str, name: &str| node_text(module, names::number(field(node, name)?)?);
    let string = |node: &str, name: &str| Some(names::bare(field(node, name)?, Language::Llvm).into_owned());
    let frame = |location: &'a str| {
        let scopes = || std::iter::successors(Some(location), |&scope| follow(scope, "scope:")).take(MOST_STEPS);
        let file = scopes().find_map(|scope| follow(scope, "file:")).and_then(|file| string(file, "filename:"));
        let function = scopes().find(|scope| scope.contains("!DISubprogram(")).and_then(|it| string(it, "name:"));
        let line = field(location, "line:").or(location.contains("!DILocation(").then_some("0"))?;
        let place = [file.as_deref(), Some(line), field(location, "column:")].into_iter().flatten();
        Some(describe(&place.collect::<Vec<_>>().join(":"), function.as_deref()))
    };
    let chain = std::iter::successors(Some(node), |&location| follow(location, "inlinedAt:"));
    chain.take(MOST_FRAMES + 1).map_while(frame).collect()
}

/// Expands aliases in place. `callsite(a at b)` begins a frame at its `at`; of a fused location, the first counts.
fn mlir_frames<'a>(module: Module<'a>, definition: &'a str) -> Vec<String> {
    let words = |definition: &'a str| {
        let value = definition.split_once('=').map(|(_, value)| value.trim_start());
        let location = value.filter(|value| value.starts_with("loc")).unwrap_or("");
        let words: Vec<&str> = tokens(location, Language::Mlir).take(MOST_STEPS).map(|it| &location[it.span]).collect();
        words.into_iter().rev()
    };
    let alias = |name: &str| match module.find(name, NameKind::Alias).map(|id| module.definition(id)) {
        Some(alias) => Some(alias.item.text_at(alias.definition.span)),
        None => node_text(module, names::number(name.strip_prefix("#loc")?)?),
    };
    let mut waiting: Vec<&str> = words(definition).collect();
    let (mut frames, mut wants_frame, mut function) = (Vec::new(), true, None);
    for _ in 0..MOST_STEPS * 4 {
        let Some(word) = waiting.pop() else { break };
        match waiting[..] {
            _ if word == "at" => (wants_frame, function) = (true, None),
            _ if word.starts_with('#') => waiting.extend(alias(word).into_iter().flat_map(words)),
            [.., "("] if word.starts_with('"') => function = Some(names::bare(word, Language::Mlir)),
            [.., column, colon, line, ":"] if word.starts_with('"') && wants_frame => {
                let column = if colon == ":" { format!(":{column}") } else { String::new() };
                let place = format!("{}:{line}{column}", names::bare(word, Language::Mlir));
                frames.push(describe(&place, function.as_deref()));
                wants_frame = false;
            }
            _ => {}
        }
    }
    frames
}

fn describe(place: &str, function: Option<&str>) -> String {
    const LONGEST_PATH: usize = 200;
    let place = markdown::code(&place[place.ceil_char_boundary(place.len().saturating_sub(LONGEST_PATH))..]);
    function.map_or(place.clone(), |name| format!("{place} in {}", markdown::code(&wording::shortened(name))))
}
