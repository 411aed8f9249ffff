use super::RULE;
use crate::testing::fixtures::{check, messages, variant};

const BARRIER: &str = "call void @llvm.amdgcn.s.barrier()";
const LANE: &str = "call i32 @llvm.amdgcn.workitem.id.x()";

fn count(text: &str) -> usize {
    messages(&RULE, text).matches("which diverges").count()
}

/// How many findings the example has with some of its text replaced, and more after it.
fn with(changes: &[(&str, &str)], more: &str) -> usize {
    count(&(variant(&RULE, changes) + more))
}

#[test]
fn the_branch_and_the_calls_back_to_the_source_are_related() {
    check(
        &RULE,
        "
define void @sweep(i32 ‹%start›) {
~> %start is a parameter that a caller makes divergent
  br label %step
step:
  %at = phi i32 [ %start, %0 ], [ %next, %step ]
  call void «@wait»()
~ How often a thread reaches the barrier in @wait depends on the branch in %step, which diverges. That is undefined in
~   the language, though the hardware waits for no thread that has ended. Make all threads run the same number of
~   iterations.
  %next = add i32 %at, 64
  %more = icmp ult i32 %next, 1000
  ‹br› i1 %more, label %step, label %done
~> the threads part here
done:
  ret void
}
define void @wait() {
  call void @llvm.amdgcn.s.barrier()
  ret void
}
define amdgpu_kernel void @k() {
  ‹%lane› = call i32 @llvm.amdgcn.workitem.id.x()
~> %lane is a thread id, from @llvm.amdgcn.workitem.id.x
  call void ‹@sweep›(i32 %lane)
~> @k passes it to @sweep
  ret void
}",
    );
}

#[test]
fn only_what_is_known_to_differ_in_a_work_group_diverges() {
    let lane = |code: &str, more| with(&[(LANE, code)], more);
    assert_eq!(lane("call i32 @llvm.amdgcn.workgroup.id.x()", ""), 0);
    assert_eq!(lane("call i32 @unknown()", "declare i32 @unknown()\n"), 0);
    assert_eq!(lane("load i32, ptr null", ""), 0);
    assert_eq!(lane("atomicrmw add ptr null, i32 1 monotonic", ""), 1);
    assert_eq!(lane("load i32, ptr @__spirv_BuiltInLocalInvocationIndex", ""), 1);
    let through = |code: &str, more| with(&[(&format!("%lane = {LANE}"), &format!("%id = {LANE}\n{code}"))], more);
    assert_eq!(through("%lane = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %id)", ""), 1);
    assert_eq!(through("%lane = call i32 @_Z21work_group_reduce_maxi(i32 %id)", ""), 0);
    let bundled = "%one = insertvalue [2 x i32] zeroinitializer, i32 %id, 0\n%lane = extractvalue [2 x i32] %one, 1";
    assert_eq!(through(bundled, ""), 0);
    let stored = "%slot = alloca i32\nstore i32 %id, ptr %slot\n";
    assert_eq!(through(&format!("{stored}%lane = load i32, ptr %slot"), ""), 1);
    assert_eq!(through(&format!("{stored}store i32 0, ptr %slot\n%lane = load i32, ptr %slot"), ""), 0);
    assert_eq!(through("%lane = call i32 @f(i32 %id)", "define i32 @f(i32 %x) {\nret i32 %x\n}\n"), 1);
    assert_eq!(through("%lane = call i32 @f(i32 %id)", "define i32 @f(i32 %x) {\nret i32 7\n}\n"), 0);
    assert_eq!(lane("call i32 @f()", &format!("define i32 @f() {{\n%x = {LANE}\nret i32 %x\n}}\n")), 1);
}

#[test]
fn a_call_follows_only_the_arguments_that_reach_its_result() {
    let second = "define i32 @f(i32 %x, i32 %y) {\nstore i32 %x, ptr null\nret i32 %y\n}\n";
    let passing = |arguments: &str| {
        with(&[(&format!("%lane = {LANE}"), &format!("%id = {LANE}\n%lane = call i32 @f({arguments})"))], second)
    };
    assert_eq!(["i32 %id, i32 7", "i32 7, i32 %id"].map(passing), [0, 1]);
}

