//! Every reduction, in the order in which a round tries them: the large gains first.

mod attributes;
mod block_arguments;
mod blocks;
mod branches;
mod decorations;
mod definitions;
mod forwards;
mod globals;
mod invokes;
mod lines;
mod merges;
mod metadata;
mod modules;
mod operands;
mod ops;
mod parameters;
mod region_results;
mod regions;
mod renaming;
mod returns;
mod slices;
mod types;

use crate::form::Form;
use crate::mending::Mending;
use crate::module::Module;
use crate::parts::Parts;

pub(crate) struct Reduction {
    pub forms: &'static [Form],
    pub parts: fn(&Module) -> Parts<'_>,
    pub mending: Mending,
}

const IR: &[Form] = &[Form::LLVM, Form::MLIR];
const LLVM: &[Form] = &[Form::LLVM];
const MLIR: &[Form] = &[Form::MLIR];
const ANY: &[Form] = &[Form::LLVM, Form::MLIR, Form::Lines];

const fn row(parts: fn(&Module) -> Parts<'_>, forms: &'static [Form], mending: Mending) -> Reduction {
    Reduction { forms, parts, mending }
}

pub(crate) static REDUCTIONS: &[Reduction] = &[
    row(definitions::all_but_the_suspect, IR, Mending::NONE),
    row(decorations::all_at_once, IR, Mending::TOP_LEVEL),
    row(definitions::definitions, IR, Mending::NONE),
    row(definitions::unused_descriptions, IR, Mending::NONE),
    row(decorations::by_kind, IR, Mending::TOP_LEVEL),
    row(slices::all_but_the_suspects, IR, Mending::KEEP_OPS),
    row(invokes::to_calls, LLVM, Mending::FULL),
    row(blocks::blocks, IR, Mending::FULL),
    row(regions::whole_ops, MLIR, Mending::FULL),
    row(ops::ops, IR, Mending::FULL),
    row(branches::to_one_target, IR, Mending::FULL),
    row(branches::cases, IR, Mending::FULL),
    row(block_arguments::block_arguments, MLIR, Mending::KEEP_OPS),
    row(merges::into_predecessors, IR, Mending::FULL),
    row(returns::fewer_results, IR, Mending::FULL),
    row(regions::unwrapped, MLIR, Mending::FULL),
    row(region_results::region_results, MLIR, Mending::FULL),
    row(returns::earlier_values, IR, Mending::FULL),
    row(forwards::to_operands, IR, Mending::FULL),
    row(forwards::to_equal_ops, IR, Mending::FULL),
    row(blocks::blocks, IR, Mending::KEEP_OPS),
    row(ops::ops, IR, Mending::KEEP_OPS),
    row(branches::to_one_target, IR, Mending::KEEP_OPS),
    row(returns::fewer_results, IR, Mending::KEEP_OPS),
    row(regions::unwrapped, MLIR, Mending::KEEP_OPS),
    row(region_results::region_results, MLIR, Mending::KEEP_OPS),
    row(ops::last_in_regions, MLIR, Mending::FULL),
    row(ops::with_other_types, MLIR, Mending::KEEP_OPS),
    row(ops::ops, IR, Mending::TO_CONSTANTS),
    row(regions::later_regions, MLIR, Mending::KEEP_OPS),
    row(operands::operands, IR, Mending::FULL),
    row(globals::to_parameters, LLVM, Mending::TOP_LEVEL),
    row(parameters::parameters, IR, Mending::KEEP_OPS),
    row(modules::braces, MLIR, Mending::TOP_LEVEL),
    row(decorations::one_by_one, IR, Mending::TOP_LEVEL),
    row(attributes::in_groups, LLVM, Mending::TOP_LEVEL),
    row(attributes::in_dictionaries, MLIR, Mending::TOP_LEVEL),
    row(metadata::elements, LLVM, Mending::TOP_LEVEL),
    row(types::aggregates, LLVM, Mending::FULL),
    row(types::shapes, IR, Mending::TOP_LEVEL),
    row(types::lengths, IR, Mending::TOP_LEVEL),
    row(ops::ops, IR, Mending::LEAST),
    row(definitions::any_entity, IR, Mending::NONE),
    row(lines::outermost, ANY, Mending::NONE),
    row(lines::nested, ANY, Mending::NONE),
];
