//! Which tasks are open. The newest document that names a task says so.

use std::collections::HashSet;

use crate::base::hash;
use crate::log::{Document, FileKind, Task};
use crate::session::Workspace;
use crate::store::Stored;

/// It comes from the project and the words, so it stays the same as the list changes.
pub fn id_of(space: &Workspace<'_>, task: Task<'_>) -> String {
    let due = task.due().unwrap_or_default();
    hash::prefix(format!("{} {} {due}", space.project.id, task.identity()), 6)
}

/// The tasks of a wrap-up, a pause or a note. The model's own to-dos are not among them.
pub fn deliberate(document: &Document) -> impl Iterator<Item = Task<'_>> {
    let front = &document.front;
    let is_pause = front.file_kind() == Some(FileKind::Snapshot) && !front.is_automatic_snapshot();
    let marked: Vec<Task<'_>> = document.deliberate_tasks().collect();
    document.tasks().filter(move |task| is_pause || marked.contains(task))
}

/// Goes through documents from the newest back.
#[derive(Default)]
pub struct OpenTasks {
    /// The ids of the tasks that were given or closed, and the words of those closed without a date.
    settled: HashSet<String>,
}

impl OpenTasks {
    /// The `wanted` tasks that are open in this document and that no newer one has named.
    pub fn next<'d>(
        &mut self,
        space: &Workspace<'_>,
        document: &'d Document,
        wanted: impl Iterator<Item = Task<'d>>,
    ) -> Vec<(String, Task<'d>)> {
        let open = wanted.filter(|task| task.is_open()).map(|task| (id_of(space, task), task));
        let is_news = |(id, task): &(String, Task<'_>)| {
            !self.settled.contains(&task.identity()) && self.settled.insert(id.clone())
        };
        let open = open.filter(is_news).collect();
        let key = |task: Task<'_>| task.due().map_or(task.identity(), |_| id_of(space, task));
        self.settled.extend(document.tasks().filter(|task| !task.is_open()).map(key));
        open
    }
}

/// Of files that come newest first, keeps those that have an open task or close an older one's.
pub(super) fn keep_relevant(files: &mut Vec<Stored>) {
    let mut open_so_far = HashSet::new();
    files.reverse();
    files.retain(|Stored { document, .. }| {
        let closes = |task: Task<'_>| !task.is_open() && open_so_far.contains(&task.identity());
        let closes_one = document.tasks().any(closes);
        let own: Vec<_> = deliberate(document).filter(|task| task.is_open()).collect();
        open_so_far.extend(own.iter().map(|task| task.identity()));
        closes_one || !own.is_empty()
    });
    files.reverse();
}
