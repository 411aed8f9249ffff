//! Checks an item, entity by entity.

use cyclens_syntax::llvm::{AttributeGroup, Function, Global, Properties, Type, TypeDefinition, TypeKind};
use cyclens_syntax::llvm::{UnknownWord, Unread, WrittenType};
use cyclens_syntax::{Language, NameKind, OpId, Opcode, Origin, Span, Symbol, SymbolKind, Tree, ValueId};

use super::assumptions::Interface;
use super::branches;
use super::checker::{Checked, Checker};
use super::mismatch::Mismatch;
use super::parts::{Environment, Shapes};

/// All that is learned from checking an item's types.
#[derive(Default)]
pub struct Typing {
    pub mismatches: Vec<Mismatch>,
    /// For each symbol, what its users are checked against: see [`super::Declaration::declared`].
    pub declared: Vec<WrittenType>,
    pub interface: Interface,
    /// Those outside function bodies. Only the checker reads such text by the grammar.
    pub unknown_words: Vec<UnknownWord>,
    pub syntax_errors: Vec<(Span, String)>,
}

impl Typing {
    /// With no environment, whatever depends on another item is left to the assumptions.
    pub fn new<'a>(tree: &'a Tree, environment: Option<&'a dyn Environment<'a>>) -> Typing {
        match tree.language {
            Language::Llvm => Typing::of_llvm(Checker::new(tree, environment)),
            Language::Mlir => Typing { mismatches: branches::check(tree), ..Typing::default() },
            Language::Mir => Typing::default(),
        }
    }

    fn of_llvm(mut checker: Checker) -> Typing {
        let (tree, mut typing) = (checker.tree, Typing::default());
        for (index, symbol) in tree.symbols.iter().enumerate().filter(|(_, it)| tree[it.name].kind != NameKind::Node) {
            checker.op = symbol.op;
            let declared = typing.entity(&mut checker, symbol).unwrap_or_else(|unread| {
                typing.unknown_words.extend(unread.unknown_words);
                typing.syntax_errors.extend(unread.error.filter(|_| !tree[symbol.op].damaged));
                WrittenType::default()
            });
            typing.declared.resize(index, WrittenType::default());
            typing.declared.push(declared);
        }
        let mut assumptions = checker.assumptions.into_inner();
        assumptions.sort_unstable();
        assumptions.dedup();
        typing.interface.assumptions = assumptions.into();
        typing
    }

    fn entity(&mut self, checker: &mut Checker, symbol: &Symbol) -> Result<WrittenType, Unread> {
        let (tree, header) = (checker.tree, symbol.header);
        let text = &*tree.text;
        let address = |properties: &Properties| WrittenType { id: properties.pointer, span: Span::default() };
        Ok(match (tree[symbol.name].kind, symbol.kind) {
            _ if tree[symbol.name].uncertain => WrittenType::default(),
            (NameKind::Global, SymbolKind::Function) => {
                let function = Function::read(text, header);
                self.body(checker, symbol, function.as_ref().ok());
                let function = function?;
                checker.op = symbol.op;
                self.properties(checker, &function.properties);
                match text[function.name].starts_with("@llvm.") {
                    true => WrittenType { id: function.function_type(), span: header },
                    false => address(&function.properties),
                }
            }
            (NameKind::Global, _) => {
                let global = Global::read(text, header)?;
                self.note(global.value.map_or(Ok(()), |value| checker.operand(&value)));
                self.properties(checker, &global.properties);
                address(&global.properties)
            }
            (NameKind::Type, _) => {
                let body = TypeDefinition::read(text, header)?.body.unwrap_or_default();
                add_shapes(&mut self.interface.shapes, text, body);
                body
            }
            (NameKind::AttributeGroup, _) => {
                self.unknown_words.extend(AttributeGroup::read(text, header)?.unknown_words);
                WrittenType::default()
            }
            _ => WrittenType::default(),
        })
    }

    fn properties(&mut self, checker: &Checker, properties: &Properties) {
        self.unknown_words.extend(&properties.unknown_words);
        self.note(properties.alignment.map_or(Ok(()), |span| checker.alignment(span)));
    }

    fn body(&mut self, checker: &mut Checker, symbol: &Symbol, function: Option<&Function>) {
        let tree = checker.tree;
        // A name that is defined twice or misnumbered may not mean what it is linked to.
        if !symbol.is_defined || !tree.clashes.is_empty() || !tree.low_numbers.is_empty() {
            return;
        }
        enter(checker, symbol, function);
        for instruction in ops_in(tree, symbol).filter_map(|op| tree.instruction(op)) {
            checker.op = instruction.op;
            self.note(checker.instruction(instruction));
        }
        let (mentions, span) = (&tree.llvm.mentions, tree[symbol.op].span);
        let from_here = &mentions[mentions.partition_point(|it| it.span.start < span.start)..];
        for mention in from_here.iter().take_while(|it| span.covers(it.span)) {
            checker.op = mention.name.map_or(symbol.op, |name| tree[name].op);
            self.note(checker.operand(mention));
        }
    }

    #[inline]
    fn note(&mut self, checked: Checked) {
        if let Err(mismatch) = checked {
            self.mismatches.push(*mismatch);
        }
    }
}

