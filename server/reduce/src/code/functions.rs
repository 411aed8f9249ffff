//! A function's parameters and results, and the changes to them.

use std::borrow::Cow;

use cyclens_edit::Patch;
use cyclens_syntax::mlir::{self, BlockHeader, Operation};
use cyclens_syntax::{BlockId, OpId, Phrase, Span, Symbol, SymbolKind, TokenKind, Tree, ValueId, llvm};

use super::flow::successors;
use super::is_llvm;
use super::layout::new_line;

pub struct Function<'a> {
    pub tree: &'a Tree,
    pub op: OpId,
    pub name: Cow<'a, str>,
    pub parameters: Vec<Parameter>,
    pub results: Vec<&'a str>,
    pub is_variadic: bool,
    /// All between the brackets: of the parameters, or in generic form of their types.
    list: Span,
    /// What [`Function::set_results`] replaces.
    results_span: Span,
    form: Form<'a>,
}

pub struct Parameter {
    span: Span,
    ty: Span,
    pub value: Option<ValueId>,
}

#[derive(Clone, Copy)]
enum Form<'a> {
    Llvm {
        convention: Option<&'a str>,
    },
    Custom,
    /// Its type is `(i32) -> i1`, or the LLVM dialect's `!llvm.func<i1 (i32)>`.
    Generic {
        has_llvm_type: bool,
    },
}

