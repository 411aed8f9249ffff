//! The dependences of an MLIR function, through `cf`'s branches and the regions of `scf` and `affine`.

use cyclens_syntax::mlir::{Literal, Operation, TypedValue};
use cyclens_syntax::{BlockId, OpId, Origin, RegionId, Role, TokenKind, Tree, ValueId, names};
use foldhash::HashMap;

use super::builtins::{self, Builtin, Gives, Scope};
use super::dependences::{BlockValue, Dependences, Source, Subject, Verdict};

/// Bounds the work that a mistyped `%r:N` can cause.
const MOST_PARTS: u32 = 1024;

/// How an op runs its regions.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Structure {
    /// At most one of them, chosen by its operands.
    Choice,
    /// With an induction variable between bounds.
    For,
    While,
    /// Once.
    Scope,
    /// As a kernel.
    Launch,
}

pub(super) fn structure(name: &str) -> Option<Structure> {
    Some(match name {
        "scf.if" | "scf.index_switch" | "affine.if" => Structure::Choice,
        "scf.for" | "affine.for" => Structure::For,
        "scf.while" => Structure::While,
        "scf.execute_region" | "memref.alloca_scope" => Structure::Scope,
        "gpu.launch" => Structure::Launch,
        _ => return None,
    })
}

/// Whether an op's results are known to follow from its operands and from memory alone.
pub(super) fn is_known(tree: &Tree, op: OpId) -> bool {
    const DIALECTS: [&str; 13] = [
        "affine", "arith", "builtin", "complex", "func", "gpu", "index", "llvm", "math", "memref", "nvvm", "rocdl",
        "vector",
    ];
    !tree[op].has_regions && builtins::is_in_any(tree.op_name(op), &DIALECTS)
}

/// A memref is a bundle too: a view for each thread has the same sizes for all.
pub(super) fn mixes_values(tree: &Tree, op: OpId) -> bool {
    let has_several_results = || Operation::new(tree, op).results().map(|(_, count)| u64::from(count)).sum::<u64>() > 1;
    matches!(tree.op_name(op), "llvm.insertvalue" | "memref.dim" | "memref.rank" | "memref.extract_strided_metadata")
        || tree.callee(op).is_some() && has_several_results()
}

pub(super) fn builtin(tree: &Tree, op: OpId) -> Option<Builtin> {
    let operation = Operation::new(tree, op);
    let argument = |index: usize| {
        let literal = match tree.operands(op).nth(index) {
            Some(operand) => Operation::new(tree, crate::values::defining_op(tree, operand?)?).constant(),
            // `rocdl.s.barrier.wait id = -1`, which once had no `id =`.
            None => Literal::read(operation.attribute("id").unwrap_or_else(|| {
                operation.head().split_once(TokenKind::Equals).map_or(operation.head(), |(_, id)| id)
            })),
        };
        Some(literal?.bits()? as i128)
    };
    if matches!(operation.name(), "llvm.inline_asm" | "nvvm.inline_ptx") {
        let written = || operation.head().words().find(|word| word.starts_with('"'));
        let assembly = operation.attribute("asm_string").map(|it| it.as_str()).or_else(written)?;
        return builtins::of_assembly(assembly.trim_matches('"'));
    }
    match builtins::of_mlir_op(operation.name(), &argument) {
        Some(builtin) => Some(with_clauses(operation, builtin)),
        None => builtins::of_symbol(&names::bare(&tree[tree.callee(op)?.span], tree.language), &argument),
    }
}

/// A word is looked for at any depth, which serves the custom and the generic form alike.
fn with_clauses(operation: Operation, builtin: Builtin) -> Builtin {
    let words = || operation.head().words().chain(operation.tail().words());
    let has = |word| words().any(|it| it == word);
    match operation.name() {
        "gpu.thread_id" | "gpu.global_id" => Builtin { axis: words().find_map(builtins::axis_named), ..builtin },
        // A named barrier waits for a number of subgroups, wherever they arrive.
        "gpu.barrier" if operation.tree.operands(operation.id).next().is_some() => Builtin::barrier(None),
        "gpu.barrier" if has("subgroup") => Builtin::barrier(Some(Scope::Wave)),
        "gpu.all_reduce" if !has("uniform") => Builtin::barrier(None),
        "gpu.subgroup_reduce" if has("cluster") || has("cluster_size") => Builtin::giving(Gives::Computed),
        "nvvm.barrier" | "nvvm.barrier.reduction" => {
            let second_operand = || operation.operand_segments()?.get(1)?.bits();
            let is_counted =
                has("number_of_threads") || operation.name() == "nvvm.barrier" && second_operand() == Some(1);
            if is_counted || has("false") { Builtin::giving(Gives::Computed) } else { builtin }
        }
        _ => builtin,
    }
}

