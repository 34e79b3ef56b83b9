//! The wrap rate: how many of the sessions that owed a wrap-up got one.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use chrono::{Days, NaiveDate, TimeDelta};
use serde::Serialize;

use crate::base::files::{self, MAX_DOCUMENT_BYTES};
use crate::features::note;
use crate::log::Frontmatter;
use crate::log::session_log::Status;
use crate::session::Workspace;
use crate::session::catalog;
use crate::store::names::{self, LogName};
use crate::store::state::notices::Notices;
use crate::store::state::recent::Recent;
use crate::{Env, Result};

pub const DEFAULT_DAYS: u32 = 30;
/// Fewer sessions say nothing of a habit.
const ENOUGH_SESSIONS: usize = 5;
const REMIND_EVERY: TimeDelta = TimeDelta::days(7);
const READ_EVERY: TimeDelta = TimeDelta::days(1);

#[derive(Debug, Default, Serialize)]
pub struct Stats {
    pub days: u32,
    /// The sessions that owe a wrap-up, or had one. The next four counts add up to it.
    pub sessions_opened: usize,
    /// A pause or a handoff counts as a wrap-up.
    pub sessions_wrapped: usize,
    pub auto_saved: usize,
    pub recovered: usize,
    /// They have checkpoints and no log yet.
    pub still_open: usize,
    /// None without a session.
    pub wrap_rate: Option<f64>,
    /// These three are counted apart.
    pub read_only: usize,
    pub unattended: usize,
    pub backfilled: usize,
    /// The days that had a session, in order.
    pub by_day: Vec<Day>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Day {
    pub date: NaiveDate,
    pub opened: usize,
    pub wrapped: usize,
}

/// What a log, or the checkpoints of an open session, say of their session.
struct Counted {
    token: String,
    date: NaiveDate,
    status: Option<Status>,
    changed: bool,
    unattended: bool,
    backfilled: bool,
    /// The session began in an earlier log.
    continues: bool,
}

impl Counted {
    fn of(front: &Frontmatter, date: NaiveDate, status: Option<Status>) -> Self {
        Self {
            token: front.token().unwrap_or_default(),
            date,
            status: if front.is_put_aside() { Some(Status::Wrapped) } else { status },
            changed: may_have_changed(front),
            unattended: front.is_unattended(),
            backfilled: front.is_backfilled(),
            continues: front.is_later_part(),
        }
    }
}

/// Another tool's log does not say, and is taken for work.
fn may_have_changed(front: &Frontmatter) -> bool {
    front.changed() != Some(false)
}

fn named_date(log: &Path) -> Option<NaiveDate> {
    Some(LogName::parse(&files::name_of(log))?.date)
}

/// The first day of a window that ends today.
fn first_day(env: &Env, days: u32) -> NaiveDate {
    let before = Days::new(days.saturating_sub(1).into());
    env.today().checked_sub_days(before).unwrap_or(NaiveDate::MIN)
}

/// The figures of some projects together, over the last `days` days.
pub fn of(env: &Env, spaces: &[Workspace<'_>], days: u32) -> Result<Stats> {
    let (first, mut counted, mut warnings) = (first_day(env, days), Vec::new(), Vec::new());
    for space in spaces {
        let mut logs = space.store.logs()?;
        logs.retain(|log| named_date(log).is_none_or(|date| date >= first));
        let mut own = read(&logs, &mut warnings);
        // Another tool's checkpoints do not say whether their session changed anything.
        let unlogged = catalog::open_sessions(space)?
            .into_iter()
            .filter(|open| open.path.is_none() && open.document.front.changed().is_some());
        own.extend(
            unlogged.filter_map(|open| Some(Counted::of(&open.document.front, open.date?, None))),
        );
        counted.extend(sessions(own));
    }
    Ok(Stats { warnings, ..tally(env, counted, days) })
}

fn read(logs: &[PathBuf], warnings: &mut Vec<String>) -> Vec<Counted> {
    let counted = |log: &PathBuf| {
        let text = files::read_text(log, MAX_DOCUMENT_BYTES);
        let (front, _) = Frontmatter::split(&text.map_err(|e| warnings.push(e.to_string())).ok()?);
        let date = front.day().or_else(|| named_date(log))?;
        Some(Counted::of(&front, date, Some(front.status())))
    };
    logs.iter().filter_map(counted).collect()
}

/// One for each session, from its logs, oldest first: it keeps its first day and its last close.
fn sessions(logs: impl IntoIterator<Item = Counted>) -> Vec<Counted> {
    let (mut sessions, mut places) = (Vec::<Counted>::new(), HashMap::<String, usize>::new());
    for log in logs.into_iter().filter(|log| !note::is_days_log(&log.token, log.date)) {
        // An old-style token may be a terminal's, which many sessions share.
        match places.get(&log.token).filter(|_| names::is_token(&log.token)) {
            Some(&at) => {
                let session = &mut sessions[at];
                session.status = log.status.or(session.status);
                session.changed |= log.changed;
                session.unattended &= log.unattended;
            }
            None => {
                places.insert(log.token.clone(), sessions.len());
                sessions.push(log);
            }
        }
    }
    sessions.retain(|session| !session.continues);
    sessions
}

fn tally(env: &Env, sessions: Vec<Counted>, days: u32) -> Stats {
    let window = first_day(env, days)..=env.today();
    let (mut stats, mut by_day) = (Stats { days, ..Stats::default() }, BTreeMap::new());
    for session in sessions.into_iter().filter(|session| window.contains(&session.date)) {
        let (date, is_wrapped) = (session.date, session.status == Some(Status::Wrapped));
        if session.backfilled {
            stats.backfilled += 1;
        } else if session.unattended {
            stats.unattended += 1;
        } else if !session.changed && !is_wrapped {
            stats.read_only += 1;
        } else {
            *match session.status {
                Some(Status::Wrapped) => &mut stats.sessions_wrapped,
                Some(Status::AutoSaved) => &mut stats.auto_saved,
                Some(Status::Recovered) => &mut stats.recovered,
                None => &mut stats.still_open,
            } += 1;
            stats.sessions_opened += 1;
            let day = by_day.entry(date).or_insert(Day { date, opened: 0, wrapped: 0 });
            day.opened += 1;
            day.wrapped += usize::from(is_wrapped);
        }
    }
    stats.by_day = by_day.into_values().collect();
    stats.wrap_rate = (stats.sessions_opened > 0)
        .then(|| stats.sessions_wrapped as f64 / stats.sessions_opened as f64);
    stats
}

/// The figures of the closed sessions, if the user is due a reminder of them.
///
/// The window's logs are read only when the list of recent ones looks low, and at most once a day.
pub fn reminder(space: &Workspace<'_>, notices: &mut Notices) -> Result<Option<Stats>> {
    let (env, nudge, now) = (space.env, &space.config.nudge, space.env.now.to_utc());
    let is_within = |time: Option<_>, span| {
        time.is_some_and(|time: chrono::DateTime<_>| (now - time).abs() < span)
    };
    if !nudge.enabled
        || (notices.nudge_rests() && notices.rate_reminded_at.is_some())
        || is_within(notices.rate_reminded_at, REMIND_EVERY)
        || is_within(notices.rate_checked_at, READ_EVERY)
    {
        return Ok(None);
    }
    let is_low = |wrapped: usize, all: usize| {
        all >= ENOUGH_SESSIONS && (wrapped as f64) < nudge.rate * all as f64
    };
    let first = first_day(env, DEFAULT_DAYS);
    let mut recent = Recent::hints(env, &space.project).entries;
    recent.retain(|log| {
        let owed = log.status == Status::Wrapped || !log.read_only;
        owed && !log.unattended && named_date(&log.path) >= Some(first)
    });
    if !is_low(recent.iter().filter(|log| log.status == Status::Wrapped).count(), recent.len()) {
        return Ok(None);
    }
    notices.rate_checked_at = Some(now);
    let logs = read(&space.store.logs_between(first, env.today())?, &mut Vec::new());
    let stats = tally(env, sessions(logs), DEFAULT_DAYS);
    let is_due = is_low(stats.sessions_wrapped, stats.sessions_opened);
    if is_due {
        notices.rate_reminded_at = Some(now);
    }
    Ok(is_due.then_some(stats))
}
