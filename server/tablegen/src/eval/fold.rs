//! Applies an operator whose operands are known. Those on strings, lists and dags have files of their own.

use std::cmp::Ordering;

use crate::records::{Namespace, RecordId, Records};
use crate::values::{ANY, BITS, Bang, Parts, STRING, Tag, Type, UNKNOWN, UNSET, Value};
use crate::view::natural_order;

#[derive(Clone, Copy)]
pub(super) struct Context {
    /// The record that is being made, which may name itself.
    pub record: Option<RecordId>,
    /// Nothing more will be known: a record that is named and not defined now never will be.
    pub is_final: bool,
}

impl Records {
    /// A value that has just been parsed, evaluated if it can be.
    pub(crate) fn evaluate(&mut self, tag: Tag, ty: Type, parts: &[Value], record: Option<RecordId>) -> Value {
        self.build(tag, ty, parts, Context { record, is_final: false })
    }

    pub(super) fn build(&mut self, tag: Tag, ty: Type, parts: &[Value], context: Context) -> Value {
        let folded = match tag {
            _ if self.exceeded.is_some() => return UNKNOWN,
            Tag::BitOf(index) => return self.bit(parts[0], index as usize),
            Tag::Instance(class) => return self.instance(RecordId(class), ty, parts),
            Tag::Field => self.read_field(parts[0], parts[1]),
            Tag::Bang(bang) => self.fold(bang, ty, parts, context),
            _ => return self.values.make(tag, ty, parts),
        };
        let is_unknown = |&part: &Value| self.values.tag(part) == Tag::Unknown;
        match folded {
            Some(value) => value,
            None if parts.iter().any(is_unknown) && !matches!(tag, Tag::Bang(Bang::If | Bang::Cond)) => UNKNOWN,
            None if parts.first().is_some_and(is_unknown) => UNKNOWN,
            None => self.values.make(tag, ty, parts),
        }
    }

    fn read_field(&mut self, of: Value, name: Value) -> Option<Value> {
        let value = self.find_field(self.as_def(of)?, name).map_or(UNKNOWN, |field| field.value);
        (!self.values.node(value).is_open).then_some(value)
    }

    fn fold(&mut self, bang: Bang, ty: Type, parts: &[Value], context: Context) -> Option<Value> {
        use Bang::*;
        match bang {
            Add | Sub | Mul | Div | And | Or | Xor | Shl | Sra | Srl | Not | LogTwo => {
                let (a, b) = (self.values.as_int(parts[0])?, self.values.as_int(*parts.last()?)?);
                Some(arithmetic(bang, a, b).map_or(UNKNOWN, |number| self.values.int(number)))
            }
            Eq | Ne | Lt | Le | Gt | Ge => {
                let test = match bang {
                    Eq => Ordering::is_eq,
                    Ne => Ordering::is_ne,
                    Lt => Ordering::is_lt,
                    Le => Ordering::is_le,
                    Gt => Ordering::is_gt,
                    _ => Ordering::is_ge,
                };
                Some(BITS[usize::from(test(self.compare(parts[0], parts[1])?))])
            }
            If => Some(parts[if self.values.as_int(parts[0])? != 0 { 1 } else { 2 }]),
            // The tests come first, then the values.
            Cond => {
                let (tests, values) = parts.split_at(parts.len() / 2);
                let first = tests.iter().position(|&test| self.values.as_int(test) != Some(0));
                let Some(first) = first.filter(|&first| self.values.tag(tests[first]) != Tag::Unknown) else {
                    return Some(UNKNOWN);
                };
                self.values.as_int(tests[first])?;
                Some(self.convert(values[first], ty).unwrap_or(values[first]))
            }
            Cast => self.fold_cast(parts[0], ty, context),
            IsA => self.is_of_type(parts[0], parts[1]).map(|is| self.values.int(is.into())),
            Exists => {
                self.values.str(parts[0])?;
                let found = self.find_def(parts[0], context);
                let exists = found.is_some_and(|def| self.is_a(self.get(def).parents, parts[1]));
                (found.is_some() || context.is_final).then(|| self.values.int(exists.into()))
            }
            Instances => self.instances(parts[0], parts[1], context),
            Initialized => match self.values.node(parts[0]) {
                node if node.is_open || node.tag == Tag::Unknown => None,
                _ => Some(self.values.int((parts[0] != UNSET).into())),
            },
            Repr | StrConcat | Interleave | Subst | Substr | Find | Match | ToLower | ToUpper => {
                self.fold_string(bang, parts)
            }
            Size | Empty => {
                let size = match self.values.tag(parts[0]) {
                    Tag::List => self.values.parts(parts[0]).len(),
                    Tag::Dag => self.values.parts(parts[0]).len() / 2 - 1,
                    _ => self.values.str(parts[0])?.len(),
                };
                Some(self.values.int(if bang == Size { size as i64 } else { (size == 0).into() }))
            }
            ListConcat | ListSplat | ListRemove | ListFlatten | Head | Tail | Range | Element | Slice => {
                self.fold_list(bang, parts)
            }
            Foreach | Filter | Foldl => self.fold_loop(bang, ty, parts, context.record),
            Dag | Con | GetDagOp | SetDagOp | GetDagOpName | SetDagOpName | GetDagArg | SetDagArg | GetDagName
            | SetDagName => self.fold_dag(bang, ty, parts),
        }
    }