impl<'a> Function<'a> {
    /// Declarations too.
    pub fn all_in(tree: &'a Tree) -> impl Iterator<Item = Function<'a>> {
        tree.symbols.iter().filter_map(|symbol| Function::read(tree, symbol))
    }

    /// None for one whose header cannot be changed, as far as the text tells.
    pub fn read(tree: &'a Tree, symbol: &Symbol) -> Option<Function<'a>> {
        if symbol.kind != SymbolKind::Function || !is_llvm(tree) && !mlir::is_function_op(tree.op_name(symbol.op)) {
            return None;
        }
        let (name, (parameters, results, list, results_span)) = (tree.bare_name(symbol.name), Default::default());
        let (op, form) = (symbol.op, Form::Custom);
        let mut it = Function { tree, op, name, parameters, results, is_variadic: false, list, results_span, form };
        let after_name = tree.phrase(symbol.header).after(tree[symbol.name].span.end);
        if is_llvm(tree) {
            it.read_llvm(symbol.header)?;
            it.read_list(after_name)?;
        } else {
            it.read_mlir(after_name)?;
        }
        Some(it)
    }

    fn read_llvm(&mut self, header: Span) -> Option<()> {
        let (tree, header) = (self.tree, llvm::Function::read(&self.tree.text, header).ok()?);
        let value = |name: Span| tree[tree.name_at(name.start + 1)?].value();
        let parameter =
            |it: &llvm::Parameter| Parameter { span: it.span, ty: it.ty.span, value: it.name.and_then(value) };
        self.parameters = header.parameters.iter().map(parameter).collect();
        self.results.extend(Some(&tree[header.result.span]).filter(|&ty| ty != "void"));
        // The attributes of the result may not suit another type.
        self.results_span =
            if header.prefix.is_empty() { header.result.span } else { header.prefix.to(header.result.span) };
        self.form = Form::Llvm { convention: header.calling_convention(&tree.text) };
        Some(())
    }

    fn read_mlir(&mut self, after_name: Phrase) -> Option<()> {
        let operation = Operation::new(self.tree, self.op);
        let header = operation.signature()?;
        let parameter = |it: &mlir::Argument| Parameter { span: it.span, ty: it.type_phrase.span, value: it.value };
        self.parameters = header.parameters.iter().map(parameter).collect();
        self.results = header.results.iter().map(|ty| ty.as_str()).collect();
        if !operation.is_generic() {
            let (end, mut rest) = self.read_list(after_name).map(|end| (end, after_name.after(end).pieces()))?;
            let results = rest.eat(TokenKind::Arrow).and_then(|_| rest.eat(TokenKind::OpenParen)).map(|it| it.span);
            self.results_span =
                Span { start: end, end: results.or(header.results.last().map(|it| it.span)).map_or(end, |it| it.end) };
            return Some(());
        }
        if operation.attribute("arg_attrs").or(operation.attribute("res_attrs")).is_some() {
            return None;
        }
        let ty = operation.attribute("function_type")?;
        let llvm_type = ty.pieces().nth(1).filter(|it| it.kind == TokenKind::Less).map(|it| it.inside());
        self.form = Form::Generic { has_llvm_type: llvm_type.is_some() };
        let end = self.read_list(llvm_type.unwrap_or(ty))?;
        self.results_span = llvm_type.map_or(ty.after(end), |it| it.before(self.list.start - 1).trimmed()).span;
        Some(())
    }

    /// Finds the first round brackets of a phrase, and gives their end.
    fn read_list(&mut self, phrase: Phrase) -> Option<u32> {
        let brackets = phrase.pieces().find(|piece| piece.kind == TokenKind::OpenParen).filter(|it| it.is_closed)?;
        self.list = Span { start: brackets.span.start + 1, end: brackets.span.end - 1 };
        self.is_variadic = self.tree[self.list].trim_end().ends_with("...");
        Some(brackets.span.end)
    }

    pub fn blocks(&self) -> &'a [BlockId] {
        self.tree.regions_of(self.op).next().map_or(&[], |body| self.tree.blocks_of(body))
    }

    /// The terminators that return.
    pub fn returns(&self) -> Vec<OpId> {
        let exits = self.blocks().iter().filter(|&&block| successors(self.tree, block).next().is_none());
        let returns =
            |&op: &OpId| self.tree.op_name(op) == "ret" || self.tree.op_name(op).to_lowercase().contains("return");
        exits.filter_map(|&block| self.tree.last_op(block)).filter(returns).collect()
    }

    /// `added` has names and types.
    pub fn set_parameters(&self, patch: &mut Patch, goes: impl Fn(usize) -> bool, added: &[(String, &str)]) {
        let tree = self.tree;
        let kept = || self.parameters.iter().enumerate().filter(|(index, _)| !goes(*index)).map(|(_, it)| it);
        let declare = |(name, ty): &(String, &str)| match self.form {
            Form::Llvm { .. } => format!("{ty} {name}"),
            Form::Custom | Form::Generic { .. } => format!("{name}: {ty}"),
        };
        let mut all: Vec<String> = kept().map(|it| tree[it.span].to_owned()).chain(added.iter().map(declare)).collect();
        if let Form::Generic { .. } = self.form {
            self.blocks().first().into_iter().for_each(|&entry| set_arguments(patch, entry, &all.join(", ")));
            all = kept().map(|it| &tree[it.ty]).chain(added.iter().map(|it| it.1)).map(str::to_owned).collect();
        }
        all.extend(self.is_variadic.then(|| "...".to_owned()));
        patch.replace(self.list, &all.join(", "));
    }

    pub fn set_results(&self, patch: &mut Patch, types: &[&str]) {
        let first = types.first().copied().unwrap_or("void");
        let text = match (self.form, types) {
            (Form::Llvm { convention }, _) => convention.map_or(first.to_owned(), |it| format!("{it} {first}")),
            (Form::Generic { has_llvm_type: true }, _) => first.to_owned(),
            (Form::Custom, []) => String::new(),
            (_, [only]) if !only.starts_with('(') => format!(" -> {only}"),
            _ => format!(" -> ({})", types.join(", ")),
        };
        patch.replace(self.results_span, &text);
    }
}

fn set_arguments(patch: &mut Patch, entry: BlockId, list: &str) {
    let tree = patch.tree;
    match (tree[entry].label.zip(BlockHeader::of(tree, entry)), tree.ops_of(entry).next()) {
        (Some((label, header)), _) => {
            let brackets = if list.is_empty() { String::new() } else { format!("({list})") };
            patch.replace(Span { start: tree[label].span.end, ..header.span }, &brackets);
        }
        (None, Some(op)) => patch.insert(tree[op].span.start, format!("^start({list}):{}", new_line(tree, op))),
        (None, None) => {}
    }
}
