//! A place in the user's source, with the calls that it was inlined through.

use std::fmt;
use std::sync::Arc;

/// A chain of inlined calls can be a cycle, so it is cut here.
pub(super) const MOST_FRAMES: usize = 64;

#[derive(Clone, Debug, PartialEq)]
pub struct SourceFrame {
    /// As the IR spells it.
    pub path: Arc<str>,
    /// What a relative path starts from, where the IR says.
    pub directory: Option<Arc<str>>,
    pub line: u32,
    pub column: Option<u32>,
    pub function: Option<Arc<str>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SourceLocation {
    /// Innermost first, and never empty. None has line 0.
    frames: Vec<SourceFrame>,
    /// False if the innermost frame had no line, so that only a call is left.
    pub(super) is_exact: bool,
}

impl SourceLocation {
    pub(super) fn new(mut frames: Vec<SourceFrame>) -> Option<SourceLocation> {
        let is_exact = frames.first()?.line > 0;
        frames.retain(|frame| frame.line > 0);
        (!frames.is_empty()).then_some(SourceLocation { frames, is_exact })
    }

    pub fn place(&self) -> &SourceFrame {
        &self.frames[0]
    }

    /// The place, then each call that it was inlined at.
    pub fn frames(&self) -> &[SourceFrame] {
        &self.frames
    }

    /// 1 for code that was not inlined.
    pub fn depth(&self) -> usize {
        self.frames.len()
    }

    /// The depth of the innermost function that both are in.
    pub(super) fn shared_depth(&self, other: &SourceLocation) -> usize {
        let calls = self.frames[1..].iter().rev().zip(other.frames[1..].iter().rev());
        1 + calls.take_while(|(own, other)| own == other).count()
    }

    pub(super) fn seen_from(mut self, depth: Option<usize>) -> SourceLocation {
        self.frames.drain(..depth.map_or(0, |depth| self.frames.len().saturating_sub(depth.max(1))));
        self
    }
}

impl SourceFrame {
    /// `walk.c:12`, with no folders.
    pub fn short(&self) -> String {
        let name = self.path.rsplit(['/', '\\']).next().unwrap_or_default();
        format!("{}:{}", cyclens_ir::wording::shortened(name), self.line)
    }
}

/// `src/walk.c:12:3`.
impl fmt::Display for SourceFrame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const LONGEST_PATH: usize = 400;
        let path = &self.path[self.path.ceil_char_boundary(self.path.len().saturating_sub(LONGEST_PATH))..];
        write!(f, "{path}:{}", self.line)?;
        self.column.map_or(Ok(()), |column| write!(f, ":{column}"))
    }
}

/// `a.h:4:9 in inner, inlined at a.c:20:5 in main`, with the middle of a long chain left out.
impl fmt::Display for SourceLocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const INNER: usize = 2;
        let hidden = self.depth().saturating_sub(INNER + 1);
        for (index, frame) in
            self.frames.iter().enumerate().filter(|(index, _)| !(INNER..INNER + hidden).contains(index))
        {
            match index {
                0 => write!(f, "{frame}")?,
                _ if index > INNER => write!(f, ", inlined through {hidden} more at {frame}")?,
                _ => write!(f, ", inlined at {frame}")?,
            }
            frame.function.iter().try_for_each(|name| write!(f, " in {}", cyclens_ir::wording::shortened(name)))?;
        }
        Ok(())
    }
}
