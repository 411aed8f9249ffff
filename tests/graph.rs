//! `cyclens graph`, and the requests that feed an editor's pictures.

use serde_json::{Value, json};

use crate::support::binary::cyclens;
use crate::support::cfg::Cfg;
use crate::support::lsp::Client;
use crate::support::{example, examples};

fn graph(text: &str, arguments: &[&str]) -> String {
    cyclens(&["graph", "-"]).args(arguments).stdin(text).run().expect_success().stdout
}

fn first_graph(text: &str, arguments: &[&str]) -> Value {
    let all: Value = serde_json::from_str(&graph(text, &[arguments, &["--format", "json"]].concat())).unwrap();
    all["graphs"][0].clone()
}

/// What Graphviz draws, having found nothing to warn of.
fn drawn(dot: &str) -> Value {
    let run = crate::support::tools::dot().arg("-Tjson").stdin(dot).run().expect_success();
    assert_eq!(run.stderr, "", "{dot}");
    run.json()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn node<'a>(graph: &'a Value, index: &Value) -> &'a Value {
    &graph["nodes"][index.as_u64().unwrap() as usize]
}

/// Each edge as `from kind to`.
fn edges(graph: &Value) -> Vec<String> {
    let label = |index| node(graph, index)["label"].as_str().unwrap();
    let spell = |edge: &'_ Value| edge["kind"].as_str().unwrap().to_owned();
    list(&graph["edges"])
        .iter()
        .map(|edge| format!("{} {} {}", label(&edge["from"]), spell(edge), label(&edge["to"])))
        .collect()
}

#[test]
fn edges_are_told_apart() {
    let text = example("irreducible.ll").replace("for.end:  ", "lost:\n  br label %run\nfor.end:");
    let expected = [
        "%entry flow %for.body",
        "%entry flow %for.end",
        "%for.body entry %while.cond",
        "%for.body entry %run",
        "%while.cond flow %while.end",
        "%while.cond back %run",
        "%run flow %while.cond",
        "%while.end flow %for.end",
        "%while.end back %for.body",
        "%lost dead %run",
    ];
    assert_eq!(edges(&first_graph(&text, &[])), expected);
}

#[test]
fn ops_with_regions_are_nodes_and_loop_ops_head_their_boxes() {
    let text = "func.func @f(%n: index, %c: i1) {
      scf.for %i = %n to %n step %n {
        scf.if %c {
          scf.yield
        }
      }
      scf.while : () -> () {
        scf.condition(%c)
      } do {
      ^step:
        scf.yield
      }
      cf.br ^done
    ^done:
      return
    }";
    let graph = first_graph(text, &[]);
    let expected = [
        "entry flow scf.for %i",
        "scf.for %i flow scf.while",
        "scf.while flow ^done",
        "scf.for %i flow region",
        "scf.if back scf.for %i",
        "region flow scf.if",
        "scf.if region region",
        "scf.while flow region",
        "region flow ^step",
        "^step back scf.while",
    ];
    assert_eq!(edges(&graph), expected);
    let boxes: Value = list(&graph["nodes"]).iter().map(|node| node["cycle"].clone()).collect();
    assert_eq!(boxes, json!([null, 0, 0, 0, 0, 1, 1, 1, null]));
}

