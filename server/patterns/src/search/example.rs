//! An input as a function in MLIR's generic form.

use std::fmt::Write;

use crate::input::Input;
use crate::model::{Head, Op, PatternSet, Slot, SlotKind};
use crate::samples::{Sample, spelling};

/// Stands in where no builtin type is known to do.
const SOME_TYPE: &str = "i32";

struct Writer<'a> {
    set: &'a PatternSet,
    input: &'a Input,
    samples: Vec<Option<Sample>>,
    /// The name and type of each result of each node that has been written, or that is an argument.
    values: Vec<Vec<(String, String)>>,
    arguments: Vec<String>,
    body: String,
    op_count: usize,
}

pub(super) fn example(set: &PatternSet, input: &Input) -> String {
    if set.has_no_examples {
        return String::new();
    }
    let (values, samples) = (vec![Vec::new(); input.nodes.len()], input.samples());
    let mut writer = Writer { set, input, samples, values, arguments: Vec::new(), body: String::new(), op_count: 0 };
    for (index, node) in input.nodes.iter().enumerate() {
        if let Head::Op(op) = node.head {
            writer.op(index, &set.ops[op]);
        }
    }
    let Writer { arguments, body, values, .. } = writer;
    let (names, types): (Vec<_>, Vec<_>) = values.last().into_iter().flatten().cloned().unzip();
    let (arrow, returned) = match names[..] {
        [] => (String::new(), String::new()),
        _ => (format!(" -> {}", result_types(&types)), format!(" {} : {}", names.join(", "), types.join(", "))),
    };
    format!("func.func @example({}){arrow} {{\n{body}  return{returned}\n}}\n", arguments.join(", "))
}

fn result_types(types: &[String]) -> String {
    if let [only] = types { only.clone() } else { format!("({})", types.join(", ")) }
}

fn sample_or_stand_in(sample: Option<Sample>) -> String {
    sample.map_or(SOME_TYPE.to_owned(), spelling)
}

impl Writer<'_> {
    fn value(&mut self, node: usize) -> (String, String) {
        let (owner, result) = match self.input.nodes[node].head {
            Head::Result(result) => (self.input.nodes[node].children[0], result),
            _ => (node, 0),
        };
        if let Some(value) = self.values[owner].get(result) {
            return value.clone();
        }
        let name = match u8::try_from(self.arguments.len()) {
            Ok(number @ 0..26) => format!("%{}", char::from(b'a' + number)),
            _ => format!("%a{}", self.arguments.len()),
        };
        let ty = sample_or_stand_in(self.samples[node]);
        self.arguments.push(format!("{name}: {ty}"));
        self.values[node] = vec![(name.clone(), ty.clone())];
        (name, ty)
    }

    fn op(&mut self, index: usize, op: &Op) {
        let (mut operands, mut attributes, mut sizes, mut to_do) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (place, &child) in self.input.nodes[index].children.iter().enumerate() {
            let slot = op.arguments.as_ref().and_then(|slots| slots.get(place));
            match slot.filter(|slot| matches!(slot.kind, SlotKind::Attribute | SlotKind::OptionalAttribute)) {
                Some(slot) => match self.attribute(slot, child) {
                    Ok(text) => attributes.extend(text.map(|text| format!("{} = {text}", slot.name))),
                    Err(()) => to_do.push(format!("the attribute {}", slot.name)),
                },
                None => {
                    let values = self.input.values(child);
                    sizes.push(values.len().to_string());
                    operands.extend(values.into_iter().map(|value| self.value(value)));
                }
            }
        }
        attributes
            .extend(op.has_segment_sizes.then(|| format!("operandSegmentSizes = array<i32: {}>", sizes.join(", "))));
        let count = if op.arguments.is_some() { op.results.len() } else { 1 };
        let samples =
            (0..count).map(|it| if it == 0 { self.samples[index] } else { op.results[it].constraint.types.first() });
        let types: Vec<String> = samples.map(sample_or_stand_in).collect();
        let name = format!("%{}", self.op_count);
        self.op_count += usize::from(count > 0);
        let result =
            |(it, ty): (usize, &String)| (if count > 1 { format!("{name}#{it}") } else { name.clone() }, ty.clone());
        self.values[index] = types.iter().enumerate().map(result).collect();

        let slots =
            op.arguments.iter().flatten().filter(|slot| matches!(slot.kind, SlotKind::Value | SlotKind::Values));
        let unsampled = slots.chain(&op.results).find(|slot| slot.constraint.types.sure == 0);
        to_do.extend(unsampled.map(|slot| format!("types that meet {}", slot.constraint.name)));
        to_do.extend(op.has_regions.then(|| "its regions".to_owned()));
        to_do.extend((!op.has_name).then(|| "its name and its types".to_owned()));
        let (names, operand_types): (Vec<_>, Vec<_>) = operands.into_iter().unzip();
        let results = [String::new(), format!("{name} = "), format!("{name}:{count} = ")];
        _ = write!(self.body, "  {}\"{}\"({})", results[count.min(2)], op.label.escape_debug(), names.join(", "));
        if !attributes.is_empty() {
            _ = write!(self.body, " {{{}}}", attributes.join(", "));
        }
        _ = write!(self.body, " : ({}) -> {}", operand_types.join(", "), result_types(&types));
        if !to_do.is_empty() {
            _ = write!(self.body, "  // Still needs {}.", to_do.join(" and ").replace(['\n', '\r'], " "));
        }
        self.body.push('\n');
    }

    /// None if it can be left out, and an error if no spelling is known.
    fn attribute<'s>(&'s self, slot: &'s Slot, node: usize) -> Result<Option<&'s str>, ()> {
        match self.input.nodes[node].head {
            Head::Constant(key) => self.set.spellings.get(&key).map(|text| Some(&**text)).ok_or(()),
            _ if slot.kind == SlotKind::OptionalAttribute => Ok(None),
            _ => slot.sample.as_deref().map(Some).ok_or(()),
        }
    }
}
