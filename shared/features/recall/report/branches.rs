//! Which sessions are work in progress, and which were taken up by a later one.

use std::collections::HashSet;
use std::time::Duration;

use super::row::Row;
use crate::session::Workspace;
use crate::session::state_now::GitCheck;
use crate::store::Stored;

/// Older branches are shown as their logs left them, without asking git.
const MAX_CHECKED: usize = 20;
const GIT_LIMIT: Duration = Duration::from_secs(1);

/// Marks the latest session of each branch if it left something to do that no merge has settled.
/// `rows` are those of one store, newest first.
pub(crate) fn mark_in_progress(space: &Workspace<'_>, rows: &mut [Row]) {
    let (git, mut seen) = (GitCheck::new(space, GIT_LIMIT), HashSet::new());
    let latest = rows.iter_mut().filter(|row| row.turns > 0 && seen.insert(row.branch.clone()));
    for (nth, row) in latest.filter(|row| row.has_work_left()).enumerate() {
        let path = row.path.as_ref().filter(|_| nth < MAX_CHECKED && row.html.is_none());
        let log = path.and_then(|path| Stored::read(path).ok());
        row.in_progress = !log.is_some_and(|log| git.state_now(&log.document).is_settled);
    }
}

/// What a later session continued is no longer waiting. `rows` are newest first.
pub(crate) fn mark_continued(rows: &mut [Row]) {
    let mut continued = HashSet::new();
    for row in rows {
        if row.token.as_ref().is_some_and(|token| continued.contains(token)) {
            row.mark_continued();
        }
        continued.extend(row.continued_from.clone());
    }
}
