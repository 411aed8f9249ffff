use cyclens_db::module::gpu::barriers::{self, Examined};
use cyclens_db::{Defined, DefinitionId, Findings, ItemSpan, Module, Rule, Severity};
use cyclens_ir::gpu::barriers::{DivergentBarrier, Root};
use cyclens_ir::gpu::dependences::Source;
use cyclens_ir::wording;

pub static RULE: Rule = Rule {
    code: "divergent-barrier",
    severity: Severity::Warning,
    is_faded: false,
    predicts_failure: false,
    summary: "Whether, or how often, a thread reaches a work-group barrier depends on a divergent branch.",
    documentation: r#"All threads of a work-group must reach the same barrier the same number of times. If some pass it by, or wait at a
copy of it, the kernel may hang or run on with stale data. Calls that reach a barrier count too. On NVPTX, threads that
only return first do not. [Divergence](divergence.md) lists the barriers and says what diverges for this rule.

```llvm
define amdgpu_kernel void @reduce(i32 %count) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %active = icmp ult i32 %lane, %count
  br i1 %active, label %work, label %done
work:
  call void @llvm.amdgcn.s.barrier()
  br label %done
done:
  ret void
}
```

**Fix:** move the barrier to where the threads have met again, or make the condition the same for the whole group. If a
pass copied the barrier, mark it and each function that reaches it `convergent`.

**Measured** on the OpenCL kernels of Rodinia, compiled for AMDGPU and for NVPTX (60 files, 350 functions), and on 4,997
public files of IR: 2 warnings, both true and none false, model-labelled. They are two copies of one barrier in
`streamcluster`, which the threads past the end of the data skip. Real code has few faults, so a model also wrote 11
faulty and 27 sound kernels, which clang 22 compiled at `-O0` to `-O2` as CUDA, as HIP, and as OpenCL for two targets.
The rule warns in 124 of the 132 faulty builds and in 18 of the 324 sound ones, but it was tuned on them.
[The limits](divergence.md#limits) say why."#,
};

/// How many calls that hand a divergent value on are pointed at.
const SHOWN_CALLS: usize = 8;

pub(crate) fn check(module: Module, cluster: &[DefinitionId], findings: &mut Findings<ItemSpan>) {
    let examined = barriers::examine(module, cluster);
    for (&id, outcome) in &examined.outcomes {
        let function = module.definition(id);
        for barrier in &outcome.barriers {
            let finding = findings.add(&RULE, module.place(function.item, barrier.span), message(function, barrier));
            finding.related(module.place(function.item, barrier.branch), "the threads part here");
            for (at, note) in sources(module, &examined, function, &barrier.root) {
                finding.related(at, note);
            }
        }
    }
}

pub fn message(function: Defined, barrier: &DivergentBarrier) -> String {
    let what = match barrier.is_call {
        true => format!("the barrier in {}", wording::shortened(function.item.text_at(barrier.span))),
        false => "this barrier".to_owned(),
    };
    let (question, advice) = match barrier.is_repeated {
        true => ("How often", "Make all threads run the same number of iterations"),
        false => ("Whether", "Move it to where the threads have met again"),
    };
    format!(
        "{question} a thread reaches {what} depends on {}, which diverges, so the work-group may hang. {advice}.",
        barrier.branch_label
    )
}

/// Where the divergence starts, and if that is a parameter, the calls that bring it there.
fn sources(module: Module, examined: &Examined, function: Defined, root: &Root) -> Vec<(ItemSpan, String)> {
    let (mut notes, mut function, mut root) = (Vec::new(), function, root);
    for _ in 0..SHOWN_CALLS {
        notes.push((module.place(function.item, root.span), root.description.clone()));
        let Source::PassedParameter(index) = root.source else { break };
        let Some(passing) = examined.passings.get(&(function.id, index)) else { break };
        let note = format!("{} passes it to {}", passing.caller.label(), function.label());
        notes.push((module.place(passing.caller.item, passing.call), note));
        (function, root) = (passing.caller, &passing.root);
    }
    notes
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::testing::fixtures::{check, messages, variant};

    const BARRIER: &str = "call void @llvm.amdgcn.s.barrier()";
    const LANE: &str = "call i32 @llvm.amdgcn.workitem.id.x()";

    fn count(text: &str) -> usize {
        messages(&RULE, text).matches("may hang").count()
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
~ How often a thread reaches the barrier in @wait depends on the branch in %step, which diverges, so the work-group
~   may hang. Make all threads run the same number of iterations.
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
        let bundled =
            "%one = insertvalue [2 x i32] zeroinitializer, i32 %id, 0\n%lane = extractvalue [2 x i32] %one, 1";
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
    fn each_target_has_its_barriers() {
        let finds = |barrier: &str| with(&[(BARRIER, &format!("call void {barrier}"))], "") == 1;
        let whole_group = [
            "@llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)",
            "asm sideeffect \"s_barrier\", \"\"()",
            "@_Z7barrierj(i32 1)",
            "@_Z22__spirv_ControlBarrieriii(i32 2, i32 2, i32 272)",
            "@llvm.dx.group.memory.barrier.with.group.sync()",
            "@dx.op.barrier(i32 80, i32 9)",
        ];
        assert_eq!(whole_group.map(finds), [true; 6]);
        let others = [
            "@llvm.nvvm.barrier.cta.sync.aligned.count(i32 1, i32 64)",
            "@llvm.amdgcn.wave.barrier()",
            "@_Z22__spirv_ControlBarrieriii(i32 3, i32 3, i32 272)",
            "@dx.op.barrier(i32 80, i32 8)",
        ];
        assert_eq!(others.map(finds), [false; 4]);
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
}
