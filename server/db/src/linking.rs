//! Groups items into modules and runs the rules that span items, redoing only what an edit can have changed.

use std::ops::Range;
use std::sync::Arc;

use cyclens_syntax::BoundaryKind;

use super::{Module, Names, NodeSet, Place, Table};
use crate::finding::{Finding, Findings};
use crate::items::Splice;
use crate::rules::{self, MODULE_CHECKS};
use crate::summary::Signatures;
use crate::{Cancelled, Control, Snapshot};

#[derive(Clone, Default)]
pub(crate) struct Modules {
    linked: Arc<Vec<Linked>>,
    /// The indices of the modules that have findings.
    with_findings: Arc<Vec<usize>>,
    pub has_banner: bool,
}

#[derive(Clone)]
struct Linked {
    items: Range<usize>,
    links: Arc<Links>,
}

type SharedFindings = Arc<[Finding<Place>]>;

struct Links {
    names: Names,
    /// The undefined and duplicate names of each item that has any, by its index in the module.
    name_findings: Vec<(usize, SharedFindings)>,
    /// One for each of `MODULE_CHECKS`.
    rule_findings: Vec<SharedFindings>,
}

/// An item that was replaced by one other.
struct Edited {
    /// In its module.
    index: usize,
    old: Signatures,
    new: Signatures,
}

impl Modules {
    /// `next` has its items, but no modules yet.
    pub fn link(old: &Snapshot, next: &Snapshot, splices: &[Splice], control: &Control) -> Result<Modules, Cancelled> {
        let boundary = |item: &crate::item::Item| item.boundary.map(|boundary| boundary.kind);
        let keeps_shape = splices.iter().all(|Splice { old: range, new }| {
            old.items_by_index(range.clone()).map(|item| boundary(&item)).eq(new.iter().map(|item| boundary(item)))
        });
        if keeps_shape {
            old.modules.patched(old, next, splices, control)
        } else {
            Modules::regrouped(old, next, splices, control)
        }
    }

    fn new(linked: Arc<Vec<Linked>>, has_banner: bool) -> Modules {
        let with_findings =
            (0..linked.len()).filter(|&index| linked[index].links.findings().next().is_some()).collect();
        Modules { linked, with_findings: Arc::new(with_findings), has_banner }
    }

    /// Every item has kept its index.
    fn patched(
        &self,
        old: &Snapshot,
        next: &Snapshot,
        splices: &[Splice],
        control: &Control,
    ) -> Result<Modules, Cancelled> {
        let indices: Vec<usize> = splices.iter().flat_map(|splice| splice.old.clone()).collect();
        let mut linked = self.linked.clone();
        for indices in indices.chunk_by(|&a, &b| self.index_holding(a) == self.index_holding(b)) {
            let index = self.index_holding(indices[0]);
            let before = &self.linked[index];
            let edit = |&item: &usize| Edited {
                index: item - before.items.start,
                old: old.item(item).summary.signatures,
                new: next.item(item).summary.signatures,
            };
            let edits: Vec<Edited> = indices.iter().map(edit).collect();
            let links = Links::new(next, index, before.items.clone(), Some((&before.links, &edits)), control)?;
            if !links.is_same_as(&before.links) {
                Arc::make_mut(&mut linked)[index].links = Arc::new(links);
            }
        }
        Ok(if Arc::ptr_eq(&linked, &self.linked) { self.clone() } else { Modules::new(linked, self.has_banner) })
    }

    fn regrouped(old: &Snapshot, next: &Snapshot, splices: &[Splice], control: &Control) -> Result<Modules, Cancelled> {
        let is_touched = |items: &Range<usize>| {
            splices.iter().any(|splice| splice.old.start <= items.end && items.start <= splice.old.end)
        };
        let untouched = old.modules.linked.iter().filter(|linked| !is_touched(&linked.items));
        let mut untouched = untouched.map(|linked| (old.item(linked.items.start).item, &linked.links)).peekable();
        let starts = next.items().filter(|item| item.index == 0 || item.boundary.is_some());
        let starts: Vec<usize> = starts.map(|item| item.index).chain([next.items.len()]).collect();
        let (mut linked, mut has_banner) = (Vec::new(), false);
        for (index, bounds) in starts.windows(2).enumerate() {
            let first = next.item(bounds[0]);
            has_banner |= first.boundary.is_some_and(|boundary| boundary.kind == BoundaryKind::Banner);
            let links = match untouched.next_if(|(item, _)| Arc::ptr_eq(item, first.item)) {
                Some((_, links)) => links.clone(),
                None => Arc::new(Links::new(next, index, bounds[0]..bounds[1], None, control)?),
            };
            linked.push(Linked { items: bounds[0]..bounds[1], links });
        }
        Ok(Modules::new(Arc::new(linked), has_banner))
    }

    fn index_holding(&self, item: usize) -> usize {
        self.linked.partition_point(|linked| linked.items.end <= item)
    }

