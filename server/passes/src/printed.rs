//! What one dump prints: its functions and findings, without whatever else the compiler wrote before the next banner.

use std::borrow::Cow;
use std::hash::{BuildHasher, Hasher};
use std::ops::Range;

use cyclens_db::summary::Reference;
use cyclens_db::{Defined, Finding, ItemRef, ItemSpan, Module};
use cyclens_rules::validity::{missing_terminator, syntax_error, undefined_name};
use cyclens_syntax::{
    Banner, Contents, Language, ModuleBrace, Moment, NameKind, SymbolKind, Text, llvm, names, prints,
};
use foldhash::quality::FixedState;

use crate::dump::ModuleId;
use crate::found::Found;

pub(crate) struct Printed<'a> {
    module: Module<'a>,
    pub language: Language,
    pub contents: Contents,
    /// That of its first item, which is the whole of a fragment.
    pub first_text: &'a Text,
    /// The offset at which it ends.
    pub end: usize,
    /// Nothing follows the banner.
    is_empty: bool,
    /// It is a fragment, and that of a loop.
    pub is_loop: bool,
    /// It is one side of a difference.
    pub is_restored: bool,
    /// The name of a machine function with no blocks yet, which is all that precedes instruction selection.
    pub unselected: Option<&'a str>,
    /// In LLVM, the module whose header it prints.
    pub source: Option<ModuleId>,
    pub functions: Vec<PrintedFunction<'a>>,
    /// The findings that are about no one function's body.
    pub others: Vec<Found<'a>>,
    /// The modules that it prints to their end.
    pub whole_modules: Vec<ModuleId>,
}

pub(crate) struct PrintedFunction<'a> {
    pub defined: Defined<'a>,
    /// In MLIR, the innermost named module round it, empty if none has a name, and None if it is printed alone.
    pub module: Option<&'a str>,
    pub is_in_module: bool,
    /// It is from one side of a difference.
    pub is_restored: bool,
    pub reach: Reach,
    /// It is cut off or garbled, so its graph is not the real one.
    pub is_broken: bool,
    pub found: Vec<Found<'a>>,
}

/// What a dump's pass ran on, as seen from one function in the dump.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reach {
    Function,
    Module,
    /// Another function, so it cannot have changed this one.
    Other,
}

impl<'a> PrintedFunction<'a> {
    pub fn language(&self) -> Language {
        self.defined.item.language
    }

    /// With no sigil or quotes.
    pub fn name(&self) -> Cow<'a, str> {
        match self.language() {
            Language::Mir => self.defined.spelling().into(),
            language @ (Language::Llvm | Language::Mlir) => names::bare(self.defined.spelling(), language),
        }
    }

    pub fn module_id(&self) -> Option<ModuleId> {
        self.module.map(module_id)
    }

    pub fn text(&self) -> Text {
        self.defined.item.text.slice(self.defined.definition.span.range())
    }

    /// In LLVM IR, its result's and its parameters' types.
    pub fn signature(&self) -> Option<llvm::Type> {
        let header = Some(self.defined.definition.header).filter(|_| self.language() == Language::Llvm)?;
        llvm::Function::read(&self.defined.item.text, header).ok().map(|function| function.function_type())
    }

    pub fn line_count(&self) -> u32 {
        memchr::memchr_iter(b'\n', self.text().as_bytes()).count() as u32 + 1
    }

    /// LLVM's comment above it, which spells out its attributes.
    pub fn attributes(&self) -> Option<&'a str> {
        let item = self.defined.item;
        prints::attributes_above(match &item.get().text[..self.defined.definition.span.start as usize] {
            "" => &item.snapshot.item(item.index.checked_sub(1)?).get().text,
            own => own,
        })
    }

    pub fn range(&self) -> Range<usize> {
        self.defined.item.range(self.defined.definition.span)
    }

    pub fn name_range(&self) -> Range<usize> {
        self.defined.item.range(self.defined.definition.name)
    }

    /// Its uses of globals.
    pub fn references(&self) -> impl Iterator<Item = &'a Reference> + use<'a> {
        let (all, span) = (&self.defined.item.get().summary.references, self.defined.definition.span);
        let own = all[all.partition_point(|it| it.span.start < span.start)..].iter();
        own.take_while(move |it| span.covers(it.span)).filter(|it| it.kind == NameKind::Global)
    }
}

