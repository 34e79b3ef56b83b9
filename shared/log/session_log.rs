//! What makes a document a session log: its status, its number and its remarks, and how it takes
//! in checkpoints.

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

pub use super::consumed::{Consumed, Malformed};
use super::item::{RECOVERY_MARKER, is_recovery_marker};
use super::{Document, FORMAT, FileKind, Frontmatter, Item, Shape, removed};
use crate::base::client::Client;

/// Stands under the title of a log that was rebuilt from a transcript alone.
const UNVERIFIED: &str = "[RECOVERED -- UNVERIFIED]";
pub(super) const TITLE: &str = "# Session Summary";

/// How a log was last closed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Wrapped,
    AutoSaved,
    Recovered,
}

impl Status {
    pub(super) fn of(front: &Frontmatter) -> Self {
        if front.raw.flag("auto-recovered")
            || front.raw.get("case").is_some_and(|case| case == "recovered")
        {
            Self::Recovered
        } else if front.raw.flag("auto-saved") {
            Self::AutoSaved
        } else {
            Self::Wrapped
        }
    }

    /// Sets the keys of exactly one of OneBrain's log variants.
    pub fn stamp(self, front: &mut Frontmatter) {
        let thread = front.raw.entries().find(|(key, _)| *key == "thread" && self == Self::Wrapped);
        let slug = thread.and_then(|(_, raw)| Some(raw.split_once(':')?.1.trim().to_owned()));
        front.raw.set_flag("auto-saved", self == Self::AutoSaved);
        front.raw.set_flag("synthesized_from_checkpoints", slug.is_none());
        front.raw.set_flag("auto-recovered", self == Self::Recovered);
        front.raw.set_flag("synthesized_from_pause", slug.is_some());
        match slug {
            Some(slug) => front.raw.set("pause_slug", slug),
            None => front.raw.remove("pause_slug"),
        }
    }
}

/// The tokens that a log's recovery markers name, read without parsing the rest of its body.
pub(crate) fn recovered_tokens(body: &str) -> impl Iterator<Item = &str> {
    let marked = body.lines().filter_map(|line| line.strip_prefix(RECOVERY_MARKER));
    marked.filter_map(|rest| rest.split([':', ' ']).next())
}

fn recovery_marker(token: &str, date: NaiveDate) -> String {
    format!("{RECOVERY_MARKER}{token}:{date} -->")
}

impl Document {
    /// An empty log. It gets its number when it is published.
    pub fn new_log(token: &str, date: NaiveDate, status: Status) -> Self {
        let mut log = Self::default();
        log.front.raw.set("tags", "[session-log]");
        log.front.raw.set("date", date);
        log.front.raw.set("session_token", if token.is_empty() { "\"\"" } else { token });
        log.front.raw.set("session", "");
        status.stamp(&mut log.front);
        log.front.raw.set("format", FORMAT);
        log.preamble.push(Item::plain(TITLE));
        log
    }

    /// The text of a log or a snapshot with another number, if it has one. Every other line stays.
    pub fn renumbered(text: &str, kind: FileKind, old: u32, new: u32) -> Option<String> {
        let (mut front, body) = Frontmatter::split(text);
        front.has_number(kind).then(|| front.set_number(kind, new))?;
        let title = body.lines().find(|line| line.starts_with("# ")).unwrap_or_default();
        let [old, padded, new] = [old.to_string(), format!("{old:02}"), new.to_string()]
            .map(|n| format!("(Session {n})"));
        Some(format!(
            "{front}{}",
            body.replacen(title, &title.replace(&old, &new).replace(&padded, &new), 1)
        ))
    }

    /// Gives a log its number, in the frontmatter and in the title.
    pub fn set_number(&mut self, date: NaiveDate, number: u32) {
        self.front.raw.set("session", format_args!("{number:02}"));
        let title = format!("{TITLE} : {} (Session {number})", date.format("%B %d, %Y"));
        for item in &mut self.preamble {
            if let Some(old) = item.text.lines().find(|line| line.starts_with(TITLE)) {
                item.text = item.text.replacen(old, &title, 1);
            }
        }
    }

    pub fn has_recovery_marker(&self, token: &str, date: NaiveDate) -> bool {
        let marker = recovery_marker(token, date);
        self.preamble.iter().any(|item| item.text.lines().any(|line| line.trim_end() == marker))
    }

    /// Adds a marker after those that open the body, unless it is there.
    pub fn add_recovery_marker(&mut self, token: &str, date: NaiveDate) {
        if self.has_recovery_marker(token, date) {
            return;
        }
        let marker = recovery_marker(token, date);
        match self
            .preamble
            .first_mut()
            .filter(|item| item.mark.is_none() && item.shape() == Shape::Prose)
        {
            Some(first) => {
                let mut lines: Vec<&str> = first.text.lines().collect();
                lines.insert(
                    lines.iter().take_while(|line| is_recovery_marker(line)).count(),
                    &marker,
                );
                first.text = lines.join("\n");
            }
            None => self.preamble.insert(0, Item::plain(marker)),
        }
    }

    pub fn is_unverified(&self) -> bool {
        self.preamble.iter().any(|item| item.text.lines().any(|line| line.trim() == UNVERIFIED))
    }

    pub fn set_unverified(&mut self, unverified: bool) {
        if unverified && !self.is_unverified() {
            self.preamble.insert(self.preamble.len().min(1), Item::plain(UNVERIFIED));
        } else if !unverified {
            for item in &mut self.preamble {
                item.text = item
                    .text
                    .lines()
                    .filter(|line| line.trim() != UNVERIFIED)
                    .collect::<Vec<_>>()
                    .join("\n");
            }
            self.preamble.retain(|item| !item.text.is_empty());
        }
    }

    /// Merges checkpoints into a log, and brings its keys and header up to date with them.
    pub fn absorb(&mut self, mut sources: Vec<Self>) {
        removed::keep_removed_out(&[self], &mut sources);
        let given_title = self.is_retitled().then(|| self.stated_title());
        let mut latest = self.state_rev();
        for source in &sources {
            // A leftover from before the log's last close does not take the description back.
            let is_older = source.state_rev().is_some_and(|rev| Some(rev) < latest);
            let own = is_older.then(|| self.front.clone());
            self.describe_as(&source.front);
            own.iter().for_each(|own| self.describe_as(own));
            latest = latest.max(source.state_rev());
        }
        given_title.into_iter().for_each(|title| self.keep_title(title));
        self.merge(sources);
        self.refresh_header();
        self.refresh_achieved();
    }

    pub fn client(&self) -> Client {
        self.front.client()
    }

    /// The command that takes the session up again. An id that a shell could misread gives none.
    pub fn resume_command(&self) -> Option<String> {
        let is_plain = |id: &String| {
            !id.starts_with('-')
                && id.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        self.front
            .raw
            .get("session_id")
            .filter(is_plain)
            .map(|id| self.client().resume_command(&id))
    }
}
