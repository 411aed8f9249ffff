//! The operators on strings.

use regex_lite::{Regex, RegexBuilder};

use crate::records::Records;
use crate::values::{BITS, Bang, Tag, UNKNOWN, Value};

const MOST_REPR_BYTES: usize = 1 << 16;

impl Records {
    pub(super) fn fold_string(&mut self, bang: Bang, parts: &[Value]) -> Option<Value> {
        let length = |part: &Value| self.values.str(*part).map_or(0, str::len);
        let bytes: usize = parts.iter().map(length).sum();
        if !self.spend(bytes / 16) {
            return Some(UNKNOWN);
        }
        let values = &self.values;
        let (tag, text) = match bang {
            Bang::StrConcat => (self.string_tag(parts), [values.str(parts[0])?, values.str(parts[1])?].concat()),
            Bang::ToLower => (Tag::String, values.str(parts[0])?.to_ascii_lowercase()),
            Bang::ToUpper => (Tag::String, values.str(parts[0])?.to_ascii_uppercase()),
            Bang::Repr if values.node(parts[0]).is_open || values.tag(parts[0]) == Tag::Unknown => return None,
            Bang::Repr => (Tag::String, self.print(parts[0], MOST_REPR_BYTES)),
            Bang::Interleave => return self.interleave(parts[0], parts[1]),
            Bang::Subst => return self.subst(parts[0], parts[1], parts[2]),
            Bang::Substr => {
                let (text, start, length) = (values.str(parts[0])?, values.as_int(parts[1])?, values.as_int(parts[2])?);
                let rest = usize::try_from(start).ok().and_then(|start| text.as_bytes().get(start..));
                let Some((rest, length)) = rest.zip(usize::try_from(length).ok()) else { return Some(UNKNOWN) };
                (values.tag(parts[0]), String::from_utf8_lossy(&rest[..length.min(rest.len())]).into_owned())
            }
            Bang::Find => {
                let (text, wanted, start) = (values.str(parts[0])?, values.str(parts[1])?, values.as_int(parts[2])?);
                let Some(rest) = text.as_bytes().get(start as usize..) else { return Some(UNKNOWN) };
                let found = memchr::memmem::find(rest, wanted.as_bytes()).map_or(-1, |at| start + at as i64);
                return Some(self.values.int(found));
            }
            _ => {
                values.str(parts[0])?;
                let regex = self.regex(parts[1], bytes)?;
                return Some(BITS[usize::from(regex.is_match(self.values.str(parts[0])?))]);
            }
        };
        Some(self.values.text(tag, &text))
    }

    /// Code stays code when it is joined to a string.
    fn string_tag(&self, parts: &[Value]) -> Tag {
        if parts.iter().any(|&part| self.values.tag(part) == Tag::Code) { Tag::Code } else { Tag::String }
    }

    /// The expression, if there is time left to match it against this much text.
    pub(super) fn regex(&mut self, pattern: Value, bytes: usize) -> Option<Regex> {
        let pattern = self.values.str(pattern)?;
        // A counted repetition makes it much larger than it is written.
        let size = if pattern.contains('{') { 512 } else { pattern.len() + 1 };
        let regex = RegexBuilder::new(pattern).size_limit(1 << 16).build().ok();
        self.spend(size * (bytes + 16)).then_some(regex?)
    }

    fn interleave(&mut self, list: Value, separator: Value) -> Option<Value> {
        let elements = self.values.parts_of(Tag::List, list)?;
        let mut bytes = elements.len() * self.values.str(separator)?.len();
        for &element in &elements {
            bytes += self.values.str(element).map(str::len).or_else(|| self.values.as_int(element).map(|_| 20))?;
        }
        if !self.spend(elements.len() + bytes / 4) {
            return Some(UNKNOWN);
        }
        let mut text = String::with_capacity(bytes);
        for (index, &element) in elements.iter().enumerate() {
            text += if index > 0 { self.values.str(separator)? } else { "" };
            match self.values.str(element) {
                Some(string) => text += string,
                None => text += &self.values.as_int(element)?.to_string(),
            }
        }
        // The first element has no say in whether the result is code.
        Some(self.values.text(self.string_tag(elements.get(1..).unwrap_or_default()), &text))
    }

    fn subst(&mut self, target: Value, replacement: Value, value: Value) -> Option<Value> {
        let tags = [target, replacement, value].map(|it| self.values.tag(it));
        if matches!(tags, [Tag::Def(_), Tag::Def(_), Tag::Def(_)] | [Tag::Variable, Tag::Variable, Tag::Variable]) {
            return Some(if value == target { replacement } else { value });
        }
        let values = &self.values;
        let (old, new, text) = (values.str(target)?, values.str(replacement)?, values.str(value)?);
        let growth = text.matches(old).count().saturating_mul(new.len());
        if old.is_empty() || !self.spend(growth / 4) {
            return Some(UNKNOWN);
        }
        let values = &self.values;
        let replaced = values.str(value)?.replace(values.str(target)?, values.str(replacement)?);
        Some(self.values.string(&replaced))
    }
}
