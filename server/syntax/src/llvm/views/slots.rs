//! What comes next in an instruction or a constant that is cut short. It goes by shape, since the text is half typed.

use crate::lexer::TokenKind;
use crate::llvm::words::is_type_word;
use crate::model::Opcode;
use crate::phrase::Phrase;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperandSlot {
    Type,
    Value,
    /// The two halves of a phi's pair.
    IncomingValue,
    IncomingBlock,
}

impl OperandSlot {
    /// An operand is a type and then a value, but a phi's, and the second of a binary op, repeat no type.
    pub fn after(start: Phrase) -> OperandSlot {
        let opcode = start.words().find_map(Opcode::from_word);
        let shares_type = opcode.is_some_and(|opcode| opcode.is_binary() || opcode == Opcode::Phi);
        // For each open bracket, whether the operand round it had its type.
        let (mut open, mut has_type, mut last) = (Vec::new(), false, TokenKind::End);
        for (token, word) in start.tokens().zip(start.words()) {
            match (token.kind, word) {
                (TokenKind::OpenParen | TokenKind::OpenSquare | TokenKind::OpenBrace | TokenKind::Less, _) => {
                    open.push(std::mem::take(&mut has_type))
                }
                (TokenKind::CloseParen, _) => has_type = open.pop().unwrap_or(false),
                (TokenKind::CloseSquare | TokenKind::CloseBrace | TokenKind::Greater, _) => {
                    has_type = open.pop().is_some()
                }
                (TokenKind::Comma, _) if open.is_empty() => has_type = shares_type,
                (TokenKind::Comma | TokenKind::Equals, _) | (_, "to" | "x") => has_type = false,
                (TokenKind::Percent, _) | (_, "void" | "within" | "from") => has_type = true,
                _ => has_type |= is_type_word(word),
            }
            last = token.kind;
        }
        match (opcode == Some(Opcode::Phi) && open == [true], last) {
            (true, TokenKind::Comma) => OperandSlot::IncomingBlock,
            (true, _) => OperandSlot::IncomingValue,
            _ if has_type => OperandSlot::Value,
            _ => OperandSlot::Type,
        }
    }
}
