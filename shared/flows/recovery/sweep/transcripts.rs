//! Reads the candidates on all cores, and writes the orphans' logs.
//!
//! A thread takes one session from its transcript to its log. It has the pool do the reading, so
//! that only one line a core is in memory. Logs of one store and day are written in order, so that
//! their numbers follow the clock and a fork finds its parent's log.

use std::collections::HashMap;
use std::panic::resume_unwind;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock};

use chrono::Local;

use super::ledger::{Entry, Verdict};
use super::survey::Candidate;
use super::{Recovered, Source, Sweep};
use crate::base::{hash, locked};
use crate::flows::recovery::{Past, Rebuilt, State};
use crate::transcript::Found;
use crate::{Error, Result};

/// Threads beyond one a core: these wait for the disk or for their turn.
const WAITING_THREADS: usize = 10;

struct Job {
    candidate: Candidate,
    /// The job that must be done before this one writes.
    after: Option<usize>,
    done: OnceLock<()>,
}

/// Lets the next job go on, however this one ends.
struct Underway<'j>(&'j Job);

impl Drop for Underway<'_> {
    fn drop(&mut self) {
        self.0.done.get_or_init(|| ());
    }
}

struct Crew<'s, 'a> {
    sweep: Mutex<&'s mut Sweep<'a>>,
    jobs: Vec<Job>,
    next: AtomicUsize,
}

impl<'a> Sweep<'a> {
    pub(super) fn recover_transcripts(&mut self, candidates: Vec<Candidate>) -> Result<()> {
        if candidates.is_empty() {
            return Ok(());
        }
        let count = (rayon::current_num_threads() + WAITING_THREADS).min(candidates.len());
        let (shelves, jobs) = (self.shelves, self.line_up(candidates));
        let crew = Crew { jobs, sweep: Mutex::new(self), next: AtomicUsize::new(0) };
        let outcome = std::thread::scope(|scope| {
            let spawn = |_| std::thread::Builder::new().spawn_scoped(scope, || crew.work()).ok();
            let helpers: Vec<_> = (1..count).map_while(spawn).collect();
            let own = crew.work();
            let outcomes = helpers.into_iter().map(|helper| helper.join());
            outcomes.fold(own, |all, one| all.and(one.unwrap_or_else(|panic| resume_unwind(panic))))
        });
        shelves.note_recent();
        outcome?;
        let tokens = crew.jobs.iter().map(|job| hash::token(&job.candidate.found.session_id));
        let places: HashMap<_, _> = tokens.zip(0..).collect();
        self.report.recovered.sort_by_key(|session| places.get(&session.token));
        self.report.errors.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(())
    }

    /// Under `--max` all stand in one line, since the oldest get the room. With scope folders, any
    /// two projects may share a store.
    fn line_up(&self, candidates: Vec<Candidate>) -> Vec<Job> {
        let mut last_in_line = HashMap::new();
        let job = |(place, candidate): (usize, Candidate)| {
            let shelf = self.shelves.at(&candidate.folder).ok();
            let store = shelf
                .filter(|_| self.config.recover.scope_folders.is_empty())
                .map(|shelf| shelf.space.store.root.clone());
            let day = candidate.began.with_timezone(&Local).date_naive();
            let line = self.options.max.is_none().then_some((store, day));
            Job { candidate, after: last_in_line.insert(line, place), done: OnceLock::new() }
        };
        candidates.into_iter().enumerate().map(job).collect()
    }

