//! Turns bitcode and MLIR bytecode into text, with the user's own `llvm-dis` or `mlir-opt`.

use std::cmp::Reverse;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs, io};

use cyclens_process::{Cancel, Ending, Limits, Program, command_line};
use cyclens_syntax::Language;

/// Enough for the largest text that Cyclens reads.
const LIMITS: Limits = Limits { cpu: Duration::from_secs(300), wall: Duration::from_secs(900), memory: 8 << 30 };

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Bitcode,
    Bytecode,
}

#[derive(Debug)]
pub enum Failure {
    /// The user named no program, and the PATH has none.
    Missing(Binary),
    /// With the program, and its words on the versions.
    TooOld(Binary, String, String),
    /// With the program, and why.
    Refused(Binary, String, String),
    /// With the limit.
    TooLarge(u64),
    Io(io::Error),
}

impl Binary {
    /// By the first four bytes of a file.
    pub fn of(head: &[u8]) -> Option<Binary> {
        match head {
            [b'B', b'C', 0xC0, 0xDE, ..] | [0xDE, 0xC0, 0x17, 0x0B, ..] => Some(Binary::Bitcode),
            [b'M', b'L', 0xEF, b'R', ..] => Some(Binary::Bytecode),
            _ => None,
        }
    }

    pub fn is_extension(extension: &str) -> bool {
        matches!(extension, "bc" | "mlirbc")
    }

    pub fn name(self) -> &'static str {
        ["LLVM bitcode", "MLIR bytecode"][self as usize]
    }

    pub fn language(self) -> Language {
        [Language::Llvm, Language::Mlir][self as usize]
    }

    fn tool(self) -> &'static str {
        ["llvm-dis", "mlir-opt"][self as usize]
    }

    /// Tries each of the commands that the user `named`, or else each tool on the PATH, until one reads the file.
    pub fn disassemble(
        self,
        file: &Path,
        named: &[String],
        most_bytes: u64,
        cancel: &Cancel,
    ) -> Result<Vec<u8>, Failure> {
        let mut commands: Vec<Vec<OsString>> =
            named.iter().map(|it| words(it)).filter(|it| !self.is_for_other(it)).collect();
        if commands.is_empty() {
            commands.extend(on_path(self.tool()).into_iter().map(|program| vec![program.into()]));
        }
        let mut failures = Vec::new();
        for command in commands {
            match self.run(command, file, most_bytes, cancel) {
                Err(failure @ (Failure::TooOld(..) | Failure::Refused(..))) if !cancel.is_cancelled() => {
                    failures.push(failure)
                }
                result => return result,
            }
        }
        // What a tool that is new enough has to say matters more.
        Err(failures.into_iter().min_by_key(|it| matches!(it, Failure::TooOld(..))).unwrap_or(Failure::Missing(self)))
    }

    /// One folder may hold both kinds of file.
    fn is_for_other(self, command: &[OsString]) -> bool {
        let other = if self == Binary::Bitcode { Binary::Bytecode } else { Binary::Bitcode };
        let name = command.first().and_then(|program| Path::new(program).file_name()).map(|it| it.to_string_lossy());
        name.is_none_or(|name| name.starts_with(other.tool()))
    }

    fn run(
        self,
        mut command: Vec<OsString>,
        file: &Path,
        most_bytes: u64,
        cancel: &Cancel,
    ) -> Result<Vec<u8>, Failure> {
        let (folder, program) = (tempfile::tempdir()?, command[0].to_string_lossy().into_owned());
        if self == Binary::Bytecode {
            let options = ["--allow-unregistered-dialect", "--mlir-print-debuginfo"].map(OsString::from);
            command.extend(options.into_iter().filter(|option| !command.contains(option)).collect::<Vec<_>>());
        }
        command.extend([std::path::absolute(file)?.into(), "-o".into(), folder.path().join("text").into()]);
        let refused = |why: String| Failure::Refused(self, program.clone(), why);
        let output = Program::new(command, LIMITS)
            .output(1 << 16, cancel)
            .map_err(|it| refused(format!("it does not start: {it}")))?;
        if !output.ending.is_success() {
            let complaint = output.stderr.lines().find_map(|line| Some(line.split_once("error: ")?.1.to_owned()));
            return Err(match complaint.filter(|_| matches!(output.ending, Ending::Exited(_))) {
                Some(complaint) if is_about_version(&complaint) => Failure::TooOld(self, program, complaint),
                complaint => refused(complaint.unwrap_or_else(|| output.ending.to_string())),
            });
        }
        // Of bitcode with several modules, llvm-dis writes text.0, text.1 and so on.
        let mut parts = fs::read_dir(folder.path())?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        parts.sort_by_key(|part| (part.as_os_str().len(), part.clone()));
        let mut text = Vec::new();
        for (index, part) in parts.iter().enumerate() {
            if text.len() as u64 + part.metadata()?.len() > most_bytes {
                return Err(Failure::TooLarge(most_bytes));
            }
            if parts.len() > 1 {
                text.extend(format!(";--- module-{index}.ll\n").bytes());
            }
            io::copy(&mut fs::File::open(part)?, &mut text)?;
        }
        if parts.is_empty() || Binary::of(&text).is_some() { Err(refused("it wrote no text".into())) } else { Ok(text) }
    }
}

