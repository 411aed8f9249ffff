use crate::testing::{LLVM_NAMES, MLIR_NAMES, line_of, snapshot, snapshot_at};
use insta::assert_snapshot;

use super::calls::{Calls, Function};
use super::*;
use crate::colours::colours;

/// The line and text of each reference, with `=` after the definition, which go-to-definition must agree with.
fn uses(text: &str, marked: &str) -> String {
    let (snapshot, offset) = snapshot_at(text, marked);
    let usages = references(&snapshot, offset, &Control::default()).unwrap();
    let defined = usages.iter().find(|usage| usage.is_definition).map(|usage| usage.range.clone());
    assert_eq!(definition(&snapshot, offset).map(|jump| jump.to), defined);
    let show = |it: &Usage| {
        format!(
            "{}:{}{}",
            line_of(text, it.range.start),
            &text[it.range.clone()],
            if it.is_definition { "=" } else { "" }
        )
    };
    usages.iter().map(show).collect::<Vec<_>>().join(" ")
}

fn outline_of(text: &str) -> String {
    let entries = outline::outline(&snapshot(text), &Control::default()).unwrap();
    let line = |entry: &outline::Entry| {
        let depth = std::iter::successors(entry.parent, |&parent| entries[parent].parent).count();
        let detail = entry.detail.as_ref().map(|detail| format!(" ({detail})")).unwrap_or_default();
        format!("{}{:?} {}{detail}\n", "  ".repeat(depth), entry.kind, entry.name)
    };
    entries.iter().map(line).collect()
}

fn folds_of(text: &str, most: usize) -> String {
    let folds = folding::folds(&snapshot(text), most, &Control::default()).unwrap();
    let mut lines: Vec<_> = folds.iter().map(|fold| (line_of(text, fold.start), line_of(text, fold.end))).collect();
    lines.dedup();
    lines.iter().filter(|(start, end)| start < end).map(|(start, end)| format!("{start}-{end} ")).collect()
}

#[test]
fn llvm_names_lead_to_their_definitions_and_uses() {
    let uses = |marked| uses(LLVM_NAMES, marked);
    assert_eq!(uses("alloca %‸0"), "3:%0= 4:%0 37:%0");
    assert_eq!(uses("true, ptr %‸0"), "18:ptr= 19:%0");
    assert_eq!(uses("[ 0, %‸1 ]"), "19:%2 = select= 23:%1 30:%1");
    assert_eq!(uses("add i32 %‸5"), "24:call= 25:%5");
    assert_eq!(uses("@late = constant ptr blockaddress(@jump, %‸last"), "19:%last 20:%last 27:%last 29:last= 34:%last");
    assert_eq!(uses("@owner, %‸join"), "45:%join 45:%join 46:join= 56:%join");
    assert_eq!(uses("@‸owner()"), "44:@owner= 53:@owner 56:@owner");
    assert_eq!(uses("zeroinitializer, com‸dat"), "7:$shared= 13:comdat 14:$shared");
    assert_eq!(uses("#‸0 {"), "18:#0 50:#0=");
    assert_eq!(uses("loop !‸1"), "27:!1 54:!1= 54:!1");
}

#[test]
fn mlir_names_lead_to_their_definitions_and_uses() {
    let uses = |marked| uses(MLIR_NAMES, marked);
    assert_eq!(uses("::@‸twice"), "7:@twice 9:@twice=");
    assert_eq!(uses("call @‸twice"), "16:@twice= 21:@twice");
    assert_eq!(uses("@‸generic"), "13:\"generic\"= 22:@generic");
    assert_eq!(uses("%r#1‸"), "21:%r= 23:%r 29:%r");
    assert_eq!(uses("%total, %‸3"), "24:%3= 25:%3");
    assert_eq!(uses("!‸cell"), "4:!cell= 18:!cell 24:!cell");
    assert_eq!(uses("loc(#‸loc1"), "5:#loc1= 19:#loc1");
    assert_eq!(uses("^‸bb1"), "31:^bb1 32:^bb1= 34:^bb1");
}

#[test]
fn chunks_keep_their_names_apart_but_items_share_values() {
    let text = "func.func private @f()\n// -----\n%v = acme.wire\nfunc.func private @f()\nacme.use %v {to = @f}\n";
    assert_eq!(uses(text, "= @‸f"), "4:@f= 5:@f");
    assert_eq!(uses(text, "use %‸v"), "3:%v= 5:%v");
}

#[test]
fn broken_and_undefined_names_still_have_references() {
    let text = "define i32 @f(i32 %n) {\n  %a = add %n, (\n  call void @llvm.trap(i32 %lost)\n  call void @llvm.trap()\n  ret i32 %lost\n";
    assert_eq!(uses(text, "add %‸n"), "1:%n= 2:%n");
    assert_eq!(uses(text, "@‸llvm"), "3:@llvm.trap 4:@llvm.trap");
    assert_eq!(uses(text, "%‸lost"), "3:%lost 5:%lost");
}

