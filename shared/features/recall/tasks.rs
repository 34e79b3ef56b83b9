//! The open action items of recent sessions, and ticking them off.
//!
//! Invariant: a tick changes only the task's own line, under its session's lock.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::{Origin, Period, days_of, flatten, sessions_where};
use crate::base::encoding::Encoding;
use crate::base::text::head;
use crate::base::{files, hash};
use crate::features::threads::{self, Snapshot};
use crate::log::task::{self, Task};
use crate::log::{Document, Heading, without_marks};
use crate::session::Workspace;
use crate::session::catalog::{self, Listed, Listing};
use crate::store::{Lock, LockWait, Stored};
use crate::{Error, Result};

/// Without a period, so many sessions of each project are recent.
const RECENT_SESSIONS: usize = 30;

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

pub fn list(spaces: &[Workspace<'_>], period: Period) -> Result<Tasks> {
    let mut list = Tasks::default();
    for space in spaces {
        let mut listing = if period.is_bounded() || space.is_scoped() {
            sessions_where(space, |_| true, |s| period.overlaps(days_of(&s.document, s.date)))?
        } else {
            catalog::list(space, RECENT_SESSIONS, |_| true)?
        };
        add_snapshots(space, &mut listing, period)?;
        list.tasks.extend(open_in(space, &listing.sessions));
        list.warnings.extend(listing.warnings);
    }
    Ok(list)
}

/// A paused thread's tasks are open too, and `resume` offers them.
fn add_snapshots(space: &Workspace<'_>, listing: &mut Listing, period: Period) -> Result<()> {
    let snapshots = threads::snapshots(&space.store)?.into_iter().rev();
    for Snapshot { slug, date, path, .. } in snapshots.filter(|own| period.holds(Some(own.date))) {
        let title = Some(format!("pause: {slug}"));
        match Listed::of_log(space, &path) {
            Ok(read) => listing.sessions.push(Listed { title, date: Some(date), ..read }),
            Err(error) => listing.warnings.push(error.to_string()),
        }
    }
    listing.sessions.sort_by_cached_key(|session| std::cmp::Reverse(session.recency()));
    Ok(())
}

fn id_of(space: &Workspace<'_>, task: Task<'_>) -> String {
    let due = task.due().unwrap_or_default();
    hash::prefix(format!("{} {} {due}", space.project.id, task.identity()), 6)
}

/// Of sessions that come newest first. The newest that names a task says whether it is open.
pub(super) fn open_in(space: &Workspace<'_>, sessions: &[Listed]) -> Vec<OpenTask> {
    let (mut open, mut settled) = (Vec::new(), HashSet::new());
    for session in sessions {
        let (mut closed, mut origin) = (Vec::new(), Origin::of(session));
        let is_snapshot =
            origin.path.as_ref().is_some_and(|p| p.starts_with(space.store.pause_dir()));
        origin.state = origin.state.filter(|_| !is_snapshot);
        for task in task::tasks_in(session.document.items(Heading::Actions)) {
            let (id, identity) = (id_of(space, task), task.identity());
            if !task.is_open() {
                closed.push(if task.due().is_some() { id } else { identity });
            } else if !settled.contains(&identity) && settled.insert(id.clone()) {
                open.push(OpenTask {
                    id,
                    text: flatten(task.text),
                    due: task.due().map(str::to_owned),
                    stale: task.stale,
                    session: origin.clone(),
                });
            }
        }
        settled.extend(closed);
    }
    open
}

/// Ticks the tasks that `names` give by id or by some of their words, in every session that has
/// them open. If a name is unclear, none is ticked.
pub fn tick(spaces: &[Workspace<'_>], names: &[String]) -> Result<Tasks> {
    let (mut with_tasks, mut open, mut warnings) = (Vec::new(), Vec::new(), Vec::new());
    for space in spaces {
        let has_box = |text: &str| text.contains("] ");
        let has_tasks = |s: &Listed| s.document.items(Heading::Actions).next().is_some();
        let mut listing = sessions_where(space, has_box, has_tasks)?;
        add_snapshots(space, &mut listing, Period::default())?;
        open.extend(open_in(space, &listing.sessions));
        warnings.extend(listing.warnings);
        with_tasks.extend(listing.sessions.into_iter().map(|session| (space, session)));
    }
    let tasks = choose(&open, names)?;
    for (space, session) in &with_tasks {
        let is_chosen = |task: Task<'_>| tasks.iter().any(|own| own.id == id_of(space, task));
        if session.document.open_tasks().any(is_chosen) {
            tick_session(space, session, &is_chosen)?;
        }
    }
    Ok(Tasks { tasks, warnings })
}

fn choose(open: &[OpenTask], names: &[String]) -> Result<Vec<OpenTask>> {
    let with_id = |name: &String| open.iter().find(|task| task.id.eq_ignore_ascii_case(name));
    if let Some(tasks) = names.iter().map(|name| with_id(name).cloned()).collect() {
        return Ok(tasks);
    }
    let words = names.join(" ").to_lowercase();
    let has_words = |task: &&OpenTask| {
        let text = task.text.to_lowercase();
        !words.trim().is_empty() && words.split_whitespace().all(|word| text.contains(word))
    };
    match open.iter().filter(has_words).collect::<Vec<_>>().as_slice() {
        [task] => Ok(vec![(*task).clone()]),
        [] => Err(Error::failed(
            format!("no open task matches “{words}”"),
            "`wrapup tasks` lists them with their ids",
        )),
        several => {
            let named = |task: &&OpenTask| format!("{} ({})", task.id, head(&task.text, 40));
            let ids: Vec<String> = several.iter().take(5).map(named).collect();
            let what = format!("{} open tasks match “{words}”", several.len());
            Err(Error::usage(what, format!("give an id: {}", ids.join(", "))))
        }
    }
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
