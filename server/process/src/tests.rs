use std::time::Duration;

use sysinfo::{Pid, ProcessStatus, ProcessesToUpdate, System};

use super::*;

const SPIN: &str = "while :; do :; done";

fn script(text: &str, limits: Limits) -> Program {
    Program::new(["sh", "-c", text], limits)
}

fn run(program: Program) -> Output {
    program.output(1 << 20, &Cancel::default()).unwrap()
}

fn assert_gone(pid: &str) {
    let pid: Pid = pid.trim().parse().unwrap();
    let mut system = System::new();
    for _ in 0..1000 {
        system.refresh_processes(ProcessesToUpdate::Some(&[pid]), true);
        if system.process(pid).is_none_or(|process| process.status() == ProcessStatus::Zombie) {
            return;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    panic!("process {pid} still runs");
}

fn first_line(process: &mut Process) -> String {
    loop {
        if let Event::Line(_, line) = process.next_event().unwrap() {
            return line.to_owned();
        }
    }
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
fn a_missing_program_is_an_error() {
    let error = Program::new(["/no/such/tool"], Limits::default()).output(0, &Cancel::default()).unwrap_err();
    assert_eq!(error.kind(), std::io::ErrorKind::NotFound);
}
