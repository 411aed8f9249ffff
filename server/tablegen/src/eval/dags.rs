//! The operators on dags.

use crate::records::Records;
use crate::values::{Bang, DAG, Parts, Tag, Type, UNKNOWN, UNSET, Value};

impl Records {
    pub(super) fn fold_dag(&mut self, bang: Bang, ty: Type, operands: &[Value]) -> Option<Value> {
        let mut parts = match bang {
            Bang::Dag => self.assemble(operands[0], operands[1], operands[2])?,
            _ => self.values.parts_of(Tag::Dag, operands[0])?,
        };
        let is_operator = |value| matches!(self.values.tag(value), Tag::Def(_) | Tag::Unknown | Tag::Unset);
        match bang {
            Bang::GetDagOp => return is_operator(parts[0]).then_some(parts[0]),
            Bang::GetDagOpName => return Some(parts[1]),
            Bang::SetDagOp => (parts[0], parts[1]) = (is_operator(operands[1]).then_some(operands[1])?, UNSET),
            Bang::SetDagOpName => parts[1] = self.values.str(operands[1]).map(|_| operands[1])?,
            Bang::Con => {
                let other = self.values.parts_of(Tag::Dag, operands[1])?;
                if !is_operator(parts[0]) || !is_operator(other[0]) {
                    return None;
                }
                for index in 0..2 {
                    parts[index] = if parts[index] == UNSET { other[index] } else { parts[index] };
                }
                parts.extend_from_slice(&other[2..]);
            }
            Bang::GetDagArg | Bang::GetDagName | Bang::SetDagArg | Bang::SetDagName => {
                let Some(at) = self.argument_place(&parts, operands[1])? else { return Some(UNKNOWN) };
                match bang {
                    Bang::GetDagArg if self.converts_to(self.values.ty(parts[at]), ty) => return Some(parts[at]),
                    Bang::GetDagArg => return Some(UNSET),
                    Bang::GetDagName => return Some(parts[at + 1]),
                    Bang::SetDagArg => parts[at] = operands[2],
                    _ => parts[at + 1] = operands[2],
                }
            }
            _ => {}
        }
        Some(if self.allows(parts.len() / 2) { self.values.make(Tag::Dag, DAG, &parts) } else { UNKNOWN })
    }

    /// Either list may be `?`.
    fn assemble(&self, operator: Value, arguments: Value, names: Value) -> Option<Parts> {
        let [arguments, names] =
            [arguments, names].map(|it| if it == UNSET { Some(&[][..]) } else { self.as_list(it) });
        let (arguments, names) = (arguments?, names?);
        if names.iter().any(|&name| self.values.node(name).is_open) {
            return None;
        }
        let pair = |index| [arguments, names].map(|list| list.get(index).copied().unwrap_or(UNSET));
        Some([operator, UNSET].into_iter().chain((0..arguments.len().max(names.len())).flat_map(pair)).collect())
    }

    /// Where among a dag's parts the argument with an index or a name is: None until the key is known.
    fn argument_place(&mut self, parts: &[Value], key: Value) -> Option<Option<usize>> {
        self.spend(parts.len());
        let mut places = (2..parts.len()).step_by(2);
        match self.values.str(key) {
            Some(name) => Some(places.find(|&at| self.values.str(parts[at + 1]) == Some(name))),
            None => Some(places.nth(usize::try_from(self.values.as_int(key)?).unwrap_or(usize::MAX))),
        }
    }
}
