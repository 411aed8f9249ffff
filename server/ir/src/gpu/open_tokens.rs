//! Stacks of convergence tokens that share their lower parts, so that each block can have one at no cost.

use cyclens_syntax::OpId;
use foldhash::HashMap;

/// Its top token. The default is empty.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Stack(Option<usize>);

#[derive(Default)]
pub(super) struct OpenTokens {
    tokens: Vec<OpenToken>,
    by_op: HashMap<OpId, Stack>,
}

struct OpenToken {
    op: OpId,
    height: u32,
    below: Stack,
    /// Further below, by skew-binary steps, so that any descent is logarithmic.
    jump: Stack,
}

impl OpenTokens {
    fn height(&self, stack: Stack) -> u32 {
        stack.0.map_or(0, |top| self.tokens[top].height)
    }

    fn jump(&self, stack: Stack) -> Stack {
        stack.0.map_or(stack, |top| self.tokens[top].jump)
    }

    pub fn push(&mut self, below: Stack, op: OpId) -> Stack {
        let (once, twice) = (self.jump(below), self.jump(self.jump(below)));
        let are_equal = self.height(below) - self.height(once) == self.height(once) - self.height(twice);
        let stack = Stack(Some(self.tokens.len()));
        self.tokens.push(OpenToken {
            op,
            height: self.height(below) + 1,
            below,
            jump: if are_equal { twice } else { below },
        });
        self.by_op.insert(op, stack);
        stack
    }

    /// `stays` must also hold of every token below one that it holds of.
    pub fn pop_until(&self, mut stack: Stack, stays: impl Fn(OpId) -> bool) -> Stack {
        let goes = |stack: Stack| stack.0.map(|top| &self.tokens[top]).filter(|token| !stays(token.op));
        while let Some(token) = goes(stack) {
            stack = if goes(token.jump).is_some() { token.jump } else { token.below };
        }
        stack
    }

    /// The part of a stack that has a token on top. None if that is not in it.
    pub fn down_to(&self, stack: Stack, token: OpId) -> Option<Stack> {
        let wanted = *self.by_op.get(&token)?;
        Some(self.pop_until(stack, |op| self.height(self.by_op[&op]) <= self.height(wanted))).filter(|&it| it == wanted)
    }

    /// The tokens that are in both.
    pub fn shared(&self, first: Stack, second: Stack) -> Stack {
        self.pop_until(first, |token| self.down_to(second, token).is_some())
    }
}
