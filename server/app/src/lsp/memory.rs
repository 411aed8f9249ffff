//! Gives a closed document's memory back to the system, which glibc's allocator does not do unasked.

/// Left alone, glibc raises both thresholds to the largest block that was ever freed: a whole document.
pub fn configure() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: these calls only tune the allocator, under its own lock.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 4 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 8 << 20);
    }
}

pub fn release() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it touches only free blocks, under the allocator's own locks.
    unsafe {
        libc::malloc_trim(0);
    }
}
