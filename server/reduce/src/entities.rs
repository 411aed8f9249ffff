//! Cuts at the top level: functions, globals and modules, and with them all that only they name.

use std::collections::HashMap;
use std::ops::Range;

use cyclens_syntax::llvm::{Function, Global};
use cyclens_syntax::{NameKind, OpId, Span, Symbol, SymbolKind, mlir};

use crate::cuts::{Cuts, Edit};
use crate::form::Ir;
use crate::module::{Module, Placed};

struct Entity<'a> {
    item: &'a Placed,
    op: OpId,
    keep: Keep,
    /// The entities that it names, each with where it does.
    needs: Vec<(usize, u32)>,
    /// What it becomes if it is cut but still named: where its text ends then, and the edits.
    declaration: Option<(u32, Vec<Edit>)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Keep {
    Always,
    UnlessCut,
    IfNamed,
}

/// One cut: every function and global but the function of this name.
pub fn all_but<'a>(module: &'a Module, function: &str) -> Cuts<'a> {
    let entities = read(module, Keep::IfNamed);
    let is_it = |entity: &Entity| {
        let mut symbols = entity.item.tree.symbols.iter().filter(|it| it.op >= entity.op);
        let end = entity.item.tree[entity.op].end;
        symbols.any(|symbol| symbol.op < end && entity.item.tree.bare_name(symbol.name) == function)
    };
    let cut: Vec<bool> = entities.iter().map(|entity| entity.keep == Keep::UnlessCut && !is_it(entity)).collect();
    Cuts::new(1, move |_| edits(&entities, &cut))
}

/// One cut: the declarations, types, aliases and metadata that nothing names.
pub fn unnamed(module: &Module) -> Cuts<'_> {
    let entities = read(module, Keep::IfNamed);
    Cuts::new(1, move |_| edits(&entities, &vec![false; entities.len()]))
}

/// A cut for each function, global, and op with no name.
pub fn definitions(module: &Module) -> Cuts<'_> {
    each(read(module, Keep::IfNamed))
}

/// A cut for each entity of any kind, for a fault that needs one that nothing names.
pub fn everything(module: &Module) -> Cuts<'_> {
    let has_unnamed = !(unnamed(module).edits)(&[true]).is_empty();
    each(if has_unnamed { read(module, Keep::UnlessCut) } else { Vec::new() })
}

fn each(entities: Vec<Entity<'_>>) -> Cuts<'_> {
    let roots: Vec<usize> = (0..entities.len()).filter(|&index| entities[index].keep == Keep::UnlessCut).collect();
    Cuts::new(roots.len(), move |chosen| {
        let mut cut = vec![false; entities.len()];
        roots.iter().zip(chosen).for_each(|(&root, &is_chosen)| cut[root] = is_chosen);
        edits(&entities, &cut)
    })
}

/// A cut for the braces of each MLIR module, which leaves what it holds.
pub fn module_braces(module: &Module) -> Cuts<'_> {
    let (mut open, mut cuts): (Vec<Range<usize>>, _) = Default::default();
    let cuts_of = |cuts: &mut Vec<Vec<Edit>>, pair: [Range<usize>; 2]| cuts.push(pair.map(Edit::delete).into());
    for item in &module.items {
        for brace in &item.tree.module_braces {
            match brace.opens {
                Some(header) => open.push(item.range(header)),
                None => open.pop().into_iter().for_each(|header| cuts_of(&mut cuts, [header, item.range(brace.span)])),
            }
        }
    }
    Cuts::independent(cuts)
}

fn edits(entities: &[Entity], cut: &[bool]) -> Vec<Edit> {
    let mut stays: Vec<bool> = entities.iter().zip(cut).map(|(it, cut)| it.keep != Keep::IfNamed && !cut).collect();
    let mut pending: Vec<usize> = (0..entities.len()).filter(|&index| stays[index]).collect();
    let mut edits = Vec::new();
    while let Some(index) = pending.pop() {
        let declaration = entities[index].declaration.as_ref().filter(|_| cut[index]);
        edits.extend(declaration.into_iter().flat_map(|(_, edits)| edits).cloned());
        for &(needed, at) in &entities[index].needs {
            if declaration.is_none_or(|(end, _)| at < *end) && !std::mem::replace(&mut stays[needed], true) {
                pending.push(needed);
            }
        }
    }
    let gone = entities.iter().zip(stays).filter(|(_, stays)| !stays);
    edits.extend(gone.map(|(entity, _)| entity.item.delete(entity.item.tree[entity.op].span)));
    edits
}

