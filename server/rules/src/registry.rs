//! The rules, a file each: its page of the manual, its check and its wording.

pub mod branch_to_entry;
pub mod canonicalize_loop;
pub mod cyclic_global;
pub mod dead_edge_into_cycle;
pub mod dead_value_cycle;
pub mod debug_scope_cycle;
pub mod duplicate_name;
pub mod endless_cycle;
#[cfg(test)]
mod hazard_tests;
pub mod irreducible_cycle;
pub mod kernel_recursion;
pub mod misnumbered;
pub mod missing_terminator;
pub mod nonuniform_index;
pub mod orphaned_loop;
pub mod phi_mismatch;
pub mod resource_index_cycle;
pub mod rewrite_loop;
pub mod self_reference;
pub mod syntax_error;
pub mod tangled_recursion;
#[cfg(test)]
mod tests;
pub mod undefined_name;
pub mod unreachable_block;
pub mod use_not_dominated;

use crate::Rule;
use crate::code::Code;
use crate::finding::{Finding, Findings, Place};
use crate::flow::Flow;
use crate::item::ItemRef;
use crate::module::Module;
use crate::summary::Signatures;

/// In the order of the manual.
pub static RULES: &[&Rule] = &[
    &syntax_error::RULE,
    &undefined_name::RULE,
    &duplicate_name::RULE,
    &misnumbered::RULE,
    &missing_terminator::RULE,
    &branch_to_entry::RULE,
    &phi_mismatch::RULE,
    &use_not_dominated::RULE,
    &irreducible_cycle::RULE,
    &unreachable_block::RULE,
    &dead_edge_into_cycle::RULE,
    &endless_cycle::RULE,
    &canonicalize_loop::RULE,
    &cyclic_global::RULE,
    &kernel_recursion::RULE,
    &orphaned_loop::RULE,
    &self_reference::RULE,
    &rewrite_loop::RULE,
    &tangled_recursion::RULE,
    &debug_scope_cycle::RULE,
    &nonuniform_index::RULE,
    &resource_index_cycle::RULE,
    &dead_value_cycle::RULE,
];

/// Checks that see a whole item, damaged ops and all.
const ITEM_CHECKS: &[fn(&Code, &mut Findings)] = &[
    syntax_error::check,
    undefined_name::check_locals,
    duplicate_name::check_locals,
    misnumbered::check,
    missing_terminator::check,
    phi_mismatch::check,
    use_not_dominated::check,
    self_reference::check,
    rewrite_loop::check,
    nonuniform_index::check,
    resource_index_cycle::check,
    dead_value_cycle::check,
];

/// Checks that see one region's flow, and only if it is sound.
const FLOW_CHECKS: &[fn(&Code, &Flow, &mut Findings)] = &[
    branch_to_entry::check,
    irreducible_cycle::check,
    unreachable_block::check,
    dead_edge_into_cycle::check,
    endless_cycle::check,
    canonicalize_loop::check,
    orphaned_loop::check,
];

/// A check that sees all the summaries of a module.
pub(crate) struct ModuleCheck {
    /// It runs again when this changes in some item, or when an item that it has a finding in is edited.
    pub reads: fn(&Signatures) -> u64,
    pub run: fn(Module, &mut Findings<Place>),
}

pub(crate) const MODULE_CHECKS: &[ModuleCheck] = &[
    ModuleCheck { reads: |it| it.definitions, run: syntax_error::check_module_braces },
    ModuleCheck { reads: |it| it.links, run: cyclic_global::check },
    ModuleCheck { reads: |it| it.links, run: kernel_recursion::check },
    ModuleCheck { reads: |it| it.links, run: tangled_recursion::check },
    ModuleCheck { reads: |it| it.scopes, run: debug_scope_cycle::check },
];

pub fn find(code: &str) -> Option<&'static Rule> {
    RULES.iter().copied().find(|rule| rule.code == code)
}

pub(crate) fn check_item(code: &Code) -> Vec<Finding> {
    Findings::collect(|findings| {
        ITEM_CHECKS.iter().for_each(|check| check(code, findings));
        for flow in code.flows().filter(|flow| flow.is_sound) {
            FLOW_CHECKS.iter().for_each(|check| check(code, flow, findings));
        }
    })
}

/// Checks one item's names against its module's.
pub(crate) fn check_names(module: Module, item: ItemRef, findings: &mut Findings<Place>) {
    undefined_name::check_references(module, item, findings);
    duplicate_name::check_definitions(module, item, findings);
}
