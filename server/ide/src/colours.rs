//! Semantic tokens: the lexer's tokens, with each name coloured by what it means.

use std::ops::Range;

use cyclens_db::query::ItemQuery;
use cyclens_db::{Cancelled, Control, ItemRef, Snapshot};
use cyclens_ir::code::Code;
use cyclens_syntax::llvm::is_type_word;
use cyclens_syntax::{
    Name, NameKind, Origin, Phrase, Span, SymbolKind, Token, TokenKind, Tree, line_end, line_start, next_line,
};

/// How much text one answer covers. More would stall the editor after every edit.
const LONGEST_RANGE: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colour {
    Comment,
    Keyword,
    String,
    Number,
    Type,
    Function,
    Global,
    Value,
    Parameter,
    Label,
    /// The name of a field or an attribute.
    Property,
    /// Metadata, an attribute group or alias, or a comdat.
    Annotation,
    Module,
}

/// It never spans lines.
#[derive(Clone, Debug, PartialEq)]
pub struct Coloured {
    pub range: Range<usize>,
    pub colour: Colour,
    pub is_definition: bool,
}

/// As an item keeps it. Whether a global is a function depends on other items, so that is not in it.
#[derive(Clone, Copy)]
struct ColouredSpan {
    span: Span,
    colour: Colour,
    is_definition: bool,
}

/// Kept, since an editor that asks for all of the text asks again after every edit.
struct AllColours;

impl ItemQuery for AllColours {
    type Output = Box<[ColouredSpan]>;

    fn compute(Code { tree, .. }: &Code) -> Box<[ColouredSpan]> {
        colour_lines(tree, Span::new(0, tree.text.len())).into()
    }
}

/// The tokens that overlap a range, in the order of the text.
pub fn colours(snapshot: &Snapshot, range: Range<usize>, control: &Control) -> Result<Vec<Coloured>, Cancelled> {
    let range = range.start..range.end.min(range.start.saturating_add(LONGEST_RANGE));
    let mut coloured = Vec::new();
    for item in snapshot.items_in(range.clone()) {
        control.check()?;
        let wanted = Span { start: item.offset(range.start), end: item.offset(range.end) };
        let part;
        let spans = match wanted.range().len() {
            0 => continue,
            length if length == item.text.len() => &item.query::<AllColours>()[..],
            _ => {
                part = colour_lines(&item.code().tree, wanted);
                &part[..]
            }
        };
        coloured.extend(spans.iter().map(|&ColouredSpan { span, colour, is_definition }| Coloured {
            range: item.range(span),
            colour: if colour == Colour::Global { global_colour(item, span) } else { colour },
            is_definition,
        }));
    }
    Ok(coloured)
}

fn global_colour(item: ItemRef, span: Span) -> Colour {
    let (module, summary) = (item.snapshot.module_of(item), &item.summary);
    let (definition, is_callee) = match summary.references.binary_search_by_key(&span, |it| it.span) {
        Ok(index) => (
            module.resolve(item, index).map(|id| module.definition(id).definition),
            summary.references[index].role == cyclens_syntax::Role::Callee,
        ),
        Err(_) => {
            let index = summary.definitions.partition_point(|it| it.kind != NameKind::Value && it.name < span);
            (summary.definitions.get(index).filter(|it| it.name == span), false)
        }
    };
    match definition.map(|it| it.symbol_kind) {
        Some(SymbolKind::Module) => Colour::Module,
        Some(SymbolKind::Function | SymbolKind::IFunc) => Colour::Function,
        _ if is_callee => Colour::Function,
        _ => Colour::Global,
    }
}

