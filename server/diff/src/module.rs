//! One side of a comparison: a text, read into entities.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use cyclens_ir::LoopOps;
use cyclens_ir::code::Code;
use cyclens_syntax::{BoundaryKind, Language, Span, Text, names, prints, read_item};
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use crate::digest::{Digest, hash};
use crate::meanings::{Chunk, Content, Definitions, Meanings, Renames};
use crate::reading::Options;
use crate::reading::outline::{Definition, EntityKind, Outline, Summary};
use crate::reading::template::{ReferenceKind, Template};
use crate::reading::texts::{Outlines, outlines};

pub struct Module {
    pub language: Language,
    /// The MLIR ops that count as loops, besides those of scf and affine.
    pub loop_ops: LoopOps,
    /// The offset of its first syntax error.
    pub first_error: Option<usize>,
    pub(crate) options: Options,
    pub(crate) items: Vec<Item>,
    entities: Vec<Placed>,
    pub(crate) definitions: Definitions,
    pub(crate) is_partial: bool,
    contents: OnceLock<Vec<Content>>,
    no_renames: Renames<'static>,
}

pub(crate) struct Item {
    pub start: usize,
    pub text: Text,
    /// Read again once one of its entities is known to differ.
    code: OnceLock<Code>,
}

pub(crate) struct Placed {
    pub summary: Summary,
    pub item: usize,
    pub chunk: Chunk,
    scope: Arc<str>,
}

/// A function, a global, a type or the like.
#[derive(Clone, Copy)]
pub struct Entity<'a> {
    pub(crate) module: &'a Module,
    pub(crate) placed: &'a Placed,
}

/// Tells whether two entities differ, without their texts. It means nothing in another process.
#[derive(Clone, Copy, Debug)]
pub struct Fingerprint {
    without_definitions: u64,
    with_definitions: Option<u64>,
}

impl Fingerprint {
    /// The contents of metadata and attribute groups count only if both texts have them.
    pub fn matches(self, other: Fingerprint) -> bool {
        let whole = self.with_definitions.zip(other.with_definitions);
        whole.map_or(self.without_definitions == other.without_definitions, |(own, other)| own == other)
    }
}

impl Module {
    pub fn read(text: Text, language: Language, options: Options) -> Module {
        Module::of_outlines(outlines(&text, language, options, None), language, options)
    }

    /// The same for two texts, and sooner by as much as they have in common.
    pub fn read_both([before, after]: [(&Text, Language); 2], options: Options) -> [Module; 2] {
        let first = outlines(before.0, before.1, options, None);
        let second = outlines(after.0, after.1, options, (before.1 == after.1).then_some((before.0, &first)));
        rayon::join(|| Module::of_outlines(first, before.1, options), || Module::of_outlines(second, after.1, options))
            .into()
    }

    /// Takes items with their offsets, in order. Those of functions that are of no interest may be left out.
    pub fn of_items(items: impl IntoIterator<Item = (usize, Text)>, language: Language, options: Options) -> Module {
        let items = Vec::from_iter(items).into_par_iter().with_min_len(16);
        let outlines = items.map(|(start, text)| (start, Outline::new(&read_item(&text, language), options)));
        Module::of_outlines(outlines.collect(), language, options)
    }

    fn of_outlines(outlines: Outlines, language: Language, options: Options) -> Module {
        let first_error = outlines.iter().find_map(|(start, outline)| Some(start + outline.first_error? as usize));
        let (mut items, mut entities, mut rows) = (Vec::new(), Vec::new(), Vec::new());
        let (mut scopes, mut chunk) = (Scopes::default(), 0);
        for (item, (start, outline)) in outlines.into_iter().enumerate() {
            if outline.boundary.is_some_and(|kind| kind == BoundaryKind::Banner || scopes.open.is_empty()) {
                (scopes, chunk) = (Scopes::default(), chunk + u32::from(item > 0));
            }
            let mut braces = outline.braces.into_iter().peekable();
            for summary in outline.entities {
                std::iter::from_fn(|| braces.next_if(|(at, _)| *at < summary.span.start))
                    .for_each(|it| scopes.pass(it.1));
                entities.push(Placed { summary, item, chunk, scope: scopes.path() });
            }
            braces.for_each(|(_, name)| scopes.pass(name));
            rows.extend(outline.definitions.into_iter().map(|definition| (definition, chunk, item)));
            items.push(Item { start, text: outline.text, code: OnceLock::new() });
        }
        let uses_numbers =
            |it: &Placed| it.summary.template.slots.iter().any(|it| it.reference.kind == ReferenceKind::Numbered);
        let is_partial = !language.has_dialects() && rows.is_empty() && entities.iter().any(uses_numbers);
        if !language.has_dialects() {
            rows.extend(block_addresses(&entities));
        }
        let (definitions, (loop_ops, contents, no_renames)) = (Definitions::new(rows), Default::default());
        Module {
            language,
            loop_ops,
            first_error,
            options,
            items,
            entities,
            definitions,
            is_partial,
            contents,
            no_renames,
        }
    }

    /// Whether it names metadata or attribute groups and defines none, as the dump of one LLVM function does.
    pub fn is_partial(&self) -> bool {
        self.is_partial
    }

