//! Builds the tree of one machine function, line by line.
//!
//! No opcode needs to be known: an instruction is `definitions = flags OPCODE operands` on every target.

use super::barriers::is_barrier;
use super::resolve;
use crate::builder::{Builder, OpenRegion, bad_token_message};
use crate::language::Language;
use crate::lexer::{Lexer, Token, TokenKind};
use crate::model::{NameId, NameKind, OpId, Opcode, Role, SymbolKind};
use crate::names;
use crate::text::{Span, Text, line_end, line_start};
use crate::tree::Tree;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    /// A document of a `.mir` file, which may leave out `successors:`.
    Yaml,
    /// What `MachineFunction::print` writes. It lists all successors, and may number its lines.
    Dump,
}

pub(super) struct Function<'a> {
    pub out: Builder,
    text: &'a str,
    form: Form,
    root: OpenRegion,
    op: OpId,
    name: Option<NameId>,
    body: Option<OpenRegion>,
    /// The end of the last line that held anything.
    end: u32,
    /// The tokens of the line being read, comments left out.
    line: Vec<Token>,
    /// The open block has no `successors:`, so its instructions tell them.
    infers_successors: bool,
    in_bundle: bool,
}

const REGISTER_FLAGS: [&str; 10] = [
    "implicit",
    "implicit-def",
    "def",
    "dead",
    "killed",
    "undef",
    "internal",
    "early-clobber",
    "debug-use",
    "renamable",
];

