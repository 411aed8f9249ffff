//! Finds the values that diverge only in form, by reading each as a multiple of one divergent value plus a uniform one.
//!
//! The divergent part cancels in `global_id - local_id`. And `for (i = id; i < 1024; i += 256)` runs four times for
//! every thread, since no multiple of 256 lies between two of their `i`.

use foldhash::{HashMap, HashSet};

use super::definitions::{Definition, Definitions, Operator, Term};
use super::forms::{Base, Form};
use super::offsets::{LARGEST, Offset};
use crate::gpu::builtins::{Builtin, Gives, Id, Scope};
use crate::gpu::dependences::Subject;
use crate::gpu::divergence::Divergence;

/// Nothing is concluded from forms that have not settled by then.
const MOST_ROUNDS: usize = 24;
/// A smaller step is no sign of how many threads there are.
const SHORTEST_STRIDE: i128 = 16;

/// What is assumed of the number of threads in a scope.
#[derive(Clone, Copy)]
pub(super) struct Threads {
    scope: Scope,
    most: i128,
    /// Where the code does not tell their number, it is taken to divide this.
    usual: i128,
}

impl Threads {
    pub fn new(scope: Scope, most_in_group: Option<u32>) -> Threads {
        let (most, usual) = match scope {
            Scope::Wave => (64, 32),
            Scope::Group => (most_in_group.map_or(1024, |most| most.max(1).into()), 256),
        };
        Threads { scope, most, usual: usual.min(most) }
    }
}

/// The subjects that `divergence` has for divergent, and on which all threads agree.
pub(super) fn agreed(definitions: &Definitions, divergence: &Divergence, threads: Threads) -> HashSet<Subject> {
    let mut forms = Forms { definitions, divergence, threads, known: HashMap::default(), strides: HashMap::default() };
    if !(0..MOST_ROUNDS).any(|_| !forms.improve()) {
        return HashSet::default();
    }
    forms
        .known
        .into_iter()
        .filter(|&(it, form)| form.varying.is_none() && divergence.diverges(it))
        .map(|it| it.0)
        .collect()
}

struct Forms<'a> {
    definitions: &'a Definitions<'a>,
    divergence: &'a Divergence,
    threads: Threads,
    /// A merge starts as its first input, and loses precision until it covers them all.
    known: HashMap<Subject, Form>,
    /// The step of a loop that starts at each.
    strides: HashMap<Base, i128>,
}

