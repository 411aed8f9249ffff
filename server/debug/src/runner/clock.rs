//! How long a run has taken: CPU time, which a busy machine does not use up, plus the time for which it only waits.

use std::time::Duration;

use cyclens_process::Usage;

/// However busy the machine is, a tool that wants to run gets this share of it.
pub(super) const MOST_WALL_FOR_CPU: u32 = 20;
/// A wait counts once it is longer than this.
const LONGEST_WAIT: Duration = Duration::from_secs(3);

#[derive(Default)]
pub(super) struct Clock {
    last: Usage,
    /// The wall time that the CPU time since does not account for.
    unexplained: Duration,
    waited: Duration,
}

impl Clock {
    pub fn starting_at(usage: Usage) -> Clock {
        Clock { last: usage, ..Clock::default() }
    }

    pub fn at(&mut self, usage: Usage) -> Duration {
        let (wall, cpu) = (usage.wall.saturating_sub(self.last.wall), usage.cpu.saturating_sub(self.last.cpu));
        let unexplained = (self.unexplained + wall).saturating_sub(cpu * MOST_WALL_FOR_CPU);
        self.waited += unexplained.saturating_sub(LONGEST_WAIT);
        (self.unexplained, self.last) = (unexplained.min(LONGEST_WAIT), usage);
        usage.cpu + self.waited
    }

    pub fn has_waited(&self) -> bool {
        !self.waited.is_zero()
    }

    /// What the run costs a budget.
    pub fn cost(&self) -> Duration {
        self.last.cpu + self.waited + if self.has_waited() { LONGEST_WAIT } else { Duration::ZERO }
    }
}

#[cfg(test)]
#[test]
fn a_tool_that_sleeps_in_a_loop_uses_up_its_time_and_a_starved_one_does_not() {
    let after_a_minute = |cpu_millis_a_second: u64| {
        let mut clock = Clock::default();
        let usage = |second| Usage {
            wall: Duration::from_secs(second),
            cpu: Duration::from_millis(second * cpu_millis_a_second),
            memory: 0,
        };
        (1..=60).map(|second| clock.at(usage(second))).last().unwrap().as_secs()
    };
    assert_eq!([0, 10, 100, 1000].map(after_a_minute), [57, 45, 6, 60]);
}