fn ops_in(tree: &Tree, function: &Symbol) -> impl Iterator<Item = OpId> {
    (function.op.index() + 1..tree[function.op].end.index()).map(OpId::new)
}

/// Learns the types of a function's values that their instructions do not tell.
fn enter(checker: &mut Checker, symbol: &Symbol, function: Option<&Function>) {
    let tree = checker.tree;
    let is_earlier = |origin| matches!(origin, Origin::Parameter(op) | Origin::Result(op) if op < symbol.op);
    checker.first_parameter = tree.values.partition_point(|value| is_earlier(value.origin));
    checker.result = function.map(|function| function.result).unwrap_or_default();
    checker.parameters = function.into_iter().flat_map(|it| &it.parameters).map(|parameter| parameter.ty).collect();
    for op in ops_in(tree, symbol).filter(|&op| tree[op].opcode == Opcode::ExtractValue) {
        if let Some([aggregate, indices @ ..]) = tree.instruction(op).map(|it| it.operands)
            && let Ok(member) = checker.member(aggregate.ty, indices)
        {
            checker.members.insert(op, member);
        }
    }
}

fn add_shapes(shapes: &mut Shapes, text: &str, body: WrittenType) {
    let is_aggregate = |ty: &WrittenType| matches!(ty.id.kind(), TypeKind::Array | TypeKind::Struct);
    let mut pending = Vec::from_iter(Some(body).filter(is_aggregate));
    while let Some(ty) = pending.pop() {
        if let Some(shape) = (!shapes.contains_key(&ty.id)).then(|| ty.shape(text)).flatten() {
            pending.extend(shape.parts().filter(is_aggregate));
            shapes.insert(ty.id, shape);
        }
    }
}

/// The types of the values of one LLVM function. Those of MLIR's are unknown, since they are their dialects' to tell.
pub struct ValueTypes<'a>(Checker<'a>);

impl<'a> ValueTypes<'a> {
    /// For the last function that starts before an offset.
    pub fn at(tree: &'a Tree, offset: u32, environment: &'a dyn Environment<'a>) -> ValueTypes<'a> {
        let mut checker = Checker::new(tree, Some(environment));
        match (tree.language, tree.symbols.iter().rfind(|it| it.header.start <= offset)) {
            (Language::Llvm, Some(symbol)) => {
                enter(&mut checker, symbol, Function::read(&tree.text, symbol.header).ok().as_ref())
            }
            (Language::Llvm | Language::Mlir | Language::Mir, _) => {}
        }
        ValueTypes(checker)
    }

    pub fn id(&self, value: ValueId) -> Type {
        self.0.value_type(value).id
    }

    pub fn spelling(&self, value: ValueId) -> Option<String> {
        let (checker, tree) = (&self.0, self.0.tree);
        match tree[value].origin {
            Origin::Result(op) if tree[op].opcode == Opcode::CmpXchg => {
                Some(format!("{{ {}, i1 }}", checker.part(tree.instruction(op)?.operands[1].ty).spelling()?))
            }
            _ => checker.value_type(value).spelling(),
        }
    }
}
