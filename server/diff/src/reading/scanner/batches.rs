//! Tokens that are lexed a batch at a time. The lexer then keeps its state in registers, and a look ahead is a load.

use cyclens_syntax::{Token, TokenKind};

const BATCH: usize = 64;

/// Comments are left out.
pub(super) struct Batches<Tokens> {
    rest: Tokens,
    batch: Vec<Token>,
    taken: usize,
}

impl<Tokens: Iterator<Item = Token>> Batches<Tokens> {
    pub fn new(tokens: Tokens) -> Batches<Tokens> {
        Batches { rest: tokens, batch: Vec::with_capacity(BATCH), taken: 0 }
    }

    #[inline(always)]
    pub fn next_if(&mut self, takes: impl FnOnce(&Token) -> bool) -> Option<Token> {
        if self.taken == self.batch.len() {
            self.refill();
        }
        self.batch.get(self.taken).copied().filter(takes).inspect(|_| self.taken += 1)
    }

    #[inline(never)]
    fn refill(&mut self) {
        self.batch.clear();
        self.taken = 0;
        while self.batch.len() < BATCH
            && let Some(token) = self.rest.next()
        {
            if token.kind != TokenKind::Comment {
                self.batch.push(token);
            }
        }
    }
}