impl<'a> Printed<'a> {
    pub fn read(module: Module<'a>, is_last: bool) -> Printed<'a> {
        let found = |it: &'a Finding<ItemSpan>| Found::new(it, module.item_of(it.at), it.at.span);
        let body = module.items().map(after_banner).find(|text| !text.trim_start().is_empty()).unwrap_or("");
        let language = module.snapshot.language;
        let mut printed = Printed {
            module,
            is_loop: ["; Preheader:", "; Loop:"].iter().any(|start| body.trim_start().starts_with(start)),
            is_restored: false,
            language,
            first_text: &module.first_item().get().text,
            end: usize::MAX,
            contents: Contents::of(body, language),
            is_empty: body.is_empty(),
            unselected: None,
            source: source(body),
            functions: Vec::new(),
            others: module.summary_findings().filter_map(found).collect(),
            whole_modules: Vec::new(),
        };
        let end = match language {
            Language::Llvm | Language::Mir => printed.read_llvm(module, is_last),
            Language::Mlir => printed.read_mlir(module),
        };
        for found in module.body_findings().filter_map(found) {
            let index = printed.functions.partition_point(|function| function.range().end <= found.offset());
            if let Some(function) = printed.functions.get_mut(index).filter(|it| it.range().contains(&found.offset())) {
                function.found.push(found);
            }
        }
        printed.others.retain(|found| found.offset() < end);
        let unselected = machine_function(body).filter(|_| printed.functions.is_empty());
        Printed { end, unselected, ..printed }
    }

    pub fn restored(mut self) -> Printed<'a> {
        self.functions.iter_mut().for_each(|function| function.is_restored = true);
        Printed { is_restored: true, ..self }
    }

    /// Whether it shows whole functions, or a whole module.
    pub fn is_full(&self, banner: &Banner) -> bool {
        banner.moment != Moment::Never && self.contents == Contents::Ir && !self.is_empty && self.unselected.is_none()
    }

    /// Of all below the banner.
    pub fn hash(&self) -> u64 {
        let mut state = FixedState::default().build_hasher();
        let texts = self.module.items().map(after_banner).map(str::trim).filter(|text| !text.is_empty());
        texts.for_each(|text| state.write(text.as_bytes()));
        state.finish()
    }

    /// With the whole module under each banner, only the banner tells which function its pass ran on.
    pub fn mark_bystanders(&mut self, banner: &Banner) {
        let Some(name) = banner.function().filter(|_| !banner.is_on_component()) else { return };
        let subjects: Vec<_> =
            self.functions.iter().filter(|it| it.name() == name).map(PrintedFunction::range).collect();
        for function in self.functions.iter_mut().filter(|_| !subjects.is_empty()) {
            let start = function.range().start;
            let before = subjects.partition_point(|subject| subject.start <= start);
            let is_inside = subjects[..before].last().is_some_and(|subject| subject.contains(&start));
            function.reach = if is_inside { Reach::Function } else { Reach::Other };
        }
    }

    /// Gives the offset at which the dump ends.
    fn read_llvm(&mut self, module: Module<'a>, is_last: bool) -> usize {
        let mut has_trailer = false;
        for item in module.items() {
            let last = self.add_functions(module, item, |_| Some(None)).map(|defined| defined.definition.span.end);
            let is_trailer = |kind| matches!(kind, NameKind::AttributeGroup | NameKind::NamedMetadata);
            has_trailer |= item.summary.definitions.iter().any(|definition| is_trailer(definition.kind));
            // The compiler's own output, where that goes to the log too.
            if self.source.is_none() && last.is_some_and(|end| item.text[end as usize..].contains("\n; ModuleID = ")) {
                return item.start + last.unwrap_or(0) as usize;
            }
        }
        // A log may stop between two functions.
        if (has_trailer || !is_last) && self.functions.iter().all(|function| !function.is_broken) {
            self.whole_modules.extend(self.source);
        }
        usize::MAX
    }

