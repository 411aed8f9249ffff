//! What the client can do.

use serde_json::Value;

use super::positions::Encoding;

#[derive(Default)]
pub struct ClientSupport {
    pub encoding: Encoding,

    pub related_information: bool,
    pub faded_diagnostics: bool,
    pub markdown_hover: bool,
    pub definition_links: bool,
    pub nested_symbols: bool,
    pub most_folds: Option<usize>,
    pub prepare_rename: bool,
    /// Empty if it names none, and so has those of the protocol's first version.
    pub completion_kinds: Vec<Value>,
    pub token_ranges: bool,
    /// None if it does not say.
    pub token_types: Option<Vec<Value>>,
    pub token_modifiers: Option<Vec<Value>>,

    /// Without them, a code action is a bare command.
    pub action_literals: bool,
    pub preferred_actions: bool,
    pub resolves_edits: bool,
    pub applies_edits: bool,
    /// It refuses an edit that names an older version.
    pub versioned_edits: bool,

    pub questions: bool,
    pub show_document: bool,
    pub progress: bool,
    pub configuration: bool,
    pub watches_files: bool,
    pub lens_refresh: bool,
    pub inlay_hint_refresh: bool,
}

impl ClientSupport {
    /// Reads plain JSON, since any enumeration may hold values that we do not know, and lsp-types refuses those.
    pub fn new(capabilities: &Value) -> ClientSupport {
        let [general, text, window, workspace] =
            ["general", "textDocument", "window", "workspace"].map(|section| &capabilities[section]);
        let [diagnostics, actions, tokens] =
            ["publishDiagnostics", "codeAction", "semanticTokens"].map(|feature| &text[feature]);
        let hover_format =
            list(&text["hover"]["contentFormat"]).iter().find(|&it| it == "markdown" || it == "plaintext");
        ClientSupport {
            encoding: if has(&general["positionEncodings"], "utf-8") { Encoding::Utf8 } else { Encoding::Utf16 },

            related_information: is_on(&diagnostics["relatedInformation"]),
            faded_diagnostics: has(&diagnostics["tagSupport"]["valueSet"], 1) || diagnostics["tagSupport"] == true,
            markdown_hover: hover_format.is_some_and(|preferred| preferred == "markdown"),
            definition_links: is_on(&text["definition"]["linkSupport"]),
            nested_symbols: is_on(&text["documentSymbol"]["hierarchicalDocumentSymbolSupport"]),
            most_folds: text["foldingRange"]["rangeLimit"].as_u64().map(|limit| limit as usize),
            prepare_rename: is_on(&text["rename"]["prepareSupport"]),
            completion_kinds: list(&text["completion"]["completionItemKind"]["valueSet"]).to_vec(),
            token_ranges: is_on(&tokens["requests"]["range"]),
            token_types: tokens["tokenTypes"].as_array().filter(|types| !types.is_empty()).cloned(),
            token_modifiers: tokens["tokenModifiers"].as_array().cloned(),

            action_literals: is_on(&actions["codeActionLiteralSupport"]),
            preferred_actions: is_on(&actions["isPreferredSupport"]),
            resolves_edits: is_on(&actions["dataSupport"]) && has(&actions["resolveSupport"]["properties"], "edit"),
            applies_edits: is_on(&workspace["applyEdit"]),
            versioned_edits: is_on(&workspace["workspaceEdit"]["documentChanges"]),

            questions: is_on(&window["showMessage"]),
            show_document: is_on(&window["showDocument"]["support"]),
            progress: is_on(&window["workDoneProgress"]),
            configuration: is_on(&workspace["configuration"]),
            watches_files: is_on(&workspace["didChangeWatchedFiles"]["dynamicRegistration"]),
            lens_refresh: is_on(&workspace["codeLens"]["refreshSupport"]),
            inlay_hint_refresh: is_on(&workspace["inlayHint"]["refreshSupport"]),
        }
    }
}

/// The protocol says yes with `true`, or with an object of details.
fn is_on(capability: &Value) -> bool {
    capability == true || capability.is_object()
}

fn list(values: &Value) -> &[Value] {
    values.as_array().map_or(&[], Vec::as_slice)
}

fn has(values: &Value, value: impl Into<Value>) -> bool {
    list(values).contains(&value.into())
}
