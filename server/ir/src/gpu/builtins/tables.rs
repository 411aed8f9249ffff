//! The vendors' lists. What is left out, such as arithmetic and shuffles, differs only if an operand does.

use std::sync::LazyLock;

use super::Gives::*;
use super::Meaning::{By, Collective, Gives};
use super::Scope::{Group, Wave};
use super::{Arguments, Builtin, Id, Meaning, Scope, Table, index};

const BARRIER: Meaning = Collective(GroupWide);

macro_rules! table {
    ($($names:literal => $meaning:expr,)*) => {
        Table(LazyLock::new(|| index(const { &[$(($names, $meaning),)*] })))
    };
}

/// After `llvm.nvvm.` or `nvvm.`, from LLVM 22's IntrinsicsNVVM.td and NVVMOps.td, and the older barriers that they
/// replace. By the PTX ISA only an aligned barrier must be the same instruction for all threads of a block, and that of
/// a cluster or of a count of threads need not be.
pub static NVVM: Table = table! {
    "read.ptx.sreg.tid*" => Gives(ThreadId(Id::InGroup)),
    "read.ptx.sreg.laneid" => Gives(ThreadId(Id::InWave)),
    "read.ptx.sreg.lanemask*" => Gives(ThreadId(Id::Other)),
    "read.ptx.sreg.warpid" => Gives(WaveId),
    "read.ptx.sreg.ntid*" => Gives(Size(Group)),
    "read.ptx.sreg.warpsize" => Gives(Size(Wave)),
    "elect.sync ldmatrix* tcgen05.ld*" => Gives(PerLane),
    "atomic*" => Gives(Atomic),
    "activemask vote* redux.sync* match.all*" => Gives(WaveWide),
    "barrier.cta.red.and.all barrier.cta.red.or.all barrier.cta.red.popc.all" => Gives(GroupWide),
    "barrier.cta.sync.aligned.all barrier.cta.red.and.aligned.all barrier.cta.red.or.aligned.all
     barrier.cta.red.popc.aligned.all barrier0* bar.sync barrier.n syncthreads" => BARRIER,
};

/// After `llvm.amdgcn.`, `llvm.r600.` or `rocdl.`, from LLVM 22's IntrinsicsAMDGPU.td and ROCDLOps.td.
pub static AMDGPU: Table = table! {
    "workitem.id* read.tidig*" => Gives(ThreadId(Id::InGroup)),
    "mbcnt*" => Gives(ThreadId(Id::Other)),
    "wave.id s.get.waveid.in.workgroup s.barrier.signal.isfirst" => Gives(WaveId),
    "workgroup.dim* read.local.size*" => Gives(Size(Group)),
    "wavefrontsize" => Gives(Size(Wave)),
    "inverse.ballot* writelane* live.mask ps.live interp* lds.param.load lds.direct.load* ds.read* ds.load*
     global.load.tr* global.load.tr4* global.load.tr6*" => Gives(PerLane),
    "atomic* flat.atomic* global.atomic* image.atomic* buffer.atomic* raw.buffer.atomic* raw.ptr.buffer.atomic*
     struct.buffer.atomic* struct.ptr.buffer.atomic* ds.atomic* ds.ordered* ds.append* ds.consume* ds.fadd* ds.fmax*
     ds.fmin*" => Gives(Atomic),
    "readfirstlane* readlane* ballot* icmp* fcmp* wave.reduce*" => Gives(WaveWide),
    "s.barrier barrier group.barrier s.cluster.barrier" => BARRIER,
    // -1 is the work-group's barrier and -3 the cluster's. Named barriers have numbers from 0.
    "s.barrier.wait" => By(|argument| Builtin::barrier(matches!(argument(0), Some(-1 | -3)).then_some(Group))),
};

/// From MLIR 22's GPUOps.td, AMDGPU.td, NVGPUOps.td and NVVMOps.td. `gpu::mlir` reads their clauses.
pub static MLIR: Table = table! {
    "gpu.thread_id" => Gives(ThreadId(Id::InGroup)),
    "gpu.global_id" => Gives(ThreadId(Id::InGrid)),
    "gpu.lane_id" => Gives(ThreadId(Id::InWave)),
    "gpu.subgroup_id" => Gives(WaveId),
    "gpu.block_dim" => Gives(Size(Group)),
    "gpu.subgroup_size" => Gives(Size(Wave)),
    "gpu.subgroup_mma_extract_thread_local nvgpu.ldmatrix amdgpu.transpose_load" => Gives(PerLane),
    "memref.atomic_rmw memref.generic_atomic_rmw llvm.atomicrmw llvm.cmpxchg amdgpu.raw_buffer_atomic*" => Gives(Atomic),
    "gpu.subgroup_reduce gpu.subgroup_broadcast gpu.ballot" => Gives(WaveWide),
    "gpu.barrier gpu.all_reduce amdgpu.lds_barrier nvvm.barrier nvvm.barrier.reduction" => BARRIER,
};

