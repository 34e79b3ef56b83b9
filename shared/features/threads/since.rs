//! Sets a session's work against a snapshot, in time. Pure.

use chrono::{DateTime, Local};

use super::thread;
use crate::log::turn::Told;
use crate::log::{Document, Item, Kind};
use crate::store::Stored;

pub fn time_of(item: &Item) -> Option<DateTime<Local>> {
    Some(item.mark.as_ref()?.at?.with_timezone(&Local))
}

/// The time of a checkpoint's last row, note or summary. Its file's time says nothing of that,
/// since a recovery rewrites it.
pub fn last_active(checkpoint: &Document) -> Option<DateTime<Local>> {
    let written = checkpoint.all_items().filter(|item| item.kind() != Some(Kind::State));
    written.filter_map(time_of).chain(checkpoint.front.time("ended")).max()
}

/// The items that came after a snapshot; with none, all of them.
pub fn after<'i>(
    snapshot: Option<&Stored>,
    items: impl Iterator<Item = &'i Item>,
) -> Vec<&'i Item> {
    let then = snapshot.and_then(thread::time_of);
    items.filter(|item| then.is_none() || time_of(item) > then).collect()
}

/// Whether one of these turns changed a file or made a commit.
pub fn moved_on(turns: &[&Item]) -> bool {
    let mut told = turns.iter().map(|turn| Told::of(turn));
    told.any(|told| !told.files.is_empty() || !told.commits.is_empty())
}
