//! The rules that LLVM 22's verifier has for convergence tokens.

use cyclens_graph::{CycleId, Levels, reverse_postorder};
use cyclens_syntax::llvm::{Instruction, Operand, OperandKind, Type};
use cyclens_syntax::{BlockId, OpId, RegionId, Span, Tree};
use foldhash::HashMap;

use super::builtins::{is_in, is_in_any};
use super::llvm;
use super::open_tokens::{OpenTokens, Stack};
use crate::code::Code;
use crate::flow::Flow;
use crate::values::{self, defining_op};
use crate::wording;

/// What the rest of the module says of a function.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Convergence {
    /// None where its attributes are in a group that is not there.
    pub is_convergent: Option<bool>,
    /// Where it names a function or an attribute group with `convergent`, ascending.
    pub convergent_names: Vec<u32>,
}

#[derive(Debug)]
pub struct Fault {
    /// The call's result and opcode.
    pub span: Span,
    pub kind: TokenFault,
}

/// A token, a call or a block, with what a message calls it.
#[derive(Debug)]
pub struct Mention {
    pub span: Span,
    pub label: String,
}

#[derive(Debug)]
pub enum TokenFault {
    SecondBundle,
    /// A bundle that does not hold exactly one token.
    BadBundle,
    /// A token that none of the three intrinsics made.
    ForeignToken {
        token: Mention,
    },
    EntryNotConvergent,
    EntryOutsideEntryBlock,
    /// An `entry` or `loop` after a convergent call of its block.
    AfterConvergent {
        earlier: Mention,
    },
    /// An `entry` or `anchor` with a token.
    NeedlessToken,
    LoopWithoutToken,
    /// A convergent call with no token, in a function where another has or makes one.
    Uncontrolled {
        controlled: Mention,
    },
    NotDominated {
        token: Mention,
    },
    /// On some path, an older token is used between the token's definition and this use.
    BadlyNested {
        token: Mention,
    },
    /// Used by no `loop`, in a cycle that does not hold its definition.
    OuterToken {
        token: Mention,
        header: Mention,
    },
    /// A heart that is not in its cycle's header, or whose cycle has other entries too.
    HeartNotDominating {
        token: Mention,
        header: Mention,
        is_reducible: bool,
    },
    SecondHeart {
        first: Mention,
        header: Mention,
    },
}

impl Mention {
    fn of_call(tree: &Tree, op: OpId) -> Mention {
        let label = tree.results(op).next().map_or_else(|| "a call".to_owned(), |value| values::label(tree, value));
        Mention { span: tree.op_anchor(op), label }
    }

