//! Which part each function and global goes to.
//!
//! The plan is made from summaries and holds no positions, so it outlives every edit that changes no use of a global.

use std::fmt;
use std::sync::Arc;

use cyclens_db::query::ModuleQuery;
use cyclens_db::summary::Signature;
use cyclens_db::{Defined, DefinitionId, Module, Snapshot, SplitBy};
use cyclens_syntax::{Language, NameKind};

use crate::categories::{self, Category};
use crate::placement::{Counts, Placement};
use crate::uses::{Shape, Uses};

/// A part is known by its index among [`Split::categories`], which is the N of llvm-split's `PREFIX_N.ll`.
pub struct Split<'a> {
    pub module: Module<'a>,
    pub by: SplitBy,
    plan: Arc<Plan>,
}

struct Plan {
    categories: Vec<Category>,
    /// None where there is no kernel, or where placing everything would cost too much.
    placement: Option<Placement>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct PlanBy(SplitBy);

impl ModuleQuery for PlanBy {
    type Output = Plan;
    const READS: Signature = Signature::Links;

    fn compute(&self, module: Module) -> Plan {
        let categories = categories::categories(module, &module.kernels(), &self.0);
        let uses = (!categories.is_empty()).then(|| Uses::new(module, &categories, &categories));
        Plan { placement: uses.and_then(|uses| Placement::new(uses).ok()), categories }
    }
}

/// Why there is no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    Mlir,
    Mir,
    SeveralModules,
    NoKernel,
    TooTangled,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Refusal::Mlir => "this is MLIR, and only LLVM IR can be split; `mlir-translate --mlir-to-llvmir` makes it",
            Refusal::Mir => "this is Machine IR, and only LLVM IR can be split",
            Refusal::SeveralModules => "this is a pass log or several modules, and only one module can be split",
            Refusal::NoKernel => {
                "this module defines no kernel (`spir_kernel`, `ptx_kernel` or `amdgpu_kernel`), so it has no parts"
            }
            Refusal::TooTangled => "the parts share too much to be listed; split by an attribute with fewer values",
        })
    }
}

impl std::error::Error for Refusal {}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    Kernel,
    Function,
    Global,
}

impl SymbolKind {
    pub fn name(self) -> &'static str {
        match self {
            SymbolKind::Kernel => "kernel",
            SymbolKind::Function => "function",
            SymbolKind::Global => "global",
        }
    }
}

/// What a part lists, in the order of the text.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Contents {
    /// Those that it defines, kernels included.
    pub functions: Vec<DefinitionId>,
    /// Those that it defines or declares.
    pub globals: Vec<DefinitionId>,
}

impl<'a> Split<'a> {
    pub fn new(snapshot: &'a Snapshot, by: &SplitBy) -> Result<Split<'a>, Refusal> {
        match snapshot.language {
            Language::Llvm => {}
            Language::Mlir => return Err(Refusal::Mlir),
            Language::Mir => return Err(Refusal::Mir),
        }
        if snapshot.is_log() || snapshot.modules().len() > 1 {
            return Err(Refusal::SeveralModules);
        }
        let module = snapshot.modules().next().ok_or(Refusal::NoKernel)?;
        let plan = module.query(PlanBy(by.clone()));
        if plan.categories.is_empty() { Err(Refusal::NoKernel) } else { Ok(Split { module, by: by.clone(), plan }) }
    }

    pub fn categories(&self) -> &[Category] {
        &self.plan.categories
    }

    pub fn part_named(&self, category: &str) -> Option<usize> {
        self.categories().iter().position(|it| it.name == category)
    }

    /// The string attributes that the kernels could be split by.
    pub fn attributes(&self) -> Vec<String> {
        categories::attribute_names(self.module, &self.module.kernels())
    }

    pub(crate) fn placement(&self) -> Result<&Placement, Refusal> {
        self.plan.placement.as_ref().ok_or(Refusal::TooTangled)
    }

    /// For each part.
    pub fn counts(&self) -> Result<&[Counts], Refusal> {
        Ok(&self.placement()?.counts)
    }

    /// For each part.
    pub fn contents(&self) -> Result<Vec<Contents>, Refusal> {
        let placement = self.placement()?;
        let mut contents = vec![Contents::default(); self.categories().len()];
        for (symbol, kind) in self.symbols()? {
            for part in placement.parts_listing(symbol.id) {
                let Contents { functions, globals } = &mut contents[part];
                if kind == SymbolKind::Global { globals } else { functions }.push(symbol.id);
            }
        }
        Ok(contents)
    }

    /// Everything that a part can list, in the order of the text.
    pub fn symbols(&self) -> Result<impl Iterator<Item = (Defined<'a>, SymbolKind)>, Refusal> {
        let shapes = self.module.definitions().zip(&self.placement()?.shapes);
        Ok(shapes.filter_map(|(symbol, &shape)| match shape {
            Shape::Kernel => Some((symbol, SymbolKind::Kernel)),
            Shape::Function => Some((symbol, SymbolKind::Function)),
            _ => shape.is_global().then_some((symbol, SymbolKind::Global)),
        }))
    }

    /// The parts that hold a symbol, ascending.
    pub fn parts_of(&self, symbol: DefinitionId) -> Result<Vec<usize>, Refusal> {
        let mut parts: Vec<usize> = self.placement()?.parts_listing(symbol).collect();
        parts.sort_unstable();
        Ok(parts)
    }

    /// A global by its name, as the text spells it or with no sigil and quotes.
    pub fn find(&self, name: &str) -> Option<Defined<'a>> {
        let mut globals = self.module.definitions().filter(|it| it.definition.kind == NameKind::Global);
        let spelled = || self.module.find(name, NameKind::Global).map(|id| self.module.definition(id));
        globals.find(|global| global.bare_name() == name).or_else(spelled)
    }
}