#[test]
fn the_outline_nests_modules_functions_and_blocks() {
    assert_snapshot!(outline_of(&format!("{MLIR_NAMES}// -----\nmodule {{\n  func.func @unclosed() {{\n")), @"
    Module chunk 1
      Attribute #shift
      Type !cell
      Module @outer (module)
        Module @inner (module)
          Function @twice
        Function @generic
        Function @twice (declaration)
        Function @sum (2 cycles)
          Block ^bb1 (depth 1, header, latch, exiting)
          Block ^done
    Module chunk 2
      Module module
        Function @unclosed (declaration)
    ");
}

#[test]
fn a_large_text_is_outlined_and_folded_from_summaries_alone() {
    let text: String = (0..3000)
        .map(|i| format!("define void @f{i}() {{\na:\nbr label %b\nb:\nbr label %c\nc:\nret void\n}}\n"))
        .collect();
    let (snapshot, control) = (snapshot(&text), Control::default());
    assert_eq!(outline::outline(&snapshot, &control).unwrap().len(), 3000);
    assert_eq!(folding::folds(&snapshot, 5000, &control).unwrap().len(), 3000);
    assert!(snapshot.items().all(|item| !item.has_answered::<layout::Layout>()));
}

#[test]
fn search_puts_the_best_matches_first() {
    let found = outline::search(&snapshot(LLVM_NAMES), "@er", 4, &Control::default()).unwrap();
    assert_eq!(
        found.iter().map(|(_, it)| &it.name[..]).collect::<Vec<_>>(),
        ["@owner", "$owner", "@member", "@other.name"]
    );
}

#[test]
fn folds_leave_closing_braces_in_view() {
    assert_eq!(folds_of(LLVM_NAMES, 100), "3-5 7-8 18-31 22-27 29-31 36-41 44-47 46-47 52-54 ");
    assert_eq!(folds_of(MLIR_NAMES, 100), "3-5 7-37 8-11 9-10 13-14 18-36 23-26 28-29 32-34 35-36 ");
    let metadata: String = (0..1000).map(|i| format!("!{i} = !{{}}\n")).collect();
    assert_eq!(folds_of(&metadata, 100), "1-1000 ");
}

#[test]
fn calls_are_grouped_and_recursion_is_marked() {
    let text = "define void @a() {\n call void @b()\n call void @c()\n call void @b()\n ret void\n}\n\
                define void @b() {\n call void @a()\n ret void\n}\ndeclare void @c()\n@p = global ptr @b\n";
    let show = |calls: Vec<Calls>| {
        let row = |it: &Calls| {
            format!("{} {} x{}", it.function.name, it.function.detail.as_deref().unwrap_or("-"), it.sites.len())
        };
        calls.iter().map(row).collect::<Vec<_>>()
    };
    let (snapshot, offset) = snapshot_at(text, "ret‸ void");
    assert_eq!(show(Function::at(&snapshot, offset).unwrap().outgoing()), ["@b recursive x2", "@c declaration x1"]);
    let moved = Function::named(&snapshot, "@b", 0).unwrap();
    assert_eq!(show(moved.incoming(&Control::default()).unwrap()), ["@a recursive x2"]);
}

#[test]
fn hints_name_each_blocks_part_in_its_cycle() {
    let hinted = |text: &str, range: Range<usize>| {
        let hints = hints::hints(&snapshot(text), range, &Control::default()).unwrap();
        let row = |(at, it): &(usize, hints::Hint)| {
            format!("{} «{it}»\n", text[..*at].lines().last().unwrap().split(" = ").last().unwrap().trim())
        };
        hints.iter().map(row).collect::<String>()
    };
    let llvm = include_str!("../../../../examples/irreducible.ll");
    assert_snapshot!(hinted(llvm, 0..llvm.len()) + &hinted(MLIR_NAMES, 0..MLIR_NAMES.len()), @"
    for.body: «depth 1, header»
    while.cond: «depth 2, entry, latch, exiting»
    run: «depth 2, header, entry»
    while.end: «depth 1, latch, exiting»
    %r#0) -> (i32) { «depth 1»
    ^bb1(%2: i32): «depth 1, header, latch, exiting»
    ");
    let line = llvm.find("\nwhile.end:").unwrap();
    assert_eq!(hinted(llvm, line..line + 20), "while.end: «depth 1, latch, exiting»\n");
}

#[test]
fn names_are_coloured_by_their_meaning() {
    let coloured = |text: &str, needle: &str| {
        let start = text.find(needle).unwrap();
        let tokens = colours(&snapshot(text), start..start + needle.len(), &Control::default()).unwrap();
        tokens.iter().map(|it| format!("{}={:?} ", &text[it.range.clone()], it.colour)).collect::<String>()
    };
    assert_eq!(coloured(LLVM_NAMES, "%1, ptr @shared, i32 0"), "%1=Type ptr=Type @shared=Global i32=Type 0=Number ");
    assert_eq!(
        coloured(LLVM_NAMES, "%0, ptr blockaddress(@jump"),
        "%0=Parameter ptr=Type blockaddress=Keyword @jump=Function "
    );
    assert_eq!(coloured(MLIR_NAMES, "@inner::@twice"), "@inner=Module @twice=Function ");
    assert_eq!(coloured(MLIR_NAMES, "cf.br ^bb1(%1"), "cf.br=Keyword ^bb1=Label %1=Value ");
    assert_eq!(coloured("/* a\r\nb */ ; c", "/* a\r\nb */ ; c"), "/* a=Comment b */=Comment ; c=Comment ");
}