#[test]
fn the_boxes_are_the_cycles() {
    let mut rng = fastrand::Rng::with_seed(4);
    let text: String = (0..60).map(|index| Cfg::random(&mut rng, 25).to_llvm(&format!("f{index}"))).collect();
    let graphs: Value = serde_json::from_str(&graph(&text, &["--format", "json"])).unwrap();
    let cycles = cyclens(&["cycles", "-", "--format", "json"]).stdin(&text).run().json();
    assert_eq!(list(&graphs["graphs"]).len(), 60);
    for (graph, function) in list(&graphs["graphs"]).iter().zip(list(&cycles["functions"])) {
        assert_eq!(list(&graph["cycles"]).len(), list(&function["cycles"]).len());
        for (index, drawn) in list(&graph["cycles"]).iter().enumerate() {
            let header = &node(graph, &drawn["header"])["name"];
            let cycle = list(&function["cycles"]).iter().find(|cycle| cycle["header"] == *header).unwrap();
            let parent = |&at: &u64| graph["cycles"][at as usize]["parent"].as_u64();
            for node in list(&graph["nodes"]) {
                let is_boxed = std::iter::successors(node["cycle"].as_u64(), parent).any(|at| at == index as u64);
                assert_eq!(is_boxed, list(&cycle["blocks"]).contains(&node["name"]));
            }
            assert_eq!((&drawn["kind"], &drawn["entryCount"]), (&cycle["kind"], &json!(list(&cycle["entries"]).len())));
        }
    }
    drawn(&graph(&text, &[]));
}

#[test]
fn the_call_graph_boxes_recursion_and_leaves_out_intrinsics() {
    let graph = first_graph(&example("kernels.ll"), &["--calls"]);
    let edges = edges(&graph);
    assert!(edges.contains(&"@bounce back @bounce".to_owned()) && edges.contains(&"@bounce flow @clamp".to_owned()));
    assert!(!graph.to_string().contains("llvm.maxnum"));
    let [cycle] = list(&graph["cycles"]) else { panic!("{graph}") };
    assert_eq!((&cycle["kind"], &node(&graph, &cycle["header"])["name"]), (&json!("recursive"), &json!("bounce")));
}

#[test]
fn graphviz_accepts_every_example() {
    for (name, text) in examples() {
        for arguments in [&[][..], &["--calls"]] {
            assert!(!list(&drawn(&graph(&text, arguments))["objects"]).is_empty(), "{name}");
        }
    }
}

#[test]
fn graphviz_accepts_a_deep_nest() {
    let mut successors: Vec<Vec<usize>> = (0..=200).map(|block| vec![block + 1]).collect();
    (101..=200).for_each(|block| successors[block].push(201 - block));
    successors.push(Vec::new());
    let picture = drawn(&graph(&Cfg { successors }.to_llvm("nest"), &[]));
    assert_eq!(list(&picture["edges"]).len(), 301);
}

const HOSTILE: &str = r#"func.func @"<script>\"`](x)\\N&lt;%%{a}%% direction TB"() { return }"#;

#[test]
fn hostile_names_stay_text() {
    let function = HOSTILE;
    let name = &function["func.func ".len()..function.rfind('(').unwrap()];

    let picture = drawn(&graph(function, &["--calls", "--language", "mlir"]));
    let lines: Vec<&Value> =
        list(&picture["objects"][0]["_ldraw_"]).iter().filter_map(|step| step.get("text")).collect();
    assert_eq!(lines, [name, "1 block"]);

    let mermaid = graph(function, &["--calls", "--language", "mlir", "--format", "mermaid"]);
    let label = mermaid.split('"').nth(1).unwrap();
    assert!(label.chars().all(|c| c.is_ascii_alphanumeric() || "@#;".contains(c)), "{label}");
    let decode = |piece: &str| {
        let (number, rest) = piece.split_once(';').unwrap();
        format!("{}{rest}", char::from_u32(number.parse().unwrap()).unwrap())
    };
    assert_eq!(format!("@{}", label.split('#').skip(1).map(decode).collect::<String>()), name);
}

#[test]
fn mermaid_nests_the_boxes() {
    insta::assert_snapshot!(graph(&example("irreducible.ll"), &["--format", "mermaid"]));
}

#[test]
fn a_function_that_is_not_there_is_an_error() {
    let run = cyclens(&["graph", "examples/kernels.ll", "--function", "nowhere"]).run().expect_exit(2);
    assert!(run.stderr.contains("nowhere") && run.stdout.is_empty(), "{run:?}");
    assert_eq!(first_graph(&example("kernels.ll"), &["--function", "@fade"])["name"], "fade");
}

