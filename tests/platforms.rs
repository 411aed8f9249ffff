//! What differs between systems: signals on Linux, and paths and crashes on Windows.

#[cfg(target_os = "linux")]
#[path = "platforms/signals.rs"]
mod signals;
mod support;
#[cfg(windows)]
#[path = "platforms/windows.rs"]
mod windows;
