use cyclens_db::module::gpu::barriers::{self, Examined};
use cyclens_db::{Defined, DefinitionId, Findings, ItemSpan, Module, Rule, Severity};
use cyclens_ir::gpu::barriers::{DivergentBarrier, Root};
use cyclens_ir::gpu::dependences::Source;
use cyclens_ir::gpu::signs::Scope;
use cyclens_ir::wording;

pub static RULE: Rule = Rule {
    code: "divergent-barrier",
    severity: Severity::Warning,
    is_faded: false,
    predicts_failure: false,
    summary: "Whether, or how often, a thread reaches a work-group barrier depends on a divergent branch.",
    documentation: r#"All threads of a work-group must reach the same barrier the same number of times. If some pass it by, or wait at a
copy of it, the kernel may hang or run on with stale data. Calls that reach a barrier count too. On AMDGPU and NVPTX
the hardware waits for no thread that has ended, so where those that pass it by meet no other barrier, the message says
"undefined in the language". On NVPTX, where an early return is the custom, that is reported only if they go on to the
work after the barrier. [Divergence](divergence.md#barriers) lists the barriers, and says what diverges for this rule.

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

**Measured** on 15 faulty and 20 sound model-written kernels that it was not tuned on, each built in 12 ways: it warns in
176 of the 180 faulty builds and in none of the 240 sound ones. [More figures](divergence.md#accuracy) come from public
kernels."#,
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
    let effect = match (barrier.may_hang, barrier.scope) {
        (true, Scope::Group) => ", so the work-group may hang",
        (true, Scope::Wave) => " within a subgroup, so that may hang",
        (false, _) => ". That is undefined in the language, though the hardware waits for no thread that has ended",
    };
    format!("{question} a thread reaches {what} depends on {}, which diverges{effect}. {advice}.", barrier.branch_label)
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
mod tests;