    /// In the order of the text.
    pub fn entities(&self) -> impl Iterator<Item = Entity<'_>> + Clone {
        self.entities.iter().map(|placed| Entity { module: self, placed })
    }

    /// Those with a body.
    pub fn functions(&self) -> impl Iterator<Item = Entity<'_>> + Clone {
        self.entities().filter(|entity| entity.is_function())
    }

    /// The first of a name, which has no sigil or quotes.
    pub fn function(&self, name: &str) -> Option<Entity<'_>> {
        self.functions().find(|function| function.name() == name)
    }

    pub fn entity_at(&self, offset: usize) -> Option<Entity<'_>> {
        let entity = |placed| Entity { module: self, placed };
        let index = self.entities.partition_point(|placed| Entity { module: self, placed }.range().end <= offset);
        self.entities.get(index).map(entity).filter(|entity| entity.range().contains(&offset))
    }

    pub(crate) fn contents(&self) -> &[Content] {
        self.contents.get_or_init(|| self.definitions.contents(&self.no_renames))
    }
}

/// The modules that are open at some place in an MLIR text.
#[derive(Default)]
struct Scopes {
    open: Vec<Arc<str>>,
}

impl Scopes {
    fn path(&self) -> Arc<str> {
        self.open.last().cloned().unwrap_or_default()
    }

    /// Takes the name of a module that opens, or None for one that closes.
    fn pass(&mut self, brace: Option<String>) {
        /// Keeps the paths of a deep nest linear in size.
        const LONGEST_PATH: usize = 1 << 10;
        match (brace, self.path()) {
            (None, _) => drop(self.open.pop()),
            (Some(name), outer) if name.is_empty() || outer.len() > LONGEST_PATH => self.open.push(outer),
            (Some(name), outer) if outer.is_empty() => self.open.push(name.into()),
            (Some(name), outer) => self.open.push(format!("{outer}::{name}").into()),
        }
    }
}

/// A block that a `blockaddress` names stands for its place among its function's blocks.
fn block_addresses(entities: &[Placed]) -> Vec<(Definition, Chunk, usize)> {
    let references = entities.iter().flat_map(|it| &it.summary.template.slots).map(|slot| slot.reference);
    let named: HashSet<u64> = references.filter(|it| it.kind == ReferenceKind::Named).map(|it| it.key).collect();
    let mut rows = Vec::new();
    for placed in entities.iter().take_while(|_| !named.is_empty()) {
        for (place, &key) in placed.summary.addresses.iter().enumerate().filter(|(_, key)| named.contains(key)) {
            let template = Template { slots: Box::default(), end: Digest::of(place) };
            rows.push((
                Definition { key, span: Span::default(), template, is_distinct: false },
                placed.chunk,
                placed.item,
            ));
        }
    }
    rows
}

impl<'a> Entity<'a> {
    pub(crate) fn item(self) -> &'a Item {
        &self.module.items[self.placed.item]
    }

    pub(crate) fn code(self) -> &'a Code {
        let (item, module) = (self.item(), self.module);
        item.code.get_or_init(|| Code::new(read_item(&item.text, module.language), &module.loop_ops))
    }

    /// Its name as written, with any sigil. Empty if it has none.
    pub fn spelling(self) -> &'a str {
        &self.item().text[self.placed.summary.name]
    }

    /// With no sigil or quotes.
    pub fn name(self) -> Cow<'a, str> {
        names::bare(self.spelling(), self.placed.summary.language)
    }

    /// The named MLIR modules round it, as in `outer::inner`.
    pub fn scope(self) -> &'a str {
        &self.placed.scope
    }

    /// It has a body, or is a run of MLIR ops that stand in no function.
    pub fn is_function(self) -> bool {
        self.placed.summary.kind == EntityKind::Function
    }

    pub fn range(self) -> Range<usize> {
        let (start, span) = (self.item().start, self.placed.summary.span);
        start + span.start as usize..start + span.end as usize
    }

    pub fn fingerprint(self) -> Fingerprint {
        let whole = (!self.module.is_partial).then(|| self.digest(self.meanings(true)));
        let without_definitions = match whole {
            Some(whole) if self.module.language.has_dialects() => whole,
            _ => self.digest(self.meanings(false)),
        };
        Fingerprint { without_definitions, with_definitions: whole }
    }

    pub(crate) fn meanings(self, with_definitions: bool) -> Meanings<'a> {
        let Module { definitions, no_renames, .. } = self.module;
        let contents = with_definitions.then(|| self.module.contents());
        Meanings { definitions, contents, renames: no_renames, chunk: self.placed.chunk }
    }

    /// Equal for two entities if and only if no line of theirs differs.
    pub(crate) fn digest(self, meanings: Meanings) -> u64 {
        let (Summary { template, locals, .. }, mut distinct) = (&self.placed.summary, Vec::new());
        let text = meanings.of_template(&template.slots, template.end, &mut distinct);
        let mut first_places: HashMap<u64, u64> = HashMap::default();
        distinct.iter_mut().zip(0..).for_each(|(key, place)| *key = *first_places.entry(*key).or_insert(place));
        hash((text, locals, distinct, self.attributes_comment(meanings)))
    }

    /// Where attribute groups are not compared, the comment in which LLVM repeats a function's own stands in.
    pub(crate) fn attributes_comment(self, meanings: Meanings) -> Option<&'a str> {
        let own = Some(&self.item().text[..self.placed.summary.span.start as usize])
            .filter(|_| meanings.contents.is_none())?;
        let earlier = || Some(&*self.module.items[self.placed.item.checked_sub(1)?].text);
        prints::attributes_above(Some(own).filter(|own| !own.trim_end().is_empty()).or_else(earlier)?)
    }
}
