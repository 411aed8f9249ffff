//! The start and the end of an op, the symbol that it defines, and aliases.

use super::lines;
use super::parser::{Bracket, OpenOp, Parser};
use crate::builder::unclosed_message;
use crate::lexer::TokenKind;
use crate::model::{Name, NameId, NameKind, Op, OpId, Opcode, Role, SymbolKind};
use crate::names;
use crate::text::Span;

impl Parser<'_> {
    pub fn open_op(&mut self) -> OpenOp {
        self.open_op_at(self.token.span.start)
    }

    #[inline(always)]
    pub fn open_op_at(&mut self, start: u32) -> OpenOp {
        OpenOp {
            id: self.out.open_op(&mut self.region, start, Opcode::Dialect),
            indent: self.line_indent,
            brackets: self.brackets.len(),
            angles: 0,
            opaque_from: None,
            header_end: None,
            has_results: false,
            is_generic: false,
            has_signature: false,
            is_module: false,
            is_tail: false,
            is_at_keywords: false,
            is_kernel: false,
            wants_callee: false,
            symbol: None,
        }
    }

    /// Reads `#name =` or `!name =`.
    pub fn alias(&mut self) {
        let mut op = self.open_op();
        let name = self.alias_name(op.id, Role::Definition);
        op.symbol = Some(name);
        self.op = Some(op);
        self.advance();
    }

    /// Takes the `}` of something that began elsewhere as the start of an op that holds whatever follows it.
    pub fn tail(&mut self) {
        self.op = Some(OpenOp { is_tail: true, ..self.open_op() });
        self.advance();
    }

    /// A `#name` or `!name` is an alias unless it has a dialect's dot or body, or is the `#1` of `%r#1`.
    pub fn alias_use(&mut self, op: OpId, is_uncertain: bool) {
        let name = self.text(self.token).as_bytes();
        let is_number = name[1].is_ascii_digit();
        let is_result_number = is_number && name[0] == b'#' && self.previous.kind == TokenKind::Percent;
        if !is_result_number && !name.contains(&b'.') && self.lexer.byte(self.token.span.end as usize) != b'<' {
            let name = self.alias_name(op, Role::Use);
            // A dialect may have its own use for `#0`.
            self.out.name_mut(name).uncertain = is_uncertain || is_number;
        }
    }

    fn alias_name(&mut self, op: OpId, role: Role) -> NameId {
        let digits = self.text(self.token).strip_prefix("#loc").filter(|digits| !digits.starts_with('0'));
        let number = digits.and_then(names::number).filter(|&number| number != Name::UNRESOLVED);
        let name =
            self.out.name(self.token.span, op, if number.is_some() { NameKind::Node } else { NameKind::Alias }, role);
        self.out.name_mut(name).target = number.unwrap_or(Name::UNRESOLVED);
        name
    }

    /// Ends the open op, if there is one, at the previous token.
    pub fn end_op(&mut self) {
        let Some(op) = self.op.take() else { return };
        if let Some(&Bracket { opener, offset, .. }) = self.brackets[op.brackets..].last() {
            self.out.error(op.id, Span { start: offset, end: offset + 1 }, unclosed_message(opener));
            self.brackets.truncate(op.brackets);
        }
        self.out.close_op(op.id, self.previous.span.end);
        if let Some(name) = op.symbol.filter(|_| !op.is_tail) {
            self.define_symbol(op, name);
        }
    }

    fn define_symbol(&mut self, op: OpenOp, name: NameId) {
        let tree = &self.out.tree;
        let Op { span, has_regions, .. } = tree[op.id];
        let header = Span { start: span.start, end: op.header_end.unwrap_or(span.end) };
        if tree[name].kind != NameKind::Global {
            self.out.symbol(name, SymbolKind::Declaration, header);
            return;
        }
        let op_name = &self.lexer.text[tree[op.id].name];
        let (is_function, is_global) = (lines::is_function_op(op_name), lines::is_global_op(op_name));
        let is_certain = is_function || is_global || op.is_module && lines::is_module_op(op_name) || op.is_generic;
        // Inside code, `name @symbol` with no region is a reference.
        let in_code = self.outer.last().is_some_and(|(_, parent)| {
            parent.has_signature
                || parent.symbol.is_none() && !lines::is_module_op(&self.lexer.text[tree[parent.id].name])
        });
        if !is_certain && !has_regions && in_code {
            return;
        }
        let kind = match () {
            _ if op.is_module || lines::is_module_op(op_name) => SymbolKind::Module,
            _ if is_function || !is_global && (has_regions || op.has_signature) => SymbolKind::Function,
            _ => SymbolKind::Variable,
        };
        let has_body = tree[op.id].end.index() > op.id.index() + 1;
        self.out.name_mut(name).uncertain = !is_certain;
        let symbol = self.out.symbol(name, kind, header);
        symbol.is_defined = kind != SymbolKind::Function || has_body;
        symbol.is_kernel = op.is_kernel && kind == SymbolKind::Function;
    }
}
