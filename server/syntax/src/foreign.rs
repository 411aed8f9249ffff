//! Languages that are taken for IR by mistake, or share an extension with it.

use crate::language::Language;

/// The name of the language of a text that is surely not IR. `extension` is in lower case, and may be empty.
pub fn foreign_language(extension: &str, text: &str) -> Option<&'static str> {
    if Language::of_log(text).is_some() {
        return None;
    }
    Some(match extension {
        "pdll" => "PDLL",
        "c" => "C",
        "cc" | "cpp" | "cxx" => "C++",
        "cu" => "CUDA",
        "hip" => "HIP",
        "cl" => "OpenCL C",
        "ptx" => "PTX",
        "rs" => "Rust",
        "py" => "Python",
        _ if Language::from_extension(extension).is_some() && !is_shared_extension(extension) => return None,
        _ => return by_first_line(text),
    })
}

/// FIRRTL, SPICE and rustc have these too.
pub fn is_shared_extension(extension: &str) -> bool {
    matches!(extension, "fir" | "cir" | "mir")
}

fn by_first_line(text: &str) -> Option<&'static str> {
    const RUST: &str = "rustc's MIR";
    const OPENINGS: [(&str, &[&str]); 3] = [
        (RUST, &["// WARNING: This output format is intended for human", "// MIR for `", "fn ", "const ", "static "]),
        ("PDLL", &["Pattern ", "Constraint ", "Rewrite "]),
        ("FIRRTL", &["FIRRTL version ", "circuit "]),
    ];
    for line in text[..text.floor_char_boundary(Language::SAMPLE)].split(['\n', '\r']) {
        let opening = OPENINGS.iter().find(|(_, starts)| starts.iter().any(|start| line.starts_with(start)));
        let is_preamble = line.trim().is_empty() || ["//", ";", "#include"].iter().any(|it| line.starts_with(it));
        if opening.is_some() || !is_preamble {
            return opening.map(|&(name, _)| name);
        }
    }
    None
}

#[cfg(test)]
#[test]
fn another_language_is_named_by_its_extension_or_its_first_line() {
    let cases = [
        ("mir", "// MIR for `main` after built\n\nfn main() -> () {", Some("rustc's MIR")),
        ("", "const N: usize = {\n", Some("rustc's MIR")),
        ("mir", "# fn main\n---\nname: f\n", None),
        ("pdll", "", Some("PDLL")),
        ("", "// A fold.\n#include \"Ops.td\"\nPattern Fold => erase op<a.b>;", Some("PDLL")),
        ("fir", "FIRRTL version 4.0.0\n", Some("FIRRTL")),
        ("fir", "func.func @f() {\nfn x", None),
        ("ll", "fn main", None),
        ("c", "; *** IR Dump After A on f ***\n", None),
    ];
    for (extension, text, name) in cases {
        assert_eq!(foreign_language(extension, text), name, "{text}");
    }
}
