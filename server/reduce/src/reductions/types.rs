//! Types become simpler.

use std::collections::BTreeMap;

use cyclens_edit::changes::Change;
use cyclens_syntax::llvm::{Global, OperandKind, TypeDefinition, TypeKind, WrittenType};
use cyclens_syntax::{NameKind, Opcode, Phrase, Span, SymbolKind, Tree};

use crate::form::Form;
use crate::module::Module;
use crate::parts::Parts;

/// LLVM's structs and arrays become `i8` where they only give a size or an offset.
pub fn aggregates(module: &Module) -> Parts<'_> {
    Parts::of_replacements(module, |tree| {
        let mut sized = sized_at_top_level(tree);
        let mut offsets = Vec::new();
        for it in tree.op_ids().filter_map(|op| tree.instruction(op)).filter(|it| is_aggregate(it.written_type())) {
            match (it.opcode, it.operands) {
                (Opcode::Alloca, _) => sized.push(it.written_type()),
                (Opcode::GetElementPtr, [base, indices @ .., last]) => {
                    let index = indices.iter().find(|index| index.kind == OperandKind::Local).unwrap_or(last);
                    let text = format!("i8, {}, {}", &tree[base.typed_span()], &tree[index.typed_span()]);
                    offsets.push((it.written_type().span.to(last.span), text));
                }
                _ => {}
            }
        }
        offsets.extend(sized.into_iter().filter(|&ty| is_aggregate(ty)).map(|ty| (ty.span, "i8".to_owned())));
        offsets
    })
}

fn is_aggregate(ty: WrittenType) -> bool {
    matches!(ty.id.kind(), TypeKind::Array | TypeKind::Struct | TypeKind::Named)
}

/// The types of declared variables, and the fields of named structs.
fn sized_at_top_level(tree: &Tree) -> Vec<WrittenType> {
    let mut types = Vec::new();
    for symbol in &tree.symbols {
        if symbol.kind == SymbolKind::Variable && !symbol.is_defined {
            types.extend(Global::read(&tree.text, symbol.header).map(|global| global.value_type));
        } else if tree[symbol.name].kind == NameKind::Type {
            let body = TypeDefinition::read(&tree.text, symbol.header).ok().and_then(|it| it.body?.shape(&tree.text));
            types.extend(body.iter().flat_map(|shape| shape.parts()));
        }
    }
    types
}

/// The text of `4x8x` in `tensor<4x8xf32>`, or of `4 x ` in `<4 x i32>` and `[4 x i8]`.
fn dimensions(text: &str) -> impl Iterator<Item = Span> {
    text.match_indices(['<', '[']).filter_map(|(at, _)| {
        let run = text[at + 1..].split(|c: char| !c.is_ascii_digit() && !matches!(c, '?' | 'x' | ' ')).next()?;
        let end = run.rfind('x').filter(|_| run.starts_with(|c: char| c.is_ascii_digit() || c == '?'))?;
        Some(Span::new(at + 1, at + 1 + end + 1))
    })
}

/// Wherever it is written, a vector or a tensor becomes its element, or loses its layout.
pub fn shapes(module: &Module) -> Parts<'_> {
    let Form::Ir(ir) = module.form else { return Parts::of_changes(Vec::new()) };
    let (text, mut kinds) = (&*module.text, BTreeMap::<(bool, &str), Vec<Change>>::new());
    let whole = Phrase::whole(text, ir.language());
    for shape in dimensions(text).filter(|shape| text[..shape.start as usize].ends_with('<')) {
        let Some(brackets) = whole.after(shape.start - 1).pieces().next().filter(|it| it.is_closed) else { continue };
        let name = text[..brackets.span.start as usize].trim_end_matches(|c: char| c.is_ascii_alphabetic());
        let ty = Span { start: name.len() as u32, ..brackets.span };
        let Some(element) = brackets.inside().after(shape.end).list().next() else { continue };
        if matches!(&text[name.len()..brackets.span.start as usize], "" | "vector" | "tensor") {
            kinds.entry((true, element.as_str())).or_default().push((ty, element.as_str().to_owned()));
        }
        let layout = Span { start: element.span.end, end: brackets.span.end - 1 };
        if !text[layout].trim().is_empty() {
            kinds.entry((false, &text[layout])).or_default().push((layout, String::new()));
        }
    }
    Parts::of_changes(kinds.into_values().collect())
}

/// Wherever it is a dimension, a long length becomes 2.
pub fn lengths(module: &Module) -> Parts<'_> {
    let mut lengths = BTreeMap::<&str, Vec<Change>>::new();
    for shape in dimensions(&module.text) {
        let mut start = shape.start as usize;
        for length in module.text[shape].split(['x', ' ']) {
            if length.len() > 1 {
                lengths.entry(length).or_default().push((Span::new(start, start + length.len()), "2".to_owned()));
            }
            start += length.len() + 1;
        }
    }
    Parts::of_changes(lengths.into_values().collect())
}
