//! Reads all the items of a text in parallel.

use cyclens_syntax::{Language, guess_item_start};
use rayon::prelude::*;

/// `read` takes the offset of an item, and gives its length with whatever is to be kept of it.
///
/// Shards are read from guessed boundaries at once. Where a guess was wrong, as inside an unknown op that holds
/// functions, the shard before it runs past it, and the items read from there are dropped.
pub fn read_items<T: Send, E: Send>(
    text: &str,
    language: Language,
    read: impl Fn(usize) -> Result<(usize, T), E> + Sync,
) -> Result<Vec<T>, E> {
    const SMALLEST_SHARD: usize = 1 << 18;
    let shard_size = SMALLEST_SHARD.max(text.len() / (32 * rayon::current_num_threads()));
    let guess = |shard: usize| {
        let [from, to] = [shard, shard + 1].map(|shard| text.ceil_char_boundary(shard * shard_size));
        Some(guess_item_start(&text[..to], from, language)).filter(|&start| start < to)
    };
    let mut guesses = vec![0];
    if text.len() > shard_size {
        guesses.par_extend((1..text.len().div_ceil(shard_size)).into_par_iter().filter_map(guess));
    }
    guesses.push(text.len());
    let read_shard = |bounds: &[usize]| {
        let (mut items, mut start) = (Vec::new(), bounds[0]);
        while start < bounds[1] {
            start += items.push_mut((start, read(start)?)).1.0;
        }
        Ok(items)
    };
    let shards: Vec<Vec<_>> = match guesses.len() {
        ..=2 => guesses.windows(2).map(read_shard).collect::<Result<_, _>>()?,
        _ => guesses.par_windows(2).with_max_len(1).map(read_shard).collect::<Result<_, _>>()?,
    };
    let mut guessed = shards.into_iter().flatten().peekable();
    let (mut items, mut position) = (Vec::new(), 0);
    while position < text.len() {
        while guessed.next_if(|(start, _)| *start < position).is_some() {}
        let (length, item) = match guessed.next_if(|(start, _)| *start == position) {
            Some((_, item)) => item,
            None => read(position)?,
        };
        position += length;
        items.push(item);
    }
    Ok(items)
}
