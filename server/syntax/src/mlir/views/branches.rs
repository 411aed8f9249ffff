//! Where an op branches to, and what it passes there.

use super::literals::Literal;
use super::operands::{TypedValue, name_from};
use super::operation::Operation;
use crate::lexer::TokenKind;
use crate::model::{BlockId, NameId, Role};
use crate::phrase::Phrase;
use crate::text::Span;

#[derive(Clone, Debug)]
pub struct BranchView<'a> {
    /// The operands that go to no successor: a condition, or a switch's flag.
    pub conditions: Vec<TypedValue<'a>>,
    /// In the order of the text, so a switch's default is the first.
    pub destinations: Vec<Destination<'a>>,
}

#[derive(Clone, Debug)]
pub struct Destination<'a> {
    pub name: NameId,
    /// None for a label with no definition.
    pub block: Option<BlockId>,
    /// The name, and in custom form the brackets after it.
    pub span: Span,
    pub arguments: Vec<TypedValue<'a>>,
    /// The value for which a switch goes there. None for its default.
    pub case: Option<Literal<'a>>,
}

impl<'a> Operation<'a> {
    /// None for an op with no successor, and where the text does not tell which value goes where: the lists of
    /// values and of types differ in length, or a generic op does not say how its operands are shared out.
    pub fn branch(self) -> Option<BranchView<'a>> {
        let tree = self.tree;
        let names = tree[self.id].names.iter().filter(|&name| tree[name].role == Role::Successor);
        let bare = |name: NameId| Destination {
            name,
            block: tree[name].block(),
            span: tree[name].span,
            arguments: Vec::new(),
            case: None,
        };
        let destinations: Vec<Destination> = names.map(bare).collect();
        if destinations.is_empty() {
            return None;
        }
        if self.is_generic() { self.generic_branch(destinations) } else { self.custom_branch(destinations) }
    }

    /// The sizes of the groups into which a generic op's operands fall.
    pub fn operand_segments(self) -> Option<Vec<Literal<'a>>> {
        Literal::list(self.attribute("operandSegmentSizes").or_else(|| self.attribute("operand_segment_sizes"))?)
    }

    /// How many operands a generic switch passes for each case.
    pub fn case_segments(self) -> Option<Vec<Literal<'a>>> {
        Literal::list(self.attribute("case_operand_segments")?)
    }

    fn custom_branch(self, mut destinations: Vec<Destination<'a>>) -> Option<BranchView<'a>> {
        let head = self.head();
        for destination in &mut destinations {
            if let Some(brackets) = head.after(destination.span.end).pieces().eat(TokenKind::OpenParen) {
                destination.span = destination.span.to(brackets.span);
                destination.arguments = self.passed(brackets.inside()).filter(|_| brackets.is_closed)?;
            }
        }
        let lists = head.pieces().filter(|piece| piece.kind == TokenKind::OpenSquare);
        for (value, target) in lists.flat_map(|it| it.inside().list()).filter_map(|it| it.split_once(TokenKind::Colon))
        {
            let name = name_from(self.tree, target.span.start);
            if let Ok(index) = destinations.binary_search_by_key(&name, |destination| Some(destination.name)) {
                destinations[index].case = Literal::read(value);
            }
        }
        let mut conditions = self.operands();
        conditions.retain(|operand| operand.span.start < destinations[0].span.start);
        Some(BranchView { conditions, destinations })
    }

    /// `%a, %b : i32, f32`.
    fn passed(self, list: Phrase<'a>) -> Option<Vec<TypedValue<'a>>> {
        let (values, types) = list.split_once(TokenKind::Colon).unwrap_or((list, list.before(0)));
        let types: Vec<Phrase> = types.list().collect();
        let is_whole = values.list().chain(types.iter().copied()).all(|element| !element.span.is_empty());
        Some(TypedValue::zip(self.tree, values, &types)).filter(|passed| is_whole && passed.len() == types.len())
    }

    fn generic_branch(self, mut destinations: Vec<Destination<'a>>) -> Option<BranchView<'a>> {
        let (list, types) = (self.head().pieces().eat(TokenKind::OpenParen)?, self.function_type()?.inputs);
        let mut conditions = TypedValue::zip(self.tree, list.inside(), &types);
        let shares = self.shares(types.len(), destinations.len()).filter(|_| conditions.len() == types.len())?;
        for (destination, share) in destinations.iter_mut().zip(shares).rev() {
            destination.arguments = conditions.split_off(conditions.len().checked_sub(share)?);
        }
        let cases = self.attribute("case_values").and_then(Literal::list).unwrap_or_default();
        destinations.iter_mut().skip(1).zip(cases).for_each(|(destination, case)| destination.case = Some(case));
        Some(BranchView { conditions, destinations })
    }

    /// How many operands each successor of a generic op takes. Theirs come last.
    fn shares(self, operands: usize, successors: usize) -> Option<Vec<usize>> {
        let sizes = |list: Vec<Literal>| -> Option<Vec<usize>> {
            list.into_iter().map(|size| size.bits()?.try_into().ok().filter(|&size| size <= operands)).collect()
        };
        let Some(segments) = self.operand_segments() else {
            let is_plain = matches!(self.name(), "cf.br" | "llvm.br" | "spirv.Branch") && successors == 1;
            return (is_plain || operands == 0).then(|| vec![operands; successors]);
        };
        let mut segments = sizes(segments).filter(|sizes| sizes.iter().sum::<usize>() == operands)?;
        if let Some(cases) = self.case_segments() {
            let all = segments.pop()?;
            segments.extend(sizes(cases).filter(|sizes| sizes.iter().sum::<usize>() == all)?);
        }
        // One group comes first: the condition, or the operands of a call.
        (segments.len() == successors + 1).then(|| segments.split_off(1))
    }
}
