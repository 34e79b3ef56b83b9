//! Threads for work that may wait, which would hold up rayon's pool. The caller's own thread always
//! takes part, so the work gets done even where the system grants no other.

use std::panic::resume_unwind;
use std::sync::Mutex;
use std::thread;

use super::locked;

/// Runs `work` on this thread, and on more up to `count` as far as the system grants them.
pub fn on_threads<R: Send>(count: usize, work: impl Fn() -> R + Sync) -> Vec<R> {
    thread::scope(|scope| {
        let spawn = |_| thread::Builder::new().spawn_scoped(scope, &work).ok();
        let helpers: Vec<_> = (1..count).map_while(spawn).collect();
        let own = work();
        std::iter::once(own).chain(helpers.into_iter().map(join)).collect()
    })
}

/// Runs `work` on this thread and, if the system grants another, `help` on that.
pub fn beside<W, H: Send>(
    work: impl FnOnce() -> W,
    help: impl FnOnce() -> H + Send,
) -> (W, Option<H>) {
    thread::scope(|scope| {
        let helper = thread::Builder::new().spawn_scoped(scope, help).ok();
        (work(), helper.map(join))
    })
}

fn join<R>(helper: thread::ScopedJoinHandle<R>) -> R {
    helper.join().unwrap_or_else(|panic| resume_unwind(panic))
}

/// Maps the items, in order, with up to `at_once` of them under way.
pub fn map<T: Send, R: Send>(
    items: Vec<T>,
    at_once: usize,
    task: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let count = at_once.min(items.len());
    let queue = Mutex::new(items.into_iter().enumerate());
    let work = || {
        let taken = std::iter::from_fn(|| locked(&queue).next());
        taken.map(|(place, item)| (place, task(item))).collect::<Vec<_>>()
    };
    let mut results: Vec<_> = on_threads(count, work).into_iter().flatten().collect();
    results.sort_by_key(|(place, _)| *place);
    results.into_iter().map(|(_, result)| result).collect()
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    #[test]
    fn items_are_under_way_together_and_come_back_in_order() {
        let four_at_once = Barrier::new(4);
        let doubled = super::map((0..12).collect(), 4, |number: u32| {
            four_at_once.wait();
            number * 2
        });
        assert_eq!(doubled, (0..24).step_by(2).collect::<Vec<_>>());
    }
}
