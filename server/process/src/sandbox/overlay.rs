//! Linux: each run gets a mount namespace in which everything is read-only, but for the trees that it may write to.
//! Those lie under an overlayfs, whose upper layer is their place in the sandbox. The command is not changed at all.
//!
//! The mounts are made anew for each run, since an overlay does not see what changes below it.

use std::collections::BTreeSet;
use std::ffi::{CStr, CString, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::ptr::null;
use std::{env, fs, io};

use libc::{c_long, c_uint, c_ulong};

use super::mentions::Mentions;
use super::root::{Root, is_private, resolve};

#[derive(Default)]
pub struct Overlay {
    mount_points: Vec<PathBuf>,
    /// The trees under an overlay. They stay, so that a run sees what earlier ones wrote.
    trees: BTreeSet<PathBuf>,
    /// The folders that have their place in an upper layer.
    covered: BTreeSet<PathBuf>,
    /// How many of the trees were seen to mount.
    proven: Option<usize>,
    runs: u64,
}

impl Overlay {
    /// Gives the run's work folder. On an error, the command is as it was.
    pub fn enter(
        &mut self,
        command: &mut Command,
        directory: &Path,
        mentions: &Mentions,
        root: &Root,
    ) -> io::Result<PathBuf> {
        if self.mount_points.is_empty() {
            self.mount_points = mount_points()?;
            for folder in [env::temp_dir(), "/tmp".into()] {
                self.cover(&resolve(&folder), root)?;
            }
            // Wrappers such as ccache write in the home. If it has mounts in it, its cache will do.
            let home = env::home_dir().map(|home| resolve(&home)).filter(|home| home.is_dir());
            _ = home.map(|home| self.cover(&home, root).or_else(|_| self.cover(&home.join(".cache"), root)));
        }
        let named = mentions.paths.iter().filter(|path| path.parent() != Some(directory) || path.exists());
        for path in named.map(|path| resolve(path)).chain([directory.to_owned()]).filter(|path| !is_private(path)) {
            if !path.is_dir() && is_foreign(&path) || path == directory && is_foreign(directory) {
                return Err(io::Error::other("an overlay cannot copy what belongs to another user or group"));
            }
            self.cover(&path, root)?;
        }
        if self.proven != Some(self.trees.len()) {
            let (view, work) = self.view(directory, root)?;
            let result = view.try_out();
            root.remove_later(work);
            self.proven = result.map(|()| Some(self.trees.len()))?;
        }
        let (view, work) = self.view(directory, root)?;
        // SAFETY: `View::enter` neither allocates nor locks.
        unsafe { command.current_dir("/").env("PWD", directory).pre_exec(move || view.enter()) };
        Ok(work)
    }

    /// Puts the nearest folder at or above a path under an overlay.
    fn cover(&mut self, path: &Path, root: &Root) -> io::Result<()> {
        let Some(folder) = path.ancestors().find(|it| self.covered.contains(*it) || it.is_dir()) else { return Ok(()) };
        if self.covered.contains(folder) || ["/dev/null", "/proc", "/sys"].iter().any(|it| path.starts_with(it)) {
            return Ok(());
        }
        // An overlay would hide the mounts below it, so the kernel refuses one.
        let is_whole = |tree: &&Path| !self.mount_points.iter().any(|point| point != tree && point.starts_with(tree));
        let tree = folder.ancestors().take_while(is_whole).last();
        let tree = tree.ok_or_else(|| io::Error::other("the folder has mounts in it"))?;
        // We make the folders on the way ourselves, as the overlay could not copy those of other users.
        fs::create_dir_all(root.place_of(folder))?;
        self.trees.insert(tree.to_owned());
        self.covered.insert(folder.to_owned());
        Ok(())
    }

    fn view(&mut self, directory: &Path, root: &Root) -> io::Result<(View, PathBuf)> {
        self.runs += 1;
        let work = root.folder(&format!("work-{}", self.runs))?;
        let mut overlays = Vec::new();
        for (index, tree) in self.trees.iter().enumerate() {
            let own_work = work.join(index.to_string());
            fs::create_dir(&own_work)?;
            // Relative to the root, which an earlier overlay may hide. Without `volatile`, each end would sync the disk.
            let relative = |path: &Path| escaped(path.strip_prefix(root.path()).unwrap_or(path));
            let (upper, own_work) = (relative(&root.place_of(tree)), relative(&own_work));
            let options: [&[u8]; 6] =
                [b"userxattr,volatile,lowerdir=", &escaped(tree), b",upperdir=", &upper, b",workdir=", &own_work];
            overlays.push((c_path(tree)?, CString::new(options.concat())?));
        }
        // SAFETY: plain queries.
        let (user, group) = unsafe { (libc::geteuid(), libc::getegid()) };
        let [user_map, group_map] = [user, group].map(|id| format!("{id} {id} 1"));
        Ok((View { user_map, group_map, root: c_path(root.path())?, overlays, directory: c_path(directory)? }, work))
    }
}

/// All that a child needs to set its mounts up between `fork` and `exec`, where it cannot allocate.
struct View {
    user_map: String,
    group_map: String,
    root: CString,
    /// Each tree, with the options of its mount.
    overlays: Vec<(CString, CString)>,
    directory: CString,
}

impl View {
    fn enter(&self) -> io::Result<()> {
        // SAFETY: plain system calls on strings that outlive them.
        unsafe {
            // Root needs no user namespace, in which it would lose its rights to the files of others.
            if libc::unshare(libc::CLONE_NEWNS) != 0 {
                checked(libc::unshare(libc::CLONE_NEWUSER | libc::CLONE_NEWNS))?;
                write(c"/proc/self/setgroups", "deny")?;
                write(c"/proc/self/uid_map", &self.user_map)?;
                write(c"/proc/self/gid_map", &self.group_map)?;
            }
            // Nothing below may reach the machine's own mounts.
            mount(c"none", c"/", libc::MS_REC | libc::MS_PRIVATE, None)?;
            mount(&self.root, &self.root, libc::MS_BIND, None)?;
            set_read_only(c"/", true, libc::AT_RECURSIVE as c_uint)?;
            set_read_only(&self.root, false, 0)?;
            // Python's and others' semaphores lie in /dev/shm.
            [c"/proc", c"/dev/shm"].iter().for_each(|path| _ = set_read_only(path, false, 0));
            checked(libc::chdir(self.root.as_ptr()))?;
            for (tree, options) in &self.overlays {
                mount(c"overlay", tree, 0, Some(options))?;
            }
            mount(c".", &self.root, libc::MS_BIND, None)?;
            checked(libc::chdir(self.directory.as_ptr()))
        }
    }

    /// Enters it in a child that does nothing else.
    fn try_out(self) -> io::Result<()> {
        let mut command = Command::new("/");
        // SAFETY: the closure neither allocates nor locks.
        unsafe { command.pre_exec(move || self.enter().map(|()| libc::_exit(0))) };
        command.status()?.success().then_some(()).ok_or_else(|| io::Error::other("the mounts are forbidden"))
    }
}

fn checked(result: impl Into<c_long>) -> io::Result<()> {
    if result.into() < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

fn mount(source: &CStr, target: &CStr, flags: c_ulong, options: Option<&CStr>) -> io::Result<()> {
    let (kind, options) = options.map_or((null(), null()), |options| (source.as_ptr(), options.as_ptr()));
    // SAFETY: a plain system call on strings that outlive it.
    checked(unsafe { libc::mount(source.as_ptr(), target.as_ptr(), kind, flags, options.cast()) })
}

fn set_read_only(target: &CStr, is_read_only: bool, flags: c_uint) -> io::Result<()> {
    // A `mount_attr`: what to set and what to clear, where 1 is MOUNT_ATTR_RDONLY.
    let change: [u64; 4] = [is_read_only.into(), (!is_read_only).into(), 0, 0];
    // SAFETY: a plain system call on values that outlive it.
    checked(unsafe {
        libc::syscall(
            libc::SYS_mount_setattr,
            libc::AT_FDCWD,
            target.as_ptr(),
            flags,
            change.as_ptr(),
            size_of_val(&change),
        )
    })
}

fn write(path: &CStr, text: &str) -> io::Result<()> {
    // SAFETY: plain system calls on values that outlive them.
    unsafe {
        let file = libc::open(path.as_ptr(), libc::O_WRONLY | libc::O_CLOEXEC);
        let result = checked(libc::write(file, text.as_ptr().cast(), text.len()) as c_long);
        libc::close(file);
        result
    }
}

fn c_path(path: &Path) -> io::Result<CString> {
    Ok(CString::new(path.as_os_str().as_bytes())?)
}

fn escaped(path: &Path) -> Vec<u8> {
    let bytes = path.as_os_str().as_bytes().iter();
    bytes.flat_map(|&byte| b",:\\".contains(&byte).then_some(b'\\').into_iter().chain([byte])).collect()
}

/// Whether we may write to it, though a user namespace would not know its owner or its group.
fn is_foreign(path: &Path) -> bool {
    // SAFETY: plain queries.
    unsafe {
        let ours = (libc::geteuid(), libc::getegid());
        ours.0 != 0
            && path.metadata().is_ok_and(|it| (it.is_file() || it.is_dir()) && (it.uid(), it.gid()) != ours)
            && c_path(path).is_ok_and(|path| libc::access(path.as_ptr(), libc::W_OK) == 0)
    }
}

fn mount_points() -> io::Result<Vec<PathBuf>> {
    // A space and the like are written as `\040`.
    let unescaped = |field: &[u8]| {
        let mut parts = field.split(|&byte| byte == b'\\');
        let mut bytes = parts.next().unwrap_or_default().to_vec();
        for (digits, rest) in parts.filter_map(|part| part.split_at_checked(3)) {
            bytes.push(digits.iter().fold(0, |byte, digit| byte << 3 | digit & 7));
            bytes.extend(rest);
        }
        PathBuf::from(OsString::from_vec(bytes))
    };
    let table = fs::read("/proc/self/mountinfo")?;
    Ok(table
        .split(|&byte| byte == b'\n')
        .filter_map(|line| line.split(|&byte| byte == b' ').nth(4))
        .map(unescaped)
        .collect())
}
