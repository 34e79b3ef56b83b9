//! Lists a project's sessions, closed and running.

mod find;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use chrono::{DateTime, Local, NaiveDate};
use serde::Serialize;

pub use find::find;

use crate::base::{files, hash};
use crate::log::Document;
use crate::log::session_log::Status;
use crate::session::Workspace;
use crate::session::orphans::{self, Verdict};
use crate::store::names::LogName;
use crate::store::state::recent::Recent;
use crate::store::state::sessions::Record;
use crate::store::{LogIndex, Stored};
use crate::{Env, Error, Result, transcript};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    Wrapped,
    AutoSaved,
    Recovered,
    Unverified,
    Running,
    /// It has checkpoints, and nobody to fold them.
    Orphaned,
}

impl State {
    pub fn of_log(log: &Document) -> Self {
        match log.front.status() {
            _ if log.is_unverified() => Self::Unverified,
            Status::Wrapped => Self::Wrapped,
            Status::AutoSaved => Self::AutoSaved,
            Status::Recovered => Self::Recovered,
        }
    }

    /// Whether a reader should be told of it, since the text may yet change or be wrong.
    pub fn is_provisional(self) -> bool {
        matches!(self, Self::Running | Self::Unverified)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Wrapped => "wrapped",
            Self::AutoSaved => "auto-saved",
            Self::Recovered => "recovered",
            Self::Unverified => "unverified",
            Self::Running => "running",
            Self::Orphaned => "orphaned",
        }
    }
}

/// One session, with all that is stored of it.
#[derive(Debug, Serialize)]
pub struct Listed {
    pub token: Option<String>,
    pub session_id: Option<String>,
    pub project: String,
    pub date: Option<NaiveDate>,
    pub ended: Option<DateTime<Local>>,
    pub state: State,
    pub title: Option<String>,
    pub branch: Option<String>,
    pub turns: usize,
    /// Its log; none for a session that has only checkpoints so far.
    pub path: Option<PathBuf>,
    /// Whether the client still has its transcript. None until [`check_transcripts`], and
    /// for the log of another tool.
    pub resumable: Option<bool>,
    #[serde(skip)]
    pub document: Document,
}

impl Listed {
    fn new(space: &Workspace<'_>, path: Option<PathBuf>, document: Document, state: State) -> Self {
        let front = &document.front;
        let named_date = || Some(LogName::parse(&files::name_of(path.as_ref()?))?.date);
        Self {
            token: front.token(),
            session_id: front.session_id(),
            project: space.project.name(),
            date: front.day().or_else(named_date),
            ended: front.ended(),
            state,
            title: document.title(),
            branch: space.branch_of(front),
            turns: document.turns().count(),
            resumable: None,
            path,
            document,
        }
    }

    pub fn of_log(space: &Workspace<'_>, path: &Path) -> Result<Self> {
        let Stored { document, path, .. } = Stored::read(path)?;
        space.admit(document.front.token())?;
        let state = State::of_log(&document);
        Ok(Self::new(space, Some(path), document, state))
    }

    /// Whether it passes a `--branch` filter.
    pub fn is_on(&self, branch: Option<&str>) -> bool {
        branch.is_none_or(|branch| self.branch.as_deref() == Some(branch))
    }

    /// What sessions are ordered by: the last activity, else the day.
    pub fn recency(&self) -> (Option<NaiveDate>, Option<DateTime<Local>>, Option<LogName>) {
        let name = self.path.as_ref().and_then(|path| LogName::parse(&files::name_of(path)));
        (self.ended.map(|ended| ended.date_naive()).or(self.date), self.ended, name)
    }
}

/// Finds out which of the sessions can still be resumed.
pub fn check_transcripts(env: &Env, sessions: &mut [Listed]) {
    let kept: HashSet<String> =
        transcript::all(env, &mut Vec::new()).into_iter().map(|found| found.session_id).collect();
    let is_elsewhere = |id: &str| {
        Record::read(env, &hash::token(id))
            .and_then(|record| record.transcript)
            .is_some_and(|path| path.is_file())
    };
    for session in sessions {
        session.resumable =
            session.session_id.as_ref().map(|id| kept.contains(id) || is_elsewhere(id));
    }
}

/// The sessions that have checkpoints, each merged with its log if it has one. Nothing is locked,
/// and no transcript is read.
pub fn open_sessions(space: &Workspace<'_>) -> Result<Vec<Listed>> {
    let records = Record::all(space.env)?;
    Ok(read_open(space, &orphans::survey(space, &records)?, &records))
}

/// Like [`open_sessions`], of some groups of a survey.
pub(super) fn read_open<'g>(
    space: &Workspace<'_>,
    groups: impl IntoIterator<Item = &'g orphans::Group>,
    records: &[Record],
) -> Vec<Listed> {
    let recent = Recent::hints(space.env, &space.project);
    let open = |group: &orphans::Group| {
        space.admit(Some(group.token.clone())).ok()?;
        let checkpoints: Vec<Document> = group
            .files
            .iter()
            .filter_map(|file| Some(Stored::read(&file.path).ok()?.document))
            .collect();
        let date = group.files.first().filter(|_| !checkpoints.is_empty())?.name.date;
        let noted = records
            .iter()
            .find(|record| record.token == group.token)
            .and_then(|record| record.log.clone());
        let hinted = noted.or_else(|| {
            Some(recent.entries.iter().find(|entry| entry.token == group.token)?.path.clone())
        });
        let log = hinted
            .and_then(|path| Stored::read(&path).ok())
            .filter(|log| crate::session::fold::can_extend(&log.document, &group.token));
        let (path, log) = log.map(|log| (log.path, log.document)).unzip();
        let mut document =
            log.unwrap_or_else(|| Document::new_log(&group.token, date, Status::AutoSaved));
        document.absorb(checkpoints);
        Some(Listed::new(
            space,
            path,
            document,
            if group.verdict == Verdict::Orphan { State::Orphaned } else { State::Running },
        ))
    };
    groups.into_iter().filter_map(open).collect()
}

