use std::collections::BTreeMap;
use std::os::unix::fs::{PermissionsExt, symlink};

use super::*;
use crate::{Cancel, Ending, Limits, Output};

/// A tool that knows its own options, and writes where each says.
const TOOL: &str = r#"#!/bin/sh
set -e
for word; do
  case $word in
    @*) eval "set -- $(cat "${word#@}")"; "$0" "$@" ;;
    -Wl,*) echo new > "${word#*=}" ;;
    -MJ* | /Fo*) echo new > "${word#???}" ;;
    *.o) echo new > "$word"; echo new > "${word%.o}.d" ;;
    *) cat "$word" ;;
  esac
done
"#;

/// A user's files: `project`, which is the working folder, and what lies round it.
struct Home {
    _folder: tempfile::TempDir,
    path: PathBuf,
}

impl Home {
    fn new() -> Home {
        let folder = tempfile::tempdir().unwrap();
        let home = Home { path: resolve(folder.path()), _folder: folder };
        for name in ["project/a.o", "project/a.d", "project/src/in.c", "out dir/b.o", "out dir/b.d", "other/c.json"] {
            home.write(name, "old\n");
        }
        home.write("bin/tool", TOOL);
        symlink("../other", home.path.join("project/linked")).unwrap();
        home
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.path.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, self.expand(text)).unwrap();
        fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap();
    }

    fn expand(&self, text: &str) -> String {
        text.replace('~', self.path.to_str().unwrap())
    }

    fn contents(&self) -> BTreeMap<PathBuf, (Option<Vec<u8>>, SystemTime)> {
        let entries = walkdir::WalkDir::new(&self.path).into_iter().map(Result::unwrap);
        entries
            .map(|it| (it.path().into(), (fs::read(it.path()).ok(), it.metadata().unwrap().modified().unwrap())))
            .collect()
    }

    /// Tries each way, and checks that neither changed anything.
    fn in_each_sandbox(&self, test: impl Fn(&Sandbox)) {
        let (directory, before) = (self.path.join("project"), self.contents());
        for sandbox in [Sandbox::new(&directory), Sandbox::with(&directory, Way::Mirror(Mirror::default()))] {
            let sandbox = sandbox.unwrap();
            test(&sandbox);
            let root = sandbox.scratch().parent().unwrap().to_owned();
            drop(sandbox);
            assert!(!root.exists());
            assert_eq!(self.contents(), before);
        }
    }

    fn run(&self, sandbox: &Sandbox, words: &[&str]) -> Output {
        let program = sandbox.program(words.iter().map(|word| self.expand(word)), Limits::default());
        // Another test's child may hold a script that was just written open, until it calls `exec`.
        let mut tries = std::iter::repeat_with(|| program.clone().output(1 << 20, &Cancel::default()));
        tries
            .find(|it| !matches!(it, Err(error) if error.kind() == io::ErrorKind::ExecutableFileBusy))
            .unwrap()
            .unwrap()
    }

    fn succeed(&self, sandbox: &Sandbox, words: &[&str]) -> String {
        let output = self.run(sandbox, words);
        assert!(output.ending.is_success(), "{output:?}");
        output.stdout
    }

    fn made(&self, sandbox: &Sandbox, path: &str) -> Option<String> {
        sandbox.made(self.expand(path)).map(|file| fs::read_to_string(file).unwrap())
    }
}

#[test]
fn an_output_is_caught_however_it_is_named() {
    let home = Home::new();
    home.write("project/outer", "@inner src/in.c");
    home.write("project/inner", "'-MJ~/out dir/b.d' @~/other/innermost");
    home.write("other/innermost", "-MJ~/project/fresh");
    let cases: [(&str, &[&str]); 9] = [
        ("a.o", &["a.o", "a.d", "~/project/a.d"]),
        ("../out dir/b.o", &["~/out dir/b.d"]),
        ("~/out dir/b.o", &["../out dir/b.o", "../out dir/b.d"]),
        ("-MJ~/other/c.json", &["../other/c.json"]),
        ("-MJ../other/c.json", &["linked/c.json"]),
        ("-MJlinked/c.json", &["~/other/c.json"]),
        ("/Fo~/project/a.d", &["a.d"]),
        ("-Wl,-Map=~/other/new.map", &["~/other/new.map"]),
        ("@outer", &["../out dir/b.d", "fresh"]),
    ];
    for (word, outputs) in cases {
        home.in_each_sandbox(|sandbox| {
            assert!(home.succeed(sandbox, &["../bin/tool", word, "~/project/src/in.c"]).ends_with("old\n"));
            outputs.iter().for_each(|it| assert_eq!(home.made(sandbox, it).as_deref(), Some("new\n"), "{word}: {it}"));
            assert_eq!(home.made(sandbox, "src/in.c"), None);
        });
    }
}

