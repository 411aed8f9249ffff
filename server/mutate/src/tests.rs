use std::collections::{HashMap, HashSet};

use crate::op::{free_values, walk};
use crate::reader::read;
use crate::{Mutant, Mutants, Seeds};

const SEED: &str = r#""builtin.module"() ({
  "my.global"() <{sym_name = "table"}> : () -> ()
  "func.func"() <{function_type = (i32, tensor<4x8xf32>) -> i32, sym_name = "f"}> ({
  ^bb0(%arg0: i32, %arg1: tensor<4x8xf32>):
    %0 = "my.constant"() <{value = 5 : i32}> : () -> i32
    %1 = "my.xor"(%0, %arg0) : (i32, i32) -> i32
    %2:2 = "my.split"(%arg1) {from = @table, scale = -1.500000e+00 : f32} : (tensor<4x8xf32>) -> (tensor<4xf32>, i32)
    %3 = "my.choose"(%2#1) ({
      "my.yield"(%1) : (i32) -> ()
    }, {
    }) {hint} : (i32) -> i32
    "my.branch"(%3)[^bb1] : (i32) -> ()
  ^bb1(%4: i32):  // pred: ^bb0
    "my.branch"(%4)[^bb2] : (i32) -> ()
  ^bb2(%5: i32):  // pred: ^bb1
    "func.return"(%5) : (i32) -> ()
  }) : () -> ()
}) : () -> ()
"#;

fn mutants(has_functions: bool, random_seed: u64, count: usize) -> Vec<Mutant> {
    let mut seeds = Seeds::default();
    assert!(seeds.add(SEED));
    Mutants::new(&seeds, has_functions, random_seed).take(count).collect()
}

#[test]
fn what_is_read_is_printed_with_nothing_lost() {
    let printed: String = read(SEED).unwrap().iter().map(ToString::to_string).collect();
    for line in [
        r#"%v2_0, %v2_1 = "my.split"(%varg1) {from = @table, scale = -1.500000e+00 : f32} : (tensor<4x8xf32>) -> (tensor<4xf32>, i32)"#,
        "%v3 = \"my.choose\"(%v2_1) ({\n    \"my.yield\"(%v1) : (i32) -> ()\n  }, {\n  }) {hint} : (i32) -> (i32)",
        "\"my.branch\"(%v3)[^bb1] : (i32) -> ()\n^bb1(%v4: i32):",
    ] {
        assert!(printed.contains(line), "{line}\n{printed}");
    }
}

#[test]
fn text_in_another_form_or_cut_anywhere_is_no_seed() {
    assert!(!Seeds::default().add("func.func @f() {\n  return\n}\n"));
    assert!(!Seeds::default().add(&format!("{}{}", "\"a.b\"() ({\n".repeat(9999), "}) : () -> ()\n".repeat(9999))));
    assert!((0..SEED.len() - 8).all(|end| !Seeds::default().add(&SEED[..end])));
}

#[test]
fn every_use_has_one_definition_of_its_type_and_every_symbol_comes_along() {
    for Mutant { text, .. } in mutants(true, 1, 600) {
        let ops = read(&text).expect(&text);
        assert_eq!(free_values(&ops), [], "{text}");
        let mut types = HashMap::new();
        let arguments = walk(&ops).flat_map(|op| op.blocks()).flat_map(|block| &block.arguments);
        for value in walk(&ops).flat_map(|op| &op.results).chain(arguments) {
            assert_eq!(types.insert(&value.name, &value.ty), None, "{text}");
        }
        assert!(walk(&ops).flat_map(|op| &op.operands).all(|value| *types[&value.name] == value.ty), "{text}");
        assert!(!text.contains("@table") || text.contains("sym_name = \"table\""), "{text}");
    }
}

#[test]
fn the_small_steps_are_all_taken() {
    let mutants = mutants(true, 1, 600);
    assert_eq!(mutants.iter().flat_map(|it| &it.mutations).collect::<HashSet<_>>().len(), 13);
    assert!(mutants[..6].iter().any(|it| it.text.contains("%v1 = \"my.xor\"(%v1") || it.text.contains(", %v1) :")));
    for step in
        ["tensor<?x8xf32>", "tensor<4x0xf32>", "value = 0 : i32", "scale = 0.0 : f32", "^dead", "value = 5 : i8"]
    {
        assert!(mutants.iter().any(|it| it.text.contains(step)), "{step}");
    }
    let has_two_constants = |text: &str| {
        let ops = read(text).unwrap();
        let constants: Vec<_> = walk(&ops).filter(|op| &*op.name == "my.constant").flat_map(|op| &op.results).collect();
        walk(&ops).any(|op| &*op.name == "my.xor" && op.operands.iter().all(|value| constants.contains(&value)))
    };
    assert!(mutants.iter().any(|it| has_two_constants(&it.text)));
}

#[test]
fn the_random_seed_decides_the_order() {
    assert_eq!(mutants(true, 7, 50), mutants(true, 7, 50));
    assert_ne!(mutants(true, 7, 50), mutants(true, 8, 50));
}

#[test]
fn a_tool_with_no_functions_is_given_none_of_ours() {
    assert!(mutants(false, 1, 200).iter().all(|it| !it.text.contains("excerpt")));
}

#[test]
fn the_mutants_end_when_nothing_new_is_left() {
    let mut seeds = Seeds::default();
    assert!(seeds.add("\"my.nothing\"() : () -> ()\n"));
    assert_eq!(Mutants::new(&seeds, false, 1).count(), 1);
    assert_eq!(Mutants::new(&Seeds::default(), true, 1).count(), 0);
}