#[derive(Debug, Default)]
pub struct Listing {
    /// Newest first.
    pub sessions: Vec<Listed>,
    /// Older logs were left unread.
    pub is_partial: bool,
    pub warnings: Vec<String>,
}

impl Listing {
    fn keep_newest(&mut self, limit: usize) {
        self.sessions.sort_by_cached_key(|session| std::cmp::Reverse(session.recency()));
        self.is_partial |= self.sessions.len() > limit;
        self.sessions.truncate(limit);
    }
}

/// A store's logs, and which of them a listing has come to.
struct Logs<'a> {
    space: &'a Workspace<'a>,
    all: Vec<PathBuf>,
    /// It reads every log, so it waits for a session that has several.
    index: Option<LogIndex>,
    seen: HashSet<PathBuf>,
}

impl<'a> Logs<'a> {
    fn of(space: &'a Workspace<'a>) -> Result<Self> {
        Ok(Self { space, all: space.store.logs()?, index: None, seen: HashSet::new() })
    }

    /// The session with those of its logs that are not listed yet, if it went on in another.
    fn whole(&mut self, mut session: Listed) -> Result<Listed> {
        self.seen.extend(session.path.clone());
        let Some(token) = session.token.as_ref().filter(|_| session.document.front.is_later_part())
        else {
            return Ok(session);
        };
        let index = self.index.take().map_or_else(|| LogIndex::of(&self.all), Ok)?;
        let mut others = self.index.insert(index).logs_of(token);
        others.retain(|path| self.seen.insert(path.clone()));
        let body = |log: Stored| Document { preamble: Vec::new(), ..log.document };
        session.document.absorb(Stored::read_all(others)?.into_iter().map(body).collect());
        Ok(Listed::new(self.space, session.path, session.document, session.state))
    }
}

/// Of logs that come newest first, makes those of one session one.
pub(crate) fn joined(space: &Workspace<'_>, parts: Vec<Listed>) -> Result<Vec<Listed>> {
    let (mut logs, mut sessions) = (Logs::of(space)?, Vec::new());
    for part in parts {
        if part.path.as_ref().is_none_or(|path| !logs.seen.contains(path)) {
            sessions.push(logs.whole(part)?);
        }
    }
    Ok(sessions)
}

/// The newest `limit` sessions that are `wanted`.
pub fn list(
    space: &Workspace<'_>,
    limit: usize,
    wanted: impl Fn(&Listed) -> bool,
) -> Result<Listing> {
    let mut logs = Logs::of(space)?;
    let open = open_sessions(space)?.into_iter().map(|session| logs.whole(session));
    let mut listing = Listing { sessions: open.collect::<Result<_>>()?, ..Listing::default() };
    listing.sessions.retain(&wanted);
    // A session that was resumed lately may have a log with an old name.
    let mut lately: Vec<PathBuf> = Vec::new();
    if !space.is_scoped() {
        let recent = Recent::current(space.env, &space.project, &space.store)?;
        lately.extend(recent.entries.into_iter().map(|entry| entry.path));
    }
    let (at_least, mut taken) = (lately.len(), 0);
    for (at, path) in lately.into_iter().chain(logs.all.clone().into_iter().rev()).enumerate() {
        if !logs.seen.insert(path.clone()) {
            continue;
        }
        if taken >= limit && at >= at_least {
            listing.is_partial = true;
            break;
        }
        match Listed::of_log(space, &path).and_then(|log| logs.whole(log)) {
            Ok(log) if wanted(&log) => {
                taken += 1;
                listing.sessions.push(log);
            }
            Err(error) if !error.is_not_found() => listing.warnings.push(error.to_string()),
            _ => {}
        }
    }
    listing.keep_newest(limit);
    Ok(listing)
}

/// Like [`list`], of several stores together.
pub fn list_across(
    spaces: &[Workspace<'_>],
    limit: usize,
    wanted: impl Fn(&Listed) -> bool,
) -> Result<Listing> {
    let mut all = Listing::default();
    for space in spaces {
        let listing = list(space, limit, &wanted)?;
        all.sessions.extend(listing.sessions);
        all.warnings.extend(listing.warnings);
        all.is_partial |= listing.is_partial;
    }
    all.keep_newest(limit);
    Ok(all)
}

pub fn latest(space: &Workspace<'_>) -> Result<Listed> {
    let hint = "`wrapup doctor` tells whether capture works; `wrapup sweep` rescues past sessions";
    let mut newest = Vec::new();
    for space in space.with_scopes() {
        newest.extend(list(&space, 1, |_| true)?.sessions);
    }
    newest.into_iter().max_by_key(Listed::recency).ok_or_else(|| {
        Error::failed(format!("no session is stored for {}", space.project.root.display()), hint)
    })
}
