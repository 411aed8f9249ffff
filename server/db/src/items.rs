//! The sequence of a snapshot's items, in shared pages, so that a new version copies one page and not the file.

use std::ops::Range;
use std::sync::Arc;

use crate::item::Item;

const PAGE: usize = 64;

#[derive(Clone, Default)]
pub(crate) struct Items {
    pages: Vec<PlacedPage>,
}

#[derive(Clone)]
struct PlacedPage {
    first: usize,
    start: usize,
    page: Arc<Page>,
}

struct Page {
    /// Each item with its offset in the page.
    items: Vec<(usize, Arc<Item>)>,
    length: usize,
    /// The farthest horizon of its items, from the start of the page.
    horizon: usize,
    /// The indices of the items that have findings of their own.
    with_findings: Vec<usize>,
}

/// An item with its index and its offset in the text.
pub(crate) type Placed<'a> = (usize, usize, &'a Arc<Item>);

/// Items that take the place of a range of old ones.
pub(crate) struct Splice {
    pub old: Range<usize>,
    pub new: Vec<Arc<Item>>,
}

impl Page {
    fn new(items: impl ExactSizeIterator<Item = Arc<Item>>) -> Page {
        let mut page =
            Page { items: Vec::with_capacity(items.len()), length: 0, horizon: 0, with_findings: Vec::new() };
        for (index, item) in items.enumerate() {
            let start = page.length;
            page.horizon = page.horizon.max(start + item.horizon);
            page.length += item.text.len();
            page.with_findings.extend((!item.findings.is_empty()).then_some(index));
            page.items.push((start, item));
        }
        page
    }
}

impl PlacedPage {
    fn get(&self, index: usize) -> Placed<'_> {
        let (offset, item) = &self.page.items[index];
        (self.first + index, self.start + offset, item)
    }
}

impl Items {
    pub fn len(&self) -> usize {
        self.pages.last().map_or(0, |last| last.first + last.page.items.len())
    }

    pub fn text_len(&self) -> usize {
        self.pages.last().map_or(0, |last| last.start + last.page.length)
    }

    fn page_of(&self, index: usize) -> usize {
        self.pages.partition_point(|page| page.first <= index).saturating_sub(1)
    }

    pub fn get(&self, index: usize) -> Placed<'_> {
        let page = &self.pages[self.page_of(index)];
        page.get(index - page.first)
    }

    pub fn range(&self, range: Range<usize>) -> impl Iterator<Item = Placed<'_>> + Clone {
        let pages = self.pages[self.page_of(range.start)..].iter().take_while(move |page| page.first < range.end);
        pages.flat_map(move |page| {
            let indices = range.start.saturating_sub(page.first)..page.page.items.len().min(range.end - page.first);
            indices.map(|index| page.get(index))
        })
    }

    /// The last item that starts at or before an offset.
    pub fn at(&self, offset: usize) -> Option<Placed<'_>> {
        let page = &self.pages[self.pages.partition_point(|page| page.start <= offset).checked_sub(1)?];
        Some(page.get(page.page.items.partition_point(|(start, _)| page.start + start <= offset) - 1))
    }

    /// The first item whose reading looked at an offset, or past it.
    pub fn first_reaching(&self, offset: usize) -> Option<Placed<'_>> {
        let page = self.pages.iter().find(|page| page.start + page.page.horizon > offset)?;
        (0..page.page.items.len()).map(|index| page.get(index)).find(|(_, start, item)| start + item.horizon > offset)
    }

    pub fn with_findings(&self) -> impl Iterator<Item = Placed<'_>> {
        self.pages.iter().flat_map(|page| page.page.with_findings.iter().map(|&index| page.get(index)))
    }

    pub fn splice(&mut self, splice: &Splice) {
        let Splice { old, new } = splice;
        let pages =
            self.page_of(old.start)..self.pages.len().min(self.page_of(old.end.saturating_sub(1).max(old.start)) + 1);
        let first = self.pages.get(pages.start).map_or(0, |page| page.first);
        let kept = self.pages[pages.clone()].iter().flat_map(|page| &page.page.items);
        let mut items: Vec<Arc<Item>> = kept.map(|(_, item)| item.clone()).collect();
        items.splice(old.start - first..old.end - first, new.iter().cloned());
        // A page splits only at twice its size, so that typing at a full page's edge leaves no crumbs.
        let size = if items.len() < 2 * PAGE { 2 * PAGE } else { PAGE };
        let (count, mut items) = (items.len().div_ceil(size), items.into_iter());
        let fresh = (0..count).map(|_| Arc::new(Page::new(items.by_ref().take(size))));
        let fresh = fresh.map(|page| PlacedPage { first: 0, start: 0, page });
        self.pages.splice(pages, fresh);
        let (mut first, mut start) = (0, 0);
        for placed in &mut self.pages {
            (placed.first, placed.start) = (first, start);
            first += placed.page.items.len();
            start += placed.page.length;
        }
    }
}
