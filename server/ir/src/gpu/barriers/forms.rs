//! An integer as a multiple of one divergent value plus a uniform one.

use super::offsets::{LARGEST, Offset};
use crate::gpu::dependences::Subject;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Base {
    /// A thread's id along an axis of the scope.
    Id(u8),
    /// A number for each thread that is made of ids and counts from 0, such as `y * 16 + x`.
    Index(Subject),
    Opaque(Subject),
}

/// `factor * base + offset`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Form {
    /// None if it is uniform. The factor is not 0.
    pub varying: Option<(Base, i128)>,
    pub offset: Offset,
}

impl Form {
    pub const UNIFORM: Form = Form::uniform(Offset::ANY);

    pub const fn uniform(offset: Offset) -> Form {
        Form { varying: None, offset }
    }

    pub fn of(base: Base) -> Form {
        Form { varying: Some((base, 1)), offset: Offset::ZERO }
    }

    pub fn shared(self) -> Option<Offset> {
        self.varying.is_none().then_some(self.offset)
    }

    pub fn scaled(self, by: i128) -> Option<Form> {
        let varying = self.varying.map(|(base, factor)| (base, factor * by)).filter(|_| by != 0);
        let fits = varying.is_none_or(|(_, factor)| factor.unsigned_abs() <= LARGEST);
        fits.then(|| Form { varying, offset: self.offset.times(Offset::number(by)) })
    }

    pub fn plus(self, other: Form, sum: Subject) -> Option<Form> {
        let varying = match (self.varying, other.varying) {
            (None, only) | (only, None) => only,
            (Some((a, factor)), Some((b, more))) if a == b => Some((a, factor + more)).filter(|it| it.1 != 0),
            _ => Some((Base::Index(sum), self.index_step()?.min(other.index_step()?))),
        };
        Form { varying, offset: self.offset.plus(other.offset) }.scaled(1)
    }

    pub fn or(self, other: Form) -> Option<Form> {
        (self.varying == other.varying).then(|| Form { offset: self.offset.or(other.offset), ..self })
    }

    /// Its factor, if it grows with a thread's id.
    pub fn index_step(self) -> Option<i128> {
        self.varying.filter(|&(base, factor)| factor > 0 && !matches!(base, Base::Opaque(_))).map(|(_, factor)| factor)
    }
}
