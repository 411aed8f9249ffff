//! `rewrite-loop` against the greedy driver, which `mlir-opt --test-pdl-bytecode-pass` runs on PDL patterns.

use fastrand::Rng;

use super::trial::{Tool, Trial};

/// An op as a pattern matches or creates it.
struct Shape {
    name: &'static str,
    operands: usize,
    /// Its attribute `level`: absent, of any value, or of this one.
    level: Option<Option<u8>>,
    result: Option<&'static str>,
    /// Its first operand is the result of a `toy.inner`.
    nested: bool,
}

impl Shape {
    fn random(rng: &mut Rng) -> Self {
        Self {
            name: rng.choice(["toy.a", "toy.b"]).unwrap(),
            operands: if rng.u8(..8) == 0 { 2 } else { 1 },
            level: (rng.u8(..5) == 0).then(|| rng.choice([None, Some(1), Some(2)]).unwrap()),
            result: rng.choice(["i32", "i64"]).filter(|_| rng.u8(..4) == 0),
            nested: rng.u8(..8) == 0,
        }
    }

    /// The `pdl.operation` that matches (`%old`) or creates (`%new`) this shape, after the ops that it needs.
    fn pdl(&self, matching: bool) -> String {
        let (id, second, any_level) = if matching { ("old", "%y", "") } else { ("new", "%x", " = 3 : i32") };
        let mut text = String::new();
        let mut first = "%x".to_owned();
        if self.nested {
            text += &format!("%{id}_inner = operation \"toy.inner\"(%x : !pdl.value) -> (%int : !pdl.type)\n");
            text += &format!("%{id}_value = result 0 of %{id}_inner\n");
            first = format!("%{id}_value");
        }
        let operands = match self.operands {
            1 => format!("{first} : !pdl.value"),
            _ => format!("{first}, {second} : !pdl.value, !pdl.value"),
        };
        let mut attributes = String::new();
        if let Some(level) = self.level {
            let value = level.map_or(any_level.to_owned(), |level| format!(" = {level} : i32"));
            text += &format!("%{id}_level = attribute{value}\n");
            attributes = format!(" {{\"level\" = %{id}_level}}");
        }
        let mut result = "%old_type".to_owned();
        if let Some(constraint) = self.result.map(|name| format!(" : {name}")).or(matching.then(String::new)) {
            text += &format!("%{id}_type = type{constraint}\n");
            result = format!("%{id}_type");
        }
        text + &format!("%{id} = operation \"{}\"({operands}){attributes} -> ({result} : !pdl.type)\n", self.name)
    }

    /// Ops that have this shape, one for each type and level that it leaves open.
    fn instances(&self, id: usize) -> String {
        let mut text = format!("%inner{id} = \"toy.inner\"(%input) : (i32) -> i32\n");
        let first = if self.nested { format!("%inner{id}") } else { "%input".to_owned() };
        let (operands, types) = if self.operands == 1 { (first, "i32") } else { (first + ", %input", "i32, i32") };
        let attributes = self.level.map_or(String::new(), |level| format!(" {{level = {} : i32}}", level.unwrap_or(1)));
        for result in self.result.map_or(vec!["i32", "i64"], |result| vec![result]) {
            let value = format!("%v{id}_{result}");
            text += &format!("{value} = \"{}\"({operands}){attributes} : ({types}) -> {result}\n", self.name);
            text += &format!("\"toy.output\"({value}) : ({result}) -> ()\n");
        }
        text
    }
}

/// One to three patterns, and IR on which each of them applies.
fn patterns_and_their_input(rng: &mut Rng) -> String {
    let (mut patterns, mut input) = (String::new(), String::new());
    for id in 0..rng.usize(1..4) {
        let (old, new) = (Shape::random(rng), Shape::random(rng));
        patterns += &format!("pdl.pattern @p{id} : benefit({}) {{\n%x = operand\n", rng.u8(1..3));
        patterns += if old.operands == 2 { "%y = operand\n" } else { "" };
        patterns += if old.nested { "%int = type : i32\n" } else { "" };
        patterns += &old.pdl(true);
        if rng.u8(..10) == 0 {
            // The pass registers this constraint, which no `toy` op meets.
            patterns += "apply_native_constraint \"single_entity_constraint\"(%old : !pdl.operation)\n";
        }
        patterns += "rewrite %old {\n";
        patterns += if new.nested && !old.nested { "%int = type : i32\n" } else { "" };
        patterns += &new.pdl(false);
        patterns += "replace %old with %new\n}\n}\n";
        input += &old.instances(id);
    }
    format!("module @patterns {{\n{patterns}}}\nmodule @ir {{\n%input = \"toy.input\"() : () -> i32\n{input}}}\n")
}

#[test]
fn marks_what_keeps_the_greedy_driver_rewriting() {
    let tools = [Tool::mlir_opt(22, "--test-pdl-bytecode-pass")];
    Trial::of("rewrite-loop", patterns_and_their_input, &tools).assert_predicts();
}