/// A path may hold spaces, and a command options.
fn words(command: &str) -> Vec<OsString> {
    let words = if Path::new(command).is_file() { None } else { command_line::split(command).ok() };
    words.map_or_else(|| vec![command.into()], |words| words.into_iter().map(Into::into).collect())
}

/// The plain tool, then those with a version in their name, the newest first.
fn on_path(tool: &str) -> Vec<PathBuf> {
    let folders = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect::<Vec<_>>();
    let entries = folders.iter().filter(|it| it.is_absolute()).filter_map(|it| it.read_dir().ok()).flatten().flatten();
    let version = |name: &str| match name.strip_suffix(env::consts::EXE_SUFFIX)?.strip_prefix(tool)? {
        "" => Some(u32::MAX),
        suffix => suffix.strip_prefix('-')?.parse().ok(),
    };
    let mut found: Vec<_> =
        entries.filter_map(|it| Some((Reverse(version(it.file_name().to_str()?)?), it.path()))).collect();
    found.sort_by_key(|(version, _)| *version);
    let mut seen = Vec::new();
    let is_new =
        |path: &PathBuf| path.canonicalize().is_ok_and(|real| !seen.contains(&real) && seen.push_mut(real).is_file());
    found.into_iter().map(|(_, path)| path).filter(is_new).collect()
}

/// LLVM adds `(Producer: 'LLVM22.1.8' Reader: 'LLVM 14.0.6')` to its errors, whatever their cause.
fn is_about_version(complaint: &str) -> bool {
    let major = |label: &str| {
        let version = complaint.split_once(label)?.1.trim_start_matches(|c: char| !c.is_ascii_digit());
        version.split(|c: char| !c.is_ascii_digit()).next()?.parse::<u32>().ok()
    };
    let is_behind =
        major("Producer: 'LLVM").zip(major("Reader: 'LLVM")).is_some_and(|(producer, reader)| reader < producer);
    is_behind || complaint.contains("is newer than the current version")
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Failure {
        Failure::Io(error)
    }
}

impl Failure {
    /// Whether the file may well be sound, and it is the tool that is wanting.
    pub fn lacks_tool(&self) -> bool {
        matches!(self, Failure::Missing(_) | Failure::TooOld(..))
    }

    /// `option` is how the user names a program.
    pub fn describe(&self, option: &str) -> String {
        let install = |binary: &Binary, which: &str| {
            let package = ["`llvm-N`", "`mlir-N-tools`"][*binary as usize];
            format!(
                "install {which} (with apt {package} for version N, with Homebrew `llvm`), or name one with {option}"
            )
        };
        match self {
            Failure::Missing(it) => {
                format!("it is {}, and no `{}` is on the PATH; {}", it.name(), it.tool(), install(it, "it"))
            }
            Failure::TooOld(it, program, why) => {
                let which = format!("an `{}` as new as the compiler that wrote it", it.tool());
                format!("it is {}, and {program} is too old for it: {why}; {}", it.name(), install(it, &which))
            }
            Failure::Refused(it @ Binary::Bitcode, program, why) => {
                format!("it is {}, and {program} failed: {why}", it.name())
            }
            Failure::Refused(it @ Binary::Bytecode, program, why) => format!(
                "it is {}, and {program} failed: {why}; if that is older than the file or lacks its dialects, name the tool \
                 that wrote it with {option}",
                it.name()
            ),
            Failure::TooLarge(limit) => format!("its text is larger than the limit of {} MiB", limit >> 20),
            Failure::Io(error) => error.to_string(),
        }
    }
}