#[test]
fn a_reduction_is_uniform_in_its_own_scope() {
    let through =
        |call: &str| with(&[(&format!("%lane = {LANE}"), &format!("%id = {LANE}\n%lane = call i32 {call}"))], "");
    let add = |scope, operation| format!("@_Z17__spirv_GroupIAddiii(i32 {scope}, i32 {operation}, i32 %id)");
    let calls = ["@__ockl_wgred_or_i32(i32 %id)", &add(2, 0), &add(3, 0), &add(2, 1)];
    assert_eq!(calls.map(through), [0, 0, 1, 1]);
    let of_constants = ["@_Z29work_group_scan_exclusive_addi(i32 1)", "@_Z15sub_group_electv()"];
    assert_eq!(of_constants.map(through), [1, 1]);
}

#[test]
fn a_variable_holds_what_some_path_stores_last() {
    let after = |first: &str, left: &str, right: &str| {
        let code = format!(
            "%id = {LANE}\n%slot = alloca i32\nstore i32 {first}, ptr %slot\nbr i1 poison, label %left, label %right\n\
             left:\n{left}\nbr label %join\nright:\n{right}\nbr label %join\njoin:\n%lane = load i32, ptr %slot"
        );
        with(&[(&format!("%lane = {LANE}"), &code)], "")
    };
    let (reset, set) = ("store i32 0, ptr %slot", "call void @set(ptr %slot)");
    assert_eq!([after("%id", reset, reset), after("%id", reset, set)], [0, 0]);
    assert_eq!([after("%id", reset, ""), after("0", "store i32 %id, ptr %slot", "")], [1, 1]);
    let noted = "call void @llvm.lifetime.start.p0(ptr %slot)\n#dbg_declare(ptr %slot, !0, !DIExpression(), !0)";
    assert_eq!(after("%id", reset, noted), 1);
}

#[test]
fn a_parameter_diverges_only_if_a_caller_makes_it() {
    let helper = [("amdgpu_kernel ", ""), (LANE, "add i32 0, 0")];
    let caller = |passed| {
        format!("define amdgpu_kernel void @k() {{\n%id = {LANE}\ncall void @reduce(i32 {passed})\nret void\n}}\n")
    };
    assert_eq!([with(&helper, ""), with(&helper, &caller("7")), with(&helper, &caller("%id"))], [0, 0, 1]);
}

#[test]
fn threads_that_trap_or_on_nvptx_return_are_not_waited_for() {
    const NVPTX: &str = "target triple = \"nvptx64\"\n";
    assert_eq!(with(&[("  br label %done\ndone:\n  ret void", "  ret void\ndone:\n  unreachable")], ""), 0);
    assert_eq!(with(&[], NVPTX), 0);
    assert_eq!(with(&[("  ret void", &format!("{BARRIER}\nret void"))], NVPTX), 1);
    let caller =
        |after| format!("{NVPTX}define ptx_kernel void @k() {{\ncall void @reduce(i32 7)\n{after}\nret void\n}}\n");
    assert_eq!(["", BARRIER].map(|after| with(&[("amdgpu_kernel ", "")], &caller(after))), [0, 1]);
}

#[test]
fn on_nvptx_a_thread_that_works_on_past_the_barrier_has_not_returned() {
    let odd = ("icmp ult i32 %lane, %count", "trunc i32 %lane to i1");
    let ending =
        |work: &str| with(&[odd, ("  ret void", &format!("{work}\nret void"))], "target triple = \"nvptx64\"\n");
    assert_eq!(["store i32 0, ptr null", "%own = alloca i8\nstore i8 0, ptr %own"].map(ending), [1, 0]);
}

#[test]
fn only_a_thread_that_is_waited_for_makes_a_hang() {
    let says = |end: &str, triple: &str| {
        let text = variant(&RULE, &[("  ret void", &format!("{end}\nret void"))]);
        messages(&RULE, &format!("{text}target triple = \"{triple}\"\n"))
    };
    assert!(says("", "amdgpu9.42-amd-amdhsa").contains("undefined in the language"));
    assert!(says(BARRIER, "amdgcn").contains("may hang") && says("", "spir64").contains("may hang"));
}

