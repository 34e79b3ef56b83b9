//! What people and models wrote into a document: notes, a summary, questions and tasks.

use std::collections::HashSet;

use chrono::{DateTime, Local};

use super::task::{self, Task};
use super::{Document, Heading, Item, Kind, body, plain_text, turn};

/// An entry that `wrapup note` or `/note` stored.
#[derive(Debug, Clone, PartialEq)]
pub struct LoggedNote {
    pub id: Option<String>,
    /// `Note`, `Remember`, `Methodology`, `Research` or `Other`.
    pub kind: Kind,
    /// The section that it stands in, if wrapup knows it.
    pub heading: Option<Heading>,
    pub at: Option<DateTime<Local>>,
    pub text: String,
}

const RETIRED: &str = " _(retired)_";

/// The line of a standing note has one of these.
pub(crate) const STANDING_SIGNS: [&str; 2] = ["wrapup remember", "wrapup methodology"];

/// False only if a file has neither a standing note nor a task, which spares parsing it.
pub fn may_hold_notes_or_tasks(bytes: &[u8]) -> bool {
    // A NUL means UTF-16, in which these signs are spelled otherwise.
    let signs = ["[ ] ", "[/] ", "[x] ", "[X] ", "[-] ", "\0"];
    STANDING_SIGNS
        .iter()
        .chain(&signs)
        .any(|sign| memchr::memmem::find(bytes, sign.as_bytes()).is_some())
}

impl Document {
    /// The notes of every section, as plain text.
    pub fn notes(&self) -> impl DoubleEndedIterator<Item = LoggedNote> {
        self.sections.iter().flat_map(|section| {
            section.items().filter_map(|item| {
                Some(LoggedNote {
                    id: item.id().map(str::to_owned),
                    kind: item.kind().filter(|kind| kind.is_note())?,
                    heading: section.known,
                    at: item.at(),
                    text: item.plain_text(),
                })
            })
        })
    }

    /// A document of its notes alone.
    pub(crate) fn only_notes(&self) -> Self {
        let mut notes = Self::default();
        for section in &self.sections {
            for item in section.items().filter(|item| item.kind().is_some_and(Kind::is_note)) {
                notes.push(section.known.unwrap_or(Heading::WorkedOn), item.clone());
            }
        }
        notes
    }

    /// What a wrap-up, a person or another tool wrote of the work, as plain text.
    pub fn summary(&self) -> Option<String> {
        let of_kind = |kind: Option<Kind>| {
            let items = self.items(Heading::WorkedOn).filter(|item| item.kind() == kind);
            Some(items.map(Item::plain_text).collect::<Vec<_>>().join("\n"))
                .filter(|text| !text.is_empty())
        };
        // The unmarked prose of a log that closed a thread is that thread's old snapshots.
        of_kind(Some(Kind::Wrap))
            .or_else(|| of_kind(None).filter(|_| self.front.closed_thread().is_none()))
    }

    /// What people and models wrote under a heading, as plain text. Turns, the state, drafts and
    /// entries such as "None." are left out.
    pub fn written_under(&self, heading: Heading) -> impl DoubleEndedIterator<Item = String> {
        let is_written = |item: &&Item| {
            !matches!(
                item.kind(),
                Some(Kind::Turn | Kind::State | Kind::Header | Kind::Draft | Kind::Decision)
            ) && !body::says_none(item)
        };
        self.items(heading).filter(is_written).map(Item::plain_text)
    }

    /// Every task of Action Items, nested ones too, and then the to-dos that the model closed.
    pub fn tasks(&self) -> impl Iterator<Item = Task<'_>> {
        let listed: Vec<Task<'_>> = task::tasks_in(self.items(Heading::Actions)).collect();
        let mut seen: HashSet<String> = listed.iter().map(|task| task.identity()).collect();
        listed
            .into_iter()
            .chain(self.closed_todos().filter(move |task| seen.insert(task.identity())))
    }

    /// The to-dos that the model ticked or dropped, as its turns record them.
    pub(super) fn closed_todos(&self) -> impl Iterator<Item = Task<'_>> {
        self.turns().flat_map(|item| turn::closed_todos(&item.text))
    }

    /// Takes the model's closed to-dos out of Action Items, which is for what is left to do. Their
    /// turns keep them. A task that a person or a wrap-up wrote stays, ticked or not.
    pub fn tidy_actions(&mut self) {
        let closed: HashSet<String> =
            self.closed_todos().map(|task| task.text.to_owned()).collect();
        self.retain(Heading::Actions, |item| {
            let task = Task::parse(&item.text).filter(|_| item.mark.is_none());
            task.is_none_or(|task| task.is_open() || !closed.contains(task.text))
        });
    }

    /// The tasks that a wrap-up or a note recorded, as opposed to the model's own to-do list.
    pub fn deliberate_tasks(&self) -> impl Iterator<Item = Task<'_>> {
        let is_deliberate = |kind: Kind| kind == Kind::Wrap || kind.is_note();
        let items = self.items(Heading::Actions);
        task::tasks_in(items.filter(move |item| item.kind().is_some_and(is_deliberate)))
    }

    /// Turns a standing note into an ordinary one that says so. False if there is none by this id.
    pub fn retire_note(&mut self, id: &str) -> bool {
        let mut found = false;
        for item in self.items_mut() {
            if item.id() == Some(id)
                && matches!(item.kind(), Some(Kind::Remember | Kind::Methodology))
            {
                item.text.insert_str(item.first_line().len(), RETIRED);
                item.mark.iter_mut().for_each(|mark| mark.kind = Kind::Note);
                found = true;
            }
        }
        found
    }

    pub fn open_tasks(&self) -> impl Iterator<Item = Task<'_>> {
        task::tasks_in(self.items(Heading::Actions)).filter(|task| task.is_open())
    }
}

impl Item {
    /// The item's words, without its bullet sign.
    pub fn plain_text(&self) -> String {
        plain_text(self.content())
    }
}
