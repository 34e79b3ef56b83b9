//! Gives back what a compaction loses: the person's own words, their decisions, the open tasks.

use super::quote::{quoted, short};
use crate::log::escape::unescape;
use crate::log::turn::Told;
use crate::log::{Document, Heading};

pub(super) const MAX_CHARS: usize = 4000;
const REQUEST_CHARS: usize = 600;
const DECISION_CHARS: usize = 300;
const TASK_CHARS: usize = 160;
const INTRO: &str = "Record of this session before the compaction (background; these requests were \
    already handled or begun, so do not run them again):";

/// The reminder in at most `room` characters. Where not all fits, the newest is kept.
pub(super) fn reminder(own: &Document, room: usize) -> Option<String> {
    let told = own.turns().rev().map(Told::of);
    let requests = told
        .flat_map(|told| told.follow_ups.into_iter().rev().chain([told.request]))
        .map(|text| quoted(&text, REQUEST_CHARS));
    let decisions = own
        .items(Heading::Decisions)
        .rev()
        .map(|item| short(&unescape(item.content()), DECISION_CHARS));
    let tasks: Vec<String> =
        own.open_tasks().map(|task| short(&unescape(task.text), TASK_CHARS)).collect();

    let mut room = room.checked_sub(INTRO.chars().count() + 1)?;
    let tasks = list("Open tasks:", tasks.into_iter().rev(), room / 5, &mut room);
    let decisions = list("Decisions:", decisions, room / 3, &mut room);
    let requests = list("The user asked, oldest first:", requests, room, &mut room);
    let lists = [requests, decisions, tasks].concat();
    (!lists.is_empty()).then(|| format!("{INTRO}{lists}"))
}

/// A label and its entries, oldest first, within `share` characters, which are taken from `room`.
fn list(
    label: &str,
    newest_first: impl Iterator<Item = String>,
    share: usize,
    room: &mut usize,
) -> String {
    const BULLET: &str = "\n- ";
    let mut length = label.chars().count() + 1;
    let fits = |entry: &String| {
        length += entry.chars().count() + BULLET.len();
        length <= share
    };
    let mut entries: Vec<String> = newest_first.take_while(fits).collect();
    entries.reverse();
    let text = if entries.is_empty() {
        String::new()
    } else {
        format!("\n{label}{BULLET}{}", entries.join(BULLET))
    };
    *room -= text.chars().count();
    text
}
