//! Settings for the system's allocator.

/// Has very large blocks given back to the system once they are freed. Call it before any thread
/// starts. By default glibc comes to keep blocks of up to 32 MiB, so that memory grows with the
/// number of very long lines that a run meets.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code, reason = "the standard library has no mallopt")]
pub fn give_back_large_blocks() {
    use std::ffi::c_int;

    const M_TRIM_THRESHOLD: c_int = -1;
    const M_MMAP_THRESHOLD: c_int = -3;
    unsafe extern "C" {
        safe fn mallopt(setting: c_int, value: c_int) -> c_int;
    }
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
    // The call above also freezes this one, at a size that would shrink the heap after every log.
    mallopt(M_TRIM_THRESHOLD, 4 << 20);
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn give_back_large_blocks() {}