impl Forms<'_> {
    /// Goes once through the function, and tells whether any form changed.
    fn improve(&mut self) -> bool {
        let mut has_changed = false;
        for (subject, definition) in self.definitions.iter() {
            if !self.is_ready(definition) {
                continue;
            }
            let form = self.evaluate(subject, definition).filter(|_| !self.divergence.diverges_by_control(subject));
            let form = form.filter(|form| form.varying.is_none() || self.divergence.diverges(subject));
            let form = form.unwrap_or_else(|| self.plain(subject));
            if let (Definition::Merge(_) | Definition::Counter { .. }, Some((base, _))) = (definition, form.varying) {
                self.strides.extend(stride(form).map(|stride| (base, stride)));
            }
            has_changed |= self.known.insert(subject, form) != Some(form);
        }
        has_changed
    }

    fn is_ready(&self, definition: &Definition) -> bool {
        let is_known = |input| self.get(input).is_some();
        match definition {
            Definition::Merge(_) => definition.inputs().any(is_known),
            _ => definition.inputs().all(is_known),
        }
    }

    /// The form of a subject whose definition tells nothing.
    fn plain(&self, subject: Subject) -> Form {
        if self.divergence.diverges(subject) { Form::of(Base::Opaque(subject)) } else { Form::UNIFORM }
    }

    /// None for what has a definition that is not evaluated yet.
    fn get(&self, term: Term) -> Option<Form> {
        match term {
            Term::Of(subject) if self.definitions.get(term).is_some() => self.known.get(&subject).copied(),
            Term::Of(subject) => Some(self.plain(subject)),
            Term::Number(number) => Some(Form::uniform(Offset::number(number))),
            Term::Unknown => Some(Form::UNIFORM),
        }
    }

    fn evaluate(&self, subject: Subject, definition: &Definition) -> Option<Form> {
        match *definition {
            Definition::Copy(term) => self.get(term),
            Definition::Builtin(builtin) => self.of_builtin(subject, builtin),
            Definition::Comparison(predicate, left, right) => {
                self.compares_alike(predicate, self.get(left)?, self.get(right)?)?.then_some(Form::UNIFORM)
            }
            Definition::Select(condition, yes, no) => {
                self.get(condition)?.shared().and(self.get(yes)?.or(self.get(no)?))
            }
            Definition::Counter { start, step } => {
                self.get(start)?.plus(Form::uniform(self.get(step)?.shared()?.times(Offset::ANY)), subject)
            }
            Definition::Address(pointer, ref indices) => {
                indices.iter().try_for_each(|&index| self.get(index)?.shared().map(drop))?;
                Some(Form { offset: Offset::ANY, ..self.get(pointer)? })
            }
            Definition::Merge(ref inputs) => {
                let earlier = self.known.get(&subject).copied();
                let mut forms = inputs.iter().filter_map(|&(input, _)| self.get(input)).chain(earlier);
                let first = forms.next()?;
                forms.try_fold(first, Form::or)
            }
            Definition::Binary(operator, left, right) => {
                // `x - x % y` rounds down to a multiple of `y`.
                if let Some(&Definition::Binary(Operator::Remainder, dividend, by)) = self.definitions.get(right)
                    && operator == Operator::Subtract
                    && self.definitions.original(dividend) == self.definitions.original(left)
                    && self.get(right)?.varying.is_none()
                    && self.get(left)?.varying.is_none()
                {
                    return Some(Form::uniform(self.get(by)?.shared()?.times(Offset::ANY)));
                }
                self.binary(subject, operator, self.get(left)?, self.get(right)?)
            }
        }
    }

    fn of_builtin(&self, subject: Subject, Builtin { gives, axis, .. }: Builtin) -> Option<Form> {
        let in_larger_scope = |base| Form { offset: Offset::SIZES, ..Form::of(base) };
        let in_group = axis.map_or(Base::Index(subject), Base::Id);
        Some(match (gives, self.threads.scope) {
            (Gives::Size(scope), own) if scope >= own => Form::uniform(Offset::SIZES),
            (Gives::ThreadId(Id::InGroup), Scope::Group) => Form::of(in_group),
            (Gives::ThreadId(Id::InGrid), Scope::Group) => in_larger_scope(in_group),
            (Gives::ThreadId(Id::InWave), Scope::Wave) => Form::of(Base::Id(0)),
            // A row of a work-group is taken to be whole waves.
            (Gives::ThreadId(Id::InGroup | Id::InGrid), Scope::Wave) if axis > Some(0) => Form::UNIFORM,
            (Gives::ThreadId(Id::InGroup | Id::InGrid), Scope::Wave) => in_larger_scope(Base::Id(0)),
            _ => return None,
        })
    }

    fn binary(&self, subject: Subject, operator: Operator, left: Form, right: Form) -> Option<Form> {
        let constant = right.shared().and_then(Offset::exactly);
        let power = || constant.filter(|shift| (0..60).contains(shift)).map(|shift| 1 << shift);
        match (operator, constant) {
            (Operator::Add, _) => left.plus(right, subject),
            (Operator::Subtract, _) => left.plus(right.scaled(-1)?, subject),
            (Operator::ShiftLeft, _) => left.scaled(power()?),
            (Operator::Multiply, Some(factor)) => left.scaled(factor),
            (Operator::Multiply, None) => match (left.shared(), right.shared()) {
                (Some(left), Some(right)) => Some(Form::uniform(left.times(right))),
                (Some(_), None) => self.binary(subject, operator, right, left),
                // `y * size`, on the way to a flat id.
                (None, size) => (size? == Offset::SIZES && left.offset == Offset::ZERO && left.index_step()? == 1)
                    .then(|| Form::of(Base::Index(subject))),
            },
            (Operator::Divide, _) => self.quotient(left, right.shared()?),
            (Operator::ShiftRight, _) => self.quotient(left, Offset::number(power()?)),
            (Operator::Remainder, _) => self.remainder(left, right.shared()?),
            (Operator::And, Some(mask @ 1..)) if (mask + 1).count_ones() == 1 => {
                self.remainder(left, Offset::number(mask + 1))
            }
            (Operator::And, Some(mask)) if mask != 0 => {
                let unit = Offset::number(1 << mask.trailing_zeros());
                self.quotient(left, unit)?.shared().map(|_| Form::uniform(unit.times(Offset::ANY)))
            }
            // Code that masks with `-size` or `size - 1` takes the size for a power of two.
            (Operator::And, _) if right == Form::uniform(Offset::SIZES) => {
                self.quotient(left, right.offset).and(Some(right))
            }
            (Operator::And, _) if left == Form::uniform(Offset::SIZES) => {
                self.quotient(right, left.offset).and(Some(left))
            }
            (Operator::And, _) if right == Form::uniform(Offset { constant: -1, ..Offset::SIZES }) => {
                self.remainder(left, Offset::SIZES)
            }
            (Operator::Xor, Some(-1)) => left.scaled(-1)?.plus(right, subject),
            (Operator::And | Operator::Or | Operator::Xor, _) => {
                left.shared().and(right.shared()).map(|_| Form::UNIFORM)
            }
        }
    }

    fn quotient(&self, form: Form, divisor: Offset) -> Option<Form> {
        let whole = divisor.exactly().and_then(|by| {
            let offset = form.offset.divided(by).filter(|_| form.varying.is_none_or(|(_, factor)| factor % by == 0))?;
            Some(Form { varying: form.varying.map(|(base, factor)| (base, factor / by)), offset })
        });
        whole.or_else(|| self.has_one_quotient(form, divisor).then_some(Form::UNIFORM))
    }

    fn remainder(&self, form: Form, divisor: Offset) -> Option<Form> {
        // An optimiser narrows an index with a mask.
        if divisor.exactly() >= Some(1 << 31) {
            return Some(form);
        }
        self.has_one_quotient(form, divisor)
            .then(|| Form { offset: form.offset.plus(divisor.times(Offset::ANY)), ..form })
    }

    fn has_one_quotient(&self, form: Form, divisor: Offset) -> bool {
        let next_multiple = match (form.offset.exactly(), divisor.exactly()) {
            (Some(offset), Some(by @ 1..)) => Offset::number((offset.div_euclid(by) + 1) * by),
            _ => divisor.times(Offset::ANY),
        };
        form.varying.is_none() || self.is_on_one_side(form, next_multiple)
    }

    fn compares_alike(&self, predicate: &str, left: Form, right: Form) -> Option<bool> {
        if left.varying == right.varying {
            return Some(true);
        }
        let wraps =
            predicate.starts_with('u') && [left, right].iter().any(|it| it.offset.exactly().is_some_and(|it| it < 0));
        let is_swapped = left.varying.is_none();
        let (form, limit) = if is_swapped { (right, left.shared()?) } else { (left, right.shared()?) };
        let is_falling = form.varying?.1 < 0;
        let (form, limit) = if is_falling { (form.scaled(-1)?, limit.negated()) } else { (form, limit) };
        let limit_is_below = match predicate.get(1..)? {
            "lt" | "ge" => is_swapped != is_falling,
            "le" | "gt" => is_swapped == is_falling,
            _ => return None,
        };
        Some(!wraps && self.is_on_one_side(form, limit.plus(Offset::number(limit_is_below.into()))))
    }

    /// Whether `form < limit` holds for all threads or for none.
    fn is_on_one_side(&self, form: Form, limit: Offset) -> bool {
        let (Some((base, _)), Some(step)) = (form.varying, form.index_step()) else { return false };
        let gap = limit.plus(form.offset.negated());
        let most = if matches!(base, Base::Id(_)) { self.threads.most } else { LARGEST as i128 };
        if let Some(gap) = gap.exactly() {
            return gap <= 0 || gap > step * (most - 1);
        }
        if gap.sizes > 0 {
            let unit = step * self.threads.usual;
            return gap.sizes % step == 0 && gap.multiples % unit == 0 && gap.constant % unit == 0;
        }
        // Threads that step by 128 from their ids are 128 at most, or they would do each other's work.
        let threads = stride(form).or(self.strides.get(&base).copied()).unwrap_or(self.threads.usual).min(most);
        (if gap.constant == 0 { gap.multiples } else { gap.constant }) > step * (threads - 1)
    }
}

fn stride(form: Form) -> Option<i128> {
    Some(form.offset.multiples / form.index_step()?).filter(|&stride| stride >= SHORTEST_STRIDE)
}
