//! The bang operators: their operands, and the types of their results.

use super::{Parsed, Parser};
use crate::lexer::Kind;
use crate::values::{ANY, BIT, Bang, DAG, INT, Parts, STRING, Tag, Type, UNKNOWN, Value};

const MANY: usize = usize::MAX;

/// An operator, the fewest and most operands that it takes, and its type unless that depends on them.
fn signature(name: &str) -> Option<(Bang, usize, usize, Type)> {
    Some(match name {
        "add" => (Bang::Add, 2, MANY, INT),
        "and" => (Bang::And, 2, MANY, INT),
        "cast" => (Bang::Cast, 1, 1, ANY),
        "con" => (Bang::Con, 2, MANY, DAG),
        "cond" => (Bang::Cond, 2, MANY, ANY),
        "dag" => (Bang::Dag, 3, 3, DAG),
        "div" => (Bang::Div, 2, 2, INT),
        "empty" => (Bang::Empty, 1, 1, INT),
        "eq" => (Bang::Eq, 2, 2, BIT),
        "exists" => (Bang::Exists, 1, 1, INT),
        "filter" => (Bang::Filter, 3, 3, ANY),
        "find" => (Bang::Find, 2, 3, INT),
        "foldl" => (Bang::Foldl, 5, 5, ANY),
        "foreach" => (Bang::Foreach, 3, 3, ANY),
        "ge" => (Bang::Ge, 2, 2, BIT),
        "getdagarg" => (Bang::GetDagArg, 2, 2, ANY),
        "getdagname" => (Bang::GetDagName, 2, 2, STRING),
        "getdagop" | "getop" => (Bang::GetDagOp, 1, 1, ANY),
        "getdagopname" => (Bang::GetDagOpName, 1, 1, STRING),
        "gt" => (Bang::Gt, 2, 2, BIT),
        "head" => (Bang::Head, 1, 1, ANY),
        "if" => (Bang::If, 3, 3, ANY),
        "initialized" => (Bang::Initialized, 1, 1, INT),
        "instances" => (Bang::Instances, 0, 1, ANY),
        "interleave" => (Bang::Interleave, 2, 2, STRING),
        "isa" => (Bang::IsA, 1, 1, INT),
        "le" => (Bang::Le, 2, 2, BIT),
        "listconcat" => (Bang::ListConcat, 2, MANY, ANY),
        "listflatten" => (Bang::ListFlatten, 1, 1, ANY),
        "listremove" => (Bang::ListRemove, 2, 2, ANY),
        "listsplat" => (Bang::ListSplat, 2, 2, ANY),
        "logtwo" => (Bang::LogTwo, 1, 1, INT),
        "lt" => (Bang::Lt, 2, 2, BIT),
        "match" => (Bang::Match, 2, 2, BIT),
        "mul" => (Bang::Mul, 2, MANY, INT),
        "ne" => (Bang::Ne, 2, 2, BIT),
        "not" => (Bang::Not, 1, 1, INT),
        "or" => (Bang::Or, 2, MANY, INT),
        "range" => (Bang::Range, 1, 3, ANY),
        "repr" => (Bang::Repr, 1, 1, STRING),
        "setdagarg" => (Bang::SetDagArg, 3, 3, DAG),
        "setdagname" => (Bang::SetDagName, 3, 3, DAG),
        "setdagop" | "setop" => (Bang::SetDagOp, 2, 2, DAG),
        "setdagopname" => (Bang::SetDagOpName, 2, 2, DAG),
        "shl" => (Bang::Shl, 2, 2, INT),
        "size" => (Bang::Size, 1, 1, INT),
        "sra" => (Bang::Sra, 2, 2, INT),
        "srl" => (Bang::Srl, 2, 2, INT),
        "strconcat" => (Bang::StrConcat, 2, MANY, STRING),
        "sub" => (Bang::Sub, 2, 2, INT),
        "subst" => (Bang::Subst, 3, 3, ANY),
        "substr" => (Bang::Substr, 2, 3, STRING),
        "tail" => (Bang::Tail, 1, 1, ANY),
        "tolower" => (Bang::ToLower, 1, 1, STRING),
        "toupper" => (Bang::ToUpper, 1, 1, STRING),
        "xor" => (Bang::Xor, 2, MANY, INT),
        _ => return None,
    })
}

