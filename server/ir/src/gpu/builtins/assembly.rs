//! Inline assembly, by the PTX ISA (`bar`, `barrier`, `elect.sync`, the special registers) and AMD's ISA guides.

use super::{Builtin, Gives, Id, Scope};

/// Escapes are as written.
pub(in crate::gpu) fn of_assembly(assembly: &str) -> Option<Builtin> {
    let spaced = assembly.replace("\\0A", ";").replace("\\09", " ");
    let statements = || spaced.split([';', '\n', '{', '}']).filter_map(of_statement);
    statements().find(|it| it.waits.is_some()).or_else(|| statements().next())
}

fn of_statement(statement: &str) -> Option<Builtin> {
    let mut words = statement.split([' ', '\t', ',']).filter(|word| !word.is_empty() && !word.starts_with('@'));
    let opcode = words.next()?;
    let mut parts = opcode.split('.').filter(|&part| part != "cta");
    let is_barrier = match (parts.next()?, parts.next()) {
        ("s_barrier", None) => true,
        ("s_barrier_wait", None) => words.eq(["-1"]),
        // Threads may meet at different copies of it. `bar` is always aligned.
        ("barrier", _) if !opcode.contains(".aligned") => false,
        // One more operand is the number of threads that take part.
        ("bar" | "barrier", Some("sync")) => words.count() == 1,
        ("bar" | "barrier", Some("red")) => words.count() == 3,
        ("elect", _) => return Some(Builtin::giving(Gives::PerLane)),
        ("atom", _) => return Some(Builtin::giving(Gives::Atomic)),
        ("mov", _) => return of_register(words.nth(1)?.strip_prefix('%')?.trim_start_matches('%')),
        _ => false,
    };
    is_barrier.then_some(Builtin::barrier(Some(Scope::Group)))
}

fn of_register(name: &str) -> Option<Builtin> {
    let mask = || name.starts_with("lanemask").then_some(Builtin::giving(Gives::ThreadId(Id::Other)));
    mask().or_else(|| super::tables::NVVM.get(&format!("read.ptx.sreg.{name}"), &|_| None))
}

#[cfg(test)]
#[test]
fn only_an_aligned_barrier_for_all_threads_waits() {
    let waits = |assembly| of_assembly(assembly).is_some_and(|it| it.waits.is_some());
    let all = ["bar.sync 0;", "membar.cta;\\0A\\09barrier.cta.sync.aligned $0;", "s_waitcnt 0\\0As_barrier"];
    assert_eq!(all.map(waits), [true; 3]);
    let some = ["bar.sync 1, 64;", "barrier.sync 0;", "bar.warp.sync -1;", "bar.arrive 0, 32;", "s_barrier_signal -1"];
    assert_eq!(some.map(waits), [false; 5]);
    assert_eq!(of_assembly("mov.u32 $0, %laneid;").map(|it| it.gives), Some(Gives::ThreadId(Id::InWave)));
}
