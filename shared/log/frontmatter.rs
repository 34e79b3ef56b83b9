//! The frontmatter keys of logs, checkpoints and snapshots, as typed values.

use std::fmt;

use chrono::{DateTime, Local, NaiveDate};

use super::FORMAT;
use super::session_log::Status;
use crate::base::client::Client;
use crate::base::frontmatter::RawFrontmatter;
use crate::facts::model::SessionState;

const AUTOMATIC_TRIGGER: &str = "auto-finalize";

/// Its keys are known only in this module's folder. One that nobody sets keeps its exact lines.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Frontmatter {
    pub(super) raw: RawFrontmatter,
}

impl fmt::Display for Frontmatter {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.raw.fmt(out)
    }
}

/// What a stored file is, by the key that holds its number.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    Log,
    Checkpoint,
    Snapshot,
}

impl FileKind {
    fn number_key(self) -> &'static str {
        match self {
            Self::Log => "session",
            Self::Checkpoint => "checkpoint",
            Self::Snapshot => "pause",
        }
    }
}

/// What a pause snapshot's frontmatter says.
pub struct SnapshotKeys<'a> {
    pub date: NaiveDate,
    pub number: u32,
    pub thread: &'a str,
    pub token: Option<&'a str>,
    pub automatic: bool,
    pub time: DateTime<Local>,
    pub branch: Option<&'a str>,
    pub checkout: Option<&'a str>,
}

/// Reading.
impl Frontmatter {
    /// The frontmatter of a text, and the body after it.
    pub fn split(text: &str) -> (Self, &str) {
        let (raw, body) = RawFrontmatter::split(text);
        (Self { raw }, body)
    }

    pub fn is_valid(&self) -> bool {
        self.raw.is_valid()
    }

    pub(super) fn has_number(&self, kind: FileKind) -> bool {
        self.raw.has(kind.number_key())
    }

    pub fn file_kind(&self) -> Option<FileKind> {
        let kinds = [FileKind::Checkpoint, FileKind::Snapshot, FileKind::Log];
        kinds.into_iter().find(|kind| self.raw.has(kind.number_key()))
    }

    /// Whether a text is a document of wrapup's or a log of OneBrain's, whatever its file's name.
    pub fn is_own_document(text: &str) -> bool {
        let (front, body) = Self::split(text);
        front.token().is_some()
            || front.format().is_some()
            || front.raw.entries().any(|(key, raw)| key == "tags" && raw.contains("session-log"))
            || front.raw.has("consumed")
            || body.lines().any(|line| line.starts_with("<!-- wrapup"))
    }

    /// Makes a document read as another tool's, which is never added to.
    pub(crate) fn disown(&mut self) {
        self.raw.remove("format");
    }

    /// The format that wrote the file, if wrapup did.
    pub fn format(&self) -> Option<u32> {
        self.raw.get("format")?.parse().ok()
    }

    pub fn token(&self) -> Option<String> {
        self.raw.get("session_token")
    }

    /// The day that the file is filed under.
    pub fn day(&self) -> Option<NaiveDate> {
        self.raw.date("date")
    }

    pub fn status(&self) -> Status {
        Status::of(self)
    }

    pub fn client(&self) -> Client {
        self.raw.get("client").and_then(|name| Client::from_name(&name)).unwrap_or_default()
    }

    pub fn session_id(&self) -> Option<String> {
        self.raw.get("session_id")
    }

    /// The id of the transcript's first row, which a fork shares.
    pub fn root(&self) -> Option<String> {
        self.raw.get("root")
    }

    /// The id of the last transcript row that was captured.
    pub fn through(&self) -> Option<String> {
        self.raw.get("through")
    }

    /// The token of the session that this one was forked from.
    pub fn forked_from(&self) -> Option<String> {
        self.raw.get("forked_from")
    }

    /// The token of the session that `wrapup continue` gave this one at its start.
    pub fn continued_from(&self) -> Option<String> {
        self.raw.get("continued_from")
    }

    pub fn branch(&self) -> Option<String> {
        self.raw.get("branch")
    }

    pub fn checkout(&self) -> Option<String> {
        self.raw.get("checkout")
    }

    pub fn is_worktree(&self) -> bool {
        self.raw.flag("worktree")
    }

    pub fn started(&self) -> Option<DateTime<Local>> {
        self.raw.time("started")
    }

    pub fn ended(&self) -> Option<DateTime<Local>> {
        self.raw.time("ended")
    }

    /// Whether the session changed something. Another tool's file does not say.
    pub fn changed(&self) -> Option<bool> {
        self.raw.has("changed").then(|| self.raw.flag("changed"))
    }

    pub fn is_unattended(&self) -> bool {
        self.raw.flag("unattended")
    }

    /// Whether the session paused or handed off its work.
    pub fn is_put_aside(&self) -> bool {
        self.raw.flag("put_aside")
    }

    /// Whether `recover` or `sweep` filed the log under a scope.
    pub fn is_backfilled(&self) -> bool {
        self.raw.has("scope")
    }

    /// Whether an earlier log of the same session could not be added to.
    pub fn is_later_part(&self) -> bool {
        self.raw.has("continues")
    }

