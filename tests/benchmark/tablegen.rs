//! A file of rewrite patterns with MLIR's includes, beside `llvm-tblgen` with no back end.
//! `CYCLENS_BENCH_TABLEGEN` may name a real one, followed by its include folders.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde_json::json;

use crate::editor::{Session, summary};
use crate::inputs::{folder, peer};
use crate::measure::{header, median, percentile, process, time};
use crate::support::lsp::Client;
use crate::support::tools;

/// Patterns on four dialects of MLIR and one of its own: folds, chains, guarded rings and a few that loop.
fn patterns(count: usize) -> String {
    let dialects = ["Arith/IR/ArithOps", "Math/IR/MathOps", "Tensor/IR/TensorOps", "Tosa/IR/TosaOps"];
    let mut text: String = dialects.map(|name| format!("include \"mlir/Dialect/{name}.td\"\n")).concat();
    text += r#"include "mlir/IR/PatternBase.td"
def Own_Dialect : Dialect { let name = "own"; }
class Own_Op<string name> : Op<Own_Dialect, name, [Pure]> { let arguments = (ins I32:$a, I32:$b); let results = (outs I32); }
def IsConstant : Constraint<CPred<"isConstant($0)">>;
def IsVariable : Constraint<CPred<"!isConstant($0)">>;
def Fold : NativeCodeCall<"fold($0, $1)">;
"#;
    for group in 0..count / 5 {
        let (op, other) = (format!("A{group}Op"), format!("B{group}Op"));
        let last = if group % 10 == 0 { format!("({other} $y, $x)") } else { "(Arith_AndIOp $x, $y)".to_owned() };
        text += &format!(
            "def {op} : Own_Op<\"a{group}\">;\ndef {other} : Own_Op<\"b{group}\">;
// The constant goes last.
def Swap{group} : Pat<({op} $x, $y), ({op} $y, $x), [(IsConstant $x), (IsVariable $y)]>;
def Fold{group} : Pat<({op} (Arith_ConstantOp $x), (Arith_ConstantOp $y)), (Arith_ConstantOp (Fold $x, $y))>;
def Same{group} : Pat<({op} $x, $x), (replaceWithValue $x)>;
def Join{group} : Pat<({op} ({other} $x, $y), $z), ({other} $x, (Arith_OrIOp $y, $z))>;
def Lower{group} : Pat<({other} $x, $y), {last}>;\n"
        );
    }
    text
}

fn check(path: &Path, flags: &[String]) -> f64 {
    let run = |()| process(Command::new(env!("CARGO_BIN_EXE_cyclens")).arg("check").arg(path).args(flags));
    median(&[(); 9].map(run)).seconds
}

pub fn run() {
    let tool = tools::look_for("llvm-tblgen", 22).and_then(|tool| fs::canonicalize(tool).ok());
    let include =
        tool.and_then(|tool| Some(tool.parent()?.with_file_name("include"))).filter(|it| it.join("mlir").is_dir());
    let Some(include) = include else { return println!("This needs llvm-tblgen 22 and MLIR's .td files.") };
    let generated = folder().join("patterns.td");
    fs::write(&generated, patterns(150)).unwrap();
    let named = env::var("CYCLENS_BENCH_TABLEGEN").map(|it| it.split(' ').map(PathBuf::from).collect());
    let mut folders: Vec<PathBuf> = named.unwrap_or_else(|_| vec![generated.clone()]);
    let path = fs::canonicalize(folders.remove(0)).unwrap();
    folders.push(include);
    let flags: Vec<String> = folders.iter().map(|folder| format!("-I{}", folder.display())).collect();

    let run_peer = |()| process(peer("llvm-tblgen").unwrap().arg("--null-backend").arg(&path).args(&flags));
    let (theirs, whole) = (median(&[(); 9].map(run_peer)).seconds, check(&path, &flags));
    header(&[&path.file_name().unwrap().to_string_lossy(), "Time (median / 95th percentile)", "`llvm-tblgen` takes"]);
    println!("| `llvm-tblgen --null-backend` | {} | |", time(theirs));
    println!("| `cyclens check` | {} | {:.1}× |", time(whole), theirs / whole);
    let (mut client, text) =
        (Client::with_settings(json!({"includeDirs": folders})), fs::read_to_string(&path).unwrap());
    let uri = format!("file://{}", path.display());
    client.open_uri(&uri, "tablegen", &text);
    let mut session = Session::of(client, uri, text);
    for (title, needle) in [("Type in a comment", "// "), ("Rename a record", "def "), ("Rename a variable", " $")] {
        let samples = session.type_at(&session.spots("", &[needle], 100), "x");
        println!("| {title} | {} | {:.0}× |", summary(&samples), theirs / percentile(&samples, 50));
    }
    let [small, large] = [2_000, 20_000].map(|count| {
        fs::write(&generated, patterns(count)).unwrap();
        check(&generated, &flags)
    });
    println!("\n2,000 patterns take {}, and ten times as many {}: {:.1}×.", time(small), time(large), large / small);
}
