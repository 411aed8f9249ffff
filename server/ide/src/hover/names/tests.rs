use crate::testing::{LLVM_NAMES, MLIR_NAMES, snapshot_at};
use cyclens_syntax::Opcode;
use insta::assert_snapshot;

const IRREDUCIBLE: &str = include_str!("../../../../../examples/irreducible.ll");

/// The first section.
fn hover(text: &str, marked: &str) -> String {
    let (snapshot, offset) = snapshot_at(text, marked);
    let markdown = crate::hover::hover(&snapshot, offset).map(|hover| hover.markdown).unwrap_or_default();
    markdown.split("\n\n---").next().unwrap().replace("  \n", "\n")
}

fn line_with(word: &str, text: &str, marked: &str) -> String {
    hover(text, marked).lines().find(|line| line.contains(word)).unwrap_or_default().to_owned()
}

#[test]
fn a_value_shows_its_definition_and_the_cycle_that_carries_it() {
    assert_snapshot!(hover(IRREDUCIBLE, "eq i32 %‸inc"), @"
    ```llvm
    %inc = add nuw nsw i32 %row, 1
    ```

    Type: `i32`

    **Carried** round the cycle at `%for.body` (depth 1), through `%row`.
    ");
    let carried = [
        (IRREDUCIBLE, "%‸row ="),
        (IRREDUCIBLE, "%‸conv ="),
        (IRREDUCIBLE, "%‸exitcond ="),
        (MLIR_NAMES, "%‸total"),
        (MLIR_NAMES, "%‸4"),
        (MLIR_NAMES, "%‸3"),
        (MLIR_NAMES, "%‸next"),
    ];
    assert_snapshot!(carried.map(|(text, marked)| format!("{marked} | {}", line_with("Carried", text, marked))).join("\n"), @"
    %‸row = | **Carried** round the cycle at `%for.body` (depth 1).
    %‸conv = | **Carried** round the cycle at `%run` (depth 2), through `%left`.
    %‸exitcond = | 
    %‸total | **Carried** round the loop `scf.for` (depth 1).
    %‸4 | **Carried** round the loop `scf.for` (depth 1), through `%total`.
    %‸3 | 
    %‸next | **Carried** round the cycle at `^bb1` (depth 1), through `%2`.
    ");
}

#[test]
fn a_function_shows_its_callers_and_recursion() {
    assert_snapshot!(hover(LLVM_NAMES, "call i32 @‸jump"), @r#"
    ```llvm
    define i32 @jump(ptr, i32 %count) #0
    ```

    Called by `@"odd name"`.

    **Recursive:** `@jump` → `@"odd name"` → `@jump`
    "#);
    assert_eq!(hover(LLVM_NAMES, "#‸0"), "```llvm\nattributes #0 = { nounwind }\n```");
}

#[test]
fn names_are_demangled() {
    let demangled = |name: &str| line_with("Demangled", &format!("declare void @\"{name}\"()"), "@‸");
    assert_eq!(demangled("_ZN4grid4stepEPKfi"), "Demangled: `grid::step(float const*, int)`");
    assert_eq!(demangled("_ZN4grid4step17h0123456789abcdefE"), "Demangled: `grid::step`");
    assert_eq!(demangled("_RNvCs1234_4grid4step"), "Demangled: `grid::step`");
    assert_eq!(demangled("\\01?step@grid@@YAXH@Z"), "Demangled: `void __cdecl grid::step(int)`");
    assert_eq!(demangled("i"), "");
    let explosive: String = (0..9).map(|earlier| format!("P6AX{}@Z", earlier.to_string().repeat(30))).collect();
    for deep in [
        format!("_Z1f{}i", "P".repeat(4000)),
        format!("?f@@YAX{}H@Z", "PA".repeat(500)),
        format!("?f@@YAXPAH{explosive}@Z"),
    ] {
        assert!(demangled(&deep).len() < 2100);
    }
}

#[test]
fn a_debug_location_shows_its_inlining_chain() {
    let text = "define void @f() {\n  ret void, !dbg !1\n}\n!1 = !DILocation(line: 4, column: 9, scope: !2,\n inlinedAt: !5)\n\
                !2 = distinct !DILexicalBlock(scope: !3, line: 3)\n!3 = distinct !DISubprogram(name: \"inner\", file: !4)\n\
                !4 = !DIFile(filename: \"a.h\", directory: \"/\")\n!5 = !DILocation(line: 20, scope: !6)\n\
                !6 = distinct !DISubprogram(linkageName: \"_f\", name: \"f\", file: !7)\n!7 = !DIFile(filename: \"a.c\")\n";
    assert_snapshot!(hover(text, "!d‸bg"), @"
    ```llvm
    !1 = !DILocation(line: 4, column: 9, scope: !2,
     inlinedAt: !5)
    ```

    Source: `a.h:4:9` in `inner`
    inlined at `a.c:20` in `f`
    ");
    let endless = "!1 = !DILocation(line: 1, scope: !2, inlinedAt: !1)\n\
                   !2 = !DILexicalBlock(scope: !2, file: !DIFile(filename: \"a.c\"))";
    assert!(hover(endless, "!‸1").ends_with("inlined at `a.c:1`\nand further"));
    let mlir = "#loc = loc(\"a.h\":4:9)\n#loc1 = loc(\"f\"(\"a.c\":20:1))\n#loc2 = loc(callsite(#loc at #loc1))\n";
    assert!(hover(mlir, "#‸loc2").ends_with("Source: `a.h:4:9`\ninlined at `a.c:20:1` in `f`"));
}

#[test]
fn every_instruction_has_an_account() {
    for (_, word) in Opcode::INSTRUCTIONS {
        let shown = hover(&format!("define void @f() {{\n  {word} i32 0\n}}"), "\n  ‸");
        assert!(shown.starts_with(&format!("`{word}`: ")) && shown.ends_with('.'), "{word}: {shown}");
    }
}
