//! A `.mir` file: YAML documents, the first of which may hold LLVM IR, and each other a machine function.
//!
//! An item's first line tells which it is: that of the IR is indented, since the IR is a block of text, and that of a
//! function is not, since the function is one item from its `---` on.

use super::dump;
use super::function::{Form, Function};
use super::lines::{horizon, lines};
use crate::boundary::boundary_kind;
use crate::builder::Builder;
use crate::builder::reuse::Earlier;
use crate::language::Language;
use crate::llvm;
use crate::text::{Span, Text, line_head, line_start, next_line};
use crate::tree::Tree;

pub(crate) fn read_item(text: &Text, earlier: Option<Earlier>) -> Tree {
    let is_ir = |line: Span| is_indented(&text[line.range()]) && !is_comment(&text[line.range()]);
    dump::read_item(text)
        .unwrap_or_else(|| if lines(text, 0).next().is_some_and(is_ir) { ir(text, earlier) } else { yaml(text) })
}

/// Whether a line, from its first token on, is likely to begin an item.
pub(crate) fn begins_item(head: &str) -> bool {
    head.starts_with("---") || head.starts_with(dump::OPENING) || head.starts_with("define ")
}

/// Whether only Machine IR has such a line.
pub(crate) fn is_telling(line: &str) -> bool {
    let value = |key| line.strip_prefix(key).map(str::trim);
    value("---").is_some_and(|rest| rest.is_empty() || rest.starts_with('|'))
        || value("body:").is_some_and(|rest| rest.starts_with('|'))
        || line.starts_with(dump::OPENING)
}

fn is_indented(line: &str) -> bool {
    line.starts_with([' ', '\t'])
}

fn is_comment(line: &str) -> bool {
    line.trim_ascii_start().starts_with('#')
}

/// Shows the reader of LLVM IR no more than one item of the indented lines, so that it never meets the YAML.
fn ir(text: &Text, earlier: Option<Earlier>) -> Tree {
    let mut end_of_code = None;
    let mut end = text.len();
    let stop = lines(text, 0).find(|&line| {
        let code = line_head(text, line.start as usize).trim_ascii_start();
        if !is_indented(&text[line.range()]) {
            end = line_start(text, line.start as usize);
            return true;
        }
        let is_boundary = boundary_kind(code, Language::Llvm).is_some();
        if let Some(end_of_code) = end_of_code.filter(|_| is_boundary || llvm::begins_item(code)) {
            end = next_line(text, end_of_code);
            return true;
        }
        if is_boundary || !code.starts_with(';') {
            end_of_code = Some(line.end as usize);
        }
        false
    });
    let mut tree = llvm::read_item(&text.slice(0..end), 0, earlier);
    tree.horizon = horizon(text, stop);
    tree
}

/// A document with the comments before it, or the lines up to the IR.
fn yaml(text: &Text) -> Tree {
    let mut function: Option<Function> = None;
    let (mut in_body, mut is_open, mut end) = (false, false, None);
    let mut stop = None;
    for line in lines(text, 0) {
        let content = &text[line.range()];
        let marker = content.strip_prefix("---").filter(|rest| rest.is_empty() || is_indented(rest));
        if content.starts_with(dump::OPENING) || marker.is_some() && is_open {
            end = end.or(Some(line_start(text, line.start as usize)).filter(|&start| start > 0));
            stop = Some(line);
            break;
        }
        if is_comment(content) {
            continue;
        }
        end = Some(next_line(text, line.end as usize));
        if marker.is_some_and(|rest| rest.trim_ascii_start().starts_with('|')) {
            stop = Some(line);
            break;
        }
        is_open |= !content.starts_with("...");
        if marker.is_some() || content.starts_with("...") {
            in_body = false;
            continue;
        }
        let function = function.get_or_insert_with(|| Function::new(text, Form::Yaml, line.start as usize));
        if in_body && is_indented(content) {
            function.code(line);
        } else {
            in_body = key(function, line, content);
        }
    }
    let length = end.filter(|_| stop.is_some()).unwrap_or(text.len());
    // A CR may be half of a line break.
    let horizon = horizon(text, stop) + 1;
    match function {
        Some(function) => function.finish(length, horizon),
        None => Builder::new(Language::Mir, text).finish_at(length, horizon),
    }
}

/// Reads a line outside the body, and tells whether the body starts after it.
fn key(function: &mut Function, line: Span, content: &str) -> bool {
    let (key, value) = content.split_once(':').unwrap_or(("", content));
    let value = value.split(" #").next().unwrap_or(value).trim_ascii_end();
    function.cover(line);
    match key.trim_ascii_end() {
        "body" => return value.trim_ascii_start().starts_with('|'),
        "name" => {
            let end = line.start as usize + key.len() + 1 + value.len();
            let name = value.trim_ascii_start();
            let quotes = usize::from(name.len() > 1 && name.starts_with('\'') && name.ends_with('\''));
            function.set_name(Span::new(end - name.len() + quotes, end - quotes));
        }
        _ if ["bb.", "$", "define "].iter().any(|start| content.starts_with(start)) => {
            function.error(line, "This line must be indented, or YAML takes it for a key.")
        }
        _ if content.contains("%bb.") || content.contains("virtual-reg") => function.property(line),
        _ => {}
    }
    false
}
