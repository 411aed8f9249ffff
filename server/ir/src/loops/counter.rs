//! An integer that changes by a constant each time round, and when a comparison of it first fails.

/// `start`, `start + step`, and so on, modulo 2 to the power of `width`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Counter {
    pub start: i128,
    pub step: i128,
    pub width: u32,
}

/// How the counter stands to its bound for as long as the loop goes on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Relation {
    pub when_less: bool,
    pub when_equal: bool,
    pub when_greater: bool,
    pub is_signed: bool,
}

impl Relation {
    /// That of a predicate of `icmp`.
    pub fn named(predicate: &str) -> Option<Relation> {
        let [when_less, when_equal, when_greater] = match predicate.trim_start_matches(['s', 'u']) {
            "eq" => [false, true, false],
            "ne" => [true, false, true],
            "lt" => [true, false, false],
            "le" => [true, true, false],
            "gt" => [false, false, true],
            "ge" => [false, true, true],
            _ => return None,
        };
        Some(Relation { when_less, when_equal, when_greater, is_signed: predicate.starts_with('s') })
    }

    pub fn negated(self) -> Relation {
        Relation { when_less: !self.when_less, when_equal: !self.when_equal, when_greater: !self.when_greater, ..self }
    }

    pub fn swapped(self) -> Relation {
        Relation { when_less: self.when_greater, when_greater: self.when_less, ..self }
    }

    fn holds(self, value: i128, bound: i128) -> bool {
        [self.when_less, self.when_equal, self.when_greater][(value.cmp(&bound) as i8 + 1) as usize]
    }
}

impl Counter {
    /// So that no sum of two of its values overflows.
    const WIDEST: u32 = 120;

    /// How many tests pass before the first that fails. None if the counter would wrap before then.
    pub fn passes(self, relation: Relation, bound: i128) -> Option<u128> {
        if !(1..=Self::WIDEST).contains(&self.width) {
            return None;
        }
        let count = |is_signed| self.passes_within_range(Relation { is_signed, ..relation }, bound);
        let is_equality = relation.when_less == relation.when_greater;
        count(relation.is_signed).or_else(|| is_equality.then(|| count(!relation.is_signed))?)
    }

    fn passes_within_range(self, relation: Relation, bound: i128) -> Option<u128> {
        let fitted = |value| self.wrapped(value, relation.is_signed);
        let (start, bound, step) = (fitted(self.start), fitted(bound), self.wrapped(self.step, true));
        if !relation.holds(start, bound) {
            return Some(0);
        }
        // The relation can only change where the counter reaches its bound, or just past there.
        let reaching = (bound - start).checked_div(step).filter(|&steps| steps >= 0)?;
        let fails = |&steps: &i128| !relation.holds(start + steps * step, bound);
        let steps = [reaching, reaching + 1].into_iter().find(fails)?;
        (fitted(start + steps * step) == start + steps * step).then_some(steps as u128)
    }

    fn wrapped(self, value: i128, is_signed: bool) -> i128 {
        let unused = 128 - self.width;
        if is_signed { value << unused >> unused } else { ((value as u128) << unused >> unused) as i128 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_count_is_that_of_running_the_loop() {
        let mut answered = 0;
        for predicate in ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"] {
            let relation = Relation::named(predicate).unwrap();
            for (start, step, bound) in (0..4096).map(|all| (all % 16, all / 16 % 16, all / 256)) {
                let counter = Counter { start, step, width: 4 };
                let Some(passes) = counter.passes(relation, bound) else { continue };
                let fitted = |value| counter.wrapped(value, relation.is_signed);
                let run = (0..17).position(|turn| !relation.holds(fitted(start + turn * step), fitted(bound)));
                assert_eq!(run, Some(passes as usize), "{counter:?} {predicate} {bound}");
                answered += usize::from(passes > 1);
            }
        }
        assert!(answered > 2000, "{answered}");
    }

    #[test]
    fn a_counter_that_wraps_has_no_count() {
        let passes = |start, step, predicate, bound| {
            Counter { start, step, width: 8 }.passes(Relation::named(predicate).unwrap(), bound)
        };
        assert_eq!([passes(0, 3, "slt", 126), passes(0, 3, "slt", 127)], [Some(42), None]);
        assert_eq!(
            [passes(-4, 2, "ne", 4), passes(100, 2, "ne", 200), passes(0, 3, "ne", 10)],
            [Some(4), Some(50), None]
        );
        assert_eq!([passes(0, 1, "ule", 255), passes(0, 0, "ne", 1), passes(5, -1, "ult", 9)], [None; 3]);
    }
}
