//! What an item's types tell the rest of its module, and what they need of it.

use cyclens_syntax::llvm::{Type, TypeKind, TypeShape};
use cyclens_syntax::names::Key;

use super::parts::{Environment, Shapes, SpelledType};

#[derive(Clone, Debug, Default)]
pub struct Interface {
    /// If all hold, the check of the item alone was complete.
    pub assumptions: Box<[Assumption]>,
    pub shapes: Shapes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Assumption {
    /// The global with this key has an address of this type, or the intrinsic has this function type.
    Global(Key, Type),
    /// `getelementptr` can take these steps into a named type.
    Path(Type, Steps),
    /// Never holds: nothing can be said without some named type's definition.
    Undecided,
}

/// A few indices: each a field's number, or [`Steps::ELEMENT`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Steps {
    indices: [u16; 7],
    count: u8,
}

impl Steps {
    /// An index that suits an array or a vector, but no struct.
    const ELEMENT: u16 = u16::MAX;

    /// None if they are too many.
    pub(super) fn new(fields: impl Iterator<Item = Option<u64>>) -> Option<Steps> {
        let mut steps = Steps::default();
        for field in fields {
            let index = field.and_then(|field| u16::try_from(field).ok()).unwrap_or(Steps::ELEMENT);
            *steps.indices.get_mut(usize::from(steps.count))? = index;
            steps.count += 1;
        }
        Some(steps)
    }
}

impl Assumption {
    pub fn holds(self, environment: &dyn Environment<'_>) -> bool {
        match self {
            Assumption::Global(key, assumed) => {
                environment.declared_type(key).is_none_or(|found| found == assumed || found.kind() != assumed.kind())
            }
            Assumption::Path(named, Steps { indices, count }) => {
                let mut part = SpelledType::implied(named);
                for &index in &indices[..usize::from(count)] {
                    part = part.body(environment);
                    part = match part.shape().as_deref() {
                        Some(TypeShape::Array { element, .. }) => part.sibling(*element),
                        Some(TypeShape::Struct { fields, .. })
                            if index != Steps::ELEMENT && usize::from(index) < fields.len() =>
                        {
                            part.sibling(fields[usize::from(index)])
                        }
                        _ => return part.id.kind() == TypeKind::Unknown,
                    };
                }
                true
            }
            Assumption::Undecided => false,
        }
    }
}
