//! What a loop's `!llvm.loop` asks for or records, in words.

use cyclens_db::debug_info::metadata_node;
use cyclens_db::{ItemRef, Module};
use cyclens_ir::code::Code;
use cyclens_ir::loops::VectorizerRole;
use cyclens_ir::nesting::NestId;
use cyclens_ir::{debug_locations, wording};
use cyclens_syntax::llvm::{Metadata, MetadataNode};
use cyclens_syntax::{Phrase, Span};

const VECTORIZED: &str = "already vectorized";

/// A phrase for each property of a cycle. One that is not known keeps its own name.
pub fn hints(item: ItemRef, code: &Code, nest: NestId) -> Vec<String> {
    let mut words = loop_id(code, nest).map(|id| properties(item, id)).unwrap_or_default();
    if let Some(mark) = words.iter_mut().find(|phrase| *phrase == VECTORIZED) {
        *mark = match vectorizer_role(item, code, nest) {
            Some(VectorizerRole::Vectorized) | None => VECTORIZED,
            Some(VectorizerRole::Interleaved) => "interleaved only",
            Some(VectorizerRole::VectorRemainder) => "vector remainder",
            Some(VectorizerRole::ScalarRemainder) => "scalar remainder",
            Some(VectorizerRole::Scalar) => "scalar, and closed to the vectorizer",
        }
        .to_owned();
    }
    words
}

/// None unless the vectorizer has marked the cycle.
pub(crate) fn vectorizer_role(item: ItemRef, code: &Code, nest: NestId) -> Option<VectorizerRole> {
    let is_marked = |id| properties(item, id).iter().any(|phrase| phrase == VECTORIZED);
    let (flow, cycle) = code.cycle(nest).filter(|_| loop_id(code, nest).is_some_and(is_marked))?;
    Some(VectorizerRole::of(&code.tree, flow, cycle, is_marked))
}

fn loop_id(code: &Code, nest: NestId) -> Option<Span> {
    code.cycle(nest).and_then(|(flow, cycle)| debug_locations::loop_id(&code.tree, flow, cycle))
}

fn properties(item: ItemRef, loop_id: Span) -> Vec<String> {
    /// Follow-ups can name each other in a cycle.
    const MOST_NODES: usize = 64;
    let mut reader = Reader { module: item.snapshot.module_of(item), nodes_left: MOST_NODES, open: Vec::new() };
    reader.words([Metadata::read(Phrase::whole(item.text_at(loop_id), item.language))].into_iter())
}

struct Reader<'a> {
    module: Module<'a>,
    nodes_left: usize,
    /// The nodes being read. A loop's node names itself first.
    open: Vec<u32>,
}

impl<'a> Reader<'a> {
    fn words(&mut self, elements: impl Iterator<Item = Metadata<'a>>) -> Vec<String> {
        let mut words = Vec::new();
        for element in elements.take(self.nodes_left) {
            let number = if let Metadata::Reference(number) = element { Some(number) } else { None };
            if self.nodes_left == 0 || number.is_some_and(|number| self.open.contains(&number)) {
                continue;
            }
            self.nodes_left -= 1;
            let depth = self.open.len();
            self.open.extend(number);
            let tuple = metadata_node(self.module, element).filter(|node| node.kind.is_empty());
            words.extend(tuple.into_iter().flat_map(|tuple| self.tuple(tuple)));
            self.open.truncate(depth);
        }
        // What holds now comes first, since a lens is cut short.
        words.sort_by_key(|phrase| phrase.starts_with("after "));
        words
    }

    /// A property starts with its name. Any other tuple is a list of properties.
    fn tuple(&mut self, tuple: MetadataNode<'a>) -> Vec<String> {
        let mut elements = tuple.elements();
        let Some(name) = elements.next().and_then(Metadata::string) else { return self.words(tuple.elements()) };
        let name = wording::shortened(name.trim_start_matches("llvm.").trim_start_matches("loop."));
        match name.split_once(".followup") {
            Some((transformation, which)) => {
                let then = Some(self.words(elements).join(", ")).filter(|words| !words.is_empty());
                let which = match which.trim_start_matches('_') {
                    "all" | "" => String::new(),
                    which => format!(", the {} loop", which.replace('_', " ")),
                };
                vec![format!("after {}{which}: ({})", noun(transformation), then.as_deref().unwrap_or("no hints"))]
            }
            None => property(&name, elements.next().and_then(Metadata::integer)).into_iter().collect(),
        }
    }
}

fn property(name: &str, value: Option<i128>) -> Option<String> {
    let (subject, setting) = name.rsplit_once('.').unwrap_or((name, ""));
    let is_on = (setting != "disable") == (value != Some(0));
    let phrase = match (subject, setting, value) {
        ("isvectorized" | "isdistributed", "", Some(0)) => return None,
        ("isvectorized", "", _) => VECTORIZED,
        ("isdistributed", "", _) => "already distributed",
        ("mustprogress", "", _) => "must progress",
        ("disable_nonforced", "", _) => "only forced transformations",
        ("parallel_accesses", "", _) => "iterations are independent",
        ("unroll", "full", _) => "unroll fully",
        ("vectorize.scalable", "enable", _) if !is_on => "fixed-width vectors",
        ("vectorize.scalable", "enable", _) => "scalable vectors",
        _ => "",
    };
    Some(match (subject, setting, value) {
        _ if !phrase.is_empty() => phrase.to_owned(),
        (_, "enable" | "disable", _) => format!("{}{}", if is_on { "" } else { "do not " }, verb(subject)),
        ("peeled", "count", Some(count)) => format!("already peeled by {count}"),
        (_, "count", Some(count)) => format!("{} by {count}", verb(subject)),
        ("vectorize", "width", Some(width)) => format!("vectorize with width {width}"),
        ("pipeline", "initiationinterval", Some(cycles)) => format!("pipeline with initiation interval {cycles}"),
        ("estimated_trip_count", "", Some(count)) => format!("about {count} trips, by estimate"),
        (.., Some(value)) => format!("{name} {value}"),
        (.., None) => name.to_owned(),
    })
}

fn verb(transformation: &str) -> &str {
    match transformation {
        "unroll.runtime" => "unroll for a run-time count",
        "unroll_and_jam" => "unroll and jam",
        "vectorize.predicate" => "predicate the vector tail",
        "licm" => "hoist invariants",
        "licm_versioning" => "version to hoist invariants",
        "unswitch.partial" => "unswitch partially",
        "unswitch.nontrivial" => "unswitch by copying",
        "unswitch.injection" => "unswitch on injected conditions",
        other => other,
    }
}

fn noun(transformation: &str) -> &str {
    match transformation {
        "unroll" => "unrolling",
        "unroll_and_jam" => "unroll-and-jam",
        "vectorize" => "vectorizing",
        "distribute" => "distributing",
        other => other,
    }
}
