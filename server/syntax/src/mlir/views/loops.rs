//! The bounds of `scf.for` and `affine.for`.

use super::literals::Literal;
use super::operands::value_at;
use super::operation::Operation;
use crate::lexer::TokenKind;
use crate::model::ValueId;
use crate::phrase::Phrase;

/// The loop counts from `lower` by `step` while it is below `upper`.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub lower: Bound,
    pub upper: Bound,
    pub step: Bound,
    pub is_unsigned: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Bound {
    Number(i128),
    Value(ValueId),
}

impl<'a> Operation<'a> {
    /// None for any other op, and where a bound is more than one number or one value.
    pub fn bounds(self) -> Option<Bounds> {
        let is_unsigned = self.head().pieces().word() == "unsigned" || self.attribute("unsignedCmp").is_some();
        let [lower, upper, step] = match (self.name(), self.is_generic()) {
            ("scf.for" | "affine.for", false) => self.custom_bounds()?,
            ("scf.for", true) => {
                let mut operands = self.tree.operands(self.id);
                [operands.next()??, operands.next()??, operands.next()??].map(Bound::Value)
            }
            ("affine.for", true) => {
                let map = |name| self.attribute(name).and_then(constant_map);
                [map("lowerBoundMap")?, map("upperBoundMap")?, number(self.attribute("step")?)?]
            }
            _ => return None,
        };
        Some(Bounds { lower, upper, step, is_unsigned })
    }

    /// `%i = 0 to %n step 2`.
    fn custom_bounds(self) -> Option<[Bound; 3]> {
        let mut pieces = self.head().split_once(TokenKind::Equals)?.1.pieces();
        let mut bound = |keyword: &str| {
            if !keyword.is_empty() && !pieces.eat_word(keyword) {
                return (keyword == "step").then_some(Bound::Number(1));
            }
            let written = pieces.rest();
            pieces.eat_word("-");
            match pieces.next()?.kind {
                TokenKind::Percent => value_at(self.tree, written).map(Bound::Value),
                _ => number(written),
            }
        };
        Some([bound("")?, bound("to")?, bound("step")?])
    }
}

fn number(phrase: Phrase) -> Option<Bound> {
    Some(Bound::Number(Literal::read(phrase)?.bits()? as i128))
}

/// `affine_map<() -> (10)>`.
fn constant_map(map: Phrase) -> Option<Bound> {
    let results = map.pieces().nth(1)?.inside().split_once(TokenKind::Arrow)?.1.pieces().next()?.inside();
    number(results).filter(|_| results.words().filter(|&word| word != "-").count() == 1)
}
