//! `cyclens check` on a whole file, beside reading it with `opt` or `mlir-opt`.

use std::path::Path;
use std::process::Command;

use crate::inputs::{large_files, peer};
use crate::measure::{Cost, header, median, process, time};
use crate::support::binary::CYCLENS;

pub fn check(path: &Path) -> Cost {
    process(Command::new(CYCLENS).arg("check").arg(path))
}

pub fn run() {
    header(&["File", "Cyclens", "Peer", "Faster", "Memory"]);
    for input in large_files() {
        let (name, flags): (_, &[&str]) = match input.is_mlir() {
            true => ("mlir-opt", &["--emit-bytecode", "-o", "/dev/null"]),
            false => ("opt", &["-disable-output", "-passes=function(require<cycles>)"]),
        };
        // In turns, so that a slow spell of the machine falls on both.
        let run_peer = || peer(name).map(|mut peer| process(peer.args(flags).arg(&input.path)));
        let (ours, theirs): (Vec<_>, Vec<_>) = (0..7).map(|_| (check(&input.path), run_peer())).unzip();
        let (ours, theirs) = (median(&ours), theirs.into_iter().collect::<Option<Vec<_>>>());
        let comparison = theirs.map_or("not installed | |".to_owned(), |theirs| {
            let Cost { seconds, peak_mib } = median(&theirs);
            let (faster, memory) = (seconds / ours.seconds, 100.0 * ours.peak_mib / peak_mib);
            format!("`{name}` {}, {peak_mib:.0} MiB | {faster:.0}× | {memory:.0}%", time(seconds))
        });
        println!("| {} | {}, {:.0} MiB | {comparison} |", input.title(), time(ours.seconds), ours.peak_mib);
    }
}
