//! Fills a tree's tables as a parser walks the text, and closes them up at the end of the item.

mod parts;
mod room;

pub mod checkpoints;
pub mod reuse;

use std::hash::BuildHasher;

use self::checkpoints::checkpoint;
use crate::banner::{Contents, end_of_snapshot};
use crate::boundary::{Boundary, BoundaryKind, boundary_kind};
use crate::directives;
use crate::language::Language;
use crate::lexer::{Lexer, Token, TokenKind, tokens};
use crate::model::{
    Block, BlockId, IdRange, Linkage, MAX_NESTING, Name, NameId, NameKind, Op, OpId, Opcode, Origin, Region, RegionId,
    Role, Symbol, SymbolKind, SyntaxError, Value, ValueId,
};
use crate::text::{Span, Text, line_end, line_head, line_start, next_line};
use crate::tree::Tree;

const OPS_PER_CHECKPOINT: usize = 1024;

pub(crate) struct Builder {
    pub tree: Tree,
    /// The blocks of the regions that are open, outermost first.
    open_blocks: Vec<BlockId>,
    /// The item's, and all after it.
    text: Text,
}

/// A region that is being read.
pub(crate) struct OpenRegion {
    pub id: RegionId,
    /// The block that the next op joins.
    pub block: Option<BlockId>,
    first_block: usize,
}

impl Builder {
    pub fn new(language: Language, text: &Text) -> Builder {
        let tree = Tree {
            text: Text::default(),
            language,
            horizon: 0,
            boundary: None,
            regions: Vec::new(),
            blocks: Vec::new(),
            ops: Vec::new(),
            values: Vec::new(),
            names: Vec::new(),
            symbols: Vec::new(),
            module_braces: Vec::new(),
            directives: Vec::new(),
            errors: Vec::new(),
            clashes: Vec::new(),
            low_numbers: Vec::new(),
            guesses_numbers: false,
            llvm: Default::default(),
            region_blocks: Vec::new(),
            ties: Vec::new(),
            held_until: 0,
            parsed_values: 0,
        };
        Builder { tree, open_blocks: Vec::new(), text: text.clone() }
    }

