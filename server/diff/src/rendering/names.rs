//! What the second side would call the things that the first one names.

use cyclens_syntax::Span;
use foldhash::{HashMap, HashSet};

use crate::digest::{Digest, hash};
use crate::matching::Matching;
use crate::reading::body::{Local, Occurrence};
use crate::reading::template::{Reference, ReferenceKind};
use crate::side::Side;

pub struct Names<'a> {
    before: &'a Side<'a>,
    matching: &'a Matching,
    /// For each local of the second side, its name if that is written anywhere.
    locals: Vec<Option<String>>,
    /// The spelling on the second side of each meaning that it refers to.
    references: HashMap<u64, &'a str>,
    taken: HashSet<String>,
}

/// The same on both sides for references that are no difference, and None for a location that is passed over. `locals`
/// is the pairing, for the first side.
pub fn meaning(side: &Side, locals: Option<&[Option<Local>]>, reference: &Reference) -> Option<u64> {
    let mut keys = Vec::new();
    let digest = Some(side.meanings.of(reference, &mut keys)).filter(|&digest| digest != Digest::EMPTY)?;
    let distinct = keys.iter().filter_map(|key| side.distinct.get(key).copied());
    let identity = |local| locals.map_or(u64::from(local), |locals| Matching::identity(locals, local));
    Some(distinct.fold(hash(digest), |meaning, local| hash((meaning, identity(local)))))
}

/// `r:2`, which defines `r#0` and `r#1`, as `r` and `2`.
fn group(spelling: &str) -> Option<(&str, &str)> {
    spelling.split_once(':').filter(|_| !spelling.starts_with('"'))
}

impl<'a> Names<'a> {
    pub fn new(before: &'a Side<'a>, after: &'a Side<'a>, matching: &'a Matching) -> Names<'a> {
        let (tree, mut locals) = (&after.code.tree, vec![None; after.sequence.kinds.len()]);
        for (index, occurrence) in after.body.occurrences.iter().enumerate().filter(|(_, it)| !it.span.is_empty()) {
            let spelling = &tree[occurrence.span];
            let Some((stem, _)) = group(spelling) else {
                locals[occurrence.local as usize].get_or_insert_with(|| spelling.to_owned());
                continue;
            };
            let members = after.body.occurrences[index..].iter().take_while(|it| it.span.end == occurrence.span.end);
            members.zip(0..).for_each(|(it, place)| locals[it.local as usize] = Some(format!("{stem}#{place}")));
        }
        let written = after.body.slots.iter().map(|slot| &slot.reference);
        let references = written.clone().filter_map(|it| Some((meaning(after, None, it)?, &tree[it.span]))).collect();
        let stems = locals.iter().flatten().map(|name: &String| stem(name).0);
        let taken = stems.chain(written.map(|it| &tree[it.span])).map(str::to_owned).collect();
        Names { before, matching, locals, references, taken }
    }

    /// What to put in place of an occurrence, if it is written.
    pub fn of_local(&self, occurrence: &Occurrence) -> Option<(Span, String)> {
        let spelling = Some(&self.before.code.tree[occurrence.span]).filter(|it| !it.is_empty())?;
        let counterpart = self.matching.locals[occurrence.local as usize];
        let name = match (counterpart.and_then(|it| self.locals[it as usize].as_deref()), group(spelling)) {
            (Some(name), Some((_, count))) => format!("{}:{count}", stem(name).0),
            (Some(name), None) => name.to_owned(),
            (None, _) => self.unshared(spelling),
        };
        Some((occurrence.span, name))
    }

    pub fn of_reference(&self, reference: &Reference, spelling: &str) -> String {
        let meanings = self.before.meanings;
        if reference.kind == ReferenceKind::Global {
            return match meanings.renames.get(&(meanings.chunk, reference.key)) {
                Some((_, "")) => format!("{spelling}.old"),
                Some((_, name)) => (*name).to_owned(),
                None => spelling.to_owned(),
            };
        }
        match meaning(self.before, Some(&self.matching.locals), reference) {
            Some(meaning) => self.references.get(&meaning).map_or_else(|| self.unshared(spelling), |&it| it.to_owned()),
            None => spelling.to_owned(),
        }
    }

    /// The name of something that the second side does not have.
    fn unshared(&self, spelling: &str) -> String {
        let (stem, rest) = stem(spelling);
        if self.taken.contains(stem) { format!("{stem}.old{rest}") } else { spelling.to_owned() }
    }
}

/// A name without the `#1` or `:2` that MLIR may put after it, and that part.
fn stem(spelling: &str) -> (&str, &str) {
    let suffix = spelling.rfind(['#', ':']).filter(|&at| at > 0 && !spelling.ends_with('"'));
    spelling.split_at(suffix.unwrap_or(spelling.len()))
}
