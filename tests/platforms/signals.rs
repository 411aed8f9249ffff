//! Signals and Ctrl-Z, while Cyclens runs a command: no process stays, and no file of the user's changes.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use crate::support::Scratch;
use crate::support::binary::CYCLENS;
use crate::support::process::{Process, wait_until};

/// It spoils the user's files, and leaves a worker in its group, one in another, and a daemon.
const TOOL: &str = r#"#!/bin/sh
case "$*" in *--help* | *--version*) exit ;; esac
echo spoilt > a.o; echo spoilt > "$PWD/a.d"; rm notes; touch new
(setsid sleep 600 >/dev/null 2>&1 &)
timeout 600 sleep 600 &
sleep 600
"#;

struct Running {
    scratch: Scratch,
    cyclens: Child,
    before: BTreeMap<PathBuf, Vec<u8>>,
}

fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.map(|path| (path.clone(), fs::read(path).unwrap_or_default())).collect()
}

impl Running {
    /// Returns once all three workers run.
    fn start(way: &str) -> Running {
        let scratch = Scratch::new();
        for name in ["a.o", "a.d", "notes"] {
            scratch.write(&format!("project/{name}"), "the user's own");
        }
        scratch.write("project/a.ll", "define void @f() {\n  ret void\n}\n");
        fs::set_permissions(scratch.write("project/tool", TOOL), PermissionsExt::from_mode(0o755)).unwrap();
        let (project, temporary) = (scratch.path().join("project"), scratch.path().join("temporary"));
        fs::create_dir(&temporary).unwrap();
        let before = contents(&project);
        let cyclens = Command::new(CYCLENS)
            .args(["hang", "--timeout", "100", "-o", "../out", "--", "./tool", "a.ll", "-o", "a.o"])
            .envs([("TMPDIR", temporary.as_os_str()), ("CYCLENS_SANDBOX", way.as_ref())])
            .env("CONTROL_TEST", scratch.name())
            .current_dir(project)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let running = Running { scratch, cyclens, before };
        wait_until(|| running.states().iter().filter(|state| state.starts_with("sleep")).count() == 3);
        running
    }

    /// The name and state of Cyclens and of each living process that it started, such as `sleep) S`.
    fn states(&self) -> Vec<String> {
        let mark = format!("CONTROL_TEST={}", self.scratch.name());
        let state = |process: PathBuf| {
            let environment = fs::read(process.join("environ")).ok()?;
            environment.split(|&byte| byte == 0).find(|entry| *entry == mark.as_bytes())?;
            let stat = fs::read_to_string(process.join("stat")).ok()?;
            Some(stat[stat.find('(')? + 1..stat.rfind(')')? + 3].to_owned())
        };
        fs::read_dir("/proc").unwrap().filter_map(|entry| state(entry.ok()?.path())).collect()
    }

    fn signal(&self, name: &str) {
        Process::new("sh").args(["-c", &format!("kill -s {name} {}", self.cyclens.id())]).run().expect_success();
    }

    fn stop(&self) {
        self.signal("TSTP");
        wait_until(|| self.states().iter().all(|state| state.ends_with('T')));
        assert_eq!(self.states().len(), 6);
    }

    fn end_by(mut self, name: &str, number: i32) {
        self.signal(name);
        assert_eq!(self.cyclens.wait().unwrap().signal(), Some(number));
        let is_tidy = || self.states().is_empty() && contents(&self.scratch.path().join("temporary")).is_empty();
        // Killed outright, it leaves the work to its watchdog.
        assert!(name == "KILL" || is_tidy(), "{:?}", self.states());
        wait_until(is_tidy);
        assert_eq!(contents(&self.scratch.path().join("project")), self.before);
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.cyclens.kill();
    }
}

#[test]
fn no_signal_leaves_a_process_or_a_changed_file() {
    for way in ["overlay", "mirror"] {
        for (name, number) in [("INT", 2), ("TERM", 15), ("KILL", 9)] {
            Running::start(way).end_by(name, number);
        }
    }
}

#[test]
fn the_tools_stop_and_resume_with_cyclens() {
    let running = Running::start("overlay");
    running.stop();
    running.signal("CONT");
    wait_until(|| running.states().iter().all(|state| !state.ends_with('T')));
    assert_eq!(running.states().len(), 6);
    running.stop();
    running.end_by("KILL", 9);
}
