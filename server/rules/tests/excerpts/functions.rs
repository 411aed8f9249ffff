//! Large functions with no error, made of seeded runs of statements.

use cyclens_syntax::Language;
use fastrand::Rng;

/// `$0` to `$9` stand for numbers that are new in the run, `$V` for a value that dominates it, `$W` for another, and
/// `$B` for the block that it starts in. A run leaves its `$0` to those after it, and ends in its block `$9` if it has one.
const LLVM: &[&str] = &[
    "  %$0 = add nuw i32 %$V, %$W",
    "  %$0 = mul i32 %$V, 3, !dbg !1 ; a comment",
    "  %$0 = load i32, ptr @g, align 4\n  store i32 %$V, ptr %p\n    #dbg_value(i32 %$W, !1, !DIExpression(), !1)",
    "  %$0 = call i32 @f(i32 %$V, ptr %p)\n  call void %p(i32 %$W)",
    "  %$0 = add i32 %$V, 1\n  %$1 = insertvalue { i32, i8 } poison, i32 %$0, 0\n  %$2 = extractvalue { i32, i8 } %$1, 1\n  \
     store i8 %$2, ptr %p\n  %$3 = getelementptr %T, ptr %p, i64 0, i32 1",
    "  %$0 = add i32 %$V, 2\n  %$1 = icmp eq i32 %$0, %$W\n  br i1 %$1, label %$2, label %$9\n\n$2:   ; preds = %$B\n  \
     %$3 = add i32 %$0, 1\n  br label %$9\n\n$9:\n  %$a = phi i32 [ %$V, %$B ], [ %$3, %$2 ]\n  store i32 %$a, ptr %p",
    "  %$0 = add i32 %$V, 3\n  br label %$1\n$1:\n  %$2 = phi i32 [ 0, %$B ], [ %$3, %$1 ]\n  %$3 = add i32 %$2, %$0\n  \
     store i32 0, ptr %p\n  %$4 = icmp eq i32 %$3, %$W\n  br i1 %$4, label %$9, label %$1, !llvm.loop !0\n$9:",
    "  %$0 = add i32 %$V, 4\n  switch i32 %$W, label %$9 [\n    i32 0, label %$1\n  ]\n$1:\n  br label %$9\n$9:",
];

/// Each has a finding, or is read by its shape.
const RARE_LLVM: &[&str] = &[
    "  %$0 = add i32 %$V, 5\n  br label %$1\n$1:\n  %$2 = phi i32 [ 0, %$B ], [ %$3, %$1 ]\n  %$3 = add i32 %$2, 1\n  \
     br i1 poison, label %$9, label %$1\n$9:",
    "  %$0 = add i32 %$V, 6\n  br i1 poison, label %$1, label %$2\n$1:\n  br label %$2\n$2:\n  \
     br i1 poison, label %$1, label %$9\n$9:",
    "  %$0 = add i32 %$V, 7\n  br label %$9\n$1:\n  %$2 = add i32 %$0, 1\n  br label %$9\n$9:",
    "  %$0 = add nws i32 %$V, 1",
    "  %$0 = newop i32 %$V",
    "  %$0 = invoke i32 @f(i32 %$V, ptr %p)\n      to label %$9 unwind label %$1\n$1:\n  unreachable\n$9:",
];

const MLIR: &[&str] = &[
    "  %$0 = arith.addi %$V, %$W : i32 loc(#loc1)",
    "  %$0 = \"a.b\"(%$V) <{c = #map, d = @f}> : (i32) -> i32",
    "  %$0 = call @f(%$V)\n    : (i32) -> i32 // a comment\n  memref.store %$W, %p[] : memref<i32>",
    "  %$0 = a.b %$V\n  no_dialect %$W",
    "  %$0 = scf.for %i = %$V to %$W step %$V iter_args(%x = %$V) -> i32 {\n    %in = arith.muli %i, %x : i32\n    \
     scf.if %in {\n      a.c %$W\n    } else {\n      a.c %i\n      a.d %in\n    }\n    %out = a.e %in, %$W\n    \
     scf.yield %out : i32\n  } {note = #map}",
    "  %$0 = \"a.region\"(%$V) ({\n  ^bb0(%in: i32):\n    %out = a.e %in, %$W\n    \"a.br\"()[^next] : () -> ()\n  ^next:\n    \
     a.yield %out\n  }) : (i32) -> i32",
    "  %$0 = a.b %$V\n  llvm.cond_br %$0, ^$2, ^$9(%$V : i32)\n^$2:  // pred: ^$B\n  %$3 = a.b %$0\n  cf.br ^$9(%$3 : i32)\n\
     ^$9(%$a: i32):\n  a.c %$a",
    "  %$0 = a.b %$V\n  cf.br ^$1(%$0 : i32)\n^$1(%$2: i32):\n  %$3 = arith.addi %$2, %$W : i32\n  a.c %$0\n  \
     cf.cond_br %$3, ^$1(%$3 : i32), ^$9\n^$9:",
];

