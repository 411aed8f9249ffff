//! `cargo bench [-- SECTION...]`: times Cyclens beside its peers, where they are installed, and prints Markdown.
//! It reads memory from Linux's process accounting.

mod cold;
mod diff;
mod editor;
mod growth;
mod inputs;
mod measure;
mod pass_log;
mod reduce;
#[path = "../support/mod.rs"]
mod support;
mod tablegen;

const SECTIONS: [(&str, fn()); 8] = [
    ("cold", cold::run),
    ("diff", diff::run),
    ("keystroke", editor::keystrokes),
    ("requests", editor::requests),
    ("memory", editor::memory),
    ("growth", growth::run),
    ("log", pass_log::run),
    ("tablegen", tablegen::run),
    ("reduce", reduce::run),
];

fn main() {
    let chosen: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    if let Some(unknown) = chosen.iter().find(|word| SECTIONS.iter().all(|(name, _)| name != word)) {
        eprintln!("there is no section `{unknown}`; there are {}", SECTIONS.map(|(name, _)| name).join(", "));
        std::process::exit(2);
    }
    for (name, run) in SECTIONS.iter().filter(|(name, _)| chosen.is_empty() || chosen.iter().any(|word| word == name)) {
        if chosen.len() == 1 {
            println!("\n## {name}\n");
            run();
        } else {
            // A child's peak memory starts at its parent's, so no section may inherit another's.
            assert!(std::process::Command::new(std::env::current_exe().unwrap()).arg(name).status().unwrap().success());
        }
    }
}