    pub(super) fn compare(&self, a: Value, b: Value) -> Option<Ordering> {
        let values = &self.values;
        let numbers = || Some(values.as_int(a)?.cmp(&values.as_int(b)?));
        let strings = || Some(values.str(a)?.cmp(values.str(b)?));
        numbers().or_else(strings).or_else(|| Some(self.as_def(a)?.cmp(&self.as_def(b)?)))
    }

    fn fold_cast(&mut self, value: Value, to: Type, context: Context) -> Option<Value> {
        match self.values.tag(value) {
            Tag::Def(id) if to == STRING => Some(self.get(RecordId(id)).name),
            // It is the name of a record in a file that is missing.
            Tag::Unknown if to == STRING => <[Value; 1]>::try_from(self.values.parts(value)).ok().map(|[name]| name),
            Tag::String | Tag::Code if to == ANY || self.values.tag(to) == Tag::RecordType => {
                match self.find_def(value, context) {
                    Some(def) => Some(self.def_value(def)),
                    None => context.is_final.then(|| self.values.make(Tag::Unknown, ANY, &[value])),
                }
            }
            _ => match self.values.as_int(value).filter(|_| to == STRING) {
                Some(number) => Some(self.values.string(&number.to_string())),
                None if to == ANY && self.values.node(value).is_open => None,
                None => self.convert(value, to).or_else(|| self.is_partial(self.as_def(value)?).then_some(value)),
            },
        }
    }

    /// A record finds itself only at the end, when all its classes are known.
    fn find_def(&self, name: Value, context: Context) -> Option<RecordId> {
        let name = self.values.find_string(self.values.str(name)?)?;
        let own = context.record.filter(|&record| context.is_final && self.get(record).name == name);
        self.named(Namespace::Def, name).or(own)
    }

    fn is_of_type(&self, value: Value, ty: Type) -> Option<bool> {
        let node = self.values.node(value);
        if node.ty == ANY || ty == ANY {
            return None;
        }
        if self.converts_to(node.ty, ty) {
            return Some(true);
        }
        let is_settled = match node.tag {
            _ if self.values.tag(ty) != Tag::RecordType => true,
            Tag::Def(id) => !self.is_partial(RecordId(id)),
            _ => !node.is_open,
        };
        is_settled.then_some(false)
    }

    fn instances(&mut self, pattern: Value, ty: Type, context: Context) -> Option<Value> {
        if context.record.is_some() && !context.is_final {
            return None;
        }
        let regex = self.regex(pattern, 16 * self.all.len())?;
        let is_wanted = |&def: &RecordId| self.is_a(self.get(def).parents, ty) && regex.is_match(self.name(def));
        let mut defs: Vec<RecordId> = self.defs().filter(is_wanted).collect();
        defs.sort_by(|&a, &b| natural_order(self.name(a), self.name(b)));
        let elements: Parts = defs.into_iter().map(|def| self.def_value(def)).collect();
        Some(self.values.list(ty, &elements))
    }
}

/// None where `llvm-tblgen` stops with an error.
fn arithmetic(bang: Bang, a: i64, b: i64) -> Option<i64> {
    let shift = u32::try_from(b).ok();
    match bang {
        Bang::Add => Some(a.wrapping_add(b)),
        Bang::Sub => Some(a.wrapping_sub(b)),
        Bang::Mul => Some(a.wrapping_mul(b)),
        Bang::Div => a.checked_div(b),
        Bang::And => Some(a & b),
        Bang::Or => Some(a | b),
        Bang::Xor => Some(a ^ b),
        Bang::Shl => a.checked_shl(shift?),
        Bang::Sra => a.checked_shr(shift?),
        Bang::Srl => a.cast_unsigned().checked_shr(shift?).map(u64::cast_signed),
        Bang::Not => Some((a == 0).into()),
        _ => a.checked_ilog2().map(i64::from),
    }
}
