//! `cyclens check --format sarif`.

use serde_json::json;

use crate::support::binary::cyclens;

#[test]
fn every_rule_has_a_full_description_that_github_takes() {
    let log = cyclens(&["check", "-", "--format", "sarif"]).stdin("").run().expect_success().json();
    let rules = log["runs"][0]["tool"]["driver"]["rules"].as_array().unwrap();
    assert!(rules.len() > 20);
    for rule in rules {
        let [short, full] = ["shortDescription", "fullDescription"].map(|key| rule[key]["text"].as_str().unwrap());
        assert!(full.starts_with(short) && full.len() <= 1024 && !full.contains(['\n']), "{full}");
    }
}

#[test]
fn past_the_limit_the_most_severe_results_stay_in_order_and_the_rest_are_counted() {
    let hints: String =
        (0..25_002).map(|n| format!("define void @f{n}() {{\n  ret void\nb:\n  ret void\n}}\n")).collect();
    let text = hints + "define void @last() {\n  br label %nowhere\n}\n";
    // An emulator takes minutes.
    let run = cyclens(&["check", "-", "--format", "sarif"])
        .stdin(text)
        .cpu_seconds(600)
        .wall_seconds(900)
        .run()
        .expect_exit(1);
    let log = run.json();
    let results = log["runs"][0]["results"].as_array().unwrap();
    assert_eq!((results.len(), &results[24_999]["ruleId"]), (25_000, &json!("undefined-name")));
    let notice = log["runs"][0]["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"].as_str().unwrap();
    assert!(notice.starts_with("3 findings left out") && run.stderr.contains(notice), "{notice}");
}
