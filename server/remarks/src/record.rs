//! All the remarks on loops from one compilation, indexed by place and by function.

use std::sync::Arc;

use crate::remark::{Place, Remark, Spot};

#[derive(Default)]
pub struct Record {
    /// In the order of the compiler, each once.
    pub remarks: Vec<Remark>,
    /// How many there were on other things.
    pub others: usize,
    /// How many entries could not be read.
    pub unreadable: usize,
    /// For each remark, whether its function was inlined somewhere afterwards.
    pub(crate) precedes_inlining: Vec<bool>,
    /// Each remark under its place and under that of its loop, sorted by that and then by its function.
    by_place: Vec<(Place, Option<Arc<str>>, usize)>,
    /// By a remark's function, or else by that of the next dump.
    by_function: Vec<(Arc<str>, usize)>,
}

impl Record {
    pub(crate) fn index(&mut self) {
        for (index, remark) in self.remarks.iter().enumerate() {
            let places = [&remark.place, &remark.next_loop].into_iter().flatten();
            self.by_place.extend(places.map(|place| (place.clone(), remark.function.clone(), index)));
            self.by_function
                .extend(remark.function.as_ref().or(remark.next_dump.as_ref()).map(|it| (it.clone(), index)));
        }
        self.by_place.sort_by(|a, b| (a.0.spot(), &a.1).cmp(&(b.0.spot(), &b.1)));
        self.by_function.sort();
    }

    /// The indices of those at a place, from any function.
    pub(crate) fn anywhere_at(&self, spot: Spot) -> impl Iterator<Item = usize> + use<'_> {
        let first = self.by_place.partition_point(|row| row.0.spot() < spot);
        let count = self.by_place[first..].partition_point(|row| row.0.spot() == spot);
        self.by_place[first..first + count].iter().map(|row| row.2)
    }

    /// The indices of those at a place that name a function, or with None of those that name none.
    pub(crate) fn at(&self, spot: Spot, function: Option<&str>) -> impl Iterator<Item = usize> + Clone + use<'_> {
        let first = self.by_place.partition_point(|row| (row.0.spot(), row.1.as_deref()) < (spot, function));
        let count = self.by_place[first..].partition_point(|row| (row.0.spot(), row.1.as_deref()) == (spot, function));
        self.by_place[first..first + count].iter().map(|row| row.2)
    }

    /// As in a log.
    pub(crate) fn names_no_function(&self) -> bool {
        self.remarks.first().is_some_and(|remark| remark.function.is_none())
    }

    pub(crate) fn of_function(&self, name: &str) -> impl Iterator<Item = usize> + Clone + use<'_> {
        let rows = &self.by_function[self.by_function.partition_point(|row| *row.0 < *name)..];
        rows[..rows.partition_point(|row| *row.0 == *name)].iter().map(|row| row.1)
    }
}