impl<'a> Function<'a> {
    pub fn new(text: &'a Text, form: Form, start: usize) -> Function<'a> {
        let mut out = Builder::new(Language::Mir, text);
        let end = start as u32;
        let mut root = out.open_region(None, end);
        let op = out.open_op(&mut root, end, Opcode::Entity);
        let (name, body, line, infers_successors, in_bundle) = Default::default();
        Function { out, text, form, root, op, name, body, end, line, infers_successors, in_bundle }
    }

    pub fn set_name(&mut self, span: Span) {
        if self.name.is_none() && !span.is_empty() {
            let name = self.out.name(span, self.op, NameKind::Global, Role::Definition);
            // Where the IR defines the function too, that is the definition.
            self.out.name_mut(name).uncertain = true;
            self.name = Some(name);
        }
    }

    pub fn error(&mut self, span: Span, message: impl Into<String>) {
        self.out.error(self.op, span, message);
    }

    /// Makes the function reach to the end of a line.
    pub fn cover(&mut self, line: Span) {
        self.end = line.end;
    }

    /// A line outside the body, such as a jump table's, whose names make no edge.
    pub fn property(&mut self, line: Span) {
        self.lex(line);
        for index in 0..self.line.len() {
            if self.line[index].kind == TokenKind::Percent {
                self.local(self.line[index].span, self.op, Role::Mention, Role::Mention);
            }
        }
    }

    pub fn has_block(&self) -> bool {
        self.body.is_some()
    }

    /// A line of the body.
    pub fn code(&mut self, line: Span) {
        self.lex(line);
        let Some(&first) = self.line.first() else { return };
        self.end = self.line[self.line.len() - 1].span.end;
        let is_list = self.line.get(1).is_some_and(|token| token.kind == TokenKind::Colon);
        match &self.text[first.span] {
            word if word.starts_with("bb.") => self.label(first.span),
            _ if self.body.is_none() => self.error(first.span, "A block's label, such as `bb.0:`, must come first."),
            "successors" if is_list => self.successors(),
            "liveins" if is_list => {}
            "}" => self.in_bundle = false,
            _ => self.instruction(),
        }
    }

    fn lex(&mut self, line: Span) {
        let mut lexer = Lexer::new(&self.text[..line.end as usize]);
        lexer.position = line.start as usize;
        let tokens = std::iter::repeat_with(|| lexer.mir_token()).take_while(|token| token.kind != TokenKind::End);
        self.line.clear();
        self.line.extend(tokens.filter(|token| token.kind != TokenKind::Comment));
    }

    fn label(&mut self, word: Span) {
        let Some(span) = self.numbered(word, "bb.") else {
            return self.error(word, "A number must follow `bb.`.");
        };
        let line = Span { start: word.start, end: self.end };
        // A dump writes the name of the IR block as it is, with whatever it holds.
        if self.form == Form::Yaml && self.line.iter().all(|token| token.kind != TokenKind::Colon) {
            self.error(line, "A `:` must end a block's label.");
        }
        let body = match &mut self.body {
            Some(body) => body,
            // A cursor on the first label is inside the region, as it is after a `{`.
            None => self.body.insert(self.out.open_region(Some(self.op), word.start.saturating_sub(1))),
        };
        let label = self.out.name(span, self.op, NameKind::Block, Role::Definition);
        self.out.open_block(body, line, Some(label));
        (self.infers_successors, self.in_bundle) = (self.form == Form::Yaml, false);
        self.set_falls_through(true);
    }

    /// `bb.7` in `bb.7.loop`.
    fn numbered(&self, word: Span, prefix: &str) -> Option<Span> {
        let digits = self.text[word][prefix.len()..].bytes().take_while(u8::is_ascii_digit).count();
        (digits > 0).then(|| Span::new(word.start as usize, word.start as usize + prefix.len() + digits))
    }

    fn set_falls_through(&mut self, falls_through: bool) {
        if let Some(block) = self.out.tree.blocks.last_mut() {
            block.falls_through = falls_through && self.infers_successors;
        }
    }

    fn open_op(&mut self, opcode: Opcode, name: Span) -> OpId {
        let body = self.body.as_mut().expect("a label came first");
        let op = self.out.open_op(body, self.line[0].span.start, opcode);
        self.out.op_mut(op).name = name;
        op
    }

    fn successors(&mut self) {
        self.infers_successors = false;
        self.set_falls_through(false);
        let op = self.open_op(Opcode::SuccessorList, self.line[0].span);
        for index in 2..self.line.len() {
            let span = self.line[index].span;
            match self.line[index].kind {
                TokenKind::Percent if self.text[span].starts_with("%bb.") => {
                    self.local(span, op, Role::Use, Role::Successor)
                }
                TokenKind::Percent | TokenKind::Word | TokenKind::Invalid => {
                    self.out.error(op, span, "A successor is a block, such as `%bb.1`.")
                }
                _ => {}
            }
        }
        self.out.close_op(op, self.end);
    }

    fn instruction(&mut self) {
        let equals = self.end_of_definitions();
        let name = self.opcode_from(equals.map_or(0, |equals| equals + 1));
        let opcode = &self.text[name];
        let op = self.open_op(Opcode::Machine, name);
        let block_role = match opcode {
            "PHI" | "G_PHI" => Role::Incoming,
            // LLVM looks at a bundle's first instruction alone.
            _ if self.infers_successors && !self.in_bundle => Role::Successor,
            _ => Role::Use,
        };
        let mut is_defined = false;
        for index in 0..self.line.len() {
            let Token { kind, span, .. } = self.line[index];
            match kind {
                TokenKind::Percent if is_defined || Some(index) < equals => {
                    self.local(span, op, Role::Definition, block_role)
                }
                TokenKind::Percent => self.local(span, op, Role::Use, block_role),
                TokenKind::At => {
                    let global = self.out.name(span, op, NameKind::Global, Role::Use);
                    // A file with no IR has a function for each document.
                    self.out.name_mut(global).uncertain = true;
                }
                TokenKind::Bang if self.form == Form::Yaml => self.debug_location(index, op),
                TokenKind::Word => is_defined |= matches!(&self.text[span], "def" | "implicit-def"),
                TokenKind::Comma => is_defined = false,
                TokenKind::Unterminated if self.form == Form::Yaml => {
                    self.out.error(op, span, bad_token_message(kind, ""))
                }
                _ => {}
            }
        }
        if name.is_empty() && self.form == Form::Yaml {
            self.out.error(op, Span { start: self.line[0].span.start, end: self.end }, "This line has no opcode.");
        }
        self.out.close_op(op, self.end);
        if self.infers_successors {
            self.follow_control(name);
        }
    }

    /// The index of the `=`, if the line starts with a register.
    fn end_of_definitions(&self) -> Option<usize> {
        let first = self.line[0];
        let is_register = matches!(first.kind, TokenKind::Percent | TokenKind::Dollar)
            || &self.text[first.span] == "_"
            || REGISTER_FLAGS.contains(&&self.text[first.span]);
        self.line.iter().take_while(|_| is_register).position(|token| token.kind == TokenKind::Equals)
    }

    /// The first word that is no flag. Flags are in lower case, and a word follows each.
    fn opcode_from(&self, first: usize) -> Span {
        let words = self.line[first..].iter().take_while(|token| token.kind == TokenKind::Word);
        let is_flag = |span: &Span| self.text[*span].bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-');
        let mut spans = words.map(|token| token.span);
        let last = spans.clone().last();
        spans.find(|span| !is_flag(span)).or(last).unwrap_or(Span { start: self.end, end: self.end })
    }

    /// A block goes on into the next unless its last instruction, or any of its last bundle, is a barrier.
    fn follow_control(&mut self, name: Span) {
        let (opcode, operands) = (&self.text[name], &self.text[name.end as usize..self.end as usize]);
        let is_debug = opcode.starts_with("DBG_") || opcode == "PSEUDO_PROBE";
        let is_barrier = is_barrier(opcode, operands);
        if is_barrier || !is_debug && !self.in_bundle {
            self.set_falls_through(!is_barrier);
        }
        match self.line[self.line.len() - 1].kind {
            TokenKind::OpenBrace => self.in_bundle = true,
            TokenKind::CloseBrace => self.in_bundle = false,
            _ => {}
        }
    }

    fn debug_location(&mut self, index: usize, op: OpId) {
        let span = self.line[index].span;
        let is_location = index > 0 && &self.text[self.line[index - 1].span] == "debug-location";
        if let Some(number) = names::number(&self.text[span]).filter(|_| is_location) {
            let node = self.out.name(span, op, NameKind::Node, Role::DebugLocation);
            self.out.name_mut(node).target = number;
        }
    }

    /// Records a name that starts with `%`, if it is a virtual register or a block.
    fn local(&mut self, span: Span, op: OpId, register_role: Role, block_role: Role) {
        let spelling = &self.text[span];
        if spelling.starts_with("%bb.") {
            match self.numbered(span, "%bb.") {
                Some(span) => _ = self.out.name(span, op, NameKind::Block, block_role),
                None => self.out.error(op, span, "A number must follow `%bb.`."),
            }
        } else if !spelling.contains('.') {
            self.out.name(span, op, NameKind::Value, register_role);
        }
    }

    /// `length` is that of the item, and `horizon` how far the search for its end looked.
    pub fn finish(mut self, length: usize, horizon: usize) -> Tree {
        let text = self.text;
        if let Some(body) = &self.body {
            self.out.close_region(body, self.end);
        }
        self.out.close_op(self.op, self.end);
        self.out.close_region(&self.root, self.end);
        if let Some(name) = self.name {
            let span = self.out.tree[name].span;
            let header = Span::new(line_start(text, span.start as usize), line_end(text, span.end as usize));
            let header = Span { start: header.start.max(self.out.tree[self.op].span.start), ..header };
            self.out.op_mut(self.op).name = span;
            self.out.symbol(name, SymbolKind::Function, header).is_defined = self.body.is_some();
        }
        resolve::function(&mut self.out, text);
        self.out.finish_at(length, horizon)
    }
}
