//! A `define` for a body that is printed without one.

use std::collections::BTreeSet;
use std::fmt::Write;

use cyclens_syntax::{Language, NameKind, Text, names, read_item};

/// The parameters that a body needs.
struct Parameters {
    /// Those with a name that it uses, with their sigils.
    named: BTreeSet<String>,
    /// How many have a number, which the numbers of its own values go on from.
    numbered: u32,
    /// False where it numbers nothing, so that there may be more.
    is_exact: bool,
}

impl Parameters {
    fn of(body: &str) -> Parameters {
        let has_label = !body.starts_with(' ');
        let label = if has_label { "" } else { "\"the entry\":\n" };
        let tree = read_item(&Text::from(format!("define void @f() {{\n{label}{body}}}\n")), Language::Llvm);
        let (mut named, mut used, mut first_own) = (BTreeSet::new(), 0, None::<u32>);
        for name in tree.names.iter().filter(|name| matches!(name.kind, NameKind::Value | NameKind::Block)) {
            let (spelling, is_free) = (&tree[name.span], name.value().is_none() && name.block().is_none());
            let own = match (names::bare(spelling, Language::Llvm).parse::<u32>().ok(), name.kind) {
                (Some(number), _) if name.is_definition() => Some(number.saturating_sub(u32::from(!has_label))),
                (Some(entry), NameKind::Block) if is_free && !has_label => Some(entry),
                (Some(number), NameKind::Value) if is_free => {
                    used = used.max(number.saturating_add(1));
                    None
                }
                (None, NameKind::Value) if is_free => {
                    named.insert(spelling.to_owned());
                    None
                }
                _ => None,
            };
            first_own = first_own.into_iter().chain(own).min();
        }
        // A body cannot ask for a header that is far longer than itself.
        let numbered = first_own.unwrap_or(used).min(256 + body.len() as u32);
        Parameters { named, numbered, is_exact: first_own.is_some() }
    }

    fn are_in(&self, header: &str) -> bool {
        let names = header.split('%').skip(1).filter_map(|rest| rest.split([',', ')']).next());
        let numbered = names.clone().filter(|name| name.parse::<u32>().is_ok()).count() as u32;
        let names: BTreeSet<&str> = names.collect();
        (numbered == self.numbered || numbered > self.numbered && !self.is_exact)
            && self.named.iter().all(|name| names.contains(name.trim_start_matches('%')))
    }
}

/// The header that the function last had, if that still fits. Otherwise one is made up, whose types mean nothing.
pub(super) fn for_body(name: &str, body: &str, earlier: Option<String>) -> String {
    let needed = Parameters::of(body);
    earlier.filter(|header| needed.are_in(header)).unwrap_or_else(|| {
        let numbered = (0..needed.numbered).map(|number| format!("ptr %{number}"));
        let parameters: Vec<String> = numbered.chain(needed.named.iter().map(|name| format!("ptr {name}"))).collect();
        format!("define void @{}({}) {{", quoted(name), parameters.join(", "))
    })
}

fn quoted(name: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-$._".contains(c);
    if name.chars().all(is_plain) && !name.starts_with(|c: char| c.is_ascii_digit()) {
        return name.to_owned();
    }
    let mut text = String::from('"');
    for c in name.chars() {
        if c.is_ascii_control() || matches!(c, '"' | '\\') {
            _ = write!(text, "\\{:02X}", c as u32);
        } else {
            text.push(c);
        }
    }
    text + "\""
}
