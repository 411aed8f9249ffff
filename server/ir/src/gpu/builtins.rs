//! The intrinsics, library functions and MLIR ops through which threads differ or wait for each other.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Builtin {
    /// Differs between the threads of a wave.
    ThreadId,
    /// Differs between the waves of a work-group.
    WaveId,
    /// A shader's input or the result of a scan, which each thread has its own of.
    Input,
    Atomic,
    /// The same in a whole wave, whatever its operands.
    WaveWide,
    /// The same in a whole work-group, whatever its operands.
    GroupWide,
    /// The same in a whole wave if its second argument is: the lane whose value it gives.
    ReadLane,
    /// One of SPIR-V's operations on the threads of a scope, its first argument. With `may_scan`, the second says
    /// whether it reduces or scans.
    Collective {
        may_scan: bool,
    },
    /// All threads of a work-group wait for each other at it, if its arguments say so.
    Barrier(Waits),
}

impl Builtin {
    /// What a call of it is. `argument` gives those that are integer constants.
    pub fn with_arguments(self, argument: impl Fn(usize) -> Option<i128>) -> Builtin {
        const WORKGROUP: i128 = 2;
        const REDUCE: i128 = 0;
        match self {
            Builtin::Collective { may_scan: true } if argument(1).is_some_and(|it| it != REDUCE) => Builtin::Input,
            Builtin::Collective { .. } if argument(0).is_some_and(|it| it != WORKGROUP) => Builtin::WaveWide,
            Builtin::Collective { .. } => Builtin::GroupWide,
            other => other,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Waits {
    Always,
    /// If the argument at this index is SPIR-V's scope `Workgroup`.
    InScope(usize),
    /// If the last argument has DXIL's flag for a group sync.
    WithFlag,
    /// If the first argument is AMDGPU's number for the work-group's barrier.
    AtGroupBarrier,
    /// Unless it is given a number of threads after the barrier's own.
    Uncounted,
}

impl Waits {
    /// `arguments` has None for what is no integer constant.
    pub fn holds(self, arguments: &[Option<i128>]) -> bool {
        match self {
            Waits::Always => true,
            Waits::InScope(index) => arguments.get(index) == Some(&Some(2)),
            Waits::WithFlag => matches!(arguments.last(), Some(Some(flags)) if flags & 1 == 1),
            Waits::AtGroupBarrier => arguments.first() == Some(&Some(-1)),
            Waits::Uncounted => arguments.len() < 2,
        }
    }
}

/// Whether a name is `family`, or starts with it and a dot.
pub(super) fn is_in(name: &str, family: &str) -> bool {
    name.strip_prefix(family).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

pub(super) fn is_in_any(name: &str, families: &[&str]) -> bool {
    families.iter().any(|family| is_in(name, family))
}

/// What a function or a variable is, by its name with no sigil.
pub(super) fn of_symbol(symbol: &str) -> Option<Builtin> {
    if let Some(intrinsic) = symbol.strip_prefix("llvm.") {
        return of_intrinsic(intrinsic);
    }
    if let Some(operation) = symbol.strip_prefix("dx.op.") {
        return of_dxil(operation.split_once('.').map_or(operation, |(class, _)| class));
    }
    // clspv names SPIR-V's `OpControlBarrier` by its number, which it also passes first.
    if is_in(symbol, "_Z8spirv.op.224") {
        return Some(Builtin::Barrier(Waits::InScope(1)));
    }
    match unmangled(symbol) {
        Some(name) => of_library(name).or_else(|| of_opencl(name)),
        None => of_library(symbol),
    }
}

pub(super) fn of_mlir_op(name: &str) -> Option<Builtin> {
    Some(match name {
        "gpu.thread_id" | "gpu.global_id" | "gpu.lane_id" => Builtin::ThreadId,
        "gpu.subgroup_id" => Builtin::WaveId,
        "gpu.subgroup_reduce" | "gpu.subgroup_broadcast" => Builtin::WaveWide,
        "gpu.all_reduce" => Builtin::GroupWide,
        "gpu.barrier" | "rocdl.barrier" | "amdgpu.lds_barrier" => Builtin::Barrier(Waits::Always),
        "nvvm.barrier" => Builtin::Barrier(Waits::Uncounted),
        "memref.atomic_rmw" | "memref.generic_atomic_rmw" | "llvm.atomicrmw" | "llvm.cmpxchg" => Builtin::Atomic,
        _ => return name.strip_prefix("rocdl.").map_or_else(|| of_nvvm(name.strip_prefix("nvvm.")?), of_amdgcn),
    })
}

/// Whether a statement of inline assembly is a barrier for the whole work-group. Escapes are as written.
pub(super) fn has_barrier(assembly: &str) -> bool {
    let spaced = assembly.replace("\\0A", ";").replace("\\09", " ");
    spaced.split([';', '\n', '{', '}']).any(|statement| {
        let mut words = statement.split([' ', '\t', ',']).filter(|word| !word.is_empty() && !word.starts_with('@'));
        let mut parts = words.next().unwrap_or_default().split('.').filter(|&part| part != "cta");
        match (parts.next(), parts.next()) {
            (Some("s_barrier"), None) => true,
            (Some("s_barrier_wait"), None) => words.eq(["-1"]),
            // One more operand is the number of threads that take part.
            (Some("bar" | "barrier"), Some("sync")) => words.count() == 1,
            (Some("bar" | "barrier"), Some("red")) => words.count() == 3,
            _ => false,
        }
    })
}

/// The `barrier` of `_Z7barrierj`.
fn unmangled(symbol: &str) -> Option<&str> {
    let rest = symbol.strip_prefix("_Z")?;
    let (length, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
    rest.get(..length.parse().ok()?)
}

fn of_intrinsic(name: &str) -> Option<Builtin> {
    match name.split_once('.')? {
        ("amdgcn", name) => of_amdgcn(name),
        ("nvvm", name) => of_nvvm(name),
        ("dx" | "spv", name) => of_hlsl(name),
        ("r600", "group.barrier") | ("cuda", "syncthreads") => Some(Builtin::Barrier(Waits::Always)),
        ("r600", name) => is_in(name, "read.tidig").then_some(Builtin::ThreadId),
        _ => None,
    }
}

fn of_amdgcn(name: &str) -> Option<Builtin> {
    Some(match name {
        "s.barrier" => Builtin::Barrier(Waits::Always),
        "s.barrier.wait" => Builtin::Barrier(Waits::AtGroupBarrier),
        "wave.id" => Builtin::WaveId,
        _ if is_in_any(name, &["workitem.id", "mbcnt"]) => Builtin::ThreadId,
        _ if name.contains("atomic.") && !name.contains(".load") => Builtin::Atomic,
        _ => return None,
    })
}

fn of_nvvm(name: &str) -> Option<Builtin> {
    Some(match name.strip_prefix("read.ptx.sreg.") {
        Some("warpid") => Builtin::WaveId,
        Some(register) if is_in_any(register, &["tid", "laneid", "lanemask"]) => Builtin::ThreadId,
        None if is_in(name, "atomic") => Builtin::Atomic,
        None if is_in(name, "barrier0")
            || matches!(name, "bar.sync" | "barrier.n" | "barrier.sync")
            || is_in(name, "barrier.cta") && name.ends_with(".all") =>
        {
            Builtin::Barrier(Waits::Always)
        }
        _ => return None,
    })
}

fn of_hlsl(name: &str) -> Option<Builtin> {
    const IDS: [&str; 5] =
        ["thread.id", "flattened.thread.id", "wave.getlaneindex", "wave.is.first.lane", "subgroup.local.invocation.id"];
    const WAVE_WIDE: [&str; 5] = ["wave.all", "wave.any", "wave.ballot", "wave.reduce", "wave.active"];
    Some(match name {
        _ if name.ends_with("barrier.with.group.sync") => Builtin::Barrier(Waits::Always),
        _ if is_in_any(name, &IDS) => Builtin::ThreadId,
        _ if is_in_any(name, &WAVE_WIDE) => Builtin::WaveWide,
        _ if is_in(name, "wave.readlane") => Builtin::ReadLane,
        _ if is_in(name, "subgroup.id") => Builtin::WaveId,
        _ if is_in(name, "load.input") => Builtin::Input,
        _ if is_in(name, "resource.updatecounter") => Builtin::Atomic,
        _ => return None,
    })
}

fn of_dxil(class: &str) -> Option<Builtin> {
    Some(match class {
        "threadId"
        | "threadIdInGroup"
        | "flattenedThreadIdInGroup"
        | "waveGetLaneIndex"
        | "waveIsFirstLane"
        | "dispatchRaysIndex" => Builtin::ThreadId,
        "loadInput" | "wavePrefixOp" => Builtin::Input,
        "atomicBinOp" | "atomicCompareExchange" | "bufferUpdateCounter" => Builtin::Atomic,
        "waveAllTrue" | "waveAnyTrue" | "waveAllOp" | "waveReadLaneFirst" => Builtin::WaveWide,
        _ if class.starts_with("waveActive") => Builtin::WaveWide,
        _ if class.starts_with("barrier") => Builtin::Barrier(Waits::WithFlag),
        _ => return None,
    })
}

/// OpenCL's functions are overloaded, and so always mangled.
fn of_opencl(name: &str) -> Option<Builtin> {
    let is_collective = |what: &str| matches!(what, "all" | "any" | "broadcast") || what.starts_with("reduce_");
    Some(match name {
        "barrier" | "work_group_barrier" => Builtin::Barrier(Waits::Always),
        "get_global_id"
        | "get_local_id"
        | "get_global_linear_id"
        | "get_local_linear_id"
        | "get_sub_group_local_id" => Builtin::ThreadId,
        "get_sub_group_id" => Builtin::WaveId,
        _ if name.starts_with("atom_") => Builtin::Atomic,
        _ if name.starts_with("atomic_") && !name.starts_with("atomic_load") => Builtin::Atomic,
        _ if name.strip_prefix("work_group_").is_some_and(is_collective) => Builtin::GroupWide,
        _ if name.strip_prefix("sub_group_").is_some_and(is_collective) => Builtin::WaveWide,
        _ => return None,
    })
}

/// SPIR-V's builtins, and the device libraries of CUDA, HIP and HLSL.
fn of_library(name: &str) -> Option<Builtin> {
    let name = name.strip_prefix("__")?;
    let Some(spirv) = name.strip_prefix("spirv_") else {
        return match name {
            "ockl_get_local_id" | "ockl_get_global_id" | "ockl_lane_u32" | "hlsl_wave_get_lane_index" => {
                Some(Builtin::ThreadId)
            }
            _ if name.starts_with("ockl_wgred_") => Some(Builtin::GroupWide),
            _ => name.starts_with("syncthreads").then_some(Builtin::Barrier(Waits::Always)),
        };
    };
    let spirv = spirv.strip_prefix("BuiltIn").unwrap_or(spirv);
    Some(match spirv.split_once(['_', '.']).map_or(spirv, |(name, _)| name) {
        "GlobalInvocationId"
        | "LocalInvocationId"
        | "LocalInvocationIndex"
        | "GlobalLinearId"
        | "SubgroupLocalInvocationId" => Builtin::ThreadId,
        "SubgroupId" => Builtin::WaveId,
        "ControlBarrier" => Builtin::Barrier(Waits::InScope(0)),
        "GroupAll" | "GroupAny" | "GroupBroadcast" => Builtin::Collective { may_scan: false },
        "GroupIAdd" | "GroupFAdd" | "GroupSMin" | "GroupUMin" | "GroupFMin" | "GroupSMax" | "GroupUMax"
        | "GroupFMax" => Builtin::Collective { may_scan: true },
        name if name.starts_with("Atomic") && name != "AtomicLoad" => Builtin::Atomic,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_barrier_for_all_threads_counts_in_assembly() {
        let all = ["bar.sync 0;", "membar.cta;\\0A\\09barrier.cta.sync.aligned $0;", "s_waitcnt 0\\0As_barrier"];
        assert_eq!(all.map(has_barrier), [true; 3]);
        let some = ["bar.sync 1, 64;", "bar.warp.sync -1;", "bar.arrive 0, 32;", "s_barrier_signal -1", ""];
        assert_eq!(some.map(has_barrier), [false; 5]);
    }

    #[test]
    fn library_functions_are_known_through_their_mangling() {
        assert_eq!(of_symbol("_Z12get_local_idj"), Some(Builtin::ThreadId));
        assert_eq!(of_symbol("_Z22__spirv_ControlBarrieriii"), Some(Builtin::Barrier(Waits::InScope(0))));
        assert_eq!(["barrier", "_Z12get_group_idj", "_Z99short"].map(of_symbol), [None; 3]);
    }
}
