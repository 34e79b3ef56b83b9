//! What makes a document a session log: its status, its number and its remarks, and how it takes
//! in checkpoints.

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

pub use super::consumed::{Consumed, Malformed};
use super::item::{RECOVERY_MARKER, is_recovery_marker};
use super::{Document, FORMAT, Frontmatter, Item, Shape, removed};
use crate::base::client::Client;

/// Stands under the title of a log that was rebuilt from a transcript alone.
pub const UNVERIFIED: &str = "[RECOVERED -- UNVERIFIED]";
/// Names the pause thread that a log closed. Unlike `pause_slug`, it outlasts a later close.
pub const THREAD_KEY: &str = "thread";
pub(super) const TITLE: &str = "# Session Summary";

/// The keys that describe the session. Checkpoints carry them, and a log takes the latest.
pub const SESSION_KEYS: [&str; 15] = [
    "client",
    "session_id",
    "root",
    "through",
    "forked_from",
    "continued_from",
    "title",
    "branch",
    "checkout",
    "worktree",
    "started",
    "ended",
    "changed",
    "unattended",
    "put_aside",
];

/// How a log was last closed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Wrapped,
    AutoSaved,
    Recovered,
}

impl Status {
    pub fn of(front: &Frontmatter) -> Self {
        if front.flag("auto-recovered") || front.get("case").is_some_and(|case| case == "recovered")
        {
            Self::Recovered
        } else if front.flag("auto-saved") {
            Self::AutoSaved
        } else {
            Self::Wrapped
        }
    }

    /// Sets the keys of exactly one of OneBrain's log variants.
    pub fn stamp(self, front: &mut Frontmatter) {
        let thread = front.entries().find(|(key, _)| *key == THREAD_KEY && self == Self::Wrapped);
        let slug = thread.and_then(|(_, raw)| Some(raw.split_once(':')?.1.trim().to_owned()));
        front.set_flag("auto-saved", self == Self::AutoSaved);
        front.set_flag("synthesized_from_checkpoints", slug.is_none());
        front.set_flag("auto-recovered", self == Self::Recovered);
        front.set_flag("synthesized_from_pause", slug.is_some());
        match slug {
            Some(slug) => front.set("pause_slug", slug),
            None => front.remove("pause_slug"),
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
        log.front.set("tags", "[session-log]");
        log.front.set("date", date);
        log.front.set("session_token", if token.is_empty() { "\"\"" } else { token });
        log.front.set("session", "");
        status.stamp(&mut log.front);
        log.front.set("format", FORMAT);
        log.preamble.push(Item::plain(TITLE));
        log
    }

    /// Gives a log its number, in the frontmatter and in the title.
    pub fn set_number(&mut self, date: NaiveDate, number: u32) {
        self.front.set("session", format_args!("{number:02}"));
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

    /// Adds a line under the header, unless it is there.
    pub fn add_remark(&mut self, text: String) {
        if self.preamble.iter().all(|item| item.text != text) {
            self.preamble.push(Item::plain(text));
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

    /// Takes over what a later checkpoint says of the session.
    pub fn describe_as(&mut self, later: &Frontmatter) {
        for key in SESSION_KEYS {
            let times = || self.front.time(key).zip(later.time(key));
            let is_settled = match key {
                "changed" => self.front.flag(key),
                "started" => times().is_some_and(|(own, other)| own <= other),
                "ended" => times().is_some_and(|(own, other)| own >= other),
                _ => false,
            };
            if !is_settled {
                self.front.copy(key, later);
            }
        }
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
        self.front.get("session_id").filter(is_plain).map(|id| self.client().resume_command(&id))
    }
}
