//! No editor feature may panic, or point outside the text, at any offset of any text.

use std::sync::Arc;

use cyclens_db::{Control, Snapshot};
use cyclens_ide::invariants::editor_answers;
use cyclens_rules::CHECKS;
use cyclens_syntax::Language;
use fastrand::Rng;

const SCRAPS: &str = "\n|\r|\r\n| |{|}|(|)|[|]|<|\"|:|::|,|=|@|%|^|#|!|$|%0|%1 = |7:\n|@0|#1|!1|é😀|\u{feff}|label |phi |comdat|\
                      blockaddress(|module {|sym_name = \"\"|%\"\"|%4294967295|\n// -----\n|\n; *** IR Dump After P ***\n|; preds = ";

fn damaged(rng: &mut Rng, original: &str) -> (String, Vec<usize>) {
    let (mut text, mut places) = (original.to_owned(), Vec::new());
    for _ in 0..rng.usize(1..6) {
        let start = text.floor_char_boundary(rng.usize(..=text.len()));
        let end = text.floor_char_boundary(start + rng.choice([0, 0, 1, 3, 40, 400]).unwrap());
        let from = original.floor_char_boundary(rng.usize(..original.len()));
        let copied = &original[from..original.floor_char_boundary(from + 80)];
        let scrap = rng.choice(SCRAPS.split('|').collect::<Vec<_>>()).unwrap();
        let typed = if rng.u8(..4) == 0 { copied } else { scrap };
        text.replace_range(start..end, typed);
        places.extend([start, start + typed.len()]);
    }
    let names: Vec<usize> = text.match_indices(['%', '@', '^', '!', '#', '$']).map(|(at, _)| at + 1).collect();
    places.extend((0..6).filter_map(|_| rng.choice(&names)));
    places.extend([0, rng.usize(..=text.len()), text.len()]);
    (text, places)
}

#[test]
fn every_feature_answers_anywhere_in_damaged_text() {
    let mut rng = Rng::with_seed(1);
    let rounds = std::env::var("CYCLENS_ROUNDS").map_or(60, |rounds| rounds.parse().unwrap());
    let originals = [
        (include_str!("../../../examples/irreducible.ll"), Language::Llvm),
        (include_str!("../../../examples/kernels.ll"), Language::Llvm),
        (include_str!("../../../examples/loops.mlir"), Language::Mlir),
        (include_str!("../../../examples/ring.mlir"), Language::Mlir),
        (include_str!("../../../tests/inputs/fixable.ll"), Language::Llvm),
        (include_str!("../../../tests/inputs/fixable.mlir"), Language::Mlir),
        (include_str!("../../../tests/inputs/names.ll"), Language::Llvm),
        (include_str!("../../../tests/inputs/names.mlir"), Language::Mlir),
    ];
    for _ in 0..rounds {
        for (original, language) in originals {
            let (text, places) = damaged(&mut rng, original);
            let snapshot =
                Snapshot::read(text.clone(), language, Arc::default(), &CHECKS, &Control::default()).unwrap();
            places.into_iter().for_each(|at| drop(editor_answers(&snapshot, &text, text.floor_char_boundary(at))));
        }
    }
}

#[test]
fn an_empty_text_has_empty_answers() {
    let snapshot = Snapshot::read(String::new(), Language::Llvm, Arc::default(), &CHECKS, &Control::default()).unwrap();
    assert!(editor_answers(&snapshot, "", 0).starts_with("None Ok([]) Ok([]) None []"));
}