/// From clang 22's opencl-c.h. All work-items of a group must reach a work-group function.
pub static OPENCL: Table = table! {
    "get_local_id get_local_linear_id" => Gives(ThreadId(Id::InGroup)),
    "get_global_id get_global_linear_id" => Gives(ThreadId(Id::InGrid)),
    "get_sub_group_local_id" => Gives(ThreadId(Id::InWave)),
    "get_sub_group_eq_mask get_sub_group_ge_mask get_sub_group_gt_mask get_sub_group_le_mask get_sub_group_lt_mask"
        => Gives(ThreadId(Id::Other)),
    "get_sub_group_id" => Gives(WaveId),
    "get_local_size get_enqueued_local_size" => Gives(Size(Group)),
    "get_sub_group_size get_max_sub_group_size" => Gives(Size(Wave)),
    "sub_group_elect sub_group_scan* sub_group_non_uniform_scan* sub_group_inverse_ballot intel_sub_group_scan*
     sub_group_ballot_inclusive_scan sub_group_ballot_exclusive_scan intel_sub_group_block_read*
     intel_sub_group_block_read2 intel_sub_group_block_read4 intel_sub_group_block_read8" => Gives(PerLane),
    "atom* atomic_add atomic_sub atomic_inc atomic_dec atomic_min atomic_max atomic_and atomic_or atomic_xor atomic_xchg
     atomic_cmpxchg atomic_fetch* atomic_exchange* atomic_compare_exchange* atomic_flag_test_and_set*" => Gives(Atomic),
    "sub_group_all sub_group_any sub_group_ballot sub_group_broadcast* sub_group_reduce* sub_group_non_uniform_all*
     sub_group_non_uniform_any sub_group_non_uniform_broadcast sub_group_non_uniform_reduce*
     intel_sub_group_broadcast intel_sub_group_reduce*" => Gives(WaveWide),
    "sub_group_barrier" => By(|_| Builtin::barrier(Some(Wave))),
    "work_group_scan*" => Collective(PerLane),
    "barrier work_group_barrier work_group_all work_group_any work_group_broadcast work_group_reduce*
     async_work_group_copy async_work_group_strided_copy wait_group_events" => BARRIER,
};

/// After `__spirv_` or `__spirv_BuiltIn`, from the instructions of MLIR 22's `spirv` dialect and SPIR-V's builtins.
pub static SPIRV: Table = table! {
    "LocalInvocationId* LocalInvocationIndex*" => Gives(ThreadId(Id::InGroup)),
    "GlobalInvocationId* GlobalLinearId*" => Gives(ThreadId(Id::InGrid)),
    "SubgroupLocalInvocationId*" => Gives(ThreadId(Id::InWave)),
    "SubgroupEqMask* SubgroupGeMask* SubgroupGtMask* SubgroupLeMask* SubgroupLtMask*" => Gives(ThreadId(Id::Other)),
    "SubgroupId*" => Gives(WaveId),
    "WorkgroupSize* EnqueuedWorkgroupSize*" => Gives(Size(Group)),
    "SubgroupSize* SubgroupMaxSize*" => Gives(Size(Wave)),
    "GroupNonUniformElect GroupNonUniformInverseBallot" => Gives(PerLane),
    "AtomicExchange* AtomicCompareExchange* AtomicCompareExchangeWeak* AtomicIIncrement* AtomicIDecrement* AtomicIAdd*
     AtomicISub* AtomicSMin* AtomicUMin* AtomicSMax* AtomicUMax* AtomicAnd* AtomicOr* AtomicXor* AtomicFAddEXT*
     AtomicFMinEXT* AtomicFMaxEXT* AtomicFlagTestAndSet*" => Gives(Atomic),
    "GroupNonUniformAll GroupNonUniformAny GroupNonUniformAllEqual GroupNonUniformBallot GroupNonUniformBroadcast
     GroupNonUniformBroadcastFirst" => Gives(WaveWide),
    "GroupNonUniformIAdd GroupNonUniformFAdd GroupNonUniformIMul GroupNonUniformFMul GroupNonUniformSMin
     GroupNonUniformUMin GroupNonUniformFMin GroupNonUniformSMax GroupNonUniformUMax GroupNonUniformFMax
     GroupNonUniformBitwiseAnd GroupNonUniformBitwiseOr GroupNonUniformBitwiseXor GroupNonUniformLogicalAnd
     GroupNonUniformLogicalOr GroupNonUniformLogicalXor GroupNonUniformBallotBitCount"
        => By(|argument| spirv_arithmetic(Builtin::giving(WaveWide), argument)),
    "GroupAll GroupAny GroupBroadcast GroupAsyncCopy GroupWaitEvents" => By(spirv_collective),
    "GroupIAdd GroupFAdd GroupSMin GroupUMin GroupFMin GroupSMax GroupUMax GroupFMax GroupIMulKHR GroupFMulKHR
     GroupBitwiseAndKHR GroupBitwiseOrKHR GroupBitwiseXorKHR GroupLogicalAndKHR GroupLogicalOrKHR GroupLogicalXorKHR"
        => By(|argument| spirv_arithmetic(spirv_collective(argument), argument)),
    "ControlBarrier* ControlBarrierWaitINTEL" => By(|argument| Builtin::barrier(spirv_scope(argument(0)))),
    // clspv names `OpControlBarrier` by its number, which it also passes first.
    "op.224*" => By(|argument| Builtin::barrier(spirv_scope(argument(1)))),
};

