//! What became of a loop, by its remarks.

use std::collections::BTreeMap;

use crate::remark::{IDIOMS, Kind, Place, Remark, VECTORIZER};

/// One thing that was done to a loop, or was not.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fate<'a> {
    /// `vectorized`, `not vectorized`, `unrolled`, `replaced`.
    pub verdict: String,
    /// LLVM's own words for how, or why not, each with the instruction that it is about.
    pub details: Vec<(String, Option<&'a Place>)>,
}

impl<'a> Fate<'a> {
    /// The vectorizer's verdict first. Where copies of a loop fared differently, and so it has two, both are given.
    pub fn of(remarks: impl Iterator<Item = &'a Remark> + Clone) -> Vec<Fate<'a>> {
        let has = |pass: &str, kind, name: &str| {
            remarks.clone().any(|it| &*it.pass == pass && it.kind == kind && (name.is_empty() || &*it.name == name))
        };
        let (is_vectorized, is_refused) =
            (has(VECTORIZER, Kind::Passed, "Vectorized"), has(VECTORIZER, Kind::Missed, ""));
        let (is_replaced, is_unrolled) = (has(IDIOMS, Kind::Passed, ""), has("loop-unroll", Kind::Passed, ""));
        let mut fates: BTreeMap<(u8, String), Vec<(String, Option<&Place>)>> = BTreeMap::new();
        for remark in remarks.clone() {
            let (rank, verdict) = match (&*remark.pass, remark.kind, &*remark.name) {
                (VECTORIZER, Kind::Passed, "Interleaved") => (1, "interleaved"),
                (VECTORIZER, Kind::Passed, _) => (0, "vectorized"),
                (VECTORIZER, _, name) if name.starts_with("Interleaving") => continue,
                (VECTORIZER, ..) if is_vectorized && !is_refused => continue,
                (VECTORIZER, ..) if is_vectorized => (2, "in another copy, not vectorized"),
                (VECTORIZER, ..) => (2, "not vectorized"),
                (IDIOMS, Kind::Passed, _) => (3, "replaced"),
                ("loop-delete", Kind::Passed, _) if is_replaced => continue,
                ("loop-delete", Kind::Passed, _) => (3, "deleted"),
                // It is often only the remainder.
                ("loop-unroll", Kind::Passed, "FullyUnrolled") if is_vectorized => (3, "a copy fully unrolled"),
                ("loop-unroll", Kind::Passed, "FullyUnrolled") => (3, "fully unrolled"),
                ("loop-unroll", Kind::Passed, "Peeled") => (3, "peeled"),
                ("loop-unroll", Kind::Passed, _) => (3, "unrolled"),
                ("TTI", ..) if is_unrolled => continue,
                ("loop-unroll" | "TTI", ..) => (4, "not unrolled"),
                (_, Kind::Failure, _) => (5, "a pragma was not followed"),
                (pass, ..) => (6, pass),
            };
            let details = fates.entry((rank, verdict.to_owned())).or_default();
            let place = remark.place.as_ref().filter(|_| !remark.is_at_loop());
            details.extend(detail(remark).map(|it| (it, place)).filter(|it| !details.contains(it)));
        }
        fates.into_iter().map(|((_, verdict), details)| Fate { verdict, details }).collect()
    }

    /// Whether it is worth a place beside the code. Most loops hold a call, and are not unrolled for that.
    pub fn is_notable(&self) -> bool {
        self.verdict != "not unrolled"
    }

    /// The verdict, with the first clause of the reason for a refusal.
    pub fn in_brief(&self) -> String {
        let reason = self.details.first().filter(|_| self.verdict.starts_with("not "));
        let clause = reason.and_then(|(words, _)| words.split("; ").next()?.split(". ").next());
        clause.map_or_else(|| self.verdict.clone(), |clause| format!("{}: {clause}", self.verdict))
    }

    /// With the places of its details, unless that is `start`, where the loop starts.
    pub fn describe(&self, start: Option<&Place>) -> String {
        let detail = |(words, place): &(String, Option<&Place>)| match (place, start) {
            (Some(place), Some(start)) if place.spot() == start.spot() => words.clone(),
            (Some(place), Some(start)) if place.spot().0 == start.spot().0 => {
                format!("{words} (at {}:{})", place.line, place.column)
            }
            (Some(place), _) => format!("{words} (at {place})"),
            (None, _) => words.clone(),
        };
        match self.details.iter().map(detail).collect::<Vec<_>>().join(", and ") {
            details if details.is_empty() => self.verdict.clone(),
            details if details.starts_with("by ") || details.starts_with("with ") => {
                format!("{} {details}", self.verdict)
            }
            details => format!("{}: {details}", self.verdict),
        }
    }
}

/// A message without the words that its verdict has already.
fn detail(remark: &Remark) -> Option<String> {
    const VERDICTS: [&str; 7] = [
        "loop not vectorized: ",
        "vectorized loop ",
        "interleaved loop ",
        "completely unrolled loop ",
        "unrolled loop ",
        "peeled loop ",
        "advising against unrolling the loop because ",
    ];
    if remark.kind == Kind::Failure {
        return remark.message.split(':').next().map(str::to_owned);
    }
    let rest = VERDICTS.iter().find_map(|it| remark.message.trim_start().strip_prefix(it)).unwrap_or(&remark.message);
    let rest = rest.strip_prefix('(').and_then(|it| it.strip_suffix(')')).unwrap_or(rest);
    (&*remark.name != "MissedDetails")
        .then(|| rest.lines().map(|line| line.trim_end_matches('.')).collect::<Vec<_>>().join(". "))
}
