//! `--format github`: workflow commands, which GitHub Actions shows as annotations.

use std::io::{self, Write};
use std::path::Path;

use cyclens_db::Severity;
use cyclens_db::debug_info::SourceLocation;

use super::report::{Finding, Mark};
use crate::printable::printable;
use crate::source_files;

pub fn write(out: &mut impl Write, finding: &Finding) -> io::Result<()> {
    let command = match finding.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info | Severity::Hint => "notice",
    };
    let Mark { message, start, end, source, .. } = &finding.mark;
    write!(out, "::{command} title={},", finding.code)?;
    // What is wrong with the IR itself must be mended there.
    let mut frames = source.iter().flat_map(SourceLocation::frames).filter(|_| !finding.is_invalidity);
    let ir_file = Path::new(&*finding.path);
    let annotated = frames.find_map(|frame| Some((frame, source_files::in_repository(frame, ir_file)?)));
    if let Some((frame, path)) = &annotated {
        write!(out, "file={},line={}", property(path), frame.line)?;
        frame.column.iter().try_for_each(|column| write!(out, ",col={column}"))?;
    } else {
        write!(out, "file={},line={},endLine={}", property(&finding.path), start.line, end.line)?;
        // GitHub takes columns only for an annotation on one line.
        if start.line == end.line {
            write!(out, ",col={},endColumn={}", start.column, end.column)?;
        }
    }
    write!(out, "::{}", escape(message))?;
    source.iter().try_for_each(|source| write!(out, "%0Asource: {}", escape(&source.to_string())))?;
    if annotated.is_some() {
        write!(out, "%0AIR: {}, line {}", escape(&finding.path), start.line)?;
    }
    for related in &finding.related {
        write!(out, "%0A")?;
        related.other_file.iter().try_for_each(|path| write!(out, "{}, ", escape(path)))?;
        write!(out, "line {}: {}", related.start.line, escape(&related.message))?;
        related.source.iter().try_for_each(|source| write!(out, " ({})", escape(&source.place().short())))?;
    }
    writeln!(out)
}

fn property(path: &str) -> String {
    escape(path.replace(std::path::MAIN_SEPARATOR, "/").trim_start_matches("./"))
        .replace(':', "%3A")
        .replace(',', "%2C")
}

fn escape(text: &str) -> String {
    printable(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")).into_owned()
}
