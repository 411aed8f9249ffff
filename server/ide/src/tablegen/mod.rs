//! What an editor shows of a TableGen file. Offsets are into its main file.

mod hover;
mod navigation;
mod rings;

use cyclens_patterns::drr::DrrFile;
use cyclens_tablegen::Location;
pub use hover::hover;
pub use navigation::{definition, outline};
pub use rings::{Example, RingAction, RingLens, example, lenses, picture};

/// Each limit that the reading met, at its place in the main file or at the include that leads to it.
pub fn limits(file: &DrrFile) -> impl Iterator<Item = (Location, String)> {
    const MOST_SHOWN: usize = 20;
    let sources = file.sources();
    sources.limits().take(MOST_SHOWN).filter_map(|(at, limit)| {
        let shown = sources.in_main_file(at)?;
        let name = sources.file(at.file).path.file_name().unwrap_or_default().display();
        let place = if shown == at { String::new() } else { format!(" on line {} of {name}", sources.line(at)) };
        Some((shown, format!("Cyclens leaves out the statement{place}, and may miss patterns: {limit}.")))
    })
}

fn touches(at: Location, offset: usize) -> bool {
    at.file == cyclens_tablegen::FileId::MAIN && (at.start as usize..=at.end as usize).contains(&offset)
}
