//! Keeps the C library from handing back to the system the memory that a CPU driver needs in every frame.

/// Lavapipe allocates and frees its vertex buffers in each draw. If they happen to lie at the top of the heap, glibc
/// trims it after each, and the next draw faults every page in again. That makes a pass of meshes a third slower.
///
/// These are the thresholds at which glibc itself ends, once a program has freed a block of 32 MiB; see mallopt(3).
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub(super) fn keep_freed_memory() {
    const MMAP_THRESHOLD_BYTES: libc::c_int = 32 << 20;
    const TRIM_THRESHOLD_BYTES: libc::c_int = 2 * MMAP_THRESHOLD_BYTES;
    // SAFETY: `mallopt` takes no pointer, and holds the allocator's lock while it sets a value.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, MMAP_THRESHOLD_BYTES);
        libc::mallopt(libc::M_TRIM_THRESHOLD, TRIM_THRESHOLD_BYTES);
    }
}

/// Other C libraries have no such setting.
#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub(super) fn keep_freed_memory() {}
