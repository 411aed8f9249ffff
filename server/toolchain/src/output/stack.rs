//! What LLVM's signal handler prints: the passes that are running, and a backtrace.

use cyclens_syntax::{Language, line_start, names};

use super::pipeline;

/// The handler prints no more than 256 frames, so a stack of about that many has overflowed.
const DEEP: usize = 200;
const REPORTERS: [&str; 3] =
    ["llvm::sys::RunSignalHandlers", "llvm::report_fatal_error", "llvm::llvm_unreachable_internal"];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Stack {
    /// The executable itself, whatever wrapped it.
    pub program: Option<String>,
    /// Outermost first.
    pub running: Vec<Running>,
    /// Innermost first, without those of the handler and of the C library.
    pub frames: Vec<Frame>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Running {
    /// A pass with its parameters, a whole pipeline, or a manager.
    pub text: String,
    pub function: Option<String>,
    /// It is of the new pass manager, so `-passes=` takes it.
    pub is_pipeline_text: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    /// A function without its parameters, or else a file with an offset.
    pub name: String,
    pub is_symbol: bool,
    /// Its address within its page, which is the same in every run, with symbols or without.
    pub site: u16,
}

impl Stack {
    /// The first in a longer text, with the offset of the line that names its innermost pass, or else of its start.
    pub fn find(text: &str) -> Option<(usize, Stack)> {
        let (start, _) = text.match_indices("Stack dump:").find(|&(at, _)| line_start(text, at) == at)?;
        Some((start + text[start..].rfind(".\tRunning pass ").unwrap_or(0), Stack::read(&text[start..])))
    }

    pub fn read(stderr: &str) -> Stack {
        let mut stack = Stack::default();
        let mut frames: Vec<(Frame, bool)> = Vec::new();
        for line in stderr.lines().skip_while(|line| !line.contains("Stack dump") && !line.starts_with(" #0 ")) {
            if let Some((_, entry)) = line.split_once(".\t").filter(|(number, _)| number.parse::<u32>().is_ok()) {
                let program = entry.strip_prefix("Program arguments: ").and_then(|words| words.split(' ').next());
                stack.program = stack.program.or(program.map(str::to_owned));
                stack.running.extend(running(entry));
            } else if let Some(frame) = frame(line) {
                frames.push(frame);
            }
        }
        // The handler's own frames end at the C library's trampoline, or where LLVM reported the error.
        let trampoline = frames.iter().take(10).position(|(_, is_system)| *is_system);
        let reporting = frames.iter().take(16).rposition(|(frame, _)| REPORTERS.contains(&&*frame.name));
        let handler = trampoline.max(reporting).map_or(0, |last| last + 1);
        stack.frames = frames.into_iter().skip(handler).filter(|(_, is_system)| !is_system).map(|it| it.0).collect();
        stack
    }

    /// The innermost pass, unless that is a pipeline or a manager.
    pub fn pass(&self) -> Option<&str> {
        let Running { text, is_pipeline_text, .. } = self.running.last()?;
        if *is_pipeline_text {
            pipeline::single_pass(text)
        } else {
            Some(text.as_str()).filter(|name| !name.ends_with("Pass Manager"))
        }
    }

    /// The text of the innermost pipeline: the pass with its parameters, or else the passes round it.
    pub fn pipeline(&self) -> Option<&str> {
        self.running.last().filter(|running| running.is_pipeline_text).map(|running| &*running.text)
    }

    pub fn function(&self) -> Option<&str> {
        self.running.iter().rev().find_map(|running| running.function.as_deref())
    }

    pub fn is_overflowing(&self) -> bool {
        self.frames.len() > DEEP
    }

    pub fn has_site(&self, site: u16) -> bool {
        self.frames.iter().any(|frame| frame.site == site)
    }
}

impl Frame {
    /// Leaves out the template arguments of a name that they make too long to read.
    pub fn short_name(&self) -> String {
        const LONGEST: usize = 100;
        let mut depth = 0;
        let outside = self.name.chars().filter(|&c| {
            depth += i32::from(c == '<') - i32::from(c == '>');
            depth == i32::from(c == '<')
        });
        let short = outside.collect::<String>().replace("<>", "<...>");
        // An operator's brackets do not pair.
        if self.name.len() > LONGEST && depth == 0 { short } else { self.name.clone() }
    }
}

pub fn is_frame(line: &str) -> bool {
    frame(line).is_some()
}

fn running(entry: &str) -> Option<Running> {
    let rest = entry.strip_prefix("Running pass ")?;
    let quote = rest.chars().next().filter(|quote| matches!(quote, '"' | '\''))?;
    let (text, unit) = rest[1..].split_once(&format!("{quote} on "))?;
    let is_pipeline_text = quote == '"';
    let quoted = unit.strip_prefix("function ").or_else(|| unit.strip_prefix("machine function "));
    let name = quoted.and_then(|name| name.trim_end().strip_prefix(quote)?.strip_suffix(quote));
    let function = name.map(|name| if is_pipeline_text { name.into() } else { names::bare(name, Language::Llvm) });
    Some(Running { text: text.to_owned(), function: function.map(|name| name.into_owned()), is_pipeline_text })
}

/// `#4 0x7f12 name(int) (/lib/a.so+0x12)`, `#4 0x7f12 name(int) a.cpp:1:2`, or with no symbolizer
/// `4  a.so 0x7f12 name(int) + 18`. Also tells whether it is in the C library.
fn frame(line: &str) -> Option<(Frame, bool)> {
    let (head, rest) = line.trim_start().split_once(" 0x")?;
    let (number, module) = head.split_once(' ').unwrap_or((head, ""));
    number.trim_start_matches('#').parse::<u32>().ok()?;
    let (address, rest) = rest.split_once(' ').unwrap_or((rest, ""));
    let site = (u64::from_str_radix(address, 16).ok()? & 0xfff) as u16;
    let (symbol, place) = if number.starts_with('#') {
        rest.rsplit_once(' ').unwrap_or(("", rest))
    } else {
        (rest.rsplit_once(" + ").map_or("", |(symbol, _)| symbol), module.trim())
    };
    let file = place.trim_matches(['(', ')']).rsplit(['/', '\\']).next().unwrap_or(place);
    let is_system = ["libc.", "libc-", "libpthread", "libsystem", "ld-musl"].iter().any(|name| file.starts_with(name))
        || ["./nptl/", "./signal/", "./stdlib/", "./assert/", "./malloc/", "./csu/", "./string/", "./misc/"]
            .iter()
            .any(|folder| place.starts_with(folder))
        || matches!(symbol, "__restore_rt" | "_sigtramp" | "_start");
    let name = if symbol.is_empty() { file } else { without_parameters(symbol) };
    Some((Frame { name: name.to_owned(), is_symbol: !symbol.is_empty(), site }, is_system))
}

fn without_parameters(symbol: &str) -> &str {
    let Some(open) = symbol.trim_end_matches(" const").strip_suffix(')') else { return symbol };
    let mut depth = 1;
    let start = open.rfind(|c| {
        depth += i64::from(c == ')') - i64::from(c == '(');
        depth == 0
    });
    start.filter(|&start| start > 0).map_or(symbol, |start| &symbol[..start])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn frames(stack: &Stack) -> Vec<(&str, u16)> {
        stack.frames.iter().map(|frame| (frame.name.as_str(), frame.site)).collect()
    }

    #[test]
    fn the_handlers_frames_and_the_c_librarys_are_left_out() {
        let stack = Stack::read(
            "Stack dump:\n0.\tProgram arguments: /bin/llc a.ll\n\
             1.\tRunning pass 'Function Pass Manager' on module 'a.ll'.\n\
             2.\tRunning pass 'Tail Merger' on function '@\"a b\"'\n \
             #0 0x7f0010 llvm::sys::PrintStackTrace(int) (/lib/libLLVM.so+0x10)\n \
             #1 0x7f0020 (/lib/libc.so.6+0x20)\n #2 0x7f0030 cfree ./malloc/malloc.c:1:2\n \
             #3 0x7f1040 (anonymous namespace)::A::run(void (*)(int)) const A.cpp:3:4\n\
             #10 0x7f2050 (/lib/libLLVM.so+0x2050)\n",
        );
        assert_eq!((stack.pass(), stack.function()), (Some("Tail Merger"), Some("a b")));
        assert_eq!(stack.program.as_deref(), Some("/bin/llc"));
        assert_eq!(frames(&stack), [("(anonymous namespace)::A::run", 0x40), ("libLLVM.so+0x2050", 0x50)]);
    }

    #[test]
    fn only_a_long_name_loses_its_template_arguments() {
        let short = |name: &str| Frame { name: name.into(), is_symbol: true, site: 0 }.short_name();
        let long = format!("Manager<{}Loop>::run", "Analyses<Loop>, ".repeat(9));
        assert_eq!([short(&long), short("Fold<AddOp>::run")], ["Manager<...>::run", "Fold<AddOp>::run"]);
        assert_eq!(short(&long.replace("run", "operator<")), long.replace("run", "operator<"));
    }

    #[test]
    fn a_pipeline_is_no_pass() {
        let stack = Stack::read(
            "Stack dump:\n1.\tRunning pass \"loop(a,b<c>)\" on function \"f\"\nStack dump without symbol names\n\
             0  libc.so.6  0x7f0020\n1  libLLVM.so 0x7f1040 llvm::B::run(int) + 19\n",
        );
        assert_eq!((stack.pass(), stack.function()), (None, Some("f")));
        assert_eq!(frames(&stack), [("llvm::B::run", 0x40)]);
    }
}
