//! Hands out jobs that may begin in any order, and must end in order within their line.
//!
//! A thread whose job is ready too early leaves it to the thread that ends the job before it, and
//! takes another. So a long job holds up no core, and one thread a core is enough.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Condvar, Mutex, PoisonError};

use crate::base::locked;

/// Each holds a session's turns in memory.
const MAX_LEFT: usize = 12;

pub struct Queue<T> {
    /// For each job, the one before it in its line.
    before: Vec<Option<usize>>,
    state: Mutex<State<T>>,
    changed: Condvar,
}

struct State<T> {
    begun: usize,
    ended: Vec<bool>,
    /// Ready jobs, by the job that each waits for.
    left: HashMap<usize, (usize, T)>,
    stopped: bool,
}

/// Stops the queue unless it is forgotten, so that nobody waits for a job that will never end.
struct Stopper<'q, T>(&'q Queue<T>);

impl<T> Drop for Stopper<'_, T> {
    fn drop(&mut self) {
        locked(&self.0.state).stopped = true;
        self.0.changed.notify_all();
    }
}

impl<T> Queue<T> {
    /// Takes the line of each job.
    pub fn new(lines: impl Iterator<Item = impl Hash + Eq>) -> Self {
        let mut last = HashMap::new();
        let before: Vec<_> = lines.enumerate().map(|(job, line)| last.insert(line, job)).collect();
        let ended = vec![false; before.len()];
        let state = Mutex::new(State { begun: 0, ended, left: HashMap::new(), stopped: false });
        Self { before, state, changed: Condvar::new() }
    }

    /// Does jobs until none is left, or one has failed on any thread.
    pub fn work<E>(
        &self,
        begin: impl Fn(usize) -> T,
        end: impl Fn(usize, T) -> Result<(), E>,
    ) -> Result<(), E> {
        let stopper = Stopper(self);
        while let Some(job) = self.take() {
            let mut due = self.keep_or_leave(job, begin(job));
            while let Some((job, ready)) = due {
                end(job, ready)?;
                due = self.successor_of_ended(job);
            }
        }
        std::mem::forget(stopper);
        Ok(())
    }

    fn take(&self) -> Option<usize> {
        let is_full = |state: &mut State<T>| state.left.len() >= MAX_LEFT && !state.stopped;
        let state = self.changed.wait_while(locked(&self.state), is_full);
        let mut state = state.unwrap_or_else(PoisonError::into_inner);
        let job = Some(state.begun).filter(|job| *job < self.before.len() && !state.stopped)?;
        state.begun += 1;
        Some(job)
    }

    fn keep_or_leave(&self, job: usize, ready: T) -> Option<(usize, T)> {
        let mut state = locked(&self.state);
        match self.before[job].filter(|earlier| !state.ended[*earlier]) {
            Some(earlier) => {
                state.left.insert(earlier, (job, ready));
                None
            }
            None => Some((job, ready)),
        }
    }

    fn successor_of_ended(&self, job: usize) -> Option<(usize, T)> {
        let mut state = locked(&self.state);
        state.ended[job] = true;
        state.left.remove(&job).inspect(|_| self.changed.notify_all())
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

    use super::*;
    use crate::base::parallel::on_threads;

    /// Job 0 is not ready until the other thread has run out of room to leave jobs in.
    fn with_a_slow_first_job(end: impl Fn(usize) -> Result<(), ()> + Sync) -> (usize, usize) {
        let (queue, begun) = (Queue::new((0..100).map(|job| job % 2)), AtomicUsize::new(0));
        let begin = |job| {
            while job == 0 && locked(&queue.state).left.len() < MAX_LEFT {
                std::thread::yield_now();
            }
            assert!(locked(&queue.state).left.len() <= MAX_LEFT + 1);
            begun.fetch_add(1, SeqCst);
        };
        let outcomes = on_threads(2, || queue.work(begin, |job, ()| end(job)));
        (begun.load(SeqCst), outcomes.iter().filter(|outcome| outcome.is_err()).count())
    }

    #[test]
    fn a_slow_job_holds_up_only_its_line_and_each_line_ends_in_order() {
        let ended = Mutex::new(Vec::new());
        let end = |job| {
            locked(&ended).push(job);
            Ok(())
        };
        assert_eq!(with_a_slow_first_job(end), (100, 0));
        let ended = ended.into_inner().unwrap();
        assert_eq!(ended[..MAX_LEFT], (1..2 * MAX_LEFT).step_by(2).collect::<Vec<_>>());
        for line in 0..2 {
            assert!(ended.iter().copied().filter(|job| job % 2 == line).eq((line..100).step_by(2)));
        }
    }

    #[test]
    fn a_job_that_fails_frees_the_thread_that_waits() {
        let fail_first = |job| if job == 0 { Err(()) } else { Ok(()) };
        assert_eq!(with_a_slow_first_job(fail_first), (2 * MAX_LEFT + 1, 1));
    }
}
