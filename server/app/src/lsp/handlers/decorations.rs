//! What an editor draws over the text in view: inlay hints and semantic tokens.

use cyclens_ide::colours::{self, Colour};
use cyclens_ide::navigation::hints;
use cyclens_ide::remarks;
use serde_json::Value;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::*;

use crate::lsp::state::{ClientSupport, Server, View, cancelled};

/// The token types of each colour, the best first.
const TOKEN_TYPES: [(Colour, &[&str]); 13] = [
    (Colour::Comment, &["comment"]),
    (Colour::Keyword, &["keyword"]),
    (Colour::String, &["string"]),
    (Colour::Number, &["number"]),
    (Colour::Type, &["type"]),
    (Colour::Function, &["function"]),
    (Colour::Global, &["variable"]),
    (Colour::Value, &["variable"]),
    (Colour::Parameter, &["parameter"]),
    (Colour::Label, &["label", "enumMember"]),
    (Colour::Property, &["property"]),
    (Colour::Annotation, &["decorator", "macro"]),
    (Colour::Module, &["namespace"]),
];

pub async fn inlay_hints(server: &Server, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
    let answer = move |view: &View| {
        let hints = hints::hints(&view.snapshot, view.offsets(params.range), &view.control).map_err(cancelled)?;
        let remarks = remarks::hints(&view.snapshot, &view.record(), view.offsets(params.range), &view.control);
        let remarks = remarks.map_err(cancelled)?.into_iter().map(|it| (it.offset, it.label, Some(it.tooltip)));
        let mut hints: Vec<_> =
            hints.into_iter().map(|(offset, it)| (offset, it.to_string(), None)).chain(remarks).collect();
        hints.sort_by_key(|(offset, ..)| *offset);
        let hint = |(offset, label, tooltip): (usize, String, Option<String>)| InlayHint {
            position: view.position(offset),
            label: label.into(),
            kind: None,
            text_edits: None,
            tooltip: tooltip.map(InlayHintTooltip::String),
            padding_left: Some(true),
            padding_right: Some(true),
            data: None,
        };
        Ok(Some(hints.into_iter().map(hint).collect()))
    };
    server.read(&params.text_document.uri, answer).await
}

/// The token types that a client knows. One with a grammar of its own can leave out those that the grammar does better.
struct Legend {
    types: Vec<SemanticTokenType>,
    /// For each row of `TOKEN_TYPES`, its index in `types`.
    indices: Vec<Option<u32>>,
    modifiers: Vec<SemanticTokenModifier>,
}

impl Legend {
    fn new(client: &ClientSupport) -> Legend {
        let mut types: Vec<SemanticTokenType> = Vec::new();
        let index = |(_, choices): &(Colour, &[&'static str])| {
            let choice = choices
                .iter()
                .find(|name| is_known(&client.token_types, name))
                .map(|name| SemanticTokenType::new(name))?;
            if !types.contains(&choice) {
                types.push(choice.clone());
            }
            types.iter().position(|it| *it == choice).map(|index| index as u32)
        };
        let indices = TOKEN_TYPES.iter().map(index).collect();
        let mut modifiers = vec![SemanticTokenModifier::DEFINITION, SemanticTokenModifier::STATIC];
        modifiers.retain(|modifier| is_known(&client.token_modifiers, modifier.as_str()));
        Legend { types, indices, modifiers }
    }

    fn bit(&self, modifier: SemanticTokenModifier, is_set: bool) -> u32 {
        self.modifiers.iter().position(|it| *it == modifier).map_or(0, |index| u32::from(is_set) << index)
    }

    fn index(&self, colour: Colour) -> Option<u32> {
        self.indices[TOKEN_TYPES.iter().position(|&(it, _)| it == colour)?]
    }
}

fn is_known(known: &Option<Vec<Value>>, name: &str) -> bool {
    known.as_ref().is_none_or(|known| known.iter().any(|it| it == name))
}

/// A client that can ask for both takes a full answer as final, and that is cut short in a large text. So it is
/// offered ranges only.
pub fn token_capabilities(client: &ClientSupport) -> SemanticTokensServerCapabilities {
    let legend = Legend::new(client);
    SemanticTokensOptions {
        legend: SemanticTokensLegend { token_types: legend.types, token_modifiers: legend.modifiers },
        range: Some(true),
        full: Some(SemanticTokensFullOptions::Bool(!client.token_ranges)),
        ..SemanticTokensOptions::default()
    }
    .into()
}

pub async fn tokens(server: &Server, uri: Url, range: Option<Range>) -> Result<SemanticTokens> {
    let legend = Legend::new(server.support());
    let answer = move |view: &View| {
        let bytes = range.map_or(0..view.snapshot.text_len(), |range| view.offsets(range));
        let coloured = colours::colours(&view.snapshot, bytes, &view.control).map_err(cancelled)?;
        let mut previous = Position::default();
        let encode = |token: colours::Coloured| {
            let token_type = legend.index(token.colour)?;
            let Range { start, end } = view.range(token.range);
            let before = std::mem::replace(&mut previous, start);
            Some(SemanticToken {
                delta_line: start.line - before.line,
                delta_start: start.character - if start.line == before.line { before.character } else { 0 },
                length: end.character - start.character,
                token_type,
                token_modifiers_bitset: legend.bit(SemanticTokenModifier::DEFINITION, token.is_definition)
                    | legend.bit(SemanticTokenModifier::STATIC, token.colour == Colour::Global),
            })
        };
        Ok(SemanticTokens { result_id: None, data: coloured.into_iter().filter_map(encode).collect() })
    };
    server.read(&uri, answer).await
}
