//! Notes: something to record now, in the session's checkpoint or in the day's log of notes.
//!
//! Invariant: a note is durable in a checkpoint before anything else is tried.

use std::path::PathBuf;

use chrono::NaiveDate;
use serde::Serialize;

use crate::base::hash;
use crate::document::escape::{self, Headings};
use crate::document::log::Status;
use crate::document::task::Task;
use crate::document::{Document, Heading, Item, Kind};
use crate::flows::Workspace;
use crate::flows::fold::Closing;
use crate::flows::session::{Session, Share, TurnEnd};
use crate::store::{LogIndex, Patience};
use crate::{Env, Error, Result};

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
        return in_the_days_log(&super::allowed_here(env)?, request);
    }
    let mut session = Session::named(env, request.session)?;
    // A transcript that cannot be read must not cost the note.
    let caught_up = session.catch_up(Share::All, TurnEnd::Unknown);
    session.add(request.document(&session.space), true)?;
    let failures = [caught_up.err(), session.save().err()].into_iter().flatten();
    let last = session.record.checkpoint.as_ref();
    Ok(Report {
        token: Some(session.token().to_owned()),
        ..request.report(
            last.map(|last| session.space.store.checkpoint_dir().join(&last.file_name)),
            failures.map(|error| error.to_string()).collect(),
        )
    })
}

/// The token under which a day's notes from outside any session are kept.
fn day_token(date: NaiveDate) -> String {
    hash::token(&format!("wrapup notes of {date}"))
}

/// Whether the log with this token and date holds a day's notes, and so is no session.
pub fn is_days_log(token: &str, date: NaiveDate) -> bool {
    token == day_token(date)
}

fn in_the_days_log(space: &Workspace<'_>, request: &Request<'_>) -> Result<Report> {
    let today = space.env.today();
    let mut session = Session::of_token(space, &day_token(today), Patience::Command)?;
    let index = LogIndex::of(&space.store.logs_between(today, today)?)?;
    session.share_index(&index);
    session.add(request.document(space), false)?;
    let mut closing = Closing::new(Status::Wrapped);
    closing.keys.set_text("title", "Notes of the day");
    let folded = session.fold(closing)?;
    Ok(request.report(folded.log, folded.warnings))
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
