//! Picks the transcripts that are worth reading, from their size, their time and their first rows.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use chrono::TimeDelta;
use rayon::prelude::*;

use super::Sweep;
use super::ledger::{LedgerEntry, Settled};
use crate::base::{files, hash};
use crate::facts::model::Time;
use crate::features::backfill::project_cache::beginning;
use crate::features::backfill::select;
use crate::session::Session;
use crate::store::Store;
use crate::store::state::process::Liveness;
use crate::store::state::sessions::Record;
use crate::transcript::Found;
use crate::{Env, Result};

pub(crate) struct Candidate {
    pub found: Found,
    /// Where and when the session began.
    pub folder: PathBuf,
    pub began: Time,
}

/// The sessions that the hooks began to capture, which are recovered from their checkpoints.
struct Captured {
    dead: HashSet<String>,
    by_store: HashMap<PathBuf, HashSet<String>>,
}

impl Captured {
    fn new(env: &Env) -> Self {
        let dead = Record::all(env)
            .into_iter()
            .flatten()
            .filter(|record| record.liveness() == Liveness::Dead);
        Self { dead: dead.map(|record| record.token).collect(), by_store: HashMap::new() }
    }

    fn has(&mut self, store: &Store, token: &str) -> bool {
        let files = || store.checkpoints().unwrap_or_default().into_iter();
        let tokens = || files().map(|file| file.name.token).collect();
        self.dead.contains(token)
            || self.by_store.entry(store.root.clone()).or_insert_with(tokens).contains(token)
    }
}

impl Sweep<'_> {
    /// The candidates, oldest first: those are the next that the client will delete.
    pub(super) fn survey(&mut self, mut all: Vec<Found>) -> Result<Vec<Candidate>> {
        all.retain(|found| self.is_unsettled(found));
        if all.is_empty() {
            return Ok(Vec::new());
        }
        let opened = all.into_par_iter().map(|found| {
            let (folder, began) = beginning(&found.path);
            Candidate { began: began.unwrap_or(found.modified), folder, found }
        });
        let mut running = select::running(self.env);
        running.extend(Session::current_id(self.env).map(hash::token));
        let mut captured = Captured::new(self.env);
        let idle_since =
            self.env.now.to_utc() - TimeDelta::minutes(self.options.idle_minutes.into());
        let mut candidates = Vec::new();
        for candidate in opened.collect::<Vec<_>>() {
            let Candidate { found, folder, .. } = &candidate;
            let (token, entry) = (hash::token(&found.session_id), self.ledger.reopen(found));
            if !self.covers(folder) {
                // A transcript that named no folder may only have failed to read this time.
                let is_placed = folder != files::parent_of(&found.path);
                if is_placed && entry.attempts == 0 && !entry.pending {
                    self.record(LedgerEntry { cwd: Some(folder.clone()), ..entry })?;
                }
                continue;
            }
            if self.projects.at(folder).is_ok_and(|project| project.elsewhere.contains(&token)) {
                self.report.skipped.saved += 1;
                continue;
            }
            let is_captured = self
                .projects
                .at(folder)
                .is_ok_and(|project| captured.has(&project.space.store, &token));
            if is_captured && !entry.is_half_done() {
                self.with_checkpoints.insert(token);
            } else if running.contains(&token)
                || (self.options.idle_minutes > 0 && found.modified > idle_since)
            {
                self.report.skipped.active += 1;
            } else {
                candidates.push(candidate);
            }
        }
        candidates
            .sort_by_cached_key(|each| (each.began, each.found.modified, each.found.path.clone()));
        Ok(candidates)
    }

    fn is_unsettled(&mut self, found: &Found) -> bool {
        match self.ledger.settled(found) {
            Some(Settled::Unchanged) => self.report.skipped.unchanged += 1,
            Some(Settled::GivenUp) => self.report.skipped.given_up += 1,
            None => {
                let Some(entry) = self.ledger.get(&found.path) else { return found.len > 0 };
                return entry.cwd.clone().is_none_or(|folder| self.covers(&folder));
            }
        }
        false
    }

    /// Whether this run deals with sessions that began in `folder`. It counts the excluded.
    fn covers(&mut self, folder: &Path) -> bool {
        let in_reach = self.options.all || self.projects.same_project(folder, &self.env.cwd);
        let excluded = in_reach && self.projects.at(folder).is_ok_and(|project| project.excluded);
        self.report.skipped.excluded += usize::from(excluded);
        in_reach && !excluded
    }
}
