//! Programs that can be run, on a random control-flow graph: what they print depends on every edge taken and on every
//! value passed along it.

use std::fmt::Write;

use fastrand::Rng;

use super::Scratch;
use super::cfg::Cfg;
use super::tools::llvm;

/// Each block calls `@visit` with its own number and values, and branches on the result. Besides those values it
/// passes on a counter that nothing reads.
pub struct Program {
    graph: Cfg,
    blocks: Vec<Block>,
}

struct Block {
    /// How many values it takes, besides the counter.
    width: usize,
    /// A block whose result it uses with no phi between.
    dominator: Option<usize>,
    /// For each block, what an edge there passes.
    passed: Vec<Vec<String>>,
    /// In LLVM IR its call is an `invoke`, if it has one successor.
    invokes: bool,
}

pub const LLVM_DECLARATIONS: &str = "declare i32 @visit(i32, i32)\ndeclare i32 @personality(...)\n";
pub const MLIR_DECLARATIONS: &str = "func.func private @visit(i32, i32) -> i32\n";

impl Program {
    pub fn on(graph: Cfg, rng: &mut Rng) -> Program {
        let count = graph.successors.len();
        let widths: Vec<usize> = (0..count).map(|block| if block == 0 { 0 } else { rng.usize(..3) }).collect();
        let reached: Vec<Vec<bool>> = (0..=count).map(|avoided| reached_without(&graph, avoided)).collect();
        let block = |block: usize| {
            let dominates = |&other: &usize| other != block && reached[count][block] && !reached[other][block];
            let dominators: Vec<usize> = (0..count).filter(dominates).collect();
            let mut own: Vec<String> = (0..widths[block]).map(|index| format!("%p{block}_{index}")).collect();
            own.extend([format!("%v{block}"), format!("%s{block}"), "%seed".to_owned()]);
            let values = |&width: &usize| (0..width).map(|_| rng.choice(&own).unwrap().clone()).collect();
            let passed = widths.iter().map(values).collect();
            Block { width: widths[block], dominator: rng.choice(dominators), passed, invokes: rng.u8(..4) == 0 }
        };
        Program { blocks: (0..count).map(block).collect(), graph }
    }

    /// The ops that fold a block's inputs into `%sN` and step the counter; `op` spells one from its name and operands.
    fn arithmetic(&self, at: usize, op: impl Fn(&str, &str) -> String) -> String {
        let block = &self.blocks[at];
        let inputs = (0..block.width).map(|index| format!("%p{at}_{index}"));
        let (mut text, mut sum) = (String::new(), "%seed".to_owned());
        for (index, input) in inputs.chain(block.dominator.map(|other| format!("%s{other}"))).enumerate() {
            writeln!(text, "  %t{at}_{index} = {}", op("sub", &format!("{input}, {sum}"))).unwrap();
            sum = format!("%t{at}_{index}");
        }
        let counter = if at == 0 { "%seed".to_owned() } else { format!("%count{at}") };
        let [sum, counter] = [sum, counter].map(|value| op("add", &format!("{value}, %seed")));
        text + &format!("  %s{at} = {sum}\n  %more{at} = {counter}\n")
    }

    pub fn to_llvm(&self, name: &str) -> String {
        let mut text = format!("define void @{name}(i32 %seed) personality ptr @personality {{\n");
        let edges =
            || self.graph.successors.iter().enumerate().flat_map(|(from, it)| it.iter().map(move |&to| (from, to)));
        let mut has_pad = false;
        for (at, (block, targets)) in self.blocks.iter().zip(&self.graph.successors).enumerate() {
            let phi = |value: &dyn Fn(usize) -> String| {
                let entry = |(from, _)| format!("[ {}, %b{from} ]", value(from));
                let entries: Vec<String> = edges().filter(|&(_, to)| to == at).map(entry).collect();
                if entries.is_empty() { "freeze i32 0".to_owned() } else { format!("phi i32 {}", entries.join(", ")) }
            };
            writeln!(text, "b{at}:").unwrap();
            for index in 0..block.width {
                writeln!(text, "  %p{at}_{index} = {}", phi(&|from| self.blocks[from].passed[at][index].clone()))
                    .unwrap();
            }
            writeln!(text, "  %count{at} = {}", phi(&|from| format!("%more{from}"))).unwrap();
            text += &self.arithmetic(at, |name, operands| format!("{name} i32 {operands}"));
            let visit = format!("i32 @visit(i32 {at}, i32 %s{at})");
            let branch = match targets[..] {
                [only] if block.invokes => {
                    has_pad = true;
                    writeln!(text, "  %v{at} = invoke {visit} to label %b{only} unwind label %pad").unwrap();
                    continue;
                }
                [] => "ret void".to_owned(),
                [only] => format!("br label %b{only}"),
                [yes, no] => format!("%c{at} = trunc i32 %v{at} to i1\n  br i1 %c{at}, label %b{yes}, label %b{no}"),
                [default, ref cases @ ..] => {
                    let cases = cases.iter().enumerate().map(|(value, to)| format!("    i32 {value}, label %b{to}\n"));
                    format!("switch i32 %v{at}, label %b{default} [\n{}  ]", cases.collect::<String>())
                }
            };
            writeln!(text, "  %v{at} = call {visit}\n  {branch}").unwrap();
        }
        text + if has_pad { "pad:\n  %thrown = landingpad { ptr, i32 } cleanup\n  ret void\n}\n" } else { "}\n" }
    }

