//! `cyclens check` on a whole file, beside reading it with `opt` or `mlir-opt`.

use std::path::Path;
use std::process::Command;

use crate::inputs::{large_files, peer};
use crate::measure::{Cost, header, repeated, time};
use crate::support::binary::CYCLENS;

pub fn check(path: &Path) -> Cost {
    repeated(5, Command::new(CYCLENS).arg("check").arg(path))
}

pub fn run() {
    header(&["File", "Cyclens", "Peer", "Faster", "Memory"]);
    for input in large_files() {
        let ours = check(&input.path);
        let (name, flags): (_, &[&str]) = match input.is_mlir() {
            true => ("mlir-opt", &["--emit-bytecode", "-o", "/dev/null"]),
            false => ("opt", &["-disable-output", "-passes=function(require<cycles>)"]),
        };
        let comparison = peer(name).map_or("not installed | |".to_owned(), |mut peer| {
            let Cost { seconds, peak_mib } = repeated(3, peer.args(flags).arg(&input.path));
            let (faster, memory) = (seconds / ours.seconds, 100.0 * ours.peak_mib / peak_mib);
            format!("`{name}` {}, {peak_mib:.0} MiB | {faster:.0}× | {memory:.0}%", time(seconds))
        });
        println!("| {} | {}, {:.0} MiB | {comparison} |", input.title(), time(ours.seconds), ours.peak_mib);
    }
}
