//! Further hangs in the same input: the command is run again without the body of each function that stalls.

use std::time::Duration;

use cyclens_reduce::without_body;

use super::report::OtherHang;
use crate::error::Result;
use crate::patterns::Ring;
use crate::replay::Replay;
use crate::reproduce::{Failure, Search};
use crate::runner::{Allowance, Case, Sample, Watch};

/// Each costs the whole time of a stall.
const MOST_OTHERS: usize = 3;

pub(super) fn find(search: &Search, whole: &Case, first: Option<&str>, allowance: Allowance) -> Result<Vec<OtherHang>> {
    let (mut case, mut function, mut others) = (whole.clone(), first.map(str::to_owned), Vec::new());
    // What runs after the first hang has not been timed, and is not waited for without end.
    let allowance = Allowance {
        total: allowance.total.min(search.original.last_progress * 4 + Duration::from_secs(10)),
        ..allowance
    };
    while let Some(text) = function.take().and_then(|name| without_body(case.text(), case.form(), &name))
        && others.len() < MOST_OTHERS
    {
        case = case.on(&text);
        let watch = Watch { until: &|timeline| allowance.ends(timeline), sample: Sample::Addresses };
        let run = search.runner.watch(&case, &watch)?;
        let Some(failure) = Failure::of(&run).filter(Failure::is_stall) else { break };
        let ring = failure.step.as_ref().map(|step| Ring::of(&Replay { runner: search.runner, case: &case, step }));
        let ring = ring.transpose()?.flatten().unwrap_or_default();
        function = failure.function.or_else(|| ring.function_in(&text));
        others.push(OtherHang { pass: failure.pass, function: function.clone(), patterns: ring.patterns });
    }
    Ok(others)
}
