//! A pattern's dags as they are once evaluated.

use cyclens_tablegen::{Argument, Records, Value, View};

use super::DrrFile;
use super::definitions::label;

const MOST_BYTES: usize = 600;

impl DrrFile {
    pub fn source_text(&self, pattern: usize) -> String {
        self.dags(pattern, "sourcePattern").concat()
    }

    pub fn result_texts(&self, pattern: usize) -> Vec<String> {
        self.dags(pattern, "resultPatterns")
    }

    pub fn constraint_texts(&self, pattern: usize) -> Vec<String> {
        self.dags(pattern, "constraints")
    }

    fn dags(&self, pattern: usize, field: &str) -> Vec<String> {
        let records = self.records();
        let Some(value) = records.field(self.records[pattern], field) else { return Vec::new() };
        let print = |&value: &Value| {
            let mut text = String::new();
            write(records, Argument { value, name: None }, &mut text);
            text
        };
        records.as_list(value).unwrap_or(&[value]).iter().map(print).collect()
    }
}

/// Each level writes a bracket first, so the limit on bytes also bounds the depth.
fn write(records: &Records, Argument { value, name }: Argument, text: &mut String) {
    match records.view(value) {
        View::Unset if name.is_some() => {}
        View::Dag(_) if text.len() > 2 * MOST_BYTES => text.push('…'),
        View::Dag(dag) => {
            text.push('(');
            write(records, dag.operator(), text);
            for (index, argument) in dag.arguments().enumerate() {
                *text += if index == 0 { " " } else { ", " };
                if text.len() > MOST_BYTES {
                    text.push('…');
                    break;
                }
                write(records, argument, text);
            }
            text.push(')');
        }
        _ => *text += &label(records, value),
    }
    if let Some(name) = name {
        *text += if matches!(records.view(value), View::Unset) { "$" } else { ":$" };
        *text += name;
    }
}