    /// Takes the boundary that the text starts with, if any, and gives a lexer for what follows it.
    pub fn start<'a>(&mut self, text: &'a str) -> Lexer<'a> {
        room::for_start(&mut self.tree, OPS_PER_CHECKPOINT, text);
        let mut lexer = Lexer::new(text);
        lexer.skip_space();
        let start = lexer.position;
        lexer.position = 0;
        if let Some(kind) = boundary_kind(line_head(text, start), self.tree.language) {
            lexer.position = line_end(text, start);
            self.tree.boundary = Some(Boundary { kind, span: Span::new(start, lexer.position) });
            let language = self.tree.language;
            let skipped_to = match kind {
                BoundaryKind::Banner if Contents::of(&text[lexer.position..], language) != Contents::Ir => {
                    Some(end_of_snapshot(text, start, language))
                }
                BoundaryKind::Part => parts::end_of_foreign_part(text, start, language),
                BoundaryKind::Banner | BoundaryKind::Separator => None,
            };
            lexer.position = skipped_to.unwrap_or(lexer.position);
        }
        lexer
    }

    pub fn op_mut(&mut self, op: OpId) -> &mut Op {
        &mut self.tree.ops[op.index()]
    }

    pub fn name_mut(&mut self, name: NameId) -> &mut Name {
        &mut self.tree.names[name.index()]
    }

    pub fn open_region(&mut self, parent: Option<OpId>, start: u32) -> OpenRegion {
        let names = IdRange::<NameId>::empty_at(self.tree.names.len());
        if let Some(op) = parent.map(|op| self.op_mut(op)).filter(|op| !op.has_regions) {
            op.has_regions = true;
            op.names.end = names.start;
        }
        let ops = IdRange::<OpId>::empty_at(self.tree.ops.len());
        let span = Span { start, end: start };
        self.tree.regions.push(Region { span, parent, function: None, ops, names, blocks: (0, 0) });
        OpenRegion { id: RegionId::new(self.tree.regions.len() - 1), block: None, first_block: self.open_blocks.len() }
    }

    pub fn close_region(&mut self, open: &OpenRegion, end: u32) {
        let tree = &mut self.tree;
        let first = tree.region_blocks.len() as u32;
        tree.region_blocks.extend(self.open_blocks.drain(open.first_block..));
        let region = &mut tree.regions[open.id.index()];
        region.span.end = end.max(region.span.start);
        region.blocks = (first, tree.region_blocks.len() as u32);
        region.ops.end = OpId::new(tree.ops.len());
        region.names.end = NameId::new(tree.names.len());
    }

    pub fn open_block(&mut self, region: &mut OpenRegion, span: Span, label: Option<NameId>) -> BlockId {
        let id = BlockId::new(self.tree.blocks.len());
        let index = (self.open_blocks.len() - region.first_block) as u32;
        let ops = IdRange::<OpId>::empty_at(self.tree.ops.len());
        self.tree.blocks.push(Block { span, region: region.id, index, label, number: None, falls_through: false, ops });
        self.open_blocks.push(id);
        region.block = Some(id);
        id
    }

    #[inline(always)]
    pub fn open_op(&mut self, region: &mut OpenRegion, start: u32, opcode: Opcode) -> OpId {
        let span = Span { start, end: start };
        let block = region.block.unwrap_or_else(|| self.open_block(region, span, None));
        let id = OpId::new(self.tree.ops.len());
        if (id.index() + 1).is_multiple_of(OPS_PER_CHECKPOINT) {
            if id.index() < OPS_PER_CHECKPOINT {
                room::for_rest(&mut self.tree, &self.text, start as usize);
            }
            checkpoint();
        }
        let names = IdRange::<NameId>::empty_at(self.tree.names.len());
        let (has_regions, damaged, may_continue) = (false, false, false);
        self.tree.ops.push(Op { span, name: span, block, end: id, names, opcode, has_regions, damaged, may_continue });
        id
    }

    #[inline(always)]
    pub fn close_op(&mut self, id: OpId, end: u32) {
        let tree = &mut self.tree;
        let after = OpId::new(tree.ops.len());
        let op = &mut tree.ops[id.index()];
        op.span.end = end.max(op.span.start);
        op.end = after;
        if !op.has_regions {
            op.names.end = NameId::new(tree.names.len());
        }
        let block = &mut tree.blocks[op.block.index()];
        block.span.end = op.span.end;
        block.ops.end = after;
    }

    #[inline]
    pub fn name(&mut self, span: Span, op: OpId, kind: NameKind, role: Role) -> NameId {
        self.tree.names.push(Name::unresolved(span, op, kind, role));
        NameId::new(self.tree.names.len() - 1)
    }

    pub fn value(&mut self, name: Option<NameId>, origin: Origin) -> ValueId {
        let id = ValueId::new(self.tree.values.len());
        self.tree.values.push(Value { name, number: None, origin, ambiguous: false });
        if let Some(name) = name {
            self.name_mut(name).target = id.index() as u32;
        }
        id
    }

    /// Makes `name` the definition of a symbol.
    pub fn symbol(&mut self, name: NameId, kind: SymbolKind, header: Span) -> &mut Symbol {
        self.name_mut(name).role = Role::Definition;
        let (op, linkage) = (self.tree[name].op, Linkage::default());
        self.tree.symbols.push_mut(Symbol {
            name,
            op,
            kind,
            parent: None,
            header,
            linkage,
            is_defined: true,
            is_kernel: false,
        })
    }

    /// Records an op's first error; what follows from it is noise.
    #[cold]
    pub fn error(&mut self, op: OpId, span: Span, message: impl Into<String>) {
        self.tree.tie(span.start);
        if !std::mem::replace(&mut self.op_mut(op).damaged, true) {
            self.tree.errors.push(SyntaxError { span, message: message.into(), op });
        }
    }

    /// Ends the item before `stop`, the first token that is not its own. `last` is the end of its last token.
    pub fn finish(mut self, lexer: &Lexer, last: u32, stop: Token) -> Tree {
        let text = lexer.text;
        self.tree.held_until = lexer.holds_until;
        let (start, last) = (stop.span.start as usize, last as usize);
        let length = match stop.kind {
            TokenKind::End => text.len(),
            TokenKind::Boundary => line_start(text, start),
            _ => end_of_trailing_comments(&text[..start], last, self.tree.language),
        };
        let looked_at = start + line_head(text, start).len();
        self.finish_at(length, looked_at.max(lexer.searched_to).max(stop.span.end as usize) + 1)
    }

    /// Ends the item after `length` bytes.
    pub fn finish_at(mut self, length: usize, horizon: usize) -> Tree {
        self.tree.horizon = horizon;
        self.tree.parsed_values = self.tree.values.len();
        self.tree.text = self.text.slice(0..length);
        self.tree.directives = directives::read(&self.tree.text, self.tree.language);
        self.assign_functions();
        self.tree
    }

    /// Tells each region and symbol its function, and spreads damage over the function that has the error.
    fn assign_functions(&mut self) {
        let tree = &mut self.tree;
        tree.symbols.sort_by_key(|symbol| symbol.op);
        for id in tree.region_ids() {
            let Some(op) = tree[id].parent else { continue };
            tree.regions[id.index()].function = tree.symbol_of(op).or(tree[tree.region_of(op)].function);
        }
        for id in tree.symbol_ids() {
            tree.symbols[id.index()].parent = tree[tree.region_of(tree[id].op)].function;
        }
        let owner = |op: OpId| {
            let function = tree.symbol_of(op).or(tree[tree.region_of(op)].function);
            function.map_or_else(|| tree.ancestors(op).last().unwrap_or(op), |function| tree[function].op)
        };
        let mut owners: Vec<OpId> = tree.errors.iter().map(|error| owner(error.op)).collect();
        owners.sort_unstable();
        let mut marked_to = 0;
        for op in owners {
            let end = tree[op].end.index().max(marked_to);
            tree.ops[op.index().max(marked_to)..end].iter_mut().for_each(|op| op.damaged = true);
            marked_to = end;
        }
    }
}

