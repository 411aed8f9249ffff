//! Every rule, and when its check runs.

use cyclens_db::module::gpu::{barriers, tokens};
use cyclens_db::summary::Signature;
use cyclens_db::{Checks, ClusterCheck, Findings, ItemRef, ItemSpan, Module, ModuleCheck, Rule};
use cyclens_ir::code::Code;
use cyclens_ir::flow::Flow;
use cyclens_syntax::Language;
use cyclens_syntax::checkpoints::checkpoint;

use crate::control_flow::*;
use crate::data_flow::*;
use crate::globals::*;
use crate::gpu::*;
use crate::validity::*;

/// What to read a text with.
pub static CHECKS: Checks =
    Checks { item: check_item, names: check_names, module: MODULE_CHECKS, clusters: CLUSTER_CHECKS };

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
    &type_mismatch::RULE,
    &unknown_word::RULE,
    &convergence_token::RULE,
    &divergent_barrier::RULE,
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

type ItemCheck = fn(&Code, &mut Findings);
type FlowCheck = fn(&Code, &Flow, &mut Findings);

/// Checks that see all the code of an item, damaged ops too.
const ITEM_CHECKS: &[ItemCheck] = &[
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
const FLOW_CHECKS: &[FlowCheck] = &[
    branch_to_entry::check,
    irreducible_cycle::check,
    unreachable_block::check,
    dead_edge_into_cycle::check,
    endless_cycle::check,
    canonicalize_loop::check,
    orphaned_loop::check,
];

/// Checks that need the item's types. They come last, since another thread may still be working those out.
const TYPED_CHECKS: &[ItemCheck] = &[syntax_error::check_entities, type_mismatch::check, unknown_word::check];

/// The rules that read Machine IR. All others read only the IR beside it.
pub static MACHINE_RULES: &[&Rule] = &[
    &syntax_error::RULE,
    &undefined_name::RULE,
    &duplicate_name::RULE,
    &irreducible_cycle::RULE,
    &unreachable_block::RULE,
    &dead_edge_into_cycle::RULE,
    &endless_cycle::RULE,
];

const MACHINE_ITEM_CHECKS: &[ItemCheck] = &[undefined_name::check_locals, duplicate_name::check_locals];

const MACHINE_FLOW_CHECKS: &[FlowCheck] =
    &[irreducible_cycle::check, unreachable_block::check, dead_edge_into_cycle::check, endless_cycle::check];

const MODULE_CHECKS: &[ModuleCheck] = &[
    ModuleCheck { reads: Signature::Definitions, run: syntax_error::check_module_braces },
    ModuleCheck { reads: Signature::Links, run: cyclic_global::check },
    ModuleCheck { reads: Signature::Links, run: kernel_recursion::check },
    ModuleCheck { reads: Signature::Links, run: tangled_recursion::check },
    ModuleCheck { reads: Signature::Scopes, run: debug_scope_cycle::check },
];

const CLUSTER_CHECKS: &[ClusterCheck] = &[
    ClusterCheck { clusters: tokens::clusters, run: convergence_token::check },
    ClusterCheck { clusters: barriers::clusters, run: divergent_barrier::check },
];

pub fn find(code: &str) -> Option<&'static Rule> {
    RULES.iter().copied().find(|rule| rule.code == code)
}

fn check_item(code: &Code, findings: &mut Findings) {
    let (item_checks, flow_checks, typed_checks) = match code.tree.language {
        Language::Llvm | Language::Mlir => (ITEM_CHECKS, FLOW_CHECKS, TYPED_CHECKS),
        Language::Mir => (MACHINE_ITEM_CHECKS, MACHINE_FLOW_CHECKS, &[][..]),
    };
    syntax_error::check(code, findings);
    for check in item_checks.iter().filter(|_| code.tree.has_code()) {
        checkpoint();
        check(code, findings);
    }
    for flow in code.flows().filter(|flow| flow.is_sound) {
        checkpoint();
        flow_checks.iter().for_each(|check| check(code, flow, findings));
    }
    typed_checks.iter().for_each(|check| check(code, findings));
}

fn check_names(module: Module, item: ItemRef, findings: &mut Findings<ItemSpan>) {
    undefined_name::check_references(module, item, findings);
    duplicate_name::check_definitions(module, item, findings);
    type_mismatch::check_in_module(module, item, findings);
}

#[cfg(test)]
mod tests {
    use super::RULES;
    use crate::testing::{codes, example};

    #[test]
    fn the_example_in_each_rules_page_raises_that_rule() {
        for rule in RULES {
            let text = example(rule);
            assert!(codes(&text).iter().any(|(code, _)| *code == rule.code), "{}: {:?}", rule.code, codes(&text));
        }
    }
}
