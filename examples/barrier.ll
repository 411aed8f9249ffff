; A sum over a work-group, in which each thread starts its loop at its own id. They pass the barrier different numbers
; of times, which is undefined.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @sum(ptr addrspace(1) %data, ptr addrspace(3) %tile, i32 %count) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr float, ptr addrspace(3) %tile, i32 %lane
  br label %step

step:
  %index = phi i32 [ %lane, %entry ], [ %next, %step ]
  %turns = phi i32 [ 0, %entry ], [ %more.turns, %step ]
  %from = getelementptr float, ptr addrspace(1) %data, i32 %index
  %value = load float, ptr addrspace(1) %from
  store float %value, ptr addrspace(3) %slot
  call void @llvm.amdgcn.s.barrier()
  %next = add i32 %index, 256
  %more.turns = add i32 %turns, 1
  %again = icmp ult i32 %next, %count
  br i1 %again, label %step, label %done

done:
  %total = uitofp i32 %more.turns to float
  store float %total, ptr addrspace(3) %slot
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare void @llvm.amdgcn.s.barrier()
