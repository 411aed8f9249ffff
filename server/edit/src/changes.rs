//! Lists of replacements in one item: putting them in order, applying them and joining two rounds of them.

use cyclens_syntax::Span;

pub type Change = (Span, String);

/// In order, and without the changes to text that another change takes away.
pub fn disjoint(mut changes: Vec<Change>) -> Vec<Change> {
    changes.sort_by_key(|(span, _)| (span.start, !span.is_empty(), std::cmp::Reverse(span.end)));
    let mut done = 0;
    changes.retain_mut(|(span, _)| {
        let is_covered = span.start < done && span.end <= done;
        span.start = span.start.max(done);
        done = done.max(span.end);
        !is_covered
    });
    changes
}

/// What to take from a list so that some of its elements go with their commas.
pub fn with_commas(elements: &[Span], goes: impl Fn(usize) -> bool) -> Vec<Span> {
    let Some(last_kept) = (0..elements.len()).rfind(|&index| !goes(index)) else {
        return elements.iter().copied().reduce(Span::to).into_iter().collect();
    };
    let with_comma = |index: usize| match index < last_kept {
        true => Span { start: elements[index].start, end: elements[index + 1].start },
        false => Span { start: elements[index - 1].end, end: elements[index].end },
    };
    (0..elements.len()).filter(|&index| goes(index)).map(with_comma).collect()
}

/// `text` starts at the offset `base`.
pub fn apply(text: &str, base: u32, changes: &[Change]) -> String {
    let (mut result, mut done) = (String::new(), 0);
    for (span, new) in changes {
        result.extend([&text[done..(span.start - base) as usize], new]);
        done = (span.end - base) as usize;
    }
    result + &text[done..]
}

/// The changes that do the work of `first`, which gave `patched`, and then of `second`. None of them touch.
pub fn compose(first: &[Change], patched: &str, second: Vec<Change>) -> Vec<Change> {
    enum Step {
        Grew(i64),
        Pending(String),
    }
    let mut growth = 0;
    let placed = first.iter().map(|(span, text)| {
        let start = (i64::from(span.start) + growth) as usize;
        let grew = text.len() as i64 - span.range().len() as i64;
        growth += grew;
        (Span::new(start, start + text.len()), Step::Grew(grew))
    });
    let mut steps: Vec<_> = placed.chain(second.into_iter().map(|(span, text)| (span, Step::Pending(text)))).collect();
    steps.sort_by_key(|(span, _)| span.start);
    let (mut composed, mut growth) = (Vec::new(), 0);
    let mut steps = steps.into_iter().peekable();
    while let Some(&(mut run, _)) = steps.peek() {
        let start = (i64::from(run.start) - growth) as usize;
        let mut pending = Vec::new();
        while let Some((span, step)) = steps.next_if(|(span, _)| span.start <= run.end) {
            run.end = run.end.max(span.end);
            match step {
                Step::Grew(grew) => growth += grew,
                Step::Pending(text) => pending.push((span, text)),
            }
        }
        let old = Span::new(start, (i64::from(run.end) - growth) as usize);
        composed.push((old, apply(&patched[run], run.start, &pending)));
    }
    composed
}

#[cfg(test)]
mod tests {
    use super::*;

    fn random_changes(rng: &mut fastrand::Rng, text: &str) -> Vec<Change> {
        let change = |_| {
            let start = rng.usize(..=text.len());
            let end = text.len().min(start + rng.usize(..4));
            (Span::new(start, end), (0..rng.usize(..4)).map(|_| rng.uppercase()).collect())
        };
        disjoint((0..5).map(change).collect())
    }

    #[test]
    fn composed_changes_do_the_work_of_both() {
        let (mut rng, text) = (fastrand::Rng::with_seed(1), "abcdefghijklmnopqrstuvwxyz");
        for _ in 0..2000 {
            let first = random_changes(&mut rng, text);
            let patched = apply(text, 0, &first);
            let second = random_changes(&mut rng, &patched);
            assert_eq!(apply(text, 0, &compose(&first, &patched, second.clone())), apply(&patched, 0, &second));
        }
    }
}
