//! `cyclens passes -` on a real pass log, beside the time that clang takes to print it.

use std::fs::{self, File};
use std::process::Command;
use std::time::Duration;

use crate::inputs::{folder, large_files, peer};
use crate::measure::{header, process, seconds, time};
use crate::support::binary::CYCLENS;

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
    fs::remove_file(path).unwrap();
}
