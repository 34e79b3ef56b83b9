//! What a wrap-up does with the active thread: folds it into the session's log, or keeps it open.
//!
//! Invariant: the log is published first, then the snapshots that it proves kept are deleted, and
//! the pointer goes last. After a kill, [`half_closed`] takes the remaining steps.

use std::path::PathBuf;

use chrono::NaiveDate;
use serde::Serialize;

use super::{Slug, Thread, finalize, half_closed};
use crate::Result;
use crate::base::files;
use crate::log::session_log::Status;
use crate::session::Session;
use crate::session::fold::{Closing, Folded};
use crate::store::LockWait;

#[derive(Debug, Serialize)]
pub struct Report {
    pub slug: Slug,
    /// Its snapshots are in a log, and it is no longer active.
    pub closed: bool,
    /// How many snapshots it had when it closed, or has now.
    pub snapshots: usize,
    pub first_date: Option<NaiveDate>,
    /// The automatic snapshot that this wrap-up added.
    pub added: Option<PathBuf>,
}

impl Report {
    fn of(thread: Thread, closed: bool, added: Option<PathBuf>) -> Self {
        let (snapshots, first_date) = (thread.snapshots.len(), thread.first_date());
        Self { slug: thread.slug, closed, snapshots, first_date, added }
    }
}

/// Wraps up the session together with every snapshot of the active thread.
pub fn with_thread(session: &mut Session<'_>) -> Result<(Folded, Option<Report>)> {
    let space = session.space.clone();
    let lock = Thread::lock(&space, LockWait::Command)?;
    let mut closing = Closing::new(Status::Wrapped);
    let Some(before) = Thread::active(&space.store)? else {
        let mut folded = session.fold(closing)?;
        folded.warnings.push("no thread is active, so this session was saved alone".to_owned());
        return Ok((folded, None));
    };
    half_closed::finish(&space, &lock, &half_closed::logs_that_closed(&space, &before.slug)?)?;
    let Some(thread) = Thread::active(&space.store)? else {
        return Ok((session.fold(closing)?, Some(Report::of(before, true, None))));
    };
    closing.snapshots = thread.snapshots.iter().map(|snapshot| snapshot.path.clone()).collect();
    closing.thread = Some(thread.slug.as_str().to_owned());
    let mut folded = session.fold(closing)?;
    folded.consumed.retain(|path| files::parent_of(path) != space.store.pause_dir());
    let left = Thread::named(&space.store, thread.slug.clone())?;
    let closed = left.snapshots.is_empty();
    if closed {
        thread.deactivate(&space, &lock)?;
    }
    Ok((folded, Some(Report::of(if closed { thread } else { left }, closed, None))))
}

/// Wraps up the session alone. With `finalizes`, it leaves the thread a snapshot if one is due.
pub fn keeping_thread(
    session: &mut Session<'_>,
    finalizes: bool,
) -> Result<(Folded, Option<Report>)> {
    let added = if finalizes { finalize::run(session, LockWait::Command) } else { Ok(None) };
    let mut folded = session.fold(Closing::new(Status::Wrapped))?;
    let report = added.and_then(|added| {
        Ok(Thread::active(&session.space.store)?.map(|thread| Report::of(thread, false, added)))
    });
    folded.warnings.extend(report.as_ref().err().map(finalize::warning));
    Ok((folded, report.unwrap_or_default()))
}