    pub fn to_mlir(&self, name: &str) -> String {
        let mut text = format!("func.func @{name}(%seed: i32) {{\n");
        for (at, (block, targets)) in self.blocks.iter().zip(&self.graph.successors).enumerate() {
            if at > 0 {
                let mut arguments: Vec<String> = (0..block.width).map(|index| format!("%p{at}_{index}: i32")).collect();
                arguments.insert(block.width.min(1), format!("%count{at}: i32"));
                writeln!(text, "^b{at}({}):", arguments.join(", ")).unwrap();
            }
            text += &self.arithmetic(at, |name, operands| format!("arith.{name}i {operands} : i32"));
            let edge = |to: usize| {
                let mut values = block.passed[to].clone();
                values.insert(values.len().min(1), format!("%more{at}"));
                format!("^b{to}({} : {})", values.join(", "), vec!["i32"; values.len()].join(", "))
            };
            let branch = match targets[..] {
                [] => "return".to_owned(),
                [only] => format!("cf.br {}", edge(only)),
                [yes, no] => {
                    format!(
                        "%c{at} = arith.trunci %v{at} : i32 to i1\n  cf.cond_br %c{at}, {}, {}",
                        edge(yes),
                        edge(no)
                    )
                }
                [default, ref cases @ ..] => {
                    let cases = cases.iter().enumerate().map(|(value, &to)| format!(",\n    {value}: {}", edge(to)));
                    format!(
                        "cf.switch %v{at} : i32, [\n    default: {}{}\n  ]",
                        edge(default),
                        cases.collect::<String>()
                    )
                }
            };
            writeln!(text, "  %n{at} = arith.constant {at} : i32").unwrap();
            writeln!(text, "  %v{at} = func.call @visit(%n{at}, %s{at}) : (i32, i32) -> i32\n  {branch}").unwrap();
        }
        text + "}\n"
    }
}

/// For each block, whether the entry reaches it without passing through `avoided`.
fn reached_without(graph: &Cfg, avoided: usize) -> Vec<bool> {
    let (mut reached, mut work) = (vec![false; graph.successors.len()], vec![0]);
    while let Some(block) = work.pop() {
        if block != avoided && !std::mem::replace(&mut reached[block], true) {
            work.extend(&graph.successors[block]);
        }
    }
    reached
}

/// `@visit` mixes its arguments into a hash, and jumps out of a program that has run for long enough.
const RUNTIME: &str = r#"
@state = global [64 x i64] zeroinitializer, align 16
@hash = global i32 0
@fuel = global i32 0
@format = constant [4 x i8] c"%x\0A\00"
declare i32 @_setjmp(ptr) returns_twice
declare void @_longjmp(ptr, i32)
declare i32 @printf(ptr, ...)

define i32 @personality(...) {
  ret i32 0
}

define i32 @visit(i32 %block, i32 %value) {
  %old = load i32, ptr @hash
  %placed = add i32 %old, %block
  %scaled = mul i32 %placed, 16777619
  %mixed = xor i32 %scaled, %value
  %new = mul i32 %mixed, -1640531535
  store i32 %new, ptr @hash
  %fuel = atomicrmw sub ptr @fuel, i32 1 monotonic
  %spent = icmp eq i32 %fuel, 0
  br i1 %spent, label %stop, label %go
stop:
  call void @_longjmp(ptr @state, i32 1)
  unreachable
go:
  %choice = lshr i32 %new, 29
  ret i32 %choice
}

define void @run(ptr %program) {
start:
  br label %next
next:
  %seed = phi i32 [ 1, %start ], [ %later, %done ]
  store i32 %seed, ptr @hash
  store i32 60, ptr @fuel
  call void @attempt(ptr %program, i32 %seed)
  %hash = load i32, ptr @hash
  call i32 (ptr, ...) @printf(ptr @format, i32 %hash)
  br label %done
done:
  %later = add i32 %seed, 1
  %more = icmp ule i32 %later, 16
  br i1 %more, label %next, label %end
end:
  ret void
}

define void @attempt(ptr %program, i32 %seed) {
  %jumped = call i32 @_setjmp(ptr @state)
  %is_first = icmp eq i32 %jumped, 0
  br i1 %is_first, label %call, label %end
call:
  call void %program(i32 %seed)
  br label %end
end:
  ret void
}
"#;

/// What `lli` prints for each of the programs `@f0`, `@f1`, … of an LLVM module, over 16 seeds.
pub fn outputs(module: &str, count: usize) -> Vec<String> {
    let declarations: String = (0..count).map(|index| format!("declare void @f{index}(i32)\n")).collect();
    let calls: String = (0..count).map(|index| format!("  call void @run(ptr @f{index})\n")).collect();
    let scratch = Scratch::new();
    let main = format!("{RUNTIME}{declarations}define i32 @main() {{\n{calls}  ret i32 0\n}}\n");
    let lli = llvm("lli").args(["-O0", "--extra-module"]).arg(scratch.write("programs.ll", module));
    let printed = lli.stdin(main).run().expect_success().stdout;
    let outputs: Vec<String> = printed.lines().collect::<Vec<_>>().chunks(16).map(|it| it.join(" ")).collect();
    assert_eq!(outputs.len(), count);
    outputs
}
