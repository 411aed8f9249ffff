//! `--format github`: workflow commands, which GitHub Actions shows as annotations.

use std::io::{self, Write};

use cyclens_db::Severity;

use super::report::{Finding, Mark};
use crate::printable::printable;

pub fn write(out: &mut impl Write, finding: &Finding) -> io::Result<()> {
    let command = match finding.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info | Severity::Hint => "notice",
    };
    let Mark { message, start, end, .. } = &finding.mark;
    let file = escape(finding.path.trim_start_matches("./")).replace(':', "%3A").replace(',', "%2C");
    write!(out, "::{command} title={},file={file},line={},endLine={}", finding.code, start.line, end.line)?;
    // GitHub takes columns only for an annotation on one line.
    if start.line == end.line {
        write!(out, ",col={},endColumn={}", start.column, end.column)?;
    }
    write!(out, "::{}", escape(message))?;
    for related in &finding.related {
        write!(out, "%0Aline {}: {}", related.start.line, escape(&related.message))?;
    }
    writeln!(out)
}

fn escape(text: &str) -> String {
    printable(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")).into_owned()
}
