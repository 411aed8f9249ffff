//! How an input can be taken apart.

use cyclens_syntax::Language;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Ir(Ir),
    /// Source code and all else: only its lines and their indentation are known.
    Lines,
}

/// The languages that are reduced by their tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ir {
    Llvm,
    Mlir,
}

impl Form {
    pub const LLVM: Form = Form::Ir(Ir::Llvm);
    pub const MLIR: Form = Form::Ir(Ir::Mlir);

    pub fn of(language: Language) -> Form {
        match language {
            Language::Llvm => Form::LLVM,
            Language::Mlir => Form::MLIR,
            Language::Mir => Form::Lines,
        }
    }
}

impl Ir {
    pub fn language(self) -> Language {
        match self {
            Ir::Llvm => Language::Llvm,
            Ir::Mlir => Language::Mlir,
        }
    }
}
