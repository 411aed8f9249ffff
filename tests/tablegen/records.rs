//! Every field of every record, and the numbers of the anonymous ones, against `llvm-tblgen --dump-json`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use cyclens_tablegen::{Disk, Reader, Records, Value, View};
use fastrand::Rng;
use serde_json::{Value as Json, json};

use super::programs;
use crate::support::{Scratch, tools};

fn ours(records: &Records, value: Value) -> Json {
    let all = |values: &[Value]| values.iter().map(|&it| ours(records, it)).collect();
    match records.view(value) {
        View::Unset => Json::Null,
        View::Unknown(_) => json!({"open": true}),
        View::Int(number) => number.into(),
        View::String(text) => text.into(),
        View::Bits(values) | View::List(values) => all(values),
        View::Def(id) => json!({"def": records.name(id)}),
        View::Dag(dag) => {
            let arguments: Json = dag.arguments().map(|it| json!([ours(records, it.value), it.name])).collect();
            json!({"operator": ours(records, dag.operator().value), "name": dag.operator().name, "args": arguments})
        }
    }
}

fn theirs(value: &Json) -> Json {
    match (value, value["kind"].as_str()) {
        (Json::Array(values), _) => values.iter().map(theirs).collect(),
        (_, Some("def")) => json!({"def": value["def"]}),
        (_, Some("dag")) => {
            json!({"operator": theirs(&value["operator"]), "name": value["name"], "args": theirs(&value["args"])})
        }
        (_, Some(_)) => json!({"open": true}),
        _ => value.clone(),
    }
}

/// The first difference. None if `llvm-tblgen` refuses the file.
fn compare(path: &Path, folders: &[PathBuf]) -> Option<Result<(), String>> {
    let flags = folders.iter().map(|folder| format!("-I{}", folder.display()));
    let run = tools::llvm("llvm-tblgen").arg("--dump-json").arg(path).args(flags).run();
    let dump = run.succeeded().then(|| run.json())?;
    let mut reader = Reader::new(path, "");
    reader.read(fs::read_to_string(path).unwrap().into(), &Disk::new(folders.to_vec()), &|_| None);
    let (records, sources) = (reader.records(), reader.sources());
    if let Some(problem) = sources.problems.first() {
        let path = sources.file(problem.at.file).path.display();
        return Some(Err(format!("{:?} at {path}:{}", problem.fault, sources.line(problem.at))));
    }
    let mut names: BTreeSet<&str> =
        dump.as_object()?.keys().map(String::as_str).filter(|it| !it.starts_with('!')).collect();
    for id in records.defs() {
        let (name, expected) = (records.name(id), &dump[records.name(id)]);
        if !names.remove(name) || expected["!anonymous"] != records.is_anonymous(id) {
            return Some(Err(format!("{name} is not theirs")));
        }
        let has_class = |class: &Json| records.derives_from(id, records.class(class.as_str().unwrap()).unwrap());
        let field_count = expected.as_object()?.keys().filter(|key| !key.starts_with('!')).count();
        if !expected["!superclasses"].as_array()?.iter().all(has_class) || field_count != records.fields(id).count() {
            return Some(Err(format!("{name} has other classes or fields: {}", expected["!locs"])));
        }
        for (field, value) in records.fields(id) {
            let (ours, theirs) = (ours(records, value), theirs(&expected[field]));
            if ours != theirs {
                return Some(Err(format!("{name}.{field} is {ours}, not {theirs}: {}", expected["!locs"])));
            }
        }
    }
    Some(names.first().map_or(Ok(()), |name| Err(format!("{name} is missing"))))
}

#[test]
fn generated_programs_give_the_records_of_llvm_tblgen() {
    let count = env::var("CYCLENS_TABLEGEN_PROGRAMS").map_or(40, |count| count.parse().unwrap());
    let (scratch, mut accepted) = (Scratch::new(), 0);
    for seed in 0..count {
        let text = programs::random(&mut Rng::with_seed(seed));
        let Some(result) = compare(&scratch.write("program.td", &text), &[]) else { continue };
        result.unwrap_or_else(|difference| panic!("seed {seed}: {difference}\n{text}"));
        accepted += 1;
    }
    assert!(accepted >= count * 3 / 4, "llvm-tblgen accepts only {accepted} of {count}");
}

#[test]
#[ignore = "needs CYCLENS_TABLEGEN_FILES, a file with a path and its include folders on each line"]
fn real_files_give_the_records_of_llvm_tblgen() {
    let list = fs::read_to_string(env::var("CYCLENS_TABLEGEN_FILES").unwrap()).unwrap();
    let results = list.lines().filter_map(|line| {
        let paths: Vec<PathBuf> = line.split(' ').map(PathBuf::from).collect();
        Some(
            compare(&paths[0], &paths[1..])?.map_err(|difference| format!("{}: {difference:.600}", paths[0].display())),
        )
    });
    let results: Vec<_> = results.collect();
    let differences: Vec<String> = results.iter().cloned().filter_map(Result::err).collect();
    println!("{} of {} files are the same", results.len() - differences.len(), results.len());
    assert!(!results.is_empty() && differences.is_empty(), "{}", differences.join("\n"));
}