pub(super) fn does_work(tree: &Tree, op: OpId) -> bool {
    let name = tree.op_name(op);
    name.contains("store") || name.contains("atomic") || tree.callee(op).is_some() && builtin(tree, op).is_none()
}

/// How many threads a function says that its work-groups have.
pub(super) fn known_threads(tree: &Tree, function: OpId) -> Option<u32> {
    let sizes = Operation::new(tree, function).attributes().find(|it| it.name.ends_with("known_block_size"))?;
    Literal::list(sizes.value)?.iter().try_fold(1u32, |all, size| all.checked_mul(size.bits()?.try_into().ok()?))
}

/// What the head of an op, or else the label of its entry block, defines for a region.
pub(super) fn region_arguments(tree: &Tree, op: OpId, region: RegionId) -> Vec<ValueId> {
    let labelled: Vec<ValueId> = tree.blocks_of(region).iter().take(1).flat_map(|&it| tree.arguments(it)).collect();
    if !labelled.is_empty() || tree.regions_of(op).next() != Some(region) {
        return labelled;
    }
    let defined = tree.names_of(op).iter().filter(|name| name.is_definition()).filter_map(|name| name.value());
    defined.filter(|&value| tree[value].origin == Origin::Parameter(op)).collect()
}

/// What an op's head uses, in order.
pub(super) fn operands(tree: &Tree, op: OpId) -> Vec<Option<Subject>> {
    Operation::new(tree, op).operands().iter().map(|operand| subject(tree, operand)).collect()
}

pub(super) fn subject(tree: &Tree, operand: &TypedValue) -> Option<Subject> {
    let value = operand.value?;
    Some(operand.result_number(tree).map_or(Subject::Value(value), |number| Subject::Part(value, number)))
}

pub(super) fn dependences(tree: &Tree, function: OpId, verdict: impl Fn(OpId) -> Verdict) -> Dependences {
    let mut linker = Linker { tree, all: Dependences::default(), inputs: HashMap::default() };
    for op in tree.regions_of(function).flat_map(|region| tree[region].ops.iter()) {
        let results = linker.results(op);
        match structure(tree.op_name(op)) {
            Some(structure) => linker.add_structure(op, structure, &results),
            None if tree.names_of(op).iter().any(|name| name.role == Role::Successor) => linker.add_branch(op),
            None => linker.add_plain(op, verdict(op), &results),
        }
    }
    let Linker { mut all, inputs, .. } = linker;
    let arguments = inputs.into_iter().map(|((block, value), only)| BlockValue {
        block,
        value: Subject::Value(value),
        is_merge: only.is_none(),
    });
    all.values.extend(arguments);
    all
}

struct Linker<'a> {
    tree: &'a Tree,
    all: Dependences,
    /// For each block argument, the value that all branches pass to it, if there is just one.
    inputs: HashMap<(BlockId, ValueId), Option<Subject>>,
}

