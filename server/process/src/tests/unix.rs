use std::time::Duration;

use super::*;

const SPIN: &str = "while :; do :; done";

fn script(text: &str, limits: Limits) -> Program {
    Program::new(["sh", "-c", text], limits)
}

fn assert_gone(pid: &str) {
    let pid: u32 = pid.trim().parse().unwrap();
    let state = run(Program::new(["ps", "-o", "stat=", "-p", &pid.to_string()], Limits::default())).stdout;
    assert!(state.is_empty() || state.starts_with('Z'), "process {pid} is still there: {state}");
}

#[test]
fn arguments_reach_the_program_as_they_are() {
    assert_eq!(run(Program::new(["echo", "$HOME; *"], Limits::default())).stdout, "$HOME; *\n");
}

#[test]
fn input_output_and_status_are_carried() {
    let stdin = Some(b"one\r\n\xff\ntwo".to_vec());
    let output = run(Program { stdin, ..script("cat; echo oh >&2; exit 3", Limits::default()) });
    assert_eq!((output.stdout.as_str(), output.stderr.as_str()), ("one\n\u{fffd}\ntwo\n", "oh\n"));
    assert!(matches!(output.ending, Ending::Exited(status) if status.code() == Some(3)));
}

#[test]
fn a_program_that_neither_reads_nor_ends_meets_the_wall_limit() {
    let limits = Limits { wall: Duration::from_millis(50), ..Limits::default() };
    let output = run(Program { stdin: Some(vec![0; 1 << 20]), ..Program::new(["sleep", "600"], limits) });
    assert_eq!(output.ending.to_string(), "it was stopped after 50ms");
}

#[test]
fn the_cpu_time_of_a_wrappers_child_counts_even_in_another_group() {
    let limits = Limits { cpu: Duration::from_millis(100), ..Limits::default() };
    let output = run(Program::new(["bash", "-c", &format!("set -m; ({SPIN}) & echo $!; wait")], limits));
    assert_eq!(output.ending, Ending::CpuLimit(limits.cpu));
    assert_gone(&output.stdout);
}

#[test]
fn memory_is_capped() {
    let limits = Limits { memory: 32 << 20, ..Limits::default() };
    assert_eq!(run(script("x=x; while :; do x=$x$x; done", limits)).ending, Ending::MemoryLimit(32 << 20));
}

#[test]
fn endless_output_is_cut_and_still_meets_its_limit() {
    let limits = Limits { wall: Duration::from_millis(300), ..Limits::default() };
    let output = Program::new(["yes", "a line of some length"], limits).output(4, &Cancel::default()).unwrap();
    assert_eq!(output.ending, Ending::WallLimit(limits.wall));
    assert!("a li\n".starts_with(&output.stdout));
}

#[test]
fn what_a_program_leaves_running_is_ended() {
    let output = run(script("sleep 600 & echo $!", Limits::default()));
    assert!(output.ending.is_success());
    assert_gone(&output.stdout);
}

#[test]
fn dropping_ends_the_children_too() {
    let mut process = script("sleep 600 & echo $!; wait", Limits::default()).start(&Cancel::default()).unwrap();
    let child = first_line(&mut process);
    drop(process);
    assert_gone(&child);
}

#[test]
fn another_thread_cancels() {
    let cancel = Cancel::default();
    let mut process = script("sleep 600 & echo $!; wait", Limits::default()).start(&cancel).unwrap();
    let child = first_line(&mut process);
    std::thread::spawn(move || cancel.cancel());
    while process.next_event().unwrap() != Event::Ended(Ending::Cancelled) {}
    assert_gone(&child);
}

#[test]
fn an_abort_reaches_the_worker_and_not_its_wrapper() {
    let wrapper = format!("sh -c 'trap \"echo worker; exit\" ABRT; {SPIN}'; :");
    let mut process = script(&wrapper, Limits::default()).start(&Cancel::default()).unwrap();
    while process.usage().cpu < Duration::from_millis(100) {
        process.next_event().unwrap();
    }
    assert!(process.abort());
    assert_eq!(first_line(&mut process), "worker");
}

#[test]
fn a_short_run_has_its_exact_usage() {
    let usage = run(Program::new(["true"], Limits::default())).usage;
    assert!(usage.cpu > Duration::ZERO && usage.wall > Duration::ZERO && usage.memory > 0, "{usage:?}");
}

#[test]
fn a_tool_that_sleeps_in_a_loop_meets_the_wall_limit() {
    let limits = Limits { wall: Duration::from_millis(150), ..Limits::default() };
    assert_eq!(run(script("while :; do sleep 0.01; done", limits)).ending, Ending::WallLimit(limits.wall));
}

#[test]
#[cfg(target_os = "linux")]
fn a_daemon_is_ended_though_it_left_the_session_and_the_pipes() {
    let output = run(script(
        "setsid sh -c 'echo $$; exec sleep 600 >&- 2>&-' 2>&- </dev/null | head -n 1 & sleep 0.3",
        Limits::default(),
    ));
    assert_gone(&output.stdout);
}

#[test]
fn a_line_longer_than_a_piece_is_kept_whole() {
    let output = script("head -c 17000000 /dev/zero; echo", Limits::default()).output(1 << 30, &Cancel::default());
    assert_eq!(output.unwrap().stdout.find('\n'), Some(17_000_000));
}

#[test]
fn a_crash_is_told_from_an_error_even_through_a_script() {
    let crash = |text| run(script(text, Limits::default())).ending.crash().map(|crash| crash.to_string());
    assert_eq!(crash("kill -SEGV $$").as_deref(), Some("SIGSEGV"));
    assert_eq!(crash("sh -c 'kill -ABRT $$'; exit $?").as_deref(), Some("SIGABRT"));
    assert_eq!([crash("exit 1"), crash("exit 255")], [None, None]);
}
