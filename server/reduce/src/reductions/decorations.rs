//! What a text is valid without: comments, debug information, attributes, flags, alignments, linkage.

use std::collections::BTreeMap;

use cyclens_edit::changes::Change;
use cyclens_syntax::llvm::{self, Attribute, AttributeKind, Function, Global, Instruction};
use cyclens_syntax::mlir::Operation;
use cyclens_syntax::{NameKind, OpId, Opcode, Phrase, Span, Symbol, SymbolKind, TokenKind, Tree};

use super::renaming;
use crate::code::is_llvm;
use crate::code::layout::{between, with_spaces};
use crate::code::ops::{calls, is_pad};
use crate::module::{Item, Module};
use crate::parts::{Parts, deletion};

const DEBUG: &str = "!dbg";
const COMMENTS: &str = "comments";

/// Without these words an entity or an instruction would be invalid, or another one.
const NEEDED_WORDS: [&str; 7] =
    ["addrspace", "appending", "atomic", "elementtype", "extern_weak", "external", "thread_local"];

/// Most faults need none of them, so one trial takes them all.
pub fn all_at_once(module: &Module) -> Parts<'_> {
    Parts::of_changes(vec![kinds(module).into_iter().flatten().collect()])
}

pub fn by_kind(module: &Module) -> Parts<'_> {
    Parts::of_changes(kinds(module))
}

pub fn one_by_one(module: &Module) -> Parts<'_> {
    Parts::of_changes(by_name(module).into_values().flatten().map(|span| vec![deletion(span)]).collect())
}

fn kinds(module: &Module) -> Vec<Vec<Change>> {
    let deletions = by_name(module).into_values().map(|spans| spans.into_iter().map(deletion).collect());
    Some(renaming::changes(module)).filter(|it| !it.is_empty()).into_iter().chain(deletions).collect()
}

fn by_name(module: &Module) -> BTreeMap<&str, Vec<Span>> {
    let mut kinds = BTreeMap::new();
    for item @ Item { tree, .. } in &module.items {
        let mut finder = Finder { item, tree, kinds: &mut kinds };
        finder.tokens();
        if is_llvm(tree) {
            tree.op_ids().for_each(|op| finder.op(op));
            tree.symbols.iter().for_each(|symbol| finder.symbol(symbol));
        } else {
            let bodies = tree.symbols.iter().filter(|it| it.kind == SymbolKind::Function && it.is_defined);
            for symbol in bodies.filter(|it| !Operation::new(tree, it.op).is_generic()) {
                let words = tree.phrase(between(tree[symbol.op].name, tree[symbol.name].span));
                finder.add("linkage", words.trimmed().span);
            }
        }
    }
    kinds
}

struct Finder<'a, 'k> {
    item: &'a Item,
    tree: &'a Tree,
    kinds: &'k mut BTreeMap<&'a str, Vec<Span>>,
}

