//! `debug-scope-cycle` against `llc` 22, which runs the verifier first.

use fastrand::Rng;

use super::trial::{Tool, Trial};

/// A function whose scopes (`!10` on), namespaces (`!20` on) and locations (`!30` on) sometimes point the wrong way.
fn function_with_scopes(rng: &mut Rng) -> String {
    let (scopes, locations) = (rng.usize(1..5), rng.usize(1..4));
    let any_scope = |rng: &mut Rng| 10 + rng.usize(..scopes);
    let mut nodes = String::new();
    for id in 10..10 + scopes {
        let parent = if rng.u8(..4) == 0 { any_scope(rng) } else { rng.usize(9..id) };
        nodes += &match rng.u8(..4) {
            0 => format!("!{id} = distinct !DILexicalBlockFile(scope: !{parent}, file: !1, discriminator: 2)\n"),
            _ => format!("!{id} = distinct !DILexicalBlock(scope: !{parent}, file: !1, line: {id})\n"),
        };
    }
    let outer = if rng.u8(..12) == 0 { rng.choice(["!20", "!21"]).unwrap() } else { "null" };
    nodes += "!20 = distinct !DINamespace(name: \"inner\", scope: !21)\n";
    nodes += &format!("!21 = distinct !DINamespace(name: \"outer\", scope: {outer})\n");
    for id in 30..30 + locations {
        let caller = match rng.u8(..8) {
            0 => format!(", inlinedAt: !{}", 30 + rng.usize(..locations)),
            1 | 2 if id > 30 => format!(", inlinedAt: !{}", rng.usize(30..id)),
            _ => String::new(),
        };
        nodes += &format!("!{id} = distinct !DILocation(line: {id}, scope: !{}{caller})\n", any_scope(rng));
    }
    let variable = any_scope(rng);
    let record = match rng.u8(..4) {
        0 => format!("    #dbg_value(i32 %n, !4, !DIExpression(), !DILocation(line: 2, scope: !{variable}))\n"),
        _ => String::new(),
    };
    let [first, second] = [(); 2].map(|()| 30 + rng.usize(..locations));
    format!(
        "declare void @observe(i32)\n\
         define void @main(i32 %n) !dbg !9 {{\n{record}  call void @observe(i32 %n), !dbg !{first}\n  \
         ret void, !dbg !{second}\n}}\n\
         !llvm.module.flags = !{{!0}}\n!llvm.dbg.cu = !{{!2}}\n\
         !0 = !{{i32 2, !\"Debug Info Version\", i32 3}}\n\
         !1 = !DIFile(filename: \"main.cpp\", directory: \"src\")\n\
         !2 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !1, emissionKind: FullDebug)\n\
         !3 = !DIBasicType(name: \"int\", size: 32, encoding: DW_ATE_signed)\n\
         !4 = !DILocalVariable(name: \"n\", scope: !{variable}, type: !3)\n\
         !5 = !DISubroutineType(types: !{{null, !3}})\n\
         !9 = distinct !DISubprogram(name: \"main\", scope: !{}, file: !1, type: !5, unit: !2, spFlags: DISPFlagDefinition)\n\
         {nodes}",
        rng.choice([1, 20, 20]).unwrap()
    )
}

#[test]
fn marks_what_hangs_the_verifier_or_breaks_code_generation() {
    let llc = Tool::llvm("llc", &["-O0", "-mtriple=x86_64-linux-gnu", "-o", "-"]);
    Trial::of("debug-scope-cycle", function_with_scopes, &[llc]).assert_predicts();
}
