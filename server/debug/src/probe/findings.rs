//! The faults found so far, each once.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Mutex;

use cyclens_mutate::Mutant;

use super::batch::Symptom;
use super::threads::lock;
use crate::error::Result;
use crate::output::{OutputFolder, Reproducer};
use crate::patterns::{Pattern, Sources};
use crate::runner::Case;

const MOST_FINDINGS: usize = 999;
/// How often a symptom is looked into that does not show again in a run of its own.
const MOST_TRIES: u8 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Hang,
    Crashed,
    Unconverged,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub fault: Fault,
    pub reproducer: Reproducer,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub verdict: Verdict,
    pub op: String,
    pub pass: Option<String>,
    /// The fewest that keep it going. Empty for a crash, and for a loop in a fold or within one pattern.
    pub patterns: Vec<Pattern>,
    /// The innermost frames of a crash.
    pub frames: Vec<String>,
    pub(super) site: Option<u16>,
}

pub(super) struct Findings<'a> {
    folder: &'a OutputFolder,
    sources: &'a Sources,
    announce: &'a (dyn Fn(&Finding) + Sync),
    found: Mutex<Vec<Finding>>,
    /// With the op, where the symptom alone says too little.
    tries: Mutex<HashMap<(Symptom, Option<String>), u8>>,
}

/// The reproducers are numbered from 1.
pub(super) fn folder(directory: &Path, output: &Path) -> Result<OutputFolder> {
    let stems: Vec<String> = (1..=MOST_FINDINGS).map(|number| number.to_string()).collect();
    OutputFolder::create(directory, output, &stems.iter().map(String::as_str).collect::<Vec<_>>())
}

impl Verdict {
    pub fn name(self) -> &'static str {
        ["hang", "crashed", "unconverged"][self as usize]
    }
}

impl Fault {
    /// The same patterns are one fault on any op. With none, the op and the place of a crash tell.
    fn is_same(&self, other: &Fault) -> bool {
        let names = |fault: &Fault| std::collections::BTreeSet::from_iter(Pattern::names(&fault.patterns));
        let is_same_place = !self.patterns.is_empty() || (&self.op, self.site) == (&other.op, other.site);
        self.verdict == other.verdict && names(self) == names(other) && is_same_place
    }
}

impl<'a> Findings<'a> {
    pub fn new(folder: &'a OutputFolder, sources: &'a Sources, announce: &'a (dyn Fn(&Finding) + Sync)) -> Self {
        Findings { folder, sources, announce, found: Mutex::default(), tries: Mutex::default() }
    }

    pub fn all(&self) -> Vec<Finding> {
        lock(&self.found).clone()
    }

    pub fn is_full(&self) -> bool {
        lock(&self.found).len() >= MOST_FINDINGS
    }

    pub fn has(&self, fault: &Fault) -> bool {
        lock(&self.found).iter().any(|finding| finding.fault.is_same(fault))
    }

    /// Whether a suspect is new enough to be looked into. If so, others like it are not, until it is given back.
    pub fn claim(&self, mutant: &Mutant, symptom: &Symptom) -> Option<u8> {
        let explains = |Finding { fault, .. }: &Finding| {
            let is_alike = match symptom {
                Symptom::Stalls => fault.verdict == Verdict::Hang && fault.patterns.is_empty(),
                Symptom::Crashes(site) => fault.verdict == Verdict::Crashed && fault.site == *site,
                Symptom::Loops(_) | Symptom::Unconverged(_) => false,
            };
            is_alike && mutant.text.contains(&format!("\"{}\"", fault.op))
        };
        if lock(&self.found).iter().any(explains) {
            return None;
        }
        lock(&self.tries).insert(key(mutant, symptom), MOST_TRIES).or(Some(0)).filter(|&tries| tries < MOST_TRIES)
    }

    /// For a suspect that came to nothing. `tries` is what [`claim`](Findings::claim) gave.
    pub fn give_back(&self, mutant: &Mutant, symptom: &Symptom, tries: u8) {
        lock(&self.tries).insert(key(mutant, symptom), tries + 1);
    }

    /// Saves it at once, unless it is known.
    pub fn add(&self, mut fault: Fault, case: &Case) -> Result<()> {
        self.sources.locate(&mut fault.patterns);
        let mut found = lock(&self.found);
        if found.len() < MOST_FINDINGS && !found.iter().any(|finding| finding.fault.is_same(&fault)) {
            let reproducer = self.folder.save_reproducer(&(found.len() + 1).to_string(), case)?;
            let finding = Finding { fault, reproducer };
            (self.announce)(&finding);
            found.push(finding);
        }
        Ok(())
    }
}

fn key(mutant: &Mutant, symptom: &Symptom) -> (Symptom, Option<String>) {
    let names_ops =
        matches!(symptom, Symptom::Loops(attempts) | Symptom::Unconverged(attempts) if !attempts.is_empty());
    (symptom.clone(), (!names_ops).then(|| mutant.op.clone()))
}
