//! Hints to Linux and glibc on our own large blocks of memory. They do nothing elsewhere.

/// Left alone, glibc raises both thresholds to the largest block that was ever freed: a whole document. And it grows
/// a thread's heap a page at a time, each time with a system call that stops the other threads.
pub fn configure() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: these calls only tune the allocator, under its own lock.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 4 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 8 << 20);
        libc::mallopt(libc::M_TOP_PAD, 2 << 20);
    }
}

/// Gives freed memory back to the system, which glibc does not do unasked.
pub fn release() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it touches only free blocks, under the allocator's own locks.
    unsafe {
        libc::malloc_trim(0);
    }
}

/// As the last field of a large value, it releases that value's memory, on whichever thread drops it.
pub struct ReleaseOnDrop;

impl Drop for ReleaseOnDrop {
    fn drop(&mut self) {
        release();
    }
}
