//! Source names for the symbols of C++ (Itanium and MSVC) and Rust.

use std::fmt::{self, Write};

/// Demanglers recurse on their input, and back-references let a short name expand without bound.
const LONGEST_SYMBOL: usize = 4096;
const LONGEST_MSVC_SYMBOL: usize = 512;
const LONGEST_NAME: usize = 2000;

pub(super) fn demangled(symbol: &str) -> Option<String> {
    // `\01` tells LLVM not to add the platform's prefix.
    let symbol = Some(symbol.trim_start_matches('\u{1}')).filter(|symbol| symbol.len() <= LONGEST_SYMBOL)?;
    let mut name = Bounded::default();
    let written = if let Ok(rust) = rustc_demangle::try_demangle(symbol) {
        write!(name, "{rust:#}")
    } else if symbol.starts_with('?') && symbol.len() <= LONGEST_MSVC_SYMBOL {
        name.write_str(&msvc_demangler::demangle(symbol, msvc_demangler::DemangleFlags::llvm()).ok()?)
    } else if symbol.starts_with("_Z") || symbol.starts_with("__Z") {
        cpp_demangle::Symbol::new(symbol).ok()?.structured_demangle(&mut name, &Default::default())
    } else {
        return None;
    };
    (written.is_ok() || name.is_cut).then(|| name.text + if name.is_cut { "…" } else { "" })
}

/// Fails once it is full, which stops the demangler.
#[derive(Default)]
struct Bounded {
    text: String,
    is_cut: bool,
}

impl Write for Bounded {
    fn write_str(&mut self, more: &str) -> fmt::Result {
        let fits = more.floor_char_boundary(LONGEST_NAME - self.text.len());
        self.text.push_str(&more[..fits]);
        self.is_cut |= fits < more.len();
        if self.is_cut { Err(fmt::Error) } else { Ok(()) }
    }
}
