// One spelling for OpenCL, CUDA and HIP, with no SDK. Kernels run in groups of 256 unless they say otherwise.
#if defined(__OPENCL_C_VERSION__)
#define ENTRY __kernel void
#define DEVICE
#define GLOBAL __global
#define SHARED __local
#define ID ((int)get_local_id(0))
#define ID_Y ((int)get_local_id(1))
#define GROUP ((int)get_group_id(0))
#define GROUPS ((int)get_num_groups(0))
#define SIZE ((int)get_local_size(0))
#define GLOBAL_ID ((int)get_global_id(0))
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
#define TICKET(counter) atomic_inc(counter)
#else
#define ENTRY extern "C" __attribute__((global)) void
#define DEVICE __attribute__((device))
#define GLOBAL
#define SHARED __attribute__((shared))
#define GLOBAL_ID (GROUP * SIZE + ID)
#define TICKET(counter) __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED)
#if defined(__HIP__)
#define ID ((int)__builtin_amdgcn_workitem_id_x())
#define ID_Y ((int)__builtin_amdgcn_workitem_id_y())
#define GROUP ((int)__builtin_amdgcn_workgroup_id_x())
#define GROUPS ((int)(__builtin_amdgcn_grid_size_x() / SIZE))
#define SIZE ((int)__builtin_amdgcn_workgroup_size_x())
#define SYNC __builtin_amdgcn_s_barrier()
#else
#define ID __nvvm_read_ptx_sreg_tid_x()
#define ID_Y __nvvm_read_ptx_sreg_tid_y()
#define GROUP __nvvm_read_ptx_sreg_ctaid_x()
#define GROUPS __nvvm_read_ptx_sreg_nctaid_x()
#define SIZE __nvvm_read_ptx_sreg_ntid_x()
#define SYNC __syncthreads()
#endif
#endif

#define KERNEL(name) ENTRY name(GLOBAL int *in, GLOBAL int *out, int n, int m)
#define TILE SHARED int tile[256]
