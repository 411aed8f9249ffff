//! The findings of a TableGen file.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use cyclens_db::Settings;
use cyclens_rules::data_flow::rewrite_loop::RULE;
use cyclens_rules::data_flow::rewrite_loop::drr::{Marking, RingFinding, findings};
use cyclens_tablegen::{FileId, Location};

use super::report::{FileReport, Finding, Mark};
use super::{MOST_SNIPPETS, snippets};
use crate::cli::lines::{ColumnUnit, Places};
use crate::cli::output;
use crate::cli::tablegen::{Includes, located, shown_path};

/// With `is_text`, the report has its snippets.
pub fn check(
    path: &Path,
    includes: &Includes,
    settings: &Settings,
    unit: ColumnUnit,
    is_text: bool,
) -> Result<FileReport> {
    let (file, lossy) = includes.load(path)?;
    let sources = file.drr.sources();
    if let Some((at, limit)) = sources.limits().next() {
        output::warn(&located(sources, at, path, format_args!("{limit}; the statement is left out")));
    }
    let mut found = findings(&file.drr, settings, Marking::Once);
    let left_out = if is_text { found.len().saturating_sub(MOST_SNIPPETS) } else { 0 };
    found.truncate(found.len() - left_out);

    let mut offsets = BTreeMap::<FileId, Vec<usize>>::new();
    for at in found.iter().flat_map(|found| found.related.iter().map(|related| related.0).chain([found.at])) {
        offsets.entry(at.file).or_default().extend([at.start as usize, at.end as usize]);
    }
    let count = |(id, offsets)| (id, Places::counting(unit, &sources.file(id).text, offsets));
    let places: BTreeMap<FileId, Places> = offsets.into_iter().map(count).collect();
    let mark = |(at, message): (Location, String)| Mark {
        message: message.into(),
        other_file: (at.file != FileId::MAIN).then(|| shown_path(sources, at.file, path)),
        start: places[&at.file].get(at.start as usize),
        end: places[&at.file].get(at.end as usize),
        source: None,
        bytes: at.range(),
    };
    let path = std::sync::Arc::<str>::from(path.to_string_lossy());
    let finding = |RingFinding { severity, at, message, related }| Finding {
        path: path.clone(),
        code: RULE.code,
        severity,
        mark: mark((at, message)),
        related: related.into_iter().map(mark).collect(),
        is_invalidity: false,
    };
    let findings = found.into_iter().map(finding).collect();
    let mut report = FileReport { path, findings, left_out, lossy, snippets: String::new(), trouble: None };
    if is_text {
        report.snippets = snippets::render(&report, &sources.file(FileId::MAIN).text);
    }
    Ok(report)
}
