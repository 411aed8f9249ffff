//! Runs a program under limits, and tells a hang from a crash from an answer.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

use serde_json::Value;

#[derive(Clone)]
pub struct Process {
    words: Vec<OsString>,
    environment: Vec<(String, String)>,
    folder: PathBuf,
    stdin: Vec<u8>,
    cpu_seconds: u32,
    cpu_hundredths: Option<u32>,
    wall_seconds: u64,
    memory_mib: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Exited(i32),
    /// Ended by a signal of its own making.
    Crashed,
    /// Ran out of CPU time, wall time or memory.
    Hung,
}

#[derive(Debug)]
pub struct Run {
    pub outcome: Outcome,
    pub stdout: String,
    pub stderr: String,
}

impl Process {
    /// Runs in the project's root, with generous limits.
    pub fn new(program: impl AsRef<OsStr>) -> Process {
        Process {
            words: vec![program.as_ref().into()],
            environment: Vec::new(),
            folder: super::project_root().into(),
            stdin: Vec::new(),
            cpu_seconds: 60,
            cpu_hundredths: None,
            wall_seconds: 180,
            memory_mib: 4096,
        }
    }

    pub fn arg(self, word: impl AsRef<OsStr>) -> Process {
        self.args([word])
    }

    pub fn args(mut self, words: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Process {
        self.words.extend(words.into_iter().map(|word| word.as_ref().into()));
        self
    }

    pub fn env(mut self, name: &str, value: &str) -> Process {
        self.environment.push((name.into(), value.into()));
        self
    }

    pub fn folder(self, folder: &Path) -> Process {
        Process { folder: folder.into(), ..self }
    }

    pub fn stdin(self, bytes: impl AsRef<[u8]>) -> Process {
        Process { stdin: bytes.as_ref().into(), ..self }
    }

    /// The limit to set on a tool that may hang: unlike wall time, a busy machine does not use it up.
    pub fn cpu_seconds(self, cpu_seconds: u32) -> Process {
        Process { cpu_seconds, ..self }
    }

    /// A CPU limit finer than the kernel's own, which takes over where there is no `/proc`.
    pub fn cpu_hundredths(self, hundredths: u32) -> Process {
        Process { cpu_seconds: hundredths.div_ceil(100), cpu_hundredths: Some(hundredths), ..self }
    }

    pub fn wall_seconds(self, wall_seconds: u64) -> Process {
        Process { wall_seconds, ..self }
    }

    pub fn memory_mib(self, memory_mib: u64) -> Process {
        Process { memory_mib, ..self }
    }

    pub fn run(&self) -> Run {
        let [mut stdin, stdout, stderr] = [(); 3].map(|()| tempfile::tempfile().unwrap());
        stdin.write_all(&self.stdin).unwrap();
        stdin.rewind().unwrap();
        let mut child = self
            .limited()
            .args(&self.words[1..])
            .env("LLVM_DISABLE_SYMBOLIZATION", "1")
            // Each of glibc's per-thread arenas takes 64 MiB of the address space that is capped.
            .env("MALLOC_ARENA_MAX", "2")
            .envs(self.environment.iter().cloned())
            .current_dir(&self.folder)
            .stdin(stdin)
            .stdout(stdout.try_clone().unwrap())
            .stderr(stderr.try_clone().unwrap())
            .spawn()
            .unwrap();
        let deadline = Instant::now() + Duration::from_secs(self.wall_seconds);
        while child.try_wait().unwrap().is_none() {
            let spent = self.cpu_hundredths.is_some_and(|limit| cpu_hundredths_used(child.id()) > Some(limit));
            if spent || Instant::now() > deadline {
                child.kill().unwrap();
            }
            std::thread::sleep(Duration::from_millis(2));
        }
        let status = child.wait().unwrap();
        let (stdout, stderr) = (contents(stdout), contents(stderr));
        let out_of_memory = ["out of memory", "bad_alloc", "memory allocation of"].iter().any(|s| stderr.contains(s));
        let outcome = match status.code() {
            Some(code) => Outcome::Exited(code),
            None if was_killed(status) || out_of_memory => Outcome::Hung,
            None => Outcome::Crashed,
        };
        Run { outcome, stdout, stderr }
    }

    /// The program, with its limits on CPU time and memory where there is a `ulimit`.
    fn limited(&self) -> Command {
        if cfg!(windows) {
            return Command::new(&self.words[0]);
        }
        // The soft and hard CPU limits are equal, so the kernel sends SIGKILL, which LLVM cannot mistake for a crash.
        let limits = format!("ulimit -c 0; ulimit -t {}; ulimit -v {}", self.cpu_seconds, self.memory_mib * 1024);
        let mut command = Command::new("sh");
        command.args(["-c", &format!("{limits}; exec \"$@\""), "sh"]).arg(&self.words[0]);
        command
    }
}

/// Whether the command line of any process holds this text.
pub fn is_running(text: &str) -> bool {
    Process::new("ps").args(["-ww", "-eo", "args"]).run().expect_success().stdout.contains(text)
}

#[track_caller]
pub fn wait_until(mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !condition() {
        assert!(Instant::now() < deadline);
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[cfg(unix)]
fn was_killed(status: ExitStatus) -> bool {
    std::os::unix::process::ExitStatusExt::signal(&status) == Some(9)
}

#[cfg(not(unix))]
fn was_killed(_: ExitStatus) -> bool {
    false
}

fn cpu_hundredths_used(process: u32) -> Option<u32> {
    let status = std::fs::read_to_string(format!("/proc/{process}/stat")).ok()?;
    let user_and_system = status.rsplit_once(')')?.1.split_whitespace().skip(11).take(2);
    user_and_system.map(|ticks| ticks.parse::<u32>().ok()).sum()
}

fn contents(mut file: File) -> String {
    let mut bytes = Vec::new();
    file.rewind().unwrap();
    file.read_to_end(&mut bytes).unwrap();
    String::from_utf8_lossy(&bytes).into_owned()
}

impl Run {
    pub fn succeeded(&self) -> bool {
        self.outcome == Outcome::Exited(0)
    }

    #[track_caller]
    pub fn expect_exit(self, code: i32) -> Run {
        assert_eq!(self.outcome, Outcome::Exited(code), "stderr:\n{}\nstdout:\n{:.2000}", self.stderr, self.stdout);
        self
    }

    #[track_caller]
    pub fn expect_success(self) -> Run {
        self.expect_exit(0)
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("stdout is not JSON ({error}): {self:?}"))
    }
}
