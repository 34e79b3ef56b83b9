//! What makes a document a session log: its keys, its title and header, and its `consumed:` list.

use std::fmt::Write;

use chrono::{DateTime, Local, NaiveDate, Offset};
use serde::{Deserialize, Serialize};

use super::escape::{self, bold, code};
pub use super::item::RECOVERY_MARKER;
use super::item::is_recovery_marker;
use super::{Document, FORMAT, Frontmatter, Heading, Item, Kind, Mark, Shape};
use crate::base::client::Client;
use crate::base::text::{count, head, one_line};

/// Stands under the title of a log that was rebuilt from a transcript alone.
pub const UNVERIFIED: &str = "[RECOVERED -- UNVERIFIED]";
/// Names the pause thread that a log closed. Unlike `pause_slug`, it outlasts a later close.
pub const THREAD_KEY: &str = "thread";
const FILE_KEY: &str = "\n  - file: ";
const SUM_KEY: &str = "\n    sha256: ";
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

/// One file that a log holds whole.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Deserialize)]
pub struct Consumed {
    pub file: String,
    pub sha256: String,
}

/// A `consumed:` list with an entry that is not a name and 16 lowercase hex digits.
#[derive(Debug, PartialEq, Eq)]
pub struct Malformed;

impl Consumed {
    pub fn of(file: &str, bytes: &[u8]) -> Self {
        Self { file: file.to_owned(), sha256: crate::base::hash::prefix(bytes, 16) }
    }

    /// Reads a list that is still as wrapup wrote it, which spares starting the YAML parser.
    fn list_as_written(raw: &str) -> Option<Vec<Self>> {
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-.".contains(&byte);
        let entry = |text: &str| {
            let (file, sum) = text.split_once(SUM_KEY)?;
            let unquoted = sum.strip_prefix('"').and_then(|sum| sum.strip_suffix('"'));
            let entry = Self { file: file.to_owned(), sha256: unquoted.unwrap_or(sum).to_owned() };
            (file.bytes().all(is_plain) && file.ends_with(".md") && entry.is_well_formed())
                .then_some(entry)
        };
        let list = raw.strip_prefix("consumed:")?.strip_prefix(FILE_KEY)?.strip_suffix('\n')?;
        list.split(FILE_KEY).map(entry).collect()
    }

    fn is_well_formed(&self) -> bool {
        !self.file.is_empty()
            && self.sha256.len() == 16
            && self.sha256.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
    }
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

    pub fn consumed(&self) -> Result<Vec<Consumed>, Malformed> {
        let list = self.front.entries().find(|(key, _)| *key == "consumed");
        if let Some(entries) = list.and_then(|(_, raw)| Consumed::list_as_written(raw)) {
            return Ok(entries);
        }
        match self.front.parsed::<Option<Vec<Consumed>>>("consumed") {
            None | Some(Ok(None)) => Ok(Vec::new()),
            Some(Ok(Some(entries))) if entries.iter().all(Consumed::is_well_formed) => Ok(entries),
            Some(_) => Err(Malformed),
        }
    }

    pub fn set_consumed(&mut self, entries: &[Consumed]) {
        let mut list = String::new();
        for Consumed { file, sha256 } in entries {
            // Unquoted, an editor's YAML would take these for a number and write back another.
            let numeric = sha256.parse::<f64>().is_ok();
            let quote = if numeric { "\"" } else { "" };
            let _ = write!(list, "{FILE_KEY}{file}{SUM_KEY}{quote}{sha256}{quote}");
        }
        self.front.remove("consumed");
        self.front.set("consumed", list);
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

    /// What the session was about: the title that a person or wrapup gave it, else its first words.
    pub fn title(&self) -> Option<String> {
        let edited_header = self.header().filter(|header| !header.is_pristine());
        let retitled = edited_header.and_then(|header| {
            Some(escape::unescape(header.text.strip_prefix("**")?.split_once("**")?.0))
        });
        retitled.or_else(|| self.front.get("title")).or_else(|| {
            let first = self.items(Heading::WorkedOn).chain(self.all_items()).next()?;
            let words = if first.kind() == Some(Kind::Turn) {
                super::LoggedTurn::read(first).title
            } else {
                escape::unescape(first.content())
            };
            let words = one_line(&words.replace("**", ""));
            Some(head(words.split(". ").next()?.trim_end_matches('.'), 80).into_owned())
        })
    }

    fn header(&self) -> Option<&Item> {
        self.preamble.iter().find(|item| item.kind() == Some(Kind::Header))
    }

    /// Merges checkpoints into a log, and brings its keys and header up to date with them.
    pub fn absorb(&mut self, sources: Vec<Self>) {
        let own_title = self.front.get("title").zip(self.header());
        let given_title = own_title
            .filter(|(title, header)| !header.text.starts_with(&bold(title)))
            .map(|(title, _)| title);
        let mut latest = self.state_rev();
        for source in &sources {
            // A leftover from before the log's last close does not take the description back.
            let is_older = source.state_rev().is_some_and(|rev| Some(rev) < latest);
            let own = is_older.then(|| self.front.clone());
            self.describe_as(&source.front);
            own.iter().for_each(|own| self.describe_as(own));
            latest = latest.max(source.state_rev());
        }
        given_title.into_iter().for_each(|title| self.front.set_text("title", &title));
        self.merge(sources);
        self.refresh_header();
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

    /// Writes the line under the title afresh, unless someone has edited it.
    pub fn refresh_header(&mut self) {
        let Some(text) = self.header_text() else { return };
        let header = Item::generated(text, Mark::of(Kind::Header));
        match self.preamble.iter_mut().find(|item| item.kind() == Some(Kind::Header)) {
            Some(old) if old.is_pristine() => *old = header,
            Some(_) => {}
            None => self.preamble.push(header),
        }
    }

    fn header_text(&self) -> Option<String> {
        let front = &self.front;
        let mut parts = Vec::from_iter(front.get("title").map(|title| bold(&title)));
        parts.push(time_span(front.time("started")?, front.time("ended")?));
        let counts = [
            (self.turns().count(), "turn"),
            (self.files_changed().count(), "file"),
            (self.commits().count(), "commit"),
        ];
        parts.extend(
            counts
                .into_iter()
                .filter(|(number, _)| *number > 0)
                .map(|(number, noun)| count(number, noun)),
        );
        parts.extend(front.get("branch").map(|branch| format!("branch {}", code(&branch))));
        parts.extend(
            front
                .get("checkout")
                .filter(|_| front.flag("worktree"))
                .map(|path| format!("worktree {}", code(&path))),
        );
        let continued = front.continued_from();
        parts.extend(continued.map(|token| format!("continues session {}", code(&token))));
        let resume = self.resume_command().map(|command| format!("\nResume: {}", code(&command)));
        Some(parts.join(" · ") + &resume.unwrap_or_default())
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

/// "09:12–10:40 UTC+1", with dates when the day changes.
fn time_span(start: DateTime<Local>, end: DateTime<Local>) -> String {
    let minutes = end.offset().fix().local_minus_utc() / 60;
    let zone = match (minutes, minutes.abs() / 60, minutes.abs() % 60) {
        (0, ..) => String::new(),
        (_, hours, 0) => format!("{}{hours}", if minutes < 0 { '-' } else { '+' }),
        (_, hours, rest) => format!("{}{hours}:{rest:02}", if minutes < 0 { '-' } else { '+' }),
    };
    let pattern = if start.date_naive() == end.date_naive() { "%H:%M" } else { "%b %-d %H:%M" };
    format!("{}–{} UTC{zone}", start.format(pattern), end.format(pattern))
}
