; Three GPU kernels from two source files, which share helpers and tables.
;
;   cyclens split examples/kernels.ll
;   cyclens split examples/kernels.ll --by module-id
;   cyclens split examples/kernels.ll --why @clamp

target triple = "spir64-unknown-unknown"

%struct.Frame = type { ptr addrspace(1), float }

@gamma = internal addrspace(1) constant [4 x float] [float 0.0, float 0.25, float 0.5, float 1.0]

; A double buffer: each frame points at the other.
@front = internal addrspace(1) global %struct.Frame { ptr addrspace(1) @back, float 1.0 }
@back = internal addrspace(1) global %struct.Frame { ptr addrspace(1) @front, float 0.5 }

define spir_kernel void @tone_map(ptr addrspace(1) %pixels) #0 {
entry:
  %pixel = call spir_func ptr addrspace(1) @own_pixel(ptr addrspace(1) %pixels)
  %value = load float, ptr addrspace(1) %pixel, align 4
  %unit = call spir_func float @clamp(float %value)
  %scaled = fmul float %unit, 3.0
  %step = fptoui float %scaled to i64
  %slot = getelementptr inbounds [4 x float], ptr addrspace(1) @gamma, i64 0, i64 %step
  %mapped = load float, ptr addrspace(1) %slot, align 4
  store float %mapped, ptr addrspace(1) %pixel, align 4
  ret void
}

define spir_kernel void @fade(ptr addrspace(1) %pixels, i32 %frames) #0 {
entry:
  %pixel = call spir_func ptr addrspace(1) @own_pixel(ptr addrspace(1) %pixels)
  %start = load float, ptr addrspace(1) %pixel, align 4
  br label %loop

loop:
  %count = phi i32 [ 0, %entry ], [ %count.next, %loop ]
  %frame = phi ptr addrspace(1) [ @front, %entry ], [ %frame.next, %loop ]
  %value = phi float [ %start, %entry ], [ %faded, %loop ]
  %weight.addr = getelementptr inbounds %struct.Frame, ptr addrspace(1) %frame, i64 0, i32 1
  %weight = load float, ptr addrspace(1) %weight.addr, align 4
  %faded = fmul float %value, %weight
  %frame.next = load ptr addrspace(1), ptr addrspace(1) %frame, align 8
  %count.next = add nsw i32 %count, 1
  %more = icmp slt i32 %count.next, %frames
  br i1 %more, label %loop, label %done

done:
  store float %faded, ptr addrspace(1) %pixel, align 4
  ret void
}

define spir_kernel void @reflect(ptr addrspace(1) %pixels, i32 %bounces) #1 {
entry:
  %pixel = call spir_func ptr addrspace(1) @own_pixel(ptr addrspace(1) %pixels)
  %light = call spir_func float @bounce(float 1.0, i32 %bounces)
  store float %light, ptr addrspace(1) %pixel, align 4
  ret void
}

define internal spir_func float @bounce(float %light, i32 %left) {
entry:
  %spent = icmp eq i32 %left, 0
  br i1 %spent, label %absorb, label %again

again:
  %dimmer = fmul float %light, 0.5
  %fewer = sub i32 %left, 1
  %rest = call spir_func float @bounce(float %dimmer, i32 %fewer)
  %sum = fadd float %dimmer, %rest
  ret float %sum

absorb:
  %last = call spir_func float @clamp(float %light)
  ret float %last
}

define linkonce_odr spir_func ptr addrspace(1) @own_pixel(ptr addrspace(1) %pixels) {
entry:
  %id = call spir_func i64 @_Z13get_global_idj(i32 0)
  %pixel = getelementptr inbounds float, ptr addrspace(1) %pixels, i64 %id
  ret ptr addrspace(1) %pixel
}

define linkonce_odr spir_func float @clamp(float %value) {
entry:
  %floor = call float @llvm.maxnum.f32(float %value, float 0.0)
  %unit = call float @llvm.minnum.f32(float %floor, float 1.0)
  ret float %unit
}

declare spir_func i64 @_Z13get_global_idj(i32)
declare float @llvm.maxnum.f32(float, float)
declare float @llvm.minnum.f32(float, float)

attributes #0 = { convergent nounwind "module-id"="filters.cpp" }
attributes #1 = { convergent nounwind "module-id"="lighting.cpp" }
