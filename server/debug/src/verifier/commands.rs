//! Which command verifies which language.

use cyclens_syntax::Language;

use cyclens_process::command_line;

const LANGUAGES: [&str; 3] = ["llvm", "mlir", "mir"];

/// Each is a program and its arguments, or empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Verifiers {
    for_any: Vec<String>,
    for_one: Vec<(String, Vec<String>)>,
}

impl Verifiers {
    /// With no language, the command serves those that have none of their own.
    pub fn set(&mut self, language: Option<&str>, line: &str) -> Result<(), String> {
        let command = command_line::split(line)?;
        match language {
            None => self.for_any = command,
            Some(name) if LANGUAGES.contains(&name) => self.for_one.push((name.to_owned(), command)),
            Some(name) => return Err(format!("`{name}` is not llvm, mlir or mir")),
        }
        Ok(())
    }

    pub fn command(&self, language: Language) -> &[String] {
        self.for_one.iter().rfind(|(name, _)| name == language.name()).map_or(&self.for_any, |(_, command)| command)
    }

    pub fn is_off(&self) -> bool {
        self.for_any.is_empty() && self.for_one.iter().all(|(_, command)| command.is_empty())
    }
}
