//! Chooses the session that a new one is told of.

use std::path::Path;

use chrono::TimeDelta;

use crate::Result;
use crate::log::Document;
use crate::session::Workspace;
use crate::store::state::process::Process;
use crate::store::state::recent::{Entry, Recent};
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

pub struct Previous {
    pub entry: Entry,
    pub log: Document,
    /// It was on the branch that is checked out now, or either is unknown.
    pub(super) same_branch: bool,
}

impl Previous {
    /// The most recent session that did real work, on the same branch or in the same checkout
    /// first; after `/clear`, the session just cleared.
    pub fn find(
        space: &Workspace<'_>,
        situation: &Situation<'_>,
        wanted: impl Fn(&Entry) -> bool,
    ) -> Result<Option<Self>> {
        let checkout = Workspace::checkout_of(situation.folder);
        let branch = checkout.as_ref().and_then(Checkout::branch);
        let horizon = (space.env.now + CLOCK_SLACK).timestamp();
        let here = Here { situation, checkout, branch, horizon };
        let mut recent = Recent::current(space.env, &space.project, &space.store)?;
        if here.choose(&recent, &wanted).is_some_and(|entry| !entry.is_current()) {
            recent.refresh(space.env, &space.project, &space.store)?;
        }
        let Some(entry) = here.choose(&recent, &wanted).cloned() else { return Ok(None) };
        let same_branch = here.same_branch(&entry) || here.just_cleared(&entry);
        Ok(Some(Self { log: Stored::read(&entry.path)?.document, entry, same_branch }))
    }
}

/// What earlier sessions are compared with.
struct Here<'a> {
    situation: &'a Situation<'a>,
    checkout: Option<Checkout>,
    branch: Option<String>,
    /// The latest end that is believed, in Unix seconds.
    horizon: i64,
}

impl Here<'_> {
    fn choose<'r>(&self, recent: &'r Recent, wanted: impl Fn(&Entry) -> bool) -> Option<&'r Entry> {
        // A session that was continued in a second log is described by the later one.
        let is_anothers_latest = |(at, entry): &(usize, &Entry)| {
            let is_superseded = recent.entries[..*at].iter().any(|new| new.token == entry.token);
            entry.token.is_empty() || (entry.token != self.situation.token && !is_superseded)
        };
        let others = recent.entries.iter().enumerate().filter(is_anothers_latest);
        // Of equal ranks the last is taken, so the newest must come last.
        let oldest_first = others.map(|(_, entry)| entry).filter(|entry| wanted(entry)).rev();
        oldest_first.max_by_key(|entry| self.rank(entry))
    }

    fn rank(&self, entry: &Entry) -> [bool; 5] {
        if self.just_cleared(entry) {
            return [true; 5];
        }
        let is_past = entry.ended < self.horizon;
        [false, entry.did_real_work, is_past, self.same_branch(entry), self.same_checkout(entry)]
    }

    fn just_cleared(&self, entry: &Entry) -> bool {
        self.situation.after_clear && entry.closed_by.as_ref() == self.situation.cleared_by
    }

    fn same_branch(&self, entry: &Entry) -> bool {
        entry.branch.is_none() || self.branch.is_none() || entry.branch == self.branch
    }

    fn same_checkout(&self, entry: &Entry) -> bool {
        let both = entry.checkout.as_ref().zip(self.checkout.as_ref());
        both.is_none_or(|(then, now)| Path::new(then) == now.root)
    }
}
