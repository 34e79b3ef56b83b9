//! Finishes the closing of a thread that was killed after its log was published.
//!
//! The log alone says what is left to do: it names the thread, and proves its snapshots kept.

use super::{Slug, Thread};
use crate::Result;
use crate::base::error::if_readable;
use crate::base::files::{self, MAX_DOCUMENT_BYTES};
use crate::log::Frontmatter;
use crate::session::Workspace;
use crate::store::proof::Proof;
use crate::store::{Lock, Stored};

fn closed_slug(front: &Frontmatter) -> Option<Slug> {
    Slug::parse(&front.closed_thread()?)
}

/// Any session's, since the wrap-up that was killed may have been another's.
pub(super) fn logs_that_closed(space: &Workspace<'_>, slug: &Slug) -> Result<Vec<Stored>> {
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
    for snapshot in thread.history(space)?.snapshots {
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
