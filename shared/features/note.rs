//! Notes: something to record now, in the session's checkpoint or in the day's log of notes.
//!
//! Invariant: a note is durable in a checkpoint before anything else is tried.

use std::path::PathBuf;

use chrono::NaiveDate;
use serde::Serialize;

use crate::base::files;
use crate::features::carried::notes;
use crate::log::escape::{self, Headings};
use crate::log::session_log::Status;
use crate::log::task::Task;
use crate::log::{Document, Heading, Item, Kind};
use crate::session::Workspace;
use crate::session::fold::Closing;
use crate::session::{ReadLimit, Session, TurnEnd};
pub use crate::store::names::is_days_log;
use crate::store::names::{DAY_DIGITS, first_day_token};
use crate::store::{LockWait, LogIndex, Stored};
use crate::{Env, Error, Result};

const LISTING: &str = "notes: ";

#[derive(Debug)]
pub struct Request<'a> {
    /// As `--session` gave it.
    pub session: Option<&'a str>,
    pub kind: Kind,
    pub section: Heading,
    /// Not yet redacted.
    pub text: &'a str,
}

#[derive(Debug, Serialize)]
pub struct Report {
    /// None outside a session.
    pub token: Option<String>,
    pub kind: &'static str,
    pub section: &'static str,
    /// The checkpoint, or outside a session the log, that holds the note.
    pub path: Option<PathBuf>,
    pub warnings: Vec<String>,
}

pub fn record(env: &Env, request: &Request<'_>) -> Result<Report> {
    if request.text.trim().is_empty() {
        return Err(Error::usage("the note is empty", "give its text: wrapup note 'TEXT'"));
    }
    if request.session.or_else(|| Session::current_id(env)).is_none() {
        return in_the_days_log(&Workspace::here(env)?.unless_excluded()?, request);
    }
    let mut session = Session::named(env, request.session)?;
    // A transcript that cannot be read must not cost the note.
    let caught_up = session.catch_up(ReadLimit::All, TurnEnd::Unknown);
    let note = request.document(&session.space);
    session.add(note.clone(), true)?;
    let marked = notes::mark_own(&session.space, &note);
    let failures = [caught_up.err(), marked.err(), session.save().err()].into_iter().flatten();
    let last = session.record.checkpoint.as_ref();
    Ok(Report {
        token: Some(session.token().to_owned()),
        ..request.report(
            last.map(|last| session.space.store.checkpoint_dir().join(&last.file_name)),
            failures.map(|error| error.to_string()).collect(),
        )
    })
}

/// The token under which a day's notes from outside any session are kept. Once it is forgotten the
/// day goes on under another, which differs only in its end.
fn day_token(space: &Workspace<'_>, date: NaiveDate) -> String {
    let first = first_day_token(date);
    let later = (0..=u16::MAX).map(|number| format!("{}{number:04x}", &first[..DAY_DIGITS]));
    let mut tokens = std::iter::once(first.clone()).chain(later);
    tokens.find(|token| !space.is_forgotten(token)).unwrap_or_else(|| first.clone())
}

fn in_the_days_log(space: &Workspace<'_>, request: &Request<'_>) -> Result<Report> {
    let note = request.document(space);
    let (log, mut warnings) = add_to_today(space, note.clone())?;
    warnings.extend(notes::mark_own(space, &note).err().map(|error| error.to_string()));
    Ok(request.report(log, warnings))
}

/// Gives the log, and the fold's warnings.
fn add_to_today(space: &Workspace<'_>, notes: Document) -> Result<(Option<PathBuf>, Vec<String>)> {
    let today = space.env.today();
    let mut session = Session::of_token(space, &day_token(space, today), LockWait::Command)?;
    let index = LogIndex::of(&space.store.logs_between(today, today)?)?;
    session.share_index(&index);
    session.add(notes, false)?;
    let mut closing = Closing::new(Status::Wrapped);
    closing.title = Some("Notes of the day".to_owned());
    let folded = session.fold(closing)?;
    Ok((folded.log, folded.warnings))
}

/// Those of some files that are a day's log.
fn days_logs(paths: &[PathBuf]) -> impl Iterator<Item = Document> {
    let documents = paths.iter().filter_map(|path| Some(Stored::read(path).ok()?.document));
    documents.filter(|Document { front, .. }| {
        let named = front.token().zip(front.day());
        named.is_some_and(|(token, date)| is_days_log(&token, date))
    })
}

/// The line by which a marker says which notes were forgotten with these files, if any were.
pub fn listing(paths: &[PathBuf]) -> String {
    let logs: Vec<Document> = days_logs(paths).collect();
    let ids: Vec<&str> = logs.iter().flat_map(Document::all_items).filter_map(Item::id).collect();
    if ids.is_empty() { String::new() } else { format!("{LISTING}{}\n", ids.join(" ")) }
}

/// Every machine keeps a day's notes under one token. When another forgets it, the notes here that
/// its `marker` does not list were never seen there, and go on in today's log.
pub fn keep_unlisted(space: &Workspace<'_>, token: &str, marker: &str) -> Result<()> {
    let Some(listed) = marker.lines().find_map(|line| line.strip_prefix(LISTING)) else {
        return Ok(());
    };
    let is_unlisted = |id: &str| listed.split_whitespace().all(|forgotten| forgotten != id);
    let mut kept = Document::default();
    for log in days_logs(&LogIndex::scan(&space.store)?.logs_of(token)) {
        for section in &log.sections {
            for item in section.items().filter(|item| item.id().is_some_and(is_unlisted)) {
                kept.push(section.known.unwrap_or(Heading::Decisions), item.clone());
            }
        }
    }
    if kept.sections.is_empty() {
        return Ok(());
    }
    // With the marker in place, today's log is not the one that is about to go.
    files::write(&space.store.forgotten_marker(token), marker.as_bytes())?;
    add_to_today(space, kept).map(drop)
}

impl Request<'_> {
    fn document(&self, space: &Workspace<'_>) -> Document {
        let text = bullet(&space.rules().redactor.redact(self.text), self.section);
        let mut document = Document::default();
        document.push(self.section, Item::written(text, self.kind, space.env.now));
        document
    }

    fn report(&self, path: Option<PathBuf>, warnings: Vec<String>) -> Report {
        let (kind, section) = (self.kind.name(), self.section.title());
        Report { token: None, kind, section, path, warnings }
    }
}

/// Any text as one bullet, with its further lines indented under the first.
fn bullet(text: &str, section: Heading) -> String {
    let mut pieces = escape::pieces(text.trim(), Headings::Literal);
    if pieces.first().is_some_and(|first| first.contains('\n')) {
        // A fence opens only on a line of its own.
        pieces.insert(0, "…".to_owned());
    }
    let text = pieces.join("\n");
    let indent = |line: &str| if line.is_empty() { String::new() } else { format!("  {line}") };
    let lines: Vec<String> = text.lines().map(indent).collect();
    let given = Item::plain(lines.join("\n").trim_start());
    let is_lone_bullet = given.text.starts_with("- ") && lines.len() == 1;
    let bullet = format!("- {}", if is_lone_bullet { given.content() } else { &given.text });
    if section == Heading::Actions && Task::parse(&bullet).is_none() {
        bullet.replacen("- ", "- [ ] ", 1)
    } else {
        bullet
    }
}