    /// Settles a session that needs no log, and gives back one whose log is to be written.
    fn sort_out(&mut self, found: &Found, past: Result<Past<'a>>) -> Result<Option<Past<'a>>> {
        if self.room() == 0 {
            self.report.skipped.over_max += 1;
            return Ok(None);
        }
        let entry = self.ledger.reopen(found);
        let past = match past {
            Ok(past) => past,
            Err(error) => return self.note_failure(found, &error).map(|()| None),
        };
        let skipped = &mut self.report.skipped;
        let (count, verdict) = match past.state {
            State::Forgotten | State::Excluded => (&mut skipped.excluded, Verdict::SkippedSaved),
            State::Trivial => (&mut skipped.trivial, Verdict::SkippedTrivial),
            State::Saved if !entry.is_half_done() => (&mut skipped.saved, Verdict::SkippedSaved),
            _ if self.options.dry_run => {
                self.report.recovered.push(recovered(&past));
                return Ok(None);
            }
            _ => {
                self.record(Entry { pending: true, log: None, ..entry })?;
                return Ok(Some(past));
            }
        };
        *count += 1;
        self.settle(entry, verdict).map(|()| None)
    }

    fn note_log(&mut self, found: &Found, past: &Past, rebuilt: Option<Rebuilt>) -> Result<()> {
        let entry = self.ledger.reopen(found);
        let Some(Rebuilt { log, unverified, warnings, written, .. }) = rebuilt else {
            self.report.skipped.saved += 1;
            return self.settle(entry, Verdict::SkippedSaved);
        };
        let entry = Entry { pending: self.must_push(&log), log: Some(log.clone()), ..entry };
        self.settle(entry, Verdict::Recovered)?;
        self.report.warnings.extend(warnings);
        if written {
            self.report.recovered.push(Recovered { log: Some(log), unverified, ..recovered(past) });
        } else {
            self.report.skipped.saved += 1;
        }
        Ok(())
    }

    /// A log that waits for its push holds the verdict back.
    fn settle(&mut self, entry: Entry, verdict: Verdict) -> Result<()> {
        let pending = entry.pending && entry.log.is_some();
        self.record(Entry {
            verdict: Some(verdict).filter(|_| !pending),
            pending,
            attempts: 0,
            ..entry
        })
    }

    fn note_failure(&mut self, found: &Found, error: &Error) -> Result<()> {
        // The client deleted or moved it since the listing.
        if error.is_not_found() && !found.path.exists() {
            return Ok(());
        }
        self.report.fail(&found.path, error);
        let entry = self.ledger.reopen(found);
        self.record(Entry {
            verdict: Some(Verdict::Error),
            attempts: entry.attempts + 1,
            error: Some(error.to_string()),
            ..entry
        })
    }
}

impl<'s, 'a> Crew<'s, 'a> {
    fn sweep(&self) -> MutexGuard<'_, &'s mut Sweep<'a>> {
        locked(&self.sweep)
    }

    /// Does jobs until none is left. Only a ledger that cannot be written is an error.
    fn work(&self) -> Result<()> {
        loop {
            let place = self.next.fetch_add(1, Ordering::Relaxed);
            let Some(job) = self.jobs.get(place) else { return Ok(()) };
            let _underway = Underway(job);
            let mut sweep = self.sweep();
            (sweep.progress)("Transcripts", place, self.jobs.len());
            if sweep.room() == 0 {
                sweep.report.skipped.over_max += 1;
                continue;
            }
            let shelves = sweep.shelves;
            drop(sweep);
            let Candidate { found, folder, .. } = &job.candidate;
            let past =
                rayon::scope(|_| Past::read(shelves, &found.path, Some(&found.session_id), folder));
            job.after.into_iter().for_each(|earlier| *self.jobs[earlier].done.wait());
            self.write(found, past)?;
        }
    }

    fn write(&self, found: &Found, past: Result<Past<'a>>) -> Result<()> {
        let Some(past) = self.sweep().sort_out(found, past)? else { return Ok(()) };
        match past.rebuild_unnoted(None) {
            Ok(rebuilt) => self.sweep().note_log(found, &past, rebuilt),
            Err(error) => self.sweep().note_failure(found, &error),
        }
    }
}

fn recovered(past: &Past) -> Recovered {
    let (title, token) = (past.whole.standing.title.clone(), hash::token(&past.session_id));
    Recovered { log: None, title, token, source: Source::Transcript, unverified: true }
}