    /// Whether the log was made because an earlier log's `consumed:` list was malformed.
    pub fn is_reproved(&self) -> bool {
        self.raw.flag("reproved")
    }

    pub fn is_recapped(&self) -> bool {
        self.raw.has("recapped")
    }

    pub fn recapped_on(&self) -> Option<NaiveDate> {
        self.raw.date("recapped")
    }

    /// The slug of the thread that a log closed. It outlasts a later close of the session.
    pub fn closed_thread(&self) -> Option<String> {
        self.raw.get("thread")
    }

    /// The slug of a snapshot's thread.
    pub fn snapshot_thread(&self) -> Option<String> {
        self.raw.get("task_slug")
    }

    pub fn snapshot_time(&self) -> Option<DateTime<Local>> {
        self.raw.time("time")
    }

    pub fn is_automatic_snapshot(&self) -> bool {
        self.raw.get("trigger").is_some_and(|word| word.eq_ignore_ascii_case(AUTOMATIC_TRIGGER))
    }
}

/// Writing.
impl Frontmatter {
    pub fn of_checkpoint(token: &str, date: NaiveDate, number: u32) -> Self {
        let mut front = Self::default();
        front.raw.set("tags", "[checkpoint, session-log]");
        front.raw.set("date", date);
        front.raw.set("session_token", token);
        front.set_number(FileKind::Checkpoint, number);
        front.raw.set("trigger", "stop");
        front.raw.set("format", FORMAT);
        front
    }

    pub fn of_snapshot(keys: &SnapshotKeys<'_>) -> Self {
        let mut front = Self::default();
        front.raw.set("tags", "[pause, session-log]");
        front.raw.set("date", keys.date);
        front.raw.set("session_token", keys.token.unwrap_or("\"\""));
        front.set_slug("task_slug", keys.thread);
        front.set_number(FileKind::Snapshot, keys.number);
        front.raw.set("trigger", if keys.automatic { AUTOMATIC_TRIGGER } else { "manual" });
        front.raw.set("format", FORMAT);
        front.raw.set_time("time", keys.time);
        keys.branch.into_iter().for_each(|branch| front.raw.set_text("branch", branch));
        keys.checkout.into_iter().for_each(|checkout| front.raw.set_text("checkout", checkout));
        front
    }

    pub fn set_number(&mut self, kind: FileKind, number: u32) {
        self.raw.set(kind.number_key(), format_args!("{number:02}"));
    }

    /// Says what resumes the session.
    pub fn set_session(&mut self, client: Client, session_id: &str) {
        self.raw.set("client", client.name());
        self.raw.set_text("session_id", session_id);
    }

    pub fn set_root(&mut self, row: &str) {
        self.raw.set_text("root", row);
    }

    pub fn set_forked_from(&mut self, token: &str) {
        self.raw.set_text("forked_from", token);
    }

    pub fn set_continued_from(&mut self, token: &str) {
        self.raw.set_text("continued_from", token);
    }

    pub fn set_title(&mut self, title: Option<String>) {
        match title {
            Some(title) => self.raw.set_text("title", &title),
            None => self.raw.remove("title"),
        }
    }

    /// Writes down what the session is about, and how far it has been captured.
    pub fn describe(&mut self, now: &SessionState, in_worktree: bool) {
        let texts = [
            ("root", &now.root),
            ("through", &now.through),
            ("title", &now.title),
            ("branch", &now.branch),
            ("checkout", &now.checkout),
        ];
        for (key, text) in texts {
            text.iter().for_each(|text| self.raw.set_text(key, text));
        }
        if in_worktree || self.raw.has("worktree") {
            self.raw.set("worktree", in_worktree);
        }
        if let Some(ended) = now.ended.filter(|ended| ended.timestamp() > 0) {
            self.set_ended(ended.into());
        }
    }

    pub fn set_reproved(&mut self) {
        self.raw.set_flag("reproved", true);
    }

    pub fn set_started(&mut self, time: DateTime<Local>) {
        self.raw.set_time("started", time);
    }

    pub fn set_ended(&mut self, time: DateTime<Local>) {
        self.raw.set_time("ended", time);
    }

    pub fn set_changed(&mut self, changed: bool) {
        self.raw.set("changed", changed);
    }

    pub fn set_unattended(&mut self, unattended: bool) {
        self.raw.set_flag("unattended", unattended);
    }

    pub fn set_put_aside(&mut self) {
        self.raw.set_flag("put_aside", true);
    }

    pub fn set_recapped(&mut self, day: NaiveDate) {
        self.raw.set("recapped", day);
    }

    pub fn set_scope(&mut self, scope: &str) {
        self.raw.set_text("scope", scope);
    }

    pub fn set_closed_thread(&mut self, slug: &str) {
        self.set_slug("thread", slug);
    }

    /// OneBrain's tools expect a slug bare, so it is quoted only where YAML would misread it.
    fn set_slug(&mut self, key: &str, slug: &str) {
        let is_bare = slug.starts_with(char::is_alphabetic)
            && slug.chars().all(|c| c.is_alphanumeric() || c == '-')
            && !["true", "false", "null", "yes", "no", "on", "off", "y", "n"].contains(&slug);
        if is_bare {
            self.raw.set(key, slug)
        } else {
            self.raw.set(key, serde_json::Value::from(slug))
        }
    }
}
