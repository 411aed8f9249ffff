//! The portable way: the command runs in a mirror of the file system, and its absolute paths are redirected into it.
//!
//! Most of the mirror is links, through which a write would reach the user's file. So these are copies: what the command
//! names, the files beside those that share a name with them (`a.d` for `a.o`), and as much else of its folders as a
//! budget allows, which is all of a small project.

mod tree;

use std::collections::{BTreeSet, HashSet, VecDeque};
use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use tree::Tree;

use super::mentions::{self, Mentions, is_the_users};
use super::root::{Root, is_private, resolve};

/// The budget for copies of what the command does not name.
const MOST_ENTRIES: usize = 1000;
const MOST_BYTES: u64 = 32 << 20;

#[derive(Default)]
pub struct Mirror {
    tree: Tree,
    /// The stems of the files named so far, and the folders that they were in.
    stems: HashSet<String>,
    folders: BTreeSet<PathBuf>,
    entries_spent: usize,
    bytes_spent: u64,
}

impl Mirror {
    pub fn enter(
        &mut self,
        command: &mut Command,
        directory: &Path,
        mentions: &Mentions,
        root: &Root,
    ) -> io::Result<()> {
        self.copy_what_may_change(directory, mentions, root)?;
        for (file, text) in mentions.texts.iter().filter(|(file, _)| is_the_users(file, directory) || root.holds(file))
        {
            let redirected = redirect(text, directory, root, true);
            if redirected != *text {
                self.tree.rewrite(file, &redirected, root)?;
            }
        }
        let place_of = |path: &Path| if is_private(path) { path.to_owned() } else { root.place_of(path) };
        let word =
            |word: &OsStr| word.to_str().map_or(word.to_owned(), |it| redirect(it, directory, root, false).into());
        let mut mirrored = Command::new(self.program(command.get_program(), directory, mentions, root));
        mirrored.args(command.get_args().map(word)).current_dir(place_of(directory)).env("PWD", place_of(directory));
        let temporary = root.folder("temporary")?;
        mirrored.envs(["TMPDIR", "TMP", "TEMP"].map(|name| (name, &temporary)));
        if let Some(home) = env::home_dir().filter(|home| cfg!(unix) && home.is_dir()) {
            mirrored.env("HOME", place_of(&self.tree.reach(&home, root)?));
        }
        mirrored.envs(command.get_envs().filter_map(|(name, value)| Some((name, word(value?)))));
        *command = mirrored;
        Ok(())
    }

    pub fn is_unchanged_copy(&self, place: &Path) -> bool {
        self.tree.is_unchanged_copy(place)
    }

    /// A script, or a program that a run made, is taken from the mirror. A tool stays beside its libraries.
    fn program(&self, word: &OsStr, directory: &Path, mentions: &Mentions, root: &Root) -> OsString {
        let path = directory.join(word);
        let (file, is_path) = (resolve(&path), Path::new(word).components().count() > 1);
        let place = root.place_of(&file);
        let is_script = mentions.texts.contains_key(&file) && is_the_users(&file, directory);
        let is_made = place.is_file() && root.holds(&resolve(&place)) && !self.is_unchanged_copy(&place);
        match path.parent().zip(path.file_name()) {
            // It may look at the name that it was called by.
            Some((folder, name)) if is_path && (is_script || is_made) && !is_private(folder) => {
                root.place_of(&resolve(folder)).join(name).into()
            }
            _ if is_path => path.into(),
            _ => word.to_owned(),
        }
    }

    fn copy_what_may_change(&mut self, directory: &Path, mentions: &Mentions, root: &Root) -> io::Result<()> {
        let mut folders = vec![self.tree.reach(directory, root)?];
        let stems_before = self.stems.len();
        // The name of `a.out`, which no command needs to say.
        self.stems.insert("a".to_owned());
        for path in &mentions.paths {
            let reached = self.tree.reach(path, root)?;
            self.stems.insert(stem(&reached));
            folders.extend(reached.ancestors().find(|it| it.is_dir()).map(Path::to_owned));
        }
        folders.retain(|folder| !is_private(folder) && self.folders.insert(folder.clone()));
        let searched =
            if self.stems.len() > stems_before { self.folders.iter().cloned().collect() } else { folders.clone() };
        for folder in searched {
            for link in self.tree.links_in(&folder).into_iter().filter(|link| self.stems.contains(&stem(link))) {
                self.tree.reach(&link, root)?;
            }
        }
        // Only the command's own folder is copied in depth: the others may be /tmp or the home.
        let mut pending = VecDeque::from(folders);
        while let Some(folder) = pending.pop_front() {
            for link in self.tree.links_in(&folder) {
                if self.entries_spent >= MOST_ENTRIES {
                    return Ok(());
                }
                let Ok(facts) = fs::metadata(&link) else { continue };
                let room = MOST_ENTRIES - self.entries_spent;
                if facts.is_file() && facts.len() <= (MOST_BYTES - self.bytes_spent) / 8 {
                    (self.entries_spent, self.bytes_spent) = (self.entries_spent + 1, self.bytes_spent + facts.len());
                    self.tree.reach(&link, root)?;
                } else if facts.is_dir() && link.starts_with(directory) && !link.ends_with(".git") {
                    let count = fs::read_dir(&link).map_or(room, |entries| entries.take(room).count());
                    if count < room {
                        self.entries_spent += 1 + count;
                        pending.push_back(self.tree.reach(&link, root)?);
                    }
                }
            }
        }
        Ok(())
    }
}

/// What the outputs of one job have in common: `app` for `app.o`, `app.c.d` and `libapp-1f3a.rlib`.
fn stem(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let name = name.trim_start_matches('.');
    name.strip_prefix("lib").unwrap_or(name).split(['.', '-']).next().unwrap_or_default().to_owned()
}

/// The text with the root of each absolute path of the user's replaced by its place. In a file, a space needs quotes.
fn redirect(text: &str, directory: &Path, root: &Root, is_file: bool) -> String {
    let (mut redirected, mut done) = (String::new(), 0);
    for start in mentions::redirected_starts(text, directory) {
        if start < done {
            continue;
        }
        let drive = match Path::new(&text[start..]).components().next() {
            Some(Component::Prefix(prefix)) => &text[start..start + prefix.as_os_str().len()],
            _ => "",
        };
        let place = root.place_of(Path::new(drive)).display().to_string();
        let line = text[..start].rsplit('\n').next().unwrap_or_default();
        let is_quoted = ['"', '\''].iter().any(|&quote| line.matches(quote).count() % 2 == 1);
        let quote = if is_file && place.contains(' ') && !is_quoted { "\"" } else { "" };
        // A response file may be read by rules in which a backslash escapes.
        let has_slashes = cfg!(windows) && !text[start + drive.len()..].starts_with('\\');
        redirected.extend([
            &text[done..start],
            quote,
            &if has_slashes { place.replace('\\', "/") } else { place },
            quote,
        ]);
        done = start + drive.len();
    }
    redirected + &text[done..]
}
