//! Pairs the passes that ran on a function in one log with those in another.

use std::ops::Range;

use cyclens_syntax::Moment;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::pipeline::recorder::Timeline;

/// The runs from `first_run` on, up to the first that is one of `changes`. None stands for a run that a log lacks.
pub(super) fn aligned_runs(
    timelines: [&Timeline; 2],
    first_run: [usize; 2],
    changes: [Option<usize>; 2],
) -> Vec<[Option<usize>; 2]> {
    const LOOKAHEAD: usize = 64;
    const MOST_RUNS: usize = 4096;
    let length = (0..2).filter_map(|log| Some(changes[log]? - first_run[log])).min().unwrap_or(0);
    // A function with very many loops has as many runs between two full prints.
    let start = |log: usize| (first_run[log] + length.saturating_sub(MOST_RUNS)).min(timelines[log].runs.len());
    let [first, second] = [0, 1].map(|log| {
        let runs = timelines[log].runs[start(log)..].iter().take(2 * length.min(MOST_RUNS) + LOOKAHEAD);
        runs.map(|run| (&*run.dump.pass, run.dump.moment == Moment::Before)).collect::<Vec<_>>()
    });
    let mut pairs = Vec::new();
    for op in capture_diff_slices(Algorithm::Myers, &first, &second) {
        let runs = |log: usize, range: Range<usize>| range.map(move |index| Some(start(log) + index));
        let (tag, old, new) = op.as_tag_tuple();
        if tag == DiffTag::Equal {
            pairs.extend(runs(0, old).zip(runs(1, new)).map(<[_; 2]>::from));
        } else {
            pairs.extend(runs(0, old).map(|run| [run, None]).chain(runs(1, new).map(|run| [None, run])));
        }
    }
    let shows_change = |pair: &[Option<usize>; 2]| (0..2).any(|log| pair[log].is_some() && pair[log] == changes[log]);
    pairs.truncate(pairs.iter().position(shows_change).map_or(pairs.len(), |last| last + 1));
    pairs
}
