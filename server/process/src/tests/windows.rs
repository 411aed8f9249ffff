//! Windows has no `sh`, so the test program plays the tool too.

use std::io::Write;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::process::{Command, exit};
use std::time::Duration;
use std::{env, fs};

use windows_sys::Win32::System::Threading::{OpenProcess, PROCESS_SYNCHRONIZE, WaitForSingleObject};

use super::*;

fn tool(words: &[&str]) -> Vec<String> {
    let program = env::current_exe().unwrap().display().to_string();
    let start = [&program, "--quiet", "--nocapture", "--ignored", "--exact", "tests::windows::stand_in", "--"];
    start.iter().chain(words).map(|word| word.to_string()).collect()
}

/// It speaks on stderr, since the harness has stdout.
#[test]
#[ignore = "not a test, but the tool that the others run"]
#[expect(clippy::zombie_processes, reason = "the job is to end them")]
fn stand_in() {
    let words: Vec<String> = env::args().skip_while(|word| word != "--").skip(1).collect();
    let Some((action, words)) = words.split_first() else { return };
    match action.as_str() {
        "echo" => words.iter().for_each(|word| eprintln!("{word}")),
        "exit" => exit(words[0].parse().unwrap()),
        // SAFETY: it is not, which is the point.
        "fault" => unsafe { std::ptr::without_provenance_mut::<u8>(8).write_volatile(1) },
        "spin" => loop {
            std::hint::spin_loop();
        },
        "sleep" => std::thread::sleep(Duration::from_secs(600)),
        "grow" => drop((0..2000).map(|_| std::hint::black_box(vec![1u8; 1 << 20])).collect::<Vec<_>>()),
        "start" | "leave" => {
            let child = tool(&[&words[0]]);
            let mut child = Command::new(&child[0]).args(&child[1..]).spawn().unwrap();
            eprintln!("{}", child.id());
            _ = (action == "start").then(|| child.wait());
        }
        "supervise" => {
            let mut process =
                Program::new(tool(&["start", "sleep"]), Limits::default()).start(&Cancel::default()).unwrap();
            eprintln!("{}", first_error_line(&mut process));
            std::thread::sleep(Duration::from_secs(600));
        }
        _ => {
            for word in command_line::with_response_files(words, ".".as_ref()) {
                let path = std::path::Path::new(word.trim_start_matches("/Fo"));
                for path in [path, &path.with_extension("d")] {
                    fs::File::create(path).unwrap().write_all(b"new").unwrap();
                }
                eprintln!("{}", path.display());
            }
        }
    }
}

fn first_error_line(process: &mut Process) -> String {
    loop {
        match process.next_event().unwrap() {
            Event::Line(Stream::Stderr, line) => return line.to_owned(),
            Event::Ended(ending) => panic!("{ending}"),
            _ => {}
        }
    }
}

fn assert_gone(id: &str) {
    // SAFETY: plain system calls; the handle is new.
    unsafe {
        let process = OpenProcess(PROCESS_SYNCHRONIZE, 0, id.trim().parse().unwrap());
        let process = (!process.is_null()).then(|| OwnedHandle::from_raw_handle(process));
        assert!(process.is_none_or(|it| WaitForSingleObject(it.as_raw_handle(), 30_000) == 0), "{id} still runs");
    }
}

#[test]
fn arguments_reach_the_program_as_they_are() {
    let words = ["a b", r"C:\dir name\", r#"-DX="y""#, "%PATH%", "*"];
    let output = run(Program::new(tool(&[&["echo"], &words[..]].concat()), Limits::default()));
    assert_eq!(output.stderr.lines().collect::<Vec<_>>(), words);
}

#[test]
fn a_printed_command_gives_the_same_words() {
    use std::os::windows::process::CommandExt;

    let words = ["a b", r"C:\dir name\", r#"-DX="y\"z""#, "a&b"];
    let command = tool(&[&["echo"], &words[..]].concat());
    let output = Command::new(&command[0]).raw_arg(command_line::join(&command[1..])).output().unwrap();
    assert_eq!(String::from_utf8(output.stderr).unwrap().lines().collect::<Vec<_>>(), words);
}

#[test]
fn a_program_is_found_by_pathext_in_its_own_directory() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("wrapper.cmd"), "@echo %1\r\n").unwrap();
    let program =
        Program { directory: Some(folder.path().into()), ..Program::new([r".\wrapper", "word"], Limits::default()) };
    assert_eq!(first_line(&mut program.start(&Cancel::default()).unwrap()), "word");
}

