//! Reads the candidates on all cores, and writes the orphans' logs.
//!
//! One thread a core reads and writes, so that only one line a core is in memory, while one more
//! waits for the disk. Logs of one store and day are written in order, so that their numbers follow
//! the clock and a fork finds its parent's log.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::mpsc::{self, Sender};
use std::sync::{Mutex, MutexGuard};

use chrono::Local;

use super::Sweep;
use super::batch::Batch;
use super::queue::Queue;
use super::survey::Candidate;
use crate::Result;
use crate::base::{hash, locked, parallel};
use crate::features::backfill::{PastSession, ProjectCache};
use crate::transcript::Found;

struct Crew<'s, 'a> {
    sweep: Mutex<&'s mut Sweep<'a>>,
    projects: &'a ProjectCache<'a>,
    candidates: &'s [Candidate],
    /// A candidate that there is no room for goes through it unread.
    queue: Queue<Option<Result<PastSession<'a>>>>,
    batch: Batch<'s, 'a>,
}

impl Sweep<'_> {
    pub(super) fn recover_transcripts(&mut self, candidates: &[Candidate]) -> Result<()> {
        if candidates.is_empty() {
            return Ok(());
        }
        let queue = Queue::new(candidates.iter().map(|candidate| self.line_of(candidate)));
        let (projects, batch) = (self.projects, Batch::new());
        let outcome = Crew { sweep: Mutex::new(self), projects, candidates, queue, batch }.run();
        projects.note_recent();
        outcome?;
        let tokens = candidates.iter().map(|candidate| hash::token(&candidate.found.session_id));
        let places: HashMap<_, _> = tokens.zip(0..).collect();
        self.report.recovered.sort_by_key(|session| places.get(&session.token));
        self.report.errors.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(())
    }

    /// Under `--max` all stand in one line, since the oldest get the room. With scope folders, any
    /// two projects may share a store.
    fn line_of(&self, candidate: &Candidate) -> impl Hash + Eq + use<> {
        let shelf = self.projects.at(&candidate.folder).ok();
        let store = shelf
            .filter(|_| self.config.recover.scope_folders.is_empty())
            .map(|shelf| shelf.space.store.root.clone());
        let day = candidate.began.with_timezone(&Local).date_naive();
        self.options.max.is_none().then_some((store, day))
    }
}

impl<'s, 'a> Crew<'s, 'a> {
    fn sweep(&self) -> MutexGuard<'_, &'s mut Sweep<'a>> {
        locked(&self.sweep)
    }

    /// Only a ledger that cannot be written is an error.
    fn run(&self) -> Result<()> {
        let (bell, rings) = mpsc::channel();
        let workers = rayon::current_num_threads().min(self.candidates.len());
        let (worked, published) = parallel::beside(
            move || parallel::on_threads(workers, || self.work(&bell)),
            || rings.into_iter().try_for_each(|()| self.publish(self.batch.full)),
        );
        let worked: Result<()> = worked.into_iter().chain(published).collect();
        worked.and(self.publish_all())
    }

    /// Rings when the batch is full.
    fn work(&self, bell: &Sender<()>) -> Result<()> {
        let begin = |place| self.has_room_for(place).then(|| self.read(&self.candidates[place]));
        self.queue.work(begin, |place, past| {
            past.map_or(Ok(()), |past| self.write(&self.candidates[place], past))?;
            if self.batch.has(self.batch.full) {
                let _ = bell.send(());
            }
            // Only when the disk cannot keep up.
            self.publish(self.batch.full + self.batch.full / 4)
        })
    }

    fn has_room_for(&self, place: usize) -> bool {
        let mut sweep = self.sweep();
        (sweep.progress)("Transcripts", place, self.candidates.len());
        let has_room = sweep.room() > 0;
        sweep.report.skipped.over_max += usize::from(!has_room);
        has_room
    }

    fn read(&self, Candidate { found, folder, .. }: &Candidate) -> Result<PastSession<'a>> {
        PastSession::read(self.projects, &found.path, Some(&found.session_id), folder)
    }

    fn write(&self, candidate: &'s Candidate, past: Result<PastSession<'a>>) -> Result<()> {
        let found = &candidate.found;
        let Some(past) = self.sweep().sort_out(found, past)? else { return Ok(()) };
        if self.batch.has_relative_of(&past) {
            self.publish_all()?;
        }
        match past.stage() {
            Ok(Some(log)) => {
                self.batch.add(candidate, past, log);
                Ok(())
            }
            Ok(None) => self.write_at_once(found, &past),
            Err(error) => self.sweep().note_failure(found, &error),
        }
    }

    fn write_at_once(&self, found: &Found, past: &PastSession) -> Result<()> {
        match past.rebuild_unnoted(None) {
            Ok(rebuilt) => self.sweep().note_log(found, past, rebuilt),
            Err(error) => self.sweep().note_failure(found, &error),
        }
    }

    /// Publishes the batch, if it has at least so many logs.
    fn publish(&self, least: usize) -> Result<()> {
        self.batch.publish(least, |(candidate, past, outcome)| match outcome {
            Ok(None) => self.start_over(candidate),
            Ok(rebuilt) => self.sweep().note_log(&candidate.found, &past, rebuilt),
            Err(error) => self.sweep().note_failure(&candidate.found, &error),
        })
    }

    /// Also waits for the logs that another thread is publishing.
    fn publish_all(&self) -> Result<()> {
        self.publish(0)
    }

    /// For a session that another process touched while its log waited in the batch.
    fn start_over(&self, candidate: &Candidate) -> Result<()> {
        let past = self.read(candidate);
        let Some(past) = self.sweep().sort_out(&candidate.found, past)? else { return Ok(()) };
        self.write_at_once(&candidate.found, &past)
    }
}