fn spirv_scope(number: Option<i128>) -> Option<Scope> {
    match number? {
        2 => Some(Group),
        3 => Some(Wave),
        _ => None,
    }
}

/// Its first argument is its scope.
fn spirv_collective(argument: Arguments) -> Builtin {
    match spirv_scope(argument(0)) {
        Some(Wave) => Builtin::giving(WaveWide),
        scope => Builtin::barrier(scope),
    }
}

/// Its second argument says whether it reduces, scans, or reduces in clusters.
fn spirv_arithmetic(reduction: Builtin, argument: Arguments) -> Builtin {
    match argument(1) {
        Some(1 | 2) => Builtin { gives: PerLane, ..reduction },
        Some(3) => Builtin { gives: Computed, ..reduction },
        _ => reduction,
    }
}

/// After `llvm.dx.` or `llvm.spv.`, from LLVM 22's IntrinsicsDirectX.td and IntrinsicsSPIRV.td.
pub static HLSL: Table = table! {
    "thread.id.in.group* flattened.thread.id*" => Gives(ThreadId(Id::InGroup)),
    "thread.id*" => Gives(ThreadId(Id::InGrid)),
    "wave.getlaneindex subgroup.local.invocation.id*" => Gives(ThreadId(Id::InWave)),
    "wave.is.first.lane" => Gives(ThreadId(Id::Other)),
    "subgroup.id*" => Gives(WaveId),
    "workgroup.size*" => Gives(Size(Group)),
    "wave.get.lane.count subgroup.size subgroup.max.size" => Gives(Size(Wave)),
    "load.input* wave.prefix*" => Gives(PerLane),
    "resource.updatecounter*" => Gives(Atomic),
    "wave.all* wave.any* wave.ballot* wave.reduce* wave.active*" => Gives(WaveWide),
    "wave.readlane*" => Gives(ReadLane),
    "group.memory.barrier.with.group.sync device.memory.barrier.with.group.sync all.memory.barrier.with.group.sync"
        => BARRIER,
};

/// After `dx.op.`: DXIL's classes of operations. Each takes its opcode first.
pub static DXIL: Table = table! {
    "threadId* threadIdInGroup* flattenedThreadIdInGroup* waveIsFirstLane* dispatchRaysIndex*"
        => Gives(ThreadId(Id::Other)),
    "waveGetLaneIndex*" => Gives(ThreadId(Id::InWave)),
    "loadInput* wavePrefixOp* waveMultiPrefixOp* waveMultiPrefixBitCount*" => Gives(PerLane),
    "atomicBinOp* atomicCompareExchange* bufferUpdateCounter*" => Gives(Atomic),
    "waveAllTrue* waveAnyTrue* waveAllOp* waveReadLaneFirst* waveActiveOp* waveActiveBit* waveActiveBallot*
     waveActiveAllEqual*" => Gives(WaveWide),
    "barrier*" => By(|argument| dxil_barrier(argument(1))),
    "barrierByMemoryType* barrierByMemoryHandle* barrierByNodeRecordHandle*" => By(|argument| dxil_barrier(argument(2))),
};

/// The lowest flag asks for a group sync.
fn dxil_barrier(flags: Option<i128>) -> Builtin {
    Builtin::barrier(flags.filter(|flags| flags & 1 == 1).map(|_| Group))
}

/// After `__`: the device libraries of CUDA, HIP and HLSL.
pub static DEVICE_LIBRARIES: Table = table! {
    "ockl_get_local_id ockl_get_local_linear_id" => Gives(ThreadId(Id::InGroup)),
    "ockl_get_global_id ockl_get_global_linear_id" => Gives(ThreadId(Id::InGrid)),
    "ockl_lane_u32 hlsl_wave_get_lane_index" => Gives(ThreadId(Id::InWave)),
    "ockl_get_local_size ockl_get_enqueued_local_size" => Gives(Size(Group)),
    "ockl_activelane_u32 ockl_wfscan*" => Gives(PerLane),
    "syncthreads* ockl_wgred*" => BARRIER,
};
