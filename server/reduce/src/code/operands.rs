//! Takes operands from an op, with their types.

use cyclens_edit::Patch;
use cyclens_syntax::mlir::{Operation, TypedValue};
use cyclens_syntax::{OpId, Span};

use super::layout::{between, with_spaces};

/// `goes` gets the places of an LLVM call's arguments, or of an MLIR op's operands.
pub fn delete(patch: &mut Patch, op: OpId, goes: impl Fn(usize) -> bool) {
    let tree = patch.tree;
    if let Some(call) = tree.instruction(op).and_then(|it| it.call()) {
        return patch.delete_elements(&call.arguments.iter().map(|it| it.typed_span()).collect::<Vec<_>>(), goes);
    }
    let operation = Operation::new(tree, op);
    let operands = operation.operands();
    let inputs = operation.function_type().map(|it| it.inputs).filter(|inputs| inputs.len() == operands.len());
    if let Some(inputs) = &inputs {
        patch.delete_elements(&inputs.iter().map(|ty| ty.span).collect::<Vec<_>>(), &goes);
    }
    let mut start = 0;
    for list in operands.chunk_by(|a, b| tree[between(a.span, b.span)].trim() == ",") {
        delete_from_list(patch, list, inputs.is_none(), |index| goes(start + index));
        start += list.len();
    }
    let mut start = 0;
    for segment in operation.operand_segments().into_iter().flatten() {
        let end =
            operands.len().min(start + segment.bits().and_then(|it| u32::try_from(it).ok()).unwrap_or(0) as usize);
        patch.replace(segment.span, &(start..end).filter(|&index| !goes(index)).count().to_string());
        start = end;
    }
}

/// `%a, %b`, which `: i32, f32` may follow.
fn delete_from_list(patch: &mut Patch, list: &[TypedValue], with_types: bool, goes: impl Fn(usize) -> bool) {
    let values: Vec<Span> = list.iter().map(|operand| operand.span).collect();
    let types: Option<Vec<Span>> = list.iter().map(|operand| Some(operand.type_phrase?.span)).collect();
    let Some(types) = types.filter(|_| with_types) else { return patch.delete_elements(&values, goes) };
    let last = list.len() - 1;
    if (0..list.len()).all(&goes) && patch.tree[between(values[last], types[0])].trim() == ":" {
        patch.replace(with_spaces(&patch.tree.text, values[0].to(types[last])), "");
    } else {
        patch.delete_elements(&values, &goes);
        patch.delete_elements(&types, &goes);
    }
}
