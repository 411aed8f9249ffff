//! `cyclens graph`.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use cyclens_db::{Defined, Snapshot};
use cyclens_ide::picture::{self, Picture};

use super::lines::Places;
use super::output;
use super::source::Reading;
use super::wanted::Wanted;
use crate::picture::{dot, json, mermaid};

#[derive(clap::Args)]
pub struct Args {
    /// An LLVM IR or MLIR file, or - for stdin
    file: PathBuf,
    #[command(flatten)]
    wanted: Wanted,
    /// Draw the direct calls between functions, not their blocks
    #[arg(long, conflicts_with = "function")]
    calls: bool,
    #[arg(long, value_enum, default_value_t = Format::Dot)]
    format: Format,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// For Graphviz: pipe it to `dot -Tsvg`
    Dot,
    /// A flowchart to paste into Markdown
    Mermaid,
    /// Nodes, edges and cycles
    Json,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let source = self.reading.load(&self.file)?;
        let snapshot = &source.snapshot;
        let mut pictures = if self.calls {
            snapshot.modules().map(picture::calls).filter(|calls| !calls.nodes.is_empty()).collect()
        } else {
            self.functions(snapshot)?
        };
        let nodes = pictures.iter().flat_map(|picture| &picture.nodes).map(|node| node.range.start);
        let places = Places::new(&source.text, pictures.iter().map(|picture| picture.range.start).chain(nodes));
        for picture in &mut pictures {
            let line = places.get(picture.range.start).line;
            if !picture.is_sound {
                let label = &picture.label;
                output::warn(&format!("{label} (line {line}) has errors, so its graph may be wrong"));
            }
            // The snapshots of a log, and the chunks of a test, repeat their names.
            if snapshot.modules().len() > 1 {
                picture.label += &format!(", line {line}");
            }
        }
        match self.format {
            Format::Dot => output::print(|out| dot::write(out, &pictures)),
            Format::Mermaid => output::print(|out| mermaid::write(out, &pictures)),
            Format::Json => {
                let graphs = pictures.iter().map(|picture| json::Graph::new(picture, |range| places.get(range.start)));
                output::print_json(&BTreeMap::from([("graphs", graphs.collect::<Vec<_>>())]))
            }
        }
    }

    fn functions(&self, snapshot: &Snapshot) -> Result<Vec<Picture>> {
        let is_wanted = |function: &Defined| self.wanted.takes(&function.bare_name(), snapshot.language);
        let functions = snapshot.modules().flat_map(|module| module.functions());
        let functions = functions.filter(|function| function.item.is_subject()).filter(is_wanted);
        let pictures: Vec<Picture> = functions.filter_map(picture::function).collect();
        self.wanted.require(|| !pictures.is_empty(), &self.file, snapshot.language)?;
        Ok(pictures)
    }
}
