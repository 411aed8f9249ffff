//! Filters a table with no branch for each row. The kinds of names and of ops follow no pattern, so a plain filter
//! spends most of its time on mispredictions.

/// The rows that pass a test, with their indices. The test should have no branch either: `&` and `|`, not `&&`.
#[inline(always)]
pub fn sieve<Row>(rows: &[Row], test: impl Fn(&Row) -> bool) -> impl Iterator<Item = (usize, &Row)> {
    const BATCH: usize = u64::BITS as usize;
    let (mut batch_end, mut passed) = (0, 0u64);
    std::iter::from_fn(move || {
        while passed == 0 {
            let batch = rows.get(batch_end..)?.iter().take(BATCH);
            passed = batch.rev().fold(0, |bits, row| bits << 1 | u64::from(test(row)));
            batch_end += BATCH;
        }
        let index = batch_end - BATCH + passed.trailing_zeros() as usize;
        passed &= passed - 1;
        Some((index, &rows[index]))
    })
}

#[test]
fn it_gives_what_a_filter_does() {
    let mut random = fastrand::Rng::with_seed(1);
    for (length, bound) in
        [0, 1, 63, 64, 65, 128, 500].into_iter().flat_map(|it| [0, 2, 128, 256].map(|bound| (it, bound)))
    {
        let rows: Vec<u16> = (0..length).map(|_| random.u16(..256)).collect();
        assert!(sieve(&rows, |&row| row < bound).eq(rows.iter().enumerate().filter(|(_, row)| **row < bound)));
    }
}
