//! The lines of an entity as hashes, with the locals that each mentions.

use crate::digest::hash;
use crate::reading::body::{LineKind, Local, LocalKind};

#[derive(Clone, Copy)]
pub struct Mention {
    pub local: Local,
    pub defines: bool,
}

#[derive(Default)]
pub struct Sequence {
    /// For each line, a hash of all but which locals it mentions.
    pub shapes: Vec<u64>,
    /// For each line, a hash of its op's name.
    pub names: Vec<u64>,
    pub blocks: Vec<Option<Local>>,
    pub kinds: Vec<LocalKind>,
    /// For each local, a hash of how it is defined.
    pub origins: Vec<u64>,
    /// For each local, the line that first defines it, unless that is a label or a function's header.
    definers: Vec<Option<usize>>,
    mentions: Vec<Mention>,
    /// For each line, where its mentions end.
    ends: Vec<usize>,
}

impl Sequence {
    pub fn new(kinds: Vec<LocalKind>) -> Sequence {
        Sequence { origins: vec![0; kinds.len()], definers: vec![None; kinds.len()], kinds, ..Sequence::default() }
    }

    pub fn add_local(&mut self, kind: LocalKind) -> Local {
        self.kinds.push(kind);
        self.origins.push(0);
        self.definers.push(None);
        self.kinds.len() as Local - 1
    }

    pub fn push(&mut self, kind: LineKind, shape: u64, name: u64, block: Option<Local>, mentions: Vec<Mention>) {
        let defined = mentions.iter().filter(|mention| mention.defines).map(|mention| mention.local as usize);
        let count = defined.clone().count();
        for (place, local) in defined.enumerate() {
            if self.origins[local] != 0 {
                continue;
            }
            // A new attribute leaves a parameter what it was, and a new argument a block.
            (self.origins[local], self.definers[local]) = match kind {
                LineKind::Header => (hash((kind, place, count)), None),
                LineKind::Label if place == 0 => (hash(kind), None),
                _ => (hash((shape, place)), Some(self.shapes.len())),
            };
        }
        self.mentions.extend(mentions);
        self.ends.push(self.mentions.len());
        self.shapes.push(shape);
        self.names.push(name);
        self.blocks.push(block);
    }

    pub fn mentions(&self, line: usize) -> &[Mention] {
        &self.mentions[line.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[line]]
    }

    /// The locals that a line defines, or those that it uses.
    pub fn locals(&self, line: usize, defines: bool) -> impl Iterator<Item = Local> + Clone {
        self.mentions(line).iter().filter(move |mention| mention.defines == defines).map(|mention| mention.local)
    }

    /// For each line, a hash of all of it, with a number in place of each local.
    pub fn renamed(&self, number: impl Fn(Local) -> u64) -> Vec<u64> {
        let key = |(line, &shape)| self.mentions(line).iter().fold(shape, |key, it| hash((key, number(it.local))));
        self.shapes.iter().enumerate().map(key).collect()
    }

    /// For each line, a hash of its shape and of the lines that it uses and that use it: one step away, and three.
    ///
    /// The two directions are followed apart, or else a new use of a constant would touch all its other users.
    pub fn contexts(&self) -> [Vec<u64>; 2] {
        let (mut sources, mut users) = (self.shapes.clone(), self.shapes.clone());
        [1, 2].map(|steps| {
            for _ in 0..steps {
                (sources, users) = (self.follow_operands(&sources), self.follow_users(&users));
            }
            sources.iter().zip(&users).map(hash).collect()
        })
    }

    fn follow_operands(&self, keys: &[u64]) -> Vec<u64> {
        let source = |local: usize| (self.origins[local], self.definers[local].map(|line| keys[line]));
        let key = |(line, &shape)| self.locals(line, false).fold(shape, |key, it| hash((key, source(it as usize))));
        self.shapes.iter().enumerate().map(key).collect()
    }

    fn follow_users(&self, keys: &[u64]) -> Vec<u64> {
        let mut uses = vec![0u64; self.kinds.len()];
        for (line, &key) in keys.iter().enumerate() {
            for (place, local) in self.locals(line, false).enumerate() {
                uses[local as usize] = uses[local as usize].wrapping_add(hash((key, place)));
            }
        }
        let key = |(line, &shape)| self.locals(line, true).fold(shape, |key, it| hash((key, uses[it as usize])));
        self.shapes.iter().enumerate().map(key).collect()
    }
}
