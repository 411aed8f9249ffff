//! The parts of LLVM's phis.

use cyclens_graph::Node;
use cyclens_syntax::{BlockId, OpId, Opcode, Role, Span, TokenKind, Tree};

pub(crate) struct Phi {
    pub op: OpId,
    /// Its flags and its type.
    pub type_span: Span,
    pub entries: Vec<Entry>,
}

pub(crate) struct Entry {
    /// From `[` to `]`.
    pub span: Span,
    pub value: Span,
    pub from: Node,
}

/// None if one of a block's phis cannot be read.
pub(crate) fn of_block(tree: &Tree, block: BlockId) -> Option<Vec<Phi>> {
    tree.ops_of(block).filter(|&op| tree[op].opcode == Opcode::Phi).map(|op| Phi::read(tree, op)).collect()
}

impl Phi {
    fn read(tree: &Tree, op: OpId) -> Option<Phi> {
        let tokens: Vec<_> = tree.tokens(Span { start: tree[op].name.end, end: tree[op].span.end }).collect();
        let mut labels = tree.names_of(op).iter().filter(|name| name.role == Role::Incoming).peekable();
        let (mut open, mut entries, mut type_span) = (Vec::new(), Vec::new(), None);
        for (index, token) in tokens.iter().enumerate() {
            match token.kind {
                TokenKind::OpenSquare => open.push(index),
                TokenKind::CloseSquare => {
                    let opening = open.pop()?;
                    let Some(label) = labels.next_if(|label| label.span == tokens[index - 1].span) else { continue };
                    let [first, .., _, _] = tokens[opening + 1..index] else { return None };
                    type_span.get_or_insert(tokens[0].span.to(tokens[opening.checked_sub(1)?].span));
                    entries.push(Entry {
                        span: tokens[opening].span.to(token.span),
                        value: first.span.to(tokens[index - 3].span),
                        from: tree[label.block()?].index,
                    });
                }
                _ => {}
            }
        }
        labels.peek().is_none().then_some(Phi { op, type_span: type_span?, entries })
    }

    pub fn entry_spans(&self) -> Vec<Span> {
        self.entries.iter().map(|entry| entry.span).collect()
    }
}
