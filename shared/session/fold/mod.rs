//! The fold: turns a session's checkpoints into its log, and deletes what the log provably holds.
//!
//! Invariant: nothing is published before it has been read back and checked, and nothing is
//! deleted before it is published. After a kill at any point, running it again finishes the job.

mod compose;
mod publish;
mod target;

use std::path::{Path, PathBuf};

use serde::Serialize;

pub use compose::can_extend;

use crate::base::error::retried;
use crate::base::files;
use crate::log::session_log::{Consumed, Status};
use crate::log::{Document, Frontmatter};
use crate::session::Workspace;
use crate::store::proof::{self, Proof, Swept};
use crate::store::state::process::Process;
use crate::store::state::recent::{Entry, Recent};
use crate::store::{CheckpointFile, Lock, LogIndex, Stored};
use crate::{Error, Result};
use compose::Target;
use publish::Published;

/// How a session is being closed.
#[derive(Debug, Clone)]
pub struct Closing {
    pub status: Status,
    /// Pause snapshots to fold in before the checkpoints, in order.
    pub snapshots: Vec<PathBuf>,
    /// Further keys for the log.
    pub keys: Frontmatter,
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
            keys: Frontmatter::default(),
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
    pub fn new(path: PathBuf, mut opening: Document, additions: Vec<Document>) -> Self {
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

/// A token's files, by what its logs say of them.
pub struct Sorted {
    pub logs: Vec<Stored>,
    pub preserved: Vec<PathBuf>,
    pub unreadable: Vec<(PathBuf, Error)>,
    pub unpreserved: Vec<Stored>,
    /// Logs whose `consumed:` list voided the proofs.
    pub malformed: Vec<PathBuf>,
}

impl Sorted {
    pub fn new(
        lock: &Lock,
        logs: Vec<PathBuf>,
        files: impl IntoIterator<Item = PathBuf>,
    ) -> Result<Self> {
        let logs = Stored::read_all(logs)?;
        let (proof, malformed) = Proof::from_logs(lock, &logs);
        let mut sorted = Self {
            logs,
            preserved: Vec::new(),
            unreadable: Vec::new(),
            unpreserved: Vec::new(),
            malformed,
        };
        for path in files {
            // A file that is left for later ends up behind those that followed it.
            match retried(|| read_source(&path)) {
                Ok(file) if proof.covers(&path, &file.bytes) => sorted.preserved.push(path),
                // It may be another tool's write in progress, or a sync tool's placeholder.
                Ok(file) if file.bytes.is_empty() => sorted
                    .unreadable
                    .push((path.clone(), Error::bad_file(&path, "it is empty", ""))),
                Ok(file) => sorted.unpreserved.push(file),
                Err(error) => sorted.unreadable.push((path, error)),
            }
        }
        Ok(sorted)
    }

    /// Accounts for the files that no log could take, and for voided proofs.
    fn report_unused(&mut self, folded: &mut Folded) {
        let blank = self.unpreserved.iter().map(|file| (file.path.clone(), no_content(&file.path)));
        for (path, cause) in self.unreadable.drain(..).chain(blank) {
            folded.left.push((path, Reason::Unread));
            folded.warnings.push(cause.to_string());
        }
        let voided = |log: &PathBuf| {
            format!(
                "{} has a malformed `consumed:` entry, so earlier logs of this session prove nothing",
                log.display()
            )
        };
        folded.warnings.extend(self.malformed.iter().map(voided));
    }

    pub fn has_content(&self) -> bool {
        self.unpreserved
            .iter()
            .any(|file| file.document.has_content() || compose::content_of(file, "").has_content())
    }
}

/// Reads a checkpoint or a snapshot. A link that came with a clone must not get another file copied.
fn read_source(path: &Path) -> Result<Stored> {
    let folder = || files::landing_place(files::parent_of(path));
    if path.is_symlink() && path.is_file() && !files::landing_place(path).starts_with(folder()) {
        let hint = "put a copy of that file in its place";
        return Err(Error::bad_file(path, "it is a link that leads out of its folder", hint));
    }
    Stored::read_own(path)
}

/// Why no fold can make a log of this file until a person sees to it.
pub fn obstacle(path: &Path) -> Option<Error> {
    match read_source(path) {
        Ok(file) if compose::content_of(&file, "").has_content() => None,
        Ok(_) => Some(no_content(path)),
        Err(error) => (!error.is_passing() && !error.is_not_found()).then_some(error),
    }
}

fn no_content(path: &Path) -> Error {
    Error::bad_file(path, "it has no content", "")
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
        let mut sorted = Sorted::new(self.lock, index.logs_of(self.token), paths())?;
        let passing = sorted.unreadable.iter().position(|(_, error)| error.is_passing());
        if let Some(at) = passing.filter(|_| self.closing.can_wait) {
            return Err(sorted.unreadable.swap_remove(at).1);
        }
        let mut folded =
            Folded { log: sorted.logs.last().map(|log| log.path.clone()), ..Folded::default() };
        let mut is_published = false;
        if let Some(draft) = compose::draft(self, &sorted, &checkpoints, rebuild()?) {
            match publish::publish(self, index, &sorted, &checkpoints, draft)? {
                Published::Done(log) => {
                    folded.consumed = sorted.unpreserved.drain(..).map(|file| file.path).collect();
                    folded.log = Some(log.path.clone());
                    sorted.logs.retain(|earlier| earlier.path != log.path);
                    sorted.logs.push(*log);
                    is_published = true;
                }
                Published::OwnerWoke => {
                    return self.overtaken();
                }
                Published::FoundOwnLog => return self.run_with(index, checkpoints, rebuild),
            }
        }
        if !is_published && !sorted.preserved.is_empty() {
            // The run that published the log may have died before making its name durable.
            sorted.logs.iter().try_for_each(|log| files::sync_dir(files::parent_of(&log.path)))?;
        }
        self.sweep(&mut sorted, &mut folded);
        folded.published = sorted.logs.pop().filter(|_| is_published).map(|log| log.document);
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
        let mut sorted = Sorted::new(self.lock, index.logs_of(self.token), paths)?;
        let mut folded = Folded::default();
        if let Some(draft) = compose::draft(self, &sorted, checkpoints, unwritten) {
            folded.log = Some(match draft.target {
                Target::Existing(log) => log.path.clone(),
                Target::New(date) => self.new_log(index, date)?.1,
            });
            folded.published = Some(draft.document);
            folded.consumed = sorted.unpreserved.drain(..).map(|file| file.path).collect();
        }
        folded.left.extend(sorted.preserved.drain(..).map(|path| (path, Reason::AlreadyRecovered)));
        sorted.report_unused(&mut folded);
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

    pub(super) fn recent_entry(&self, folded: &Folded) -> Option<Entry> {
        let mut entry = Entry::of(folded.log.as_ref()?, folded.published.as_ref()?);
        entry.closed_by.clone_from(&self.closed_by);
        Some(entry)
    }

    /// Deletes what the logs prove kept, and accounts for every other file.
    fn sweep(&self, sorted: &mut Sorted, folded: &mut Folded) {
        let (proof, _) = Proof::from_logs(self.lock, &sorted.logs);
        for path in sorted.preserved.iter().chain(&folded.consumed) {
            match proof.delete(path) {
                Ok(Swept::Gone) => folded.swept += usize::from(sorted.preserved.contains(path)),
                Ok(Swept::Differs) => {
                    folded.left.push((path.clone(), Reason::ConcurrentDuringRecovery))
                }
                Err(error) => {
                    folded.left.push((path.clone(), Reason::DeleteFailed));
                    folded.warnings.push(error.to_string());
                }
            }
        }
        sorted.report_unused(folded);
    }
}
