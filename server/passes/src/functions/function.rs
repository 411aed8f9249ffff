//! What is kept of one function between its dumps.

use std::sync::Arc;

use cyclens_db::summary::FlowCounts;
use cyclens_syntax::Language;
use cyclens_syntax::llvm::Type;

use crate::cause::Cause;
use crate::change::Change;
use crate::dump::{Dump, ModuleId};
use crate::hazards::Hazard;
use crate::printed::PrintedFunction;
use crate::trend::{Trend, Versions};

pub struct Function {
    /// With no sigil or quotes.
    pub name: Arc<str>,
    /// As a message names it: `@main`.
    pub label: String,
    /// Its first dump, then each that changed its counts or its hazards.
    pub changes: Vec<Change>,
    /// Those of its latest dump. In Machine IR, also those that its IR last had and only IR can show.
    pub hazards: Vec<Hazard>,
    /// A dump after its last complete one, in which it is cut off.
    pub cut_off: Option<Dump>,
    /// That of its latest print.
    pub language: Language,
    pub(crate) module: Option<ModuleId>,
    pub(crate) signature: Option<Type>,
    pub(crate) first_dump: Dump,
    /// The latest dump that holds it.
    pub(crate) last_seen: Dump,
    /// The log goes on with another run of the compiler, which has a function of its own by this name.
    pub(crate) is_finished: bool,
    /// A difference of the whole module has shown it gone.
    pub(crate) is_removed: bool,
    /// Of the latest change to its text.
    pub(crate) last_cause: Option<Arc<Cause>>,
    pub(crate) versions: Versions,
}

impl Function {
    pub(super) fn new(name: &str, label: String, language: Language, dump: &Dump) -> Function {
        Function {
            name: name.into(),
            label,
            changes: Vec::new(),
            hazards: Vec::new(),
            cut_off: None,
            language,
            module: None,
            signature: None,
            first_dump: dump.clone(),
            last_seen: dump.clone(),
            is_finished: false,
            is_removed: false,
            last_cause: None,
            versions: Versions::default(),
        }
    }

    pub(crate) fn counts(&self) -> Option<FlowCounts> {
        self.changes.last().map(|change| change.after)
    }

    pub fn trend(&self) -> Option<Trend> {
        self.versions.trend()
    }

    /// Whether a print shows the IR that it had before it became Machine IR.
    pub(crate) fn is_lowered_past(&self, printed: &PrintedFunction) -> bool {
        self.language.is_machine_level() && printed.language() == Language::Llvm
    }
}