#[test]
fn a_crash_is_an_exception_code() {
    let crash = |words| run(Program::new(tool(words), Limits::default())).ending.crash().map(|it| it.to_string());
    assert_eq!(crash(&["fault"]).as_deref(), Some("exception 0xC0000005 (access violation)"));
    assert_eq!([crash(&["exit", "1"]), crash(&["exit", "-1"]), crash(&["exit", "139"])], [None, None, None]);
}

#[test]
fn a_tool_that_only_waits_meets_the_wall_limit() {
    let limits = Limits { wall: Duration::from_secs(1), ..Limits::default() };
    assert_eq!(run(Program::new(tool(&["start", "sleep"]), limits)).ending, Ending::WallLimit(limits.wall));
}

#[test]
#[ignore = "Wine does not count a job's CPU time"]
fn the_cpu_time_of_a_wrappers_child_counts_and_the_child_is_ended() {
    let limits = Limits { cpu: Duration::from_secs(1), ..Limits::default() };
    let output = run(Program::new(tool(&["start", "spin"]), limits));
    assert_eq!(output.ending, Ending::CpuLimit(limits.cpu));
    assert_gone(&output.stderr);
}

#[test]
fn memory_is_capped() {
    let limits = Limits { memory: 128 << 20, ..Limits::default() };
    assert_eq!(run(Program::new(tool(&["grow"]), limits)).ending, Ending::MemoryLimit(limits.memory));
}

#[test]
fn what_a_program_leaves_running_is_ended() {
    let output = run(Program::new(tool(&["leave", "sleep"]), Limits::default()));
    assert!(output.ending.is_success());
    assert_gone(&output.stderr);
}

#[test]
fn the_whole_tree_ends_when_cyclens_is_killed() {
    let command = tool(&["supervise"]);
    let mut cyclens =
        Command::new(&command[0]).args(&command[1..]).stderr(std::process::Stdio::piped()).spawn().unwrap();
    let grandchild = std::io::BufRead::lines(std::io::BufReader::new(cyclens.stderr.take().unwrap())).next();
    cyclens.kill().unwrap();
    cyclens.wait().unwrap();
    assert_gone(&grandchild.unwrap().unwrap());
}

#[test]
fn a_sandbox_catches_outputs_by_any_spelling_of_their_path() {
    let home = tempfile::tempdir().unwrap();
    let (project, out) = (home.path().join("project"), home.path().join("out dir"));
    let files = [project.join("a.obj"), project.join("a.d"), out.join("b.obj"), out.join("b.d")];
    for file in &files {
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, "old").unwrap();
    }
    let absolute = files[2].display().to_string();
    fs::write(project.join("words.rsp"), command_line::join(&[format!("/Fo{absolute}")])).unwrap();
    let words = [
        ("/Foa.obj", "A.D"),
        (r"..\out dir\b.obj", "../out dir/b.d"),
        (&format!("/Fo{absolute}"), "../out dir/b.d"),
        (&absolute.to_lowercase().replace('\\', "/"), &absolute),
        ("@words.rsp", &absolute),
        (&format!(r"\\?\{absolute}"), &absolute),
    ];
    for (word, made) in words {
        let sandbox = Sandbox::new(&project).unwrap();
        let output = run(sandbox.program(tool(&["write", word]), Limits::default()));
        assert!(output.ending.is_success() && !output.stderr.contains("sandbox"), "{word}: {output:?}");
        assert_eq!(sandbox.made(made).map(|it| fs::read_to_string(it).unwrap()).as_deref(), Some("new"), "{word}");
        drop(sandbox);
        files.iter().for_each(|file| assert_eq!(fs::read_to_string(file).unwrap(), "old", "{word}"));
    }
}
