//! Seeded random control-flow graphs, and their text in both languages.

use std::fmt::Write;

use fastrand::Rng;

/// Block `N` is named `bN`. Block 0 is the entry, and nothing branches to it.
#[derive(Clone, Debug)]
pub struct Cfg {
    pub successors: Vec<Vec<usize>>,
}

impl Cfg {
    /// Mixes short jumps, which nest, with far ones, which make side entries and unreachable blocks.
    pub fn random(rng: &mut Rng, max_blocks: usize) -> Cfg {
        let count = rng.usize(2..=max_blocks);
        let successors = (0..count).map(|block| {
            let fan_out = [0, 1, 1, 1, 2, 2, 2, 2, 2, 3, 5][rng.usize(usize::from(block == 0)..11)];
            let target = |_| match rng.u8(..4) {
                0 => rng.usize(1..count),
                1 => block.saturating_sub(rng.usize(..4)).max(1),
                _ => (block + rng.usize(1..3)).min(count - 1),
            };
            (0..fan_out).map(target).collect()
        });
        Cfg { successors: successors.collect() }
    }

    /// `define void @name(i32 %key)`; each condition is an argument-dependent value of its own.
    pub fn to_llvm(&self, name: &str) -> String {
        let mut text = format!("define void @{name}(i32 %key) {{\n");
        for (block, targets) in self.successors.iter().enumerate() {
            let body = match targets[..] {
                [] => "ret void".to_owned(),
                [only] => format!("br label %b{only}"),
                [yes, no] => {
                    format!("%c{block} = icmp eq i32 %key, {block}\n  br i1 %c{block}, label %b{yes}, label %b{no}")
                }
                [default, ref cases @ ..] => {
                    let case = |(value, to)| format!("    i32 {value}, label %b{to}\n");
                    let cases: String = cases.iter().enumerate().map(case).collect();
                    format!("switch i32 %key, label %b{default} [\n{cases}  ]")
                }
            };
            writeln!(text, "b{block}:\n  {body}").unwrap();
        }
        text + "}\n"
    }

    /// A `func.func` in the `cf` dialect whose blocks hold nothing but their terminators.
    pub fn to_mlir(&self, name: &str) -> String {
        let conditions: String = (0..self.successors.len()).map(|block| format!(", %c{block}: i1")).collect();
        let mut text = format!("func.func @{name}(%key: i32{conditions}) {{\n");
        for (block, targets) in self.successors.iter().enumerate() {
            if block > 0 {
                writeln!(text, "^b{block}:").unwrap();
            }
            let terminator = match targets[..] {
                [] => "return".to_owned(),
                [only] => format!("cf.br ^b{only}"),
                [yes, no] => format!("cf.cond_br %c{block}, ^b{yes}, ^b{no}"),
                [default, ref cases @ ..] => {
                    let case = |(value, to)| format!(",\n    {value}: ^b{to}");
                    let cases: String = cases.iter().enumerate().map(case).collect();
                    format!("cf.switch %key : i32, [\n    default: ^b{default}{cases}\n  ]")
                }
            };
            writeln!(text, "  {terminator}").unwrap();
        }
        text + "}\n"
    }
}
