//! The open action items of recent sessions, and ticking them off.
//!
//! Invariant: a tick changes only the task's own line, under its session's lock.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;

use super::{Origin, Period, days_of, sessions_where};
use crate::Result;
use crate::base::encoding::Encoding;
use crate::base::files;
use crate::features::carried::Choice;
use crate::features::carried::tasks::{OpenTasks, deliberate, id_of};
use crate::features::threads::{self, Snapshot};
use crate::log::task::{self, Task};
use crate::log::{self, Document, FileKind, without_marks};
use crate::session::Workspace;
use crate::session::catalog::{self, Listed, Listing};
use crate::session::state_now::GitCheck;
use crate::store::{Lock, LockWait, Stored};

/// Without a period, so many sessions of each project are recent.
const RECENT_SESSIONS: usize = 30;
const GIT_LIMIT: Duration = Duration::from_secs(2);

#[derive(Debug, Default, Serialize)]
pub struct Tasks {
    /// The newest session's first.
    pub tasks: Vec<OpenTask>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct OpenTask {
    /// It comes from the project and the words, so it stays the same as the list changes.
    pub id: String,
    pub text: String,
    pub due: Option<String>,
    pub stale: bool,
    pub session: Origin,
}

/// Those that were given in a wrap-up, a pause or a note stay until they are closed. The model's own
/// to-dos count only in recent sessions, or in those of the period.
pub fn list(spaces: &[Workspace<'_>], period: Period, branch: Option<&str>) -> Result<Tasks> {
    let mut list = Tasks::default();
    for space in spaces {
        let recent = catalog::list(space, RECENT_SESSIONS, |it| it.is_on(branch))?.sessions;
        let oldest_recent = recent.get(RECENT_SESSIONS - 1).map(Listed::recency);
        let listing = with_tasks(space, period)?;
        let is_recent = |it: &Listed| {
            period.is_bounded() || is_snapshot(it) || Some(it.recency()) >= oldest_recent
        };
        let mut open = open_among(space, &listing.sessions, is_recent);
        open.retain(|task| branch.is_none() || task.session.branch.as_deref() == branch);
        list.tasks.extend(open);
        list.warnings.extend(listing.warnings);
    }
    Ok(list)
}

fn is_snapshot(listed: &Listed) -> bool {
    listed.document.front.file_kind() == Some(FileKind::Snapshot)
}

/// The sessions and snapshots of a period that name a task, newest first.
fn with_tasks(space: &Workspace<'_>, period: Period) -> Result<Listing> {
    let is_wanted = |it: &Listed| {
        it.document.tasks().next().is_some() && period.overlaps(days_of(&it.document, it.date))
    };
    let may_match = |text: &str| log::may_hold_notes_or_tasks(text.as_bytes());
    let mut listing = sessions_where(space, may_match, is_wanted)?;
    add_snapshots(space, &mut listing, period)?;
    Ok(listing)
}

/// A paused thread's tasks are open too, and `resume` offers them.
fn add_snapshots(space: &Workspace<'_>, listing: &mut Listing, period: Period) -> Result<()> {
    let snapshots = threads::snapshots(&space.store)?.into_iter().rev();
    for Snapshot { slug, date, path, .. } in snapshots.filter(|own| period.holds(Some(own.date))) {
        let title = Some(format!("pause: {slug}"));
        match Listed::of_log(space, &path) {
            Ok(read) => listing.sessions.push(Listed { title, date: Some(date), ..read }),
            Err(error) if error.is_not_found() => {}
            Err(error) => listing.warnings.push(error.to_string()),
        }
    }
    listing.sessions.sort_by_cached_key(|session| std::cmp::Reverse(session.recency()));
    Ok(())
}

/// Of sessions that come newest first.
pub(super) fn open_in(space: &Workspace<'_>, sessions: &[Listed]) -> Vec<OpenTask> {
    open_among(space, sessions, |_| true)
}

/// The model's own to-dos count in a recent session, until its branch is merged.
fn open_among(
    space: &Workspace<'_>,
    sessions: &[Listed],
    is_recent: impl Fn(&Listed) -> bool,
) -> Vec<OpenTask> {
    let git = GitCheck::new(space, GIT_LIMIT);
    let (mut open, mut tasks) = (OpenTasks::default(), Vec::new());
    for session in sessions {
        let (document, mut origin) = (&session.document, Origin::of(session));
        origin.state = origin.state.filter(|_| !is_snapshot(session));
        let mut wanted: Vec<Task<'_>> = deliberate(document).filter(|it| it.is_open()).collect();
        let has_todos = document.open_tasks().count() > wanted.len();
        if has_todos && is_recent(session) && !git.state_now(document).is_settled {
            wanted = document.open_tasks().collect();
        }
        let own = open.next(space, document, wanted.into_iter());
        tasks.extend(own.into_iter().map(|(id, task)| OpenTask {
            id,
            text: task.plain_text(),
            due: task.due().map(str::to_owned),
            stale: task.stale,
            session: origin.clone(),
        }));
    }
    tasks
}

/// Ticks the tasks that `names` give by id or by some of their words, in every session that has
/// them open. If a name is unclear, none is ticked.
pub fn tick(spaces: &[Workspace<'_>], names: &[String]) -> Result<Tasks> {
    let (mut holders, mut open, mut warnings) = (Vec::new(), Vec::new(), Vec::new());
    for space in spaces {
        let listing = with_tasks(space, Period::default())?;
        open.extend(open_in(space, &listing.sessions));
        warnings.extend(listing.warnings);
        holders.extend(listing.sessions.into_iter().map(|session| (space, session)));
    }
    let choice = Choice { noun: "open task", command: "wrapup tasks" };
    let tasks = choice.among(&open, names, |task| (&task.id, &task.text))?;
    for (space, session) in &holders {
        let is_chosen = |task: Task<'_>| tasks.iter().any(|own| own.id == id_of(space, task));
        if session.document.open_tasks().any(is_chosen) {
            tick_session(space, session, &is_chosen)?;
        }
    }
    Ok(Tasks { tasks, warnings })
}

fn tick_session(
    space: &Workspace<'_>,
    session: &Listed,
    is_chosen: &dyn Fn(Task<'_>) -> bool,
) -> Result<()> {
    let token = session.token.as_deref().unwrap_or_default();
    let _lock = Lock::session(space.env, token, LockWait::Command)?;
    let mut paths: Vec<PathBuf> =
        space.store.checkpoints_of(token)?.into_iter().map(|file| file.path).collect();
    if paths.is_empty() && session.path.is_none() {
        // It was folded between the listing and the lock.
        paths = crate::store::LogIndex::scan(&space.store)?.logs_of(token);
    }
    paths.iter().chain(&session.path).try_for_each(|path| tick_file(path, is_chosen))
}

fn tick_file(path: &Path, is_chosen: &dyn Fn(Task<'_>) -> bool) -> Result<()> {
    let stored = Stored::read_own(path)?;
    // Unlike the document, this text has each line's end as it was saved.
    let Ok((text, encoding)) = Encoding::decode_verbatim(&stored.bytes) else { return Ok(()) };
    let ticked = ticked(&text, &stored.document, is_chosen);
    if ticked == text { Ok(()) } else { files::write(path, &encoding.encode(&ticked)) }
}

fn ticked(text: &str, document: &Document, is_chosen: &dyn Fn(Task<'_>) -> bool) -> String {
    let due: Vec<Task<'_>> = document.open_tasks().filter(|task| is_chosen(*task)).collect();
    let tick = |line: &str| match without_marks(line.trim_end()).and_then(Task::parse) {
        Some(task) if due.contains(&task) => task::with_sign(line, 'x'),
        _ => line.to_owned(),
    };
    text.split_inclusive(['\n', '\r']).map(tick).collect()
}
