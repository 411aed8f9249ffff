//! After any edits of a TableGen file, every answer equals that for the same text read afresh.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cyclens_db::Settings;
use cyclens_patterns::drr::{DrrFile, Usage};
use cyclens_rules::data_flow::rewrite_loop::drr::{Marking, findings};
use cyclens_tablegen::Files;

use crate::tablegen::{definition, example, hover, lenses, limits, outline, picture};

/// Every include finds this one text, or nothing.
struct OneFile(Option<Arc<str>>);

impl Files for OneFile {
    fn find(&self, _: &str, _: &Path) -> Option<PathBuf> {
        self.0.as_ref().map(|_| "included.td".into())
    }

    fn text(&self, _: &Path) -> Option<Arc<str>> {
        self.0.clone()
    }
}

pub fn tablegen_edits_equal_fresh(text: &str, included: Option<&str>, versions: &[String]) {
    let (files, path) = (OneFile(included.map(Arc::from)), Path::new("main.td"));
    let mut edited = DrrFile::new(path);
    for text in [text].into_iter().chain(versions.iter().map(String::as_str)) {
        assert_eq!(answers(&mut edited, text, &files), answers(&mut DrrFile::new(path), text, &files), "{text}");
    }
}

fn answers(file: &mut DrrFile, text: &str, files: &OneFile) -> String {
    file.read(text.into(), files, &|| false);
    file.find_rings(Usage::default);
    let sources = file.sources();
    let mut all = format!("{:?}\n{:?}\n{:?}\n{:?}\n", sources.includes, sources.problems, file.rings, outline(sources));
    _ = writeln!(all, "{:?} {:?}", Vec::from_iter(limits(file)), picture(file));
    for found in findings(file, &Settings::default(), Marking::EachPattern) {
        _ = writeln!(all, "{} {} {:?}", &text[found.at.range()], found.message, found.related);
    }
    for lens in lenses(file).into_iter().take(8) {
        _ = writeln!(all, "{} {}", lens.title, example(file, lens.range.start).expect("a lens has an example").text);
    }
    for offset in (0..file.set.patterns.len().min(8)).map(|pattern| file.place(pattern).start as usize) {
        _ = writeln!(all, "{:?}", hover(file, offset));
    }
    for reference in sources.references.iter().take(64) {
        let found = definition(sources, reference.at.start as usize);
        _ = writeln!(all, "{:?}", found.map(|(from, to)| (sources.text(from), sources.text(to), to)));
    }
    all
}

#[cfg(test)]
#[test]
fn random_edits_give_the_answers_of_a_fresh_reading() {
    const TYPED: [&str; 14] = [
        "// note\n",
        " ",
        "x",
        ";",
        "(",
        "}",
        "\"",
        "def ",
        "else ",
        "#ifdef A\n",
        "/*",
        "include \"b.td\"\n",
        "foreach i = 0...2 in ",
        "defm : Twice<Calc_PlusOp>;",
    ];
    let included = "#ifndef A\n#define A\nclass Later;\nmulticlass Twice<Op op> { def X : Pat<(op $a, $b), (op $b, $a)>; }\n#endif";
    let text =
        include_str!("../../../../examples/patterns.td").to_owned() + "class Later { int n = 1; }\nif 1 then def Z;";
    for seed in 0..8 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut edit = |_| {
            let at = if rng.bool() {
                rng.usize(..text.len())
            } else {
                rng.choice(Vec::from_iter(text.match_indices('\n'))).unwrap().0
            };
            let end = if rng.u8(..3) == 0 { text.len().min(at + rng.usize(..30)) } else { at };
            [&text[..at], rng.choice(TYPED).unwrap(), &text[end..]].concat()
        };
        tablegen_edits_equal_fresh(&text, (seed % 4 > 0).then_some(included), &Vec::from_iter((0..20).map(&mut edit)));
    }
}
