//! On a value, a branch or a cycle's header in code for a GPU: whether it diverges, and why.

use cyclens_db::module::gpu::{self, divergence};
use cyclens_db::module::lookup::definition_of;
use cyclens_ir::code::Code;
use cyclens_ir::flow::Flow;
use cyclens_ir::gpu::dependences::Subject;
use cyclens_ir::gpu::divergence::{Divergence, is_fork};
use cyclens_ir::gpu::why::{self, Reason};
use cyclens_ir::nesting::NestId;
use cyclens_ir::{markdown, values, wording};
use cyclens_syntax::{BlockId, OpId, ValueId};

use super::section::{Cursor, Section};

/// How many steps of a long chain are shown at each of its ends.
const SHOWN_STEPS: usize = 4;

enum Asked {
    /// With the block in which the cursor is.
    Value(ValueId, BlockId),
    Fork(OpId),
    Nest(NestId),
}

pub(super) fn section(Cursor { item, code, offset, .. }: Cursor) -> Option<Section> {
    let (tree, module) = (&code.tree, item.snapshot.module_of(item));
    gpu::target(module, item)?;
    let (span, op, asked) = match tree.name_at(offset).map(|name| &tree[name]) {
        Some(name) => {
            let headed = |block| code.nest_around(block).filter(|&nest| code.nest_header(nest) == Some(block));
            let value = name.value().map(|value| Asked::Value(value, tree[name.op].block));
            (name.span, name.op, value.or_else(|| headed(name.block()?).map(Asked::Nest))?)
        }
        None => {
            let op = tree.op_at(offset).filter(|&op| tree[op].name.touches(offset))?;
            (
                tree[op].name,
                op,
                code.nest_of_loop(op).map(Asked::Nest).or(is_fork(code, op).then_some(Asked::Fork(op)))?,
            )
        }
    };
    let function = tree.ancestors(op).find(|&op| tree[op].has_regions && tree.symbol_of(op).is_some())?;
    let divergence = divergence::of(module, definition_of(module, item, tree, function)?, code)?;
    let markdown = match asked {
        Asked::Value(value, block) => {
            about(code, &divergence, Subject::Value(value), "")
                + &after_cycle(code, &divergence, value, block).unwrap_or_default()
        }
        Asked::Fork(op) => about(code, &divergence, Subject::Branch(op), " branch"),
        Asked::Nest(nest) => {
            let chain = why::chain(&divergence, Subject::Branch(divergence.exit_of(code, nest)?));
            let exit = why::describe_exit(code, &divergence, nest, &markdown::code)?;
            format!("**Divergent exit:** {exit}\n\n{}", steps(code, &chain))
        }
    };
    Some(Section { span, markdown })
}

fn about(code: &Code, divergence: &Divergence, subject: Subject, noun: &str) -> String {
    match &why::chain(divergence, subject)[..] {
        [] => format!("**Uniform{noun}:** {}", why::describe_uniform(&code.tree, divergence, subject, &markdown::code)),
        [only] => format!("**Divergent{noun}:** {}", only.describe(&code.tree, &markdown::code)),
        chain => format!("**Divergent{noun}:**\n\n{}", steps(code, chain)),
    }
}

/// A uniform value is read differently by threads that left its cycle at different times.
fn after_cycle(code: &Code, divergence: &Divergence, value: ValueId, reader: BlockId) -> Option<String> {
    let tree = &code.tree;
    let defined = values::defining_block(tree, value).filter(|_| !divergence.diverges(Subject::Value(value)))?;
    let is_left = |&nest: &NestId| {
        let holds_reader = |(flow, cycle): (&Flow, _)| {
            flow.region != tree[reader].region || flow.cycles.contains(cycle, tree[reader].index)
        };
        !code.cycle(nest).is_none_or(holds_reader)
    };
    let mut left = code.nesting.outwards(code.nest_around(defined)).take_while(is_left);
    let exit = left.find_map(|nest| why::describe_exit(code, divergence, nest, &markdown::code))?;
    Some(format!("\n\n**Divergent here:** {exit}"))
}

