use cyclens_db::module::calls::{CallComponents, CallGraph};
use cyclens_db::query::ModuleQuery;
use cyclens_db::summary::Signature;
use cyclens_db::{Findings, ItemSpan, Module, Rule, Severity};
use cyclens_graph::{Components, Graph, Node, shortest_path};
use cyclens_ir::wording;
use cyclens_syntax::Role;
use foldhash::HashMap;

pub static RULE: Rule = Rule {
    code: "kernel-recursion",
    severity: Severity::Info,
    is_faded: false,
    predicts_failure: false,
    summary: "A kernel reaches a cycle of calls.",
    documentation: r#"Recursion cannot be inlined away and has no fixed stack size. OpenCL C, SYCL and Vulkan's SPIR-V forbid it in device
code; CUDA and HIP need a stack large enough at run time. Only direct calls count.

```llvm
define void @descend() {
  call void @descend()
  ret void
}

define spir_kernel void @trace() {
  call void @descend()
  ret void
}
```

**Fix:** turn the recursion into a loop with its own stack, or give it a fixed depth."#,
};

/// How many calls of a chain are pointed at.
const SHOWN_CALLS: usize = 8;

/// Kept, because a keystroke in a marked kernel runs this rule again, only to move its finding.
#[derive(Clone, PartialEq, Eq, Hash)]
struct WaysToRecursion;

impl ModuleQuery for WaysToRecursion {
    type Output = Vec<Option<Way>>;
    const READS: Signature = Signature::Links;

    fn compute(&self, module: Module) -> Vec<Option<Way>> {
        ways_to_recursion(&module.query(CallGraph), &module.query(CallComponents))
    }
}

pub(crate) fn check(module: Module, findings: &mut Findings<ItemSpan>) {
    let kernels = module.kernels();
    if kernels.is_empty() {
        return;
    }
    let calls = module.query(CallGraph);
    let (components, ways) = (module.query(CallComponents), module.query(WaysToRecursion));
    let label = |id| module.definition(id).label();
    let mut call_sites: HashMap<(Node, Node), Option<ItemSpan>> = HashMap::default();
    let mut rings: HashMap<u32, Vec<Node>> = HashMap::default();
    for (way, kernel) in kernels.iter().filter_map(|&kernel| Some((ways[kernel.id as usize]?, kernel))) {
        let component = components.of(way.end);
        let ring = rings.entry(component).or_insert_with(|| {
            shortest_path(&calls, way.end, way.end, |node| components.of(node) == component).unwrap_or_default()
        });
        let message = format!(
            "Kernel {} reaches the recursion {}. Its stack has no fixed size, and OpenCL, SYCL and Vulkan forbid it. \
             Turn the recursion into a loop.",
            kernel.label(),
            wording::path(ring, label)
        );
        let finding = findings.add(&RULE, module.place_of(kernel.id), message);
        let step = |&from: &Node| ways[from as usize].map(|way| way.next).filter(|&next| next != from);
        let chain: Vec<Node> = std::iter::successors(Some(kernel.id), step).take(SHOWN_CALLS).collect();
        for call in chain.windows(2).chain(ring.windows(2).take(SHOWN_CALLS)) {
            let find = || module.link_between(call[0], call[1], |reference| reference.role == Role::Callee);
            if let Some(place) = *call_sites.entry((call[0], call[1])).or_insert_with(find) {
                finding.related(place, format!("{} calls {}", label(call[0]), label(call[1])));
            }
        }
    }
}

/// The shortest way from a function to one that is recursive.
#[derive(Clone, Copy)]
struct Way {
    next: Node,
    end: Node,
}

/// One search backwards from all recursive functions, so that many kernels cost no more than one.
fn ways_to_recursion(calls: &Graph, components: &Components) -> Vec<Option<Way>> {
    let at_end = |node| components.is_cyclic(node).then_some(Way { next: node, end: node });
    let mut ways: Vec<Option<Way>> = calls.nodes().map(at_end).collect();
    let mut queue: std::collections::VecDeque<(Node, Node)> =
        ways.iter().flatten().map(|way| (way.end, way.end)).collect();
    while let Some((next, end)) = queue.pop_front() {
        for &caller in calls.predecessors(next) {
            if ways[caller as usize].is_none() {
                ways[caller as usize] = Some(Way { next, end });
                queue.push_back((caller, end));
            }
        }
    }
    ways
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::testing::fixtures::{check, check_codes};

    #[test]
    fn the_calls_to_the_recursion_are_shown() {
        check(
            &RULE,
            "
define ptx_kernel void «@k»() {
~ Kernel @k reaches the recursion @a → @b → @a. Its stack has no fixed size, and OpenCL, SYCL and Vulkan forbid
~   it. Turn the recursion into a loop.
  call void ‹@in›()
~> @k calls @in
  ret void
}
define void @in() {
  call void ‹@a›()
~> @in calls @a
  ret void
}
define void @a() {
  call void ‹@b›()
~> @a calls @b
  ret void
}
define void @b() {
  call void ‹@a›()
~> @b calls @a
  ret void
}",
        );
    }

    #[test]
    fn taking_an_address_is_no_call() {
        check(
            &RULE,
            "
define ptx_kernel void @k() {
  store ptr @a, ptr null
  ret void
}
define void @in() {
  call void @a()
  ret void
}
define void @a() {
  call void @b()
  ret void
}
define void @b() {
  call void @a()
  ret void
}",
        );
    }

    #[test]
    fn a_kernel_by_annotation_is_a_kernel() {
        check_codes(
            r#"
«@g» = global ptr @g
~ [cyclic-global]
define void «@k»() {
~ [kernel-recursion]
  call void @k()
  ret void
}
!nvvm.annotations = !{!0}
!0 = !{ptr @k, !"kernel", i32 1}"#,
        );
    }
}
