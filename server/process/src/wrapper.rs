//! A program that stands in for another, and keeps what that prints to stderr.

use std::fs;
use std::path::Path;

use crate::command_line;

/// Writes it to `path`. None if `program` is no program, and on Windows, where no script can pass for one.
pub fn write_wrapper(path: &Path, program: &Path, log: &Path) -> Option<()> {
    let permissions = fs::metadata(program).ok()?.permissions();
    let quoted = |path: &Path| command_line::join(&[path.to_string_lossy()]);
    let script = format!("#!/bin/sh\nexec {} \"$@\" 2>>{}\n", quoted(program), quoted(log));
    is_executable(&permissions)
        .then(|| fs::write(path, script).and_then(|()| fs::set_permissions(path, permissions)))?
        .ok()
}

#[cfg(unix)]
fn is_executable(permissions: &fs::Permissions) -> bool {
    std::os::unix::fs::PermissionsExt::mode(permissions) & 0o100 != 0
}

#[cfg(not(unix))]
fn is_executable(_: &fs::Permissions) -> bool {
    false
}
