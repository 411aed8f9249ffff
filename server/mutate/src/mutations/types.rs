//! One of an op's types changes, wherever it is written.

use std::sync::Arc;

use fastrand::Rng;

use crate::op::{Op, Text, walk};

const ELEMENTS: [&[&str]; 2] = [&["i1", "i8", "i16", "i32", "i64", "index"], &["f16", "bf16", "f32", "f64"]];

/// A size becomes dynamic, zero or one; or a dynamic one static.
pub fn resize(ops: &mut [Op], target: usize, rng: &mut Rng) -> Option<()> {
    let old = any_type(ops, target, rng)?;
    let start = old.find('<')? + 1;
    let is_size = |size: &&str| *size == "?" || size.trim_matches(['[', ']']).parse::<u64>().is_ok();
    let sizes: Vec<&str> = old[start..].split('x').take_while(is_size).collect();
    let index = rng.choice(0..sizes.len())?;
    let size = rng.choice(["?", "?", "0", "1", "1", "2"]).filter(|size| *size != sizes[index])?;
    let shape = |sizes: &[&str]| format!("<{}x", sizes.join("x"));
    let changed = shape(&[&sizes[..index], &[size], &sizes[index + 1..]].concat());
    let new = old.replacen(&shape(&sizes), &changed, 1);
    // Types of the same shape must often stay so, as must equal sizes in different shapes.
    match rng.u8(..3) {
        0 => respell(ops, |text| text.replace(&*old, &new)),
        1 => respell(ops, |text| text.replace(&shape(&sizes), &changed)),
        _ => respell(ops, |text| replace_word(text, &format!("{}x", sizes[index]), &format!("{size}x"))),
    }
    Some(())
}

pub fn change_element(ops: &mut [Op], target: usize, rng: &mut Rng) -> Option<()> {
    let ty = any_type(ops, target, rng)?;
    let ends_type = |element: &str| replace_word(&ty, element, "") != *ty;
    let (family, old) = ELEMENTS.iter().find_map(|family| Some((family, family.iter().find(|it| ends_type(it))?)))?;
    let new = rng.choice(*family).filter(|new| *new != old)?;
    respell(ops, |text| replace_word(text, old, new));
    Some(())
}

fn any_type(ops: &[Op], target: usize, rng: &mut Rng) -> Option<Text> {
    let op = walk(ops).nth(target)?;
    Some(rng.choice(op.operands.iter().chain(&op.results).collect::<Vec<_>>())?.ty.clone())
}

/// Where it stands alone or in a shape: the `i1` of `4xi1`, and not that of `i16`. The `i32` of `array<i32: 1>` and of
/// an attribute that has nothing to do with the values stay too.
fn replace_word(text: &str, old: &str, new: &str) -> String {
    let (mut result, mut from) = (String::new(), 0);
    for (at, _) in text.match_indices(old) {
        let (before, after) = (&text[..at], &text[at + old.len()..]);
        let in_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
        let starts = !before.ends_with(|c| in_word(c) && c != 'x') && !before.ends_with("array<");
        let is_other_attribute = before.ends_with(" : ") && !before.rsplit(['{', ',']).next().is_some_and(is_value);
        if starts && !is_other_attribute && (old.ends_with('x') && old != "index" || !after.starts_with(in_word)) {
            result.extend([&text[from..at], new]);
            from = at + old.len();
        }
    }
    result + &text[from..]
}

/// A constant's attribute has the type of its result, and by custom this name.
fn is_value(entry: &str) -> bool {
    entry.trim_start().starts_with("value = ") || !entry.contains(" = ")
}

fn respell(ops: &mut [Op], change: impl Fn(&str) -> String) {
    let change = |text: &mut Text| *text = Arc::from(change(text));
    for op in ops {
        op.change_all(&mut |op| {
            op.values_mut().for_each(|value| change(&mut value.ty));
            [&mut op.properties, &mut op.attributes].into_iter().for_each(change);
        });
    }
}
