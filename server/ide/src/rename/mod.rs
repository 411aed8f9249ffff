//! Gives anything that has a name, or a number, another name.

mod clashes;
mod spelling;
#[cfg(test)]
mod tests;

use std::ops::Range;

use cyclens_db::{Control, ItemRef, Module, Snapshot};
use cyclens_edit::label_comments;
use cyclens_edit::numbers::Function;
use cyclens_edit::{Refusal, TextEdit, refuse, sorted};
use cyclens_ir::locals::Local;
use cyclens_ir::wording;
use cyclens_syntax::{Language, NameKind, Origin, Span, Tree, line_end, line_start, names, next_line};

use crate::navigation::comdats::implicit_comdat;
use crate::navigation::occurrences::Occurrence;
use crate::navigation::target::{Meaning, Target};
use spelling::spell;
pub(crate) use spelling::symbol_reference;

/// The name under the cursor, and the text to offer for editing.
pub fn prepare_rename(snapshot: &Snapshot, offset: usize) -> Result<(Range<usize>, String), Refusal> {
    let (target, old) = renamable(snapshot, offset)?;
    Ok((target.item.range(target.span), old.spelling[1..].to_owned()))
}

/// The edits, in the order of the text, that give the name under the cursor the one that the user typed.
pub fn rename(snapshot: &Snapshot, offset: usize, typed: &str, control: &Control) -> Result<Vec<TextEdit>, Refusal> {
    let (target, old) = renamable(snapshot, offset)?;
    let (module, language) = (target.module, snapshot.language);
    if typed == &old.spelling[1..] || typed == old.spelling {
        return Ok(Vec::new());
    }
    let name = spell(typed, old.sigil(), old.kind, language)?;
    let new = Spelled { spelling: format!("{}{name}", old.sigil()), ..old };
    if new.is_reserved(language) {
        return refuse("Names that begin with `llvm.` are LLVM's own. Choose another.");
    }
    let is_respelled = names::key(&new.spelling, new.kind, language) == names::key(&old.spelling, old.kind, language);
    let mut edits = replace_all(&target, &new.spelling, is_respelled, control)?;
    match &target.meaning {
        Meaning::Local { item, code, local } if language.numbers_locals() => {
            edits.extend(after_local(module, *item, &code.tree, *local, &name));
        }
        Meaning::Defined(global) if language.has_llvm_globals() && old.kind == NameKind::Global => {
            if let Some(number) = names::number(&old.spelling) {
                edits.extend(lower_globals_after(module, number));
            }
            // The two keep one name, as COFF requires and as the bare keyword says.
            if let Some((keyword, comdat)) = implicit_comdat(module, *global) {
                let comdat = Target { meaning: Meaning::Defined(module.definition(comdat)), ..target };
                let renamed = replace_all(&comdat, &format!("${name}"), is_respelled, control)?;
                edits.extend(renamed.into_iter().filter(|edit| edit.range != global.item.range(keyword)));
            }
        }
        _ => {}
    }
    Ok(sorted(edits))
}

/// A name as a use of it is written.
struct Spelled {
    spelling: String,
    kind: NameKind,
}

impl Spelled {
    fn sigil(&self) -> char {
        self.spelling.as_bytes()[0] as char
    }

    fn is_reserved(&self, language: Language) -> bool {
        language.has_llvm_globals()
            && matches!(self.kind, NameKind::Global | NameKind::NamedMetadata)
            && names::bare(&self.spelling, language).starts_with("llvm.")
    }
}

