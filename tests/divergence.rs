//! Divergence as a user meets it: on the command line, in graphs, and in an editor that edits.

use serde_json::{Value, json};

use crate::support::binary::cyclens;
use crate::support::example;
use crate::support::lsp::Client;

fn run(arguments: &[&str]) -> String {
    cyclens(&[&arguments[..1], &["examples/barrier.ll"], &arguments[1..]].concat()).run().expect_success().stdout
}

#[test]
fn the_manual_shows_what_the_command_prints() {
    let manual = include_str!("../docs/divergence.md");
    for printed in [run(&["divergence"]), run(&["divergence", "--why", "total"])] {
        assert!(printed.contains("line 21: the branch in %step") && manual.contains(&printed), "{printed}");
    }
}

#[test]
fn why_takes_a_value_or_a_block_and_refuses_any_other_name() {
    let steps = |name| {
        let answer: Value = run(&["divergence", "--why", name, "--format", "json"]).parse().unwrap();
        answer["functions"][0]["why"].as_array().unwrap().iter().map(|step| step["name"].clone()).collect::<Vec<_>>()
    };
    assert_eq!(steps("%step"), ["lane", "index", "next", "again", "step"]);
    assert_eq!(steps("turns"), [""; 0]);
    let refused = cyclens(&["divergence", "examples/barrier.ll", "--why", "nothing"]).run().expect_exit(2);
    assert!(refused.stderr.contains("has no value or block named nothing"));
    let on_cpu = cyclens(&["divergence", "examples/irreducible.ll"]).run().expect_success();
    assert!(on_cpu.stdout.starts_with("No code for a GPU"));
}

#[test]
fn each_format_of_graph_has_the_marks() {
    for format in ["dot", "mermaid"] {
        let graph = run(&["graph", "--format", format]);
        assert!(graph.contains("depth 1, divergent exit") && graph.contains("divergent\""), "{graph}");
    }
    let graph = run(&["graph", "--format", "json"]);
    assert_eq!([graph.matches("\"divergent\":true").count(), graph.matches("\"divergentExit\":true").count()], [1, 1]);
}

#[test]
fn a_vulkan_shader_diverges_by_its_inputs_and_its_lanes() {
    let shader = "target triple = \"spirv-unknown-vulkan1.3-pixel\"
@TEXCOORD0 = external addrspace(7) constant i32
@__spirv_BuiltInNumSubgroups = external addrspace(7) constant i32
define void @main() {
  %input = load i32, ptr addrspace(7) @TEXCOORD0
  %waves = load i32, ptr addrspace(7) @__spirv_BuiltInNumSubgroups
  %lane = call i32 @__hlsl_wave_get_lane_index()
  %third = call i32 @llvm.spv.wave.readlane.i32(i32 %input, i32 3)
  %own = call i32 @llvm.spv.wave.readlane.i32(i32 %input, i32 %lane)
  ret void
}
";
    let answer = cyclens(&["divergence", "-", "--format", "json"]).stdin(shader).run().json();
    assert_eq!(answer["functions"][0]["values"], json!(["input", "lane", "own"]));
}

#[test]
fn a_reduction_in_clusters_differs_within_a_subgroup() {
    let kernel = "gpu.func @k() kernel {
  %id = gpu.lane_id
  %whole = gpu.subgroup_reduce add %id : (index) -> index
  %part = gpu.subgroup_reduce add %id cluster(size = 4) : (index) -> index
  gpu.return
}
";
    let answer = cyclens(&["divergence", "-", "--format", "json"]).stdin(kernel).run().json();
    assert_eq!(answer["functions"][0]["values"], json!(["id", "part"]));
}

/// The divergence in hints, lenses and diagnostics.
fn shown(client: &mut Client, uri: &str) -> Vec<String> {
    let range = json!({"start": {"line": 0, "character": 0}, "end": {"line": 999, "character": 0}});
    let hints = client.ask("inlayHint", uri, json!({"range": range}));
    let hints = hints.as_array().unwrap().iter().map(|hint| hint["label"].clone());
    let lenses = client.lenses(uri).into_iter().map(|lens| lens["command"]["title"].clone());
    let codes = client.diagnostics(uri).into_iter().map(|diagnostic| diagnostic["code"].clone());
    let texts = hints.chain(lenses).chain(codes).filter_map(|text| Some(text.as_str()?.to_owned()));
    texts.filter(|text| text.contains("divergent")).collect()
}

#[test]
fn an_edit_elsewhere_reaches_the_hints_the_lens_and_the_warning() {
    const MARKS: [&str; 3] = ["divergent exit", "divergent", "1 divergent branch, 1 divergent exit"];
    let id = "call i32 @llvm.amdgcn.workitem.id.x()";
    let helper = format!("define i32 @id() #0 {{\n  %x = {id}\n  ret i32 %x\n}}\nattributes #0 = {{ nounwind }}\n");
    let mut client = Client::start();
    let uri = client.open("barrier.ll", &(example("barrier.ll").replace(id, "call i32 @id()") + &helper));
    assert_eq!(shown(&mut client, &uri), [&MARKS[..], &["divergent-barrier"]].concat());
    client.replace(&uri, "ret i32 %x", "ret i32 0");
    assert_eq!(shown(&mut client, &uri), MARKS);
    client.replace(&uri, "nounwind", "nodivergencesource");
    assert_eq!(shown(&mut client, &uri), [""; 0]);
    client.replace(&uri, "ret i32 0", "ret i32 %x");
    assert_eq!(shown(&mut client, &uri), ["divergent-barrier"]);
    client.replace(&uri, "nodivergencesource", "nounwind");
    client.replace(&uri, "amdgcn-amd-amdhsa", "x86_64");
    assert_eq!(shown(&mut client, &uri), [""; 0]);
}
