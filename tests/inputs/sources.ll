; What may start or stop divergence. The test puts a triple before it.
declare i32 @opaque()
declare i32 @shared() #0

define ptx_kernel void @ptx_arguments(i32 %a, i32) {
  ret void
}

define amdgpu_kernel void @amdgpu_arguments(i32 %a, i32) {
  ret void
}

define amdgpu_ps void @shader_arguments(i32 inreg %scalar, i32 %vector) {
  ret void
}

define i32 @plain_arguments(i32 inreg, i32, i32 %named) {
  %3 = add i32 %0, 1
  add i32 %1, 1
  ret i32 %4
}

define void @annotated(i32 %a) {
  ret void
}

define void @memory() {
  %flat = load i32, ptr null
  %global = load i32, ptr addrspace(1) null
  %local = load volatile i32, ptr addrspace(3) null
  %private = load i32, ptr addrspace(5) null
  %ordered = load atomic i32, ptr addrspace(1) null acquire, align 4
  %old = atomicrmw add ptr addrspace(1) null, i32 1 monotonic
  %pair = cmpxchg ptr addrspace(1) null, i32 0, i32 1 monotonic monotonic
  ret void
}

define void @calls(ptr inreg %pointer) {
  %any = call i32 @opaque()
  %indirect = call i32 %pointer()
  %by_callee = call i32 @shared()
  %by_word = call i32 @opaque() nodivergencesource
  %by_group = call i32 @opaque() #0
  %larger = call i32 @llvm.smax.i32(i32 1, i32 2)
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %lane)
  %swizzled = call i32 @llvm.amdgcn.ds.swizzle(i32 0, i32 0)
  %entered = call { i1, i64 } @llvm.amdgcn.if.i64(i1 true)
  %taken = extractvalue { i1, i64 } %entered, 0
  %mask = extractvalue { i1, i64 } %entered, 1
  ret void
}

define void @registers(i32 %vector) {
  %scalar = call i32 asm "", "=s,v"(i32 %vector)
  %flag = call i1 asm "", "=s"()
  %both = call { i32, i32 } asm "", "=&{s4},={v4}"()
  %low = extractvalue { i32, i32 } %both, 0
  %high = extractvalue { i32, i32 } %both, 1
  %v = call i32 @llvm.read_register.i32(metadata !1)
  %vcc = call i64 @llvm.read_register.i64(metadata !2)
  ret void
}

define void @rows_of_32() #1 !reqd_work_group_size !3 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %wave = lshr i32 %x, 5
  %half = lshr i32 %x, 4
  %start = and i32 -32, %x
  ret void
}

define void @rows_of_half_a_wave() !reqd_work_group_size !3 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %z = call i32 @llvm.amdgcn.workitem.id.z()
  %wave = lshr i32 %x, 5
  ret void
}

define void @alone(i32 %a) "amdgpu-flat-work-group-size"="1,1" {
  ret void
}

define void @merges(i1 %c, i32 inreg %n) {
entry:
  br i1 %c, label %side, label %meet
side:
  br label %meet
meet:
  %same = phi i32 [ -1, %entry ], [ -1, %side ]
  %spelled = phi i8 [ -1, %entry ], [ 255, %side ]
  %open = phi i32 [ %n, %entry ], [ poison, %side ]
  %other = phi i32 [ 0, %entry ], [ 1, %side ]
  ret void
}

attributes #0 = { nodivergencesource }
attributes #1 = { "target-cpu"="gfx1100" }

!nvvm.annotations = !{!0}
!0 = !{ptr @annotated, !"kernel", i32 1}
!1 = !{!"v7"}
!2 = !{!"vcc"}
!3 = !{i32 32, i32 4, i32 1}