/// `declarations` is how to keep what only describes or declares.
fn read(module: &Module, declarations: Keep) -> Vec<Entity<'_>> {
    let (mut entities, mut uses) = (Vec::new(), Vec::new());
    let mut defined: HashMap<_, Vec<usize>> = HashMap::new();
    for item @ Placed { tree, .. } in &module.items {
        for op in tree.op_ids().filter(|&op| tree.parent_op(op).is_none()) {
            let span = tree[op].span;
            let names = tree[op].names.start.index()..tree.names.partition_point(|name| name.span.start < span.end);
            let own = tree.name_ids().skip(names.start).take(names.len());
            let mut kind = None;
            for id in own.filter(|&id| !matches!(tree[id].kind, NameKind::Value | NameKind::Block)) {
                let key = (tree[id].kind, tree.bare_name(id));
                if tree[id].is_definition() {
                    kind.get_or_insert(key.0);
                    defined.entry(key).or_default().push(entities.len());
                } else {
                    uses.push((entities.len(), key, tree[id].span.start));
                }
            }
            let symbol = tree.symbol_of(op).map(|symbol| &tree[symbol]);
            // A function's bare `comdat` means the one of its own name.
            uses.extend(symbol.map(|it| (entities.len(), (NameKind::Comdat, tree.bare_name(it.name)), it.header.end)));
            let is_brace =
                tree.module_braces.iter().any(|brace| span.covers(brace.span) || brace.span.end == span.start);
            let keep = match (symbol, kind) {
                _ if is_brace || module.ir == Ir::Llvm && tree[span].starts_with("target ") => Keep::Always,
                (_, Some(NameKind::Global)) if symbol.is_some_and(|it| is_declaration(module.ir, it)) => declarations,
                (_, None | Some(NameKind::Global | NameKind::NamedMetadata)) => Keep::UnlessCut,
                _ => declarations,
            };
            let declaration = symbol.filter(|it| it.is_defined).and_then(|it| declare(module.ir, item, it));
            entities.push(Entity { item, op, keep, needs: Vec::new(), declaration });
        }
    }
    for (user, key, at) in uses {
        // Names that many modules of one file share would make this quadratic; the nearest few will do.
        let all = defined.get(&key).map_or(&[][..], Vec::as_slice);
        let middle = all.partition_point(|&index| index < user);
        entities[user]
            .needs
            .extend(all[middle.saturating_sub(4)..all.len().min(middle + 4)].iter().map(|&it| (it, at)));
    }
    entities
}

fn is_declaration(ir: Ir, symbol: &Symbol) -> bool {
    // Only its dialect knows what any other MLIR op with no body is for.
    !symbol.is_defined && (ir == Ir::Llvm || symbol.kind == SymbolKind::Function)
}

fn declare(ir: Ir, item: &Placed, symbol: &Symbol) -> Option<(u32, Vec<Edit>)> {
    let (tree, whole) = (&item.tree, item.tree[symbol.op].span);
    let (end, head) = match (ir, symbol.kind) {
        (Ir::Llvm, SymbolKind::Function) => {
            let function = Function::read(&tree.text, symbol.header).ok()?;
            let keywords = function.keyword.to(function.linkage.unwrap_or(function.keyword));
            (function.attributes.end, item.replace(keywords, "declare"))
        }
        (Ir::Llvm, SymbolKind::Variable) => {
            let global = Global::read(&tree.text, symbol.header).ok()?;
            let keywords =
                Span { start: global.name.end, end: global.linkage.map_or(global.prefix.start, |it| it.end) };
            let after = if global.linkage.is_some() { "" } else { " " };
            (global.value_type.span.end, item.replace(keywords, format!(" = external{after}")))
        }
        (Ir::Mlir, SymbolKind::Function) if tree.op_name(symbol.op) == "func.func" => {
            mlir::Operation::new(tree, symbol.op).signature().filter(|_| !tree[whole].starts_with('"'))?;
            let visibility = Span { start: tree[symbol.op].name.end, end: tree[symbol.name].span.start };
            (symbol.header.end, item.replace(visibility, " private "))
        }
        _ => return None,
    };
    Some((end, vec![head, item.delete(Span { start: end, ..whole })]))
}
