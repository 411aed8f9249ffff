//! Cleans up after a Cyclens that was killed outright, and so ran no code of its own.
//!
//! The watchdog is a `sh` that reads our pipe. Each line only updates its lists of processes and folders, and the end of
//! the pipe, which the kernel brings about however we die, makes it act on them. It never sees a user's command.

use std::collections::BTreeSet;
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use libc::pid_t;

/// The variable that marks a run's processes. Its value starts with our process id.
pub const MARK: &str = "CYCLENS_RUN";

/// The marks find what left its group since we last looked, where there is a `/proc`.
const SCRIPT: &str = r#"clean_up() {
  if [ -n "$targets" ]; then
    for target in $targets; do kill -s KILL -- "$target"; done
    for file in $(grep -ls "$mark" /proc/[0-9]*/environ); do file=${file%/*}; kill -s KILL "${file##*/}"; done
  fi
  if [ $# -gt 0 ]; then rm -rf "$@" || { sleep 1; chmod -R u+rwx "$@"; rm -rf "$@"; }; fi
}
trap '' HUP INT TERM
trap 'clean_up "$@"' EXIT
"#;

pub struct Watchdog {
    /// None where there is no `sh`.
    shell: Option<Child>,
    /// As `kill` takes them: a process, or minus a process group.
    targets: BTreeSet<pid_t>,
    folders: BTreeSet<PathBuf>,
}

pub fn watchdog() -> MutexGuard<'static, Watchdog> {
    static WATCHDOG: LazyLock<Mutex<Watchdog>> = LazyLock::new(|| Mutex::new(Watchdog::start()));
    WATCHDOG.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Watchdog {
    fn start() -> Watchdog {
        let mut command = Command::new("/bin/sh");
        command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path))).current_dir("/");
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).process_group(0);
        let mut watchdog = Watchdog { shell: command.spawn().ok(), targets: BTreeSet::new(), folders: BTreeSet::new() };
        watchdog.say(format!("{SCRIPT}mark={MARK}={}-\n", std::process::id()).as_bytes());
        watchdog
    }

    pub fn targets(&self) -> &BTreeSet<pid_t> {
        &self.targets
    }

    pub fn edit_targets(&mut self, edit: impl FnOnce(&mut BTreeSet<pid_t>)) {
        edit(&mut self.targets);
        let targets: Vec<String> = self.targets.iter().map(pid_t::to_string).collect();
        self.say(format!("targets='{}'\n", targets.join(" ")).as_bytes());
    }

    pub fn add_folder(&mut self, folder: &Path) {
        self.folders.insert(folder.to_owned());
        self.list_folders();
    }

    pub fn remove_folder(&mut self, folder: &Path) {
        self.folders.remove(folder);
        self.list_folders();
    }

    fn list_folders(&mut self) {
        let folders = self.folders.iter().map(|folder| folder.as_os_str().as_encoded_bytes());
        if let Ok(words) = shlex::bytes::try_join(folders) {
            // In braces, a line that our death cuts short is a syntax error, and not a shorter path.
            self.say(&[b"{ set -- ", &words[..], b"; }\n"].concat());
        }
    }

    fn say(&mut self, line: &[u8]) {
        if let Some(pipe) = self.shell.as_mut().and_then(|shell| shell.stdin.as_mut()) {
            _ = pipe.write_all(line);
        }
    }
}
