//! A function's body: blocks, and instructions however they are spread over lines.

use super::parser::Parser;
use super::resolve::Numbering;
use super::words::{Word, classify};
use crate::builder::{OpenRegion, unclosed_message};
use crate::lexer::TokenKind;
use crate::model::{NameKind, Opcode, Origin, Role};
use crate::text::Span;

/// What has been seen of one instruction.
struct Seen {
    opcode: Opcode,
    indent: u32,
    /// Comma-separated operands outside brackets.
    operands: u32,
    labels: u32,
    /// The word `label` was seen. A phi does not repeat its type, so its values may then be blocks.
    has_label_type: bool,
    has_arguments: bool,
    returns_void: bool,
    /// `call void (i32)* @f()`: once the callee's type, since 3.7 the type returned. A named type may be either, too.
    has_unclear_result: bool,
    last_word: Word,
}

impl Parser<'_> {
    /// Reads from `{` to `}`, or to the next entity if the `}` is missing.
    pub fn body(&mut self, first_value: usize) {
        let (function, opening) = (self.op, self.token.span);
        let mut region = self.out.open_region(Some(function), opening.start);
        if self.token.kind == TokenKind::OpenBrace {
            self.advance();
        }
        let mut numbering = Numbering::Exact;
        loop {
            self.exact_code(function, &mut region, &mut numbering);
            self.op = function;
            self.out.tree.tie(self.token.span.start);
            match self.token.kind {
                TokenKind::CloseBrace => {
                    if self.out.tree.ops.len() == function.index() + 1 && region.block.is_none() {
                        self.error(opening.to(self.token.span), "A function's body needs at least one block.");
                    }
                    self.advance();
                    break;
                }
                TokenKind::Label => {
                    let span = self.token.span;
                    let label =
                        self.out.name(Span { end: span.end - 1, ..span }, function, NameKind::Block, Role::Definition);
                    self.out.open_block(&mut region, span, Some(label));
                    self.advance();
                }
                _ if self.at_entity() => {
                    self.error(opening, unclosed_message(b'{'));
                    break;
                }
                _ => self.instruction(&mut region, &mut numbering),
            }
        }
        self.out.close_region(&region, self.previous.span.end);
        super::resolve::function(&mut self.out.tree, self.lexer.text, function, region.id, first_value, numbering);
    }

    fn instruction(&mut self, region: &mut OpenRegion, numbering: &mut Numbering) {
        if self.at_word("uselistorder") {
            // It follows the last terminator, but begins no block.
            let last = self.out.tree.block_ids().next_back();
            region.block = last.filter(|&block| self.out.tree[block].region == region.id);
        }
        let op = self.out.open_op(region, self.token.span.start, Opcode::Unknown);
        self.op = op;
        let indent = self.token.indent;
        let is_named = self.token.kind == TokenKind::Percent && self.before_equals();
        if is_named {
            let name = self.name(NameKind::Value, Role::Definition);
            self.out.value(Some(name), Origin::Result(op));
            self.advance();
            self.advance();
        }
        let opcode = self.opcode(is_named);
        self.out.op_mut(op).opcode = opcode;
        let mut seen = Seen {
            opcode,
            indent,
            operands: 0,
            labels: 0,
            has_label_type: false,
            has_arguments: false,
            returns_void: false,
            has_unclear_result: false,
            last_word: Word::BeforeType,
        };
        self.in_metadata = matches!(opcode, Opcode::DebugRecord | Opcode::UseListOrder);
        self.operands(&mut seen);
        self.reread_instruction();
        self.check_shape(&seen, is_named);
        self.end_brackets();
        self.out.close_op(op, self.previous.span.end);
        if !is_named && opcode.has_result() && !seen.returns_void {
            self.out.value(None, Origin::Result(op));
        }
        if !is_named && (opcode == Opcode::Unknown || seen.has_unclear_result) {
            *numbering = Numbering::Guessed;
        }
        self.out.op_mut(op).may_continue = opcode == Opcode::Unknown && !is_named;
        if opcode.is_terminator() || opcode == Opcode::Unknown && seen.labels > 0 {
            region.block = None;
        }
    }

    /// Takes the opcode, or reports that there is none.
    fn opcode(&mut self, is_named: bool) -> Opcode {
        let mut word = (self.token.kind == TokenKind::Word).then(|| classify(self.text(self.token)));
        if word == Some(Word::CallPrefix) {
            self.advance();
            word = (self.token.kind == TokenKind::Word).then(|| classify(self.text(self.token)));
        }
        let opcode = match word {
            Some(Word::Opcode(opcode)) => opcode,
            Some(Word::Other) => Opcode::Unknown,
            None if self.token.kind == TokenKind::Hash && self.text(self.token).starts_with("#dbg") => {
                Opcode::DebugRecord
            }
            _ if is_named || self.previous.span.start >= self.out.tree[self.op].span.start => {
                self.error(self.previous.span, format!("An instruction must follow `{}`.", self.text(self.previous)));
                return Opcode::Unknown;
            }
            _ => {
                if !matches!(self.token.kind, TokenKind::Invalid | TokenKind::Unterminated) {
                    self.error(self.token.span, "An instruction or a label must begin here.");
                }
                self.constant_token();
                return Opcode::Unknown;
            }
        };
        self.out.op_mut(self.op).name = self.token.span;
        self.advance();
        opcode
    }

    fn operands(&mut self, seen: &mut Seen) {
        loop {
            let is_outermost = self.brackets.is_empty();
            let may_end = is_outermost || self.token.starts_line();
            match self.token.kind {
                TokenKind::Word => {
                    let word = classify(self.text(self.token));
                    if may_end && self.word_ends_instruction(word, seen) {
                        return;
                    }
                    self.word(word, seen);
                }
                TokenKind::Percent if may_end && self.before_equals() => return,
                TokenKind::Percent => self.local_name(seen),
                TokenKind::Comma => {
                    if is_outermost && matches!(self.previous.kind, TokenKind::Comma) {
                        self.error(self.token.span, "An operand is missing before this `,`.");
                    }
                    seen.operands = seen.operands.max(1) + u32::from(is_outermost);
                    self.operand_token();
                    self.has_type = if is_outermost { seen.opcode.is_binary() } else { self.in_phi_pair(seen) };
                    continue;
                }
                TokenKind::OpenSquare => {
                    self.operand_token();
                    self.has_type = self.in_phi_pair(seen);
                }
                TokenKind::End => return,
                TokenKind::Label if is_outermost || may_end && !self.in_list() => return,
                TokenKind::CloseBrace if !self.brackets.iter().any(|bracket| bracket.opener == b'{') => return,
                TokenKind::Hash if may_end && self.text(self.token).starts_with("#dbg") => return,
                TokenKind::At | TokenKind::Bang | TokenKind::Dollar if self.token.starts_line() && self.at_entity() => {
                    return;
                }
                TokenKind::At
                    if is_outermost && seen.opcode.is_call() && !seen.has_arguments && self.at_arguments() =>
                {
                    self.name(NameKind::Global, Role::Callee);
                    self.advance();
                }
                kind => {
                    seen.has_arguments |= is_outermost && kind == TokenKind::OpenParen && self.after_callee(seen);
                    seen.has_unclear_result |= is_outermost && kind == TokenKind::Operator && seen.returns_void;
                    self.operand_token();
                }
            }
            seen.operands = seen.operands.max(1);
        }
    }

    fn word(&mut self, word: Word, seen: &mut Seen) {
        seen.returns_void |= word == Word::Void && seen.opcode.is_call() && self.brackets.is_empty();
        seen.has_label_type |= word == Word::Label;
        seen.last_word = word;
        self.note_word(word);
        self.advance();
        if word == Word::Label && self.token.kind == TokenKind::Percent && !self.before_equals() {
            let in_arguments = self.brackets.iter().any(|bracket| bracket.opener == b'(');
            let is_edge = (seen.opcode.is_terminator() || seen.opcode == Opcode::Unknown) && !in_arguments;
            self.name(NameKind::Block, if is_edge { Role::Successor } else { Role::Use });
            seen.labels += u32::from(is_edge);
            self.advance();
        } else if word == Word::Label && seen.opcode.is_terminator() && !seen.opcode.is_call() {
            self.error(self.previous.span, "A block such as `%next` must follow `label`.");
        }
    }

    /// Tells a type from a value or a block by what comes before it in its operand.
    fn local_name(&mut self, seen: &mut Seen) {
        let after_comma = self.previous.kind == TokenKind::Comma;
        if after_comma && self.in_phi_pair(seen) {
            self.name(NameKind::Block, Role::Incoming);
        } else if self.at_block_address() {
            self.name(NameKind::Block, Role::Address);
        } else if self.has_type && seen.opcode != Opcode::Unknown {
            let is_callee = seen.opcode.is_call() && self.brackets.is_empty() && !seen.has_arguments;
            let role = match (self.in_metadata, is_callee) {
                (true, _) => Role::Mention,
                (false, true) => Role::Callee,
                (false, false) => Role::Use,
            };
            let name = self.name(NameKind::Value, role);
            self.out.name_mut(name).uncertain = seen.has_label_type && seen.opcode == Opcode::Phi;
        } else {
            // After a word that we do not know, which may be a type, it can be either: resolving decides.
            let after_unknown = self.previous.kind == TokenKind::Word && seen.last_word == Word::Other;
            let ends_operand = matches!(self.lexer.next_byte(), b',' | b')' | b'\n' | b'\r' | b';');
            let name = self.name(NameKind::Type, Role::Use);
            self.out.name_mut(name).uncertain = seen.opcode == Opcode::Unknown || after_unknown && ends_operand;
            seen.has_unclear_result |= seen.opcode.is_call() && self.brackets.is_empty() && !self.has_type;
            self.has_type = true;
        }
        self.advance();
    }

    /// Inside `[ value, block ]`, as opposed to an array type before it.
    #[inline]
    fn in_phi_pair(&self, seen: &Seen) -> bool {
        seen.opcode == Opcode::Phi
            && matches!(self.brackets[..], [bracket] if bracket.opener == b'[' && (bracket.follows_type() || seen.operands > 1))
    }

    fn at_arguments(&self) -> bool {
        self.lexer.next_byte() == b'(' || self.peek() == TokenKind::OpenParen
    }

    /// Whether a `(` here opens a call's arguments, rather than a function type or an attribute's.
    fn after_callee(&self, seen: &Seen) -> bool {
        seen.opcode.is_call()
            && self
                .out
                .tree
                .names
                .last()
                .is_some_and(|name| name.role == Role::Callee && name.span == self.previous.span)
    }

    /// Fields such as `line:` follow a bracket or a comma; a label does not.
    fn in_list(&self) -> bool {
        matches!(self.previous.kind, TokenKind::Comma | TokenKind::OpenParen) && self.token.indent != 0
            || self.in_metadata
    }

    #[inline]
    fn word_ends_instruction(&self, word: Word, seen: &Seen) -> bool {
        match word {
            Word::Opcode(opcode) if opcode.may_be_constant() => {
                let is_operation = seen.opcode == Opcode::AtomicRmw && seen.operands <= 1 && !self.has_type;
                !is_operation && !self.at_constant_expression() && (self.brackets.is_empty() || !self.in_list())
            }
            Word::Opcode(_) | Word::CallPrefix | Word::Entity => true,
            Word::Other => {
                let is_unfinished = matches!(self.previous.kind, TokenKind::Comma)
                    || seen.operands == 0 && seen.opcode.fewest_operands() > 0
                    || matches!(seen.opcode, Opcode::Invoke | Opcode::CallBr | Opcode::Br) && seen.labels == 0
                    || seen.opcode == Opcode::Call
                        && !seen.has_arguments
                        && self.previous.kind != TokenKind::CloseParen;
                self.token.indent <= seen.indent.min(u32::MAX - 1) && self.brackets.is_empty() && !is_unfinished
            }
            Word::Type => self.token.starts_line() && self.at_entity(),
            _ => false,
        }
    }

    /// `getelementptr inbounds (` and the like: flags, then a bracket.
    fn at_constant_expression(&self) -> bool {
        let is_flag = |token: &crate::Token| {
            token.kind == TokenKind::Word
                && matches!(classify(self.text(*token)), Word::Other | Word::BeforeType | Word::Clause)
        };
        self.ahead().take(8).find(|token| !is_flag(token)).is_some_and(|token| token.kind == TokenKind::OpenParen)
    }

    fn check_shape(&mut self, seen: &Seen, is_named: bool) {
        let op = &self.out.tree[self.op];
        if op.damaged || !self.brackets.is_empty() || seen.opcode == Opcode::Unknown {
            return;
        }
        let (name, word) = (op.name, &self.lexer.text[op.name]);
        let fewest_labels = match seen.opcode {
            Opcode::Br | Opcode::Switch | Opcode::CallBr | Opcode::CatchRet | Opcode::CatchSwitch => 1,
            Opcode::Invoke => 2,
            _ => 0,
        };
        let has_condition =
            seen.opcode == Opcode::Br && !self.lexer.text[name.end as usize..].trim_ascii_start().starts_with("label");
        let is_void = !seen.opcode.has_result() || seen.returns_void && !seen.has_unclear_result;
        if is_named && is_void {
            let result = self.out.tree[op.names.start].span;
            self.error(
                result,
                format!(
                    "The `{word}` after this name gives no value. Write an instruction that does, or drop the name."
                ),
            );
        } else if self.previous.kind == TokenKind::Comma {
            self.error(self.previous.span, "An operand must follow this `,`.");
        } else if seen.labels < fewest_labels
            || has_condition && seen.labels < 2 && seen.operands < 3 && self.previous.span != name
        {
            self.error(name, format!("This `{word}` lacks a destination, such as `label %next`."));
        } else if seen.operands < seen.opcode.fewest_operands() {
            self.error(name, format!("This `{word}` has too few operands."));
        }
    }
}
