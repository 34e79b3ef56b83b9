//! The history as one page that needs nothing but a browser.
//!
//! Invariant: the page loads nothing. Logs reach it as data, already made harmless, and its
//! content security policy lets only its own script and style run.

mod branches;
mod markdown;
mod marks;
mod row;

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use chrono::NaiveDate;
use rayon::prelude::*;
use serde::Serialize;

use super::map_sessions;
use crate::base::text::count;
use crate::base::{files, hash};
use crate::store::Stored;
use crate::{Env, Error, Result};
use row::Row;

/// These bound the page, and the memory that it takes to write and to open.
const MAX_ROWS: usize = 10_000;
const MAX_TEXT_BYTES: usize = 10_000_000;
const MAX_LOG_BYTES: usize = 2_000_000;
const LOGS_AT_ONCE: usize = 32;

const SCRIPT: &str = concat!(
    include_str!("page/common.js"),
    include_str!("page/search.js"),
    include_str!("page/calendar.js"),
    include_str!("page/list.js"),
    include_str!("page/reader.js"),
    include_str!("page/main.js"),
);

#[derive(Debug)]
pub struct Options<'a> {
    pub all: bool,
    /// Sessions that began later are not wanted.
    pub until: Option<NaiveDate>,
    /// Without it, the page is a private file among this machine's state.
    pub out: Option<&'a Path>,
}

#[derive(Debug, Serialize)]
pub struct Report {
    pub path: PathBuf,
    /// How many the page lists.
    pub sessions: usize,
    pub left_out: LeftOut,
    pub bytes: usize,
    pub warnings: Vec<String>,
}

/// The sessions that the page had no room for.
#[derive(Debug, Default, Serialize)]
pub struct LeftOut {
    /// Listed, without their logs.
    pub without_text: usize,
    pub unlisted: usize,
    /// The `--until` that gives a page of older logs.
    pub until: Option<NaiveDate>,
}

#[derive(Serialize)]
struct Data {
    name: String,
    today: NaiveDate,
    left_out: Option<String>,
    marks: Vec<marks::Mark>,
    /// Newest first.
    sessions: Vec<Row>,
}

pub fn write(env: &Env, options: &Options<'_>) -> Result<Report> {
    let spaces = super::workspaces(env, options.all)?;
    let project = spaces.first().filter(|_| !options.all).map(|space| &space.project);
    let own = || folder(env).join(format!("{}.html", project.map_or("all", |own| &own.id)));
    let path = options.out.map_or_else(own, |path| env.resolve(path));
    check_replaceable(&path)?;

    let (mut rows, mut warnings) = (Vec::new(), Vec::new());
    for space in &spaces {
        let mut own = map_sessions(space, |_| true, |it| Some(Row::of(it)), &mut warnings)?;
        own.sort_by_key(|row| Reverse(row.recency));
        branches::mark_continued(&mut own);
        branches::mark_in_progress(space, &mut own);
        rows.append(&mut own);
    }
    rows.retain(|row| options.until.is_none_or(|until| row.first_day() <= Some(until)));
    rows.sort_by_key(|row| Reverse(row.recency));
    let unlisted = rows.len().saturating_sub(MAX_ROWS);
    rows.truncate(MAX_ROWS);
    let until = add_text(&mut rows, &mut warnings);
    let without_text = rows.iter().filter(|row| row.html.is_none()).count();
    let (sessions, left_out) = (rows.len(), LeftOut { without_text, unlisted, until });

    let page = page(Data {
        name: project.map_or("All projects".to_owned(), |project| project.name()),
        today: env.today(),
        left_out: left_out.sentence(),
        marks: marks::legend(),
        sessions: rows,
    })?;
    files::write(&path, page.as_bytes())?;
    Ok(Report { path, sessions, left_out, bytes: page.len(), warnings })
}

/// Reads the logs again, newest first, while there is room. Gives the day on which it ran out.
fn add_text(rows: &mut [Row], warnings: &mut Vec<String>) -> Option<NaiveDate> {
    let (mut room, mut ran_out) = (MAX_TEXT_BYTES, None);
    for batch in rows.chunks_mut(LOGS_AT_ONCE) {
        let read = |row: &mut Row| match (row.html.take(), &row.path) {
            _ if ran_out.is_some() => Ok(None),
            (None, Some(path)) => Stored::read(path).map(|log| Some(row::html_of(log.document))),
            (html, _) => Ok(html),
        };
        let texts: Vec<_> = batch.par_iter_mut().map(read).collect();
        for (row, text) in batch.iter_mut().zip(texts) {
            match text {
                Ok(Some(html)) if html.len() > MAX_LOG_BYTES || ran_out.is_some() => {}
                Ok(Some(html)) if html.len() > room => ran_out = Some(row.recency.0),
                Ok(html) => {
                    room -= html.as_ref().map_or(0, String::len);
                    row.html = html;
                }
                Err(error) => warnings.push(error.to_string()),
            }
        }
    }
    ran_out.flatten()
}

impl LeftOut {
    pub fn sentence(&self) -> Option<String> {
        let parts = [
            (self.without_text > 0).then(|| {
                let logs = count(self.without_text, "log");
                format!("Left out to keep the page small: the text of {logs}, which its search finds by title only.")
            }),
            (self.unlisted > 0).then(|| format!("Not listed: {}.", count(self.unlisted, "older session"))),
            self.until.map(|day| format!("For older logs: wrapup report --until {day}")),
        ];
        Some(parts.into_iter().flatten().collect::<Vec<_>>().join(" ")).filter(|it| !it.is_empty())
    }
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

fn page(data: Data) -> Result<String> {
    let json = serde_json::to_string(&data)
        .map_err(|error| Error::failed(format!("cannot write the report: {error}"), ""))?;
    drop(data);
    // Only these two could end the element that holds the data, or keep it from ending.
    let json = json.replace("</", "<\\/").replace("<!", "\\u003c!");
    // No log can hold the hash of itself.
    let nonce = hash::prefix(&json, 32);
    let frame = include_str!("page/index.html")
        .replace("{nonce}", &nonce)
        .replace("{style}", include_str!("page/style.css"))
        .replace("{script}", SCRIPT);
    Ok(frame.replacen("{data}", &json, 1))
}
