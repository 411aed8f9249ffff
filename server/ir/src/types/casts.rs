//! Which cast goes from one type to another, as LLVM's `CastInst::castIsValid` has it.

use cyclens_syntax::llvm::{Type, TypeKind, WrittenType};
use cyclens_syntax::{Opcode, Span};

use super::checker::{Checked, Checker};

impl Checker<'_> {
    /// `keyword` is where the opcode is written.
    #[inline]
    pub fn cast(&self, opcode: Opcode, keyword: Span, from: WrittenType, to: WrittenType) -> Checked {
        let (source, target) = (self.resolved(from), self.resolved(to));
        let is_unclear = |ty: Type| matches!(ty.kind(), TypeKind::Unknown | TypeKind::Target);
        if is_valid(opcode, source, target) || is_unclear(source) || is_unclear(target) {
            return Ok(());
        }
        let (from_shown, to_shown) = (self.part(from).shown(), self.part(to).shown());
        let reason = match opcode {
            Opcode::BitCast => "it keeps the size, and a pointer stays a pointer in its address space",
            _ if source.lanes() != target.lanes() => "it keeps the number of elements",
            Opcode::Trunc => "it goes from an integer to a narrower one",
            Opcode::ZExt | Opcode::SExt => "it goes from an integer to a wider one",
            Opcode::FpTrunc => "it goes from a floating-point type to a narrower one",
            Opcode::FpExt => "it goes from a floating-point type to a wider one",
            Opcode::FpToUi | Opcode::FpToSi => "it goes from a floating-point type to an integer",
            Opcode::UiToFp | Opcode::SiToFp => "it goes from an integer to a floating-point type",
            Opcode::IntToPtr => "it goes from an integer to a pointer",
            Opcode::AddrSpaceCast => "it goes from a pointer to one in another address space",
            _ => "it goes from a pointer to an integer",
        };
        let message = format!("`{}` cannot turn {from_shown} into {to_shown}: {reason}.", &self.tree[keyword]);
        let casts = Opcode::INSTRUCTIONS.iter().filter(|&&(cast, _)| cast.is_cast() && cast != Opcode::PtrToAddr);
        let fitting = casts.filter(|&&(cast, _)| is_valid(cast, source, target));
        let mismatch = fitting.fold(self.mismatch(keyword, message), |it, (_, word)| it.or_write(keyword, *word));
        Err(match target.with_lanes(source.lanes()).spelling().filter(|_| source.lanes() != target.lanes()) {
            Some(spelling) => mismatch.or_write(to.span, spelling),
            None => mismatch,
        }
        .into())
    }
}

fn is_valid(opcode: Opcode, from: Type, to: Type) -> bool {
    use TypeKind::{Float, Integer, Pointer};
    let goes = |source, target| (from.kind(), to.kind()) == (source, target) && from.lanes() == to.lanes();
    match opcode {
        Opcode::Trunc => goes(Integer, Integer) && from.width() > to.width(),
        Opcode::ZExt | Opcode::SExt => goes(Integer, Integer) && from.width() < to.width(),
        Opcode::FpTrunc => goes(Float, Float) && from.width() > to.width(),
        Opcode::FpExt => goes(Float, Float) && from.width() < to.width(),
        Opcode::FpToUi | Opcode::FpToSi => goes(Float, Integer),
        Opcode::UiToFp | Opcode::SiToFp => goes(Integer, Float),
        Opcode::PtrToInt | Opcode::PtrToAddr => goes(Pointer, Integer),
        Opcode::IntToPtr => goes(Integer, Pointer),
        Opcode::AddrSpaceCast => goes(Pointer, Pointer) && from.address_space() != to.address_space(),
        _ => {
            let size = |ty: Type| {
                let (count, is_scalable) = ty.lanes().map_or((1, false), |lanes| (lanes.count, lanes.is_scalable));
                (u64::from(count) * u64::from(ty.width().unwrap_or(1)), is_scalable, ty.address_space())
            };
            [from, to].iter().all(|ty| matches!(ty.kind(), Integer | Float | Pointer)) && size(from) == size(to)
        }
    }
}
