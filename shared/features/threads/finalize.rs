//! The automatic snapshot that a session of the active thread leaves when it closes.
//!
//! Invariant: it is decided and written before the fold deletes the checkpoints. A run that
//! follows a kill finds it newer than they are, and writes no second one.

use std::path::PathBuf;

use super::compose::Composer;
use super::thread::{History, Origin, is_automatic, time_of};
use super::{Thread, half_closed, since};
use crate::base::files;
use crate::features::handoff::latest::Handoff;
use crate::session::Session;
use crate::session::Workspace;
use crate::store::{LockWait, Stored};
use crate::{Error, Result};

/// [`run`] as a step of a session's close.
pub fn before_fold(session: &Session<'_>, wait: LockWait) -> Option<String> {
    run(session, wait).err().as_ref().map(warning)
}

/// Adds the session's snapshot to the active thread if one is due, and returns it.
pub fn run(session: &Session<'_>, wait: LockWait) -> Result<Option<PathBuf>> {
    let (space, token) = (&session.space, session.token());
    if Thread::active_slug(&space.store)?.is_none() {
        return Ok(None);
    }
    let lock = Thread::lock(space, wait)?;
    half_closed::finish(space, &lock, &session.logs()?)?;
    let Some(mut thread) = Thread::active(&space.store)? else { return Ok(None) };
    let files = space.store.checkpoints_of(token)?;
    let checkpoints = Stored::read_all(files.into_iter().map(|file| file.path))?;
    let history = thread.history(space)?;
    let own = history.latest_of(Some(token));
    let is_member = thread.has_member(space, &history, token);
    let belongs = is_member || own.is_some() || changed_its_branch(space, &history, &checkpoints);
    if !belongs || has_nothing_new(space, &thread, &history, own, &checkpoints) {
        return Ok(None);
    }

    let last_active = checkpoints.iter().filter_map(|own| since::last_active(&own.document)).max();
    let last_active = last_active.map_or(space.env.now, |time| time.min(space.env.now));
    let thread_time = history.snapshots.last().and_then(time_of);
    let is_overtaken =
        Some(last_active) < thread_time && !own.is_some_and(|own| history.ends_with(own));
    let facts = session.stored()?;
    let composer = Composer { session: &facts, token: Some(token), history: &history };
    let step = match composer.standing_step().filter(|_| is_overtaken || !is_member) {
        Some(theirs) => theirs,
        None => {
            let handoffs = Handoff::recent(space)?;
            let handoff = Handoff::latest(&handoffs, |it| it.token.as_deref() == Some(token));
            composer.step_at_close(handoff.and_then(|handoff| handoff.step()))
        }
    };
    let content = composer.automatic(step);
    // The last rows of a turn that wrapped up land after it did so, and bring no news.
    if own.is_some_and(|own| own.document.readable() == content.readable()) {
        return Ok(None);
    }
    // Only the latest work takes a thread to another branch.
    let worked_on = checkpoints.iter().rfind(|own| has_change(own)).filter(|_| !is_overtaken);
    let worked_on = worked_on.map(|checkpoint| &checkpoint.document.front);
    let origin = Origin {
        token: Some(token),
        branch: worked_on
            .and_then(|front| space.branch_of(front))
            .or_else(|| history.branch(space)),
        checkout: worked_on.and_then(|front| front.checkout()).or_else(|| history.checkout()),
        automatic: true,
        time: thread_time.map_or(last_active, |time| time.max(last_active)).min(space.env.now),
    };
    thread.append(space, &lock, &origin, content).map(Some)
}

fn has_change(checkpoint: &Stored) -> bool {
    checkpoint.document.front.changed() == Some(true)
}

/// Outside git, and for a thread that names no branch, any change counts. One from before the last
/// deliberate pause does not: whoever paused has said where the work stood after it.
fn changed_its_branch(space: &Workspace<'_>, history: &History, checkpoints: &[Stored]) -> bool {
    let branch =
        history.branch(space).filter(|_| Workspace::checkout_of(&space.project.root).is_some());
    let paused_at = history.latest_manual().and_then(time_of);
    checkpoints.iter().any(|checkpoint| {
        has_change(checkpoint)
            && (branch.is_none() || space.branch_of(&checkpoint.document.front) == branch)
            && since::last_active(&checkpoint.document).is_none_or(|time| Some(time) >= paused_at)
    })
}

/// The skip rules. `own` is the session's latest snapshot.
fn has_nothing_new(
    space: &Workspace<'_>,
    thread: &Thread,
    history: &History,
    own: Option<&Stored>,
    checkpoints: &[Stored],
) -> bool {
    let covers_all = |own: &Stored| {
        // Another session's snapshot may have come between a kill and this run.
        (history.ends_with(own) || is_automatic(own))
            && !checkpoints.iter().any(|checkpoint| is_newer(checkpoint, own))
    };
    let began_later = || {
        let pointed_at = files::modified(&space.store.thread_pointer());
        checkpoints.iter().all(|checkpoint| files::modified(&checkpoint.path) < pointed_at)
    };
    checkpoints.is_empty()
        || own.is_some_and(covers_all)
        || (thread.snapshots.is_empty() && began_later())
}

/// By the files' times; where a coarse clock makes them equal, by what the files say.
fn is_newer(checkpoint: &Stored, snapshot: &Stored) -> bool {
    let said = || {
        let times = checkpoint.document.front.ended().zip(snapshot.document.front.snapshot_time());
        times.map_or(std::cmp::Ordering::Equal, |(ended, written)| ended.cmp(&written))
    };
    files::modified(&checkpoint.path).cmp(&files::modified(&snapshot.path)).then_with(said).is_gt()
}

/// A failure here never keeps a session from its log, so it is only told.
pub fn warning(error: &Error) -> String {
    format!("the active thread got no snapshot of this session: {error}")
}
