//! Names the active pause thread at a start, and its next step.

use super::quote::{quoted, short};
use crate::base::text::count;
use crate::features::threads::overview::Overview;
use crate::session::Workspace;
use crate::store::state::recent::Recent;

pub(super) fn for_model(thread: &Overview) -> String {
    let step =
        thread.resume_with.as_ref().map(|step| format!(" Resume With: {}", quoted(step, 200)));
    format!(
        "Active thread {} ({}; background until the user takes it up with /unpause).{}",
        thread.slug,
        count(thread.snapshots, "snapshot"),
        step.unwrap_or_default()
    )
}

pub(super) fn for_user(thread: &Overview) -> String {
    let step = thread.resume_with.as_ref().map(|step| format!(": {}", short(step, 100)));
    format!("wrapup: thread {} is paused{} → /unpause", thread.slug, step.unwrap_or_default())
}

/// Whether another session has moved the thread on since this one was last closed.
pub(super) fn is_news(space: &Workspace<'_>, thread: &Overview, token: &str) -> bool {
    let updated = thread.updated.map(|updated| updated.timestamp());
    let recent = Recent::hints(space.env, &space.project);
    thread.token.as_deref() != Some(token)
        && (recent.entries.iter().find(|entry| entry.token == token))
            .is_some_and(|own| Some(own.ended) < updated)
}
