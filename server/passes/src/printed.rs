//! What one dump prints: its functions and findings, without whatever else the compiler wrote before the next banner.

use cyclens_db::{Defined, ItemRef, Module};
use cyclens_rules::validity::{missing_terminator, syntax_error, undefined_name};
use cyclens_syntax::{Contents, Language, ModuleBrace, NameKind, SymbolKind};

use crate::hazards::Found;

pub(crate) struct Printed<'a> {
    pub contents: Contents,
    /// Nothing follows the banner.
    pub is_empty: bool,
    /// In LLVM, the `source_filename` of a module's dump.
    pub source: Option<&'a str>,
    pub functions: Vec<PrintedFunction<'a>>,
    /// The findings that are about no one function's body.
    pub others: Vec<Found<'a>>,
    /// The modules that it prints to their end.
    pub whole_modules: Vec<&'a str>,
}

pub(crate) struct PrintedFunction<'a> {
    pub defined: Defined<'a>,
    /// In MLIR, the innermost named module round it, empty if none has a name, and None if it is printed alone.
    pub module: Option<&'a str>,
    /// It is cut off or garbled, so its graph is not the real one.
    pub is_broken: bool,
    pub found: Vec<Found<'a>>,
}

impl<'a> Printed<'a> {
    /// `linked` are the findings of the rules that read the whole module.
    pub fn read(module: Module<'a>, linked: Vec<Found<'a>>, is_last: bool) -> Printed<'a> {
        let after_banner = |item: ItemRef<'a>| &item.get().text[item.boundary.map_or(0, |it| it.span.end as usize)..];
        let body = module.items().map(after_banner).find(|text| !text.trim_start().is_empty()).unwrap_or("");
        let language = module.snapshot.language;
        let mut printed = Printed {
            contents: Contents::of(body, language),
            is_empty: body.is_empty(),
            source: source_filename(body),
            functions: Vec::new(),
            others: linked,
            whole_modules: Vec::new(),
        };
        let end = match language {
            Language::Llvm | Language::Mir => printed.read_llvm(module, is_last),
            Language::Mlir => printed.read_mlir(module),
        };
        printed.others.retain(|found| found.offset() < end);
        printed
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
                    self.whole_modules.push(closed);
                }
                if open.is_empty() {
                    end = Some(brace);
                    break;
                }
                innermost.push(open.last().copied());
            }
            self.add_functions(module, item, |start| innermost.get(item.summary.braces_before(start)).copied());
            if let Some(brace) = end {
                return item.range(brace.span).start;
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
        self.functions.extend(module.definitions_in(item).filter_map(|defined| {
            let definition = defined.definition;
            let has_body = definition.symbol_kind == SymbolKind::Function && definition.is_defined;
            let module = module_at(definition.span.start).filter(|_| has_body)?;
            Some(PrintedFunction { defined, module, is_broken: false, found: Vec::new() })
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

fn source_filename(body: &str) -> Option<&str> {
    let mut lines = body.trim_start().split(['\n', '\r']).filter(|line| !line.is_empty()).take(3);
    lines.find_map(|line| line.strip_prefix("source_filename = "))
}

fn module_name<'a>(item: ItemRef<'a>, brace: &ModuleBrace) -> Option<&'a str> {
    let (header, definitions) = (brace.opens?, &item.get().summary.definitions);
    let symbols = &definitions[..definitions.partition_point(|it| it.kind != NameKind::Value)];
    let named = symbols.get(symbols.partition_point(|it| it.name.start < header.start))?;
    header.covers(named.name).then(|| item.text_at(named.name).trim_matches(['@', '"']))
}
