//! Which fixes are offered for which rule's findings.

use std::ops::Range;

use cyclens_db::{Rule, Snapshot};
use foldhash::HashSet;

use crate::control_flow::*;
use crate::data_flow::*;
use crate::fix::{Fix, Site};
use crate::report::Report;
use crate::silence;
use crate::validity::*;

/// A selection can hold any number of findings, and a menu cannot.
const MOST_FINDINGS: usize = 8;

type Offer = for<'a> fn(&Site<'a>) -> Vec<Fix<'a>>;

static OFFERS: &[(&Rule, Offer)] = &[
    (&undefined_name::RULE, undefined_name::fix::offer),
    (&duplicate_name::RULE, misnumbered::fix::offer),
    (&misnumbered::RULE, misnumbered::fix::offer),
    (&type_mismatch::RULE, type_mismatch::fix::offer),
    (&unknown_word::RULE, unknown_word::offer),
    (&irreducible_cycle::RULE, |site| irreducible_cycle::fix::offer(site).into_iter().collect()),
    (&unreachable_block::RULE, unreachable_block::fix::offer),
    (&dead_edge_into_cycle::RULE, unreachable_block::fix::offer),
    (&canonicalize_loop::RULE, |site| canonicalize_loop::fix::offer(site).into_iter().collect()),
    (&orphaned_loop::RULE, |site| orphaned_loop::fix::offer(site).into_iter().collect()),
    (&dead_value_cycle::RULE, |site| dead_value_cycle::fix::offer(site).into_iter().collect()),
];

/// The fixes for the most severe findings that touch a range; those that only silence come last. A pass log is a record
/// and gets none.
pub fn quick_fixes(snapshot: &Snapshot, range: Range<usize>) -> Vec<Fix<'_>> {
    let mut diagnostics = if snapshot.is_log() { Vec::new() } else { Report::of_range(snapshot, range).diagnostics() };
    diagnostics.sort_by_key(|diagnostic| diagnostic.severity);
    let sites: Vec<Site> =
        diagnostics.into_iter().take(MOST_FINDINGS).filter_map(|it| Site::new(snapshot, it)).collect();
    // Machine IR names the blocks and values of its IR, which a fix would leave behind.
    let may_mend =
        |site: &&Site| !snapshot.language.is_machine_level() || site.diagnostic.rule == &undefined_name::RULE;
    let mending = sites
        .iter()
        .filter(may_mend)
        .filter_map(|site| OFFERS.iter().find(|(rule, _)| *rule == site.diagnostic.rule).map(|(_, offer)| offer(site)));
    let mut titles = HashSet::default();
    mending
        .chain(sites.iter().map(silence::fix::offer))
        .flatten()
        .filter(|fix| titles.insert(fix.title.clone()))
        .collect()
}

#[cfg(test)]
mod tests {
    use crate::fix::Fix;
    use crate::registry::RULES;
    use crate::testing::fixes::all_fixes;
    use crate::testing::{apply, diagnostics, example, snapshot};

    #[test]
    fn every_fix_for_a_rules_example_takes_the_finding_away() {
        for &rule in RULES {
            let text = example(rule);
            let count = |text: &str| diagnostics(&snapshot(text)).iter().filter(|it| it.rule == rule).count();
            let read = snapshot(&text);
            let fixes: Vec<Fix> =
                all_fixes(&read).filter(|fix| fix.diagnostic.as_ref().unwrap().rule == rule).collect();
            let mends = fixes.iter().any(|fix| fix.is_preferred);
            assert_eq!(mends, rule.documentation.contains("quick fix"), "what {} says of a quick fix", rule.code);
            assert!(!fixes.is_empty(), "{}", rule.code);
            for fix in fixes {
                let (title, fixed) = (fix.title.clone(), apply(&text, &fix.edits().unwrap()));
                assert!(count(&fixed) < count(&text), "{title}:\n{fixed}");
            }
        }
    }

    #[test]
    fn a_pass_log_gets_no_fixes() {
        let log = snapshot(
            "; *** IR Dump After P on f ***\ndefine void @f() {\n  br i1 true, label %a, label %b\na:\n  br label %b\nb:\n  br label %a\n}\n",
        );
        assert!(!diagnostics(&log).is_empty() && all_fixes(&log).next().is_none());
    }
}
