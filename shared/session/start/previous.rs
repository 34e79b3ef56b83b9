//! Chooses the earlier session that a new one is mainly told of.

use std::path::Path;

use chrono::TimeDelta;

use crate::Result;
use crate::log::Document;
use crate::session::Workspace;
use crate::store::state::branches;
use crate::store::state::process::Process;
use crate::store::state::recent::{Recent, RecentLog};
use crate::store::{Checkout, Stored};

/// A log that ends further ahead than this is from a wrong clock, and not the latest.
const CLOCK_SLACK: TimeDelta = TimeDelta::days(1);

/// Where the session that is to be briefed stands.
pub struct Situation<'a> {
    pub token: &'a str,
    pub folder: &'a Path,
    pub after_clear: bool,
    /// The client process that ran `/clear`.
    pub cleared_by: Option<&'a Process>,
}

/// An earlier session, with all that is stored of it.
#[derive(Clone)]
pub struct Previous {
    pub entry: RecentLog,
    pub log: Document,
    pub(super) presence: Presence,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Presence {
    Closed,
    /// Its client is running.
    Open,
    /// It has checkpoints, and nothing says that its client is running.
    Unclosed,
}

impl Previous {
    /// The closed session that [`Here::choose`] takes of those that are `wanted`.
    pub fn find(
        space: &Workspace<'_>,
        situation: &Situation<'_>,
        wanted: impl Fn(&RecentLog) -> bool,
    ) -> Result<Option<Self>> {
        let here = Here::new(space, situation, None);
        let mut logs = one_each(here.logs(space)?);
        logs.retain(wanted);
        here.choose(&logs).map(Self::closed).transpose()
    }

    pub(super) fn closed(entry: &RecentLog) -> Result<Self> {
        let log = Stored::read(&entry.path)?.document;
        Ok(Self { entry: entry.clone(), log, presence: Presence::Closed })
    }
}

/// The first entry of each session. It counts as real work if any of the session's does.
pub(super) fn one_each(entries: impl IntoIterator<Item = RecentLog>) -> Vec<RecentLog> {
    let mut sessions: Vec<RecentLog> = Vec::new();
    for entry in entries {
        match sessions.iter_mut().find(|it| !it.token.is_empty() && it.token == entry.token) {
            Some(session) => session.did_real_work |= entry.did_real_work,
            None => sessions.push(entry),
        }
    }
    sessions
}

/// What earlier sessions are compared with.
pub(super) struct Here<'a> {
    situation: &'a Situation<'a>,
    checkout: Option<Checkout>,
    pub branch: Option<String>,
    /// The latest end that is believed, in Unix seconds.
    horizon: i64,
}

impl<'a> Here<'a> {
    /// `branch` stands in for the one that is checked out.
    pub(crate) fn new(
        space: &Workspace<'_>,
        situation: &'a Situation<'a>,
        branch: Option<&str>,
    ) -> Self {
        let checkout = Workspace::checkout_of(situation.folder);
        let branch = branch.map(str::to_owned).or_else(|| checkout.as_ref()?.branch());
        Self { situation, checkout, branch, horizon: (space.env.now + CLOCK_SLACK).timestamp() }
    }

    /// The project's recent logs and this branch's, newest first, but for the session's own.
    pub(crate) fn logs(&self, space: &Workspace<'_>) -> Result<Vec<RecentLog>> {
        let Workspace { env, project, store, .. } = space;
        let mut recent = Recent::current(env, project, store)?;
        if !recent.entries.iter().all(RecentLog::is_current) {
            recent.refresh(env, project, store)?;
        }
        let names = self.branch.iter().flat_map(|branch| space.renames().names_of(branch));
        let of_branch = names.flat_map(|name| branches::logs_of(env, project, store, name));
        let mut logs = RecentLog::newest_first(recent.entries.into_iter().chain(of_branch));
        for entry in &mut logs {
            entry.branch =
                entry.branch.take().map(|it| space.renames().name_now(it, entry.started));
        }
        logs.retain(|entry| entry.token.is_empty() || entry.token != self.situation.token);
        // Git may bring back the log of a session that was forgotten.
        logs.retain(|entry| !space.is_forgotten(&entry.token));
        Ok(logs)
    }

    /// After `/clear`, the session just cleared. Else the latest that did real work, on the same
    /// branch or in the same checkout first.
    pub(crate) fn choose<'e>(&self, newest_first: &'e [RecentLog]) -> Option<&'e RecentLog> {
        let rank = |entry: &&RecentLog| match self.just_cleared(entry) {
            true => [true; 5],
            false => [
                false,
                entry.did_real_work,
                self.is_believable(entry),
                self.same_branch(entry),
                self.same_checkout(entry),
            ],
        };
        // Of equal ranks the last is taken.
        newest_first.iter().rev().max_by_key(rank)
    }

    pub(crate) fn is_believable(&self, entry: &RecentLog) -> bool {
        entry.ended < self.horizon
    }

    pub(crate) fn just_cleared(&self, entry: &RecentLog) -> bool {
        self.situation.after_clear && entry.closed_by.as_ref() == self.situation.cleared_by
    }

    /// True too where either branch is unknown.
    pub(crate) fn same_branch(&self, entry: &RecentLog) -> bool {
        entry.branch.is_none() || self.branch.is_none() || entry.branch == self.branch
    }

    /// True too where either checkout is unknown.
    pub(crate) fn same_checkout(&self, entry: &RecentLog) -> bool {
        let both = entry.checkout.as_ref().zip(self.checkout.as_ref());
        both.is_none_or(|(then, now)| Path::new(then) == now.root)
    }
}
