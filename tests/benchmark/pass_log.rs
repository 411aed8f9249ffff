//! `cyclens passes -` on a real pass log, beside the time that clang takes to print it.

use std::fs::{self, File};
use std::io::{Read, copy};
use std::process::{Command, Stdio};

use crate::inputs::{folder, peer, sqlite_source};
use crate::measure::{header, process, seconds, time};
use crate::support::binary::CYCLENS;

/// The whole log of SQLite is many gigabytes, so clang is stopped here.
const LOG_BYTES: u64 = 600_000_000;

pub fn run() {
    let Some(mut clang) = peer("clang") else { return println!("This needs clang 22.") };
    clang.args(["-O2", "-mllvm", "-print-after-all", "-c", "-o", "/dev/null"]).arg(sqlite_source());
    let path = folder().join("passes.log");
    let printing = seconds(|| {
        let mut clang = clang.stderr(Stdio::piped()).spawn().unwrap();
        copy(&mut clang.stderr.take().unwrap().take(LOG_BYTES), &mut File::create(&path).unwrap()).unwrap();
        clang.kill().unwrap();
        clang.wait().unwrap();
    });
    let ours = process(Command::new(CYCLENS).args(["passes", "-"]).stdin(File::open(&path).unwrap()));
    header(&["Log", "clang prints it in", "`cyclens passes -`", "Faster"]);
    let megabytes = fs::metadata(&path).unwrap().len() / 1_000_000;
    let faster = printing / ours.seconds;
    println!(
        "| {megabytes} MB | {} | {}, {:.0} MiB | {faster:.0}× |",
        time(printing),
        time(ours.seconds),
        ours.peak_mib
    );
    fs::remove_file(path).unwrap();
}
