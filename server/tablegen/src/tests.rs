use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::{Fault, Files, Limit, Reader};

struct Memory<'a>(&'a [(&'a str, &'a str)]);

impl Files for Memory<'_> {
    fn find(&self, name: &str, _: &Path) -> Option<PathBuf> {
        self.text(Path::new(name)).map(|_| name.into())
    }

    fn text(&self, path: &Path) -> Option<Arc<str>> {
        self.0.iter().find(|file| Path::new(file.0) == path).map(|file| file.1.into())
    }
}

fn read(text: &str, files: &[(&str, &str)]) -> Reader {
    let mut reader = Reader::new(Path::new("main.td"), "");
    reader.read(text.into(), &Memory(files), &|_| None);
    reader
}

/// Each def as `name { field = value }`.
fn defs(reader: &Reader) -> String {
    let records = reader.records();
    let def = |id| {
        let fields = records.fields(id).map(|(name, value)| format!(" {name} = {}", records.print(value, 100)));
        format!("{}{}", records.name(id), fields.collect::<String>())
    };
    records.defs().map(def).collect::<Vec<_>>().join("; ")
}

#[test]
fn what_rests_on_a_missing_include_is_unknown() {
    let reader = read(
        r#"include "gone.td"
        def A : Gone<1> { let given = (ins Lost:$x); int sum = !add(Lost.n, 1); int known = !if(0, Lost, 2); }
        foreach op = [First, Second] in def B # op { dag d = (op); }
        foreach x = LostList in def C # x;
        defm D : LostMulticlass<1>;"#,
        &[],
    );
    assert_eq!(defs(&reader), "A given = (ins Lost:$x) sum = ? known = 2; BFirst d = (First); BSecond d = (Second)");
    assert!(reader.sources().problems.is_empty() && reader.sources().includes[0].file.is_none());
}

#[test]
fn a_half_typed_statement_costs_only_itself() {
    for half in ["def X : P<(a $b,", "def X : P<\"a\n", "foreach i = ", "class", "let x", "é }", "def X : P<!add(1)>;"]
    {
        let reader = read(&format!("def A;\n{half}\ndef B {{ int = ; int n = 1; }}"), &[]);
        assert_eq!(defs(&reader), "A; B n = 1", "{half}");
    }
    assert_eq!(defs(&read("def A\ndef B { int n = 1;\nforeach i = [1] in { def C#i;", &[])), "A; B n = 1; C1");
}

#[test]
fn each_limit_ends_its_statement_alone() {
    let nested = format!("defvar x = {};", "[".repeat(100_000));
    let cases = [
        ("class A<int n> { int m = A<!add(n, 1)>.m; } def X : A<0>;", Limit::Depth),
        (&nested, Limit::Depth),
        ("foreach i = 0...9223372036854775806 in def X#i;", Limit::Elements),
        ("defvar x = !listsplat(0, 2000000);", Limit::Elements),
        ("def X { bits<4000000000> b; }", Limit::Elements),
        ("include \"ring.td\"", Limit::IncludeRing),
    ];
    for (text, limit) in cases {
        let reader = read(&format!("{text}\ndef After;"), &[("ring.td", "include \"ring.td\"")]);
        assert_eq!(reader.sources().problems[0].fault, Fault::Limit(limit), "{text:.60}");
        assert_eq!(defs(&reader), "After", "{text:.60}");
    }
}

#[test]
fn text_that_multiplies_runs_out_of_steps() {
    let text = r#"defvar a = !interleave(!listsplat("0123456789", 1000), "");
        defvar b = !interleave(!listsplat(a, 100000), "");"#;
    assert_eq!(Vec::from_iter(read(text, &[]).sources().limits().map(|it| it.1)), [Limit::Steps]);
}

#[test]
fn an_edit_evaluates_no_include_again_unless_that_has_changed() {
    let (mut reader, statements) = (Reader::new(Path::new("main.td"), ""), AtomicUsize::new(0));
    let mut count = |text: &str, included: &str| {
        reader.read(text.into(), &Memory(&[("a.td", included)]), &|_| {
            statements.fetch_add(1, Ordering::Relaxed);
            None
        });
        (statements.swap(0, Ordering::Relaxed), defs(&reader))
    };
    let (text, included) =
        ("// Head\ninclude \"a.td\"\ndef A : K;\ndef B : K;\n", "class K { int n = 1; } class L; class M;");
    assert_eq!(count(text, included), (5, "A n = 1; B n = 1".into()));
    assert_eq!(count(&text.replace("B : K", "B : L"), included), (1, "A n = 1; B".into()));
    assert_eq!(count(&text.replace("\ndef A", "def C; def A"), included).0, 3);
    assert_eq!(count(&text.replace("Head", "Longer head"), included).0, 2);
    assert_eq!(count(text, &included.replace('1', "2")), (5, "A n = 2; B n = 2".into()));
}
