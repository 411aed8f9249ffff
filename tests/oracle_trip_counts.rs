//! Trip counts of generated loops, against `opt -passes='print<scalar-evolution>'`.

use fastrand::Rng;

use crate::support::binary::cyclens;
use crate::support::tools;

/// A counter of a few bits, tested in the header or the latch, before or after its step, and maybe another way out.
fn function(rng: &mut Rng, index: usize) -> String {
    let ty = rng.choice(["i8", "i8", "i32"]).unwrap();
    let [start, bound] = [(); 2].map(|()| if rng.bool() { rng.i8(..) } else { rng.i8(-4..20) });
    let step = rng.choice([1, 1, 1, -1, 2, 3, -5]).unwrap();
    let predicate = rng.choice(["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]).unwrap();
    let counter = rng.choice(["%i", "%next"]).unwrap();
    let operands = if rng.u8(..4) == 0 { format!("{bound}, {counter}") } else { format!("{counter}, {bound}") };
    let stays_if_true = rng.bool();
    let counted = |onward: &str| match stays_if_true {
        true => format!("br i1 %test, label {onward}, label %exit"),
        false => format!("br i1 %test, label %exit, label {onward}"),
    };
    let leaves_early = rng.u8(..4) == 0;
    let other = |onward: &str| match leaves_early {
        true => format!("%stop = load volatile i1, ptr %flag\n  br i1 %stop, label %exit, label {onward}"),
        false => format!("br label {onward}"),
    };
    let (in_head, in_latch) =
        if rng.bool() { (counted("%latch"), other("%head")) } else { (other("%latch"), counted("%head")) };
    format!(
        "define void @f{index}(ptr %flag) {{\nstart:\n  br label %head\n\
         head:\n  %i = phi {ty} [ {start}, %start ], [ %next, %latch ]\n  %next = add {ty} %i, {step}\n  \
         %test = icmp {predicate} {ty} {operands}\n  {in_head}\nlatch:\n  {in_latch}\nexit:\n  ret void\n}}\n"
    )
}

/// From a line such as `Loop %head: constant max backedge-taken count is i8 -56`.
fn trips_in(printed: &str, label: &str) -> Option<u64> {
    let line =
        printed.lines().map(|line| line.replace("<multiple exits> ", "")).find(|line| line.starts_with(label))?;
    let (width, count) = line[label.len()..].strip_prefix(" is i")?.split_once(' ')?;
    Some(count.parse::<i64>().ok()?.rem_euclid(1 << width.parse::<u32>().ok()?) as u64 + 1)
}

#[test]
fn every_count_is_that_of_scalar_evolution() {
    let mut rng = Rng::with_seed(1);
    let functions: Vec<String> = (0..1500).map(|index| function(&mut rng, index)).collect();
    let text = functions.concat();
    let opt = tools::llvm("opt").args(["-disable-output", "-passes=print<scalar-evolution>"]);
    let printed = opt.stdin(&text).run().expect_success().stderr;
    let theirs: Vec<&str> = printed.split("Determining loop execution counts").skip(1).collect();
    let ours = cyclens(&["cycles", "-", "--format=json"]).stdin(&text).run().expect_success().json();
    let mut agreed = [0, 0];
    for (index, (function, printed)) in functions.iter().zip(theirs).enumerate() {
        let kinds = [("tripCount", "backedge-taken count"), ("maxTripCount", "constant max backedge-taken count")];
        for (agreed, (field, label)) in agreed.iter_mut().zip(kinds) {
            let own = ours["functions"][index]["cycles"][0][field].as_u64();
            if let Some((own, theirs)) = own.zip(trips_in(printed, &format!("Loop %head: {label}"))) {
                assert_eq!(own, theirs, "{function}");
                *agreed += usize::from(own > 2);
            }
        }
    }
    assert!(agreed[0] > 150 && agreed[1] > 50, "{agreed:?}");
}