#[test]
fn a_test_that_diverges_only_in_form_is_uniform() {
    let test = |code: &str| {
        let known = "%size = call i32 @_Z14get_local_sizej(i32 0)\n%all = call i32 @_Z13get_global_idj(i32 0)";
        with(&[("%active = icmp ult i32 %lane, %count", &format!("{known}\n{}", code.replace("; ", "\n")))], "")
    };
    let uniform = [
        "%a = sub i32 %all, %lane; %active = icmp eq i32 %a, %count",
        "%a = udiv i32 %all, %size; %active = icmp eq i32 %a, %count",
        "%a = mul i32 %count, %size; %active = icmp sgt i32 %a, %all",
        "%a = sub i32 0, %size; %b = and i32 %count, %a; %active = icmp ult i32 %lane, %b",
        "%a = shl i32 %count, 8; %b = add i32 %a, -1; %active = icmp sle i32 %lane, %b",
        "%active = icmp ult i32 %lane, 1024",
    ];
    assert_eq!(uniform.map(test), [0; 6]);
    let divergent = [
        "%a = add i32 %all, %lane; %active = icmp eq i32 %a, %count",
        "%a = lshr i32 %lane, 8; %active = icmp eq i32 %a, %count",
        "%a = lshr i32 %size, 1; %active = icmp ult i32 %lane, %a",
        "%a = shl i32 %count, 8; %active = icmp sle i32 %lane, %a",
        "%a = add i32 %lane, -32; %active = icmp ult i32 %a, 2000",
        "%active = icmp ult i32 %lane, 256",
    ];
    assert_eq!(divergent.map(test), [1; 6]);
    let bounded = [("%lane, %count", "%lane, 256"), ("%count) {", "%count) \"nvvm.maxntid\"=\"16,16\" {")];
    assert_eq!(with(&bounded, ""), 0);
}

#[test]
fn a_threaded_jump_to_the_barrier_is_tried_case_by_case() {
    let threaded = |second: &str| {
        let code = format!(
            "%two = icmp eq i32 %count, 2\n%fills = and i1 %active, %two\nbr i1 %fills, label %work, label %test\n\
             test:\n%waits = icmp {second}\nbr i1 %waits, label %work, label %done"
        );
        with(&[("br i1 %active, label %work, label %done", &code)], "")
    };
    assert_eq!(["sgt i32 %count, 1", "sgt i32 %count, 2"].map(threaded), [0, 1]);
}

#[test]
fn a_phi_diverges_only_if_the_threads_that_part_bring_different_values() {
    let bringing = |value: &str| {
        let code = format!(
            "br i1 poison, label %part, label %meet\npart:\nbr i1 %active, label %side, label %meet\nside:\n\
             br label %meet\nmeet:\n%goes = phi i1 [ false, %entry ], [ true, %part ], [ {value}, %side ]\nbr i1 %goes"
        );
        with(&[("br i1 %active", &code)], "")
    };
    assert_eq!(["true", "false"].map(bringing), [0, 1]);
}

#[test]
fn an_mlir_barrier_is_judged_in_its_own_scope() {
    let under = |(id, barrier): (&str, &str)| {
        count(&format!(
            "gpu.func @k(%b: !gpu.named_barrier, %v: i32) kernel {{\n  %id = {id}\n  %n = arith.constant 64 : index\n  \
             %some = arith.cmpi uge, %id, %n : index\n  scf.if %some {{\n    {barrier}\n  }}\n  gpu.return\n}}\n"
        ))
    };
    let (thread, subgroup) = ("gpu.thread_id x", "gpu.barrier scope <subgroup>");
    let faulty = [
        ("nvvm.read.ptx.sreg.lanemask.eq : i32", subgroup),
        ("gpu.subgroup_id : index", "gpu.barrier scope <workgroup>"),
        (thread, "rocdl.s.barrier.wait id = -1"),
        (thread, "\"rocdl.s.barrier.wait\"() <{id = -1 : i16}> : () -> ()"),
        (thread, "%r = nvvm.barrier id = %v #nvvm.reduction<and> %v -> i32"),
        (thread, "%r = gpu.all_reduce add %v uniform {} : (i32) -> i32"),
        ("nvvm.elect.sync -> i1", "llvm.inline_asm has_side_effects \"bar.sync 0;\", \"\" : () -> ()"),
    ];
    assert_eq!(faulty.map(under), [1; 7]);
    let sound = [
        ("gpu.subgroup_id : index", subgroup),
        (thread, subgroup),
        (thread, "\"gpu.barrier\"() <{scope = #gpu.barrier_scope<subgroup>}> : () -> ()"),
        (thread, "gpu.barrier named(%b : !gpu.named_barrier)"),
        (thread, "rocdl.s.barrier.wait id = 1"),
        (thread, "nvvm.barrier id = %v number_of_threads = %v"),
        (thread, "nvvm.barrier {aligned = false}"),
    ];
    assert_eq!(sound.map(under), [0; 7]);
}

