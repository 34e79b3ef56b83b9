//! The newest handoff of some work, and the step that it gives. Only the store is read.

use std::cmp::Reverse;

use chrono::{DateTime, Local};

use super::history::HandoffEntry;
use super::label::Label;
use super::record::{self, label_of};
use super::reload;
use crate::Result;
use crate::base::error::if_readable;
use crate::base::files;
use crate::features::carried::next_step::Step;
use crate::log::{self, Document, Heading, Kind, Task, body};
use crate::session::Workspace;
use crate::session::start::quote::{quoted, short};
use crate::store::names;

/// A start reads at most so many records, those that were written last.
const RECORDS_READ: usize = 16;
const GIST_CHARS: usize = 850;
const GIST_SECTIONS: usize = 5;

pub(crate) struct Handoff {
    pub label: Label,
    pub entry: HandoffEntry,
}

impl Handoff {
    /// The newest entry of each record that was written lately.
    pub(crate) fn recent(space: &Workspace<'_>) -> Result<Vec<Self>> {
        let dir = space.store.labelled_dir();
        let all = files::names_in(&dir)?;
        let documents = all.iter().filter(|name| names::is_document(name, &all));
        let mut paths: Vec<_> = documents.map(|name| dir.join(name)).collect();
        paths.retain(|path| label_of(path).archived().is_none());
        paths.sort_by_cached_key(|path| Reverse(files::modified(path)));
        let mut found = Vec::new();
        for path in paths.iter().take(RECORDS_READ) {
            let history = if_readable(record::read(path))?.map(|(history, _)| history);
            let mut entries = history.into_iter().flat_map(|history| history.entries);
            let entry = entries.find(|entry| space.admit(entry.token.clone()).is_ok());
            found.extend(entry.map(|entry| Self { label: label_of(path), entry }));
        }
        Ok(found)
    }

    pub(crate) fn latest(recent: &[Self], wanted: impl Fn(&HandoffEntry) -> bool) -> Option<&Self> {
        recent.iter().rev().filter(|it| wanted(&it.entry)).max_by_key(|it| it.entry.time)
    }

    pub(crate) fn at(&self) -> DateTime<Local> {
        self.entry.time.with_timezone(&Local)
    }

    fn body(&self) -> Document {
        body::parse(&self.entry.body(), Kind::Note, self.at())
    }

    /// Its sections, cut to share a start's room.
    pub(crate) fn gist(&self, ago: &str) -> String {
        let (label, body) = (&self.label, self.body());
        let command = reload::command(label);
        let mut lines =
            vec![format!("Handoff {label}, saved {ago} (background; whole: `{command}`):")];
        let sections = &body.sections[..body.sections.len().min(GIST_SECTIONS)];
        let texts = sections.iter().map(|section| {
            let items: Vec<_> = section.items().map(|item| item.plain_text()).collect();
            (short(&section.name, 30), items.join("; "))
        });
        let mut room = GIST_CHARS;
        for (at, (name, text)) in texts.enumerate() {
            let text = quoted(&text, room / (sections.len() - at));
            room = room.saturating_sub(text.chars().count());
            lines.push(format!("  {name}: {text}"));
        }
        let worktree = self.entry.field("Resume").map(|step| quoted(step, 200));
        lines.extend(worktree.map(|step| format!("  This work is in a worktree: {step}")));
        lines.join("\n")
    }

    /// The first thing under Next that is not ticked.
    pub(crate) fn step(&self) -> Option<Step> {
        let body = self.body();
        let mut next = body.items(Heading::ResumeWith).chain(body.items(Heading::Actions));
        let text = next.find_map(|item| match Task::parse(&item.text) {
            _ if body::says_none(item) => None,
            Some(task) => task.is_open().then(|| task.plain_text()),
            None => Some(log::plain_line(item.content())),
        })?;
        Some(Step { text, at: Some(self.at()), origin: format!("the handoff {}", self.label) })
    }
}
