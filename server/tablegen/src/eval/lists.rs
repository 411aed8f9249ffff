//! The operators on lists.

use crate::records::{RecordId, Records};
use crate::values::{ANY, Bang, DAG, Parts, Tag, Type, UNKNOWN, Value};

impl Records {
    pub(super) fn fold_list(&mut self, bang: Bang, parts: &[Value]) -> Option<Value> {
        match bang {
            Bang::ListSplat => return Some(self.splat(parts[0], self.values.as_int(parts[1])?)),
            Bang::Range => {
                let [start, end, step] = [0, 1, 2].map(|index| self.values.as_int(parts[index]).map(i128::from));
                return Some(self.range(start?, end?, step?));
            }
            _ => {}
        }
        let list = self.as_list(parts[0])?;
        let element = |index: i64| list.get(usize::try_from(index).ok()?).copied();
        let mut ty = self.values.ty(parts[0]);
        let elements: Parts = match bang {
            Bang::Head => return Some(element(0).unwrap_or(UNKNOWN)),
            Bang::Element => return Some(element(self.values.as_int(parts[1])?).unwrap_or(UNKNOWN)),
            Bang::Tail => Parts::from_slice(list.get(1..).unwrap_or_default()),
            Bang::ListConcat => list.iter().chain(self.as_list(parts[1])?).copied().collect(),
            Bang::Slice => {
                let at = |&index: &Value| Some(element(self.values.as_int(index)?).unwrap_or(UNKNOWN));
                self.as_list(parts[1])?.iter().map(at).collect::<Option<_>>()?
            }
            Bang::ListRemove => {
                if !self.spend(list.len() * self.as_list(parts[1])?.len()) {
                    return Some(UNKNOWN);
                }
                let (list, removed) = (self.as_list(parts[0])?, self.as_list(parts[1])?);
                let is_removed = |it| removed.iter().any(|&other| self.compare(it, other).is_some_and(|it| it.is_eq()));
                list.iter().copied().filter(|&it| !is_removed(it)).collect()
            }
            _ => {
                ty = self.values.element_type(ty)?;
                if self.values.element_type(ty).is_none() {
                    return Some(parts[0]);
                }
                let size = list.iter().map(|&inner| Some(self.as_list(inner)?.len())).sum::<Option<usize>>()?;
                if !self.allows(size) {
                    return Some(UNKNOWN);
                }
                self.as_list(parts[0])?.iter().flat_map(|&inner| self.values.parts(inner)).copied().collect()
            }
        };
        Some(if self.allows(elements.len()) { self.values.make(Tag::List, ty, &elements) } else { UNKNOWN })
    }

    fn splat(&mut self, value: Value, count: i64) -> Value {
        let count = usize::try_from(count).ok().filter(|&count| self.allows(count));
        count.map_or(UNKNOWN, |count| self.values.list(self.values.ty(value), &vec![value; count]))
    }

    /// From `start` up to, or down to, but not including `end`.
    pub(crate) fn range(&mut self, start: i128, end: i128, step: i128) -> Value {
        let count = (end - start + step - step.signum()).checked_div(step).map(|count| count.max(0));
        match count.filter(|&count| self.allows(usize::try_from(count).unwrap_or(usize::MAX))) {
            Some(count) => self.int_list((0..count).map(|index| (start + index * step) as i64)),
            None => UNKNOWN,
        }
    }

    /// `!foreach` and `!filter` have a name, a sequence and an expression; `!foldl` two names, a start, a list and one.
    pub(super) fn fold_loop(
        &mut self,
        bang: Bang,
        ty: Type,
        parts: &[Value],
        record: Option<RecordId>,
    ) -> Option<Value> {
        let &[.., sequence, expression] = parts else { return None };
        if bang == Bang::Foreach && self.values.tag(sequence) == Tag::Dag {
            return Some(self.map_dag(sequence, parts[0], expression, record));
        }
        let elements = self.values.parts_of(Tag::List, sequence)?;
        if !self.spend(elements.len()) {
            return Some(UNKNOWN);
        }
        if bang == Bang::Foldl {
            let step = |sum, element| self.substitute(expression, &[(parts[0], sum), (parts[1], element)], record);
            return Some(elements.into_iter().fold(parts[2], step));
        }
        let mut kept = Parts::new();
        for element in elements {
            let result = self.substitute(expression, &[(parts[0], element)], record);
            match bang {
                Bang::Foreach => kept.push(result),
                _ if self.values.tag(result) == Tag::Unknown => return Some(UNKNOWN),
                _ => kept.extend((self.values.as_int(result)? != 0).then_some(element)),
            }
        }
        Some(self.values.list(self.values.element_type(ty).unwrap_or(ANY), &kept))
    }

    fn map_dag(&mut self, dag: Value, name: Value, expression: Value, record: Option<RecordId>) -> Value {
        let mut parts = Parts::from_slice(self.values.parts(dag));
        if !self.spend(parts.len()) || !self.descend(1) {
            return UNKNOWN;
        }
        for part in parts.iter_mut().step_by(2) {
            *part = match self.values.tag(*part) {
                Tag::Dag => self.map_dag(*part, name, expression, record),
                _ => self.substitute(expression, &[(name, *part)], record),
            };
        }
        self.ascend(1);
        self.values.make(Tag::Dag, DAG, &parts)
    }
}
