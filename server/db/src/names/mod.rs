//! What a snapshot keeps of its modules: their items, their names, and the findings that span items.

mod index;
pub mod nodes;
pub mod table;

use std::ops::Range;
use std::sync::Arc;

use crate::cache::Cache;
use crate::finding::{Finding, ItemSpan};
use crate::summary::{BySignature, Signature};
use nodes::NodeSet;
use table::Table;

#[derive(Clone, Default)]
pub(crate) struct Modules {
    pub linked: Arc<Vec<Linked>>,
    /// The indices of the modules that have findings.
    pub with_findings: Arc<Vec<usize>>,
    pub has_banner: bool,
}

#[derive(Clone)]
pub(crate) struct Linked {
    pub items: Range<usize>,
    pub links: Arc<Links>,
}

pub(crate) type SharedFindings = Arc<[Finding<ItemSpan>]>;

/// Those of each cluster that has any, by the indices of the check and of the cluster, ascending.
pub(crate) type ClusterFindings = Vec<((usize, usize), SharedFindings)>;

pub(crate) struct Links {
    pub names: Names,
    /// The undefined and duplicate names of each item that has any, by its index in the module.
    pub name_findings: Vec<(usize, SharedFindings)>,
    /// One for each module check.
    pub rule_findings: Vec<SharedFindings>,
    pub cluster_findings: ClusterFindings,
}

/// Each part is rebuilt only when its signature changes in some item.
#[derive(Clone)]
pub(crate) struct Names {
    pub table: Arc<Table>,
    pub nodes: Arc<NodeSet>,
    pub caches: BySignature<Arc<Cache>>,
}

impl Modules {
    pub fn new(linked: Arc<Vec<Linked>>, has_banner: bool) -> Modules {
        let with_findings =
            (0..linked.len()).filter(|&index| linked[index].links.findings().next().is_some()).collect();
        Modules { linked, with_findings: Arc::new(with_findings), has_banner }
    }

    pub fn index_holding(&self, item: usize) -> usize {
        self.linked.partition_point(|linked| linked.items.end <= item)
    }
}

impl Links {
    pub fn findings(&self) -> impl Iterator<Item = &Finding<ItemSpan>> {
        self.summary_findings().chain(self.body_findings())
    }

    pub fn summary_findings(&self) -> impl Iterator<Item = &Finding<ItemSpan>> {
        let of_names = self.name_findings.iter().map(|(_, findings)| findings);
        of_names.chain(&self.rule_findings).flat_map(|findings| findings.iter())
    }

    pub fn body_findings(&self) -> impl Iterator<Item = &Finding<ItemSpan>> {
        self.cluster_findings.iter().flat_map(|(_, findings)| findings.iter())
    }

    pub fn is_same_as(&self, other: &Links) -> bool {
        Signature::ALL.iter().all(|&it| Arc::ptr_eq(&self.names.caches[it], &other.names.caches[it]))
            && self.findings().map(std::ptr::from_ref).eq(other.findings().map(std::ptr::from_ref))
    }
}
