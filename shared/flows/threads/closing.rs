//! What a wrap-up does with the active thread: folds it into the session's log, or keeps it open.
//!
//! Invariant: the log is published first, then the snapshots that it proves kept are deleted, and
//! the pointer goes last. After a kill, [`finish`] takes the remaining steps from the log alone.

use std::path::PathBuf;

use chrono::NaiveDate;
use serde::Serialize;

use super::{Slug, Thread, finalize};
use crate::Result;
use crate::base::error::if_readable;
use crate::base::files::{self, MAX_DOCUMENT_BYTES};
use crate::document::Frontmatter;
use crate::document::log::{Status, THREAD_KEY};
use crate::flows::Workspace;
use crate::flows::fold::{Closing, Folded};
use crate::flows::session::Session;
use crate::store::proof::Proof;
use crate::store::{Lock, Patience, Stored};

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
    let lock = Thread::lock(&space, Patience::Command)?;
    let mut closing = Closing::new(Status::Wrapped);
    let Some(before) = Thread::active(&space.store)? else {
        let mut folded = session.fold(closing)?;
        folded.warnings.push("no thread is active, so this session was saved alone".to_owned());
        return Ok((folded, None));
    };
    finish(&space, &lock, &logs_that_closed(&space, &before.slug)?)?;
    let Some(thread) = Thread::active(&space.store)? else {
        return Ok((session.fold(closing)?, Some(Report::of(before, true, None))));
    };
    closing.snapshots = thread.snapshots.iter().map(|snapshot| snapshot.path.clone()).collect();
    closing.keys.set(THREAD_KEY, thread.slug.yaml());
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
    let added = if finalizes { finalize::run(session, Patience::Command) } else { Ok(None) };
    let mut folded = session.fold(Closing::new(Status::Wrapped))?;
    let report = added.and_then(|added| {
        Ok(Thread::active(&session.space.store)?.map(|thread| Report::of(thread, false, added)))
    });
    folded.warnings.extend(report.as_ref().err().map(finalize::warning));
    Ok((folded, report.unwrap_or_default()))
}

fn closed_slug(front: &Frontmatter) -> Option<Slug> {
    Slug::parse(&front.get(THREAD_KEY)?)
}

/// Any session's, since the wrap-up that was killed may have been another's.
fn logs_that_closed(space: &Workspace<'_>, slug: &Slug) -> Result<Vec<Stored>> {
    let mut found = Vec::new();
    for path in space.store.logs()? {
        let text = if_readable(files::read_text(&path, MAX_DOCUMENT_BYTES))?;
        if text.and_then(|text| closed_slug(&Frontmatter::split(&text).0)).as_ref() == Some(slug) {
            found.push(path);
        }
    }
    Stored::read_all(found)
}

/// Completes the closing of the active thread, if one of these logs began it.
pub(super) fn finish(space: &Workspace<'_>, lock: &Lock, logs: &[Stored]) -> Result<()> {
    let Some(thread) = Thread::active(&space.store)? else { return Ok(()) };
    let closed_it = |log: &&Stored| closed_slug(&log.document.front).as_ref() == Some(&thread.slug);
    let logs: Vec<&Stored> = logs.iter().filter(closed_it).collect();
    if logs.is_empty() {
        return Ok(());
    }
    // The run that published a log may have died before making its name durable.
    logs.iter().try_for_each(|log| files::sync_dir(files::parent_of(&log.path)))?;
    let (proof, _) = Proof::from_logs(lock, logs.iter().copied());
    for snapshot in thread.history()?.snapshots {
        if proof.covers(&snapshot.path, &snapshot.bytes) {
            proof.delete(&snapshot.path)?;
        }
    }
    // A pointer that is newer than the logs begins another thread of the same name.
    let pointed_at = files::modified(&space.store.thread_pointer());
    let is_old = !thread.snapshots.is_empty()
        || logs.iter().any(|log| files::modified(&log.path) >= pointed_at);
    if is_old && Thread::named(&space.store, thread.slug.clone())?.snapshots.is_empty() {
        thread.deactivate(space, lock)?;
    }
    Ok(())
}
