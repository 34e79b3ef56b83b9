//! Sets a session's work against a moment, such as that of a snapshot.

use chrono::{DateTime, Local};

use crate::log::{Document, Item, Kind, LoggedTurn};

/// The time of a checkpoint's last row, note or summary. Its file's time says nothing of that,
/// since a recovery rewrites it.
pub(crate) fn last_active(checkpoint: &Document) -> Option<DateTime<Local>> {
    let written = checkpoint.all_items().filter(|item| item.kind() != Some(Kind::State));
    written.filter_map(Item::at).chain(checkpoint.front.ended()).max()
}

/// The turns that began after `then`; with no time, all of them.
pub(crate) fn turns(
    session: &Document,
    then: Option<DateTime<Local>>,
) -> impl DoubleEndedIterator<Item = LoggedTurn> {
    session.turns().filter(move |turn| then.is_none() || turn.at() > then).map(LoggedTurn::read)
}

/// Whether a turn after `then` changed a file or made a commit.
pub(crate) fn moved_on(session: &Document, then: Option<DateTime<Local>>) -> bool {
    turns(session, then).any(|turn| !turn.files.is_empty() || !turn.commits.is_empty())
}
