//! The functions of a log, and which of them a print or a banner means.

mod function;
mod namesakes;

use std::ops::{Deref, DerefMut};

use cyclens_syntax::{Language, Moment, names};
use foldhash::HashMap;
pub use function::Function;
use namesakes::{Features, Lines, Namesakes};

use crate::dump::{Dump, FunctionId, ModuleId};
use crate::printed::PrintedFunction;

/// It dereferences to the functions, in the order of their first dumps.
#[derive(Default)]
pub struct Functions {
    all: Vec<Function>,
    namesakes: Namesakes,
    /// The position of the latest dump of the whole of each module, and under None, of any.
    last_whole: HashMap<Option<ModuleId>, usize>,
    /// The LLVM module whose functions are being printed.
    pub(crate) module: Option<ModuleId>,
    /// The function that the pipeline is at. Not every loop pass names it.
    pub(crate) current: Option<FunctionId>,
}

/// Which function a print is of.
pub(crate) struct Identity {
    /// None for one that the log has not printed yet.
    pub known: Option<FunctionId>,
    /// In MLIR, what decided that.
    features: Option<Features>,
}

impl Functions {
    /// Whether a later dump of its whole module lacks a function.
    pub fn is_deleted(&self, function: &Function) -> bool {
        function.is_removed || !function.is_finished && self.is_gone(function.module, function.last_seen.position)
    }

    /// Whether a module was printed whole after a position.
    pub(crate) fn is_gone(&self, module: Option<ModuleId>, last_seen: usize) -> bool {
        self.last_whole(module).is_some_and(|whole| last_seen < whole)
    }

    pub(crate) fn last_whole(&self, module: Option<ModuleId>) -> Option<usize> {
        self.last_whole.get(&module).copied()
    }

    pub(crate) fn add_whole(&mut self, module: ModuleId, position: usize) {
        self.last_whole.extend([(Some(module), position), (None, position)]);
    }

    /// The function that a banner names.
    pub(crate) fn named(&self, name: &str) -> Option<FunctionId> {
        self.namesakes.by_module(&self.all, name, self.module)
    }

    /// Whether an earlier run of the compiler had a function of this name.
    pub(crate) fn has_finished_namesake(&self, name: &str) -> bool {
        self.namesakes.has_finished(&self.all, name)
    }

    /// Whether the module's first function has gone on into Machine IR.
    pub(crate) fn is_past_ir(&self, printed: &[PrintedFunction]) -> bool {
        let first = printed.first().and_then(|first| self.named(&first.name()));
        first.map(|id| &self.all[id]).is_some_and(|it| !it.is_finished && it.is_lowered_past(&printed[0]))
    }

    /// `hash` is that of the print's text.
    pub(crate) fn identify(&mut self, printed: &PrintedFunction, hash: u64, dump: &Dump) -> Identity {
        let name = printed.name();
        let features = printed.language().has_dialects().then(|| self.features_of(printed, &name, hash));
        let known = match &features {
            Some(features) => self.namesakes.by_text(&self.all, &name, features, dump, self.current),
            None => self.continued(&name, printed, dump),
        };
        Identity { known, features }
    }

    /// Takes a print that shows a function as it is now, and gives that function.
    pub(crate) fn accept(&mut self, identity: Identity, printed: &PrintedFunction, dump: &Dump) -> FunctionId {
        let id = identity.known.unwrap_or(self.all.len());
        if identity.known.is_none() {
            let function = Function::new(&printed.name(), printed.defined.label(), printed.language(), dump);
            self.namesakes.add(&self.all.push_mut(function).name, id);
        }
        let module = if identity.features.is_some() { printed.module_id() } else { self.module };
        if let Some(module) = module.filter(|_| self.all[id].module.is_none()) {
            self.all[id].module = Some(module);
            self.namesakes.set_module(&self.all[id].name, module, id);
        }
        if let Some(features) = identity.features {
            self.namesakes.set_features(id, dump, features);
        }
        id
    }

    /// A function that had to go by a placeholder turns out to have a name, or to be one that is known by it.
    pub(crate) fn rename(&mut self, placeholder: &str, name: &str) {
        let Some(id) = self.named(placeholder) else { return };
        if self.named(name).is_some_and(|other| !self.all[other].is_finished) {
            return self.remove(placeholder);
        }
        let function = &mut self.all[id];
        (function.name, function.label) = (name.into(), format!("@{name}"));
        self.namesakes.add(&function.name, id);
        function.module.inspect(|&module| self.namesakes.set_module(name, module, id));
    }

    pub(crate) fn remove(&mut self, name: &str) {
        self.named(name).inspect(|&id| self.all[id].is_removed = true);
    }

    fn features_of(&self, printed: &PrintedFunction, name: &str, hash: u64) -> Features {
        let item = printed.defined.item;
        let known = self.namesakes.known_lines(name, |id| self.all[id].versions.hash() == Some(hash));
        let mut callees = printed.references();
        Features {
            module: printed.module_id(),
            module_has_name: printed.module.is_some_and(|name| !name.is_empty()),
            arity: item.text_at(printed.defined.definition.header).matches('%').count(),
            has_callee: callees.any(|it| self.namesakes.has(&names::bare(item.text_at(it.span), Language::Mlir))),
            lines: known.unwrap_or_else(|| Lines::of(&printed.text())),
        }
    }

    /// The LLVM function that a print goes on with. None where the compiler has started over.
    fn continued(&mut self, name: &str, printed: &PrintedFunction, dump: &Dump) -> Option<FunctionId> {
        let id = self.named(name)?;
        let function = &mut self.all[id];
        let is_restart =
            function.is_lowered_past(printed) && (printed.is_restored || function.first_dump.has_banner_of(dump));
        function.is_finished = is_restart || dump.moment == Moment::Start && function.last_seen != *dump;
        (!function.is_finished).then_some(id)
    }
}

impl Deref for Functions {
    type Target = [Function];

    fn deref(&self) -> &[Function] {
        &self.all
    }
}

impl DerefMut for Functions {
    fn deref_mut(&mut self) -> &mut [Function] {
        &mut self.all
    }
}
