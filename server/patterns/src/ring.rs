//! What the search finds.

use std::sync::Arc;

/// From the most certain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// The greedy driver goes round for ever on the example, and no C++ stands in the way.
    Loops,
    /// It goes round unless one of the ring's doubts comes true.
    MayLoop,
    /// Only a constraint in C++ ends it.
    Guarded,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        ["loops", "may-loop", "guarded"][self as usize]
    }
}

/// Why the real driver might stop where the simulated one did not.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    /// A constraint was presumed to hold on the example.
    Constraint(Arc<str>),
    /// C++ was presumed to return the op that it is given.
    NativeCall(Arc<str>),
    /// This op has a folder.
    Folder(Arc<str>),
    /// This pattern takes one of the ops if its C++ agrees.
    Rival(usize),
    /// This pattern takes one of the ops if it is registered first.
    Tie(usize),
    /// The definition of this op is missing, or part of it.
    ObscureOp(Arc<str>),
    /// The C++ that includes the patterns also runs a dialect conversion.
    Driver,
    /// The C++ that includes the patterns adds them by name, and not this one.
    Unregistered(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Link {
    pub pattern: usize,
    /// The term of the op that it creates for a later pattern of the ring.
    pub(crate) creates: Option<usize>,
}

/// Patterns that keep each other going.
#[derive(Clone, Debug, PartialEq)]
pub struct Ring {
    /// In the order in which they fire, from the first in the text.
    pub links: Vec<Link>,
    pub verdict: Verdict,
    pub doubts: Vec<Doubt>,
    /// The constraints that end a guarded ring.
    pub guards: Vec<Arc<str>>,
    /// A function in generic form on which the ring starts.
    pub example: Arc<str>,
}

impl Ring {
    pub fn patterns(&self) -> impl Iterator<Item = usize> + Clone {
        self.links.iter().map(|link| link.pattern)
    }

    pub fn has(&self, pattern: usize) -> bool {
        self.patterns().any(|own| own == pattern)
    }

    pub(crate) fn doubt(&mut self, doubt: Doubt) {
        self.verdict = self.verdict.max(Verdict::MayLoop);
        self.doubts.push(doubt);
    }

    /// Gives the patterns other numbers, and begins with the lowest.
    pub(crate) fn renumber(&mut self, number: impl Fn(usize) -> usize) {
        self.links.iter_mut().for_each(|link| link.pattern = number(link.pattern));
        for doubt in &mut self.doubts {
            if let Doubt::Rival(pattern) | Doubt::Tie(pattern) | Doubt::Unregistered(pattern) = doubt {
                *pattern = number(*pattern);
            }
        }
        self.doubts.sort();
        let first = (0..self.links.len()).min_by_key(|&index| self.links[index].pattern);
        self.links.rotate_left(first.unwrap_or(0));
    }
}
