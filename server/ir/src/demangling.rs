//! Source names for the symbols of C++ (Itanium and MSVC) and Rust.

use std::fmt::{self, Write};

/// Demanglers recurse on their input, and back-references let a short name expand without bound.
const LONGEST_SYMBOL: usize = 4096;
const LONGEST_MSVC_SYMBOL: usize = 1024;
const LONGEST_NAME: usize = 2000;

pub fn demangled(symbol: &str) -> Option<String> {
    // `\01` tells LLVM not to add the platform's prefix.
    let symbol = Some(symbol.trim_start_matches('\u{1}')).filter(|symbol| symbol.len() <= LONGEST_SYMBOL)?;
    let mut name = Bounded::default();
    let written = if let Ok(rust) = rustc_demangle::try_demangle(symbol) {
        write!(name, "{rust:#}")
    } else if symbol.starts_with('?') {
        name.write_str(&msvc(symbol)?)
    } else if symbol.starts_with("_Z") || symbol.starts_with("__Z") {
        cpp_demangle::Symbol::new(symbol).ok()?.structured_demangle(&mut name, &Default::default())
    } else {
        return None;
    };
    (written.is_ok() || name.is_cut).then(|| name.text + if name.is_cut { "…" } else { "" })
}

/// This demangler bounds neither its recursion nor its output, so it gets a deep stack and no explosive input.
fn msvc(symbol: &str) -> Option<String> {
    // Only a function type can repeat earlier types, by digits, and so multiply the output.
    let is_function_type = |pair: &&[u8]| b"ABPQRS".contains(&pair[0]) && b"6789".contains(&pair[1]);
    let function_types = symbol.as_bytes().windows(2).filter(is_function_type).count().max(1);
    let digits = symbol.bytes().filter(u8::is_ascii_digit).count();
    let growth = (digits as f64 / function_types as f64).powi(function_types as i32);
    if symbol.len() > LONGEST_MSVC_SYMBOL || growth > 1e4 {
        return None;
    }
    std::thread::scope(|scope| {
        let demangle = || msvc_demangler::demangle(symbol, msvc_demangler::DemangleFlags::llvm()).ok();
        std::thread::Builder::new().stack_size(64 << 20).spawn_scoped(scope, demangle).ok()?.join().ok()?
    })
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
