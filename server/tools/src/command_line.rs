//! A command that the user wrote as one line.

/// Splits it at spaces outside quotes. No shell sees it, so nothing is expanded.
pub fn split(line: &str) -> Result<Vec<String>, String> {
    let line = if cfg!(windows) { line.replace('\\', "/") } else { line.to_owned() };
    shlex::split(&line).ok_or_else(|| "a quote is not closed".to_owned())
}
