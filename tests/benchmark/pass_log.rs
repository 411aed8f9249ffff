//! `cyclens passes -` on a real pass log, beside the time that clang takes to print it.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use serde_json::json;

use crate::inputs::{folder, large_files, peer};
use crate::measure::{header, percentile, process, seconds, time};
use crate::support::binary::CYCLENS;
use crate::support::lsp::Client;

/// clang is stopped here.
const LOG_BYTES: u64 = 510_000_000;

pub fn run() {
    let Some((mut clang, mut extract)) = peer("clang").zip(peer("llvm-extract")) else {
        return println!("This needs clang and llvm-extract 22.");
    };
    // Each dump costs clang a walk over the whole module, so all of SQLite would flatter us.
    let (part, path) = (folder().join("part.bc"), folder().join("passes.log"));
    process(extract.args(["--rfunc=[vV]dbe|[bB]tree|Where|Select", "-o"]).arg(&part).arg(&large_files()[0].path));
    clang.args(["-O2", "-mllvm", "-print-after-all", "-c", "-o", "/dev/null"]).arg(part);
    let bytes = || fs::metadata(&path).unwrap().len();
    let printing = seconds(|| {
        let mut clang = clang.stderr(File::create(&path).unwrap()).spawn().unwrap();
        while bytes() < LOG_BYTES && clang.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_millis(100));
        }
        clang.kill().unwrap();
        clang.wait().unwrap();
    });
    let ours = process(Command::new(CYCLENS).args(["passes", "-"]).stdin(File::open(&path).unwrap()));
    header(&["Log", "clang prints it in", "`cyclens passes -`", "Faster"]);
    let (megabytes, faster) = (bytes() / 1_000_000, printing / ours.seconds);
    println!(
        "| {megabytes} MB | {} | {}, {:.0} MiB | {faster:.0}× |",
        time(printing),
        time(ours.seconds),
        ours.peak_mib
    );
    explore(&path);
    fs::remove_file(path).unwrap();
}

/// The explorer's requests, for every step of every function.
fn explore(log: &Path) {
    let mut client = Client::start();
    let mut ask = |method: &str, function: usize, version: u64| {
        let document = json!({"uri": format!("file://{}", log.display())});
        let params = json!({"textDocument": document, "function": function, "version": version});
        let mut answer = json!([]);
        let taken = seconds(|| answer = client.request(method, params));
        (answer, taken)
    };
    let (functions, reading) = ask("cyclens/pipeline", 0, 0);
    let (mut lists, mut steps) = (Vec::new(), Vec::new());
    for function in 0..functions.as_array().unwrap().len() {
        let (listed, taken) = ask("cyclens/pipelineSteps", function, 0);
        lists.push(taken);
        for step in listed.as_array().unwrap() {
            steps.push(ask("cyclens/pipelineDiff", function, step["version"].as_u64().unwrap()).1);
        }
    }
    println!("\nThe explorer reads it in {}.\n", time(reading));
    header(&["Request", "Median", "99th percentile", "Slowest"]);
    for (name, samples) in [("A function's passes", lists), ("One step", steps)] {
        println!("| {name} | {} |", [50, 99, 100].map(|percent| time(percentile(&samples, percent))).join(" | "));
    }
}
