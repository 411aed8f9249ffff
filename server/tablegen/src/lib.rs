//! TableGen text to records, with the results of `llvm-tblgen`, down to the numbers of anonymous records.
//!
//! It knows no MLIR. Whatever rests on a missing include is an unknown value, never an error, and a statement that does
//! not parse is skipped. A [`Reader`] keeps its records, and after an edit evaluates only from the edited statement on.

mod disk;
mod eval;
mod lexer;
mod limits;
mod parser;
mod reader;
mod records;
mod source;
#[cfg(test)]
mod tests;
mod values;
mod view;

pub use disk::{Disk, include_folders};
pub use limits::{Limit, MOST_FILE_BYTES};
pub use parser::{Skip, Watcher};
pub use reader::{FirstNew, Reader};
pub use records::{RecordId, Records};
pub use source::{
    Declaration, DeclarationKind, Fault, File, FileId, Files, Include, Location, Problem, Reference, Sources,
};
pub use values::Value;
pub use view::{Argument, Dag, View, natural_order};