#[test]
fn the_server_gives_the_graph_at_a_position() {
    let mut client = Client::start();
    let uri = client.open("kernels.ll", &example("kernels.ll"));
    let mut graph_at = |needle| {
        let params = json!({"textDocument": {"uri": uri}, "position": client.at(&uri, needle)});
        (client.request("cyclens/graph", params), client.at(&uri, "loop:"))
    };
    assert_eq!(graph_at("@gamma").0, Value::Null);
    let (graph, label) = graph_at("%faded = ");
    assert_eq!(graph["name"], "fade");
    assert_eq!(graph["nodes"][1]["range"]["start"], label);
    assert_eq!(graph["lines"][1], json!([label["line"], 1]));
}

#[test]
fn outside_any_function_the_server_gives_the_named_one_or_the_nearest() {
    let mut client = Client::start();
    let uri = client.open("kernels.ll", &example("kernels.ll"));
    let position = client.at(&uri, "attributes #0");
    let mut near = |name| {
        client.request("cyclens/graph", json!({"textDocument": {"uri": uri}, "position": position, "orElse": name}))
    };
    assert_eq!([&near("fade")["name"], &near("gone")["name"]], ["fade", "clamp"]);
}

#[test]
fn before_the_first_banner_of_a_log_the_server_gives_its_first_function() {
    let mut client = Client::start();
    let log = "clang: warning: x\n; *** IR Dump After SROAPass on f ***\ndefine void @f() {\n  ret void\n}\n";
    let uri = client.open("a.ll", log);
    let params = json!({"textDocument": {"uri": uri}, "position": client.at(&uri, "clang"), "orElse": ""});
    assert_eq!(client.request("cyclens/graph", params)["name"], "f");
}

#[test]
fn ops_with_regions_are_no_blocks() {
    let graph = first_graph(&example("loops.mlir"), &[]);
    let count = |kind| list(&graph["nodes"]).iter().filter(|node| node["kind"] == kind).count();
    assert_eq!((count("block"), count("op")), (9, 3));
    let blocks: Value = list(&graph["cycles"]).iter().map(|cycle| cycle["blockCount"].clone()).collect();
    assert_eq!(blocks, json!([1, null, null, 2]));
}

#[test]
fn the_server_gives_the_nesting_of_each_line() {
    let mut client = Client::start();
    let text = example("loops.mlir");
    let uri = client.open("loops.mlir", &text);
    let range = json!({"start": {"line": 0, "character": 0}, "end": {"line": 9999, "character": 0}});
    let spans = client.request("cyclens/nesting", json!({"textDocument": {"uri": uri}, "range": range}));
    let line = |number: &Value| text.lines().nth(number.as_u64().unwrap() as usize).unwrap().trim();
    let first_word = |number| line(number).split(' ').next().unwrap();
    let spell = |span| -> String {
        let span: &Value = span;
        format!("{} {}..{}", span["depth"], first_word(&span["startLine"]), first_word(&span["endLine"]))
    };
    let expected = [
        "1 ^sweep(%sweeps:..^sweep(%sweeps:",
        "2 %change..%change",
        "3 %row_change..cf.br",
        "4 ^try(%guess:..cf.br",
        "3 ^accept:..}",
        "2 scf.yield..}",
        "1 %count..cf.cond_br",
    ];
    assert_eq!(list(&spans).iter().map(spell).collect::<Vec<_>>(), expected);
    assert_eq!(
        spans[1]["path"],
        json!([{"kind": "reducible", "label": "^sweep"}, {"kind": "structured", "label": "scf.for"}])
    );
}

#[test]
fn the_lens_shows_dot_in_any_client() {
    let mut client = Client::start();
    let uri = client.open("unpack.ll", &example("irreducible.ll"));
    let command = client.lenses(&uri)[0]["command"].clone();
    client.request("workspace/executeCommand", command);
    let shown = client.wait_for_method("window/showDocument");
    assert_eq!(crate::support::lsp::read_uri(&shown["uri"]), graph(&example("irreducible.ll"), &[]));
}
