//! Top-level entities: functions, globals, types, attribute groups, comdats and metadata.

use super::parser::Parser;
use super::words::{self, Word, classify};
use crate::builder::{OpenRegion, bad_token_message};
use crate::lexer::{ByteSet, TokenKind};
use crate::model::{Linkage, NameId, NameKind, Opcode, Origin, Role, SymbolKind};
use crate::names;
use crate::text::Span;

impl Parser<'_> {
    pub fn entity(&mut self, root: &mut OpenRegion) {
        let op = self.out.open_op(root, self.token.span.start, Opcode::Entity);
        self.op = op;
        self.out.op_mut(op).name = self.token.span;
        match self.token.kind {
            TokenKind::Word if self.at_word("define") || self.at_word("declare") => self.function(),
            TokenKind::Word if self.at_word("attributes") => self.attribute_group(),
            TokenKind::Word if self.at_word("uselistorder") || self.at_word("uselistorder_bb") => self.use_list_order(),
            TokenKind::At if self.before_equals() => self.global(),
            TokenKind::Bang if self.before_equals() => self.metadata(),
            TokenKind::Percent if self.at_entity() => self.declaration(NameKind::Type),
            TokenKind::Dollar if self.before_equals() => self.declaration(NameKind::Comdat),
            TokenKind::Caret if self.at_entity() => self.summary_entry(),
            TokenKind::Word if self.at_entity() || self.at_setting() => {
                self.advance();
                self.rest_of_entity();
            }
            _ => self.stray_text(),
        }
        self.end_brackets();
        self.out.close_op(op, self.previous.span.end);
    }

    /// `some words = ...`, the shape of `target triple`, and of whatever a later version adds beside it.
    fn at_setting(&self) -> bool {
        let mut line = self.ahead().take(4).take_while(|token| !token.starts_line());
        line.find(|token| token.kind != TokenKind::Word).is_some_and(|token| token.kind == TokenKind::Equals)
    }

    /// Whether the entity being read cannot go on with the current token.
    fn at_entity_end(&self) -> bool {
        if self.token.kind == TokenKind::End {
            return true;
        }
        if !self.brackets.is_empty() {
            return self.token.starts_line() && self.at_entity();
        }
        let is_code = || match self.token.kind {
            TokenKind::Label | TokenKind::CloseBrace => true,
            TokenKind::Percent => self.before_equals(),
            TokenKind::Word => match classify(self.text(self.token)) {
                Word::Opcode(opcode) => !opcode.may_be_constant(),
                _ => self.token.indent == 0 && self.at_setting(),
            },
            _ => false,
        };
        self.at_entity() || self.token.starts_line() && is_code()
    }

    /// Reads an entity that is complete at a closing bracket or a string that ends its line.
    fn rest_of_entity(&mut self) {
        while !self.at_entity_end() && !self.after_complete_line() {
            self.constant_token();
        }
        self.expect_no_dangling_end();
    }

    fn after_complete_line(&self) -> bool {
        use TokenKind::*;
        self.token.starts_line()
            && self.brackets.is_empty()
            && matches!(self.previous.kind, String | CloseBrace | CloseParen | CloseSquare | Greater)
            && matches!(self.token.kind, Word | Number | Invalid)
    }

    fn expect_no_dangling_end(&mut self) {
        if self.brackets.is_empty() && matches!(self.previous.kind, TokenKind::Equals | TokenKind::Comma) {
            self.error(self.previous.span, format!("Something must follow this `{}`.", self.text(self.previous)));
        }
    }

    fn define_symbol(&mut self, name: NameId, kind: SymbolKind) {
        let header = self.out.tree[self.op].span.to(self.previous.span);
        self.out.symbol(name, kind, header);
    }

    fn declaration(&mut self, kind: NameKind) {
        let name = self.name(kind, Role::Definition);
        self.advance();
        self.rest_of_entity();
        self.define_symbol(name, SymbolKind::Declaration);
    }

    fn attribute_group(&mut self) {
        self.advance();
        if self.token.kind == TokenKind::Hash {
            return self.declaration(NameKind::AttributeGroup);
        }
        self.error(self.previous.span, "A group such as `#0` must follow `attributes`.");
        self.rest_of_entity();
    }

    /// An entry of a ThinLTO summary. `^1 = gv: (name: "f", ...)` names a global, unless the file is an index alone.
    fn summary_entry(&mut self) {
        self.advance();
        self.advance();
        let is_global = self.text(self.token) == "gv:";
        if self.token.kind == TokenKind::Label {
            self.advance();
        }
        while !self.at_entity_end() && !self.after_complete_line() {
            let is_name = self.brackets.len() == 1 && self.text(self.previous) == "name:";
            if is_global && is_name && self.token.kind == TokenKind::String {
                let name = self.name(NameKind::Global, Role::Mention);
                self.out.name_mut(name).uncertain = true;
            }
            self.constant_token();
        }
        self.expect_no_dangling_end();
    }

    fn use_list_order(&mut self) {
        let names_block = self.at_word("uselistorder_bb");
        self.in_metadata = true;
        self.advance();
        while !self.at_entity_end() && !self.after_complete_line() && !self.at_word("uselistorder") {
            if names_block && self.token.kind == TokenKind::Percent {
                self.name(NameKind::Block, Role::Address);
                self.advance();
            } else {
                self.constant_token();
            }
        }
    }

    fn metadata(&mut self) {
        let number = names::number(self.text(self.token));
        let name = self.name(if number.is_some() { NameKind::Node } else { NameKind::NamedMetadata }, Role::Definition);
        if let Some(number) = number {
            self.out.name_mut(name).target = number;
        }
        self.in_metadata = true;
        self.advance();
        if self.token.kind == TokenKind::Equals {
            self.skim_node();
        }
        self.rest_of_entity();
        self.define_symbol(name, SymbolKind::Declaration);
    }

    fn global(&mut self) {
        let name = self.name(NameKind::Global, Role::Definition);
        self.advance();
        let (mut kind, mut linkage) = (None, None);
        let mut tokens_after_kind = 0;
        while !self.at_entity_end() {
            if kind.is_some() {
                tokens_after_kind += 1;
                self.skip_plain_elements();
            } else if self.token.kind == TokenKind::Word {
                match self.text(self.token) {
                    "global" | "constant" => kind = Some(SymbolKind::Variable),
                    "alias" => kind = Some(SymbolKind::GlobalAlias),
                    "ifunc" => kind = Some(SymbolKind::IFunc),
                    word => linkage = linkage.or(words::linkage(word)),
                }
            }
            self.constant_token();
        }
        self.expect_no_dangling_end();
        let is_defined =
            kind != Some(SymbolKind::Variable) || !matches!(linkage, Some(Linkage::External | Linkage::ExternWeak));
        if kind.is_some() && tokens_after_kind <= u32::from(is_defined) {
            let wanted = if is_defined { "a type and a value" } else { "a type" };
            self.error(self.previous.span, format!("This global needs {wanted}."));
        }
        let header = self.out.tree[self.op].span.to(self.previous.span);
        let symbol = self.out.symbol(name, kind.unwrap_or(SymbolKind::Variable), header);
        symbol.linkage = linkage.unwrap_or_default();
        symbol.is_defined = is_defined;
    }

    /// Moves from a comma in a constant to the last one before the next name, bracket or line break. The check of types
    /// reads the numbers in between.
    fn skip_plain_elements(&mut self) {
        if self.token.kind == TokenKind::Comma && !self.brackets.is_empty() {
            let start = self.token.span.start as usize;
            let plain = &self.lexer.text[start..self.lexer.run_end(start, ByteSet::alphanumeric_and(b" ,-+."))];
            let last = start + plain.bytes().rposition(|byte| byte == b',').unwrap_or(0);
            (self.token.span, self.lexer.position) = (Span::new(last, last + 1), last + 1);
        }
    }

    fn function(&mut self) {
        let (op, keyword, is_defined) = (self.op, self.token.span, self.at_word("define"));
        let first_value = self.out.tree.values.len();
        let (mut linkage, mut is_kernel) = (None, false);
        self.advance();
        while !(self.at_entity_end() || self.token.kind == TokenKind::At && self.brackets.is_empty()) {
            if self.token.kind == TokenKind::Word {
                let word = self.text(self.token);
                linkage = linkage.or(words::linkage(word));
                is_kernel |= words::is_kernel_convention(word.strip_prefix("cc").unwrap_or(word));
            } else if self.token.kind == TokenKind::Number && self.text(self.previous) == "cc" {
                is_kernel |= words::is_kernel_convention(self.text(self.token));
            }
            self.constant_token();
        }
        if self.token.kind != TokenKind::At || self.at_entity() {
            self.error(keyword, "This function has no name. Write `@name(...)` after its return type.");
            return self.skip_stray_text();
        }
        let name = self.name(NameKind::Global, Role::Definition);
        self.advance();
        self.parameters();
        let mut has_constant = false;
        while !(self.at_entity_end() || is_defined && self.at_body(has_constant)) {
            has_constant |= self.at_word("prefix") || self.at_word("prologue") || self.at_word("personality");
            self.constant_token();
        }
        self.end_brackets();
        let symbol = self.out.symbol(name, SymbolKind::Function, keyword.to(self.previous.span));
        (symbol.linkage, symbol.is_defined, symbol.is_kernel) = (linkage.unwrap_or_default(), is_defined, is_kernel);
        if is_defined {
            if self.token.kind != TokenKind::OpenBrace {
                self.error(self.out.tree[name].span, "This function has no body. Add `{`, or write `declare`.");
            }
            if !self.at_entity() {
                self.body(first_value);
            }
            self.op = op;
        }
    }

    fn parameters(&mut self) {
        if self.token.kind != TokenKind::OpenParen {
            return self.error(self.previous.span, "A list of parameters must follow the function's name.");
        }
        self.operand_token();
        let (mut name, mut is_empty) = (None, true);
        while !self.brackets.is_empty() && !self.at_entity_end() && !self.at_body_in_brackets() {
            let is_outermost = self.brackets.len() == 1;
            match self.token.kind {
                TokenKind::Percent if is_outermost && !is_empty => {
                    name = Some(self.name(NameKind::Value, Role::Definition));
                    self.advance();
                    continue;
                }
                TokenKind::Comma | TokenKind::CloseParen if is_outermost => {
                    if !std::mem::replace(&mut is_empty, true) {
                        self.out.value(name.take(), Origin::Parameter(self.op));
                    }
                }
                _ => is_empty &= self.at_word("..."),
            }
            self.constant_token();
        }
        if name.is_some() {
            self.out.value(name, Origin::Parameter(self.op));
        }
        self.end_brackets();
    }

    /// A `{` that ends its line and is followed by code, where the `)` is not typed yet.
    fn at_body_in_brackets(&self) -> bool {
        let is_code = |token: crate::Token| {
            token.kind == TokenKind::Label
                || token.kind == TokenKind::Word
                    && matches!(classify(self.text(token)), Word::Opcode(_) | Word::CallPrefix)
                || token.kind == TokenKind::Equals
        };
        self.token.kind == TokenKind::OpenBrace && self.ahead().take(2).any(is_code)
    }

    /// Prefix data and the like may hold braces too, but those begin with a type.
    fn at_body(&self, after_constant: bool) -> bool {
        self.token.kind == TokenKind::OpenBrace
            && self.brackets.is_empty()
            && self.text(self.previous) != "!"
            && (!after_constant
                || self.at_body_in_brackets()
                || self.lexer.next_byte() != b'}' && self.peek() == TokenKind::Hash)
    }

    fn stray_text(&mut self) {
        let message = match self.token.kind {
            kind @ (TokenKind::CloseBrace | TokenKind::Invalid) => bad_token_message(kind, self.text(self.token)),
            _ => "This is outside any function, and begins no function, global, type or metadata node.".to_owned(),
        };
        self.error(self.token.span, message);
        self.skip_stray_text();
    }

    /// Skips to the next entity. A line such as `defin void @f(` still counts as defining @f, so that a slip in one
    /// header puts no error on every caller.
    fn skip_stray_text(&mut self) {
        let mut on_first_line = true;
        let is_first_token = |parser: &Self| parser.token.span.start == parser.out.tree[parser.op].span.start;
        while is_first_token(self) && self.token.kind != TokenKind::End || !self.at_entity() {
            on_first_line &= is_first_token(self) || !self.token.starts_line();
            if on_first_line && self.token.kind == TokenKind::At {
                let name = self.name(NameKind::Global, Role::Definition);
                self.out.name_mut(name).uncertain = true;
                let header = self.out.tree[self.op].span.to(self.token.span);
                self.out.symbol(name, SymbolKind::Function, header).is_defined = false;
                on_first_line = false;
            }
            self.advance();
        }
    }
}
