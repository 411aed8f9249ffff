//! The lines of a dump of `-print-changed=diff`: a section for each function, with all the blocks of both its sides.

use std::hash::{BuildHasher, Hasher};

use cyclens_syntax::{DIFFERENCE_HEADING, line_end, next_line};
use foldhash::quality::FixedState;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Before,
    After,
}

pub(super) struct Line<'a> {
    /// None if it is on both.
    side: Option<Side>,
    /// Without its mark and its colour.
    pub text: &'a str,
    /// Of `text` in the dump.
    pub offset: usize,
}

/// One function, which has no header and no name here.
#[derive(Default)]
pub(super) struct Section<'a>(Vec<Line<'a>>);

impl<'a> Section<'a> {
    /// From the first that is not blank.
    pub fn lines(&self, side: Side) -> impl Iterator<Item = &Line<'a>> + Clone {
        let own = self.0.iter().filter(move |line| line.side.is_none_or(|only| only == side));
        own.skip_while(|line| line.text.trim().is_empty())
    }

    pub fn has(&self, side: Side) -> bool {
        self.lines(side).next().is_some()
    }

    pub fn is_changed(&self) -> bool {
        self.0.iter().any(|line| line.side.is_some())
    }

    /// The inliner leaves such a body in a function that it is about to delete.
    pub fn is_emptied(&self) -> bool {
        self.lines(Side::After).map(|line| line.text.trim()).all(|text| matches!(text, "" | "unreachable"))
    }

    pub fn hash(&self, side: Side) -> u64 {
        hash_of_body(self.lines(side).map(|line| line.text))
    }
}

/// The sections of a dump that starts with its banner, and whether they are those of all the module's functions.
pub(super) fn read(dump: &str) -> (Vec<Section<'_>>, bool) {
    let (mut sections, mut is_module) = (vec![Section::default()], false);
    let banner = dump.len() - dump.trim_start().len();
    let starts = std::iter::successors(Some(next_line(dump, banner)), |&start| Some(next_line(dump, start)));
    for start in starts.take_while(|&start| start < dump.len()) {
        let whole = &dump[start..line_end(dump, start)];
        let marked = ["\x1b[31m", "\x1b[32m"].iter().find_map(|colour| whole.strip_prefix(colour)).unwrap_or(whole);
        let side = match marked.as_bytes().first() {
            Some(b'-') => Some(Side::Before),
            Some(b'+') => Some(Side::After),
            Some(b' ') if !marked.starts_with(" Running pass ") => None,
            None => None,
            _ if marked.starts_with(DIFFERENCE_HEADING) => {
                sections.push(Section::default());
                is_module = true;
                continue;
            }
            // The rest is the compiler's messages.
            _ => break,
        };
        let text = marked.get(1..).unwrap_or("");
        let (offset, text) = (start + whole.len() - text.len(), text.trim_end().trim_end_matches("\x1b[0m"));
        sections.last_mut().into_iter().for_each(|section| section.0.push(Line { side, text, offset }));
    }
    sections.retain(|section| section.has(Side::Before) || section.has(Side::After));
    (sections, is_module)
}

/// Leaves out what differs between two prints of one body: the order of blocks, which a difference keeps only for its
/// side after the pass, blanks, the lists of predecessors, and the numbers of metadata and attribute groups.
pub(super) fn hash_of_body<'a>(lines: impl Iterator<Item = &'a str>) -> u64 {
    let code = lines.map(|line| line.split("; preds").next().unwrap_or(line).trim()).filter(|code| !code.is_empty());
    let hash = |code: &str| {
        let mut state = FixedState::default().build_hasher();
        code.split(['!', '#']).for_each(|piece| state.write(piece.trim_start_matches(char::is_numeric).as_bytes()));
        state.finish()
    };
    code.map(hash).fold(0, u64::wrapping_add)
}
