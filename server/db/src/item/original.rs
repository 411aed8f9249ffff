//! A large item as it was last read in full, and the items that edits make of it with no such reading.

use std::sync::{Arc, OnceLock, Weak};

use cyclens_ir::code::Code;
use cyclens_ir::excerpt::{Base, Excerpt, FlowChange, Marks, Reach, Replacement, Surroundings};
use cyclens_syntax::{Earlier, Span};

use super::Item;
use super::text::{BaseText, ItemText};
use crate::damage::Damage;
use crate::finding::{Finding, Findings, Rule};

/// The checks of an item, sorted by what they read, so that an excerpt can stand for it. See [`cyclens_ir::excerpt`].
#[derive(Clone, Copy)]
pub struct ExcerptChecks {
    /// An item of fewer bytes is always read whole.
    pub smallest_item: usize,
    /// Those that judge each statement by itself and by the definitions of its names.
    pub local: fn(&Code, &mut Findings),
    pub is_local: fn(&Rule) -> bool,
    /// Those that read labels and branches.
    pub flows: fn(&Code, &mut Findings),
    /// What any check reads beyond that.
    pub reaches: fn(&Code) -> Vec<Reach>,
}

pub(crate) struct Original {
    pub item: Arc<Item>,
    pub code: Arc<Code>,
    text: Arc<BaseText>,
    /// None if no excerpt can be made of it.
    base: OnceLock<Option<Base>>,
}

/// The original that an item comes from, while that is kept, and what has changed since.
pub(crate) struct Origin {
    pub original: Weak<Original>,
    pub damage: Damage,
}

impl Original {
    pub fn new(item: Arc<Item>, code: Arc<Code>) -> Arc<Original> {
        Arc::new(Original { text: BaseText::new(code.tree.text.clone()), item, code, base: OnceLock::new() })
    }

    /// What the parser can take ops over from, for a later version of this length.
    pub fn as_earlier(&self, length: usize) -> Earlier<'_> {
        Earlier { tree: &self.code.tree, growth: length as isize - self.item.text.len() as isize }
    }

    pub fn base(&self, checks: &ExcerptChecks) -> Option<&Base> {
        let index = || {
            let mut marks = Marks::default();
            for finding in &self.item.findings {
                match (checks.is_local)(finding.rule) {
                    true => marks.local.push(finding.at.start),
                    false => marks.others.extend(finding.places()),
                }
            }
            Base::new(self.code.clone(), marks, (checks.reaches)(&self.code).into_iter())
        };
        self.base.get_or_init(|| self.item.summary.can_be_revised().then(index)?).as_ref()
    }

    /// The item after some edits, and how many bytes were read for it. None if it has to be read whole.
    pub fn revise(
        &self,
        edits: &[Replacement],
        surroundings: Surroundings,
        checks: &ExcerptChecks,
    ) -> Option<(Item, usize)> {
        let excerpt = Excerpt::new(self.base(checks)?, edits, surroundings)?;
        let (tree, text) = (&excerpt.code.tree, ItemText::of_excerpt(&excerpt, &self.text));
        let item = Item {
            language: tree.language,
            boundary: tree.boundary,
            summary: self.item.summary.revised(&excerpt, |span| text.at(span))?,
            findings: self.findings_after(&excerpt, checks)?.into(),
            has_directives: self.item.has_directives || !tree.directives.is_empty(),
            horizon: tree.horizon + (text.len() - tree.text.len()),
            text,
            flow: OnceLock::new(),
            finding_locations: OnceLock::new(),
            origin: None,
            cache: Default::default(),
            in_use: Default::default(),
        };
        Some((item, tree.text.len()))
    }

    fn findings_after(&self, excerpt: &Excerpt, checks: &ExcerptChecks) -> Option<Vec<Finding>> {
        let (code, layout) = (&excerpt.code, &excerpt.layout);
        let mut own = Findings::collect(|findings| (checks.local)(code, findings));
        own.retain(|finding| excerpt.is_checked(finding.at.start));
        if excerpt.flow == FlowChange::Rewired {
            own.extend(Findings::collect(|findings| (checks.flows)(code, findings)));
        }
        let kept =
            self.item.findings.iter().filter(|it| excerpt.flow == FlowChange::Same && !(checks.is_local)(it.rule));
        let kept = kept.map(|finding| relocated(finding.clone(), |span| layout.moved(span)));
        own.into_iter().map(|finding| relocated(finding, |span| Some(layout.placed(span)))).chain(kept).collect()
    }
}

fn relocated(mut finding: Finding, new_place: impl Fn(Span) -> Option<Span>) -> Option<Finding> {
    for span in finding.related.iter_mut().map(|(span, _)| span).chain([&mut finding.at]) {
        *span = new_place(*span)?;
    }
    Some(finding)
}
