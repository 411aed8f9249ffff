//! Groups items into modules and runs the checks that span items, redoing only what an edit can have changed.

mod grouping;

use std::ops::Range;
use std::sync::Arc;

use cyclens_syntax::BoundaryKind;
use cyclens_syntax::llvm::WrittenType;
use cyclens_syntax::names::Key;
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use crate::cancel::{Cancelled, Control};
use crate::checks::{Checks, ModuleCheck};
use crate::finding::{Finding, Findings};
use crate::items::Splice;
use crate::module::Module;
use crate::names::nodes::NodeSet;
use crate::names::table::Table;
use crate::names::{ClusterFindings, Linked, Links, Modules, Names, SharedFindings};
use crate::snapshot::Snapshot;
use crate::summary::{BySignature, Signature};

/// Fewer items are checked sooner than threads are woken.
const FEWEST_IN_PARALLEL: usize = 256;

#[derive(Clone, Copy)]
pub(crate) struct Linker<'a> {
    pub old: &'a Snapshot,
    /// It has its items, but no modules yet.
    pub next: &'a Snapshot,
    pub checks: &'a Checks,
    pub control: &'a Control,
}

/// An item that was replaced by one other.
struct Edited {
    /// In its module.
    index: usize,
    old: BySignature<u64>,
    new: BySignature<u64>,
}

