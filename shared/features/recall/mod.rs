//! Gets things back out of the logs, as they are on disk. There is no index.

pub mod branch;
pub mod digest;
pub mod forget;
pub mod overview;
mod period;
pub mod progress;
pub mod redact;
pub mod report;
pub mod search;
pub mod tasks;
pub mod why;

use std::path::{Path, PathBuf};

use chrono::{DateTime, Local, NaiveDate};
use rayon::prelude::*;
use serde::Serialize;

pub use period::Period;

use crate::base::files::{self, MAX_DOCUMENT_BYTES};
use crate::log::{Document, Item};
use crate::session::Workspace;
use crate::session::catalog::{self, Listed, Listing, State};
use crate::store::{Project, Store};
use crate::{Env, Result};

/// This project, or every project, with the scopes' folders. Those that share a store count once.
pub fn workspaces(env: &Env, all: bool) -> Result<Vec<Workspace<'_>>> {
    with_every_store(env, Project::one_or_all(env, all)?, all)
}

fn with_every_store(env: &Env, projects: Vec<Project>, all: bool) -> Result<Vec<Workspace<'_>>> {
    let spaces = projects.into_iter().map(|project| Workspace::of(env, project));
    let mut spaces = spaces.collect::<Result<Vec<_>>>()?;
    if all {
        // A store that was copied into place may have no record yet.
        spaces.extend(Workspace::here(env).ok().filter(|here| here.store.root.is_dir()));
    }
    let mut spaces: Vec<_> = spaces.iter().flat_map(Workspace::with_scopes).collect();
    let mut seen = std::collections::HashSet::new();
    spaces.retain(|space| seen.insert(space.store.root.clone()));
    Ok(spaces)
}

/// The session that something was found in.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Origin {
    pub project: String,
    pub token: Option<String>,
    pub title: Option<String>,
    pub date: Option<NaiveDate>,
    pub branch: Option<String>,
    /// None for a pause snapshot or a labelled checkpoint.
    pub state: Option<State>,
    /// None for a session that has only checkpoints so far.
    pub path: Option<PathBuf>,
}

impl Origin {
    fn of(session: &Listed) -> Self {
        Self {
            project: session.project.clone(),
            token: session.token.clone(),
            title: session.title.clone(),
            date: session.date,
            branch: session.branch.clone(),
            state: Some(session.state),
            path: session.path.clone(),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Commit {
    pub sha: String,
    pub subject: String,
}

/// The sessions that have checkpoints, and the logs of all the others.
fn open_and_closed(space: &Workspace<'_>) -> Result<(Vec<Listed>, Vec<PathBuf>)> {
    let (open, mut logs) = (catalog::open_sessions(space)?, space.store.logs()?);
    for merged in open.iter().filter_map(|session| session.path.as_ref()) {
        logs.retain(|log| log.as_os_str() != merged.as_os_str());
    }
    Ok((open, logs))
}

/// What `pick` makes of each session, in no order. Logs are read on all cores, and one is parsed
/// only if its text `may_match`.
pub(crate) fn map_sessions<T: Send>(
    space: &Workspace<'_>,
    may_match: impl Fn(&str) -> bool + Sync,
    pick: impl Fn(Listed) -> Option<T> + Sync,
    warnings: &mut Vec<String>,
) -> Result<Vec<T>> {
    let (open, logs) = open_and_closed(space)?;
    let mut picked: Vec<T> = open.into_iter().filter_map(&pick).collect();
    let read = |path: &PathBuf| -> Result<Option<T>> {
        let is_due = may_match(&files::read_text(path, MAX_DOCUMENT_BYTES)?);
        Ok(is_due.then(|| Listed::of_log(space, path)).transpose()?.and_then(&pick))
    };
    for log in logs.par_iter().filter_map(|path| read(path).transpose()).collect::<Vec<_>>() {
        match log {
            Ok(log) => picked.push(log),
            Err(error) if error.is_not_found() => {}
            Err(error) => warnings.push(error.to_string()),
        }
    }
    Ok(picked)
}

/// The sessions that are `wanted`, newest first.
fn sessions_where(
    space: &Workspace<'_>,
    may_match: impl Fn(&str) -> bool + Sync,
    wanted: impl Fn(&Listed) -> bool + Sync,
) -> Result<Listing> {
    let mut listing = Listing::default();
    let pick = |session| Some(session).filter(&wanted);
    listing.sessions = map_sessions(space, may_match, pick, &mut listing.warnings)?;
    listing.sessions.sort_by_cached_key(|session| std::cmp::Reverse(session.recency()));
    Ok(listing)
}

/// Every file that may hold a session's text, copies and temporaries too.
fn stored_files(store: &Store) -> Result<Vec<PathBuf>> {
    let mut all = store.own_files()?;
    all.retain(|path| !path.starts_with(store.forgotten_marker("")));
    Ok(all)
}

/// The day that an item was written, where its mark says.
fn day_of(item: &Item) -> Option<NaiveDate> {
    Some(item.at()?.date_naive())
}

/// The first and the last day on which a session was active.
fn days_of(document: &Document, date: Option<NaiveDate>) -> Option<(NaiveDate, NaiveDate)> {
    let day = |time: Option<DateTime<Local>>| time.map(|time| time.date_naive()).or(date);
    day(document.front.started()).zip(day(document.front.ended()))
}

/// A path that the user gave, as logs spell it: from the top of its checkout. One that names no
/// file here stays as it was given.
pub fn path_in_logs(env: &Env, given: &str) -> String {
    let path = files::landing_place(&env.resolve(Path::new(given)));
    let top = Workspace::checkout_of(&env.cwd)
        .map_or_else(|| files::landing_place(&env.cwd), |checkout| checkout.root);
    let is_meant = path.exists() || Path::new(given).is_absolute();
    let inside = path.strip_prefix(top).ok().filter(|_| is_meant);
    inside.map_or(given.into(), Path::to_string_lossy).replace('\\', "/")
}
