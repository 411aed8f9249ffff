use std::fmt::Write;
use std::sync::Arc;

use cyclens_db::{Control, Document, Snapshot, SplitBy};
use cyclens_rules::CHECKS;
use cyclens_rules::testing::snapshot;
use cyclens_syntax::Language;

use super::*;

fn captions(snapshot: &Snapshot) -> String {
    let split = Split::new(snapshot, &SplitBy::Kernel).unwrap();
    let caption = |id| match split.categories().iter().position(|it| it.entries.contains(&id)) {
        Some(part) => split.holdings(id, part),
        None => split.whereabouts(id),
    };
    split.symbols().unwrap().map(|(symbol, _)| format!("{} {}\n", symbol.spelling(), caption(symbol.id))).collect()
}

const MODULE: &str = r#"
$pair = comdat any
@pair = linkonce_odr global i8 0, comdat
@table = global ptr @listed
@name = alias i8, ptr @table
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @setup, ptr null }]
define internal void @setup() {
  ret void
}
define internal void @listed() {
  ret void
}
define linkonce_odr void @partner(i64 %n) comdat($pair) {
  ret void
}
define void @target(i32 %n) {
  ret void
}
define spir_kernel void @direct() #0 {
  store ptr @name, ptr @pair
  ret void
}
define void @annotated(ptr %p) {
  call void %p(i32 1)
  call void %p(i64 1)
  store i8 2, ptr @pair
  ret void
}
attributes #0 = { "unit"="a" }
!nvvm.annotations = !{!0}
!0 = !{ptr @annotated, !"kernel", i32 1}
"#;