impl Linker<'_> {
    pub fn link(self, splices: &[Splice]) -> Result<Modules, Cancelled> {
        let keeps_shape = splices.iter().all(|Splice { old: range, new }| {
            let mut pairs = self.old.items_by_index(range.clone()).zip(new);
            range.len() == new.len() && pairs.all(|(old, new)| grouping::groups_alike(old.index, &old, new))
        });
        if keeps_shape { self.patched(splices) } else { self.regrouped(splices) }
    }

    /// Every item has kept its index.
    fn patched(self, splices: &[Splice]) -> Result<Modules, Cancelled> {
        let Linker { old, next, .. } = self;
        let modules = &old.modules;
        let indices: Vec<usize> = splices.iter().flat_map(|splice| splice.old.clone()).collect();
        let mut linked = modules.linked.clone();
        for indices in indices.chunk_by(|&a, &b| modules.index_holding(a) == modules.index_holding(b)) {
            let index = modules.index_holding(indices[0]);
            let before = &modules.linked[index];
            let edit = |&item: &usize| Edited {
                index: item - before.items.start,
                old: old.item(item).summary.signatures,
                new: next.item(item).summary.signatures,
            };
            let edits: Vec<Edited> = indices.iter().map(edit).collect();
            let links = self.links(index, before.items.clone(), Some((&before.links, &edits)))?;
            if !links.is_same_as(&before.links) {
                Arc::make_mut(&mut linked)[index].links = Arc::new(links);
            }
        }
        Ok(if Arc::ptr_eq(&linked, &modules.linked) {
            modules.clone()
        } else {
            Modules::new(linked, modules.has_banner)
        })
    }

    fn regrouped(self, splices: &[Splice]) -> Result<Modules, Cancelled> {
        let Linker { old, next, .. } = self;
        let is_touched = |items: &Range<usize>| {
            splices.iter().any(|splice| splice.old.start <= items.end && items.start <= splice.old.end)
        };
        let untouched = old.modules.linked.iter().filter(|linked| !is_touched(&linked.items));
        let untouched: HashMap<_, &Linked> =
            untouched.map(|linked| (Arc::as_ptr(old.item(linked.items.start).item), linked)).collect();
        let mut starts = grouping::module_starts(next);
        starts.push(next.items.len());
        let (mut linked, mut has_banner) = (Vec::new(), false);
        for (index, bounds) in starts.windows(2).enumerate() {
            let first = next.item(bounds[0]);
            has_banner |= first.boundary.is_some_and(|boundary| boundary.kind == BoundaryKind::Banner);
            let links =
                match untouched.get(&Arc::as_ptr(first.item)).filter(|it| it.items.len() == bounds[1] - bounds[0]) {
                    Some(kept) => kept.links.clone(),
                    None => Arc::new(self.links(index, bounds[0]..bounds[1], None)?),
                };
            linked.push(Linked { items: bounds[0]..bounds[1], links });
        }
        Ok(Modules::new(Arc::new(linked), has_banner))
    }

    /// The keys of the definitions in an edited item that declare another type than before. It defines the same names.
    fn retyped(&self, index: usize) -> impl Iterator<Item = Key> {
        let [old, new] = [self.old, self.next].map(|snapshot| snapshot.item(index).get());
        let pairs = old.summary.definitions.iter().zip(&new.summary.definitions);
        let differ = move |a: WrittenType, b: WrittenType| a.id != b.id || old.text.at(a.span) != new.text.at(b.span);
        pairs.filter(move |(a, b)| differ(a.declared, b.declared)).map(|(_, definition)| definition.key)
    }

    /// With `earlier`, keeps whatever its edits cannot have changed.
    fn links(
        self,
        index: usize,
        items: Range<usize>,
        earlier: Option<(&Links, &[Edited])>,
    ) -> Result<Links, Cancelled> {
        let Linker { next: snapshot, checks, control, .. } = self;
        control.check()?;
        let edits = earlier.map_or(&[][..], |(_, edits)| edits);
        let unchanged = |part: Signature| {
            earlier.map(|(links, _)| links).filter(|_| edits.iter().all(|edit| edit.old[part] == edit.new[part]))
        };
        let summaries = || snapshot.items_by_index(items.clone()).map(|item| &item.get().summary);
        let (same_table, same_nodes) = (unchanged(Signature::Definitions), unchanged(Signature::DefinedNodes));
        let is_much = same_table.and(same_nodes).is_none() && items.len() >= FEWEST_IN_PARALLEL;
        let (table, nodes) = both(
            is_much,
            || same_table.map_or_else(|| Arc::new(Table::new(summaries())), |links| links.names.table.clone()),
            || same_nodes.map_or_else(|| Arc::new(NodeSet::new(summaries())), |links| links.names.nodes.clone()),
        );
        let names = Names {
            table,
            nodes,
            caches: BySignature::from_fn(|part| {
                unchanged(part).map(|links| links.names.caches[part].clone()).unwrap_or_default()
            }),
        };
        let module = Module::new(snapshot, index, &items, &names);
        let is_edited = |item: usize| edits.binary_search_by_key(&item, |edit| edit.index).is_ok();
        // A finding holds positions, which an edit of their item makes stale.
        let is_fresh = |findings: &SharedFindings| {
            !findings.iter().flat_map(Finding::places).any(|place| is_edited(place.item as usize))
        };

        let mut name_findings = Vec::new();
        let mut to_check: Vec<usize> = Vec::new();
        match same_table.and(same_nodes) {
            Some(links) => {
                let (fresh, stale): (Vec<_>, Vec<_>) =
                    links.name_findings.iter().cloned().partition(|(_, it)| is_fresh(it));
                name_findings = fresh;
                to_check.extend(stale.iter().map(|(item, _)| *item).chain(edits.iter().map(|edit| edit.index)));
                let retyped: HashSet<Key> =
                    edits.iter().flat_map(|edit| self.retyped(items.start + edit.index)).collect();
                if !retyped.is_empty() {
                    to_check.extend(module.users_of(retyped));
                }
                to_check.sort_unstable();
                to_check.dedup();
                name_findings.retain(|(item, _)| to_check.binary_search(item).is_err());
            }
            None => to_check.extend(0..items.len()),
        }
        // A log's dump leaves out most of what it names.
        if module.banner().is_some() {
            to_check.clear();
        }
        let check = |&item: &usize| {
            control.check().ok()?;
            names.table.prefetch(item, &module.item(item).summary);
            let findings = Findings::collect(|findings| (checks.names)(module, module.item(item), findings));
            (!findings.is_empty()).then(|| (item, findings.into()))
        };
        let check_names = || match to_check.len() {
            ..FEWEST_IN_PARALLEL => name_findings.extend(to_check.iter().filter_map(check)),
            // The few costly items lie together, as the globals do.
            _ => name_findings.par_extend(to_check.par_iter().with_max_len(4).filter_map(check)),
        };
        let check_module = |(index, check): (usize, &ModuleCheck)| {
            control.check()?;
            let kept =
                unchanged(check.reads).map(|links| &links.rule_findings[index]).filter(|findings| is_fresh(findings));
            Ok(kept.cloned().unwrap_or_else(|| Findings::collect(|findings| (check.run)(module, findings)).into()))
        };
        let check_modules = || checks.module.iter().enumerate().map(check_module).collect::<Result<_, _>>();
        let (rule_findings, ()) = both(is_much, check_modules, check_names);
        control.check()?;
        name_findings.sort_by_key(|(item, _)| *item);
        let cluster_findings = self.check_clusters(module, unchanged(Signature::Links), edits)?;
        Ok(Links { names, name_findings, rule_findings: rule_findings?, cluster_findings })
    }

    /// `earlier` has the same clusters, and so the findings of those with no edit.
    fn check_clusters(
        self,
        module: Module,
        earlier: Option<&Links>,
        edits: &[Edited],
    ) -> Result<ClusterFindings, Cancelled> {
        let mut found = earlier.map(|links| links.cluster_findings.clone()).unwrap_or_default();
        for (index, check) in self.checks.clusters.iter().enumerate() {
            let clusters = (check.clusters)(module);
            let stale: HashSet<usize> = match earlier {
                Some(_) => edits.iter().flat_map(|edit| clusters.touching(edit.index)).collect(),
                None => (0..clusters.count()).collect(),
            };
            found.retain(|((check, cluster), _)| *check != index || !stale.contains(cluster));
            for cluster in stale {
                self.control.check()?;
                let findings = Findings::collect(|findings| (check.run)(module, clusters.members(cluster), findings));
                found.extend((!findings.is_empty()).then(|| ((index, cluster), findings.into())));
            }
        }
        found.sort_by_key(|(key, _)| *key);
        Ok(found)
    }
}

fn both<A: Send, B: Send>(in_parallel: bool, a: impl FnOnce() -> A + Send, b: impl FnOnce() -> B + Send) -> (A, B) {
    if in_parallel { rayon::join(a, b) } else { (a(), b()) }
}
