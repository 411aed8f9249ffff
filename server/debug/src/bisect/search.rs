//! Binary search for a good limit next to a bad one, where some limits give no answer.

use std::collections::BTreeSet;

/// How many limits are tried between two that gave no answer, before the whole stretch is taken to give none.
const MOST_GUESSES: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Good,
    Bad,
    /// The compiler failed at this limit, or the test cannot tell.
    Unknown,
}

/// The fault comes in after step `good`, and no later than step `bad`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    pub good: usize,
    pub bad: usize,
}

impl Bounds {
    pub fn is_one_step(self) -> bool {
        self.good + 1 == self.bad
    }

    /// Narrows them as far as the answers allow. On an error they hold what was known by then.
    pub fn narrow<E>(&mut self, mut ask: impl FnMut(usize, Bounds) -> Result<Answer, E>) -> Result<(), E> {
        let (mut unknown, mut guesses) = (BTreeSet::new(), 0);
        loop {
            let inside = unknown.range(self.good..self.bad).copied();
            let known: Vec<usize> = [self.good].into_iter().chain(inside).chain([self.bad]).collect();
            let gaps = || known.windows(2).map(|pair| (pair[1] - pair[0], pair[0])).filter(|&(width, _)| width > 1);
            // A limit next to a bound moves that bound whichever answer it gives.
            let outer = gaps().filter(|&(width, start)| start == self.good || start + width == self.bad).max();
            guesses += usize::from(outer.is_none());
            let Some((width, start)) = outer.or(gaps().max().filter(|_| guesses <= MOST_GUESSES)) else {
                return Ok(());
            };
            let limit = start + width / 2;
            match ask(limit, *self)? {
                Answer::Good => self.good = limit,
                Answer::Bad => self.bad = limit,
                Answer::Unknown => _ = unknown.insert(limit),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The bounds that are found, and how many limits were tried.
    fn search(steps: usize, culprit: usize, is_unknown: impl Fn(usize) -> bool) -> ((usize, usize), usize) {
        let (mut bounds, mut asked) = (Bounds { good: 0, bad: steps }, BTreeSet::new());
        let ask = |limit, _| {
            assert!(asked.insert(limit), "{limit} was tried twice");
            let known = if limit < culprit { Answer::Good } else { Answer::Bad };
            Ok::<_, ()>(if is_unknown(limit) { Answer::Unknown } else { known })
        };
        bounds.narrow(ask).unwrap();
        ((bounds.good, bounds.bad), asked.len())
    }

    #[test]
    fn any_step_is_found_in_a_logarithmic_number_of_runs() {
        for culprit in 1..=1000 {
            let (bounds, runs) = search(1000, culprit, |_| false);
            assert!(bounds == (culprit - 1, culprit) && runs <= 10, "{culprit}: {bounds:?} in {runs}");
        }
    }

    #[test]
    fn a_stretch_with_no_answer_is_gone_round() {
        for culprit in (1..300).chain(701..=1000) {
            let (bounds, runs) = search(1000, culprit, |limit| (300..700).contains(&limit));
            assert!(bounds == (culprit - 1, culprit) && runs <= 24, "{culprit}: {bounds:?} in {runs}");
        }
        assert_eq!(search(1000, 612, |limit| limit % 10 == 0 || limit % 10 == 5).0, (611, 612));
    }

    #[test]
    fn a_step_inside_such_a_stretch_is_not_guessed() {
        let (bounds, runs) = search(1000, 500, |limit| (300..700).contains(&limit));
        assert!(bounds == (299, 700) && runs <= 28, "{bounds:?} in {runs}");
        assert_eq!(search(9, 4, |_| true), ((0, 9), 8));
    }

    #[test]
    fn an_error_keeps_what_was_known() {
        let mut bounds = Bounds { good: 0, bad: 8 };
        assert_eq!(bounds.narrow(|limit, _| if limit == 4 { Ok(Answer::Good) } else { Err("stop") }), Err("stop"));
        assert_eq!(bounds, Bounds { good: 4, bad: 8 });
    }
}
