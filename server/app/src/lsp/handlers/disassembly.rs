//! `cyclens/disassemble`: the text of a file of bitcode or MLIR bytecode.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use cyclens_debug::disassembler::Binary;
use cyclens_process::Cancel;
use serde::{Deserialize, Serialize};
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::Url;

use crate::lsp::state::{Server, failure};

/// As much as VS Code opens from a file system that is not on disk.
const MOST_BYTES: u64 = 256 << 20;

#[derive(Deserialize)]
pub struct Params {
    uri: Url,
}

#[derive(Serialize)]
pub struct Disassembly {
    language: &'static str,
    text: String,
}

struct CancelOnDrop(Cancel);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

pub async fn request(server: &Server, Params { uri }: Params) -> Result<Disassembly> {
    let path = uri.to_file_path().map_err(|()| Error::invalid_params(format!("{uri} is not a file on disk")))?;
    let (named, guard) = (server.configuration().settings.disassemblers.clone(), CancelOnDrop(Cancel::default()));
    let cancel = guard.0.clone();
    let work = tokio::task::spawn_blocking(move || {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        disassemble(&path, &named, &cancel).map_err(|why| failure(format!("Cannot read {name}: {why}.")))
    });
    work.await.map_err(|error| failure(error.to_string()))?
}

fn disassemble(path: &Path, named: &[String], cancel: &Cancel) -> std::result::Result<Disassembly, String> {
    let mut head = Vec::new();
    File::open(path).and_then(|file| file.take(4).read_to_end(&mut head)).map_err(|error| error.to_string())?;
    let binary = Binary::of(&head).ok_or("it is neither LLVM bitcode nor MLIR bytecode")?;
    let text = binary.disassemble(path, named, MOST_BYTES, cancel);
    let text = text.map_err(|failure| failure.describe("the setting cyclens.disassembler"))?;
    Ok(Disassembly { language: binary.language().name(), text: String::from_utf8_lossy(&text).into_owned() })
}
