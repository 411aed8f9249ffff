//! What the names in a template's slots stand for.

use cyclens_graph::{Components, Graph, Node};
use cyclens_syntax::Span;
use foldhash::{HashMap, HashMapExt};

use crate::digest::{Digest, hash};
use crate::reading::outline::Definition;
use crate::reading::template::{Reference, ReferenceKind, Slot};

/// A chain of nodes would otherwise take quadratic space.
const MOST_DISTINCT: usize = 256;

/// Counts the separators before something. Names mean nothing across one.
pub type Chunk = u32;

/// For a private global, the key and the spelling of its counterpart in the other module. For one that has none, and
/// whose name another has taken, a key of its own and no spelling.
pub type Renames<'a> = HashMap<(Chunk, u64), (u64, &'a str)>;

/// Those of a whole text.
#[derive(Default)]
pub struct Definitions {
    /// Each with its chunk and the index of its item.
    rows: Vec<(Definition, Chunk, usize)>,
    by_key: HashMap<(Chunk, u64), Node>,
}

/// What a definition stands for, with all that it refers to.
#[derive(Clone)]
pub struct Content {
    digest: Digest,
    /// The keys of the distinct nodes in it. Two of them differ however alike they are.
    distinct: Box<[u64]>,
}

impl Definitions {
    pub fn new(rows: Vec<(Definition, Chunk, usize)>) -> Definitions {
        let mut by_key = HashMap::with_capacity(rows.len());
        by_key.extend(rows.iter().zip(0..).map(|((definition, chunk, _), row)| ((*chunk, definition.key), row)));
        Definitions { rows, by_key }
    }

    fn row(&self, chunk: Chunk, reference: &Reference) -> Option<Node> {
        (reference.kind != ReferenceKind::Global).then(|| self.by_key.get(&(chunk, reference.key)).copied())?
    }

    /// The index of the item that defines a name, the span there, and the slots of the definition.
    pub fn find(&self, chunk: Chunk, reference: &Reference) -> Option<(usize, Span, &[Slot])> {
        let (definition, _, item) = &self.rows[self.row(chunk, reference)? as usize];
        Some((*item, definition.span, &definition.template.slots))
    }

    pub fn contents(&self, renames: &Renames) -> Vec<Content> {
        const MOST_ROUNDS: usize = 8;
        let edges = self.rows.iter().zip(0..).flat_map(|((definition, chunk, _), from)| {
            definition.template.slots.iter().filter_map(move |slot| Some((from, self.row(*chunk, &slot.reference)?)))
        });
        let components = Components::new(&Graph::from_edges(self.rows.len(), &edges.collect::<Vec<_>>()));
        let mut contents = vec![Content { digest: Digest::of("itself"), distinct: Box::default() }; self.rows.len()];
        let mut next = Vec::new();
        for members in (0..components.count() as u32).map(|component| components.members(component)) {
            let is_cyclic = components.is_cyclic(members[0]);
            // The members of a cycle advance in step, so that their order plays no part.
            for _ in 0..members.len().min(MOST_ROUNDS) {
                next.extend(members.iter().map(|&row| self.content(row, is_cyclic, &contents, renames)));
                members.iter().zip(next.drain(..)).for_each(|(&row, content)| contents[row as usize] = content);
            }
            if members.len() > MOST_ROUNDS {
                let all = members.iter().fold(0u64, |sum, &row| sum.wrapping_add(hash(contents[row as usize].digest)));
                members.iter().for_each(|&row| contents[row as usize].digest.push(all));
            }
        }
        contents
    }

    fn content(&self, row: Node, is_cyclic: bool, contents: &[Content], renames: &Renames) -> Content {
        let (Definition { key, template, is_distinct, .. }, chunk, _) = &self.rows[row as usize];
        let meanings = Meanings { definitions: self, contents: Some(contents), renames, chunk: *chunk };
        let is_distinct = *is_distinct || is_cyclic;
        let mut distinct = Vec::from_iter(is_distinct.then_some(*key));
        let mut digest = meanings.of_template(&template.slots, template.end, &mut distinct);
        if is_distinct {
            digest.push("distinct");
        }
        distinct.truncate(MOST_DISTINCT);
        Content { digest, distinct: distinct.into() }
    }
}

#[derive(Clone, Copy)]
pub struct Meanings<'a> {
    pub definitions: &'a Definitions,
    /// None to compare with a dump that leaves the definitions out.
    pub contents: Option<&'a [Content]>,
    pub renames: &'a Renames<'a>,
    pub chunk: Chunk,
}

impl Meanings<'_> {
    /// Adds the keys of the distinct nodes that it stands for to `distinct`.
    pub fn of(&self, reference: &Reference, distinct: &mut Vec<u64>) -> Digest {
        let row =
            self.contents.and_then(|contents| Some(&contents[self.definitions.row(self.chunk, reference)? as usize]));
        match (row, reference.kind) {
            (Some(content), _) => {
                distinct.extend(&content.distinct);
                content.digest
            }
            (None, ReferenceKind::Global) => {
                Digest::of(self.renames.get(&(self.chunk, reference.key)).map_or(reference.key, |(key, _)| *key))
            }
            (None, ReferenceKind::Named) if self.contents.is_some() => Digest::of(reference.key),
            (None, ReferenceKind::Named | ReferenceKind::Numbered) => {
                distinct.push(reference.key);
                Digest::of("unknown")
            }
        }
    }

    pub fn of_template(&self, slots: &[Slot], end: Digest, distinct: &mut Vec<u64>) -> Digest {
        let fill = |digest: Digest, slot: &Slot| match (digest.then(slot.before), self.of(&slot.reference, distinct)) {
            (digest, Digest::EMPTY) => digest,
            (digest, meaning) if slot.reference.after_comma => digest.then(Digest::of(",")).then(meaning),
            (digest, meaning) => digest.then(meaning),
        };
        slots.iter().fold(Digest::EMPTY, fill).then(end)
    }
}
