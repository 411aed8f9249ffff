use cyclens_db::{Control, Snapshot};
use cyclens_ir::function_cycles::functions;
use cyclens_syntax::Language;

use crate::{Fate, Kind, Reader, Record, source_loops};

/// In `@f`: an outer loop on line 2, one on line 3 inside it, and one inlined from line 20, in `g`.
const IR: &str = r#"define void @f(i1 %c) !dbg !1 {
entry:
  br label %outer
outer:
  call void @h(), !dbg !10
  br label %inner, !dbg !11
inner:
  call void @h(), !dbg !4
  br i1 %c, label %inner, label %latch, !llvm.loop !21
latch:
  br i1 %c, label %outer, label %inlined, !llvm.loop !20
inlined:
  br i1 %c, label %inlined, label %copy, !dbg !6, !llvm.loop !22
copy:
  br i1 %c, label %copy, label %end, !dbg !6
end:
  ret void
}
declare void @h()
!0 = !DIFile(filename: "src/a.c", directory: "/")
!1 = distinct !DISubprogram(name: "f", file: !0)
!2 = !DILocation(line: 2, column: 3, scope: !1)
!3 = !DILocation(line: 3, column: 5, scope: !1)
!4 = !DILocation(line: 4, column: 7, scope: !1)
!5 = distinct !DISubprogram(name: "g", file: !0)
!6 = !DILocation(line: 20, column: 3, scope: !5, inlinedAt: !9)
!9 = !DILocation(line: 9, column: 3, scope: !1)
!10 = !DILocation(line: 4, column: 9, scope: !1)
!11 = !DILocation(line: 4, column: 5, scope: !1)
!20 = distinct !{!20, !2}
!21 = distinct !{!21, !3}
!22 = distinct !{!22, !6}
"#;

/// `head` is the kind, the pass, the name, the function, the line and the column.
fn entry(head: &str, message: &str) -> String {
    let [kind, pass, name, function, line, column] = head.split(' ').collect::<Vec<_>>()[..] else { panic!("{head}") };
    format!(
        "--- !{kind}\nPass:            {pass}\nName:            {name}\nDebugLoc:        {{ File: 'src/a.c', Line: {line}, \n\
         \x20                  Column: {column} }}\nFunction:        {function}\nArgs:\n  - String:          '{message}'\n...\n"
    )
}

const INLINED: &str = "--- !Passed\nPass: inline\nName: Inlined\nFunction: f\nArgs:\n  - Callee:          g\n...\n";

fn record(text: &str) -> Record {
    Reader::read(text.as_bytes()).unwrap()
}

/// For each loop of `IR` that has a remark, its cycles and its fate.
fn fates(remarks: &str) -> Vec<String> {
    let snapshot =
        Snapshot::read(IR.to_owned(), Language::Llvm, Default::default(), &cyclens_rules::CHECKS, &Control::default());
    let (snapshot, record) = (snapshot.unwrap(), record(remarks));
    let (item, code) = (snapshot.item(0), snapshot.item(0).code());
    let loops = source_loops(&record, item, &code, &functions(&code)[0]);
    let describe = |found: &crate::SourceLoop| {
        let mut cycles: Vec<String> = found.nests.iter().map(|&nest| code.nest_title(nest)).collect();
        cycles.sort();
        let fates: Vec<String> = found.fates(&record).iter().map(|fate| fate.describe(found.place.as_ref())).collect();
        format!("{}: {}", cycles.join(" "), fates.join("; "))
    };
    loops.iter().filter(|found| !found.remarks.is_empty()).map(describe).collect()
}

#[test]
fn a_reason_goes_to_the_loop_that_holds_its_instruction() {
    let reason = entry("Analysis '' CantVectorizeLibcall f 4 7", "loop not vectorized: it''s a call");
    let verdict = entry("Missed loop-vectorize MissedDetails f 3 5", "loop not vectorized");
    let expected = ["%inner: not vectorized: it's a call (at 4:7)"];
    assert_eq!(fates(&(reason.clone() + &verdict)), expected);
    assert_eq!(fates(&format!("\u{feff}{}", reason.replace('\n', "\r\n"))), expected);
}

