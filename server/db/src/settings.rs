//! What the user can choose.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use cyclens_ir::LoopOps;

use crate::finding::{Rule, Severity};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    /// A severity for each rule code named, or None to turn the rule off.
    pub rules: BTreeMap<String, Option<Severity>>,
    /// Hides hazards that are known to be fixed by this major version.
    pub llvm_version: Option<u32>,
    pub split_by: SplitBy,
    pub loop_ops: LoopOps,
}

impl Settings {
    /// The severity at which to show a rule's finding, or None if the rule is off.
    pub fn severity(&self, rule: &Rule, found_as: Severity) -> Option<Severity> {
        self.rules.get(rule.code).copied().unwrap_or(Some(found_as))
    }
}

/// What puts two kernels into the same part.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum SplitBy {
    #[default]
    Kernel,
    /// The value of a string attribute. `module-id` is the attribute of that name.
    Attribute(String),
}

impl FromStr for SplitBy {
    type Err = String;

    fn from_str(text: &str) -> Result<SplitBy, String> {
        match (text, text.strip_prefix("attribute=")) {
            ("kernel", _) => Ok(SplitBy::Kernel),
            ("module-id", _) => Ok(SplitBy::Attribute(text.to_owned())),
            (_, Some(name)) if !name.is_empty() => Ok(SplitBy::Attribute(name.to_owned())),
            _ => Err(format!("`{text}` is not kernel, module-id or attribute=NAME")),
        }
    }
}

impl fmt::Display for SplitBy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            SplitBy::Kernel => f.write_str("kernel"),
            SplitBy::Attribute(name) if name == "module-id" => f.write_str(name),
            SplitBy::Attribute(name) => write!(f, "attribute={name}"),
        }
    }
}
