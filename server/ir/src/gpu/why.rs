//! Tells how divergence comes from its source to a value or a branch.

use cyclens_syntax::{BlockId, NameKind, OpId, Origin, Role, Span, SymbolId, Tree, ValueId, names};

use super::dependences::{Source, Subject};
use super::divergence::{Cause, Divergence};
use crate::code::Code;
use crate::nesting::NestId;
use crate::values::{self, defining_block, defining_op};
use crate::wording;

/// Something that diverges, and its own cause.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reason {
    pub subject: Subject,
    pub cause: Cause,
}

/// From the source to the subject. Empty if that is uniform.
pub fn chain(divergence: &Divergence, subject: Subject) -> Vec<Reason> {
    let reason = |subject| Some(Reason { subject, cause: divergence.cause(subject)? });
    let mut chain: Vec<Reason> = std::iter::successors(reason(subject), |it| reason(it.earlier()?)).collect();
    chain.retain(|it| !it.is_renaming());
    chain.reverse();
    chain
}

/// The value of a name in a function, or the branch of the block of that name. The sigil may be left out.
pub fn subject_named(tree: &Tree, function: SymbolId, name: &str) -> Option<Subject> {
    let (bare, span) = (names::bare(name, tree.language), tree[tree[function].op].span);
    let is_inside = |inner: Span| span.start <= inner.start && inner.end <= span.end;
    let is_value = |&value: &ValueId| {
        is_inside(values::anchor(tree, value))
            && match tree[value].name {
                Some(own) => tree.bare_name(own) == bare,
                None => tree[value].number.is_some_and(|number| bare.parse() == Ok(number)),
            }
    };
    let is_block =
        |&block: &BlockId| tree[tree[block].region].function == Some(function) && tree.block_name(block) == bare;
    let value = tree.value_ids().find(is_value).filter(|_| !name.starts_with('^')).map(Subject::Value);
    value.or_else(|| tree.last_op(tree.block_ids().find(is_block)?).map(Subject::Branch))
}

/// `2 divergent branches, 1 divergent exit`. None if there is neither.
pub fn count_marks(forks: usize, exits: usize) -> Option<String> {
    let forks = (forks > 0).then(|| format!("{forks} divergent {}", if forks == 1 { "branch" } else { "branches" }));
    let exits = (exits > 0).then(|| wording::count(exits, "divergent exit"));
    [forks, exits].into_iter().flatten().reduce(|forks, exits| format!("{forks}, {exits}"))
}

/// None if the threads leave the nest together.
pub fn describe_exit(
    code: &Code,
    divergence: &Divergence,
    nest: NestId,
    quote: &dyn Fn(&str) -> String,
) -> Option<String> {
    let branch = label(&code.tree, Subject::Branch(divergence.exit_of(code, nest)?), quote);
    Some(match code.nest_header(nest) {
        Some(header) => {
            let header = block_label(&code.tree, header, quote);
            format!("threads leave the cycle at {header} in different iterations, because of {branch}")
        }
        None => format!("threads leave {branch} in different iterations"),
    })
}

/// Why something that does not diverge is uniform.
pub fn describe_uniform(
    tree: &Tree,
    divergence: &Divergence,
    subject: Subject,
    quote: &dyn Fn(&str) -> String,
) -> String {
    let op = match subject {
        Subject::Value(value) | Subject::Part(value, _) | Subject::Variable { slot: value, .. } => {
            match tree[value].origin {
                Origin::Parameter(op) if tree.symbol_of(op).is_some() => {
                    return "all threads are passed the same value".to_owned();
                }
                _ => defining_op(tree, value),
            }
        }
        Subject::Branch(_) => None,
    };
    let has_divergent_operand =
        |&op: &OpId| tree.operands(op).flatten().any(|it| divergence.diverges(Subject::Value(it)));
    match op.filter(|&op| !tree[op].has_regions).filter(has_divergent_operand) {
        Some(op) => {
            let maker =
                quote(&wording::shortened(tree.callee(op).map_or(tree.op_name(op), |callee| &tree[callee.span])));
            format!("this {maker} gives a whole wave one result, though an operand diverges")
        }
        None => "nothing that it depends on differs within a wave".to_owned(),
    }
}

/// Where to point at a subject.
pub fn anchor(tree: &Tree, subject: Subject) -> Span {
    match subject {
        Subject::Value(value) | Subject::Part(value, _) | Subject::Variable { slot: value, .. } => {
            values::anchor(tree, value)
        }
        Subject::Branch(op) => tree[op].name,
    }
}

/// `%lane`, `the br in %entry`. `quote` is given each piece of the user's text.
pub fn label(tree: &Tree, subject: Subject, quote: &dyn Fn(&str) -> String) -> String {
    match subject {
        Subject::Value(value) | Subject::Variable { slot: value, .. } => quote(&values::label(tree, value)),
        Subject::Part(value, number) => quote(&format!("{}#{number}", values::label(tree, value))),
        Subject::Branch(op) if tree[op].has_regions => format!("the {}", quote(tree.op_name(op))),
        Subject::Branch(op) => {
            let kind = if tree.op_name(op) == "ret" { "return" } else { "branch" };
            format!("the {kind} in {}", block_label(tree, tree[op].block, quote))
        }
    }
}

