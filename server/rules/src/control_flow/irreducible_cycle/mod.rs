mod awkward_edges;
pub(crate) mod fix;

use awkward_edges::{AwkwardEdges, failure_note};
use cyclens_db::{Finding, Findings, Rule, Severity};
use cyclens_graph::CycleId;
use cyclens_ir::code::Code;
use cyclens_ir::excerpt::Reach;
use cyclens_ir::flow::{Edge, Flow};
use cyclens_ir::loops::{Cause, Causes, shows_coroutine};
use foldhash::HashMap;

pub static RULE: Rule = Rule {
    code: "irreducible-cycle",
    severity: Severity::Warning,
    is_faded: false,
    predicts_failure: false,
    summary: "A cycle has several entries.",
    documentation: r#"No block of such a cycle dominates the others, so it is not a natural loop. LLVM's `LoopInfo` does not list it, so no
loop pass optimizes it, and targets with structured control flow (SPIR-V, DXIL, WebAssembly, AMDGPU) must restructure
it first. An edge from an unreachable block makes no entry.

```llvm
define void @alternate(i1 %odd) {
start:
  br i1 %odd, label %ping, label %pong
ping:
  br label %pong
pong:
  br label %ping
}
```

Two causes show in the IR, and the message then names them and gives no advice, since the source is as it should be:

- **A suspend point in a loop.** The coroutine's `.resume`, `.destroy` or `.cleanup` function, or the body of a Rust
  `async fn`, first branches on where it stopped, and so enters the loop in its middle. A `goto` inside a coroutine is
  told apart from this.
- **A computed `goto`.** An `indirectbr` goes to an entry, or ends one.

**Fix:** send every entry through one new block that picks where to go. The quick fix does that, and so does
`opt -passes=fix-irreducible`, with two exceptions.

In LLVM 22 that pass can only redirect a `br` or a `callbr`, and takes any other terminator for a `br`. It is likely to
crash, or else to leave the cycle irreducible, if a `switch`, `indirectbr` or `invoke` goes to an entry from outside the
cycle, even from an unreachable block, or to the header from inside; the message then says so.
`-passes=lower-switch,fix-irreducible` avoids the crash on a `switch`.

Where a `br` inside the cycle has the header as both its successors, 22 redirects only the first, exits with 0 and leaves
the cycle irreducible. The message says that too. The quick fix redirects both.

**Measured** on 300 generated functions: every crash of `fix-irreducible` 22 has the note, and on 90 of the 99 with the
note (91%) the pass crashes or leaves an irreducible cycle. After `lower-switch` it crashes on none of another 300 whose
branches are `br` and `switch`, of which 124 have the note. Of 60 rings with doubled edges it leaves 32 irreducible, and
exactly those have the other note."#,
};

pub(crate) const REACH: Reach = Reach::from(|code, op| shows_coroutine(&code.tree, op));

pub(crate) fn check(code: &Code, flow: &Flow, findings: &mut Findings) {
    let mut shared = None;
    // Outer cycles come first, and an edge from outside one is from outside those within it too.
    let mut ways_in = HashMap::default();
    for cycle in flow.cycles.ids().filter(|&cycle| !flow.cycles.is_reducible(cycle)) {
        let (causes, awkward_edges) =
            shared.get_or_insert_with(|| (Causes::new(&code.tree, flow), AwkwardEdges::new(code, flow)));
        let (cause, awkward) = (causes.of(cycle), awkward_edges.worst_into(code, flow, cycle));
        let note = awkward.map(|edge| failure_note(code, flow, edge)).unwrap_or_default();
        let header = code.anchor(flow, flow.cycles.header(cycle));
        let finding = findings.add(&RULE, header, message(code, flow, cycle, cause) + &note);
        let terminator = |node| code.tree.op_anchor(code.tree[flow.edges_from(node)[0].name].op);
        match cause {
            Some(Cause::SuspendPoint { dispatch: Some(node) }) => {
                finding.related(terminator(node), "this picks the suspend point to go on from");
            }
            Some(Cause::ComputedGoto(node)) => _ = finding.related(terminator(node), "the computed `goto`"),
            Some(Cause::SuspendPoint { dispatch: None }) | None => {}
        }
        if let Some(edge) = awkward {
            finding.related(code.tree[edge.name].span, "`fix-irreducible` cannot redirect this edge");
        }
        for entry in flow.cycles.entries(cycle).take(<Finding>::MOST_RELATED / 2) {
            let label = code.label(flow, entry);
            finding.related(code.anchor(flow, entry), format!("entry {label}"));
            let enters = |edge: &&Edge| flow.search.reaches(edge.from) && !flow.cycles.contains(cycle, edge.from);
            if let Some(edge) = ways_in.entry(entry).or_insert_with(|| flow.edges_into(entry).iter().find(enters)) {
                finding
                    .related(code.tree[edge.name].span, format!("{} enters at {label}", code.label(flow, edge.from)));
            }
        }
    }
}

