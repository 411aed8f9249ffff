//! Shapes that make careless code quadratic, each at one size and at ten times that.

use crate::cold::check;
use crate::editor::{BRANCHES, Session};
use crate::inputs::folder;
use crate::measure::{header, median, percentile, time};
use crate::support::cfg::Cfg;
use crate::support::lsp::Client;

fn repeat(count: usize, piece: impl Fn(usize) -> String) -> String {
    (0..count).map(piece).collect()
}

/// A function whose block `i` of `size` branches to `targets(i)`; the block after them returns.
fn function(size: usize, targets: impl Fn(usize) -> Vec<usize>) -> String {
    Cfg { successors: (0..size).map(targets).chain([Vec::new()]).collect() }.to_llvm("shape")
}

/// The same as a kernel that branches on the thread's id, with a barrier half way.
fn divergent(size: usize, targets: impl Fn(usize) -> Vec<usize>) -> String {
    let middle = format!("\nb{}:\n", size / 2);
    function(size, targets)
        .replace(
            "void @shape(i32 %key) {\nb0:",
            "amdgpu_kernel void @shape() {\nb0:\n  %key = call i32 @llvm.amdgcn.workitem.id.x()",
        )
        .replace(&middle, &format!("{middle}  call void @llvm.amdgcn.s.barrier()\n"))
}

pub fn functions(count: usize) -> String {
    let sums = repeat(50, |i| format!("  %sum{i} = add i64 %n, {i}\n"));
    repeat(count, |i| {
        format!(
            "define void @step{i}(i64 %n) {{\n{sums}  br label %again\nagain:\n  call void @step{}(i64 %n)\n  br i1 poison, label %again, label %end\nend:\n  ret void\n}}\n",
            i / 3
        )
    })
}

fn kernels(count: usize) -> String {
    let define =
        |head: String, callee: usize| format!("define {head}() {{\n  call void @helper{callee}()\n  ret void\n}}\n");
    repeat(count, |i| define(format!("spir_kernel void @kernel{i}"), i % 100))
        + &repeat(100, |i| define(format!("void @helper{i}"), i + 1))
        + "declare void @helper100()\n"
}

pub fn run() {
    type Shape = (&'static str, usize, fn(usize) -> String);
    let shapes: [Shape; 11] = [
        ("blocks in a chain", 20_000, |size| function(size, |i| vec![i + 1])),
        ("blocks in one deep nest", 20_000, |size| {
            function(size, |i| if i > size / 2 { vec![size - i, i + 1] } else { vec![i + 1] })
        }),
        ("blocks in a ladder of irreducible cycles", 21_000, |size| {
            function(size, |i| [vec![i + 1, i + 2], vec![i + 1], vec![i.max(1) - 1, i + 1]][i % 3].clone())
        }),
        ("blocks in a deep nest with divergent exits", 20_000, |size| {
            divergent(size, |i| if i > size / 2 { vec![size - i, i + 1] } else { vec![i + 1] })
        }),
        ("blocks in a deep nest of divergent branches", 20_000, |size| {
            divergent(size, |i| if i < size / 2 { vec![i + 1, size - i] } else { vec![i + 1] })
        }),
        ("blocks in a ladder of divergent branches", 20_000, |size| {
            divergent(size, |i| if i < size / 2 { vec![i + 1, size / 2 + i + 1] } else { vec![i + 1] })
        }),
        ("cases of one switch", 20_000, |size| function(size, |i| if i == 1 { (2..=size).collect() } else { vec![1] })),
        ("instructions on one line", 80_000, |size| {
            format!("define void @f() {{ {}ret void }}", repeat(size, |i| format!("%v{i} = add i32 1, 2 ")))
        }),
        ("globals", 100_000, |size| {
            repeat(size, |i| format!("@g{} = global ptr @g{i}\n", i + 1)) + "@g0 = global i8 0\n"
        }),
        ("kernels that share their helpers", 10_000, kernels),
        ("`// -----` chunks", 1_000, |size| repeat(size, |_| "// -----\nfunc.func @f() {\n  return\n}\n".to_owned())),
    ];
    header(&["`cyclens check` on", "Time", "Ten times as many", "Growth"]);
    let path = folder().join("shape");
    for (title, size, text) in shapes {
        let [small, large] = [size, 10 * size].map(|size| {
            std::fs::write(&path, text(size)).unwrap();
            median(&[(); 5].map(|()| check(&path))).seconds
        });
        println!("| {size} {title} | {} | {} | {:.1}× |", time(small), time(large), large / small);
    }
    let [small, large] = [3_000, 30_000].map(|count| {
        let mut session = Session::open(Client::start(), "functions.ll", functions(count));
        percentile(&session.type_at(&session.spots("", BRANCHES, 200), "x"), 50)
    });
    println!("| A keystroke among 3000 functions | {} | {} | {:.1}× |", time(small), time(large), large / small);
}
