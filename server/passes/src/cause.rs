//! The passes that may have made a change, and their wording.

use std::ops::BitOr;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use cyclens_ir::wording;
use cyclens_syntax::Moment;

use crate::dump::Dump;

/// Options of the compiler that make its log show more.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct PrintOptions(u8);

impl PrintOptions {
    pub const NONE: PrintOptions = PrintOptions(0);
    pub const AFTER_ALL: PrintOptions = PrintOptions(0b010);
    pub const BEFORE_AND_AFTER_ALL: PrintOptions = PrintOptions(0b011);
    pub const MODULE_SCOPE: PrintOptions = PrintOptions(0b100);

    fn flags(self, is_mlir: bool) -> Vec<&'static str> {
        let flags = match is_mlir {
            true => ["--mlir-print-ir-before-all", "--mlir-print-ir-after-all", "--mlir-print-ir-module-scope"],
            false => ["-print-before-all", "-print-after-all", "-print-module-scope"],
        };
        flags.into_iter().enumerate().filter(|(bit, _)| self.0 >> bit & 1 == 1).map(|(_, flag)| flag).collect()
    }
}

impl BitOr for PrintOptions {
    type Output = PrintOptions;

    fn bitor(self, other: PrintOptions) -> PrintOptions {
        PrintOptions(self.0 | other.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    /// No earlier dump could have shown it.
    FirstDump,
    /// It may have been there before, where it could not be seen.
    Revealed,
    Pass,
}

#[derive(Debug)]
pub struct Cause {
    /// The dump that shows the change.
    pub shown: Dump,
    kind: Kind,
    /// Those that the log points at, then the others in the order in which they ran.
    suspects: Vec<Dump>,
    /// The log points at the first suspect, and at no other.
    has_likeliest: bool,
    /// With these the log would tell the suspects apart.
    settled_by: PrintOptions,
    /// A pass that turns out, further on in the log, to have run these, and whether the log points at it.
    enclosing: OnceLock<(Dump, bool)>,
    /// A pass with no banner may have run as well.
    has_gap: AtomicBool,
}

impl Cause {
    /// The suspect that stands for the passes which a log may have left out.
    pub const NOT_PRINTED: &str = "(not printed)";

    /// Of what the first dump that could show it does.
    pub(crate) fn unknown(shown: &Dump) -> Cause {
        Cause { kind: Kind::FirstDump, ..Cause::new(shown, Vec::new(), false, PrintOptions::NONE) }
    }

    /// Of a divergent barrier that comes into view though none was copied.
    pub(crate) fn revealed(shown: &Dump) -> Cause {
        Cause { kind: Kind::Revealed, ..Cause::unknown(shown) }
    }

    pub(crate) fn new(shown: &Dump, suspects: Vec<Dump>, has_likeliest: bool, settled_by: PrintOptions) -> Cause {
        let (enclosing, has_gap) = Default::default();
        Cause { shown: shown.clone(), kind: Kind::Pass, suspects, has_likeliest, settled_by, enclosing, has_gap }
    }

    pub(crate) fn admit_gap(&self) {
        self.has_gap.store(true, Ordering::Relaxed);
    }

    pub(crate) fn enclose_in(&self, pass: &Dump, is_likeliest: bool) {
        _ = self.enclosing.set((pass.clone(), is_likeliest));
    }

    pub fn is_unknown(&self) -> bool {
        self.kind == Kind::FirstDump
    }

    fn has_gap(&self) -> bool {
        self.kind == Kind::Pass && (self.has_gap.load(Ordering::Relaxed) || self.dumps().next().is_none())
    }

    pub(crate) fn dumps(&self) -> impl Iterator<Item = &Dump> {
        self.enclosing.get().map(|it| &it.0).into_iter().chain(&self.suspects)
    }

    /// The only suspect, or the one that the log points at.
    pub fn likeliest(&self) -> Option<&Dump> {
        let is_alone = self.dumps().count() == 1 && !self.has_gap();
        let is_pointed_at = self.enclosing.get().map_or(self.has_likeliest, |it| it.1);
        self.dumps().next().filter(|_| is_alone || is_pointed_at)
    }

    /// The dump whose banner stands for the cause.
    pub fn dump(&self) -> &Dump {
        let own = || self.dumps().find(|&dump| *dump == self.shown);
        self.likeliest().or_else(own).or(self.dumps().next()).unwrap_or(&self.shown)
    }

    /// Every pass that it may have been: the likeliest, if there is one, then the others as they ran.
    pub fn suspects(&self) -> Vec<&str> {
        self.dumps().map(|dump| &*dump.pass).chain(self.has_gap().then_some(Self::NOT_PRINTED)).collect()
    }

    /// The options with which the compiler would print a log that names one pass. None if this one does.
    pub fn settled_by(&self) -> Vec<&'static str> {
        let is_mlir = self.shown.language.has_dialects();
        let mut options = if self.suspects().len() > 1 { self.settled_by } else { PrintOptions::NONE };
        if self.has_gap() {
            // The pass that is left out may be one of LLVM's that print only a loop.
            options = options | PrintOptions::AFTER_ALL | if is_mlir { options } else { PrintOptions::MODULE_SCOPE };
        }
        if self.enclosing.get().is_some() {
            options = options | PrintOptions::BEFORE_AND_AFTER_ALL;
        }
        options.flags(is_mlir)
    }

    /// `GVNPass`, `LICMPass or GVNPass`, `one of 4 passes`, or `probably LICMPass (or GVNPass)`.
    pub fn label(&self) -> String {
        let name = |pass: &str| match pass {
            Self::NOT_PRINTED => "an unprinted pass".to_owned(),
            pass => wording::shortened(pass).into_owned(),
        };
        let (pass, dump) = (name(&self.dump().pass), if self.is_unknown() { "the first dump," } else { "the dump" });
        match (&self.suspects()[..], self.shown.moment, self.likeliest().is_some()) {
            ([], Moment::Before, _) => format!("{dump} before {pass}"),
            ([], Moment::After, _) => format!("{dump} after {pass}"),
            ([], Moment::Start | Moment::Never, _) => "the input".to_owned(),
            ([Self::NOT_PRINTED], ..) => format!("an unprinted pass before {pass}"),
            ([_], ..) => pass,
            ([_, other], _, true) => format!("probably {pass} (or {})", name(other)),
            ([_, others @ ..], _, true) => format!("probably {pass} (or one of {} other passes)", others.len()),
            ([one, other], _, false) => format!("{} or {}", name(one), name(other)),
            (all, _, false) => format!("one of {} passes", all.len()),
        }
    }

    /// Sentences on the suspects that the label only counts, and on how to tell which it was.
    pub fn doubts(&self) -> Vec<String> {
        let (suspects, options) = (self.suspects(), self.settled_by().join(" "));
        let (which, named) = if self.likeliest().is_some() { ("The others", 1) } else { ("They are", 0) };
        let list = (suspects.len() > 2).then(|| format!("{which}, as they ran: {}.", suspects[named..].join(", ")));
        list.into_iter()
            .chain((!options.is_empty()).then(|| format!("Print the log with {options} to tell which.")))
            .collect()
    }

    /// `brought in by GVNPass`, or `already in the input`.
    pub fn origin(&self) -> String {
        match self.kind {
            Kind::FirstDump => format!("already in {}", self.label()),
            Kind::Revealed => format!("first seen in {}, though no pass copied a barrier there", self.label()),
            Kind::Pass => format!("brought in by {}", self.label()),
        }
    }
}
