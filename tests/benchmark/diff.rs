//! `cyclens diff` on a whole file and a copy with a few instructions more, beside `llvm-diff`.

use std::fs;
use std::process::Command;

use crate::inputs::{folder, large_files, peer};
use crate::measure::{header, median, process, time};
use crate::support::binary::CYCLENS;

pub fn run() {
    header(&["File", "Cyclens", "`llvm-diff`", "Faster"]);
    for input in large_files().into_iter().filter(|input| !input.is_mlir()) {
        let edited = folder().join("edited.ll");
        fs::write(&edited, input.text().replacen("\n  ret ", "\n  fence seq_cst\n  ret ", 20)).unwrap();
        let ours = || process(Command::new(CYCLENS).arg("diff").args([&input.path, &edited]));
        let theirs = || peer("llvm-diff").map(|mut peer| process(peer.args([&input.path, &edited])));
        let (ours, theirs): (Vec<_>, Vec<_>) = (0..3).map(|_| (ours(), theirs())).unzip();
        let (ours, theirs) = (median(&ours).seconds, theirs.into_iter().collect::<Option<Vec<_>>>());
        let comparison = theirs.map(|it| median(&it).seconds).map(|it| format!("{} | {:.0}×", time(it), it / ours));
        println!("| {} | {} | {} |", input.title(), time(ours), comparison.as_deref().unwrap_or("not installed |"));
    }
}
