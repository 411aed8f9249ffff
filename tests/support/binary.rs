//! Runs the `cyclens` under test.

use serde_json::Value;

use super::process::Process;

/// `tests/platforms/run` names a script that starts it in an emulator.
pub const CYCLENS: &str = match option_env!("CYCLENS_UNDER_TEST") {
    Some(script) => script,
    None => env!("CARGO_BIN_EXE_cyclens"),
};

/// For example `cyclens(&["cycles", "-"]).stdin(text).run().expect_success().stdout`.
pub fn cyclens(arguments: &[&str]) -> Process {
    Process::new(CYCLENS).args(arguments)
}

/// What `cyclens check` finds in a text; `language` is `llvm` or `mlir`.
#[track_caller]
pub fn findings(language: &str, text: &str) -> Vec<Value> {
    let run = cyclens(&["check", "-", "--language", language, "--format", "json"]).stdin(text).run();
    assert_eq!(run.stderr, "");
    run.json().as_array().unwrap().clone()
}

/// The rule codes of findings or diagnostics, in order.
pub fn codes(findings: &[Value]) -> Vec<&str> {
    findings.iter().filter_map(|finding| finding["code"].as_str()).collect()
}
