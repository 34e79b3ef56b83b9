//! A project's most recent logs, so that a start need not list or read them all.
//!
//! The list holds while the newest folders of the store keep their modification times. When one
//! changes, as a sync or another tool makes it, only the logs that are new or changed are read.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use chrono::{DateTime, Local};
use serde::{Deserialize, Serialize};

use super::process::Process;
use super::{Lines, branches, errors, line_of, overwrite};
use crate::base::files;
use crate::log::session_log::Status;
use crate::log::{Document, Kind};
use crate::store::names::{self, LogName};
use crate::store::{Project, Store, Stored};
use crate::{Env, Result};

pub const KEPT: usize = 32;
/// When most of the newest logs are new to the list, so many are read for their branches.
const READ_FOR_BRANCHES: usize = 400;
/// A conversation that changed nothing counts as work from this many turns.
const TURNS_OF_REAL_TALK: usize = 3;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Recent {
    /// The store's newest folders, each with its modification time when they were listed.
    folders: Vec<(PathBuf, i64)>,
    /// Newest first.
    pub entries: Vec<RecentLog>,
    /// The logs behind these have been listed under their branches.
    #[serde(default)]
    has_branches: bool,
    /// The logs that cannot be read, of which the error log has told once.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    passed_over: Vec<PathBuf>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RecentLog {
    pub path: PathBuf,
    modified: i64,
    pub token: String,
    pub root: Option<String>,
    pub branch: Option<String>,
    pub checkout: Option<String>,
    /// The session's first and last activity, in Unix seconds.
    #[serde(default)]
    pub started: i64,
    pub ended: i64,
    pub status: Status,
    pub changed: bool,
    /// It is known to have changed nothing. Another tool's log says neither this nor `changed`.
    pub read_only: bool,
    pub unattended: bool,
    pub did_real_work: bool,
    /// The client process that closed it last, which is how `/clear` finds the session it left.
    pub closed_by: Option<Process>,
}

fn stamp(path: &Path) -> i64 {
    files::modified(path).and_then(|time| time.timestamp_nanos_opt()).unwrap_or(0)
}

impl RecentLog {
    pub fn of(path: &Path, log: &Document) -> Self {
        let (front, modified) = (&log.front, stamp(path));
        let (changed, read_only) = (front.changed() == Some(true), front.changed() == Some(false));
        let status = front.status();
        let was_written_in = || {
            log.all_items().any(|item| {
                item.kind().is_some_and(|kind| !matches!(kind, Kind::Turn | Kind::State))
            })
        };
        // Another tool's log has only a date; its file's time is used where that is on the same day.
        let end_of_day = || {
            let date = front.day().or_else(|| Some(LogName::parse(&files::name_of(path))?.date))?;
            let same_day = files::modified(path).filter(|time| time.date_naive() == date);
            same_day.or_else(|| date.and_hms_opt(12, 0, 0)?.and_local_timezone(Local).earliest())
        };
        Self {
            path: path.to_owned(),
            modified,
            token: front.token().unwrap_or_default(),
            root: front.root(),
            branch: front.branch(),
            checkout: front.checkout(),
            started: front.started().map_or(0, |time| time.timestamp()),
            ended: front.ended().or_else(end_of_day).map_or(0, |time| time.timestamp()),
            status,
            changed,
            read_only,
            unattended: front.is_unattended(),
            did_real_work: !read_only
                || status == Status::Wrapped
                || log.turns().count() >= TURNS_OF_REAL_TALK
                || was_written_in(),
            closed_by: None,
        }
    }

    /// Whether a listing would give the log its place, since its name has the day that it ended.
    pub(crate) fn is_found_by_name(&self) -> bool {
        let ended = DateTime::from_timestamp(self.ended, 0).map(|at| at.with_timezone(&Local));
        let name = LogName::parse(&files::name_of(&self.path));
        name.zip(ended).is_some_and(|(name, ended)| name.date == ended.date_naive())
    }

    /// Whether the log is still as it was when this entry was made.
    pub fn is_current(&self) -> bool {
        stamp(&self.path) == self.modified
    }

    /// The entry as its log is now.
    pub(super) fn checked(self) -> Result<Self> {
        if self.is_current() {
            return Ok(self);
        }
        Ok(Self { closed_by: self.closed_by, ..Self::read(&self.path)? })
    }

    fn read(path: &Path) -> Result<Self> {
        Ok(Self::of(path, &Stored::read(path)?.document))
    }

    /// Of several entries for one log, the first is kept.
    pub(crate) fn newest_first(entries: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let mut seen = HashSet::new();
        let mut entries: Vec<Self> =
            entries.into_iter().filter(|entry| seen.insert(entry.path.clone())).collect();
        entries.sort_by_cached_key(|entry| {
            // Within one second, a session that has no log yet is the later.
            let name = LogName::parse(&files::name_of(&entry.path));
            Reverse((entry.ended, name.is_none(), name))
        });
        entries
    }
}

fn path(env: &Env, project: &Project) -> PathBuf {
    super::dir(env).join("recent").join(&project.id)
}

