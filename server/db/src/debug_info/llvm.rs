//! LLVM's locations: a line, a chain of scopes that leads to a file and a function, and the call it was inlined at.

use std::sync::Arc;

use cyclens_syntax::llvm::{Metadata, MetadataNode};
use foldhash::HashMap;

use super::location::{MOST_FRAMES, SourceFrame, SourceLocation};
use crate::module::Module;

/// A chain of scopes can be a cycle, so it is cut here.
const MOST_SCOPES: usize = 256;

/// The node that a field or an element is, or refers to.
pub fn metadata_node<'a>(module: Module<'a>, metadata: Metadata<'a>) -> Option<MetadataNode<'a>> {
    match metadata {
        Metadata::Reference(number) => MetadataNode::defined_at(module.text_from_node(number)?),
        Metadata::Inline(node) => Some(node),
        Metadata::String(_) | Metadata::Integer(_) | Metadata::Other => None,
    }
}

#[derive(Clone, Default)]
struct Scope {
    /// Its path and its directory.
    file: Option<(Arc<str>, Option<Arc<str>>)>,
    function: Option<Arc<str>>,
}

/// The scopes read so far, by their numbers.
#[derive(Default)]
pub(super) struct Scopes(HashMap<u32, Scope>);

impl Scopes {
    /// Takes a location, a loop's node, which starts with one, or anything else that has a line.
    pub fn locate(&mut self, module: Module, metadata: Metadata) -> Option<SourceLocation> {
        let follow = |metadata| metadata_node(module, metadata);
        let node = follow(metadata)?;
        let mut next = match node.kind {
            "" => node.elements().take(MOST_SCOPES).filter_map(follow).find(|it| it.kind == "DILocation"),
            "DIGlobalVariableExpression" => node.field("var").and_then(follow),
            _ => Some(node),
        };
        let mut frames = Vec::new();
        while let Some(node) = next.take().filter(|_| frames.len() < MOST_FRAMES) {
            let (mut line, mut column, mut scope) = (None, None, Metadata::Inline(node));
            for (name, value) in node.fields() {
                let number = || u32::try_from(value.integer()?).ok().filter(|&number| number > 0);
                match name {
                    "line" => line = number(),
                    "column" => column = number(),
                    "scope" if node.kind == "DILocation" => scope = value,
                    "inlinedAt" => next = follow(value),
                    _ => {}
                }
            }
            let Scope { file: Some((path, directory)), function } = self.scope(module, scope) else { break };
            frames.push(SourceFrame { path, directory, line: line.unwrap_or(0), column, function });
        }
        SourceLocation::new(frames)
    }

    /// The nearest file and the nearest function on the chain.
    fn scope(&mut self, module: Module, innermost: Metadata) -> Scope {
        let number = |metadata| if let Metadata::Reference(number) = metadata { Some(number) } else { None };
        let (mut unread, mut scope) = (Vec::new(), Scope::default());
        let mut next = Some(innermost);
        while let Some(metadata) = next.take().filter(|_| unread.len() < MOST_SCOPES) {
            if let Some(known) = number(metadata).and_then(|number| self.0.get(&number)) {
                scope = known.clone();
            } else if let Some(node) = metadata_node(module, metadata) {
                next = (node.kind != "DISubprogram").then(|| node.field("scope")).flatten();
                unread.push((number(metadata), node));
            }
        }
        for (number, node) in unread.into_iter().rev() {
            if let Some(file) = node.field("file").and_then(|file| metadata_node(module, file)) {
                scope.file = string(file, "filename").map(|path| (path, string(file, "directory")));
            }
            if node.kind == "DISubprogram" {
                scope.function = string(node, "name");
            }
            self.0.extend(number.map(|number| (number, scope.clone())));
        }
        scope
    }
}

fn string(node: MetadataNode, field: &str) -> Option<Arc<str>> {
    node.field(field)?.string().filter(|text| !text.is_empty()).map(Arc::from)
}