impl<'a> Finder<'a, '_> {
    fn add(&mut self, kind: &'a str, span: Span) {
        if !span.is_empty() {
            self.kinds.entry(kind).or_default().push(self.item.place(with_spaces(&self.tree.text, span)));
        }
    }

    /// From the comma before a span.
    fn add_clause(&mut self, kind: &'a str, span: Span) {
        let comma = self.tree.text[..span.start as usize].rfind(',');
        self.add(kind, Span { start: comma.map_or(span.start, |comma| comma as u32), ..span });
    }

    fn add_words(&mut self, kind: &'a str, words: impl Iterator<Item = Attribute<'a>>) {
        for word in words.filter(|word| !NEEDED_WORDS.contains(&word.name)) {
            self.add(if word.kind == AttributeKind::Word { kind } else { "function attributes" }, word.span);
        }
    }

    fn tokens(&mut self) {
        let (tree, phrase) = (self.tree, Phrase::whole(&self.tree.text, self.tree.language));
        let (mut previous, mut done) = (TokenKind::End, 0);
        for token in phrase.tokens_and_comments() {
            match token.kind {
                TokenKind::Comment => self.add(COMMENTS, token.span),
                TokenKind::Boundary => self.add("separators", token.span),
                TokenKind::Trailer => self.add("resources", token.span),
                // After `=` it is the value of an alias or an attribute.
                TokenKind::Word
                    if &tree[token.span] == "loc" && previous != TokenKind::Equals && token.span.start >= done =>
                {
                    if let Some(brackets) = phrase.after(token.span.end).pieces().eat(TokenKind::OpenParen) {
                        self.add(DEBUG, token.span.to(brackets.span));
                        done = brackets.span.end;
                    }
                }
                _ => {}
            }
            previous = token.kind;
        }
    }

    fn op(&mut self, op: OpId) {
        let (tree, span) = (self.tree, self.tree[op].span);
        let defines = tree.names_of(op).first().filter(|name| name.is_definition());
        match tree[op].opcode {
            Opcode::Entity => match defines {
                Some(name) if &tree[name.span] == "!llvm.dbg.cu" => self.add(DEBUG, span),
                Some(name) if name.kind == NameKind::NamedMetadata => self.add("named metadata", span),
                // The triple stays, so that the result fails on any host.
                None if !tree[span].starts_with("target triple") => self.add(tree.op_name(op), span),
                _ => {}
            },
            Opcode::DebugRecord => self.add(DEBUG, span),
            Opcode::UseListOrder => self.add(COMMENTS, span),
            Opcode::Call if calls(tree, op, "@llvm.dbg.") => self.add(DEBUG, span),
            Opcode::Call if calls(tree, op, "@llvm.lifetime.") => self.add("lifetimes", span),
            _ => tree.instruction(op).into_iter().for_each(|it| self.instruction(it)),
        }
    }

    fn instruction(&mut self, it: Instruction<'a>) {
        let tree = self.tree;
        it.attachments().for_each(|attached| self.add_clause(&tree[attached.kind], attached.kind.to(attached.node)));
        let flags = it.flags().filter(|&flag| Some(flag) != it.predicate() && it.opcode != Opcode::Fence);
        self.add_words(if it.opcode.is_call() { "linkage" } else { "flags" }, flags);
        if let Some(alignment) = it.alignment().filter(|_| !it.has_flag("atomic")) {
            self.add_clause("alignments", alignment);
        }
        if let Some(call) = it.call() {
            let before_name = tree.phrase(tree[it.op].span).before(tree[it.op].name.end).tokens();
            for tail in before_name.filter(|token| matches!(&tree[token.span], "tail" | "musttail" | "notail")) {
                self.add("flags", tail.span);
            }
            self.add_words("function attributes", it.attributes());
            self.add_words("parameter attributes", call.arguments.iter().flat_map(|it| it.attributes(&tree.text)));
        }
    }

    fn symbol(&mut self, symbol: &Symbol) {
        let tree = self.tree;
        let words = |span| llvm::attributes(&tree.text, span);
        if symbol.kind == SymbolKind::Function {
            let Ok(function) = Function::read(&tree.text, symbol.header) else { return };
            self.add_words("linkage", words(function.prefix));
            self.add_words("parameter attributes", function.parameters.iter().flat_map(|it| words(it.attributes)));
            self.add_words("function attributes", words(function.attributes));
            let attachments = function.properties.attachments;
            attachments.iter().for_each(|it| self.add(&tree[it.kind], it.kind.to(it.node)));
            let rest = tree.phrase(symbol.header).after(function.attributes.end);
            let ends = |word: &str| word == "personality" || word.starts_with('!') || word == "{";
            self.add("linkage", rest.pieces().take_until(|piece| ends(piece.as_str())).span);
            self.personality(rest);
            self.entry_label(symbol);
        } else if symbol.kind == SymbolKind::Variable {
            let Ok(global) = Global::read(&tree.text, symbol.header) else { return };
            self.add_words("linkage", words(global.prefix));
            let rest = tree.phrase(symbol.header).after(global.value.map_or(global.value_type.span, |it| it.span).end);
            for clause in rest.list().skip(1) {
                self.add_clause(if clause.as_str().starts_with(DEBUG) { DEBUG } else { "linkage" }, clause.span);
            }
        }
    }

    /// It can go once the function has no pad.
    fn personality(&mut self, rest: Phrase<'a>) {
        let tree = self.tree;
        let mut pieces = rest.pieces();
        pieces.take_until(|piece| piece.is_word("personality"));
        if !pieces.is_done() && !tree.op_ids().any(|op| is_pad(tree, op) || tree[op].opcode == Opcode::Resume) {
            self.add("linkage", pieces.take_until(|piece| piece.as_str().starts_with(['!', '{'])).span);
        }
    }

    fn entry_label(&mut self, symbol: &Symbol) {
        let tree = self.tree;
        let entry = tree.regions_of(symbol.op).next().and_then(|body| tree.blocks_of(body).first().copied());
        let Some((entry, label)) = entry.and_then(|entry| Some((entry, tree[entry].label?))) else { return };
        if !tree.names.iter().any(|name| !name.is_definition() && name.block() == Some(entry)) {
            self.add(COMMENTS, Span { end: tree.label_end(entry), ..tree[label].span });
        }
    }
}
