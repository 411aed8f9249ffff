//! A set of things that may each be cut from a text, and the edits that cut some of them.

use std::ops::Range;

#[derive(Clone, Debug)]
pub struct Edit {
    pub range: Range<usize>,
    pub text: String,
}

type Editor<'a> = Box<dyn Fn(&[bool]) -> Vec<Edit> + 'a>;

pub struct Cuts<'a> {
    pub count: usize,
    /// Given which of them are chosen.
    pub edits: Editor<'a>,
}

impl<'a> Cuts<'a> {
    pub fn new(count: usize, edits: impl Fn(&[bool]) -> Vec<Edit> + 'a) -> Cuts<'a> {
        Cuts { count, edits: Box::new(edits) }
    }

    /// Cuts that need nothing of each other.
    pub fn independent(cuts: Vec<Vec<Edit>>) -> Cuts<'a> {
        Cuts::new(cuts.len(), move |chosen| picked(&cuts, chosen).flatten().cloned().collect())
    }
}

pub fn picked<'a, T>(all: &'a [T], chosen: &'a [bool]) -> impl Iterator<Item = &'a T> {
    all.iter().zip(chosen).filter(|(_, is_chosen)| **is_chosen).map(|(it, _)| it)
}

impl Edit {
    pub fn delete(range: Range<usize>) -> Edit {
        Edit { range, text: String::new() }
    }
}

/// An edit that starts inside an earlier one is dropped. Every line break stays.
pub fn apply(text: &str, mut edits: Vec<Edit>) -> String {
    edits.sort_by_key(|edit| (edit.range.start, std::cmp::Reverse(edit.range.end)));
    let (mut out, mut done) = (String::new(), 0);
    for edit in edits {
        if edit.range.start >= done && edit.range.start <= edit.range.end {
            out += &text[done..edit.range.start];
            out.extend(edit.text.split(['\n', '\r']).flat_map(|part| [" ", part]).skip(1));
            out.extend(text[edit.range.clone()].matches('\n'));
            done = edit.range.end;
        }
    }
    out + &text[done..]
}
