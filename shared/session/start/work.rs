//! Gathers the work that a new session comes into: the latest session, those before it, those that
//! are open beside it, and what git says of them now.
//!
//! Invariant: no other session is locked or changed, and only a fixed number of logs is read.

use std::cmp::Reverse;
use std::time::Duration;

use chrono::TimeDelta;

use super::previous::{Here, Presence, Previous};
use crate::Result;
use crate::base::files;
use crate::config::Briefing;
use crate::session::orphans::{Group, Verdict};
use crate::session::state_now::{GitCheck, StateNow};
use crate::session::{Workspace, catalog};
use crate::store::names::{self, LogName};
use crate::store::state::recent::Entry;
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
    pub fn gather(
        space: &Workspace<'_>,
        here: &Here<'_>,
        unclosed: &Unclosed<'_>,
        branch_only: bool,
    ) -> Result<Option<Self>> {
        let open = unclosed.read(space);
        let mut entries = here.logs(space)?;
        entries.retain(|log| is_session(log) && open.iter().all(|it| it.entry.token != log.token));
        entries.extend(open.iter().map(|session| session.entry.clone()));
        entries.retain(|entry| !branch_only || entry.branch == here.branch);
        let entries = Entry::newest_first(entries);
        let Some(latest) = here.choose(&entries) else { return Ok(None) };

        let read = |entry: &Entry| match open.iter().find(|it| it.entry.path == entry.path) {
            Some(open) => Ok(open.clone()),
            None => Previous::closed(entry),
        };
        let (git, mode) = (GitCheck::new(space, GIT_LIMIT), space.config.briefing);
        let check = |session: Previous| Checked {
            now: if mode == Briefing::Off {
                StateNow::default()
            } else {
                git.state_now(&session.log)
            },
            in_this_checkout: here.same_checkout(&session.entry),
            session,
        };
        let checked = check(read(latest)?);
        let on_default = checked.now.on_default_branch;
        let is_recent = |entry: &Entry| entry.ended >= (space.env.now - RECENT).timestamp();
        let is_in_hand = match mode {
            Briefing::Auto if here.just_cleared(latest) => true,
            Briefing::Auto => here.same_branch(latest) && (!on_default || is_recent(latest)),
            mode => mode == Briefing::Full,
        };
        let mut work = Self {
            latest: checked,
            is_in_hand,
            earlier: Vec::new(),
            is_one_piece: false,
            beside: Vec::new(),
        };
        if matches!(mode, Briefing::Off | Briefing::Line) {
            return Ok(Some(work));
        }

        let is_open = |entry: &Entry| {
            open.iter().any(|it| it.entry.path == entry.path && it.presence == Presence::Open)
        };
        let others = entries.iter().filter(|entry| {
            entry.path != latest.path && entry.did_real_work && here.is_believable(entry)
        });
        let (running, closed): (Vec<&Entry>, Vec<&Entry>) = others.partition(|it| is_open(it));
        let mut beside: Vec<&Entry> = running;
        beside.retain(|entry| here.same_checkout(entry) || here.same_branch(entry));
        // Back on the default branch, the branch just left is the news.
        let is_later_elsewhere =
            |it: &&Entry| it.ended > latest.ended && is_recent(it) && !here.same_branch(it);
        beside.extend(closed.iter().copied().find(is_later_elsewhere).filter(|_| on_default));
        let beside = beside.into_iter().take(MAX_BESIDE);
        work.beside = beside.filter_map(|entry| read(entry).ok()).map(check).collect();
        if is_in_hand {
            let mut earlier = closed;
            earlier.retain(|entry| entry.branch == latest.branch && entry.ended <= latest.ended);
            // On the default branch, a chain of `/clear`s in one client is one piece of work.
            let in_chain =
                |it: &&Entry| latest.closed_by.is_some() && it.closed_by == latest.closed_by;
            let is_chain = here.just_cleared(latest) || earlier.iter().any(in_chain);
            work.is_one_piece = is_chain || !on_default;
            if on_default && is_chain {
                earlier.retain(in_chain);
            } else if on_default {
                earlier.retain(|entry| is_recent(entry));
                earlier.truncate(MAX_EARLIER - 1);
            }
            let earlier = first_and_latest(earlier);
            work.earlier = earlier.into_iter().filter_map(|entry| read(entry).ok()).collect();
        }
        Ok(Some(work))
    }
}

/// The first session, which has the goal, and the latest few, oldest first.
fn first_and_latest(mut newest_first: Vec<&Entry>) -> Vec<&Entry> {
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
            Some(Previous {
                entry: Entry::of(&group.files.last()?.path, &listed.document),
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
fn is_session(entry: &Entry) -> bool {
    LogName::parse(&files::name_of(&entry.path))
        .is_none_or(|name| !names::is_days_log(&entry.token, name.date))
}
