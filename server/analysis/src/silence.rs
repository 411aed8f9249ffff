//! The stretches of an item in which its comments silence findings.

use cyclens_syntax::{DirectiveKind, Span, Tree};

use crate::rules::syntax_error;
use crate::{Rule, Severity};

#[derive(Default)]
pub(crate) struct Silences {
    /// `(where, the codes)` of each `cyclens: allow`, in the order of `where`.
    allowed: Box<[(Span, Span)]>,
    /// The codes allowed before any code in the item. In a file's first item they hold for the whole file.
    leading: Box<[Span]>,
    /// Where an `expected-error` announces an error, in order.
    announced: Box<[Span]>,
}

impl Silences {
    pub fn new(tree: &Tree) -> Silences {
        let (mut allowed, mut leading, mut announced) = (Vec::new(), Vec::new(), Vec::new());
        for directive in &tree.directives {
            match directive.kind {
                DirectiveKind::Allow { codes, trailing } => {
                    let target = if trailing {
                        enclosing(tree, directive.span.start)
                    } else {
                        following(tree, directive.span.end)
                    };
                    allowed.extend(target.map(|target| (target, codes)));
                    if tree.ops.first().is_none_or(|op| directive.span.end <= op.span.start) {
                        leading.push(codes);
                    }
                }
                DirectiveKind::ExpectedError { line } => announced.push(announced_stretch(tree, line)),
            }
        }
        allowed.sort();
        announced.sort();
        Silences { allowed: allowed.into(), leading: leading.into(), announced: announced.into() }
    }

    /// Whether a finding at `span` is silenced. `text` is that of the item.
    pub fn covers(&self, text: &str, rule: &Rule, span: Span) -> bool {
        let starting_before = &self.allowed[..self.allowed.partition_point(|(target, _)| target.start <= span.start)];
        let is_allowed = |&(target, codes): &(Span, Span)| target.touches(span.start) && names_rule(&text[codes], rule);
        // MLIR may notice a syntax error some lines after we do.
        let is_announced = |stretch: &Span| stretch.touches(span.start) || *rule == syntax_error::RULE;
        starting_before.iter().rev().any(is_allowed)
            || rule.severity == Severity::Error && self.announced.iter().any(is_announced)
    }

    pub fn leads_with(&self, text: &str, rule: &Rule) -> bool {
        self.leading.iter().any(|&codes| names_rule(&text[codes], rule))
    }
}

fn names_rule(codes: &str, rule: &Rule) -> bool {
    codes.split(',').any(|code| code.trim() == rule.code)
}

/// The next block, function or global.
fn following(tree: &Tree, offset: u32) -> Option<Span> {
    let blocks = &tree.blocks[tree.blocks.partition_point(|block| block.span.start < offset)..];
    let block = blocks.iter().find(|block| tree[block.region].parent.is_some()).map(|block| block.span);
    let ops = tree.ops.partition_point(|op| op.span.start < offset)..tree.ops.len();
    let before_block = ops
        .map(cyclens_syntax::OpId::new)
        .take_while(|&op| block.is_none_or(|block| tree[op].span.start <= block.start));
    let mut entities = before_block.filter(|&op| tree.parent_op(op).is_none() || tree.symbol_of(op).is_some());
    entities.next().map(|op| tree[op].span).or(block)
}

/// What a comment at the end of a line is about: the function or global that the line begins, or else its block.
fn enclosing(tree: &Tree, offset: u32) -> Option<Span> {
    let line = cyclens_syntax::line_start(&tree.text, offset as usize) as u32;
    following(tree, line).filter(|next| next.start < offset).or_else(|| Some(tree[tree.block_at(offset)?].span))
}

/// The line, and the whole of the ops on it: MLIR reports at an op's start what we report at an operand.
fn announced_stretch(tree: &Tree, line: Span) -> Span {
    let next = tree.ops.partition_point(|op| op.span.start < line.start);
    let reaching_in = tree.ops[..next].last().filter(|op| !op.has_regions && op.span.end > line.start);
    let starting = tree.ops[next..].iter().take_while(|op| op.span.start <= line.end);
    let ops = reaching_in.into_iter().chain(starting);
    ops.fold(line, |all, op| Span { start: all.start.min(op.span.start), end: all.end.max(op.span.end) })
}