    /// An MLIR dump is one module or none, so another one is the compiler's output, or quoted by a message.
    fn read_mlir(&mut self, module: Module<'a>) -> usize {
        let mut open: Vec<&'a str> = Vec::new();
        for item in module.items() {
            let braces = &item.get().summary.module_braces;
            let mut innermost = vec![open.last().copied()];
            let mut end = None;
            for brace in braces {
                let follows_function = || {
                    let mut own = item.summary.definitions.iter().filter(|it| it.symbol_kind == SymbolKind::Function);
                    !self.functions.is_empty() || own.any(|it| it.span.end <= brace.span.start)
                };
                if open.is_empty() && (brace.opens.is_none() || follows_function()) {
                    end = Some(brace);
                    break;
                }
                if brace.opens.is_some() {
                    open.push(module_name(item, brace).or(open.last().copied()).unwrap_or(""));
                } else if let Some(closed) = open.pop().filter(|closed| open.last() != Some(closed)) {
                    self.whole_modules.push(module_id(closed));
                }
                if open.is_empty() {
                    end = Some(brace);
                    break;
                }
                innermost.push(open.last().copied());
            }
            self.add_functions(module, item, |start| innermost.get(item.summary.braces_before(start)).copied());
            if let Some(brace) = end {
                return if brace.opens.is_none() { item.range(brace.span).end } else { item.range(brace.span).start };
            }
        }
        usize::MAX
    }

    /// Adds an item's functions and hands out its findings. `module_at` gives None past the end of the dump.
    fn add_functions(
        &mut self,
        module: Module<'a>,
        item: ItemRef<'a>,
        module_at: impl Fn(u32) -> Option<Option<&'a str>>,
    ) -> Option<Defined<'a>> {
        let first = self.functions.len();
        let source = self.source;
        self.functions.extend(module.definitions_in(item).filter_map(|defined| {
            let definition = defined.definition;
            let has_body = definition.symbol_kind == SymbolKind::Function && definition.is_defined;
            let module = module_at(definition.span.start).filter(|_| has_body)?;
            let is_in_module = module.is_some() || source.is_some();
            let reach = if is_in_module { Reach::Module } else { Reach::Function };
            Some(PrintedFunction {
                defined,
                module,
                is_in_module,
                is_restored: false,
                reach,
                is_broken: false,
                found: Vec::new(),
            })
        }));
        let own = &mut self.functions[first..];
        for finding in &item.get().findings {
            let before = own.partition_point(|it| it.defined.definition.span.start <= finding.at.start);
            let found = Found::new(finding, item, finding.at);
            match own[..before].last_mut().filter(|it| it.defined.definition.span.touches(finding.at.start)) {
                Some(function) => {
                    let breaking = [&syntax_error::RULE, &missing_terminator::RULE, &undefined_name::RULE];
                    function.is_broken |= breaking.contains(&finding.rule);
                    function.found.extend(found);
                }
                None => self.others.extend(found),
            }
        }
        own.last().map(|function| function.defined)
    }
}

fn after_banner(item: ItemRef<'_>) -> &str {
    &item.get().text[item.boundary.map_or(0, |it| it.span.end as usize)..]
}

fn module_id(name: &str) -> ModuleId {
    FixedState::default().hash_one(name)
}

fn machine_function(body: &str) -> Option<&str> {
    let header = body.trim_start().lines().next()?.strip_prefix("# Machine code for function ")?;
    header.rsplit_once(':').map(|(name, _)| name)
}

/// One source file may be compiled for a host and for its devices.
fn source(body: &str) -> Option<ModuleId> {
    let body = body.trim_start();
    let has_header = body.starts_with("; ModuleID") || body.starts_with("source_filename");
    let lines = body.split(['\n', '\r']).filter(|line| !line.is_empty()).take(if has_header { 4 } else { 0 });
    let value = |key| lines.clone().find_map(|line| line.strip_prefix(key));
    Some(FixedState::default().hash_one((value("source_filename = ")?, value("target triple = "))))
}

fn module_name<'a>(item: ItemRef<'a>, brace: &ModuleBrace) -> Option<&'a str> {
    let (header, definitions) = (brace.opens?, &item.get().summary.definitions);
    let symbols = &definitions[..definitions.partition_point(|it| it.kind != NameKind::Value)];
    let named = symbols.get(symbols.partition_point(|it| it.name.start < header.start))?;
    header.covers(named.name).then(|| item.text_at(named.name).trim_matches(['@', '"']))
}
