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

/// With that of syntax, the only checks that read Machine IR. All others read only the IR beside it.
static MACHINE_ITEM_CHECKS: &[(&Rule, ItemCheck)] =
    &[(&undefined_name::RULE, undefined_name::check_locals), (&duplicate_name::RULE, duplicate_name::check_locals)];

static MACHINE_FLOW_CHECKS: &[(&Rule, FlowCheck)] = &[
    (&irreducible_cycle::RULE, irreducible_cycle::check),
    (&unreachable_block::RULE, unreachable_block::check),
    (&dead_edge_into_cycle::RULE, dead_edge_into_cycle::check),
    (&endless_cycle::RULE, endless_cycle::check),
];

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

pub fn reads_machine_ir(rule: &Rule) -> bool {
    let listed = MACHINE_ITEM_CHECKS.iter().map(|it| it.0).chain(MACHINE_FLOW_CHECKS.iter().map(|it| it.0));
    listed.chain([&syntax_error::RULE]).any(|listed| listed == rule)
}

fn check_item(code: &Code, findings: &mut Findings) {
    syntax_error::check(code, findings);
    match code.tree.language {
        Language::Llvm | Language::Mlir => {
            run_checks(code, findings, ITEM_CHECKS.iter(), FLOW_CHECKS.iter());
            TYPED_CHECKS.iter().for_each(|check| check(code, findings));
        }
        Language::Mir => {
            let flow_checks = MACHINE_FLOW_CHECKS.iter().map(|it| &it.1);
            run_checks(code, findings, MACHINE_ITEM_CHECKS.iter().map(|it| &it.1), flow_checks);
        }
    }
}

fn run_checks<'a>(
    code: &Code,
    findings: &mut Findings,
    item_checks: impl Iterator<Item = &'a ItemCheck>,
    flow_checks: impl Iterator<Item = &'a FlowCheck> + Clone,
) {
    for check in item_checks.filter(|_| code.tree.has_code()) {
        checkpoint();
        check(code, findings);
    }
    for flow in code.flows().filter(|flow| flow.is_sound) {
        checkpoint();
        flow_checks.clone().for_each(|check| check(code, flow, findings));
    }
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
