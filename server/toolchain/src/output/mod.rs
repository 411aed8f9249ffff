//! What the tools print, read by pure functions. None may panic on any text.

pub mod actions;
pub mod counters;
pub mod dumps;
pub mod pipeline;
pub mod stack;
pub mod timeline;
pub mod trace;

/// Whether a line tells what went wrong.
pub fn is_error(line: &str) -> bool {
    ["error: ", "error[E", "ERROR: ", "Assertion", "UNREACHABLE"].iter().any(|word| line.contains(word))
}

/// LLVM's verifier ends with the same error whatever it found. This is the last of its reasons before that.
pub fn verifiers_reason(stderr: &str) -> Option<&str> {
    let is_last_word = |line: &&str| line.contains("module is broken") || line.starts_with("LLVM ERROR: Broken ");
    // The values and nodes that it prints start otherwise.
    stderr
        .lines()
        .rev()
        .skip_while(|line| !is_last_word(line))
        .skip(1)
        .find(|line| line.starts_with(char::is_uppercase))
}

/// The 3 of `a.mlir:3:7: error: ...`.
pub fn line_of_error(line: &str) -> Option<u32> {
    line.split_once(": error")?.0.rsplit(':').nth(1)?.parse().ok()
}

/// Whether a line is of the report that a tool prints when it catches a crash of its own.
pub fn is_crash_report(line: &str) -> bool {
    line.starts_with("Stack dump")
        || line.contains("PLEASE submit a bug report")
        || line.contains(": internal compiler error")
}

pub fn is_out_of_memory(line: &str) -> bool {
    line.contains("LLVM ERROR: out of memory") || line.contains("std::bad_alloc")
}

/// Gives a text to every reader, for the fuzzer.
pub fn read_with_all(text: &str) {
    crate::Options::read(text);
    stack::Stack::read(text);
    crate::sanitizers::Complaint::read(text);
    for chain in pipeline::chains(text) {
        assert!(!chain.pass.is_empty());
    }
    pipeline::without(&pipeline::with_options(text, "a", "b=1"), "a");
    let (mut dumps, mut timeline) = (dumps::Dumps::of("Pass"), timeline::Timeline::default());
    for line in text.lines() {
        timeline.read(line);
        trace::header(line);
        actions::Action::read(line);
        counters::count(line);
        dumps.read(line);
    }
}

#[cfg(test)]
#[test]
fn no_reader_panics_on_lines_that_are_cut_or_spliced() {
    let sample = "Stack dump:\n1.\tRunning pass \"f(a<b;c>,é)\" on function \"é\"\n2.\tRunning pass 'é' on function '@\"é\"'\n \
        #4 0x7f12 é::f(int) const (/lib/é.so+0x12)\n5  é.so 0x7f é + 1\nRunning pass: é on loop %é in function é (1 node)\n\
        // -----// IR Dump Before Pass (é) //----- //\nfunc.func @\"é\"() {...}\n  --é=<é>  - é\né : {1,0-2}\n\
        [thread é] begins (x) Action `apply-pattern pattern: é (%0 = é.é loc(\"é\":1:2))`\n";
    let cuts: Vec<usize> = sample.char_indices().map(|(at, _)| at).collect();
    for (index, &cut) in cuts.iter().enumerate() {
        read_with_all(&sample[..cut]);
        read_with_all(&format!("{}{}", &sample[..cut], &sample[cuts[(index * 31) % cuts.len()]..]));
    }
}
