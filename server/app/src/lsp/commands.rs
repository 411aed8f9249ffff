//! `workspace/executeCommand`: what lenses and code actions run. Each command works in any client.

use cyclens_analysis::passes::Direction;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::ExecuteCommandParams;

use super::server::Server;

pub const APPLY_FIX: &str = "cyclens.applyFix";
pub const SHOW_GRAPH: &str = "cyclens.showGraph";
pub const SHOW_PART: &str = "cyclens.showPart";
pub const SHOW_SPLIT: &str = "cyclens.showSplit";
pub const SHOW_PASS_DIFF: &str = "cyclens.showPassDiff";
const NEXT_CHANGE: &str = "cyclens.nextChange";
const PREVIOUS_CHANGE: &str = "cyclens.previousChange";

pub const ALL: &[&str] = &[APPLY_FIX, SHOW_GRAPH, SHOW_PART, SHOW_SPLIT, SHOW_PASS_DIFF, NEXT_CHANGE, PREVIOUS_CHANGE];

pub async fn execute(server: &Server, params: ExecuteCommandParams) -> Result<Option<Value>> {
    match &*params.command {
        APPLY_FIX => super::actions::apply(server, arguments(&params)?).await,
        SHOW_GRAPH => super::pictures::show_graph(server, arguments(&params)?).await,
        SHOW_PART => super::split::show_part(server, arguments(&params)?).await,
        SHOW_SPLIT => super::split::show_split(server, arguments(&params)?).await,
        SHOW_PASS_DIFF => super::passes::show_difference(server, arguments(&params)?).await,
        NEXT_CHANGE => super::passes::go_to_change(server, Direction::Next, arguments(&params)?).await,
        PREVIOUS_CHANGE => super::passes::go_to_change(server, Direction::Previous, arguments(&params)?).await,
        unknown => Err(Error::invalid_params(format!("Cyclens has no command `{unknown}`"))),
    }
}

/// Reads a command's arguments as a tuple, such as `(Url, Position)` or `(Url,)`.
fn arguments<T: DeserializeOwned>(params: &ExecuteCommandParams) -> Result<T> {
    serde_json::from_value(params.arguments.clone().into())
        .map_err(|error| Error::invalid_params(format!("wrong arguments for `{}`: {error}", params.command)))
}
