//! Ops as the generic form has them, owned, so that they can be copied from one seed into another.

use std::collections::HashSet;
use std::fmt::{self, Display};
use std::sync::Arc;

/// Every tool knows this op, and it makes a value of any type from nothing.
pub const INPUT: &str = "builtin.unrealized_conversion_cast";

pub type Text = Arc<str>;

/// A definition or a use. Each use has the type too, so an op needs nothing round it to be printed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Value {
    /// Without its `%`.
    pub name: Text,
    pub ty: Text,
}

#[derive(Clone, Debug, Default)]
pub struct Op {
    pub name: Text,
    pub results: Vec<Value>,
    pub operands: Vec<Value>,
    pub successors: Vec<Text>,
    /// `<{...}>`, or empty.
    pub properties: Text,
    /// The reader bounds their depth, so it is safe to recurse on them.
    pub regions: Vec<Vec<Block>>,
    /// `{...}`, or empty.
    pub attributes: Text,
    /// Whether it is the op that a mutant is about.
    pub is_focus: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    /// With its `^`. An entry block need have none.
    pub label: Option<Text>,
    pub arguments: Vec<Value>,
    pub ops: Vec<Op>,
}

impl Op {
    pub fn named(name: &str) -> Op {
        Op { name: name.into(), ..Op::default() }
    }

    /// Defines a value of which nothing is known.
    pub fn input(value: Value) -> Op {
        Op { results: vec![value], ..Op::named(INPUT) }
    }

    pub fn is_input(&self) -> bool {
        &*self.name == INPUT && self.operands.is_empty()
    }

    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = &Block> {
        self.regions.iter().flatten()
    }

    /// How many ops it is, with those that it holds.
    pub fn size(&self) -> usize {
        walk(std::slice::from_ref(self)).count()
    }

    /// Calls `visit` on the op and on all that it holds.
    pub fn change_all(&mut self, visit: &mut impl FnMut(&mut Op)) {
        visit(self);
        self.regions.iter_mut().flatten().flat_map(|block| &mut block.ops).for_each(|op| op.change_all(visit));
    }

    /// Its results, its operands and the arguments of its own blocks.
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let arguments = self.regions.iter_mut().flatten().flat_map(|block| &mut block.arguments);
        self.results.iter_mut().chain(&mut self.operands).chain(arguments)
    }

    fn write(&self, f: &mut fmt::Formatter, indent: usize) -> fmt::Result {
        write!(f, "{:indent$}", "")?;
        if !self.results.is_empty() {
            write!(f, "{} = ", names(&self.results))?;
        }
        write!(f, "\"{}\"({})", self.name, names(&self.operands))?;
        if !self.successors.is_empty() {
            write!(f, "[{}]", self.successors.join(", "))?;
        }
        if !self.properties.is_empty() {
            write!(f, " {}", self.properties)?;
        }
        for (index, region) in self.regions.iter().enumerate() {
            f.write_str(if index == 0 { " ({\n" } else { ", {\n" })?;
            region.iter().try_for_each(|block| block.write(f, indent))?;
            write!(f, "{:indent$}}}{}", "", if index + 1 == self.regions.len() { ")" } else { "" })?;
        }
        if !self.attributes.is_empty() {
            write!(f, " {}", self.attributes)?;
        }
        writeln!(f, " : ({}) -> ({})", types(&self.operands), types(&self.results))
    }
}

impl Block {
    fn write(&self, f: &mut fmt::Formatter, indent: usize) -> fmt::Result {
        if let Some(label) = &self.label {
            let arguments: Vec<_> = self.arguments.iter().map(|it| format!("%{}: {}", it.name, it.ty)).collect();
            writeln!(f, "{:indent$}{label}({}):", "", arguments.join(", "))?;
        }
        self.ops.iter().try_for_each(|op| op.write(f, indent + 2))
    }
}

impl Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.write(f, 0)
    }
}

fn names(values: &[Value]) -> String {
    values.iter().map(|value| format!("%{}", value.name)).collect::<Vec<_>>().join(", ")
}

pub fn types(values: &[Value]) -> String {
    values.iter().map(|value| &*value.ty).collect::<Vec<_>>().join(", ")
}

/// The ops and all that they hold, in the order of the text.
pub fn walk(ops: &[Op]) -> impl Iterator<Item = &Op> {
    let mut stack: Vec<&Op> = ops.iter().rev().collect();
    std::iter::from_fn(move || {
        let op = stack.pop()?;
        stack.extend(op.blocks().rev().flat_map(|block| block.ops.iter().rev()));
        Some(op)
    })
}

/// What the ops use and do not define, each once.
pub fn free_values(ops: &[Op]) -> Vec<Value> {
    let definitions = walk(ops).flat_map(|op| op.results.iter().chain(op.blocks().flat_map(|block| &block.arguments)));
    let mut known: HashSet<&str> = definitions.map(|value| &*value.name).collect();
    walk(ops).flat_map(|op| &op.operands).filter(|value| known.insert(&value.name)).cloned().collect()
}
