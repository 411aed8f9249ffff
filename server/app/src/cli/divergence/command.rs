//! The arguments, and the walk over the functions.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use cyclens_db::module::gpu::divergence;
use cyclens_db::module::lookup::definition_of;
use cyclens_db::{Defined, ItemRef};
use cyclens_ir::function_cycles;
use cyclens_ir::gpu::why;

use super::report::Report;
use super::{json, text};
use crate::cli::cycles::Listing;
use crate::cli::input;
use crate::cli::lines::Places;
use crate::cli::output::{self, Format};
use crate::cli::source::Reading;
use crate::cli::wanted::Wanted;

#[derive(clap::Args)]
pub struct Args {
    /// An LLVM IR or MLIR file for a GPU, or - for stdin
    file: PathBuf,
    #[command(flatten)]
    wanted: Wanted,
    /// Show how divergence comes to this value, or to the branch of this block
    #[arg(long, value_name = "VALUE")]
    why: Option<String>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    reading: Reading,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let source = self.reading.load(&self.file)?;
        let snapshot = &source.snapshot;
        let is_wanted = |function: &Defined| {
            !function.item.language.is_machine_level() && self.wanted.takes(&function.bare_name(), snapshot.language)
        };
        let functions = snapshot.modules().flat_map(|module| module.functions()).filter(is_wanted);
        let mut items: Vec<ItemRef> = functions.map(|function| function.item).collect();
        items.dedup_by_key(|item| item.index);
        self.wanted.require(|| !items.is_empty(), &self.file, snapshot.language)?;
        if let Some(name) = &self.why {
            items.retain(|&item| self.has_subject(item, name));
            if items.is_empty() {
                let place = if self.wanted.is_all() { input::name(&self.file) } else { "that function".into() };
                bail!("{place} has no value or block named {name}");
            }
        }
        source.warn_of_errors(&self.file);
        let starts = Places::new(&source.text, items.iter().map(|item| item.start));
        output::print(|out| {
            let mut printer = text::Printer::new(!self.wanted.is_all());
            let mut separator = "";
            if matches!(self.format, Format::Json) {
                write!(out, "{{\"functions\":[")?;
            }
            for item in items {
                self.each_report(item, starts.get(item.start).line, |report| match self.format {
                    Format::Text => printer.function(out, report),
                    Format::Json => {
                        write!(out, "{}", std::mem::replace(&mut separator, ","))?;
                        json::write(out, report)
                    }
                })?;
            }
            match self.format {
                Format::Text => printer.finish(out),
                Format::Json => writeln!(out, "]}}"),
            }
        })
    }

    fn has_subject(&self, item: ItemRef, name: &str) -> bool {
        let code = item.code();
        let functions = function_cycles::functions(&code);
        let mut symbols =
            functions.iter().filter(|it| self.wanted.takes(&it.name, item.language)).filter_map(|it| it.symbol);
        symbols.any(|symbol| why::subject_named(&code.tree, symbol, name).is_some())
    }

    fn each_report(
        &self,
        item: ItemRef,
        first_line: usize,
        mut print: impl FnMut(&Report) -> std::io::Result<()>,
    ) -> std::io::Result<()> {
        let (code, module) = (item.code(), item.snapshot.module_of(item));
        let (tree, functions) = (&code.tree, function_cycles::functions(&code));
        let listing = Listing::new(item, &code, &functions, first_line);
        for function in functions.iter().filter(|it| self.wanted.takes(&it.name, item.language)) {
            let Some(symbol) = function.symbol else { continue };
            let Some(defined) = definition_of(module, item, tree, tree[symbol].op) else { continue };
            let asked = self.why.as_ref().map(|name| why::subject_named(tree, symbol, name));
            if asked != Some(None) {
                let found = divergence::of(module, defined, &code);
                print(&Report::new(&code, &listing, function, found, asked.flatten()))?;
            }
        }
        Ok(())
    }
}
