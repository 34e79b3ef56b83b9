//! The fold: turns a session's checkpoints into its log, and deletes what the log provably holds.
//!
//! Invariant: nothing is published before it has been read back and checked, and nothing is
//! deleted before it is published. After a kill at any point, running it again finishes the job.

mod compose;
mod inventory;
mod publish;
mod target;

use std::path::PathBuf;

use serde::Serialize;

pub use compose::can_extend;
pub(crate) use inventory::{Inventory, obstacle};

use crate::base::files;
use crate::log::Document;
use crate::log::session_log::{Consumed, Status};
use crate::session::Workspace;
use crate::store::proof::{self, Proof, Swept};
use crate::store::state::process::Process;
use crate::store::state::recent::{Recent, RecentLog};
use crate::store::{CheckpointFile, Lock, LogIndex};
use crate::{Error, Result};
use compose::Target;
use publish::Published;

/// How a session is being closed.
#[derive(Debug, Clone)]
pub struct Closing {
    pub status: Status,
    /// Pause snapshots to fold in before the checkpoints, in order.
    pub snapshots: Vec<PathBuf>,
    /// The slug of the thread that the log closes.
    pub thread: Option<String>,
    /// For a log that is not a session's.
    pub title: Option<String>,
    /// The scope that a backfill files the log under.
    pub scope: Option<String>,
    /// A new log is to carry the banner of one rebuilt from a transcript alone.
    pub unverified: bool,
    /// Fail, and leave all for the next run, if a file might be readable then.
    pub can_wait: bool,
}

impl Closing {
    pub fn new(status: Status) -> Self {
        Self {
            status,
            snapshots: Vec::new(),
            thread: None,
            title: None,
            scope: None,
            unverified: false,
            can_wait: false,
        }
    }
}

/// Why a file is still on disk, the gravest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    DeleteFailed,
    ConcurrentDuringRecovery,
    LogRemoved,
    Unread,
    AlreadyRecovered,
    AgeUnknown,
    Active,
}

#[derive(Debug, Default)]
pub struct Folded {
    /// The log that holds the session now, if any does.
    pub log: Option<PathBuf>,
    /// That log's content, if this fold wrote it.
    pub published: Option<Document>,
    /// The files that this fold put into it.
    pub consumed: Vec<PathBuf>,
    /// How many files were in a log already, and only had to be deleted.
    pub swept: usize,
    pub left: Vec<(PathBuf, Reason)>,
    /// What the user should know of: unreadable files, failed deletes, malformed lists.
    pub warnings: Vec<String>,
}

impl Folded {
    /// Whether nothing was published because a file changed under the fold.
    pub fn was_overtaken(&self) -> bool {
        self.published.is_none()
            && self.left.iter().any(|(_, reason)| *reason == Reason::ConcurrentDuringRecovery)
    }
}

pub struct Fold<'a> {
    pub space: &'a Workspace<'a>,
    pub lock: &'a Lock,
    pub token: &'a str,
    pub closing: Closing,
    pub closed_by: Option<Process>,
}

/// A checkpoint that goes into the log without ever being a file, since its transcript stays.
pub(super) struct Unwritten {
    path: PathBuf,
    /// Not merged yet. The last has the frontmatter.
    parts: Vec<Document>,
    /// Its hash is the frontmatter's, so that it proves no file with content kept.
    entry: Consumed,
}

impl Unwritten {
    pub(crate) fn new(path: PathBuf, mut opening: Document, additions: Vec<Document>) -> Self {
        let front = std::mem::take(&mut opening.front);
        let entry = proof::entry_for(&path, front.to_string().as_bytes());
        let mut parts: Vec<_> = std::iter::once(opening).chain(additions).collect();
        if let Some(last) = parts.last_mut() {
            last.front = front;
        }
        Self { path, parts, entry }
    }

    /// As its file would be. Only a task's last state there may meet what a person has ticked.
    fn merged(mut self) -> Document {
        let front = self.parts.last_mut().map(|last| std::mem::take(&mut last.front));
        let mut merged = Document { front: front.unwrap_or_default(), ..Document::default() };
        merged.merge(self.parts);
        merged
    }
}