/// A run of plain computations is one step.
fn steps(code: &Code, chain: &[Reason]) -> String {
    let name = |subject| why::label(&code.tree, subject, &markdown::code);
    let step = |run: &[Reason]| match run {
        [_, .., _] => {
            let subjects: Vec<Subject> = run[0].earlier().into_iter().chain(run.iter().map(|it| it.subject)).collect();
            format!("- {}", wording::path(&subjects, name))
        }
        _ => format!("- {}", run[0].describe(&code.tree, &markdown::code)),
    };
    let runs: Vec<&[Reason]> = chain.chunk_by(|a, b| a.is_computation() && b.is_computation()).collect();
    let lines: Vec<String> = match runs.len().checked_sub(2 * SHOWN_STEPS) {
        Some(hidden @ 2..) => {
            let (first, last) = (&runs[..SHOWN_STEPS], &runs[SHOWN_STEPS + hidden..]);
            let middle = format!("- ({hidden} more steps)");
            first.iter().copied().map(step).chain([middle]).chain(last.iter().copied().map(step)).collect()
        }
        _ => runs.into_iter().map(step).collect(),
    };
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    use crate::hover::hover;
    use crate::testing::snapshot_and_cursor;

    const KERNEL: &str = "define amdgpu_kernel i32 @k(i32 %n) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %lane)
  %twice = add i32 %lane, %lane
  br label %step
step:
  %turn = phi i32 [ 0, %entry ], [ %next, %step ]
  %next = add i32 %turn, 1
  %more = icmp ult i32 %next, %twice
  br i1 %more, label %step, label %done
done:
  %sum = add i32 %next, %first
  ret i32 %sum
}
";

    /// The section on divergence, with the cursor where `marked` has it.
    fn said(triple: &str, marked: &str) -> Option<String> {
        let text = format!("target triple = \"{triple}\"\n{}", KERNEL.replace(&marked.replace('‸', ""), marked));
        let (snapshot, cursor) = snapshot_and_cursor(&text);
        let sections = hover(&snapshot, cursor)?.markdown;
        sections
            .split("\n\n---\n\n")
            .find(|it| it.starts_with("**Divergent") || it.starts_with("**Uniform"))
            .map(Into::into)
    }

    #[test]
    fn a_divergent_value_has_its_chain() {
        assert_eq!(
            said("amdgcn", "%s‸um =").unwrap(),
            "**Divergent:**

- `%lane` is a thread id, from `@llvm.amdgcn.workitem.id.x`
- `%lane` → `%twice` → `%more`
- the branch in `%step` depends on `%more`
- `%sum` reads `%next` after the cycle at `%step`, which threads leave apart because of the branch in `%step`"
        );
        assert!(said("amdgcn", "b‸r i1").unwrap().starts_with("**Divergent branch:**"));
        assert!(
            said("amdgcn", "st‸ep:").unwrap().starts_with("**Divergent exit:** threads leave the cycle at `%step`")
        );
    }

    #[test]
    fn a_uniform_value_says_why_and_where_it_stops_being_so() {
        assert_eq!(said("amdgcn", "%‸n)").unwrap(), "**Uniform:** all threads are passed the same value");
        assert!(said("amdgcn", "%fi‸rst =").unwrap().ends_with("one result, though an operand diverges"));
        assert!(!said("amdgcn", "%ne‸xt, %twice").unwrap().contains("Divergent here"));
        assert!(said("amdgcn", "%ne‸xt, %first").unwrap().contains("**Divergent here:** threads leave the cycle"));
    }

    #[test]
    fn nothing_is_said_for_a_cpu() {
        assert_eq!(said("x86_64", "%s‸um ="), None);
    }
}
