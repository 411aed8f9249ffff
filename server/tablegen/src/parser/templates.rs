//! Classes and multiclasses: their definitions, their parameters, and the arguments that they are given.

use std::sync::Arc;

use super::{Parsed, Parser};
use crate::eval::{Arguments, Binding};
use crate::lexer::Kind;
use crate::records::{self, Entry, Field, Namespace, Record, RecordId, Template};
use crate::source::{DeclarationKind, FileId, Location};
use crate::values::{ANY, Bang, STRING, Tag, UNSET, Value};

impl Parser<'_> {
    pub(super) fn class(&mut self) -> Parsed<()> {
        let start = self.here();
        self.advance();
        let (at, name) = (self.here(), self.name()?);
        let class = self.template(records::Kind::Class, name, at);
        let declared = self.records.named(Namespace::Class, name).filter(|&id| {
            let earlier = self.records.get(id);
            let is_empty = earlier.fields.is_empty() && self.records.template(id).parameters.is_empty();
            is_empty && self.records.parents(id).next().is_none() && earlier.at.file != FileId::PRELUDE
        });
        let id = match declared {
            Some(id) => {
                self.records.redefine(id, class);
                id
            }
            None => self.records.add(class),
        };
        let value = self.records.class_value(id);
        self.records.bind(Namespace::Class, name, value);
        let first_parent = self.record_body(id)?;
        self.outline(DeclarationKind::Class, start, at, first_parent);
        Ok(())
    }

    fn template(&mut self, kind: records::Kind, name: Value, at: Location) -> Record {
        let own_name = self.records.values.string("NAME");
        let own_name = self.qualified(name, kind, own_name);
        let template = Template { parameters: Vec::new(), own_name, ancestors: Vec::new(), entries: Arc::new([]) };
        Record { template: Some(Box::new(template)), ..self.records.new_record(kind, name, at) }
    }

    pub(super) fn parameters(&mut self, owner: RecordId) -> Parsed<()> {
        if self.records.get(owner).template.is_none() || !self.eat(Kind::Less) {
            return Ok(());
        }
        self.separated(Kind::Greater, "`>`", |parser| {
            let (ty, name) = (parser.ty()?, parser.name()?);
            let value = if parser.eat(Kind::Equal) { parser.value(ty)? } else { UNSET };
            let &Record { name: owner_name, kind, .. } = parser.records.get(owner);
            let field =
                Field { name: parser.qualified(owner_name, kind, name), ty, value: parser.records.stored(value, ty) };
            parser.records.template_mut(owner).parameters.push(field);
            Ok(())
        })
    }

    /// `<arguments>`, if they are there, for a template that may be unknown.
    pub(super) fn arguments(&mut self, template: Option<RecordId>) -> Parsed<Arguments> {
        let mut arguments = Arguments::new();
        if !self.eat(Kind::Less) {
            return Ok(arguments);
        }
        self.separated(Kind::Greater, "`>`", |parser| {
            let (key, parameter) = if parser.at(Kind::Name) && parser.next_kind() == Kind::Equal {
                let name = parser.name()?;
                parser.advance();
                let parameter = template.and_then(|it| parser.parameter(it, name));
                (parameter.map_or(name, |it| it.name), parameter)
            } else {
                let position = arguments.len() / 2;
                let parameter = template.and_then(|it| parser.records.template(it).parameters.get(position).copied());
                (parser.records.values.int(position as i64), parameter)
            };
            let ty = parameter.map_or(ANY, |it| it.ty);
            let value = parser.value(ty)?;
            arguments.extend([key, parser.records.cast(value, ty)]);
            Ok(())
        })?;
        Ok(arguments)
    }

    /// `Class<arguments>` as a value, after the name.
    pub(super) fn instance(&mut self, name: Value, at: Location) -> Parsed<Value> {
        let class = self.find(Namespace::Class, name, at);
        let mut arguments = self.arguments(class)?;
        let Some(class) = class else {
            arguments.insert(0, name);
            return Ok(self.records.values.make(Tag::Unknown, ANY, &arguments));
        };
        let ty = self.records.record_type(&[class]);
        Ok(self.records.evaluate(Tag::Instance(class.0), ty, &arguments, self.record))
    }

    /// Reads a class with its arguments, and makes it a parent of these records.
    pub(super) fn parent(&mut self, children: &[RecordId]) -> Parsed<()> {
        let (at, name) = (self.here(), self.name()?);
        let class = self.find(Namespace::Class, name, at);
        let arguments = self.arguments(class)?;
        for &child in children {
            match class {
                Some(class) => self.records.inherit(child, class, &arguments),
                None => self.records.get_mut(child).is_partial = true,
            }
        }
        Ok(())
    }

    pub(super) fn multiclass(&mut self) -> Parsed<()> {
        let start = self.here();
        self.advance();
        let (at, name) = (self.here(), self.name()?);
        let multiclass = self.template(records::Kind::Multiclass, name, at);
        let id = self.records.add(multiclass);
        let value = self.records.class_value(id);
        self.records.bind(Namespace::Multiclass, name, value);
        let outer = (self.multiclass.replace(id), std::mem::take(&mut self.loop_depth));
        self.waiting.push(Vec::new());
        let parsed = self.in_scope(Some(id), |parser| parser.multiclass_body(id));
        self.records.template_mut(id).entries = self.waiting.pop().unwrap_or_default().into();
        (self.multiclass, self.loop_depth) = outer;
        self.outline(DeclarationKind::Multiclass, start, at, None);
        parsed
    }

    fn multiclass_body(&mut self, id: RecordId) -> Parsed<()> {
        self.parameters(id)?;
        let mut has_parent = self.eat(Kind::Colon);
        while has_parent {
            let name = self.records.values.variable(self.records.template(id).own_name, STRING);
            let entries = self.expand_multiclass(name, false)?;
            self.waiting.last_mut().into_iter().for_each(|waiting| waiting.extend_from_slice(&entries));
            has_parent = self.eat(Kind::Comma);
        }
        if !self.eat(Kind::Semicolon) {
            self.block()?;
            self.eat(Kind::Semicolon);
        }
        Ok(())
    }

    /// Reads a multiclass with its arguments, and gives its entries under a name.
    fn expand_multiclass(&mut self, own_name: Value, is_final: bool) -> Parsed<Vec<Entry>> {
        let (at, name, mut expanded) = (self.here(), self.name()?, Vec::new());
        let multiclass = self.find(Namespace::Multiclass, name, at);
        let arguments = self.arguments(multiclass)?;
        if let Some(multiclass) = multiclass {
            let mut bindings: Vec<Binding> = self.records.bindings(multiclass, &arguments).into_vec();
            bindings.push((self.records.template(multiclass).own_name, own_name));
            let entries = self.records.template(multiclass).entries.clone();
            self.records.expand(&entries, bindings, is_final, &mut expanded);
        }
        Ok(expanded)
    }

    pub(super) fn defm(&mut self) -> Parsed<()> {
        let start = self.here();
        let (name, at) = self.record_name()?;
        let name = name.unwrap_or_else(|| {
            let name = self.records.anonymous_name();
            self.under_multiclass(name)
        });
        self.expect(Kind::Colon, "`:`")?;
        let first_parent = self.here();
        let mut entries = self.expand_multiclass(name, self.waiting.is_empty())?;
        while self.eat(Kind::Comma) {
            if self.records.class(self.spelling()).is_some() {
                self.parent(&records::Records::records_in(&entries))?;
            } else {
                entries.extend(self.expand_multiclass(name, self.waiting.is_empty())?);
            }
        }
        for id in records::Records::records_in(&entries) {
            self.records.get_mut(id).expanded_at = Some(at);
            self.apply_lets(id);
        }
        entries.into_iter().for_each(|entry| self.add_entry(entry));
        let end = self.expect(Kind::Semicolon, "`;`");
        self.outline(DeclarationKind::Defm, start, at, Some(first_parent));
        end
    }

    /// Reads `def` or `defm` and its name, if it has one. Gives the place of that name, or else of the keyword.
    pub(super) fn record_name(&mut self) -> Parsed<(Option<Value>, Location)> {
        let keyword = self.here();
        self.advance();
        if matches!(self.token.kind, Kind::Colon | Kind::Semicolon | Kind::OpenBrace) {
            return Ok((None, keyword));
        }
        let (start, name) = (self.here(), self.name_value()?);
        let name = (name != UNSET).then(|| self.under_multiclass(name));
        Ok((name, self.since(start)))
    }

    /// In a multiclass, a name that does not mention `NAME` begins with it.
    fn under_multiclass(&mut self, name: Value) -> Value {
        let own_name = self.multiclass.map(|it| self.records.template(it).own_name);
        let Some(own_name) = own_name.filter(|&own_name| !self.records.mentions(name, own_name)) else { return name };
        let prefix = self.records.values.variable(own_name, STRING);
        self.apply(Bang::StrConcat, STRING, &[prefix, name])
    }
}
