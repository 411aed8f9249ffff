//! Which builtin types meet a constraint, as far as MLIR's own ways of writing one tell.

use cyclens_tablegen::{Records, Value};
use foldhash::HashMap;

use crate::model::Subject;
use crate::samples::{ALL_SCALARS, MEMREFS, TENSORS, Types, VECTORS};

const MOST_DEPTH: usize = 64;

pub(super) fn types(records: &Records, predicate: Value, known: &mut HashMap<Value, Types>, depth: usize) -> Types {
    if let Some(&types) = known.get(&predicate) {
        return types;
    }
    let Some(id) = records.as_def(predicate).filter(|_| depth < MOST_DEPTH) else { return Types::UNKNOWN };
    let text = |field| records.field(id, field).and_then(|it| records.as_str(it));
    let children = records.field(id, "children").and_then(|it| records.as_list(it)).unwrap_or_default();
    let mut children = children.iter().map(|&child| types(records, child, known, depth + 1));
    let mut only = || children.next().unwrap_or(Types::UNKNOWN);
    let kind = records.field(id, "kind").and_then(|it| records.as_def(it)).map(|it| records.name(it));
    let types = match (kind, text("suffix").or(text("replacement"))) {
        (None, _) => text("predExpr").map_or(Types::UNKNOWN, expression),
        (Some("PredCombinerAnd"), _) => children.fold(Types::ALL, Types::and),
        (Some("PredCombinerOr"), _) => children.fold(Types::exactly(0), Types::or),
        (Some("PredCombinerNot"), _) => only().not(),
        (_, Some("elementType")) => only(),
        (_, Some(subject)) if subject.contains("ComplexType") => Types::UNKNOWN,
        (_, Some(subject)) if subject.contains("getElementType") => only().as_elements(),
        _ => Types::UNKNOWN,
    };
    known.insert(predicate, types);
    types
}

/// What some C++ does with each of its arguments.
pub(super) fn subject(text: &str) -> Subject {
    let uses = text.split('$').skip(1).filter(|rest| !rest.starts_with("_builder"));
    let calls = uses.map(|rest| rest.trim_start_matches(|it: char| it.is_alphanumeric() || it == '_' || it == ')'));
    let are_all = |starts: &[&str]| calls.clone().all(|call| starts.iter().any(|start| call.starts_with(start)));
    if are_all(&[".getType()"]) {
        Subject::Type
    } else if are_all(&[".getType()", ".hasOneUse()", ".use_empty()", ".getDefiningOp()->hasTrait<"]) {
        Subject::Role
    } else {
        Subject::Value
    }
}

/// One test in C++.
fn expression(text: &str) -> Types {
    const SHAPED: u64 = TENSORS | VECTORS | MEMREFS;
    let text = text.replace("::mlir::", "").replace("mlir::", "").replace("::llvm::", "").replace("llvm::", "");
    let text: String = text.split(|it: char| it.is_whitespace() || it == '(' || it == ')').collect();
    if let Some(classes) = text.strip_prefix("isa<").and_then(|rest| rest.strip_suffix(">$_self")) {
        return classes.split(',').map(class).fold(Types::exactly(0), Types::or);
    }
    let Some((subject, method)) = text.split_once("$_self.") else {
        return if text == "true" { Types::ALL } else { Types::UNKNOWN };
    };
    let integers = |signs: &[&str], width: &str| {
        let has_width = |it: &str| it.parse::<u8>().is_ok() && (width.is_empty() || it == width);
        Types::scalars(|name| signs.iter().any(|sign| name.strip_prefix(sign).is_some_and(has_width)))
    };
    let (test, width) = method.split_at(method.trim_end_matches(|it: char| it.is_ascii_digit()).len());
    match (subject, test) {
        ("", "isInteger") => integers(&["i", "si", "ui"], width),
        ("", "isSignlessInteger") => integers(&["i"], width),
        ("", "isSignedInteger") => integers(&["si"], width),
        ("", "isUnsignedInteger") => integers(&["ui"], width),
        ("", "isSignlessIntOrIndex") => integers(&["i"], "").or(class("IndexType")),
        ("", "isIndex") => class("IndexType"),
        ("", "isF" | "isBF" | "isTF") => Types::scalars(|name| name.eq_ignore_ascii_case(&method[2..])),
        ("", "hasTrait<ValueSemantics>") => Types::exactly(TENSORS | VECTORS),
        (cast, "hasRank" | "hasStaticShape") if cast.starts_with("cast<") => Types::exactly(SHAPED),
        (cast, "getRank>") if cast.starts_with("cast<") && width == "0" => Types::exactly(SHAPED),
        (cast, "getRank==") if cast.starts_with("cast<") => Types::exactly(if width == "1" { SHAPED } else { 0 }),
        _ => Types::UNKNOWN,
    }
}

fn class(name: &str) -> Types {
    match name {
        "IntegerType" => Types::scalars(|name| name.contains('i') && name != "index"),
        "FloatType" => Types::scalars(|name| name.starts_with(['f', 'b'])),
        "Float16Type" | "Float32Type" | "Float64Type" => Types::scalars(|it| it.strip_prefix('f') == name.get(5..7)),
        "BFloat16Type" => Types::scalars(|name| name == "bf16"),
        "IndexType" => Types::scalars(|name| name == "index"),
        "ComplexType" => Types::scalars(|name| name.starts_with("complex")),
        "TensorType" | "RankedTensorType" => Types::exactly(TENSORS),
        "VectorType" => Types::exactly(VECTORS),
        "MemRefType" | "BaseMemRefType" => Types::exactly(MEMREFS),
        "ShapedType" => Types::exactly(!ALL_SCALARS),
        "NoneType" | "TupleType" | "FunctionType" | "UnrankedTensorType" | "UnrankedMemRefType" => Types::exactly(0),
        _ => Types::UNKNOWN,
    }
}
