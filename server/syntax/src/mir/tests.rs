use crate::items::read_item;
use crate::language::Language;
use crate::model::{NameKind, Role};
use crate::text::Text;
use crate::tree::Tree;

fn items(text: &str, language: Language) -> Vec<Tree> {
    let (text, mut start, mut trees) = (Text::from(text.to_owned()), 0, Vec::new());
    while start < text.len() {
        start += trees.push_mut(read_item(&text.slice(start..text.len()), language)).text.len();
    }
    trees
}

fn function(body: &str) -> Tree {
    let indented: String = body.lines().flat_map(|line| ["  ", line, "\n"]).collect();
    items(&format!("---\nname: f\nbody: |\n{indented}...\n"), Language::Mir).remove(0)
}

/// Each block's successors, by their indices.
fn successors(tree: &Tree) -> Vec<Vec<usize>> {
    let of_block = |block| {
        let named = tree.names.iter().filter(|name| name.role == Role::Successor && tree[name.op].block == block);
        let named = named.filter_map(|name| Some(tree[name.block()?].index as usize));
        named.chain(tree[block].falls_through.then_some(tree[block].index as usize + 1)).collect()
    };
    tree.block_ids().skip(1).map(of_block).collect()
}

#[test]
fn a_list_of_successors_overrides_the_instructions() {
    let tree = function("bb.0:\n successors: %bb.7.a(0x1), %bb.0\n JCC_1 %bb.3\nbb.3:\n successors:\nbb.7.a:\n");
    assert_eq!(successors(&tree), [vec![2, 0], vec![], vec![]]);
    assert_eq!(tree.errors, []);
}

#[test]
fn successors_are_inferred_as_llvm_does() {
    let cases: [(&str, &[usize]); 10] = [
        ("", &[1]),
        ("JCC_1 %bb.2, 4\n JCC_1 %bb.2, 5", &[2, 1]),
        ("JCC_1 %bb.1, 4\n JCC_1 %bb.2, 5", &[1, 2]),
        ("JMP_1 %bb.2\n DBG_VALUE $eax, $noreg", &[2]),
        ("%0:gpr = PHI %1, %bb.2", &[1]),
        ("$sp = frame-destroy t2LDMIA_RET $sp, 14 /* CC::al */ ; %bb.2", &[]),
        ("BUNDLE {\n J2_jump %bb.2\n A2_nop\n }", &[]),
        ("BUNDLE {\n J2_jump %bb.2\n }\n A2_nop", &[1]),
        ("BLR implicit $lr", &[]),
        ("BLR $x8, csr_aarch64_aapcs", &[1]),
    ];
    for (code, expected) in cases {
        assert_eq!(successors(&function(&format!("bb.0:\n {code}\nbb.1:\nbb.2:\n")))[0], expected, "{code}");
    }
}

#[test]
fn a_register_has_one_value_however_often_it_is_defined() {
    let tree = function(
        "bb.0:\n undef %0.sub0:vreg_64, dead %flag:_(s1) = ADD %stack.0.a, %ir.b\n %0.sub1 = nsw ADD %0, %9\n \
         INLINEASM &\"%5\", def %1, %flag",
    );
    let registers = tree.names.iter().filter(|name| name.kind == NameKind::Value);
    let seen: Vec<_> =
        registers.map(|it| (&tree[it.span], it.is_definition(), it.value().map(|it| it.index()))).collect();
    let expected = [
        ("%0", true, Some(0)),
        ("%flag", true, Some(1)),
        ("%0", true, Some(0)),
        ("%0", false, Some(0)),
        ("%9", false, None),
        ("%1", true, Some(2)),
        ("%flag", false, Some(1)),
    ];
    assert_eq!(seen, expected);
    assert_eq!(tree.op_ids().skip(1).map(|op| tree.op_name(op)).collect::<Vec<_>>(), ["ADD", "ADD", "INLINEASM"]);
}

#[test]
fn a_file_is_an_item_for_each_function_in_either_language() {
    let parts = [
        ("# RUN: llc\n--- |\n", Language::Mir),
        ("  define void @a() {\n    ret void\n  }\n", Language::Llvm),
        ("\n  ; About b.\n  define void @b() {\n    ret void\n  }\n\n", Language::Llvm),
        ("...\n---\nname: a\nbody: |\n  bb.0:\n...\n", Language::Mir),
        ("# About b.\n---\nname: 'b: c' # odd\n", Language::Mir),
    ];
    for line_break in ["\n", "\r\n", "\r"] {
        let parts = parts.map(|(text, language)| (text.replace('\n', line_break), language));
        let trees = items(&parts.iter().map(|it| &*it.0).collect::<String>(), Language::Mir);
        assert_eq!(trees.iter().map(|tree| (tree.text.to_string(), tree.language)).collect::<Vec<_>>(), parts);
        assert!(trees.iter().all(|tree| tree.errors.is_empty()));
        assert_eq!(trees[4].bare_name(trees[4].symbols[0].name), "b: c");
    }
}

#[test]
fn a_dump_lists_all_successors_and_may_number_its_lines() {
    let dump = "# *** IR Dump After Greedy (greedy) ***:\n# Machine code for function -[A b:]: NoPHIs\n\
                Jump Tables:\n%jump-table.0: %bb.1\n\n0B\tbb.0 (%ir-block.0):\n\t  successors: %bb.1(0x8); %bb.1(100%)\n\
                16B\t  %3:gr32 = COPY $edi\n\n32B\tbb.1:\n\t; predecessors: %bb.0\n48B\t  CALL @abort\nbb.2:\n\
                # End machine code for function -[A b:].\nwarning: bb.9: stray\n";
    let trees = items(&dump.repeat(2), Language::Llvm);
    assert_eq!((trees.len(), &*trees[0].text, &trees[0].errors[..]), (2, dump, &[][..]));
    assert_eq!(trees[0].bare_name(trees[0].symbols[0].name), "-[A b:]");
    assert_eq!(successors(&trees[0]), [vec![1], vec![], vec![]]);
    assert_eq!(items(&dump[..dump.find("bb.2").unwrap()], Language::Llvm)[0].errors.len(), 1);
}

#[test]
fn what_llc_cannot_parse_is_an_error() {
    for body in ["RET", "bb.:", "bb.0", "bb.0:\n JMP %bb.", "bb.0:\n successors: %1", "bb.0:\n %0 =", "bb.0:\n A &\"b"]
    {
        assert_eq!(function(body).errors.len(), 1, "{body}");
    }
}
