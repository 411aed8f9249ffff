//! Puts other values, or constants, wherever some values are used.

use cyclens_edit::Patch;
use cyclens_syntax::{Span, ValueId};
use foldhash::HashMap;

/// An operand as it is written, and the value that it names.
#[derive(Clone, Copy)]
pub struct Source {
    pub span: Span,
    pub value: Option<ValueId>,
}

#[derive(Default)]
pub struct Forwarding(HashMap<ValueId, Source>);

impl Forwarding {
    /// False if the value has a source already, or would be its own.
    pub fn add(&mut self, value: ValueId, source: Source) -> bool {
        let source = self.end_of(source);
        let is_new = source.value != Some(value) && !self.0.contains_key(&value);
        is_new && self.0.insert(value, source).is_none()
    }

    pub fn write(mut self, patch: &mut Patch) {
        let tree = patch.tree;
        for name in tree.names.iter().filter(|name| !name.is_definition()) {
            if let Some(&source) = name.value().and_then(|value| self.0.get(&value)) {
                patch.replace(name.span, &tree[self.end_of(source).span]);
            }
        }
    }

    /// Follows a chain of sources, and shortens it for the next time.
    fn end_of(&mut self, start: Source) -> Source {
        let (mut end, mut passed) = (start, Vec::new());
        while let Some((&value, &next)) = end.value.and_then(|value| self.0.get_key_value(&value)) {
            passed.push(value);
            end = next;
        }
        self.0.extend(passed.into_iter().map(|value| (value, end)));
        end
    }
}
