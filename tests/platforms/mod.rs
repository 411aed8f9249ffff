//! What differs between systems: signals on Linux, and paths and crashes on Windows.

#[cfg(target_os = "linux")]
mod signals;
#[cfg(windows)]
mod windows;
