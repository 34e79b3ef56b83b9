//! Two tasks at once, where a pool of threads would take longer to start than they do.

use std::thread;

/// Runs one after the other if no thread can be had.
pub fn both<A, B: Send>(here: impl FnOnce() -> A, there: impl Fn() -> B + Sync) -> (A, B) {
    thread::scope(|scope| {
        let helper = thread::Builder::new().spawn_scoped(scope, &there);
        (here(), helper.map_or_else(|_| there(), outcome))
    })
}

/// Waits for a thread, and passes its panic on.
pub fn outcome<T>(thread: thread::ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
