//! The logs that nobody has recapped: the reminder of them, and their digest.

use std::path::PathBuf;

use chrono::{Months, NaiveDate};
use serde::Serialize;

use crate::base::error::if_readable;
use crate::base::files::{self, MAX_DOCUMENT_BYTES};
use crate::log::{Frontmatter, Heading, body};
use crate::session::Workspace;
use crate::store::names::LogName;
use crate::store::{Lock, LockWait, Stored};
use crate::{Error, Result};

const WINDOW: Months = Months::new(6);
/// The reminder is a warning past either of these.
const FEW_LOGS: usize = 3;
const FEW_DAYS: i64 = 7;

#[derive(Debug, Serialize)]
pub struct Reminder {
    /// How many logs of the last six months lack `recapped:`.
    pub unrecapped: usize,
    pub last_recap: Option<NaiveDate>,
    pub warning: bool,
    pub in_vault: bool,
}

#[derive(Debug, Default, Serialize)]
pub struct Recap {
    pub logs: Vec<LogRecap>,
    /// The logs were stamped with `recapped:`.
    pub marked: bool,
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct LogRecap {
    pub log: PathBuf,
    pub date: NaiveDate,
    pub title: Option<String>,
    pub decisions: Vec<String>,
    pub insights: Vec<String>,
    pub open_tasks: Vec<String>,
    pub open_questions: Vec<String>,
}

#[derive(Default)]
struct Backlog {
    logs: Vec<(NaiveDate, PathBuf)>,
    newest_stamp: Option<NaiveDate>,
    warnings: Vec<String>,
}

fn backlog(space: &Workspace<'_>) -> Result<Backlog> {
    let (mut backlog, since) = (Backlog::default(), space.env.today() - WINDOW);
    for path in space.store.logs()? {
        match files::read_text(&path, MAX_DOCUMENT_BYTES).map(|text| Frontmatter::split(&text).0) {
            Ok(front) if space.admit(front.token()).is_err() => {}
            Ok(front) if front.is_recapped() => {
                backlog.newest_stamp = backlog.newest_stamp.max(front.recapped_on())
            }
            Ok(front) => {
                let date = LogName::parse(&files::name_of(&path))
                    .map(|name| name.date)
                    .or_else(|| front.day());
                backlog.logs.extend(date.filter(|date| *date >= since).map(|date| (date, path)));
            }
            Err(error) => backlog.warnings.push(error.to_string()),
        }
    }
    Ok(backlog)
}

/// Exists once `wrapup recap` has been run for the project.
fn used_flag(space: &Workspace<'_>) -> PathBuf {
    space.project.home.join("recap-used")
}

/// The reminder. Outside a vault there is none until recap has been used.
pub fn reminder(space: &Workspace<'_>) -> Result<Option<Reminder>> {
    let (backlog, vault) =
        (backlog(space)?, space.config.vault.as_ref().filter(|_| space.project.is_adopted()));
    let last_recap = vault.and_then(|vault| vault.last_recap).or(backlog.newest_stamp);
    let unrecapped = backlog.logs.len();
    let is_overdue = last_recap.is_none_or(|date| (space.env.today() - date).num_days() > FEW_DAYS);
    let reminder = Reminder {
        unrecapped,
        last_recap,
        warning: unrecapped > FEW_LOGS || is_overdue,
        in_vault: vault.is_some(),
    };
    Ok((vault.is_some() || last_recap.is_some() || used_flag(space).exists()).then_some(reminder))
}

/// What the logs without `recapped:` decided, learnt and left open. With `mark` they are stamped.
pub fn recap(space: &Workspace<'_>, mark: bool) -> Result<Recap> {
    if mark && space.config.vault.is_some() {
        let what =
            "this is a OneBrain vault, whose own /recap would skip the logs that wrapup stamped";
        return Err(Error::usage(what, "run /recap there, or `wrapup recap` without --mark"));
    }
    let Backlog { logs, warnings, .. } = backlog(space)?;
    let mut recap = Recap { marked: mark, warnings, ..Recap::default() };
    for (date, path) in logs {
        if let Err(error) = space.project.require_inside(&path) {
            recap.warnings.push(error.to_string());
            continue;
        }
        let log = if mark { stamp(space, &path)? } else { Stored::read(&path)? }.document;
        let texts = |heading| {
            log.items(heading)
                .filter(|item| !body::says_none(item))
                .map(|item| item.content().to_owned())
                .collect()
        };
        recap.logs.push(LogRecap {
            log: path,
            date,
            title: log.title(),
            decisions: texts(Heading::Decisions),
            insights: texts(Heading::Insights),
            open_tasks: log.open_tasks().map(|task| task.text.to_owned()).collect(),
            open_questions: texts(Heading::Questions),
        });
    }
    if !recap.logs.is_empty() && !used_flag(space).exists() {
        files::write_hint(&used_flag(space), b"")?;
    }
    Ok(recap)
}

/// Stamps a log, and returns it as it was stamped. One from a newer wrapup is only read.
fn stamp(space: &Workspace<'_>, path: &std::path::Path) -> Result<Stored> {
    let unlocked = Stored::read(path)?;
    let _writers = Lock::session(
        space.env,
        &unlocked.document.front.token().unwrap_or_default(),
        LockWait::Command,
    )?;
    let Some(mut log) = if_readable(Stored::read_own(path))? else { return Ok(unlocked) };
    log.document.front.set_recapped(space.env.today());
    log.save_front().map(|()| log)
}