fn colour_lines(tree: &Tree, wanted: Span) -> Vec<ColouredSpan> {
    let text = &*tree.text;
    let start = line_start(text, wanted.start as usize) as u32;
    let mut names = tree.names[tree.names.partition_point(|name| name.span.start < start)..].iter().peekable();
    let mut ops = tree.ops[tree.ops.partition_point(|op| op.span.start < start)..].iter().peekable();
    let mut spans: Vec<ColouredSpan> = Vec::new();
    for token in Phrase::whole(text, tree.language).after(start).tokens_and_comments() {
        if token.span.start >= wanted.end {
            break;
        }
        // The name of a machine function is not quoted, and may be several tokens.
        if spans.last().is_some_and(|last| token.span.start < last.span.end) {
            continue;
        }
        while names.next_if(|name| name.span.start < token.span.start).is_some() {}
        while ops.next_if(|op| op.name.start < token.span.start).is_some() {}
        let name = names.next_if(|name| name.span.start == token.span.start);
        let is_op_name = ops.peek().is_some_and(|op| !op.name.is_empty() && token.span.covers(op.name));
        let (span, colour) = match name {
            Some(name) => (name.span, Some(name_colour(tree, name))),
            None if is_op_name => (token.span, Some(Colour::Keyword)),
            None => (token.span, token_colour(tree, token)),
        };
        let Some(colour) = colour else { continue };
        let (is_definition, written) = (name.is_some_and(Name::is_definition), &text[span]);
        let lines = std::iter::successors(Some(0), |&at| Some(next_line(written, at)).filter(|&it| it < written.len()));
        let pieces = lines.map(|at| Span::new(span.start as usize + at, span.start as usize + line_end(written, at)));
        let shown = pieces.filter(|piece| !piece.is_empty() && wanted.start < piece.end && piece.start < wanted.end);
        spans.extend(shown.map(|span| ColouredSpan { span, colour, is_definition }));
    }
    spans
}

fn name_colour(tree: &Tree, name: &Name) -> Colour {
    match name.kind {
        NameKind::Value => match name.value().map(|value| tree[value].origin) {
            Some(Origin::Parameter(_) | Origin::Argument(_)) => Colour::Parameter,
            _ => Colour::Value,
        },
        NameKind::Block => Colour::Label,
        NameKind::Global => Colour::Global,
        NameKind::Type => Colour::Type,
        NameKind::Alias if tree[name.span].starts_with('!') => Colour::Type,
        _ => Colour::Annotation,
    }
}

fn token_colour(tree: &Tree, token: Token) -> Option<Colour> {
    let (word, knows_words) = (&tree[token.span], !tree.language.has_dialects());
    Some(match token.kind {
        TokenKind::Comment | TokenKind::Boundary | TokenKind::Trailer => Colour::Comment,
        TokenKind::String | TokenKind::Unterminated => Colour::String,
        TokenKind::Number => Colour::Number,
        TokenKind::Label => Colour::Property,
        TokenKind::Percent => Colour::Value,
        TokenKind::At => Colour::Global,
        TokenKind::Dollar if tree.language.is_machine_level() => Colour::Parameter,
        // Flags, register classes and YAML keys, which a grammar tells apart better.
        TokenKind::Word if tree.language.is_machine_level() => return None,
        TokenKind::Bang if !knows_words => Colour::Type,
        TokenKind::Bang | TokenKind::Hash | TokenKind::Dollar | TokenKind::Caret => Colour::Annotation,
        TokenKind::Word if knows_words && (is_type_word(word) || matches!(word, "void" | "label" | "metadata")) => {
            Colour::Type
        }
        TokenKind::Word if knows_words => Colour::Keyword,
        // The `x` of `?x?xf32` joins the sizes of a shape.
        TokenKind::Word if word == "x" || is_mlir_type(word.strip_prefix('x').unwrap_or(word)) => Colour::Type,
        TokenKind::Word if tree.text[token.span.end as usize..].starts_with(" =") => Colour::Property,
        TokenKind::Word => Colour::Keyword,
        _ => return None,
    })
}

fn is_mlir_type(word: &str) -> bool {
    let width = ["i", "si", "ui", "f", "bf", "tf"].iter().filter_map(|kind| word.strip_prefix(kind));
    width.into_iter().any(|width| width.starts_with(|c: char| c.is_ascii_digit()))
        || matches!(word, "index" | "none" | "memref" | "tensor" | "vector" | "complex" | "tuple")
}
