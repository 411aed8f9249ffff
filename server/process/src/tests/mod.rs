#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use crate::*;

fn run(program: Program) -> Output {
    program.output(1 << 20, &Cancel::default()).unwrap()
}

fn first_line(process: &mut Process) -> String {
    loop {
        if let Event::Line(_, line) = process.next_event().unwrap() {
            return line.to_owned();
        }
    }
}

#[test]
fn a_missing_program_is_an_error() {
    let error = Program::new(["/no/such/tool"], Limits::default()).output(0, &Cancel::default()).unwrap_err();
    assert_eq!(error.kind(), std::io::ErrorKind::NotFound);
}

#[test]
fn a_child_is_cancelled_alone_or_with_its_parent() {
    let parent = Cancel::default();
    let (first, second) = (parent.child(), parent.child().child());
    first.cancel();
    assert_eq!([&parent, &first, &second].map(Cancel::is_cancelled), [false, true, false]);
    parent.cancel();
    assert!(second.is_cancelled());
}