/// Comments on their own lines go with the code after them, so that `cyclens: allow` stays with its function.
fn end_of_trailing_comments(text: &str, last_token_end: usize, language: Language) -> usize {
    let comments = tokens(&text[last_token_end..], language);
    let trailing = comments.take_while(|comment| {
        let from_line = &text[last_token_end..][..comment.span.start as usize];
        !from_line.contains(['\n', '\r']) || directives::points_back(&text[last_token_end..][comment.span])
    });
    next_line(text, last_token_end + trailing.last().map_or(0, |comment| comment.span.end as usize))
}

/// Picks about one name in 128, by the name alone. Items end before such lines, so runs of one-line entities stay
/// short, and an edit moves no boundary but its own.
pub(crate) fn is_landmark(name: &str) -> bool {
    foldhash::quality::FixedState::with_seed(0).hash_one(name).is_multiple_of(128)
}

pub(crate) fn closer_of(opener: u8) -> char {
    match opener {
        b'(' => ')',
        b'[' => ']',
        b'<' => '>',
        _ => '}',
    }
}

pub(crate) fn unclosed_message(opener: u8) -> String {
    format!("This `{}` is never closed. Add the `{}`.", opener as char, closer_of(opener))
}

pub(crate) fn too_deep_message() -> String {
    format!(
        "Nesting deeper than {MAX_NESTING} levels is past the limit of Cyclens. The rest of this function is not read."
    )
}

/// The error for a token that can never be right.
pub(crate) fn bad_token_message(kind: TokenKind, text: &str) -> String {
    match kind {
        TokenKind::Unterminated => "This string is never closed. Add the `\"`.".to_owned(),
        TokenKind::CloseParen | TokenKind::CloseSquare | TokenKind::CloseBrace | TokenKind::Greater => {
            format!("This `{text}` closes nothing.")
        }
        _ if matches!(text, "%" | "@" | "^" | "#" | "!" | "$") => format!("A name must follow `{text}`."),
        _ if matches!(text, "/*" | "{-#") => format!("This `{text}` is never closed."),
        _ if text == "\x1b" => "This is a terminal's colour code. Print the IR without colour.".to_owned(),
        _ => format!("`{}` cannot stand outside a string or a comment.", text.escape_debug()),
    }
}
