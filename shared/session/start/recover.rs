//! Recovers the sessions whose client has died, within a time budget.

use std::time::{Duration, Instant};

use chrono::TimeDelta;

use super::noted;
use crate::log::Document;
use crate::log::session_log::Status;
use crate::session::Workspace;
use crate::session::{BeforeFold, Closed, ReadLimit, Session};
use crate::store::LockWait;
use crate::store::state::errors;
use crate::store::state::process::{Liveness, Process};
use crate::store::state::sessions::{Left, Record};
use crate::{Error, Result};

const BUDGET: Duration = Duration::from_millis(400);
/// Another project's session waits for a start there, but not until its transcript expires.
const OTHER_PROJECTS_AFTER: TimeDelta = TimeDelta::days(7);
/// By then the client has deleted the transcript, so a record that nobody claims has no more use.
const UNCLAIMED_AFTER: TimeDelta = TimeDelta::days(45);

/// Returns the logs of this project's crashed sessions, and leaves in `records` those still open.
pub(super) fn dead_sessions(
    space: &Workspace<'_>,
    records: &mut Vec<Record>,
    own_token: &str,
    owner: Option<&Process>,
    before_fold: BeforeFold,
) -> Vec<Document> {
    // The clock starts with the first recovery, so that even a slow machine makes one.
    let (mut started, mut logs) = (None, Vec::new());
    let idle =
        |record: &Record| space.env.now.to_utc() - record.captured_at.unwrap_or(record.listed_at);
    let is_ours = |record: &Record| record.project_id == space.project.id;
    let was_mine = |record: &Record| owner.is_some_and(|owner| record.owners.contains(owner));
    records.sort_by_key(|record| (!was_mine(record), !is_ours(record), idle(record)));
    records.retain(|record| {
        let is_due = || match record.liveness() {
            Liveness::Dead => true,
            Liveness::Unknown => idle(record) > UNCLAIMED_AFTER,
            Liveness::Alive => false,
        };
        let is_wanted = was_mine(record)
            || ((is_ours(record) || idle(record) > OTHER_PROJECTS_AFTER) && is_due());
        if record.token == own_token
            || !is_wanted
            || started.is_some_and(|at: Instant| at.elapsed() > BUDGET)
        {
            return true;
        }
        started.get_or_insert_with(Instant::now);
        let outcome = match recover(space, record, owner.filter(|_| was_mine(record)), before_fold)
        {
            // Whoever holds the lock is doing this work.
            Err(Error::Busy(_)) => None,
            Err(error) if crate::session::is_private(&error) => None,
            outcome => noted(space.env, outcome).flatten(),
        };
        logs.extend(
            outcome.filter(|log| is_ours(record) && log.front.status() == Status::Recovered),
        );
        Record::read(space.env, &record.token).is_some()
    });
    logs
}

fn recover(
    here: &Workspace<'_>,
    record: &Record,
    moved_on: Option<&Process>,
    before_fold: BeforeFold,
) -> Result<Option<Document>> {
    let env = here.env;
    let elsewhere;
    let space = if record.project_id == here.project.id {
        here
    } else {
        elsewhere = Workspace::of(env, record.project(env)?)?;
        &elsewhere
    };
    // After `/clear`, the SessionEnd of the session just left may still be at work.
    let wait =
        if moved_on.is_some() || record.left.is_some() { LockWait::Hook } else { LockWait::None };
    let mut session = Session::of_token(space, &record.token, wait)?;
    if session.record.session_id.is_none() {
        return Ok(None);
    }
    if space.is_forgotten(&record.token) || space.excludes(&space.project.root) {
        return Record::unlist(env, &session.lock, &record.token).map(|()| None);
    }
    if let Some(owner) = moved_on {
        session.release(Some(owner.pid), Left::MovedOn);
        session.save()?;
    }
    if session.record.liveness() == Liveness::Alive {
        return Ok(None);
    }
    let Closed::Folded(folded) = session.close(ReadLimit::Hook, before_fold)? else {
        return Ok(None);
    };
    folded.warnings.iter().try_for_each(|warning| errors::record(env, warning))?;
    Ok(folded.published)
}