fn renamable(snapshot: &Snapshot, offset: usize) -> Result<(Target<'_>, Spelled), Refusal> {
    if snapshot.language.is_machine_level() {
        return refuse("Machine IR repeats names in its YAML and its operands, so nothing in it is renamed.");
    }
    let Some(target) = Target::at(snapshot, offset) else { return refuse("There is no name here to rename.") };
    let shown = wording::shortened(target.spelling());
    let (spelling, kind) = match &target.meaning {
        Meaning::Local { code, local, .. } => {
            let kind = if matches!(local, Local::Block(_)) { NameKind::Block } else { NameKind::Value };
            (local.reference(&code.tree), kind)
        }
        Meaning::Defined(it) if it.spelling().starts_with('"') => (Some(symbol_reference(*it)), NameKind::Global),
        Meaning::Defined(it) => (Some(it.spelling().to_owned()), it.definition.kind),
        Meaning::Node(_) => (target.definition().map(|_| target.spelling().to_owned()), NameKind::Node),
        Meaning::Undefined { .. } => (None, NameKind::Global),
    };
    let Some(spelling) = spelling else {
        return refuse(format!("{shown} is not defined here, so it cannot be renamed."));
    };
    if snapshot.language.has_llvm_globals() && spelling == "@\"\"" {
        return refuse(
            "LLVM numbers a global with an empty name, and its uses say that number. Write the number first.",
        );
    }
    let old = Spelled { spelling, kind };
    if old.is_reserved(snapshot.language) {
        return refuse(format!("LLVM knows {shown} by its name, so it cannot be renamed."));
    }
    Ok((target, old))
}

/// `is_respelled` says that `new` is the same name, written another way.
fn replace_all(target: &Target, new: &str, is_respelled: bool, control: &Control) -> Result<Vec<TextEdit>, Refusal> {
    let occurrences = target.occurrences(target.module.range(), control)?;
    if !is_respelled {
        clashes::check(target, &occurrences, new)?;
    }
    Ok(occurrences.iter().map(|found| replacement(target, found, new)).collect())
}

fn replacement(target: &Target, found: &Occurrence, new: &str) -> TextEdit {
    let (old, range, name) = (found.item.text_at(found.span), found.range(), &new[1..]);
    let is_label = found.is_definition && matches!(target.meaning, Meaning::Local { local: Local::Block(_), .. });
    let text = match &target.meaning {
        Meaning::Local { code, local, .. } if found.is_implicit => return first_name(found, &code.tree, *local, new),
        _ if found.is_implicit => format!("comdat({new})"),
        _ if is_label && target.module.snapshot.language.numbers_locals() => name.to_owned(),
        // `sym_name = "f"`.
        _ if old.starts_with('"') => format!("\"{}\"", name.trim_matches('"')),
        _ => new.to_owned(),
    };
    TextEdit { range, text }
}

/// Writes the name of an LLVM parameter, result or block that had none.
fn first_name(found: &Occurrence, tree: &Tree, local: Local, new: &str) -> TextEdit {
    let insert = |offset: usize, text| TextEdit { range: found.item.start + offset..found.item.start + offset, text };
    let start = local.start(tree) as usize;
    let line = line_start(&tree.text, start);
    match local.origin(tree) {
        Some(Origin::Parameter(_)) => insert(found.span.end as usize, format!(" {new}")),
        Some(_) => insert(start, format!("{new} = ")),
        None if tree.text[line..start].trim().is_empty() => {
            let line_break = &tree.text[line_end(&tree.text, 0)..next_line(&tree.text, 0)];
            insert(line, format!("{}:{line_break}", &new[1..]))
        }
        None => insert(start, format!("{}: ", &new[1..])),
    }
}

/// What else changes in an LLVM function: the numbers after a numbered local, and the comments that name a block.
fn after_local(module: Module, item: ItemRef, tree: &Tree, local: Local, name: &str) -> Vec<TextEdit> {
    let Some(op) = local.holder(tree) else { return Vec::new() };
    let mut edits = Function { module, item, tree, op }.close_gap(local);
    if let (Local::Block(_), Some(key)) = (local, local.key(tree)) {
        edits.extend(label_comments::edits(item, tree[op].span, &[(key, name.to_owned())].into_iter().collect()));
    }
    edits
}

/// Closes the gap that a numbered global leaves, which LLVM before 18 refuses. Numbered types may have gaps.
fn lower_globals_after(module: Module<'_>, freed: u32) -> impl Iterator<Item = TextEdit> {
    module.items().flat_map(move |item| {
        let summary = &item.get().summary;
        let definitions = summary.definitions.iter().map(|it| it.name);
        definitions.chain(summary.references.iter().map(|it| it.span)).filter_map(move |span: Span| {
            let number = names::number(item.text_at(span).strip_prefix('@')?).filter(|&number| number > freed)?;
            Some(TextEdit { range: item.range(span), text: format!("@{}", number - 1) })
        })
    })
}
