//! Offers the defined names that are closest to an undefined one.

use cyclens_edit::TextEdit;
use cyclens_ir::wording;
use cyclens_syntax::{Name, NameKind, OpId, Opcode, Origin, RegionId, Role, Tree, Value, names};
use foldhash::HashSet;

use crate::fix::{Fix, Site};

const MOST_OFFERED: usize = 3;
const MOST_TYPOS: usize = 3;

pub(crate) fn offer<'a>(site: &Site<'a>) -> Vec<Fix<'a>> {
    let tree = &site.code.tree;
    let Some(name) = tree.name_at(site.span.start).map(|name| &tree[name]) else { return Vec::new() };
    let written = &tree[name.span];
    // One number is as like another as any.
    if names::number(written).is_some() || name.kind == NameKind::Node {
        return Vec::new();
    }
    let typed = names::bare(written, tree.language);
    let close = |spelling: &str| {
        let is_same_sort = name.kind != NameKind::Alias || spelling.get(..1) == written.get(..1);
        typos(&typed, &names::bare(spelling, tree.language)).filter(|_| is_same_sort && spelling != written)
    };
    let module = site.item.snapshot.module_of(site.item);
    let defined = module.definitions().filter(|it| it.definition.kind == name.kind);
    // Ranked by typos, then by distance in the text.
    let mut found: Vec<(usize, usize, String)> =
        defined.filter_map(|it| Some((close(it.spelling())?, 0, it.spelling().to_owned()))).collect();
    found.extend(locals(tree, name).into_iter().filter_map(|local| {
        let spelling = &tree[local.span];
        let sigil = if local.kind == NameKind::Block && !tree.language.has_dialects() { "%" } else { "" };
        Some((close(spelling)?, local.span.start.abs_diff(name.span.start) as usize, format!("{sigil}{spelling}")))
    }));
    found.sort();
    let mut seen = HashSet::default();
    found.retain(|(_, _, spelling)| seen.insert(spelling.clone()));
    let is_clear = found.get(1).is_none_or(|second| found[0].0 < second.0);
    let best = found.into_iter().map(|(_, _, spelling)| spelling).take(MOST_OFFERED);
    let fix = |(rank, text): (usize, String)| {
        let title = format!("Change {} to {}", wording::shortened(written), wording::shortened(&text));
        Fix {
            is_preferred: rank == 0 && is_clear,
            ..site.edit(title, TextEdit { range: site.item.range(name.span), text })
        }
    };
    best.enumerate().map(fix).collect()
}

/// The definitions of the blocks or values that could stand where a name does.
fn locals<'a>(tree: &'a Tree, name: &Name) -> Vec<&'a Name> {
    match name.kind {
        NameKind::Block => {
            let first = usize::from(name.role == Role::Successor);
            let blocks = tree.blocks_of(tree.region_of(name.op)).iter().skip(first);
            blocks.filter_map(|&block| Some(&tree[tree[block].label?])).collect()
        }
        NameKind::Value => {
            let ops: HashSet<OpId> = tree.ancestors(name.op).collect();
            let regions: HashSet<RegionId> = ops.iter().map(|&op| tree.region_of(op)).collect();
            let is_visible = |value: &&Value| match value.origin {
                Origin::Result(op) if ops.contains(&op) => tree[op].opcode == Opcode::Phi,
                Origin::Result(op) => regions.contains(&tree.region_of(op)),
                Origin::Argument(block) => regions.contains(&tree[block].region),
                Origin::Parameter(op) => ops.contains(&op),
            };
            tree.values.iter().filter(is_visible).filter_map(|value| Some(&tree[value.name?])).collect()
        }
        _ => Vec::new(),
    }
}

/// How many slips of the hand lie between two names, if they are few for their length. Case alone counts as none.
fn typos(typed: &str, defined: &str) -> Option<usize> {
    const LONGEST_DIFFERENCE: usize = 64;
    if typed.len().abs_diff(defined.len()) > MOST_TYPOS {
        return None;
    }
    if typed.eq_ignore_ascii_case(defined) {
        return Some(0);
    }
    // Mangled names are long and share most of their text, which need not be compared.
    let (a, b) = (typed.as_bytes(), defined.as_bytes());
    let prefix = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    let suffix = a[prefix..].iter().rev().zip(b[prefix..].iter().rev()).take_while(|(a, b)| a == b).count();
    let middle = |name: &[u8]| String::from_utf8_lossy(&name[prefix..name.len() - suffix]).into_owned();
    let distance =
        (a.len() - prefix - suffix <= LONGEST_DIFFERENCE).then(|| strsim::osa_distance(&middle(a), &middle(b)))?;
    let longer = a.len().max(b.len());
    (distance <= (longer / 3).clamp(1, MOST_TYPOS) && distance < longer).then_some(distance)
}

#[cfg(test)]
mod tests {
    use crate::testing::fixes::{check, not_offered, titles};

    #[test]
    fn a_misspelt_name_gets_the_closest_of_its_kind() {
        check(
            "Change %lopo to %loop",
            "
 define void @f(i32 %lope) {
-  br label %lopo
+  br label %loop
 loop:
   ret void
 }",
        );
        let text =
            "declare void @print()\ndeclare void @prints()\ndefine void @f() {\n  call void @Print()\n  ret void\n}";
        assert_eq!(titles(text), ["Change @Print to @print", "Change @Print to @prints"]);
    }

    #[test]
    fn nothing_far_off_or_out_of_scope_is_suggested() {
        not_offered("undefined-name", "define i32 @f(i32 %count) {\n  ret i32 %total\n}");
        not_offered("undefined-name", "define i32 @f(i32 %0) {\n  ret i32 %10\n}");
        let inner = "scf.execute_region {\n    %value = acme.make : i32\n  }";
        not_offered("undefined-name", &format!("func.func @f() {{\n  {inner}\n  return %valeu : i32\n}}"));
    }
}
