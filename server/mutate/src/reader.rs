//! Reads the generic form as MLIR prints it: one op, label or brace to a line, and no aliases.

use cyclens_syntax::{Language, Phrase, Piece, Pieces, TokenKind};

use crate::op::{Block, Op, Text, Value};

/// A seed that nests deeper is left out.
const DEEPEST: usize = 32;

/// The ops of a module's body. None if the text is not in that form.
pub fn read(text: &str) -> Option<Vec<Op>> {
    let (mut top, mut open): (Vec<Op>, Vec<Op>) = (Vec::new(), Vec::new());
    let lines = text.lines().map(str::trim).take_while(|line| !line.starts_with("{-#"));
    for line in lines.filter(|line| !line.is_empty() && !line.starts_with("//")) {
        let mut op = if line == "}, {" {
            open.last_mut()?.regions.push(Vec::new());
            continue;
        } else if line.starts_with('^') {
            open.last_mut()?.regions.last_mut()?.push(block(line)?);
            continue;
        } else if let Some(rest) = line.strip_prefix("})") {
            let mut op = open.pop()?;
            read_end(&mut op, pieces(rest))?;
            op
        } else if let Some(start) = line.strip_suffix(" ({") {
            let op = Op { regions: vec![Vec::new()], ..read_start(&mut pieces(start))? };
            (open.len() < DEEPEST).then(|| open.push(op))?;
            continue;
        } else {
            let mut pieces = pieces(line);
            let mut op = read_start(&mut pieces)?;
            read_end(&mut op, pieces)?;
            op
        };
        match open.last_mut().and_then(|parent| parent.regions.last_mut()) {
            Some(region) if region.is_empty() => region.push(Block { ops: vec![op], ..Block::default() }),
            Some(region) => region.last_mut()?.ops.push(op),
            None if &*op.name == "builtin.module" => top.extend(op.regions.drain(..).flatten().flat_map(|it| it.ops)),
            None => top.push(op),
        }
    }
    open.is_empty().then_some(top)
}

fn pieces(text: &str) -> Pieces<'_> {
    Phrase::whole(text, Language::Mlir).pieces()
}

/// `%3#1` becomes `v3_1`: a name that can be defined on its own, and be given a suffix.
fn value(name: &str, ty: &str) -> Value {
    Value { name: format!("v{}", name.trim_start_matches('%').replace('#', "_")).into(), ty: ty.into() }
}

fn block(line: &str) -> Option<Block> {
    let mut pieces = pieces(line);
    let label = Some(pieces.eat(TokenKind::Caret)?.as_str().into());
    let arguments = pieces.eat(TokenKind::OpenParen).into_iter().flat_map(|list| list.inside().list());
    let argument = |it: Phrase| it.split_once(TokenKind::Colon).map(|(name, ty)| value(name.as_str(), ty.as_str()));
    Some(Block { label, arguments: arguments.map(argument).collect::<Option<_>>()?, ops: Vec::new() })
}

/// All that stands before the regions. The values get their types from [`read_end`].
fn read_start(pieces: &mut Pieces) -> Option<Op> {
    let mut results = Vec::new();
    while let Some(name) = pieces.eat(TokenKind::Percent) {
        match pieces.eat(TokenKind::Colon) {
            Some(_) => {
                let count: u16 = pieces.next()?.as_str().parse().ok()?;
                results.extend((0..count).map(|index| value(&format!("{}#{index}", name.as_str()), "")));
            }
            None => results.push(value(name.as_str(), "")),
        }
        pieces.next();
    }
    let name = pieces.eat(TokenKind::String)?.as_str().trim_matches('"');
    let operands = pieces.eat(TokenKind::OpenParen)?.inside().list().map(|it| value(it.as_str(), "")).collect();
    let successors = pieces.eat(TokenKind::OpenSquare).into_iter().flat_map(|list| list.inside().list());
    let successors = successors.map(|label| label.as_str().into()).collect();
    Some(Op { results, operands, successors, properties: text(pieces.eat(TokenKind::Less)), ..Op::named(name) })
}

fn read_end(op: &mut Op, mut pieces: Pieces) -> Option<()> {
    op.attributes = text(pieces.eat(TokenKind::OpenBrace));
    pieces.eat(TokenKind::Colon)?;
    give_types(&mut op.operands, pieces.eat(TokenKind::OpenParen)?.inside())?;
    pieces.eat(TokenKind::Arrow)?;
    let list = pieces.eat(TokenKind::OpenParen).map(Piece::inside);
    give_types(&mut op.results, list.unwrap_or_else(|| pieces.take_until(|piece| piece.is_word("loc"))))
}

fn give_types(values: &mut [Value], list: Phrase) -> Option<()> {
    let mut types = list.list();
    for value in values {
        value.ty = types.next()?.as_str().into();
    }
    types.next().is_none().then_some(())
}

fn text(piece: Option<Piece>) -> Text {
    piece.map_or("", Piece::as_str).into()
}