#[test]
fn each_target_has_its_barriers() {
    let finds = |barrier: &str| with(&[(BARRIER, &format!("call void {barrier}"))], "") == 1;
    let whole_group = [
        "@llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)",
        "asm sideeffect \"s_barrier\", \"\"()",
        "@_Z7barrierj(i32 1)",
        "@_Z21work_group_reduce_addi(i32 1)",
        "@llvm.amdgcn.s.barrier.wait(i16 -1)",
        "@_Z22__spirv_ControlBarrieriii(i32 2, i32 2, i32 272)",
        "@llvm.dx.group.memory.barrier.with.group.sync()",
        "@dx.op.barrier(i32 80, i32 9)",
    ];
    assert_eq!(whole_group.map(finds), [true; 8]);
    let others = [
        "@llvm.nvvm.barrier.cta.sync.aligned.count(i32 1, i32 64)",
        "@llvm.amdgcn.wave.barrier()",
        "@llvm.nvvm.barrier.cta.sync.all(i32 1)",
        "@llvm.amdgcn.s.barrier.wait(i16 1)",
        "@dx.op.barrier(i32 80, i32 8)",
    ];
    assert_eq!(others.map(finds), [false; 5]);
}

#[test]
fn a_module_for_a_cpu_and_a_half_typed_function_get_none() {
    assert_eq!(with(&[], "target triple = \"x86_64-linux\"\n"), 0);
    assert_eq!(with(&[("label %work, label %done", "label %work, label %do")], ""), 0);
}

#[test]
fn mlir_is_followed_through_scf_and_cf_but_no_unknown_op() {
    let kernel = |body: &str| {
        count(&format!(
            "gpu.func @k(%n: index, %all: i1) kernel {{\n  %id = gpu.thread_id x\n  \
             %some = arith.cmpi ult, %id, %n : index\n  {}\n  gpu.return\n}}\n",
            body.replace("WAIT", "{\ngpu.barrier\n}")
        ))
    };
    let pair = "%r:2 = scf.for %i = %n to %n step %n iter_args(%a = %all, %b = %some) -> (i1, i1) {\nscf.yield %a, %b : i1, i1\n}";
    let hanging = [
        "scf.if %some {\nscf.if %all WAIT\n}",
        "scf.for %i = %id to %n step %n WAIT",
        "scf.while : () -> () {\ngpu.barrier\nscf.condition(%some)\n} do {\nscf.yield\n}",
        "cf.cond_br %some, ^a, ^b\n^a:\nscf.if %all WAIT\ncf.br ^b\n^b:",
        "cf.cond_br %some, ^a, ^b(%all : i1)\n^a:\n%no = arith.constant false\ncf.br ^b(%no : i1)\n^b(%c: i1):\nscf.if %c WAIT",
        "\"scf.if\"(%some) ({\n\"gpu.barrier\"() : () -> ()\n}, {\n}) : (i1) -> ()",
        &format!("{pair}\nscf.if %r#1 WAIT"),
    ];
    assert_eq!(hanging.map(kernel), [1; 7]);
    let sound = [
        "scf.for %i = %n to %n step %n {\nscf.if %some {\n}\ngpu.barrier\n}",
        "cf.cond_br %some, ^a, ^b(%all : i1)\n^a:\ncf.br ^b(%all : i1)\n^b(%c: i1):\nscf.if %c WAIT",
        "%c = my.vote %some : i1\nscf.if %c WAIT",
        "my.when %some WAIT",
        "scf.if %some {\nmy.everyone WAIT\n}",
        &format!("{pair}\nscf.if %r#0 WAIT"),
        "%r:2 = func.call @pair(%some, %all) : (i1, i1) -> (i1, i1)\nscf.if %r#1 WAIT",
        "%m = memref.alloca(%n) : memref<?xi8>\n%v = memref.view %m[%id][%n] : memref<?xi8> to memref<?xi8>\n\
         %d = memref.dim %v, %n : memref<?xi8>\nscf.for %i = %n to %d step %n WAIT",
    ];
    assert_eq!(sound.map(kernel), [0; 8]);
}

#[test]
fn a_launch_gives_its_region_the_ids() {
    let launch = |id| {
        count(&format!(
            "func.func @host(%n: index) {{\n  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n) \
             threads(%tx, %ty, %tz) in (%sx = %n, %sy = %n, %sz = %n) {{\n    scf.for %i = {id} to %n step %n {{\n      \
             gpu.barrier\n    }}\n    gpu.terminator\n  }}\n  return\n}}\n"
        ))
    };
    assert_eq!(["%ty", "%by", "%sx"].map(launch), [1, 0, 0]);
}
