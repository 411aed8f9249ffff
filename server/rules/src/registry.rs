//! Every rule, and when its check runs.

use cyclens_db::module::gpu::{barriers, tokens};
use cyclens_db::summary::Signature;
use cyclens_db::{Checks, ClusterCheck, ExcerptChecks, Findings, ItemRef, ItemSpan, Module, ModuleCheck, Rule};
use cyclens_ir::code::Code;
use cyclens_ir::excerpt::Reach;
use cyclens_ir::flow::Flow;
use cyclens_syntax::checkpoints::checkpoint;

use crate::control_flow::*;
use crate::data_flow::*;
use crate::globals::*;
use crate::gpu::*;
use crate::validity::*;

/// What to read a text with.
pub static CHECKS: Checks = Checks {
    item: check_item,
    excerpts: ExcerptChecks {
        smallest_item: 16 << 10,
        local: check_locally,
        is_local: |rule| LOCAL_CHECKS.iter().chain(ENTITY_CHECKS).any(|(local, _)| *local == rule),
        flows: check_flows,
        reaches,
    },
    names: check_names,
    module: MODULE_CHECKS,
    clusters: CLUSTER_CHECKS,
};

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

/// Checks that judge each op or label by itself, the definitions of its names, and their places in the flow. So they
/// run on an excerpt as they do on a whole function. They see damaged ops too.
static LOCAL_CHECKS: &[(&Rule, ItemCheck)] = &[
    (&undefined_name::RULE, undefined_name::check_locals),
    (&duplicate_name::RULE, duplicate_name::check_locals),
    (&misnumbered::RULE, misnumbered::check),
    (&missing_terminator::RULE, missing_terminator::check),
    (&phi_mismatch::RULE, phi_mismatch::check),
    (&use_not_dominated::RULE, use_not_dominated::check),
];

/// The local checks that also see an item with no code. They come last, since another thread may still be working out
/// the types.
static ENTITY_CHECKS: &[(&Rule, ItemCheck)] = &[
    (&syntax_error::RULE, syntax_error::check),
    (&syntax_error::RULE, syntax_error::check_entities),
    (&type_mismatch::RULE, type_mismatch::check),
    (&unknown_word::RULE, unknown_word::check),
];

/// Checks that see one region's flow, and only if it is sound. Beyond its labels and branches, they read what they reach.
static FLOW_CHECKS: &[(&Rule, FlowCheck, Option<Reach>)] = &[
    (&branch_to_entry::RULE, branch_to_entry::check, None),
    (&irreducible_cycle::RULE, irreducible_cycle::check, Some(irreducible_cycle::REACH)),
    (&unreachable_block::RULE, unreachable_block::check, None),
    (&dead_edge_into_cycle::RULE, dead_edge_into_cycle::check, None),
    (&endless_cycle::RULE, endless_cycle::check, Some(endless_cycle::REACH)),
];

/// Checks that follow values across a function. They never run on an excerpt: an edit within their reach has the
/// function checked whole.
static FAR_CHECKS: &[(&Rule, ItemCheck, Reach)] = &[
    (&self_reference::RULE, self_reference::check, self_reference::REACH),
    (&rewrite_loop::RULE, rewrite_loop::check, rewrite_loop::REACH),
    (&nonuniform_index::RULE, nonuniform_index::check, nonuniform_index::REACH),
    (&resource_index_cycle::RULE, resource_index_cycle::check, nonuniform_index::REACH),
    (&dead_value_cycle::RULE, dead_value_cycle::check, dead_value_cycle::REACH),
    (&canonicalize_loop::RULE, |code, out| on_flows(code, out, canonicalize_loop::check), canonicalize_loop::REACH),
    (&orphaned_loop::RULE, |code, out| on_flows(code, out, orphaned_loop::check), orphaned_loop::REACH),
];

/// The only rules whose checks run on Machine IR. All others read only the IR beside it.
static MACHINE_RULES: &[&Rule] = &[
    &syntax_error::RULE,
    &undefined_name::RULE,
    &duplicate_name::RULE,
    &irreducible_cycle::RULE,
    &unreachable_block::RULE,
    &dead_edge_into_cycle::RULE,
    &endless_cycle::RULE,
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
    MACHINE_RULES.contains(&rule)
}

fn applies(rule: &Rule, code: &Code) -> bool {
    !code.tree.language.is_machine_level() || reads_machine_ir(rule)
}

fn check_item(code: &Code, findings: &mut Findings) {
    if code.tree.has_code() {
        run(FAR_CHECKS.iter().map(|&(rule, check, _)| (rule, check)), code, findings);
        check_flows(code, findings);
    }
    check_locally(code, findings);
}

fn check_locally(code: &Code, findings: &mut Findings) {
    let checks = LOCAL_CHECKS.iter().filter(|_| code.tree.has_code()).chain(ENTITY_CHECKS);
    run(checks.copied(), code, findings);
}

fn check_flows(code: &Code, findings: &mut Findings) {
    for &(_, check, _) in FLOW_CHECKS.iter().filter(|(rule, ..)| applies(rule, code)) {
        checkpoint();
        on_flows(code, findings, check);
    }
}

fn run(checks: impl Iterator<Item = (&'static Rule, ItemCheck)>, code: &Code, findings: &mut Findings) {
    for (_, check) in checks.filter(|(rule, _)| applies(rule, code)) {
        checkpoint();
        check(code, findings);
    }
}

fn on_flows(code: &Code, findings: &mut Findings, check: FlowCheck) {
    code.flows().filter(|flow| flow.is_sound).for_each(|flow| check(code, flow, findings));
}

fn reaches(code: &Code) -> Vec<Reach> {
    let of_flows = FLOW_CHECKS.iter().filter_map(|&(rule, _, reach)| Some((rule, reach?)));
    let all = FAR_CHECKS.iter().map(|&(rule, _, reach)| (rule, reach)).chain(of_flows);
    all.filter(|(rule, _)| applies(rule, code)).map(|(_, reach)| reach).collect()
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
