//! Gives every value a name of its own, so that any of them can go, move or become a parameter.

use cyclens_edit::changes::Change;
use cyclens_syntax::llvm::Function;
use cyclens_syntax::{NameKind, Origin, Role, Span, TokenKind, Tree, ValueId, names};
use foldhash::{HashMap, HashSet};

use crate::code::flow::inner_blocks;
use crate::code::is_llvm;
use crate::code::names::{irregular_values, pack_size};
use crate::module::Module;

/// The changes, to the whole text.
pub fn changes(module: &Module) -> Vec<Change> {
    let trees = || module.items.iter().map(|item| &item.tree);
    let taken: HashSet<&str> = trees()
        .flat_map(|tree| tree.names.iter().filter(|it| it.kind != NameKind::Node).map(|name| &tree[name.span]))
        .map(|name| name.trim_start_matches(['%', '@']).trim_end_matches(|c: char| c.is_ascii_digit() || c == '_'))
        .collect();
    // Once a module is renamed, only an entry block can come to need a name again.
    let free = |stem: &str| (1..).map(|count| stem.repeat(count)).find(|it| !taken.contains(&**it)).unwrap_or_default();
    let stems = Stems { value: free("v"), block: free("b"), global: free("g") };
    let mut changes = Vec::new();
    for item in &module.items {
        let own = if is_llvm(&item.tree) { llvm(&item.tree, &stems) } else { mlir(&item.tree, &stems.value) };
        changes.extend(own.into_iter().map(|(span, text)| (item.place(span), text)));
    }
    changes
}

/// What new names start with. No name of the module does.
struct Stems {
    value: String,
    block: String,
    global: String,
}

/// `%7` becomes `%v7`, and what has its number unwritten gets it written.
fn llvm(tree: &Tree, stems: &Stems) -> Vec<Change> {
    let (mut changes, mut values, mut blocks) = (Vec::new(), HashSet::default(), HashSet::default());
    let insertion = |at: u32, text: String| (Span { start: at, end: at }, text);
    for name in tree.names.iter().filter(|name| name.kind != NameKind::Node) {
        let Some(number) = names::number(&tree[name.span]) else { continue };
        let stem = match name.kind {
            _ if name.role == Role::Address => &stems.block,
            NameKind::Value => &stems.value,
            NameKind::Block => &stems.block,
            NameKind::Global => &stems.global,
            _ => continue,
        };
        changes.push((name.span, format!("{}{stem}{number}", tree[name.span].trim_end_matches(char::is_numeric))));
        values.extend(name.value());
        blocks.extend(name.block());
    }
    for block in inner_blocks(tree).filter(|block| blocks.contains(block) && tree[*block].label.is_none()) {
        let start = tree.text[..tree[block].span.start as usize].trim_end_matches([' ', '\t']).len();
        changes.extend(tree[block].number.map(|number| insertion(start as u32, format!("{}{number}:\n", stems.block))));
    }
    let headers = tree
        .symbols
        .iter()
        .filter(|it| it.is_defined && tree.has_code())
        .flat_map(|it| Function::read(&tree.text, it.header));
    let mut unnamed_parameters = headers.flat_map(|it| it.parameters).filter(|it| it.name.is_none());
    for value in tree.value_ids().filter(|&value| tree[value].name.is_none()) {
        let name = format!("%{}{}", stems.value, tree[value].number.unwrap_or(0));
        let change = match tree[value].origin {
            Origin::Result(op) => Some(insertion(tree[op].span.start, format!("{name} = "))),
            Origin::Parameter(op) if !tree[op].has_regions => None,
            _ => unnamed_parameters.next().map(|parameter| insertion(parameter.span.end, format!(" {name}"))),
        };
        changes.extend(change.filter(|_| values.contains(&value)));
    }
    changes
}

/// A second `%a` becomes `%v1`, and `%r:2` becomes `%v2_0, %v2_1`.
fn mlir(tree: &Tree, stem: &str) -> Vec<Change> {
    let numbered = irregular_values(tree).into_iter().zip(1..);
    let new: HashMap<ValueId, _> = numbered.map(|(it, n)| (it, (format!("%{stem}{n}"), pack_size(tree, it)))).collect();
    let mut changes = Vec::new();
    for name in &tree.names {
        let Some((new, pack)) = name.value().and_then(|value| new.get(&value)) else { continue };
        let mut next = tree.phrase(Span::new(name.span.end as usize, tree.text.len())).tokens();
        changes.push(match *pack {
            None => (name.span, new.clone()),
            Some(count) if name.is_definition() => {
                let each: Vec<String> = (0..count).map(|index| format!("{new}_{index}")).collect();
                (next.nth(1).map_or(name.span, |count| name.span.to(count.span)), each.join(", "))
            }
            Some(_) => match next.next().filter(|it| it.kind == TokenKind::Hash && it.span.start == name.span.end) {
                Some(index) => (name.span.to(index.span), format!("{new}_{}", &tree[index.span][1..])),
                None => (name.span, format!("{new}_0")),
            },
        });
    }
    changes
}
