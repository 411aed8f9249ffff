//! Types across items: what an edit of a named type or a declaration does to the functions that use it.

use std::sync::Arc;

use cyclens_db::{Control, Document, Snapshot};
use cyclens_ide::diagnostics;
use cyclens_ide::invariants::{Edit, edits_equal_fresh};
use cyclens_rules::CHECKS;
use cyclens_syntax::Language;
use fastrand::Rng;

const MODULE: &str = "%inner = type { i32, i8 }
define i32 @member(%outer %o) {
  %a = extractvalue %outer %o, 0, 0
  ret i32 %a
}
%outer = type { %inner }
define ptr @address(ptr %p) {
  %a = getelementptr %outer, ptr %p, i32 0, i32 0, i32 1
  ret ptr %a
}
%other = type { i8 }
@g = addrspace(1) global i8 0
define i8 @unrelated(%other %o) {
  %a = extractvalue %other %o, 0
  ret i8 %a
}
declare i8 @llvm.abs.i8(i8, i1)
define i8 @caller() {
  %a = load i8, ptr addrspace(1) @g
  %b = call i8 @llvm.abs.i8(i8 %a, i1 true)
  ret i8 %b
}
";

fn snapshot(document: &Document) -> Arc<Snapshot> {
    document.revision().snapshot(&Control::default()).unwrap()
}

#[test]
fn an_edit_of_a_type_rechecks_its_users_alone() {
    for (old, new, functions) in [
        ("{ i32, i8 }", "{ i16 }", &["@member", "@address"][..]),
        ("addrspace(1) global", "global", &["@caller"]),
        ("(i8, i1)", "(i8)", &["@caller"]),
        ("%outer = type { %inner }", "%outer = type { [2 x i32] }\n%added = type {}", &[]),
    ] {
        let mut document = Document::new(MODULE, Some(Language::Llvm), Arc::default(), &CHECKS);
        let unrelated = |snapshot: &Snapshot| {
            let item = snapshot.items().find(|item| item.text.contains("@unrelated")).unwrap();
            snapshot.module_of(item).further_mismatches(item).expect("it needs a definition")
        };
        let before = snapshot(&document);
        assert_eq!(diagnostics::all(&before), []);
        let at = MODULE.find(old).unwrap();
        document.edit(at..at + old.len(), new);
        let (after, text) = (snapshot(&document), MODULE.replace(old, new));
        let function_at =
            |offset: usize| text[text[..offset].rfind("define").unwrap()..].split([' ', '(']).nth(2).unwrap();
        assert_eq!(Vec::from_iter(diagnostics::all(&after).iter().map(|it| function_at(it.range.start))), functions);
        // Its item also holds the declaration.
        assert_eq!(Arc::ptr_eq(&unrelated(&before), &unrelated(&after)), old != "(i8, i1)");
    }
}

#[test]
fn edited_types_equal_fresh_ones() {
    const TYPED: [&str; 9] = ["", "i32", "i8", "%inner", "%other", "%outer", "1", ", i1", "[2 x i32]"];
    let mut rng = Rng::with_seed(5);
    let words = ["i32", "i8", "%inner", "%other", "1"];
    let places: Vec<_> = words.iter().flat_map(|word| MODULE.match_indices(word)).collect();
    for _ in 0..150 {
        let mut chosen = rng.choose_multiple(places.iter(), 4);
        // From the end, so that each place is still where it was.
        chosen.sort_by(|a, b| b.cmp(a));
        let edit = |&(at, word): &(usize, &str)| Edit {
            range: at..at + word.len(),
            text: rng.choice(TYPED).unwrap(),
            is_analysed: true,
        };
        edits_equal_fresh(MODULE, Language::Llvm, &Vec::from_iter(chosen.into_iter().map(edit)));
    }
}
