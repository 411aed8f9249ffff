use cyclens_graph::{Components, Graph, Node, shortest_path};
use cyclens_syntax::Role;
use foldhash::HashMap;

use crate::finding::{Findings, Place};
use crate::module::Module;
use crate::{Rule, Severity, wording};

pub static RULE: Rule = Rule {
    code: "kernel-recursion",
    severity: Severity::Info,
    is_faded: false,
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

pub(super) fn check(module: Module, findings: &mut Findings<Place>) {
    let kernels = module.memo("kernels", || module.kernels().iter().map(|kernel| kernel.id).collect::<Vec<_>>());
    if kernels.is_empty() {
        return;
    }
    let calls = module.call_graph();
    // A keystroke in a marked kernel runs this rule again, only to move its finding.
    let components = module.memo("recursions", || Components::new(&calls));
    let ways = module.memo("ways to recursion", || ways_to_recursion(&calls, &components));
    let label = |id| module.definition(id).label();
    let mut call_sites: HashMap<(Node, Node), Option<Place>> = HashMap::default();
    let mut rings: HashMap<u32, Vec<Node>> = HashMap::default();
    for (way, kernel) in kernels.iter().filter_map(|&id| Some((ways[id as usize]?, module.definition(id)))) {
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