    fn of_block(tree: &Tree, block: BlockId) -> Mention {
        Mention { span: tree.block_anchor(block), label: wording::shortened(&tree.block_reference(block)).into_owned() }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Maker {
    Entry,
    Loop,
    Anchor,
}

fn maker(tree: &Tree, op: OpId) -> Option<Maker> {
    match llvm::callee(tree, op)?.strip_prefix("llvm.experimental.convergence.")? {
        "entry" => Some(Maker::Entry),
        "loop" => Some(Maker::Loop),
        "anchor" => Some(Maker::Anchor),
        _ => None,
    }
}

fn bundles(tree: &Tree, op: OpId) -> impl Iterator<Item = &[Operand]> {
    let all = tree.instruction(op).and_then(Instruction::call).into_iter().flat_map(|call| call.bundles());
    all.filter(|bundle| bundle.tag == "convergencectrl").map(|bundle| bundle.operands)
}

/// Whether an op makes or uses a token.
pub(super) fn takes_part(tree: &Tree, op: OpId) -> bool {
    maker(tree, op).is_some() || bundles(tree, op).next().is_some()
}

/// In the order of the text.
pub fn faults(code: &Code, function: OpId, around: &Convergence) -> Vec<Fault> {
    let tree = &code.tree;
    let is_sound = |&body: &RegionId| !tree[function].damaged && code.flow(body).is_none_or(|flow| flow.is_sound);
    let Some(body) = tree.regions_of(function).next().filter(is_sound) else { return Vec::new() };
    let mut verifier = Verifier { tree, used: HashMap::default(), hearts: HashMap::default(), faults: Vec::new() };
    verifier.check_calls(body, around);
    verifier.check_regions(body, code.flow(body));
    verifier.faults.sort_by_key(|&(op, _)| op);
    verifier.faults.into_iter().map(|(op, kind)| Fault { span: tree.op_anchor(op), kind }).collect()
}

struct Verifier<'a> {
    tree: &'a Tree,
    /// The maker of the token that each call uses.
    used: HashMap<OpId, OpId>,
    hearts: HashMap<CycleId, OpId>,
    faults: Vec<(OpId, TokenFault)>,
}

impl Verifier<'_> {
    fn check_calls(&mut self, body: RegionId, around: &Convergence) {
        let tree = self.tree;
        let calls = || tree[body].ops.iter().filter_map(|op| tree.instruction(op)).filter(|it| it.opcode.is_call());
        let controlled = calls().map(|call| call.op).find(|&op| takes_part(tree, op));
        let mut last_convergent: Option<OpId> = None;
        for call in calls() {
            let (op, block) = (call.op, tree[call.op].block);
            let (has_bundle, is_convergent) = (bundles(tree, op).next().is_some(), is_convergent(call, around));
            let earlier = last_convergent.filter(|&earlier| tree[earlier].block == block);
            let fault = match (maker(tree, op), earlier) {
                (Some(Maker::Entry), _) if around.is_convergent == Some(false) => Some(TokenFault::EntryNotConvergent),
                (Some(Maker::Entry), _) if tree[block].index > 0 => Some(TokenFault::EntryOutsideEntryBlock),
                (Some(Maker::Entry | Maker::Anchor), _) if has_bundle => Some(TokenFault::NeedlessToken),
                (Some(Maker::Loop), _) if !has_bundle => Some(TokenFault::LoopWithoutToken),
                (Some(Maker::Entry | Maker::Loop), Some(earlier)) => {
                    Some(TokenFault::AfterConvergent { earlier: Mention::of_call(tree, earlier) })
                }
                (None, _) if is_convergent && !has_bundle => {
                    controlled.map(|it| TokenFault::Uncontrolled { controlled: Mention::of_call(tree, it) })
                }
                _ => None,
            };
            let fault = self.note_token(op).err().or(fault);
            self.faults.extend(fault.map(|fault| (op, fault)));
            last_convergent = is_convergent.then_some(op).or(last_convergent);
        }
    }

    fn note_token(&mut self, op: OpId) -> Result<(), TokenFault> {
        let (tree, mut bundles) = (self.tree, bundles(self.tree, op));
        let token = match (bundles.next(), bundles.next()) {
            (None, _) => return Ok(()),
            (_, Some(_)) => return Err(TokenFault::SecondBundle),
            (Some([token]), _) if token.ty.id == Type::TOKEN => token,
            _ => return Err(TokenFault::BadBundle),
        };
        // A name with no definition is another rule's.
        if token.kind == OperandKind::Local && token.value(tree).is_none() {
            return Ok(());
        }
        let made = token.value(tree).and_then(|value| defining_op(tree, value)).filter(|&it| maker(tree, it).is_some());
        let foreign = || Mention { span: token.span, label: wording::shortened(&tree[token.span]).into_owned() };
        self.used.insert(op, made.ok_or_else(|| TokenFault::ForeignToken { token: foreign() })?);
        Ok(())
    }

