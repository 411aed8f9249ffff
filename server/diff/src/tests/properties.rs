//! On random functions: no renaming is a difference, and every single change is one, of one line.

use fastrand::Rng;

use super::{diffs, module};
use crate::{Change, Counts};

/// Blocks of ops. The values are the two parameters and then the ops, by their ids.
#[derive(Clone)]
struct Function {
    blocks: Vec<Block>,
    attribute: usize,
}

#[derive(Clone)]
struct Block {
    ops: Vec<Op>,
    targets: [usize; 2],
}

/// Few kinds, so that many ops look alike.
#[derive(Clone)]
struct Op {
    id: usize,
    name: usize,
    has_flag: bool,
    is_wide: bool,
    operands: [usize; 2],
    note: Option<usize>,
}

const NOTES: usize = 4;

impl Function {
    fn random(rng: &mut Rng) -> Function {
        let (count, mut ids) = (rng.usize(3..8), 2..);
        let mut block = |rng: &mut Rng| {
            let ops = ids.by_ref().take(rng.usize(1..8)).map(|id| Op::random(rng, id)).collect();
            Block { ops, targets: [rng.usize(1..count), rng.usize(1..count)] }
        };
        Function { blocks: (0..count).map(|_| block(rng)).collect(), attribute: 0 }
    }

    fn value_count(&self) -> usize {
        2 + self.blocks.iter().map(|block| block.ops.len()).sum::<usize>()
    }

    /// Makes one change of meaning, and tells how many ops that adds and removes.
    fn mutate(&mut self, rng: &mut Rng) -> Counts {
        let (blocks, values) = (self.blocks.len(), self.value_count());
        let block = &mut self.blocks[rng.usize(..blocks)];
        let (index, side) = (rng.usize(..block.ops.len()), rng.usize(..2));
        let op = &mut block.ops[index];
        match rng.u8(..8) {
            0 => op.has_flag ^= true,
            1 => op.is_wide ^= true,
            2 => op.name ^= 1,
            3 => op.operands[side] = (op.operands[side] + rng.usize(1..op.id)) % op.id,
            4 => op.note = Some(op.note.map_or(0, |note| (note + 1) % NOTES)),
            5 => block.targets[side] = 1 + (block.targets[side] - 1 + rng.usize(1..blocks - 1)) % (blocks - 1),
            6 => self.attribute += 1,
            _ => {
                let twin = Op { id: values, ..op.clone() };
                block.ops.insert(index, twin);
                return Counts::ADDED;
            }
        }
        Counts { added: 1, removed: 1 }
    }

    /// With fresh random names and numbers for everything.
    fn print(&self, rng: &mut Rng, is_mlir: bool) -> String {
        let mut names = |prefix: &str, count: usize| {
            let mut names: Vec<String> = (0..count).map(|index| format!("{prefix}{index}")).collect();
            rng.shuffle(&mut names);
            names
        };
        let (values, labels) = (names("%v", self.value_count()), names("b", self.blocks.len()));
        let (notes, group) = (names(if is_mlir { "#note" } else { "!" }, 2 * NOTES), &names("#", 9)[0]);
        let (a, b, attribute) = (&values[0], &values[1], self.attribute);
        let definition = |note| match is_mlir {
            true => format!("{} = {note} : i32\n{} = [{0}]\n", notes[NOTES + note], notes[note]),
            false => format!("{} = !{{i32 {note}}}\n{} = !{{{0}}}\n", notes[NOTES + note], notes[note]),
        };
        let mut text: String = (0..NOTES).map(definition).collect();
        text += &match is_mlir {
            true => format!("func.func @f({a}: i32, {b}: i32) attributes {{k = {attribute}}} {{\n"),
            false => format!(
                "attributes {group} = {{ \"k\"=\"{attribute}\" }}\ndefine void @f(i32 {a}, i32 {b}) {group} {{\n"
            ),
        };
        for (index, block) in self.blocks.iter().enumerate() {
            if index > 0 || !is_mlir {
                text += &format!("{}{}:\n", if is_mlir { "^" } else { "" }, labels[index]);
            }
            text.extend(block.ops.iter().map(|op| op.print(&values, &notes, is_mlir)));
            let [yes, no] = block.targets.map(|target| &labels[target]);
            text += &match is_mlir {
                true => format!("  cf.cond_br {a}, ^{yes}, ^{no}\n"),
                false => format!("  br i1 {a}, label %{yes}, label %{no}\n"),
            };
        }
        text + "}\n"
    }
}

impl Op {
    fn random(rng: &mut Rng, id: usize) -> Op {
        let (operands, note) = ([rng.usize(..id), rng.usize(..id)], (rng.u8(..4) == 0).then(|| rng.usize(..NOTES)));
        Op { id, name: rng.usize(..2), has_flag: rng.u8(..4) == 0, is_wide: false, operands, note }
    }

    fn print(&self, values: &[String], notes: &[String], is_mlir: bool) -> String {
        let ([left, right], result) = (self.operands.map(|operand| &values[operand]), &values[self.id]);
        let (name, kind) = (["add", "sub"][self.name], if self.is_wide { "i64" } else { "i32" });
        let flag = if self.has_flag { "nsw " } else { "" };
        let note = |open, close| self.note.map(|note| format!("{open}{}{close}", notes[note])).unwrap_or_default();
        match is_mlir {
            true => format!("  {result} = toy.{name} {flag}{left}, {right}{} : {kind}\n", note(" {note = ", "}")),
            false => format!("  {result} = {name} {flag}{kind} {left}, {right}{}\n", note(", !note ", "")),
        }
    }
}

#[test]
fn a_renaming_is_no_difference_and_one_change_is_one_line() {
    for seed in 0..400 {
        let (mut rng, is_mlir) = (Rng::with_seed(seed), seed % 2 == 1);
        let mut function = Function::random(&mut rng);
        let [before, renamed] = [(); 2].map(|()| function.print(&mut rng, is_mlir));
        let expected = function.mutate(&mut rng);
        let after = function.print(&mut rng, is_mlir);
        let [original, same, other] =
            [&before, &renamed, &after].map(|text| module(text).function("f").unwrap().fingerprint());
        assert!(diffs(&before, &renamed).is_empty() && original.matches(same), "seed {seed}:\n{before}\n{renamed}");
        let [diff] = &diffs(&before, &after)[..] else { panic!("seed {seed} hides a change:\n{before}\n{after}") };
        let [old, new] = diff.texts();
        assert_eq!((diff.change, diff.counts()), (Change::Changed, expected), "seed {seed}:\n{old}\n{new}");
        assert!(old != new && !original.matches(other), "seed {seed}:\n{old}");
    }
}

#[test]
fn a_text_cut_anywhere_can_be_compared() {
    let mut rng = Rng::with_seed(1);
    for is_mlir in [false, true].repeat(50) {
        let whole = Function::random(&mut rng).print(&mut rng, is_mlir);
        let (start, length) = (rng.usize(whole.find("@f").unwrap()..whole.len()), rng.usize(1..40));
        let broken = format!("{}{}", &whole[..start], &whole[whole.len().min(start + length)..]);
        assert!(diffs(&broken, &broken).is_empty(), "{broken}");
        assert_eq!(diffs(&whole, &broken).is_empty(), diffs(&broken, &whole).is_empty(), "{broken}");
    }
}
