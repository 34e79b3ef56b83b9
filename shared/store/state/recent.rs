//! A project's most recent logs, so that a start need not list or read them all.
//!
//! The list holds while the newest folders of the store keep their modification times. When one
//! changes, as a sync or another tool makes it, only the logs that are new or changed are read.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use chrono::{DateTime, Local};
use serde::{Deserialize, Serialize};

use super::process::Process;
use super::{Lines, errors, line_of, overwrite};
use crate::base::files;
use crate::log::session_log::Status;
use crate::log::{Document, Kind};
use crate::store::names::{self, LogName};
use crate::store::{Project, Store, Stored};
use crate::{Env, Result};

pub const KEPT: usize = 32;
/// A conversation that changed nothing counts as work from this many turns.
const TURNS_OF_REAL_TALK: usize = 3;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Recent {
    /// The store's newest folders, each with its modification time when they were listed.
    folders: Vec<(PathBuf, i64)>,
    /// Newest first.
    pub entries: Vec<Entry>,
    /// The logs that cannot be read, of which the error log has told once.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    passed_over: Vec<PathBuf>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub path: PathBuf,
    modified: i64,
    pub token: String,
    pub root: Option<String>,
    pub branch: Option<String>,
    pub checkout: Option<String>,
    /// The session's last activity, in Unix seconds.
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

impl Entry {
    pub fn of(path: &Path, log: &Document) -> Self {
        let (front, modified) = (&log.front, stamp(path));
        let changed = front.flag("changed");
        let read_only = !changed && front.has("changed");
        let status = Status::of(front);
        let was_written_in = || {
            log.all_items().any(|item| {
                item.kind().is_some_and(|kind| !matches!(kind, Kind::Turn | Kind::State))
            })
        };
        // Another tool's log has only a date; its file's time is used where that is on the same day.
        let end_of_day = || {
            let date =
                front.date("date").or_else(|| Some(LogName::parse(&files::name_of(path))?.date))?;
            let same_day = files::modified(path).filter(|time| time.date_naive() == date);
            same_day.or_else(|| date.and_hms_opt(12, 0, 0)?.and_local_timezone(Local).earliest())
        };
        Self {
            path: path.to_owned(),
            modified,
            token: front.get("session_token").unwrap_or_default(),
            root: front.get("root"),
            branch: front.get("branch"),
            checkout: front.get("checkout"),
            ended: front.time("ended").or_else(end_of_day).map_or(0, |time| time.timestamp()),
            status,
            changed,
            read_only,
            unattended: front.flag("unattended"),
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
        if !same_store || recent.folders.iter().any(|(folder, modified)| stamp(folder) != *modified)
        {
            recent.refresh(env, project, store)?;
        }
        Ok(recent)
    }

    /// Lists the newest logs again, and reads those that it does not know as they are.
    pub fn refresh(&mut self, env: &Env, project: &Project, store: &Store) -> Result<()> {
        let (mut folders, mut newest) = (Vec::new(), Vec::new());
        list_newest(&store.session_dir(), 0, &mut folders, &mut newest)?;
        let known = std::mem::take(&mut self.entries);
        let unknown: Vec<PathBuf> = newest
            .into_iter()
            .filter(|path| known.iter().all(|entry| entry.path != *path))
            .collect();
        let told = std::mem::take(&mut self.passed_over);
        let mut read = |path: &Path| match Stored::read(path) {
            Ok(log) => Some(Entry::of(path, &log.document)),
            Err(error) if error.is_passing() || error.is_not_found() => None,
            Err(error) => {
                if !told.iter().any(|known| known == path) {
                    let _ = errors::record(env, &format!("a log was passed over: {error}"));
                }
                self.passed_over.push(path.to_owned());
                None
            }
        };
        let updated = |entry: Entry| {
            if entry.is_current() {
                Some(entry)
            } else {
                Some(Entry { closed_by: entry.closed_by, ..read(&entry.path)? })
            }
        };
        self.entries = known
            .into_iter()
            .filter(|entry| entry.path.starts_with(&store.root))
            .filter_map(updated)
            .collect();
        self.entries.extend(unknown.iter().filter_map(|path| read(path)));
        self.folders = folders;
        // Without the hint the next start only takes longer.
        let _ = self.save(env, project);
        Ok(())
    }

    /// Adds a log that was just published.
    pub fn note(env: &Env, project: &Project, entry: Entry) -> Result<()> {
        Self::note_all(env, project, vec![entry])
    }

    pub(crate) fn note_all(env: &Env, project: &Project, entries: Vec<Entry>) -> Result<()> {
        // A sweep's threads may publish logs of one project at once.
        static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
        let _turn = ONE_AT_A_TIME.lock();
        let mut recent = Self::hints(env, project);
        let mut seen = HashSet::new();
        let latest_first = entries.into_iter().rev().chain(recent.entries);
        recent.entries = latest_first.filter(|entry| seen.insert(entry.path.clone())).collect();
        recent.save(env, project)
    }

    /// Drops the list, so that it is built again.
    pub fn forget(env: &Env, project: &Project) -> Result<()> {
        files::discard(&path(env, project))
    }

    fn save(&mut self, env: &Env, project: &Project) -> Result<()> {
        let order = |entry: &Entry| {
            std::cmp::Reverse((entry.ended, LogName::parse(&files::name_of(&entry.path))))
        };
        self.entries.sort_by_cached_key(order);
        self.entries.truncate(KEPT);
        overwrite(&path(env, project), &line_of(self)?)
    }
}

/// Walks `session/YYYY/MM` from the newest month back, until it has enough logs.
fn list_newest(
    dir: &Path,
    depth: usize,
    folders: &mut Vec<(PathBuf, i64)>,
    logs: &mut Vec<PathBuf>,
) -> Result<()> {
    folders.push((dir.to_owned(), stamp(dir)));
    let all = files::names_in(dir)?;
    let mut names: Vec<&String> = all.iter().collect();
    if depth == 2 {
        names.retain(|name| names::is_document(name, &all));
        names.sort_by_cached_key(|name| LogName::parse(name));
        logs.extend(names.iter().rev().take(KEPT - logs.len()).map(|name| dir.join(name)));
        return Ok(());
    }
    names.retain(|name| name.bytes().all(|byte| byte.is_ascii_digit()));
    names.sort();
    for name in names.into_iter().rev() {
        if logs.len() < KEPT {
            list_newest(&dir.join(name), depth + 1, folders, logs)?;
        }
    }
    Ok(())
}
