//! `divergent-barrier` on whole kernels, as clang builds them. docs/divergence.md has these figures.

use std::collections::BTreeMap;

use crate::support::binary::cyclens;
use crate::support::tools::llvm;

const TARGETS: [&str; 4] = [
    "-x cuda --cuda-device-only -nogpuinc --cuda-gpu-arch=sm_80 --cuda-feature=+ptx70",
    "-x hip --cuda-device-only -nogpuinc --offload-arch=gfx90a",
    "-x cl -target amdgcn-amd-amdhsa",
    "-x cl -target spir64",
];

/// For each kernel whose name the rule contradicts, in how many builds it does.
fn misjudged(file: &str) -> Vec<(String, usize)> {
    let path = format!("tests/barriers/{file}");
    let source = std::fs::read_to_string(&path).unwrap();
    let kernels: Vec<&str> = source.split("KERNEL(").skip(1).map(|it| it.split_once(')').unwrap().0).collect();
    assert_eq!(kernels.len(), 35);
    let mut wrong = BTreeMap::new();
    for (target, level) in TARGETS.iter().flat_map(|target| ["-O0", "-O1", "-O2"].map(|level| (target, level))) {
        let clang =
            llvm("clang").args(target.split(' ')).args(["-S", "-emit-llvm", "-nogpulib", level, "-o", "-", &path]);
        let ir = clang.run().expect_success().stdout;
        let findings = cyclens(&["check", "-", "--format", "json"]).stdin(&ir).run().json();
        let warnings = findings.as_array().unwrap().iter().filter(|it| it["code"] == "divergent-barrier");
        let header = |line: u64| ir.lines().take(line as usize).filter(|it| it.starts_with("define")).last().unwrap();
        // A helper's name starts with its kernel's.
        let owner = |header: &str| kernels.iter().filter(|&it| header.contains(it)).max_by_key(|it| it.len()).unwrap();
        let warned: Vec<_> = warnings.map(|it| owner(header(it["start"]["line"].as_u64().unwrap()))).collect();
        for kernel in kernels.iter().filter(|it| warned.contains(it) != it.starts_with("faulty")) {
            *wrong.entry(kernel.to_string()).or_default() += 1;
        }
    }
    wrong.into_iter().collect()
}

#[test]
fn only_a_promise_about_the_data_misleads_it_in_the_tuning_set() {
    assert_eq!(misjudged("tuning.cl"), [("sound_same_count_in_each_row".to_owned(), 12)]);
}

#[test]
fn only_an_unoptimised_output_parameter_escapes_it_in_the_held_out_set() {
    assert_eq!(misjudged("held-out.cl"), [("faulty_helper_output".to_owned(), 4)]);
}