#[test]
fn a_script_writes_moves_and_removes_what_it_likes() {
    let home = Home::new();
    let script = r#"#!/bin/sh
set -e
cd "$(dirname "$0")"
for file in src/*; do echo more >> "$file"; done
rm a.*; mv src/in.c kept; rm -r src; mkdir -p deep/er; chmod 0 deep
echo new > ~/other/c.json; echo gone > /dev/null; echo gone > "$(mktemp)"
cat kept "$PWD/../other/c.json"
"#;
    home.write("project/test", script);
    home.in_each_sandbox(|sandbox| assert_eq!(home.succeed(sandbox, &["~/project/test"]), "old\nmore\nnew\n"));
}

#[test]
fn paths_in_the_output_are_the_users() {
    let home = Home::new();
    home.in_each_sandbox(|sandbox| {
        let printed =
            home.succeed(sandbox, &["sh", "-c", "pwd -P; echo \"$@\"", "sh", "-I~/other", "--", "/c", "src/tmp/x"]);
        assert_eq!(printed, home.expand("~/project\n-I~/other -- /c src/tmp/x\n"));
    });
}

#[test]
fn runs_share_their_files_and_the_scratch_folder() {
    let home = Home::new();
    home.in_each_sandbox(|sandbox| {
        let (candidate, log) = (sandbox.scratch().join("candidate"), sandbox.scratch().join("log"));
        for text in ["#!/bin/sh\necho one", "#!/bin/sh\necho two"] {
            fs::write(&candidate, text).unwrap();
            home.succeed(sandbox, &["cp", candidate.to_str().unwrap(), "a.o"]);
            home.succeed(sandbox, &["cp", "a.o", log.to_str().unwrap()]);
            assert_eq!(fs::read_to_string(&log).unwrap(), text);
        }
        assert_eq!(home.succeed(sandbox, &["./a.o"]), "two\n");
        assert_eq!(home.succeed(sandbox, &[sandbox.made("a.o").unwrap().to_str().unwrap()]), "two\n");
        assert_eq!(sandbox.made(&log), Some(log));
        assert_eq!(sandbox.all_made(), [home.path.join("project/a.o")]);
        sandbox.discard("a.o");
        assert_eq!(home.succeed(sandbox, &["cat", "a.o"]), "old\n");
        assert_eq!(sandbox.made("a.o"), None);
    });
}

#[test]
fn a_run_sees_what_changed_outside_since_the_last() {
    let (home, outside) = (Home::new(), Home::new());
    home.in_each_sandbox(|sandbox| {
        for text in ["first\n", "the second\n"] {
            outside.write("out/reduced.ll", text);
            assert_eq!(outside.succeed(sandbox, &["cat", "~/out/reduced.ll"]), text);
        }
    });
}

#[test]
fn a_folder_past_the_budget_is_read_whole_and_its_outputs_are_still_caught() {
    let home = Home::new();
    (0..1100).for_each(|number| home.write(&format!("project/many/{number}.d"), "old\n"));
    home.in_each_sandbox(|sandbox| {
        assert_eq!(home.succeed(sandbox, &["sh", "-c", "cat m*y/*.d | grep -c old"]), "1100\n");
        home.succeed(sandbox, &["~/bin/tool", "many/999.o"]);
        assert_eq!(home.made(sandbox, "many/999.d").as_deref(), Some("new\n"));
    });
}

#[test]
fn a_flood_of_files_is_stopped() {
    Home::new().in_each_sandbox(|sandbox| {
        let limits = Limits { memory: 16 << 20, ..Limits::default() };
        let flood = "i=0; while head -c 4000000 /dev/zero > flood$i; do i=$((i+1)); sleep 0.01; done";
        let output = sandbox.program(["sh", "-c", flood], limits).output(0, &Cancel::default()).unwrap();
        assert_eq!(output.ending, Ending::DiskLimit(16 << 20));
    });
}

#[test]
fn a_missing_program_is_an_error() {
    Home::new().in_each_sandbox(|sandbox| {
        let result = sandbox.program(["./missing"], Limits::default()).output(0, &Cancel::default());
        assert_eq!(result.unwrap_err().kind(), io::ErrorKind::NotFound);
    });
}

#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn where_the_host_allows_it_the_overlay_catches_a_path_that_nothing_names() {
    let home = Home::new();
    let mount = "mkdir u w && mount -t overlay -o userxattr,volatile,lowerdir=bin,upperdir=u,workdir=w x other";
    let probe = Home::new();
    let status = Command::new("unshare").args(["-Urm", "sh", "-c", mount]).current_dir(&probe.path).status();
    let is_allowed = status.is_ok_and(|it| it.success()) && std::env::var_os("CYCLENS_SANDBOX").is_none();
    let sandbox = Sandbox::new(home.path.join("project")).unwrap();
    home.run(&sandbox, &["sh", "-c", "for file in ../o*/*.d; do echo new > \"$file\"; done"]);
    assert_eq!(matches!(*sandbox.way(), Way::Overlay(_)), is_allowed);
    if is_allowed {
        assert_eq!(home.made(&sandbox, "~/out dir/b.d").as_deref(), Some("new\n"));
        assert_eq!(fs::read_to_string(home.path.join("out dir/b.d")).unwrap(), "old\n");
    }
}