fn block_label(tree: &Tree, block: BlockId, quote: &dyn Fn(&str) -> String) -> String {
    let reference = tree.block_reference(block);
    if reference.starts_with(['%', '^']) { quote(&wording::shortened(&reference)) } else { reference }
}

impl Reason {
    /// What it has its divergence from.
    pub fn earlier(&self) -> Option<Subject> {
        match self.cause {
            Cause::Source(_) => None,
            Cause::DependsOn(earlier) => Some(earlier),
            Cause::Join(branch) | Cause::AfterExit { branch, .. } | Cause::InCycle { branch, .. } => {
                Some(Subject::Branch(branch))
            }
        }
    }

    /// Whether it only goes between a value and one of its parts.
    fn is_renaming(&self) -> bool {
        matches!(
            (self.subject, self.cause),
            (Subject::Value(value), Cause::DependsOn(Subject::Part(other, _)))
            | (Subject::Part(value, _), Cause::DependsOn(Subject::Value(other))) if value == other
        )
    }

    /// Whether it is a plain step from an operand to a result.
    pub fn is_computation(&self) -> bool {
        let is_value = |subject| !matches!(subject, Subject::Branch(_));
        matches!(self.cause, Cause::DependsOn(earlier) if is_value(earlier) && is_value(self.subject))
    }

    /// A clause such as `%busy depends on %lane`.
    pub fn describe(&self, tree: &Tree, quote: &dyn Fn(&str) -> String) -> String {
        let name = |subject| label(tree, subject, quote);
        let branch = |op| name(Subject::Branch(op));
        let block = |block| block_label(tree, block, quote);
        let (op, own_block) = match self.subject {
            Subject::Value(value) | Subject::Part(value, _) | Subject::Variable { slot: value, .. } => {
                (defining_op(tree, value), defining_block(tree, value))
            }
            Subject::Branch(op) => (Some(op), None),
        };
        let predicate = match (self.cause, self.subject) {
            (Cause::Source(source), _) => describe_source(tree, self.subject, source, op, quote),
            (Cause::DependsOn(Subject::Branch(op)), _) => format!("is a result of {}, which diverges", branch(op)),
            (Cause::DependsOn(earlier), _) => format!("depends on {}", name(earlier)),
            (Cause::Join(op), _) => {
                let place = own_block.map_or(String::new(), |it| format!(" in {}", block(it)));
                format!("is chosen{place}, where the threads that part at {} meet again", branch(op))
            }
            (Cause::AfterExit { branch: op, header, value }, _) => format!(
                "reads {} after the cycle at {}, which threads leave apart because of {}",
                name(value),
                block(header),
                branch(op)
            ),
            (Cause::InCycle { branch: op, header }, _) => format!(
                "is in the irreducible cycle at {}, where the threads that part at {} cannot be told to be in step",
                block(header),
                branch(op)
            ),
        };
        format!("{} {predicate}", name(self.subject))
    }
}

fn describe_source(
    tree: &Tree,
    subject: Subject,
    source: Source,
    op: Option<OpId>,
    quote: &dyn Fn(&str) -> String,
) -> String {
    let holder = match subject {
        Subject::Value(value) => match tree[value].origin {
            Origin::Parameter(op) => Some(op),
            Origin::Argument(block) => tree[tree[block].region].parent,
            Origin::Result(op) => Some(op),
        },
        _ => op,
    };
    let origin = holder.map_or(String::new(), |op| {
        let is_callee = tree.callee(op).is_some();
        let mut globals = tree.names_of(op).iter().filter(|name| name.kind == NameKind::Global);
        let named = globals
            .find(|name| !is_callee || name.role == Role::Callee)
            .filter(|_| source != Source::Atomic || is_callee);
        quote(&wording::shortened(named.map_or(tree.op_name(op), |name| &tree[name.span])))
    });
    match source {
        Source::ThreadId => format!("is a thread id, from {origin}"),
        Source::WaveId => format!("is the id of a wave, from {origin}"),
        Source::Atomic => format!("comes from {origin}, which gives each thread its own result"),
        Source::PerLane => format!("comes from {origin}, which gives each lane its own value"),
        Source::PrivateLoad => "is loaded from memory that may be each thread's own".to_owned(),
        Source::UnknownCall => format!("comes from {origin}, and the analysis takes the result of any call to diverge"),
        Source::DivergentCall => format!("comes from {origin}, which returns a divergent value"),
        Source::UnknownParameter => format!("is a parameter of {origin}, which is no kernel"),
        Source::PassedParameter(_) => "is a parameter that a caller makes divergent".to_owned(),
    }
}
