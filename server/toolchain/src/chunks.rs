//! Many inputs in one run of an MLIR tool, since it takes far longer to start than to compile a few ops.

use std::path::Path;

use crate::command::Command;
use crate::family::Job;
use crate::options::option_name;

const SEPARATOR: &str = "// -----";
/// Does not parse. The tool quotes it on stderr, which has no buffer, and so tells which input it has come to.
const MARKER: &str = "?input ";
/// They change how the input is cut, or what counts as a failure.
const FOR_TESTS: [&str; 4] = ["split-input-file", "output-split-marker", "verify-diagnostics", "emit-bytecode"];

impl Job {
    /// The job without the options that only a test has. None if its tool cannot take many inputs in one file.
    pub fn for_chunks(&self) -> Option<Job> {
        let options = &self.tool.options;
        let plain =
            self.command.without(options, |word| option_name(word).is_some_and(|name| FOR_TESTS.contains(&name)));
        (options.has("split-input-file") && options.has("mlir-print-op-generic")).then(|| self.running(plain))
    }

    /// Prints its input, if that is valid.
    pub fn printing(&self) -> Command {
        self.with_passes(Vec::new()).writing(Path::new("-"))
    }

    /// The same for each input of a [`join`], in generic form and with no aliases.
    pub fn printing_chunks(&self) -> Command {
        let options = ["--split-input-file", "--mlir-print-op-generic", "--mlir-print-local-scope"];
        self.printing().with(self.tool.options.offered(&options))
    }

    /// Runs its passes on each input of a [`join`], and logs their actions before each result.
    pub fn running_chunks(&self) -> Command {
        let options = ["--split-input-file", crate::patterns::ONE_THREAD, "--log-actions-to=-"];
        self.command.writing(Path::new("-")).with(self.tool.options.offered(&options))
    }
}

/// The inputs that a file holds. The tool cuts at a separator wherever it stands in a line.
pub fn split(text: &str) -> impl Iterator<Item = &str> {
    let after_line = |rest| str::split_once(rest, '\n').map_or("", |(_, rest)| rest);
    text.split(SEPARATOR).enumerate().map(move |(index, part)| if index == 0 { part } else { after_line(part) })
}

pub fn join<'a>(inputs: impl IntoIterator<Item = &'a str>) -> String {
    let marked = inputs.into_iter().enumerate().map(|(index, text)| format!("{MARKER}{index}\n{SEPARATOR}\n{text}\n"));
    marked.collect::<Vec<_>>().join(&format!("{SEPARATOR}\n"))
}

/// The input that a line of stderr announces.
pub fn announced(line: &str) -> Option<usize> {
    line.strip_prefix(MARKER)?.parse().ok()
}

/// Tells which input each line of stdout is about.
#[derive(Default)]
pub struct Position {
    separators: usize,
}

impl Position {
    /// False for a line that only separates.
    pub fn read(&mut self, line: &str) -> bool {
        self.separators += usize::from(line == SEPARATOR);
        line != SEPARATOR
    }

    /// All that is printed of the inputs before this one has been read.
    pub fn input(&self) -> usize {
        self.separators / 2
    }
}

#[cfg(test)]
#[test]
fn a_file_is_cut_where_the_tool_would_cut_it() {
    assert_eq!(split("a\n// ------- b\r\nc // -----\nd").collect::<Vec<_>>(), ["a\n", "c ", "d"]);
    let joined = join(["a", "b"]);
    assert_eq!(joined.lines().filter_map(announced).collect::<Vec<_>>(), [0, 1]);
    let mut position = Position::default();
    let inputs: Vec<_> = joined.lines().filter_map(|line| position.read(line).then_some(position.input())).collect();
    assert_eq!(inputs, [0, 0, 1, 1]);
}
