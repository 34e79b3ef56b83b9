//! Gathers the work that a new session comes into: the latest session, those before it, those that
//! are open beside it, and what git says of them now.
//!
//! Invariant: no other session is locked or changed, and only a fixed number of logs is read.

use std::cmp::Reverse;
use std::time::Duration;

use chrono::TimeDelta;

use super::previous::{Here, Presence, Previous, one_each};
use crate::Result;
use crate::base::files;
use crate::config::Briefing;
use crate::session::orphans::{Group, Verdict};
use crate::session::state_now::{GitCheck, StateNow};
use crate::session::{Workspace, catalog};
use crate::store::names::{self, LogName};
use crate::store::state::recent::RecentLog;
use crate::store::state::sessions::Record;

/// How long a start waits for git about one session.
pub(super) const GIT_LIMIT: Duration = Duration::from_millis(800);
/// On the default branch, a session that is older than this is likely other work.
const RECENT: TimeDelta = TimeDelta::days(7);
const MAX_OPEN_READ: usize = 12;
const MAX_EARLIER: usize = 4;
const MAX_BESIDE: usize = 2;

pub(super) struct Work {
    pub latest: Checked,
    /// The latest session is likely the work in hand, so it is told in full.
    pub is_in_hand: bool,
    /// Earlier sessions of the same work, oldest first.
    pub earlier: Vec<Previous>,
    /// They are surely the same work, and not merely recent.
    pub is_one_piece: bool,
    /// Other sessions that are open, or that came later on another branch.
    pub beside: Vec<Checked>,
}

/// A session, and what has become of its work.
pub(super) struct Checked {
    pub session: Previous,
    pub now: StateNow,
    pub in_this_checkout: bool,
}

/// The sessions that have not been closed, with the listed ones among them.
pub(super) struct Unclosed<'a> {
    pub groups: &'a [Group],
    pub records: &'a [Record],
}

impl Work {
    /// With `branch_only`, no session of another branch is looked at.
    pub(crate) fn gather(
        space: &Workspace<'_>,
        here: &Here<'_>,
        unclosed: &Unclosed<'_>,
        branch_only: bool,
    ) -> Result<Option<Self>> {
        let mut sessions = Sessions::find(space, here, unclosed)?;
        sessions.entries.retain(|entry| !branch_only || entry.branch == here.branch);
        let Some(latest) = here.choose(&sessions.entries) else { return Ok(None) };

        let (git, mode) = (GitCheck::new(space, GIT_LIMIT), space.config.briefing);
        let check = |session: Previous| Checked {
            now: match mode {
                Briefing::Off => StateNow::default(),
                _ => git.state_now(&session.log),
            },
            in_this_checkout: here.same_checkout(&session.entry),
            session,
        };
        let checked = check(sessions.read(latest)?);
        let around = Around {
            sessions: &sessions,
            here,
            latest,
            on_default: checked.now.on_default_branch,
            recent_from: (space.env.now - RECENT).timestamp(),
        };
        let is_in_hand = mode == Briefing::Full || (mode == Briefing::Auto && around.is_in_hand());
        let (earlier, is_one_piece) =
            if is_in_hand { around.earlier() } else { Default::default() };
        let beside = matches!(mode, Briefing::Auto | Briefing::Full).then(|| around.beside());
        let read = |entries: Vec<&RecentLog>| -> Vec<Previous> {
            entries.into_iter().filter_map(|entry| sessions.read(entry).ok()).collect()
        };
        Ok(Some(Self {
            latest: checked,
            is_in_hand,
            earlier: read(earlier),
            is_one_piece,
            beside: read(beside.unwrap_or_default()).into_iter().map(check).collect(),
        }))
    }
}

/// The other sessions that a start knows of.
struct Sessions {
    /// One for each session, open or closed, newest first.
    entries: Vec<RecentLog>,
    open: Vec<Previous>,
    /// Newest first. A session has several where it went on after its log was committed.
    logs: Vec<RecentLog>,
}

impl Sessions {
    fn find(space: &Workspace<'_>, here: &Here<'_>, unclosed: &Unclosed<'_>) -> Result<Self> {
        let (open, logs) = (unclosed.read(space), here.logs(space)?);
        let opened = open.iter().map(|session| session.entry.clone());
        let closed = logs.iter().filter(|log| is_session(log)).cloned();
        Ok(Self { entries: RecentLog::newest_first(one_each(opened.chain(closed))), open, logs })
    }

    fn opened(&self, entry: &RecentLog) -> Option<&Previous> {
        self.open.iter().find(|open| open.entry.path == entry.path)
    }

