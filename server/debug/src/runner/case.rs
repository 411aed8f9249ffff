//! A command with the text that it is to read.

use std::ffi::OsStr;
use std::sync::Arc;

use cyclens_reduce::Form;
use cyclens_syntax::Language;
use cyclens_toolchain::{Command, Host, Job};

#[derive(Clone, Debug)]
pub struct Case {
    pub job: Job,
    /// It is given to the command under the name of the command's input. With none, the command reads that input.
    pub text: Option<Arc<str>>,
}

impl Case {
    pub fn of(job: Job) -> Case {
        Case { job, text: None }
    }

    /// With the command's own input as its text, if that is one.
    pub fn read(self, host: &dyn Host) -> Case {
        let text = std::fs::read_to_string(host.directory().join(self.job.command.input()));
        Case { text: text.ok().map(Arc::from), ..self }
    }

    pub fn on(&self, text: &str) -> Case {
        Case { job: self.job.clone(), text: Some(text.into()) }
    }

    /// The same text, with another command for the same tool.
    pub fn running(&self, command: Command) -> Case {
        Case { job: self.job.running(command), text: self.text.clone() }
    }

    pub fn with(&self, options: impl IntoIterator<Item = impl Into<String>>) -> Case {
        self.running(self.job.command.with(options))
    }

    pub fn text(&self) -> &str {
        self.text.as_deref().unwrap_or_default()
    }

    pub fn file_name(&self) -> &OsStr {
        self.job.command.input().file_name().unwrap_or("input".as_ref())
    }

    pub fn form(&self) -> Form {
        if self.job.command.has_source_input() {
            return Form::Lines;
        }
        let named = self.job.command.input().extension().and_then(OsStr::to_str).and_then(Language::from_extension);
        Form::of(named.unwrap_or_else(|| Language::from_text(self.text())))
    }

    /// Whether a path that the tool printed is that of the text.
    pub fn is_input(&self, path: &str) -> bool {
        std::path::Path::new(path).file_name() == Some(self.file_name())
    }
}