impl Parser<'_> {
    /// One that is not known, as of a later version, gives an unknown value.
    pub(super) fn operator(&mut self, expected: Type) -> Parsed<Value> {
        let signature = signature(&self.spelling()[1..]);
        self.advance();
        let given = self.type_argument()?;
        self.expect(Kind::OpenParen, "`(`")?;
        let Some((bang, fewest, most, ty)) = signature else {
            return self.operands(Bang::Cond, ANY).map(|_| UNKNOWN);
        };
        if matches!(bang, Bang::Foreach | Bang::Filter | Bang::Foldl) {
            return self.looping_operator(bang, expected);
        }
        let mut operands = self.operands(bang, expected)?;
        if !(fewest..=most).contains(&operands.len()) || (bang == Bang::Cond && operands.len() % 2 == 1) {
            return Err(self.expected("another number of operands"));
        }
        self.add_implied(bang, &mut operands, given.unwrap_or(ANY));
        let ty = if ty == ANY { self.result_type(bang, &operands, given, expected) } else { ty };
        if most == MANY && bang != Bang::Cond {
            let apply = |right, left| self.apply(bang, ty, &[left, right]);
            return Ok(operands.into_iter().rev().reduce(apply).unwrap_or(UNKNOWN));
        }
        Ok(self.apply(bang, ty, &operands))
    }

    fn operands(&mut self, bang: Bang, expected: Type) -> Parsed<Parts> {
        let mut operands = Parts::new();
        let mut expected = match bang {
            Bang::If | Bang::Cond | Bang::Subst | Bang::ListConcat | Bang::ListRemove => expected,
            _ => ANY,
        };
        self.separated(Kind::CloseParen, "`)`", |parser| {
            if bang == Bang::Cond {
                operands.push(parser.value(ANY)?);
                if !parser.eat(Kind::Colon) {
                    return Ok(());
                }
            }
            let operand = parser.value(if bang == Bang::If && operands.is_empty() { ANY } else { expected })?;
            if matches!(bang, Bang::ListConcat | Bang::ListRemove) {
                expected = parser.records.common_type(expected, parser.type_of(operand));
            }
            operands.push(operand);
            Ok(())
        })?;
        Ok(operands)
    }

    /// Brings the operands into the one form that evaluation knows.
    fn add_implied(&mut self, bang: Bang, operands: &mut Parts, given: Type) {
        match (bang, operands.len()) {
            (Bang::Find, 2) => operands.push(self.records.values.int(0)),
            (Bang::Substr, 2) => operands.push(self.records.values.int(i64::MAX)),
            (Bang::Instances, 0) => operands.extend([self.records.values.string(".*"), given]),
            (Bang::IsA | Bang::Exists | Bang::Instances, _) => operands.push(given),
            (Bang::Range, 1) => {
                let is_list = self.records.values.element_type(self.type_of(operands[0])).is_some();
                let end = if is_list { self.apply(Bang::Size, INT, operands) } else { operands[0] };
                *operands = Parts::from_slice(&[self.records.values.int(0), end, self.records.values.int(1)]);
            }
            (Bang::Range, 2) => operands.push(self.records.values.int(1)),
            (Bang::Cond, _) => {
                *operands = operands.iter().step_by(2).chain(operands.iter().skip(1).step_by(2)).copied().collect();
            }
            _ => {}
        }
    }

    fn result_type(&mut self, bang: Bang, operands: &[Value], given: Option<Type>, expected: Type) -> Type {
        let first = self.type_of(operands[0]);
        let mut common = |start, values: &[Value]| {
            values.iter().fold(start, |ty, &value| self.records.common_type(ty, self.records.values.ty(value)))
        };
        match bang {
            Bang::If => common(ANY, &operands[1..]),
            Bang::Cond => common(ANY, &operands[operands.len() / 2..]),
            Bang::ListConcat | Bang::ListRemove => common(expected, operands),
            Bang::Subst => self.type_of(operands[2]),
            Bang::Head => self.element_type(first),
            Bang::ListFlatten if self.element_type(self.element_type(first)) != ANY => self.element_type(first),
            Bang::Tail | Bang::ListFlatten => first,
            Bang::ListSplat => self.records.values.list_type(first),
            Bang::Range => self.records.values.list_type(INT),
            Bang::Instances => self.records.values.list_type(given.unwrap_or(ANY)),
            _ => given.unwrap_or_else(|| self.records.record_type(&[])),
        }
    }

    /// `!foreach(x, list, …)`, `!filter(x, list, …)` or `!foldl(start, list, sum, x, …)`, after the bracket.
    fn looping_operator(&mut self, bang: Bang, expected: Type) -> Parsed<Value> {
        let mut head = Parts::new();
        for index in 0..if bang == Bang::Foldl { 4 } else { 2 } {
            let is_name = if bang == Bang::Foldl { index >= 2 } else { index == 0 };
            head.push(if is_name { self.name()? } else { self.value(ANY)? });
            self.expect(Kind::Comma, "`,`")?;
        }
        if bang == Bang::Foldl {
            head.rotate_left(2);
        }
        let sequence = self.type_of(head[head.len() - 1]);
        let element = if sequence == DAG { DAG } else { self.element_type(sequence) };
        let expression = self.in_scope(None, |parser| {
            let variables = match bang {
                Bang::Foldl => &[(head[0], parser.type_of(head[2])), (head[1], element)][..],
                _ => &[(head[0], element)][..],
            };
            for &(name, ty) in variables {
                let variable = parser.records.values.variable(name, ty);
                parser.declare(name, variable);
            }
            parser.value(if bang == Bang::Foreach { parser.element_type(expected) } else { ANY })
        })?;
        self.expect(Kind::CloseParen, "`)`")?;
        let ty = match bang {
            Bang::Foldl => self.type_of(head[2]),
            Bang::Foreach if self.records.values.tag(sequence) != Tag::DagType => {
                self.records.values.list_type(self.type_of(expression))
            }
            _ => sequence,
        };
        head.push(expression);
        Ok(self.apply(bang, ty, &head))
    }
}
