//! Names for what a guard adds.

use cyclens_syntax::{NameKind, Tree};
use foldhash::{HashMap, HashSet};

/// Gives out names, without a sigil, that an item does not use yet.
pub(super) struct FreshNames {
    taken: HashSet<String>,
    suffixes: HashMap<String, u32>,
}

impl FreshNames {
    pub fn new(tree: &Tree) -> FreshNames {
        let locals = tree.name_ids().filter(|&name| matches!(tree[name].kind, NameKind::Value | NameKind::Block));
        FreshNames {
            taken: locals.map(|name| tree.bare_name(name).into_owned()).collect(),
            suffixes: HashMap::default(),
        }
    }

    /// `wish` starts with a letter. Characters that would need quotes are left out.
    pub fn take(&mut self, wish: &str) -> String {
        let stem: String = wish.chars().filter(|&c| c.is_ascii_alphanumeric() || matches!(c, '.' | '_')).collect();
        let suffix = self.suffixes.entry(stem.clone()).or_default();
        let mut name = stem.clone();
        while !self.taken.insert(name.clone()) {
            *suffix += 1;
            name = format!("{stem}{suffix}");
        }
        name
    }
}
