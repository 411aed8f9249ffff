//! An input as text, with the command that fails on it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use cyclens_syntax::Language;

use super::culprit::Culprit;
use super::invocation::Invocation;
use super::lab::{Job, Lab};
use super::request::Result;
use super::tool::Family;
use cyclens_reduce::Form;

#[derive(Clone, Debug)]
pub struct Subject {
    pub job: Job,
    pub text: String,
    pub form: Form,
    pub extension: String,
    pub lines: LineOrigin,
}

/// What the lines of a subject's text are to the user.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineOrigin {
    TheirOwn,
    /// IR that was made from their source, with line tables.
    DebugInfo,
    Unknown,
}

const TIME_TO_CONVERT: Duration = Duration::from_secs(120);

impl Subject {
    /// The ways to have the user's input as text, the best first. Each has yet to be seen to fail.
    pub fn forms_of(lab: &Lab, job: &Job, input: &Path, bytes: &[u8], culprit: &Culprit) -> Result<Vec<Subject>> {
        let made = |job: Job, text: String, form: Form, lines| {
            let extension = if form == Form::MLIR { "mlir" } else { "ll" }.to_owned();
            Subject { job, text, form, extension, lines }
        };
        if let Some((form, converter)) = converter(lab, job, input, bytes, culprit) {
            let text = converter.map(|words| converted(lab, words)).transpose()?.flatten();
            return Ok(text.map(|text| made(job.clone(), text, form, LineOrigin::Unknown)).into_iter().collect());
        }
        let mut subjects = Vec::new();
        if job.invocation.has_source_input() && job.tool.family == Family::Driver {
            let of_ir = Job { invocation: job.invocation.without(&job.tool.offer, is_for_source), ..job.clone() };
            for (lines, option) in [(LineOrigin::DebugInfo, Some("-gline-tables-only")), (LineOrigin::Unknown, None)] {
                let options =
                    ["-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-o", "-"].into_iter().chain(option);
                let text = converted(lab, lab.words(job, input, options.map(String::from).collect()))?;
                subjects.extend(text.map(|text| made(of_ir.clone(), text, Form::LLVM, lines)));
                // The second is only for a fault that line tables change, and the front end's is none.
                if subjects.is_empty() {
                    break;
                }
            }
        }
        subjects.push(Subject::as_written(lab, job, bytes));
        Ok(subjects)
    }

    fn as_written(lab: &Lab, job: &Job, bytes: &[u8]) -> Subject {
        let path = job.invocation.input();
        let text = String::from_utf8_lossy(bytes).trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let extension = path.extension().unwrap_or_default().to_string_lossy().into_owned();
        let mut job = job.clone();
        let form = if job.invocation.has_source_input() {
            // The copy is no longer beside the headers.
            let beside = lab.request.directory.join(path).with_file_name(".");
            job.invocation = job.invocation.with([format!("-I{}", beside.display())]);
            Form::Lines
        } else {
            Form::of(Language::from_extension(&extension).unwrap_or_else(|| Language::from_text(&text)))
        };
        Subject { job, text, form, extension, lines: LineOrigin::TheirOwn }
    }

    /// Puts a text where the trials read it.
    pub fn put(&self, lab: &Lab, text: &str) -> Result<PathBuf> {
        lab.folder.put(&self.file_name(), text)
    }

    pub fn file_name(&self) -> String {
        Path::new("trial").with_extension(&self.extension).display().to_string()
    }
}

/// A program in the tool's own folder.
pub fn sibling(culprit: &Culprit, name: &str) -> Option<PathBuf> {
    let program = which::which(culprit.stack.program.as_deref()?).ok()?.canonicalize().ok()?;
    which::which(program.with_file_name(name)).ok()
}

/// For a binary input: its form, and the command that prints it as text, if there is one.
fn converter(
    lab: &Lab,
    job: &Job,
    input: &Path,
    bytes: &[u8],
    culprit: &Culprit,
) -> Option<(Form, Option<Vec<String>>)> {
    let to_stdout = || vec!["-o".to_owned(), "-".to_owned()];
    match bytes {
        [b'B', b'C', 0xC0, 0xDE, ..] | [0xDE, 0xC0, 0x17, 0x0B, ..] => {
            let program = sibling(culprit, "llvm-dis").or_else(|| which::which("llvm-dis").ok());
            let words =
                program.map(|it| [Invocation::of_tool(&it).words(input, |_, _| String::new()), to_stdout()].concat());
            Some((Form::LLVM, words))
        }
        [b'M', b'L', 0xEF, b'R', ..] => {
            let is_dropped = |word: &str| job.tool.chooses_passes(word) || word.contains("emit-bytecode");
            let no_passes = Job { invocation: job.invocation.without(&job.tool.offer, is_dropped), ..job.clone() };
            Some((Form::MLIR, Some(lab.words(&no_passes, input, to_stdout()))))
        }
        _ => None,
    }
}

fn converted(lab: &Lab, words: Vec<String>) -> Result<Option<String>> {
    // A front end that hangs must not hang us for long.
    let output = lab.output(words, TIME_TO_CONVERT.min(lab.spent() + Duration::from_secs(2)))?;
    Ok(Some(output.stdout).filter(|text| output.ending.is_success() && !text.is_empty()))
}

/// An option that means nothing for IR, or that would have it read as source.
fn is_for_source(option: &str) -> bool {
    ["-x", "-std=", "-I", "-D", "-U", "-M", "-include", "-isystem", "-iquote", "-idirafter"]
        .iter()
        .any(|start| option.starts_with(start))
}