    /// The session, with all of its logs merged.
    fn read(&self, entry: &RecentLog) -> Result<Previous> {
        let mut session =
            self.opened(entry).cloned().map_or_else(|| Previous::closed(entry), Ok)?;
        let is_part = |log: &&RecentLog| log.token == entry.token && log.path != entry.path;
        let parts = self.logs.iter().filter(is_part).filter(|_| names::is_token(&entry.token));
        for mut earlier in parts.filter_map(|part| Previous::closed(part).ok()) {
            earlier.log.absorb(vec![session.log]);
            session.log = earlier.log;
        }
        Ok(session)
    }
}

/// Relates the other sessions to the latest.
struct Around<'a> {
    sessions: &'a Sessions,
    here: &'a Here<'a>,
    latest: &'a RecentLog,
    on_default: bool,
    /// In Unix seconds.
    recent_from: i64,
}

impl<'a> Around<'a> {
    fn is_recent(&self, entry: &RecentLog) -> bool {
        entry.ended >= self.recent_from
    }

    fn is_in_hand(&self) -> bool {
        let is_current = !self.on_default || self.is_recent(self.latest);
        self.here.just_cleared(self.latest) || (self.here.same_branch(self.latest) && is_current)
    }

    /// The others that did real work and are running, or else are not, newest first.
    fn others(&self, running: bool) -> impl Iterator<Item = &'a RecentLog> {
        self.sessions.entries.iter().filter(move |entry| {
            let opened = self.sessions.opened(entry);
            opened.is_some_and(|it| it.presence == Presence::Open) == running
                && entry.path != self.latest.path
                && entry.did_real_work
                && self.here.is_believable(entry)
        })
    }

    fn beside(&self) -> Vec<&'a RecentLog> {
        let here = self.here;
        let running = self.others(true).filter(|it| here.same_checkout(it) || here.same_branch(it));
        // Back on the default branch, the branch just left is the news.
        let later = self.others(false).find(|entry| {
            entry.ended > self.latest.ended && self.is_recent(entry) && !here.same_branch(entry)
        });
        running.chain(later.filter(|_| self.on_default)).take(MAX_BESIDE).collect()
    }

    /// The sessions that lead up to the latest, and whether they are surely the same work.
    ///
    /// A branch of its own is one piece of work. On the default branch, so is a chain of `/clear`s
    /// in one client; without one, the recent sessions are the best guess.
    fn earlier(&self) -> (Vec<&'a RecentLog>, bool) {
        let latest = self.latest;
        let is_earlier = |it: &&RecentLog| it.branch == latest.branch && it.ended <= latest.ended;
        let mut earlier: Vec<&RecentLog> = self.others(false).filter(is_earlier).collect();
        let in_chain =
            |it: &&RecentLog| latest.closed_by.is_some() && it.closed_by == latest.closed_by;
        let is_chain = self.here.just_cleared(latest) || earlier.iter().any(in_chain);
        if self.on_default && is_chain {
            earlier.retain(in_chain);
        } else if self.on_default {
            earlier.retain(|entry| self.is_recent(entry));
            earlier.truncate(MAX_EARLIER - 1);
        }
        (first_and_latest(earlier), is_chain || !self.on_default)
    }
}

/// The first session, which has the goal, and the latest few, oldest first.
fn first_and_latest(mut newest_first: Vec<&RecentLog>) -> Vec<&RecentLog> {
    if newest_first.len() > MAX_EARLIER {
        newest_first.drain(MAX_EARLIER - 1..newest_first.len() - 1);
    }
    newest_first.reverse();
    newest_first
}

impl Unclosed<'_> {
    /// Those that are known to run come first, then the latest.
    fn read(&self, space: &Workspace<'_>) -> Vec<Previous> {
        let mut groups: Vec<&Group> =
            self.groups.iter().filter(|it| !it.files.is_empty()).collect();
        groups.sort_by_cached_key(|group| {
            let written = group.files.last().and_then(|file| files::modified(&file.path));
            Reverse((group.verdict == Verdict::Alive, written))
        });
        groups.truncate(MAX_OPEN_READ);
        let sessions = catalog::read_open(space, groups.iter().copied(), self.records);
        let previous = |listed: catalog::Listed| {
            let group = groups.iter().find(|it| Some(&it.token) == listed.token.as_ref())?;
            // Another tool's checkpoints do not say when, or on what branch.
            listed.ended?;
            let mut entry = RecentLog::of(&group.files.last()?.path, &listed.document);
            entry.branch = listed.branch;
            Some(Previous {
                entry,
                log: listed.document,
                presence: match group.verdict {
                    Verdict::Alive => Presence::Open,
                    _ => Presence::Unclosed,
                },
            })
        };
        sessions.into_iter().filter_map(previous).collect()
    }
}

/// A day's log of notes must not displace the session before it.
fn is_session(entry: &RecentLog) -> bool {
    LogName::parse(&files::name_of(&entry.path))
        .is_none_or(|name| !names::is_days_log(&entry.token, name.date))
}
