//! Evaluation. As in `llvm-tblgen`, it is eager: an operator is applied, and a class instantiated, as soon as its
//! operands are known. The order matters, since an anonymous `defm` puts a running number into its records' names.

mod dags;
mod entries;
mod fold;
mod inherit;
mod lists;
mod strings;
mod substitution;
mod types;

pub(crate) use inherit::Arguments;
pub(crate) use substitution::Binding;