impl Fold<'_> {
    /// Folds `checkpoints`, which are all that the token has. `index` has the token's logs.
    pub fn run(&self, index: &LogIndex, checkpoints: Vec<CheckpointFile>) -> Result<Folded> {
        let folded = self.run_with(index, checkpoints, &|| Ok(Vec::new()))?;
        if let Some(entry) = self.recent_entry(&folded) {
            // The list is a hint, and mends itself at the next start.
            let _ = Recent::note(self.space.env, &self.space.project, entry);
        }
        Ok(folded)
    }

    /// Also folds what `rebuild` makes of a transcript. The caller notes the log as recent.
    pub(super) fn run_with(
        &self,
        index: &LogIndex,
        checkpoints: Vec<CheckpointFile>,
        rebuild: &dyn Fn() -> Result<Vec<Unwritten>>,
    ) -> Result<Folded> {
        let paths = || {
            self.closing
                .snapshots
                .iter()
                .cloned()
                .chain(checkpoints.iter().map(|file| file.path.clone()))
        };
        let mut inventory = Inventory::new(self.lock, index.logs_of(self.token), paths())?;
        let passing = inventory.unreadable.iter().position(|(_, error)| error.is_passing());
        if let Some(at) = passing.filter(|_| self.closing.can_wait) {
            return Err(inventory.unreadable.swap_remove(at).1);
        }
        let mut folded =
            Folded { log: inventory.logs.last().map(|log| log.path.clone()), ..Folded::default() };
        let mut is_published = false;
        if let Some(composed) = compose::log(self, &inventory, &checkpoints, rebuild()?) {
            match publish::publish(self, index, &inventory, &checkpoints, composed)? {
                Published::Done(log) => {
                    folded.consumed =
                        inventory.unpreserved.drain(..).map(|file| file.path).collect();
                    folded.log = Some(log.path.clone());
                    inventory.logs.retain(|earlier| earlier.path != log.path);
                    inventory.logs.push(*log);
                    is_published = true;
                }
                Published::OwnerWoke => {
                    return self.overtaken();
                }
                Published::FoundOwnLog => return self.run_with(index, checkpoints, rebuild),
            }
        }
        if !is_published && !inventory.preserved.is_empty() {
            // The run that published the log may have died before making its name durable.
            inventory
                .logs
                .iter()
                .try_for_each(|log| files::sync_dir(files::parent_of(&log.path)))?;
        }
        self.sweep(&mut inventory, &mut folded);
        folded.published = inventory.logs.pop().filter(|_| is_published).map(|log| log.document);
        Ok(folded)
    }

    /// What [`Self::run`] would report. This writes nothing.
    pub(super) fn rehearse(
        &self,
        index: &LogIndex,
        checkpoints: &[CheckpointFile],
        unwritten: Vec<Unwritten>,
    ) -> Result<Folded> {
        let paths = checkpoints.iter().map(|file| file.path.clone());
        let mut inventory = Inventory::new(self.lock, index.logs_of(self.token), paths)?;
        let mut folded = Folded::default();
        if let Some(composed) = compose::log(self, &inventory, checkpoints, unwritten) {
            folded.log = Some(match composed.target {
                Target::Existing(log) => log.path.clone(),
                Target::New(date) => self.new_log(index, date)?.1,
            });
            folded.published = Some(composed.document);
            folded.consumed = inventory.unpreserved.drain(..).map(|file| file.path).collect();
        }
        folded
            .left
            .extend(inventory.preserved.drain(..).map(|path| (path, Reason::AlreadyRecovered)));
        inventory.report_unused(&mut folded);
        Ok(folded)
    }

    /// With no checkpoint left to tell of it, a report would read as if there had been nothing new.
    fn overtaken(&self) -> Result<Folded> {
        let files = self.space.store.checkpoints_of(self.token)?;
        if files.is_empty() {
            return Err(Error::failed(
                "the session's files changed while they were folded",
                "try again",
            ));
        }
        let left = files.into_iter().map(|file| (file.path, Reason::ConcurrentDuringRecovery));
        Ok(Folded { left: left.collect(), ..Folded::default() })
    }

    pub(super) fn recent_entry(&self, folded: &Folded) -> Option<RecentLog> {
        let mut entry = RecentLog::of(folded.log.as_ref()?, folded.published.as_ref()?);
        entry.closed_by.clone_from(&self.closed_by);
        Some(entry)
    }

    /// Deletes what the logs prove kept, and accounts for every other file.
    fn sweep(&self, inventory: &mut Inventory, folded: &mut Folded) {
        let (proof, _) = Proof::from_logs(self.lock, &inventory.logs);
        for path in inventory.preserved.iter().chain(&folded.consumed) {
            match proof.delete(path) {
                Ok(Swept::Gone) => folded.swept += usize::from(inventory.preserved.contains(path)),
                Ok(Swept::Differs) => {
                    folded.left.push((path.clone(), Reason::ConcurrentDuringRecovery))
                }
                Err(error) => {
                    folded.left.push((path.clone(), Reason::DeleteFailed));
                    folded.warnings.push(error.to_string());
                }
            }
        }
        inventory.report_unused(folded);
    }
}
