//! The languages.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Language {
    Llvm,
    Mlir,
}

impl Language {
    pub fn from_extension(extension: &str) -> Option<Language> {
        match extension.to_ascii_lowercase().as_str() {
            "ll" | "llir" => Some(Language::Llvm),
            "mlir" | "ttir" | "ttgir" | "fir" | "cir" => Some(Language::Mlir),
            _ => None,
        }
    }

    pub fn comment_marker(self) -> &'static str {
        match self {
            Language::Llvm => ";",
            Language::Mlir => "//",
        }
    }
}
