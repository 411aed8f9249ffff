//! An op in its block, with what it may use.

use fastrand::Rng;

use crate::op::{Op, Text, Value, walk};

pub struct Place<'a> {
    /// The ops of its block.
    pub ops: &'a mut Vec<Op>,
    pub index: usize,
    /// The values that are defined before it, in its block and in those round it.
    visible: Vec<Value>,
    /// The blocks that it could branch to.
    pub labels: Vec<Text>,
    /// How many ops the mutant has. It only grows, so it makes new names unique.
    size: usize,
}

impl<'a> Place<'a> {
    /// That of the op with this number in a walk.
    pub fn of(mut ops: &'a mut Vec<Op>, mut number: usize) -> Option<Place<'a>> {
        let (size, mut visible, mut labels) = (walk(ops).count(), Vec::new(), Vec::new());
        loop {
            let index = find(ops.iter().map(Op::size), &mut number)?;
            visible.extend(ops[..index].iter().flat_map(|op| op.results.clone()));
            if number == 0 {
                return Some(Place { ops, index, visible, labels, size });
            }
            number -= 1;
            let regions = &mut ops[index].regions;
            let sizes = regions.iter().map(|region| region.iter().map(|block| walk(&block.ops).count()).sum());
            let region = find(sizes, &mut number)?;
            let blocks = &mut regions[region];
            labels = blocks.iter().skip(1).filter_map(|block| block.label.clone()).collect();
            let block = find(blocks.iter().map(|block| walk(&block.ops).count()), &mut number)?;
            visible.extend(blocks[block].arguments.clone());
            ops = &mut blocks[block].ops;
        }
    }

    pub fn op(&mut self) -> &mut Op {
        &mut self.ops[self.index]
    }

    pub fn any_operand(&mut self, rng: &mut Rng) -> Option<usize> {
        rng.choice(0..self.op().operands.len())
    }

    /// Any value of that type which the op can see.
    pub fn any_value(&self, ty: &str, rng: &mut Rng) -> Option<Value> {
        rng.choice(self.visible.iter().filter(|value| &*value.ty == ty).collect::<Vec<_>>()).cloned()
    }

    /// A new value of which nothing is known.
    pub fn new_input(&mut self, ty: &Text) -> Value {
        self.insert(Op::input(Value { name: "in".into(), ty: ty.clone() }), Vec::new()).remove(0)
    }

    /// Puts a copy of an op just before this one, with new names and these operands, and gives its results.
    /// Its regions must use nothing from outside but its operands.
    pub fn insert(&mut self, mut op: Op, operands: Vec<Value>) -> Vec<Value> {
        let (suffix, old) = (self.size, std::mem::take(&mut op.operands));
        op.change_all(&mut |op| {
            op.is_focus = false;
            for value in op.values_mut() {
                value.name = format!("{}.{suffix}", value.name).into();
            }
            for value in &mut op.operands {
                let stem = value.name.rsplit_once('.').map_or("", |(stem, _)| stem);
                if let Some((_, new)) = old.iter().zip(&operands).find(|(old, _)| &*old.name == stem) {
                    *value = new.clone();
                }
            }
        });
        op.operands = operands;
        let results = op.results.clone();
        self.visible.extend(results.clone());
        self.size += op.size();
        self.ops.insert(self.index, op);
        self.index += 1;
        results
    }
}

/// Which of some runs of numbers holds `number`, which then counts from that run's start.
fn find(mut sizes: impl Iterator<Item = usize>, number: &mut usize) -> Option<usize> {
    sizes.position(|size| number.checked_sub(size).map(|rest| *number = rest).is_none())
}
