//! The history as one page that needs nothing but a browser.
//!
//! Invariant: the page loads nothing. Logs reach it as data, already made harmless, and its
//! content security policy lets only its own script and style run.

mod markdown;

use std::path::{Path, PathBuf};

use chrono::{DateTime, Local, NaiveDate};
use rayon::prelude::*;
use serde::Serialize;

use super::{day_of, sessions_where};
use crate::base::text::printable;
use crate::base::{files, hash};
use crate::features::threads::{note, stats};
use crate::log::Kind;
use crate::session::Workspace;
use crate::session::catalog::{Listed, State};
use crate::{Env, Error, Result};

#[derive(Debug, Serialize)]
pub struct Report {
    pub path: PathBuf,
    pub sessions: usize,
    pub bytes: usize,
    pub warnings: Vec<String>,
}

#[derive(Serialize)]
struct Data {
    name: String,
    today: NaiveDate,
    /// Newest first.
    sessions: Vec<Row>,
}

#[derive(Serialize)]
struct Row {
    title: String,
    project: String,
    branch: Option<String>,
    token: Option<String>,
    state: State,
    /// The day that it is listed under, which is its last.
    day: Option<NaiveDate>,
    /// Every day on which it was active.
    days: Vec<NaiveDate>,
    time: Option<String>,
    turns: usize,
    commits: usize,
    /// It counts towards the wrap rate.
    owed: bool,
    html: String,
}

/// Writes the page to `out`, or else to a private file among this machine's state.
pub fn write(env: &Env, all: bool, out: Option<&Path>) -> Result<Report> {
    let (spaces, mut sessions, mut warnings) = (super::workspaces(env, all)?, vec![], vec![]);
    for space in &spaces {
        let listing = sessions_where(space, |_| true, |_| true)?;
        sessions.extend(listing.sessions);
        warnings.extend(listing.warnings);
    }
    sessions.sort_by_cached_key(|session| std::cmp::Reverse(session.recency()));
    let project = spaces.first().filter(|_| !all).map(|Workspace { project, .. }| project);
    let data = Data {
        name: project.map_or("All projects".to_owned(), |project| project.name()),
        today: env.today(),
        sessions: sessions.into_par_iter().map(Row::of).collect(),
    };
    let own = || folder(env).join(format!("{}.html", project.map_or("all", |own| &own.id)));
    let (path, page) = (out.map_or_else(own, |path| env.resolve(path)), page(&data)?);
    check_replaceable(&path)?;
    files::write(&path, page.as_bytes())?;
    Ok(Report { path, sessions: data.sessions.len(), bytes: page.len(), warnings })
}

fn folder(env: &Env) -> PathBuf {
    env.state_dir.join("reports")
}

/// Removes the pages in their default place, which hold copies of logs.
pub fn discard_all(env: &Env) -> Result<()> {
    files::all_under(&folder(env))?.iter().try_for_each(|page| files::discard(page))
}

/// A slip such as `--out README.md` must not cost that file.
fn check_replaceable(path: &Path) -> Result<()> {
    let is_page =
        |end: &std::ffi::OsStr| ["html", "htm"].iter().any(|own| end.eq_ignore_ascii_case(own));
    if path.exists() && !(path.is_file() && path.extension().is_some_and(is_page)) {
        return Err(Error::bad_file(
            path,
            "it exists, and is no HTML file",
            "name a file such as report.html",
        ));
    }
    Ok(())
}

impl Row {
    fn of(session: Listed) -> Self {
        let day = session.recency().0;
        let named = session.token.as_deref().zip(session.date);
        let is_notes = named.is_some_and(|(token, date)| note::is_days_log(token, date));
        let mut log = session.document;
        let mut days: Vec<NaiveDate> = log.turns().filter_map(day_of).chain(day).collect();
        days.sort_unstable();
        days.dedup();
        // The row above it has the title and the date already.
        log.preamble.retain(|item| {
            let is_title =
                |line: &str| line.starts_with("# Session Summary") || line.starts_with("<!--");
            item.kind() == Some(Kind::Header) || !item.text.lines().all(is_title)
        });
        Self {
            title: printable(session.title.as_deref().unwrap_or("(untitled)")).into_owned(),
            project: session.project,
            branch: session.branch,
            token: session.token,
            state: session.state,
            day,
            days,
            time: session.ended.map(|at: DateTime<Local>| at.format("%H:%M").to_string()),
            turns: session.turns,
            commits: log.commits().count(),
            owed: !is_notes && stats::is_counted(&log.front, session.state == State::Wrapped),
            html: markdown::to_html(&printable(&log.readable())),
        }
    }
}

fn page(data: &Data) -> Result<String> {
    let json = serde_json::to_string(data)
        .map_err(|error| Error::failed(format!("cannot write the report: {error}"), ""))?;
    // Only these two could end the element that holds the data, or keep it from ending.
    let json = json.replace("</", "<\\/").replace("<!", "\\u003c!");
    // No log can hold the hash of itself.
    let nonce = hash::prefix(&json, 32);
    let frame = include_str!("page.html")
        .replace("{nonce}", &nonce)
        .replace("{style}", include_str!("page.css"))
        .replace("{script}", concat!(include_str!("charts.js"), include_str!("page.js")));
    Ok(frame.replacen("{data}", &json, 1))
}
