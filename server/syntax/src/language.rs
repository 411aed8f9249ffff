//! The languages, and how they differ. Test for a trait or `match`, so that a new language must say where it stands.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Language {
    Llvm,
    Mlir,
    /// Machine IR. The LLVM IR inside such a text is read as items in [`Language::Llvm`].
    Mir,
}

impl Language {
    pub fn from_extension(extension: &str) -> Option<Language> {
        match extension.to_ascii_lowercase().as_str() {
            "ll" | "llir" => Some(Language::Llvm),
            "mlir" | "ttir" | "ttgir" | "fir" | "cir" => Some(Language::Mlir),
            "mir" => Some(Language::Mir),
            _ => None,
        }
    }

    /// The usual one.
    pub fn extension(self) -> &'static str {
        match self {
            Language::Llvm => "ll",
            Language::Mlir | Language::Mir => self.name(),
        }
    }

    pub fn comment_marker(self) -> &'static str {
        match self {
            Language::Llvm | Language::Mir => ";",
            Language::Mlir => "//",
        }
    }

    /// As the command line and Markdown's fences name it.
    pub fn name(self) -> &'static str {
        match self {
            Language::Llvm => "llvm",
            Language::Mlir => "mlir",
            Language::Mir => "mir",
        }
    }

    /// Its ops are open-ended. Any may hold regions, end a block, or decide where its symbols are looked up.
    pub fn has_dialects(self) -> bool {
        match self {
            Language::Llvm | Language::Mir => false,
            Language::Mlir => true,
        }
    }

    /// Values and loops may stand outside any function, and an item may use another's values.
    pub fn has_top_level_code(self) -> bool {
        match self {
            Language::Llvm | Language::Mir => false,
            Language::Mlir => true,
        }
    }

    /// A function's values and blocks share their `%` names, and take numbers by position. A label has no sigil.
    pub fn numbers_locals(self) -> bool {
        match self {
            Language::Llvm => true,
            Language::Mlir | Language::Mir => false,
        }
    }

    /// Its code is a target's instructions, and may name the blocks, values and functions of the IR beside it.
    pub fn is_machine_level(self) -> bool {
        match self {
            Language::Llvm | Language::Mlir => false,
            Language::Mir => true,
        }
    }

    /// Its globals are those of an LLVM module, with initializers, comdats, intrinsics and metadata.
    pub fn has_llvm_globals(self) -> bool {
        match self {
            Language::Llvm | Language::Mir => true,
            Language::Mlir => false,
        }
    }
}