const RARE_MLIR: &[&str] = &[
    "  %$0 = a.b %$V\n  cf.br ^$1(%$0 : i32)\n^$1(%$2: i32):\n  %$3 = arith.addi %$2, %$W : i32\n  \
     cf.cond_br %$0, ^$1(%$3 : i32), ^$9\n^$9:",
    "  %$0 = a.b %$V\n  llvm.br ^$9\n^$1:\n  %$2 = a.b %$0\n  llvm.br ^$9\n^$9:",
    "  %$0 = a.b %$V, %nowhere",
];

const MIR: &[&str] = &[
    "    %$0:gr32 = ADD32rr %$V, %$W, implicit-def dead $eflags\n\n  bb.$9:",
    "    %$0:gr32 = MOV32ri @g\n    JCC_1 %bb.$9, 4, implicit $eflags\n  bb.$1:\n    successors: %bb.$9\n    \
     JMP_1 %bb.$9\n  bb.$9.next:",
    "    %$0:gr32 = COPY %$V\n  bb.$1:\n    JCC_1 %bb.$1, 4, implicit $eflags\n    DBG_VALUE %$0\n  bb.$9:",
];

const RARE_MIR: &[&str] = &["    %$0:gr32 = COPY %$V\n    JMP_1 %bb.$9\n  bb.$1:\n    NOOP\n  bb.$9:"];

pub fn function(language: Language, runs: usize, random: &mut Rng) -> String {
    let (usual, rare) = match language {
        Language::Llvm => (LLVM, RARE_LLVM),
        Language::Mlir => (MLIR, RARE_MLIR),
        Language::Mir => (MIR, RARE_MIR),
    };
    let prefix = if language == Language::Mir || random.bool() { "" } else { "v" };
    let rarity = random.choice([12, 40, 1000]).unwrap();
    let (mut body, mut values, mut block) = (String::new(), vec![format!("{prefix}0")], format!("{prefix}1"));
    for index in 1..=runs {
        let choices = if random.usize(..rarity) == 0 { rare } else { usual };
        let mut run = random.choice(choices).unwrap().replace("$B", &block);
        for mark in ["$V", "$W"] {
            run = run.replace(mark, &values[values.len() - 1 - random.usize(..values.len()) * random.usize(..2)]);
        }
        let new = |digit: usize| format!("{prefix}{}", 16 * index + digit);
        block = if run.contains("$9") { new(9) } else { block };
        body += &(0..=10).fold(run, |run, digit| run.replace(&format!("${digit:x}"), &new(digit)));
        body += "\n";
        values.push(new(0));
    }
    match language {
        Language::Llvm => format!(
            "%T = type {{ i8, i32 }}\n@g = global i32 0\n\ndefine i32 @f(i32 %{prefix}0, ptr %p) {{\n{}{body}  ret i32 0\n}}\n\n\
             declare void @d()\n!0 = !{{}}\n!1 = !{{}}\n",
            if prefix.is_empty() { "" } else { "v1:\n" }
        ),
        Language::Mlir => format!(
            "#map = 1\nmodule {{\nfunc.func @f(%{prefix}0: i32, %p: memref<i32>) {{\n{body}  return\n}}\n}}\n#loc1 = loc(unknown)\n"
        ),
        Language::Mir => format!(
            "---\nname: f\nregisters:\n{}jumpTable:\n  entries:\n  - blocks: [ '%bb.1' ]\nbody: |\n  bb.1:\n{body}    RET64\n...\n\
             ---\nname: g\nbody: |\n  bb.0:\n    RET64\n...\n",
            "  - { id: 0, class: gr32 }\n".repeat(runs)
        ),
    }
}
