//! Linux, beside the mirror: a write that would leave the sandbox by a path that nothing named is refused.
//! Landlock needs no privilege, and containers allow it. A kernel before 5.19 runs the command without.

use std::fs::File;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::fs::OpenOptionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, ptr};

use super::root::{Root, resolve};

// The rights and constants of <linux/landlock.h>.
const WRITE_FILE: u64 = 1 << 1;
/// From REMOVE_DIR to REFER: to remove, make and move each kind of file.
const CHANGE_FOLDERS: u64 = (1 << 14) - (1 << 4);
const TRUNCATE: u64 = 1 << 14;
const CREATE_RULESET_VERSION: u32 = 1;
const RULE_PATH_BENEATH: u32 = 1;

#[repr(C, packed)]
struct PathBeneath {
    rights: u64,
    folder: i32,
}

pub fn confine(command: &mut Command, directory: &Path, root: &Root) {
    // Caches and temporary files are nobody's work, unless the work lies among them.
    let cache = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).or(env::home_dir().map(|home| home.join(".cache")));
    let shared = ["/dev", "/tmp", "/var/tmp"].map(PathBuf::from).into_iter().chain([env::temp_dir()]).chain(cache);
    let shared = shared.filter(|folder| !directory.starts_with(resolve(folder)));
    let Some(rules) = allowing(shared.chain(["/dev/null".into(), root.path().to_owned()])) else { return };
    let in_child = move || {
        // SAFETY: plain system calls.
        unsafe {
            libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
            libc::syscall(libc::SYS_landlock_restrict_self, rules.as_raw_fd(), 0);
        }
        Ok(())
    };
    // SAFETY: the closure neither allocates nor locks.
    unsafe { command.pre_exec(in_child) };
}

fn allowing(paths: impl Iterator<Item = PathBuf>) -> Option<OwnedFd> {
    // SAFETY: plain system calls on values that outlive them. The descriptor is new.
    unsafe {
        let file_rights =
            match libc::syscall(libc::SYS_landlock_create_ruleset, ptr::null::<u64>(), 0, CREATE_RULESET_VERSION) {
                ..2 => return None,
                2 => WRITE_FILE,
                _ => WRITE_FILE | TRUNCATE,
            };
        let all = file_rights | CHANGE_FOLDERS;
        let rules = libc::syscall(libc::SYS_landlock_create_ruleset, &all, size_of_val(&all), 0);
        let rules = (rules >= 0).then(|| OwnedFd::from_raw_fd(rules as i32))?;
        for path in paths {
            let Ok(file) = File::options().read(true).custom_flags(libc::O_PATH).open(&path) else { continue };
            let rule = PathBeneath { rights: if path.is_dir() { all } else { file_rights }, folder: file.as_raw_fd() };
            libc::syscall(libc::SYS_landlock_add_rule, rules.as_raw_fd(), RULE_PATH_BENEATH, &rule, 0);
        }
        Some(rules)
    }
}