impl Linker<'_> {
    /// One for each result. Also links the parts to their values.
    fn results(&mut self, op: OpId) -> Vec<Subject> {
        let (tree, mut results) = (self.tree, Vec::new());
        for (value, count) in Operation::new(tree, op).results() {
            let (whole, block) = (Subject::Value(value), tree[op].block);
            for part in (0..count.min(MOST_PARTS)).map(|number| Subject::Part(value, number)) {
                if count == 1 {
                    self.all.add(whole, part, block);
                    results.push(whole);
                } else {
                    self.all.add(part, whole, block);
                    results.push(part);
                }
            }
        }
        results
    }

    fn add_each(&mut self, from: &[Option<Subject>], to: impl IntoIterator<Item = Subject>, block: BlockId) {
        for (from, to) in from.iter().zip(to) {
            from.iter().for_each(|&from| self.all.add(from, to, block));
        }
    }

    fn add_all(&mut self, from: &[Option<Subject>], to: Subject, block: BlockId) {
        self.add_each(from, std::iter::repeat(to), block);
    }

    fn add_plain(&mut self, op: OpId, verdict: Verdict, results: &[Subject]) {
        let (Some(&first), block) = (results.first(), self.tree[op].block) else { return };
        match verdict {
            Verdict::Uniform => return,
            Verdict::Divergent(source) => self.all.sources.push((first, source)),
            Verdict::LikeOperands => self.add_all(&operands(self.tree, op), first, block),
            Verdict::LikeArguments(positions) => {
                self.add_all(&positions.pick(operands(self.tree, op)).collect::<Vec<_>>(), first, block);
            }
        }
        results[1..].iter().for_each(|&other| self.all.add(first, other, block));
        let values = self.tree.results(op).map(Subject::Value);
        self.all.values.extend(values.map(|value| BlockValue { block, value, is_merge: false }));
    }

    fn add_branch(&mut self, op: OpId) {
        let tree = self.tree;
        let is_known = builtins::is_in_any(tree.op_name(op), &["cf", "llvm"]);
        let Some(branch) = Operation::new(tree, op).branch().filter(|_| is_known) else { return };
        let subjects = |values: &[TypedValue]| values.iter().map(|it| subject(tree, it)).collect::<Vec<_>>();
        self.add_all(&subjects(&branch.conditions), Subject::Branch(op), tree[op].block);
        for destination in &branch.destinations {
            let (Some(block), passed) = (destination.block, subjects(&destination.arguments)) else { continue };
            self.add_each(&passed, tree.arguments(block).map(Subject::Value), block);
            for (&input, argument) in passed.iter().zip(tree.arguments(block)) {
                if input != Some(Subject::Value(argument)) {
                    let only = self.inputs.entry((block, argument)).or_insert(input);
                    *only = only.filter(|_| *only == input);
                }
            }
        }
    }

    fn add_structure(&mut self, op: OpId, structure: Structure, results: &[Subject]) {
        let (tree, block, branch) = (self.tree, self.tree[op].block, Subject::Branch(op));
        let (inputs, regions) = (operands(tree, op), tree.regions_of(op).collect::<Vec<_>>());
        let arguments = |index: usize| -> Vec<Subject> {
            let region = regions.get(index).into_iter();
            region.flat_map(|&region| region_arguments(tree, op, region)).map(Subject::Value).collect()
        };
        let yields = |index: usize| regions.get(index).into_iter().flat_map(|&region| yielded(tree, region));
        results.iter().for_each(|&result| self.all.add(branch, result, block));
        match structure {
            Structure::Choice | Structure::Scope => {
                self.add_all(&inputs, branch, block);
                for (at, values) in (0..regions.len()).flat_map(yields) {
                    self.add_each(&values, results.iter().copied(), at);
                }
            }
            Structure::For => {
                let arguments = arguments(0);
                let Some((&induction, carried)) = arguments.split_first() else { return };
                let (bounds, initial) = inputs.split_at(inputs.len().saturating_sub(carried.len()));
                self.add_all(bounds, branch, block);
                // The threads that are still in the loop count alike, wherever each stops.
                match (tree.op_name(op), bounds) {
                    ("scf.for", &[lower, _, step]) => self.add_all(&[lower, step], induction, block),
                    _ => self.add_all(bounds, induction, block),
                }
                for (at, values) in yields(0).chain([(block, initial.to_vec())]) {
                    self.add_each(&values, carried.iter().copied(), at);
                    self.add_each(&values, results.iter().copied(), at);
                }
            }
            Structure::While => {
                for (at, values) in yields(1).chain([(block, inputs)]) {
                    self.add_each(&values, arguments(0), at);
                }
                for (at, values) in yields(0) {
                    let Some((condition, passed)) = values.split_first() else { continue };
                    self.add_all(&[*condition], branch, at);
                    self.add_each(passed, arguments(1), at);
                    self.add_each(passed, results.iter().copied(), at);
                }
            }
            Structure::Launch => {
                let ids = launch_thread_ids(tree, op, arguments(0));
                self.all.sources.extend(ids.into_iter().map(|id| (id, Source::ThreadId)));
            }
        }
    }
}

/// What each block that ends a region hands to the region's op.
fn yielded(tree: &Tree, region: RegionId) -> impl Iterator<Item = (BlockId, Vec<Option<Subject>>)> {
    let ends_region = |&op: &OpId| {
        matches!(tree.op_name(op), "scf.yield" | "scf.condition" | "affine.yield" | "memref.alloca_scope.return")
    };
    let ends = tree.blocks_of(region).iter().filter_map(|&block| tree.last_op(block)).filter(ends_region);
    ends.map(|op| (tree[op].block, operands(tree, op)))
}

/// In generic form they follow the three ids of the block.
pub(super) fn launch_thread_ids(tree: &Tree, op: OpId, arguments: Vec<Subject>) -> Vec<Subject> {
    let Some(threads) = Operation::new(tree, op).head().clause("threads") else {
        return arguments.into_iter().skip(3).take(3).collect();
    };
    let ids = threads.list().filter_map(|id| tree[tree.name_at(id.span.start)?].value());
    ids.map(Subject::Value).collect()
}