#[test]
fn an_inlined_loop_has_the_remarks_of_its_caller_and_those_from_before_the_inlining() {
    let peeled = entry("Passed loop-unroll Peeled g 20 3", "peeled loop by 1 iterations");
    let own = entry("Passed loop-vectorize Vectorized f 20 3", "vectorized loop (width: 4)");
    let later = entry("Missed loop-vectorize MissedDetails g 20 3", "loop not vectorized");
    let expected = ["%copy %inlined: vectorized: width: 4; peeled by 1 iterations"];
    assert_eq!(fates(&[&*peeled, INLINED, &own, &later].concat()), expected);
}

#[test]
fn a_loop_that_is_gone_leaves_nothing_to_the_one_round_it() {
    let unrolled = entry("Passed loop-unroll FullyUnrolled f 4 5", "completely unrolled loop with 2 iterations");
    let replaced = entry("Passed loop-idiom ProcessLoopStridedStore f 4 9", "Transformed into memset");
    let deleted = entry("Passed loop-delete Invariant f 4 5", "Loop deleted because it is invariant");
    assert_eq!(fates(&unrolled), [""; 0]);
    assert_eq!(fates(&(replaced.clone() + &deleted)), [""; 0]);
    assert_eq!(fates(&replaced), ["%inner: replaced: Transformed into memset (at 4:9)"]);
    let gone = record(&(replaced + &deleted));
    assert!(gone.remarks.iter().all(|remark| remark.loop_place().unwrap().to_string() == "a.c:4:5"));
    assert_eq!(Fate::of(gone.remarks.iter()).iter().map(Fate::in_brief).collect::<Vec<_>>(), ["replaced"]);
}

#[test]
fn copies_that_fared_differently_have_both_fates() {
    let log =
        "a.c:20:3: remark: vectorized loop (width: 4) [-Rpass=loop-vectorize]\nremark: a.c:20:3: loop not vectorized\n";
    assert_eq!(fates(&log.replace("remark: ", "\x1b[1mremark: \x1b[0m").replace('\n', "\r")), fates(log));
    assert_eq!(fates(log), ["%copy %inlined: vectorized: width: 4; in another copy, not vectorized"]);
}

#[test]
fn each_compiler_has_its_own_form_of_message() {
    let log = "C:\\a.c:4:7: remark: loop not vectorized: unsafe\nBackward dependence. [-Rpass-analysis=loop-vectorize]\n    4 | a[i] = 0;\n\
               remark: a.c:3:5: unrolled loop by a factor of 2\nnote: a.rs:1:2 loop-vectorize (missed): loop not vectorized\n\
               a.c:3:5: warning: loop not vectorized: no [-Wpass-failed=transform-warning]\n\
               a.c:1:1: warning: unused variable [-Wunused]\na.c:1:1: remark: 'g' inlined into 'f' [-Rpass=inline]\n";
    let record = record(log);
    let read: Vec<_> =
        record.remarks.iter().map(|it| (it.kind, &*it.pass, &*it.name, it.place.as_ref().unwrap().line)).collect();
    let expected = [
        (Kind::Analysis, "loop-vectorize", "", 4),
        (Kind::Passed, "loop-unroll", "PartialUnrolled", 3),
        (Kind::Missed, "loop-vectorize", "MissedDetails", 1),
        (Kind::Failure, "transform-warning", "", 3),
    ];
    assert_eq!((&read[..], record.others), (&expected[..], 1));
    assert_eq!(&*record.remarks[0].message, "loop not vectorized: unsafe\nBackward dependence.");
}

#[test]
fn a_record_keeps_each_remark_on_a_loop_once_and_counts_the_rest() {
    let verdict = entry("Missed loop-vectorize MissedDetails f 3 5", "loop not vectorized");
    let other = entry("Missed gvn LoadClobbered f 4 7", "load not eliminated");
    let record = record(&[&verdict, &other, &verdict, &verdict[..verdict.len() - 10]].concat());
    assert_eq!((record.remarks.len(), record.others, record.unreadable), (1, 1, 1));
}
