//! A function of a document on both sides of one pass.

use cyclens_db::Snapshot;
use cyclens_diff::{Module, Options, diff};
use cyclens_ir::wording;
use cyclens_syntax::{Language, line_start};

use super::log::{Log, Print};
use crate::dump::FunctionId;

#[derive(Debug, PartialEq)]
pub struct Difference {
    pub title: String,
    pub before: String,
    pub after: String,
    /// Those above `before` and `after`.
    pub banners: [String; 2],
    language: Language,
}

impl Difference {
    /// Names and numbers are no difference.
    pub fn unified(&self) -> String {
        let read = |text: &String| Module::read(text.clone().into(), self.language, Options::default());
        let modules = [&self.before, &self.after].map(read);
        let [before, after] = diff(modules[0].functions().next(), modules[1].functions().next()).texts();
        let mut differ = similar::TextDiff::configure();
        let lines = differ.timeout(std::time::Duration::from_secs(2)).diff_lines(&before, &after);
        format!("{}\n{}", self.title, lines.unified_diff().header("before", "after"))
    }
}

/// What the pass whose dump holds `offset` did to a function's cycles. If nothing, how the function there differs
/// from its previous print.
pub fn difference(snapshot: &Snapshot, offset: usize, function: &str) -> Option<Difference> {
    let log = Log::of(snapshot);
    let module = snapshot.module_of(snapshot.item_at(offset)?);
    let is_named = |id: FunctionId| *log.history.functions[id].name == *function;
    let (after, title) = match log.cycle_changes.iter().find(|it| it.banner == module.index && is_named(it.function)) {
        Some(change) => (&log.prints[change.print], change.title.clone()),
        None => {
            let print = log.prints_in(module.index).iter().rfind(|print| is_named(print.of.function))?;
            let label = &log.history.functions[print.of.function].label;
            (print, format!("{label} at {}", wording::shortened(&module.banner()?.pass)))
        }
    };
    let before = &log.prints[after.previous?];
    let banners = [before, after].map(|print| banner_text(snapshot, print.module));
    let (before, after) = (text_of(snapshot, before)?, text_of(snapshot, after)?);
    Some(Difference { title, before, after, banners, language: snapshot.language })
}

fn banner_text(snapshot: &Snapshot, module: usize) -> String {
    let item = snapshot.module(module).first_item();
    item.boundary.map(|boundary| item.text_at(boundary.span).to_owned()).unwrap_or_default()
}

/// Without the indentation that it has in the dump of a module, so that it compares with a dump of its own.
fn text_of(snapshot: &Snapshot, print: &Print) -> Option<String> {
    if let Some(text) = &print.restored {
        return Some(format!("{}\n", &**text));
    }
    let item = snapshot.item_at(print.of.text.start)?;
    let (start, end) = (print.of.text.start - item.start, print.of.text.end - item.start);
    let indentation = &item.text[line_start(&item.text, start)..start];
    let lines = item.text[start..end].lines();
    Some(lines.flat_map(|line| [line.strip_prefix(indentation).unwrap_or(line), "\n"]).collect())
}
