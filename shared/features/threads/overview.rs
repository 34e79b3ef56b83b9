//! The threads at a glance: for their list, for a start and for `doctor`. Nothing is written.

use std::path::PathBuf;

use chrono::{DateTime, Local, NaiveDate};
use serde::Serialize;

use super::thread::{is_automatic, time_of, token_of};
use super::{Slug, Thread, since, snapshots};
use crate::Result;
use crate::base::error::if_present;
use crate::base::files::{self, MAX_CONFIG_BYTES};
use crate::base::text::one_line;
use crate::features::carried::next_step::Step;
use crate::features::handoff::latest::Handoff;
use crate::log::Document;
use crate::session::Workspace;
use crate::store::Stored;

const IDLE_DAYS: i64 = 14;

#[derive(Debug, Serialize)]
pub struct Overview {
    pub slug: Slug,
    pub active: bool,
    pub snapshots: usize,
    pub first_date: Option<NaiveDate>,
    /// These describe its latest snapshot.
    pub updated: Option<DateTime<Local>>,
    pub token: Option<String>,
    pub branch: Option<String>,
    pub resume_with: Option<String>,
    #[serde(skip)]
    pub step: Option<Step>,
    #[serde(skip)]
    pub checkout: Option<PathBuf>,
}

impl Overview {
    fn of(
        space: &Workspace<'_>,
        thread: Thread,
        active: bool,
        handoffs: &[Handoff],
    ) -> Result<Self> {
        let history = thread.history(space)?;
        let (latest, step) = (history.snapshots.last(), thread.step(space, &history, handoffs));
        Ok(Self {
            active,
            snapshots: thread.snapshots.len(),
            first_date: thread.first_date(),
            updated: latest.and_then(time_of),
            token: latest.and_then(token_of),
            branch: history.branch(space),
            checkout: history.checkout().map(PathBuf::from),
            resume_with: step.as_ref().map(|step| one_line(&step.text)),
            step,
            slug: thread.slug,
        })
    }
}

/// With no thread active, this costs one failed look at the pointer.
pub(crate) fn active(space: &Workspace<'_>, handoffs: &[Handoff]) -> Result<Option<Overview>> {
    Thread::active(&space.store)?
        .map(|thread| Overview::of(space, thread, true, handoffs))
        .transpose()
}

/// The active thread first, then the latest.
pub fn all(space: &Workspace<'_>) -> Result<Vec<Overview>> {
    let active = Thread::active_slug(&space.store)?;
    let handoffs = Handoff::recent(space)?;
    let overview = |thread: Thread| {
        let is_active = Some(&thread.slug) == active.as_ref();
        Overview::of(space, thread, is_active, &handoffs)
    };
    let mut all =
        Thread::all(&space.store)?.into_iter().map(overview).collect::<Result<Vec<_>>>()?;
    all.sort_by_key(|thread| std::cmp::Reverse((thread.active, thread.updated)));
    Ok(all)
}

/// Whether the session of this log paused a thread, and did no more work after that.
pub fn ended_with_pause(space: &Workspace<'_>, log: &Document) -> Result<bool> {
    let (token, started) = (log.front.token(), log.front.started());
    // A day's margin, since a name has the date of the time zone that it was written in.
    let first_day = started.and_then(|started| started.date_naive().pred_opt());
    let mut recent = snapshots(&space.store)?;
    recent.retain(|snapshot| Some(snapshot.date) >= first_day);
    let is_last_word = |snapshot: &Stored| {
        token_of(snapshot) == token
            && !is_automatic(snapshot)
            && !since::moved_on(log, time_of(snapshot))
    };
    Ok(Stored::read_all(recent.into_iter().map(|snapshot| snapshot.path))?.iter().any(is_last_word))
}

#[derive(Debug)]
pub struct Warning {
    pub message: String,
    pub remedy: String,
}

/// A pointer that names nothing, an active thread without snapshots, and each idle thread.
pub fn warnings(space: &Workspace<'_>) -> Result<Vec<Warning>> {
    let (store, mut warnings) = (&space.store, Vec::new());
    let pointer = space.env.display(&store.thread_pointer());
    if store.active_thread()?.is_some() && Thread::active_slug(store)?.is_none() {
        warnings.push(Warning {
            message: format!("{pointer} holds no valid slug, so no thread is active"),
            remedy: "run `wrapup resume SLUG`, or empty that file".to_owned(),
        });
    }
    if let Err(error) = if_present(files::read_text(&store.thread_pointer(), MAX_CONFIG_BYTES)) {
        warnings.push(Warning {
            message: format!("{error}, so no thread is active"),
            remedy: "run `wrapup resume SLUG`, or delete that file".to_owned(),
        });
    }
    for Overview { slug, snapshots, updated, .. } in all(space)? {
        let idle = updated.map_or(0, |updated| (space.env.now - updated).num_days());
        if snapshots == 0 {
            warnings.push(Warning {
                message: format!("the active thread {slug} has no snapshot"),
                remedy: format!("write one with /pause, or empty {pointer}"),
            });
        } else if idle >= IDLE_DAYS {
            warnings.push(Warning {
                message: format!("the thread {slug} has been idle for {idle} days"),
                remedy: format!("go on with `/unpause {slug}`; /wrapup then offers to close it"),
            });
        }
    }
    Ok(warnings)
}