#[test]
fn captions_say_where_everything_goes() {
    insta::assert_snapshot!(captions(&snapshot(MODULE)), @r"
    @pair copied into parts 0 and 1
    @table copied into parts 0 and 1
    @name declared in part 1
    @llvm.global_ctors copied into parts 0 and 1
    @setup no part takes it
    @listed copied into parts 0 and 1
    @partner copied into part 0
    @target copied into part 0
    @direct part 1: 2 functions, 4 globals, 4 shared with other parts
    @annotated part 0: 4 functions, 3 globals, 4 shared with other parts
    ");
    let plain = "@g = global i8 0\ndeclare spir_kernel void @k()\ndefine void @f() {\n  ret void\n}\n";
    assert_eq!(Split::new(&snapshot(plain), &SplitBy::Kernel).err(), Some(Refusal::NoKernel));
}

#[test]
fn a_reason_names_the_root_and_any_call_through_a_pointer() {
    let snapshot = snapshot(MODULE);
    let split = Split::new(&snapshot, &SplitBy::Kernel).unwrap();
    let why = |name| {
        let first = split.why(split.find(name).unwrap().id).unwrap().remove(0);
        format!("{}: {}", first.chain.iter().map(|it| it.label()).collect::<Vec<_>>().join(" "), first.reason)
    };
    assert_eq!(why("listed"), "@table @listed: @table may not be discarded, so every part has it");
    assert_eq!(
        why("@target"),
        "@annotated @target: @annotated is a kernel of this part; \
         @annotated calls through a pointer of the type of @target"
    );
}

#[test]
fn the_plan_outlives_exactly_the_edits_that_cannot_change_it() {
    let edits = [
        ("i8 2", "i8 34", true),
        ("global i8 0", "global i8 10", true),
        ("i8 0, comdat", "i8 0", false),
        ("@setup() {", "@setup() {\n  fence seq_cst", false),
        ("alias i8", "alias void ()", false),
        ("\"kernel\", i32 1", "\"kernel\", i32 0", false),
        ("(i32 1)", "(i16 1)", false),
    ];
    for (old, new, is_kept) in edits {
        let mut document = Document::new(MODULE, Some(Language::Llvm), Arc::default(), &CHECKS);
        let before = document.revision().snapshot(&Control::default()).unwrap();
        let plan = |snapshot| Split::new(snapshot, &SplitBy::Kernel).unwrap().categories().as_ptr();
        let text = MODULE.replace(old, new);
        document.replace(&text);
        let after = document.revision().snapshot(&Control::default()).unwrap();
        assert_eq!(plan(&before) == plan(&after), is_kept, "{new}");
        assert_eq!(captions(&after), captions(&snapshot(&text)), "{new}");
        assert_eq!(captions(&after) == captions(&before), is_kept, "{new}");
    }
}

#[test]
fn kernels_that_enter_a_chain_anywhere_need_one_run_for_each_link() {
    const COUNT: usize = 500;
    let mut links: Vec<usize> = (0..COUNT).collect();
    fastrand::Rng::with_seed(1).shuffle(&mut links);
    let mut text = format!("define void @common() {{ ret void }}\ndefine void @h{COUNT}() {{ ret void }}\n");
    for (at, link) in links.iter().enumerate() {
        writeln!(text, "define internal void @h{at}() {{ call void @h{}() ret void }}", at + 1).unwrap();
        writeln!(text, "define ptx_kernel void @k{at}() {{ call void @common() call void @h{link}() ret void }}")
            .unwrap();
    }
    let snapshot = snapshot(&text);
    let split = Split::new(&snapshot, &SplitBy::Kernel).unwrap();
    let functions = split.counts().unwrap().iter().rev().map(|counts| counts.functions);
    assert!(functions.eq(links.iter().map(|link| COUNT - link + 3)));
    assert!(split.placement().unwrap().sets.iter().all(|runs| runs.len() <= 1));
}

#[test]
fn a_half_typed_module_is_split_without_a_panic() {
    let mut rng = fastrand::Rng::with_seed(2);
    for _ in 0..1500 {
        let mut text = MODULE.to_owned();
        let start = rng.usize(..text.len());
        let typed = rng.choice(["", "(", ")", "{", "}", "[", ",", "\"", "*", "@pair", "addrspace", "\n"]).unwrap();
        text.replace_range(start..text.len().min(start + rng.usize(..20)), typed);
        let snapshot = snapshot(&text);
        let Ok(split) = Split::new(&snapshot, &SplitBy::Attribute("unit".to_owned())) else { continue };
        for (part, written) in split.texts().unwrap().enumerate() {
            assert_eq!(split.text(part).unwrap(), written, "{text}");
        }
        for (symbol, _) in split.symbols().unwrap() {
            assert_eq!(split.why(symbol.id).unwrap().len(), split.parts_of(symbol.id).unwrap().len(), "{text}");
        }
    }
}

#[test]
fn silencing_a_cyclic_global_keeps_the_note_on_the_hang() {
    let snapshot =
        snapshot("; cyclens: allow(cyclic-global)\n@g = global ptr @g\ndefine ptx_kernel void @k() {\n  ret void\n}\n");
    let Ok(split) = Split::new(&snapshot, &SplitBy::Kernel) else { panic!("refused") };
    assert_eq!(split.notes(), ["Some globals name each other in a cycle, on which llvm-split 22 hangs."]);
}

#[test]
fn a_call_through_a_pointer_reaches_exactly_the_functions_of_its_type() {
    let groups: [(&[&str], &[&str]); 8] = [
        (&["void @f()"], &["tail call spir_func void %p() #0", "call void () %p()"]),
        (
            &["range(i32 0, 4) i32 @f(ptr noalias byval(%T) %a, i64 %b)", "i32 @f(i8 addrspace(1)** %a, i64)"],
            &[
                "%r = call noundef i32 %p(ptr addrspace(0) null, i64 ptrtoint (ptr @k to i64))",
                "%r = call i32 %p(void (i32)* null, i64 2)",
            ],
        ),
        (&["i32 @f(ptr addrspace(1) %a, i64 %b)"], &["%r = call i32 %p(%T addrspace(1)* null, i64 0)"]),
        (&["i32 @f(ptr %a, ...)"], &["%r = call i32 (i8*, ...) %p(i8* null, i64 1)"]),
        (&["%T @f({ ptr, <2 x ptr> } %a)"], &[r#"%r = call %"T" %p({ i8*, <2 x i32*> } undef)"#]),
        (&["%U @f({ ptr, <2 x ptr> } %a)"], &[]),
        (&[r#"target("a", 1) @f()"#], &[r#"%r = call target("a", 1) %p()"#]),
        (&[r#"target("a", 2) @f()"#], &[]),
    ];
    for (a, (headers, _)) in groups.iter().enumerate() {
        for (b, (_, calls)) in groups.iter().enumerate() {
            for (header, call) in headers.iter().flat_map(|header| calls.iter().map(move |call| (header, call))) {
                let kernel = format!("define ptx_kernel void @k(ptr %p) {{\n  {call}\n  ret void\n}}");
                let snapshot = snapshot(&format!("define {header} {{\n  unreachable\n}}\n{kernel}"));
                let split = Split::new(&snapshot, &SplitBy::Kernel).unwrap();
                let parts = split.parts_of(split.find("f").unwrap().id).unwrap();
                assert_eq!(!parts.is_empty(), a == b, "{header} / {call}");
            }
        }
    }
}
