//! What a start tells the model. Earlier work is a record, not to obey or re-run; only the standing
//! notes are meant to be followed.
//!
//! Invariant: it fits in [`MAX_CHARS`], but for a handoff or a replacement that is longer than its
//! share. Each part has a share of the room, and the conversation gets what they leave.

mod conversation;
mod excerpt;
mod list;
mod quotes;
mod record;
mod sessions;
mod state;

pub use super::previous::{Previous, Situation};

use super::quote::{self, quoted, short};
use super::work::{GIT_LIMIT, Work};
use super::{Additions, Start};
use crate::config::Briefing;
use crate::log::Document;
use crate::session::state_now::{GitCheck, StateNow};
use list::List;

/// The most that a start tells the model, the token and any advice included.
pub const MAX_CHARS: usize = 3000;
/// A longer handoff takes no more from the rest.
const HANDOFF_SHARE: usize = 1200;

/// What a briefing is about.
pub(super) enum Subject<'a> {
    Nothing,
    Work(&'a Work),
    /// After a compaction, the session itself.
    Own(&'a Document, &'a StateNow),
}

impl Subject<'_> {
    /// Its own to-do items that are open, and that `added` does not list.
    pub(crate) fn todos(&self, added: &Additions) -> Vec<String> {
        let log = match self {
            Self::Work(work) if work.is_in_hand && !work.latest.now.is_settled => {
                &work.latest.session.log
            }
            Self::Own(log, _) => log,
            _ => return Vec::new(),
        };
        let open = log.open_tasks().filter(|task| !task.stale).map(|task| task.plain_text());
        open.filter(|text| added.tasks.iter().all(|task| task.text != *text)).collect()
    }
}

/// The lines, in what `taken` characters leave of the limit.
pub(super) fn lines(
    start: &Start<'_>,
    subject: &Subject<'_>,
    added: &Additions,
    taken: usize,
) -> Vec<String> {
    let handoff = Vec::from_iter(added.handoff.clone());
    if start.space.config.briefing == Briefing::Off {
        return added.replacement.iter().chain(&added.thread).cloned().chain(handoff).collect();
    }
    let room = MAX_CHARS
        .saturating_sub(taken + length(&added.thread) + length(&handoff).min(HANDOFF_SHARE));
    let notes = added.notes.iter().map(|note| quoted(note, (room / 6).min(400)));
    let notes =
        List::new("The user asked you to remember: ", usize::MAX, notes).shown_by("wrapup notes");
    let notes = list::fitted(&[notes], room / 4);
    let subject = if added.replacement.is_some() { &Subject::Nothing } else { subject };
    let open = open_items(subject, added, room);
    let room = room.saturating_sub(length(&notes) + length(&open));
    let (record, more) = match (&added.replacement, subject) {
        (Some(replacement), _) => (vec![replacement.clone()], None),
        (None, Subject::Nothing) => (Vec::new(), None),
        (None, Subject::Work(work)) if work.is_in_hand => {
            let more = record::pointer(work);
            (record::in_full(start, work, room.saturating_sub(length(&[&more]))), Some(more))
        }
        (None, Subject::Work(work)) => (record::in_short(start, work, room), None),
        (None, Subject::Own(log, now)) => (record::after_compaction(log, now, room), None),
    };
    [notes, record, open, added.thread.clone(), Vec::from_iter(more), handoff].concat()
}

/// What is said beside a replacement, apart from the token and any advice.
pub(crate) fn beside_replacement(start: &Start<'_>, added: &Additions) -> String {
    lines(start, &Subject::Nothing, added, 0).join("\n")
}

/// What git says now of a session's work.
pub(crate) fn repository_now(start: &Start<'_>, log: &Document) -> Vec<String> {
    let now = GitCheck::new(start.space, GIT_LIMIT).state_now(log);
    list::fitted(&state::now(log, &now), MAX_CHARS / 4)
}

/// The next step and the open tasks.
fn open_items(subject: &Subject<'_>, added: &Additions, room: usize) -> Vec<String> {
    let step = added.next_step.iter().map(|step| {
        format!("Next step (from {}): {}", short(&step.origin, 80), quoted(&step.text, room / 8))
    });
    let tasks = added.tasks.iter().map(|task| format!("{} {}", task.id, quoted(&task.text, 90)));
    let tasks = List::new("Open tasks (`wrapup tasks done ID` ticks one): ", 8, tasks);
    let todos = subject.todos(added).into_iter().map(|text| quoted(&text, 80));
    let lists = [tasks.shown_by("wrapup tasks"), List::new("Unfinished to-dos: ", 5, todos)];
    step.chain(list::fitted(&lists, room / 5)).collect()
}

/// The characters that some lines take, with their line ends.
pub(super) fn length(lines: &[impl AsRef<str>]) -> usize {
    lines.iter().map(|line| line.as_ref().chars().count() + 1).sum()
}
