//! Random chains of `arith` ops, for the generators that feed a value back into itself.

use fastrand::Rng;

/// The values that a chain may name, besides `%n: i32` and `%flag: i1`, which the caller defines.
pub const CONSTANTS: &str = "  %yes = arith.constant true
  %no = arith.constant false
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %six = arith.constant 6 : i32
  %ones = arith.constant -1 : i32
";

/// `length` ops, each using the one before: the first uses `from` and the last defines `to`.
pub fn chain(rng: &mut Rng, length: usize, from: &str, to: &str) -> String {
    let name = |step| match step {
        0 => from.to_owned(),
        _ if step == length => to.to_owned(),
        _ => format!("{to}_{step}"),
    };
    (0..length).map(|step| format!("  {} = {} : i32\n", name(step + 1), op_on(rng, &name(step)))).collect()
}

fn op_on(rng: &mut Rng, value: &str) -> String {
    let other = rng.choice(["%zero", "%one", "%one", "%six", "%six", "%ones", "%n", value]).unwrap();
    let operands = if rng.u8(..4) == 0 { format!("{other}, {value}") } else { format!("{value}, {other}") };
    let names = ["addi", "addi", "addi", "subi", "subi", "xori", "andi", "ori", "muli", "shli", "maxsi", "select"];
    match rng.choice(names).unwrap() {
        "select" => format!("arith.select {}, {operands}", rng.choice(["%yes", "%no", "%flag"]).unwrap()),
        name => format!("arith.{name} {operands}"),
    }
}