impl Recent {
    /// The list as it was last saved, unchecked.
    pub fn hints(env: &Env, project: &Project) -> Self {
        Lines::of(&path(env, project)).next().unwrap_or_default()
    }

    /// The list, brought up to date if the store has changed.
    pub fn current(env: &Env, project: &Project, store: &Store) -> Result<Self> {
        let mut recent = Self::hints(env, project);
        let same_store =
            recent.folders.first().is_some_and(|(folder, _)| *folder == store.session_dir());
        let has_changed = |(folder, modified): &(PathBuf, i64)| stamp(folder) != *modified;
        if !same_store || !recent.has_branches || recent.folders.iter().any(has_changed) {
            recent.refresh(env, project, store)?;
        }
        Ok(recent)
    }

    /// Lists the newest logs again, and reads those that it does not know as they are.
    pub fn refresh(&mut self, env: &Env, project: &Project, store: &Store) -> Result<()> {
        let (mut folders, mut newest) = (Vec::new(), Vec::new());
        list_newest(&store.session_dir(), 0, KEPT, &mut folders, &mut newest)?;
        let mut known = std::mem::take(&mut self.entries);
        known.retain(|entry| entry.path.starts_with(&store.root));
        let is_unknown = |path: &PathBuf| known.iter().all(|entry| entry.path != *path);
        // The list is new, or many logs arrived at once. Those behind them are new to it too.
        let mut behind = Vec::new();
        let many_are_new = newest.iter().filter(|path| is_unknown(path)).count() > KEPT / 2;
        if newest.len() == KEPT && (many_are_new || !self.has_branches) {
            list_newest(&store.session_dir(), 0, READ_FOR_BRANCHES, &mut Vec::new(), &mut behind)?;
        }
        let behind = behind.iter().skip(KEPT).filter(|path| is_unknown(path));
        let mut fresh: Vec<RecentLog> =
            behind.filter_map(|path| RecentLog::read(path).ok()).collect();
        newest.retain(is_unknown);

        let reported = std::mem::take(&mut self.passed_over);
        let (unchanged, changed): (Vec<_>, Vec<_>) =
            known.into_iter().partition(RecentLog::is_current);
        let changed = changed.into_iter().map(|entry| (entry.path.clone(), entry.checked()));
        let unknown = newest.into_iter().map(|path| (path.clone(), RecentLog::read(&path)));
        for (path, read) in changed.chain(unknown) {
            match read {
                Ok(entry) => fresh.push(entry),
                Err(error) if error.is_passing() || error.is_not_found() => {}
                Err(error) => {
                    if !reported.contains(&path) {
                        let _ = errors::record(env, &format!("a log was passed over: {error}"));
                    }
                    self.passed_over.push(path);
                }
            }
        }
        // Without the hints the next start only takes longer.
        let listed = if self.has_branches { unchanged.len() } else { 0 };
        (self.entries, self.folders) = ([unchanged, fresh].concat(), folders);
        let _ = branches::note(env, project, &self.entries[listed..]);
        self.has_branches = true;
        let _ = self.save(env, project);
        Ok(())
    }

    /// Adds a log that was just published.
    pub fn note(env: &Env, project: &Project, entry: RecentLog) -> Result<()> {
        Self::note_all(env, project, vec![entry])
    }

    pub(crate) fn note_all(env: &Env, project: &Project, entries: Vec<RecentLog>) -> Result<()> {
        // A sweep's threads may publish logs of one project at once.
        static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
        let _turn = ONE_AT_A_TIME.lock();
        let mut recent = Self::hints(env, project);
        branches::note(env, project, &entries)?;
        recent.entries.splice(..0, entries.into_iter().rev());
        recent.save(env, project)
    }

    /// Drops the list, and those of the branches, so that they are built again.
    pub fn forget(env: &Env, project: &Project) -> Result<()> {
        branches::forget(env, project)?;
        files::discard(&path(env, project))
    }

    fn save(&mut self, env: &Env, project: &Project) -> Result<()> {
        self.entries = RecentLog::newest_first(std::mem::take(&mut self.entries));
        self.entries.truncate(KEPT);
        overwrite(&path(env, project), &line_of(self)?)
    }
}

/// Walks `session/YYYY/MM` from the newest month back, until it has `wanted` logs.
fn list_newest(
    dir: &Path,
    depth: usize,
    wanted: usize,
    folders: &mut Vec<(PathBuf, i64)>,
    logs: &mut Vec<PathBuf>,
) -> Result<()> {
    folders.push((dir.to_owned(), stamp(dir)));
    let all = files::names_in(dir)?;
    let mut names: Vec<&String> = all.iter().collect();
    if depth == 2 {
        names.retain(|name| names::is_document(name, &all));
        names.sort_by_cached_key(|name| LogName::parse(name));
        logs.extend(names.iter().rev().take(wanted - logs.len()).map(|name| dir.join(name)));
        return Ok(());
    }
    names.retain(|name| name.bytes().all(|byte| byte.is_ascii_digit()));
    names.sort();
    for name in names.into_iter().rev() {
        if logs.len() < wanted {
            list_newest(&dir.join(name), depth + 1, wanted, folders, logs)?;
        }
    }
    Ok(())
}