fn message(code: &Code, flow: &Flow, cycle: CycleId, cause: Option<Cause>) -> String {
    let advice = match cause {
        Some(Cause::SuspendPoint { .. }) => {
            "It comes from a suspend point in a loop: the coroutine is resumed in the middle of that loop. The source \
             is not at fault."
        }
        Some(Cause::ComputedGoto(_)) => {
            "It comes from a computed `goto`, which may go to any label whose address is taken. That is the price of \
             the construct."
        }
        None => "Route the entries through one block.",
    };
    format!(
        "This cycle has {} entries, {}, so it is irreducible: loop passes do not see it, and structured targets must \
         rewrite it. {advice}",
        flow.cycles.entry_count(cycle),
        code.labels(flow, flow.cycles.entries(cycle)),
    )
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::testing::fixes::all_fixes;
    use crate::testing::fixtures::{DEAD_EDGE, check, messages, says, variant};
    use crate::testing::{apply, diagnostics, snapshot};

    #[test]
    fn each_entry_is_shown_with_an_edge_into_it() {
        check(
            &RULE,
            "
define void @f(i1 %c, i32 %n) {
s:
  br i1 %c, label ‹%a›, label ‹%b›
~> %s enters at %b
~> %s enters at %a
‹a›:
~> entry %a
  br label %b
«b»:
~ This cycle has 2 entries, %b and %a, so it is irreducible: loop passes do not see it, and structured targets must
~   rewrite it. Route the entries through one block.
~> entry %b
  br label %a
}",
        );
    }

    #[test]
    fn an_edge_from_dead_code_makes_no_entry() {
        check(&RULE, DEAD_EDGE);
    }

    #[test]
    fn terminators_that_crash_fix_irreducible() {
        let branch = "br i1 %odd, label %ping, label %pong";
        says(&RULE, &[(branch, "switch i1 %odd, label %ping [ i1 0, label %pong ]")], "run `lower-switch` first");
        says(
            &RULE,
            &[(branch, "indirectbr ptr null, [label %ping, label %pong]")],
            "`indirectbr` from %start to %pong.",
        );
        says(&RULE, &[("br label %pong", "switch i1 %odd, label %pong []")], "`switch` from %ping to %pong");
        let inner = variant(&RULE, &[("br label %ping", "switch i1 %odd, label %ping []")]);
        assert!(messages(&RULE, &inner).contains("irreducible") && !messages(&RULE, &inner).contains("crash"));
    }

    #[test]
    fn a_doubled_edge_to_the_header_defeats_fix_irreducible() {
        let doubled = |to: &str| format!("br i1 %odd, label {to}, label {to}");
        says(&RULE, &[("br label %pong", &doubled("%pong"))], "22 will fail silently, since the `br` in %ping");
        assert!(!messages(&RULE, &variant(&RULE, &[("br label %ping", &doubled("%ping"))])).contains("fail"));
    }

    #[test]
    fn the_quick_fix_redirects_both_of_a_doubled_edge() {
        let doubled = (
            "br label %pong\npong:",
            "br i1 %odd, label %pong, label %pong\npong:\n  %from = phi i8 [ 0, %start ], [ 1, %ping ], [ 1, %ping ]",
        );
        let text = variant(&RULE, &[doubled]);
        let read = snapshot(&text);
        let fixed = apply(&text, &all_fixes(&read).find(|fix| fix.title.starts_with("Make")).unwrap().edits().unwrap());
        assert!(
            fixed.contains("br i1 %odd, label %guard, label %guard") && fixed.contains("[ 1, %ping ], [ 1, %ping ]"),
            "{fixed}"
        );
        let codes: Vec<_> = diagnostics(&snapshot(&fixed)).iter().map(|it| it.rule.code).collect();
        assert_eq!(codes, ["endless-cycle"], "{fixed}");
    }

    #[test]
    fn a_known_cause_takes_the_place_of_the_advice() {
        let branch = "br i1 %odd, label %ping, label %pong";
        let resume = ("@alternate(i1 %odd)", "@f.resume(ptr %frame)");
        let loaded = |width| format!("%at = load i{width}, ptr %frame\n%odd = icmp eq i{width} %at, 0\n{branch}");
        let rust = "%at = load i8, ptr null\nswitch i8 %at, label %ping [ i8 1, label %done i8 3, label %pong ]\n\
                    done:\ncall void @panic_const_async_fn_resumed()\nunreachable";
        let said = |changes: &[(&str, &str)]| messages(&RULE, &variant(&RULE, changes));
        for (message, cause) in [
            (said(&[resume, (branch, &loaded(2))]), "suspend point in a loop"),
            (said(&[(branch, rust)]), "suspend point in a loop"),
            (said(&[(branch, "indirectbr ptr null, [label %ping, label %pong]")]), "a computed `goto`"),
        ] {
            assert!(message.contains(cause) && !message.contains("Route"), "{message}");
        }
        // A `goto` on the user's own flag, and a narrow load outside a coroutine.
        says(&RULE, &[resume, (branch, &loaded(8))], "Route the entries");
        says(&RULE, &[(resume.0, "@resume(ptr %frame)"), (branch, &loaded(2))], "Route the entries");
    }
}
