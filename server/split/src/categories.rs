//! Which functions are kernels, and which kernels share a part.

use std::collections::BTreeSet;

use cyclens_db::{Defined, DefinitionId, Module, SplitBy};
use cyclens_syntax::NameKind;
use foldhash::{HashMap, HashSet};

use crate::facts::{self, Attribute};

/// The kernels that one part starts from.
pub struct Category {
    /// A kernel's name or an attribute's value. Empty for the kernels that lack the attribute.
    pub name: String,
    pub entries: Vec<DefinitionId>,
}

/// In the order of the parts: the category that appears last comes first.
pub(crate) fn categories(module: Module, kernels: &[Defined], by: &SplitBy) -> Vec<Category> {
    let mut categories: Vec<Category> = Vec::new();
    let mut index_of: HashMap<String, usize> = HashMap::default();
    let mut group_values = HashMap::default();
    for &kernel in kernels {
        let name = match by {
            SplitBy::Kernel => kernel.bare_name(),
            SplitBy::Attribute(wanted) => {
                // A group overrides what is written inline, and a later group an earlier one.
                let in_groups = groups(module, kernel)
                    .into_iter()
                    .rev()
                    .find_map(|group| group_values.entry(group.id).or_insert_with(|| own_value(group, wanted)).clone());
                in_groups.or_else(|| own_value(kernel, wanted)).unwrap_or_default()
            }
        };
        let index = *index_of.entry(name).or_insert_with_key(|name| {
            categories.push(Category { name: name.clone(), entries: Vec::new() });
            categories.len() - 1
        });
        categories[index].entries.push(kernel.id);
    }
    categories.reverse();
    categories
}

/// The names of the string attributes that kernels have a value for, sorted.
pub(crate) fn attribute_names(module: Module, kernels: &[Defined]) -> Vec<String> {
    let mut seen = HashSet::default();
    let groups = kernels.iter().flat_map(|&kernel| groups(module, kernel)).filter(|group| seen.insert(group.id));
    let names = kernels.iter().copied().chain(groups).flat_map(attributes).filter_map(|attribute| match attribute {
        Attribute::Pair(name, _) => Some(name),
        Attribute::Group(_) => None,
    });
    names.collect::<BTreeSet<_>>().into_iter().map(String::from).collect()
}

fn attributes(holder: Defined<'_>) -> Vec<Attribute<'_>> {
    facts::attributes(&holder.item.get().text, holder.definition)
}

fn groups<'a>(module: Module<'a>, function: Defined) -> Vec<Defined<'a>> {
    let group = |attribute| match attribute {
        Attribute::Group(spelling) => module.find(spelling, NameKind::AttributeGroup),
        Attribute::Pair(..) => None,
    };
    attributes(function).into_iter().filter_map(group).map(|id| module.definition(id)).collect()
}

fn own_value(holder: Defined, wanted: &str) -> Option<String> {
    attributes(holder).into_iter().rev().find_map(|attribute| match attribute {
        Attribute::Pair(name, value) if name == wanted => Some(value.into_owned()),
        _ => None,
    })
}