    /// A use closes the regions of all younger tokens, so the open ones are a stack.
    fn check_regions(&mut self, body: RegionId, flow: Option<&Flow>) {
        let (tree, blocks) = (self.tree, self.tree.blocks_of(body));
        let levels = flow.map(|flow| Levels::new(&flow.cycles));
        let dominates =
            |token: OpId, node| flow.is_none_or(|it| it.dominators().dominates(tree[tree[token].block].index, node));
        let mut tokens = OpenTokens::default();
        let mut at_start: Vec<Option<Stack>> = vec![None; blocks.len()];
        for node in flow.map_or_else(|| (0..blocks.len() as u32).collect(), |flow| reverse_postorder(&flow.graph)) {
            let mut open = at_start[node as usize].unwrap_or_default();
            for op in tree.ops_of(blocks[node as usize]) {
                if let Some(&token) = self.used.get(&op) {
                    let fault = match tokens.down_to(open, token) {
                        _ if !dominates(token, node) => {
                            Some(TokenFault::NotDominated { token: Mention::of_call(tree, token) })
                        }
                        None => Some(TokenFault::BadlyNested { token: Mention::of_call(tree, token) }),
                        Some(rest) => {
                            open = rest;
                            levels.as_ref().and_then(|levels| self.check_cycles(levels, blocks, op, token))
                        }
                    };
                    self.faults.extend(fault.map(|fault| (op, fault)));
                }
                if maker(tree, op).is_some() {
                    open = tokens.push(open, op);
                }
            }
            for &next in flow.map_or(&[][..], |flow| flow.graph.successors(node)) {
                at_start[next as usize] = Some(match at_start[next as usize] {
                    Some(other) => tokens.shared(open, other),
                    None => tokens.pop_until(open, |token| dominates(token, next)),
                });
            }
        }
    }

    fn check_cycles(&mut self, levels: &Levels, blocks: &[BlockId], op: OpId, token: OpId) -> Option<TokenFault> {
        let (tree, cycles) = (self.tree, levels.cycles);
        let node = tree[tree[op].block].index;
        let cycle = levels.outermost_between(node, tree[tree[token].block].index)?;
        let (token, is_reducible) = (Mention::of_call(tree, token), cycles.is_reducible(cycle));
        let header = Mention::of_block(tree, blocks[cycles.header(cycle) as usize]);
        if maker(tree, op) != Some(Maker::Loop) {
            return Some(TokenFault::OuterToken { token, header });
        }
        match self.hearts.get(&cycle) {
            Some(&first) => Some(TokenFault::SecondHeart { first: Mention::of_call(tree, first), header }),
            None if !is_reducible || node != cycles.header(cycle) => {
                Some(TokenFault::HeartNotDominating { token, header, is_reducible })
            }
            None => self.hearts.insert(cycle, op).and(None),
        }
    }
}

/// LLVM gives an intrinsic its own attributes, whatever its declaration says.
fn is_convergent(call: Instruction, around: &Convergence) -> bool {
    let is_listed = |start: u32| around.convergent_names.binary_search(&start).is_ok();
    let callee = llvm::callee(call.tree, call.op).unwrap_or_default();
    call.attributes().any(|it| it.name == "convergent" || is_listed(it.span.start))
        || call.operands.first().is_some_and(|callee| is_listed(callee.span.start))
        || callee.strip_prefix("llvm.").is_some_and(is_convergent_intrinsic)
}

fn is_convergent_intrinsic(name: &str) -> bool {
    const AMDGCN: &[&str] = &[
        "ballot",
        "ds.append",
        "ds.bpermute",
        "ds.consume",
        "ds.gws",
        "ds.permute",
        "ds.swizzle",
        "fcmp",
        "icmp",
        "inverse.ballot",
        "mfma",
        "mov.dpp",
        "mov.dpp8",
        "permlane",
        "permlane16",
        "permlane32",
        "permlane64",
        "permlanex16",
        "readfirstlane",
        "readlane",
        "s.barrier",
        "sched",
        "set.inactive",
        "smfmac",
        "strict",
        "swmmac",
        "update.dpp",
        "wave.barrier",
        "wave.reduce",
        "wave.shuffle",
        "wmma",
        "wqm.vote",
        "writelane",
        "wwm",
    ];
    const NVVM: &[&str] = &[
        "activemask",
        "bar",
        "barrier",
        "barrier0",
        "elect",
        "ldmatrix",
        "match",
        "mbarrier",
        "redux",
        "shfl",
        "stmatrix",
        "vote",
        "wgmma",
    ];
    match name.split_once('.') {
        Some(("amdgcn", name)) => is_in_any(name, AMDGCN),
        Some(("nvvm", name)) => is_in_any(name, NVVM),
        Some(("dx" | "spv", name)) => is_in_any(name, &["wave", "group.memory"]),
        _ => is_in(name, "experimental.convergence") || is_in(name, "is.constant"),
    }
}
