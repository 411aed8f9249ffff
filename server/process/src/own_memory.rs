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

/// For a buffer that is about to be filled. Page faults are otherwise most of the time that reading a file takes.
pub fn prefer_huge_pages<Byte>(_buffer: &mut [Byte]) {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        const HUGE_PAGE: usize = 2 << 20;
        if let Some(aligned) = _buffer.get_mut(_buffer.as_ptr().align_offset(HUGE_PAGE)..) {
            // SAFETY: the range lies within the buffer, and this advice changes none of its bytes.
            unsafe { libc::madvise(aligned.as_mut_ptr().cast(), size_of_val(aligned), libc::MADV_HUGEPAGE) };
        }
    }
}