    pub fn get<'a>(&'a self, snapshot: &'a Snapshot, index: usize) -> Module<'a> {
        let Linked { items, links } = &self.linked[index];
        Module { snapshot, index, first_item: items.start, item_count: items.len(), names: &links.names }
    }

    pub fn all<'a>(
        &'a self,
        snapshot: &'a Snapshot,
    ) -> impl DoubleEndedIterator<Item = Module<'a>> + ExactSizeIterator + Clone {
        (0..self.linked.len()).map(move |index| self.get(snapshot, index))
    }

    pub fn holding<'a>(&'a self, snapshot: &'a Snapshot, item: usize) -> Module<'a> {
        self.get(snapshot, self.index_holding(item))
    }

    pub fn findings<'a>(&'a self, snapshot: &'a Snapshot) -> impl Iterator<Item = (Module<'a>, &'a Finding<Place>)> {
        self.with_findings.iter().flat_map(move |&index| {
            let module = self.get(snapshot, index);
            self.linked[index].links.findings().map(move |finding| (module, finding))
        })
    }
}

impl Links {
    /// With `earlier`, keeps whatever its edits cannot have changed.
    fn new(
        snapshot: &Snapshot,
        index: usize,
        items: Range<usize>,
        earlier: Option<(&Links, &[Edited])>,
        control: &Control,
    ) -> Result<Links, Cancelled> {
        control.check()?;
        let edits = earlier.map_or(&[][..], |(_, edits)| edits);
        let unchanged = |part: fn(&Signatures) -> u64| {
            earlier.map(|(links, _)| links).filter(|_| edits.iter().all(|edit| part(&edit.old) == part(&edit.new)))
        };
        let summaries = snapshot.items_by_index(items.clone()).map(|item| &item.get().summary);
        let (same_table, same_nodes) = (unchanged(|it| it.definitions), unchanged(|it| it.defined_nodes));
        let names = Names {
            has_scope_cycle: unchanged(|it| it.scope_edges)
                .map(|it| it.names.has_scope_cycle.clone())
                .unwrap_or_default(),
            table: same_table
                .map_or_else(|| Arc::new(Table::new(summaries.clone())), |links| links.names.table.clone()),
            nodes: same_nodes.map_or_else(|| Arc::new(NodeSet::new(summaries)), |links| links.names.nodes.clone()),
            memo: unchanged(|it| it.links).map(|links| links.names.memo.clone()).unwrap_or_default(),
        };
        let module = Module { snapshot, index, first_item: items.start, item_count: items.len(), names: &names };
        let is_edited = |item: usize| edits.binary_search_by_key(&item, |edit| edit.index).is_ok();
        // A finding holds positions, which an edit of their item makes stale.
        let is_fresh = |findings: &SharedFindings| {
            let places =
                findings.iter().flat_map(|finding| finding.related.iter().map(|(at, _)| at).chain([&finding.at]));
            !places.into_iter().any(|place| is_edited(place.item as usize))
        };

        let mut name_findings = Vec::new();
        let mut to_check: Vec<usize> = Vec::new();
        match same_table.and(same_nodes) {
            Some(links) => {
                let (fresh, stale): (Vec<_>, Vec<_>) =
                    links.name_findings.iter().cloned().partition(|(_, it)| is_fresh(it));
                name_findings = fresh;
                to_check.extend(stale.iter().map(|(item, _)| *item).chain(edits.iter().map(|edit| edit.index)));
                to_check.sort_unstable();
                to_check.dedup();
            }
            None => to_check.extend(0..items.len()),
        }
        // A log's snapshot leaves out most of what it names.
        if module.banner().is_some() {
            to_check.clear();
        }
        for item in to_check {
            control.check()?;
            let findings = Findings::collect(|findings| rules::check_names(module, module.item(item), findings));
            name_findings.extend((!findings.is_empty()).then(|| (item, findings.into())));
        }
        name_findings.sort_by_key(|(item, _)| *item);

        let mut rule_findings = Vec::with_capacity(MODULE_CHECKS.len());
        for (index, check) in MODULE_CHECKS.iter().enumerate() {
            control.check()?;
            let kept =
                unchanged(check.reads).map(|links| &links.rule_findings[index]).filter(|findings| is_fresh(findings));
            rule_findings.push(
                kept.cloned().unwrap_or_else(|| Findings::collect(|findings| (check.run)(module, findings)).into()),
            );
        }
        Ok(Links { names, name_findings, rule_findings })
    }

    fn findings(&self) -> impl Iterator<Item = &Finding<Place>> {
        self.name_findings
            .iter()
            .map(|(_, findings)| findings)
            .chain(&self.rule_findings)
            .flat_map(|findings| findings.iter())
    }

    fn is_same_as(&self, other: &Links) -> bool {
        Arc::ptr_eq(&self.names.memo, &other.names.memo)
            && Arc::ptr_eq(&self.names.nodes, &other.names.nodes)
            && Arc::ptr_eq(&self.names.has_scope_cycle, &other.names.has_scope_cycle)
            && self.findings().map(std::ptr::from_ref).eq(other.findings().map(std::ptr::from_ref))
    }
}
