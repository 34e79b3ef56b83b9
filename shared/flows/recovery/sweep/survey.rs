//! Picks the transcripts that are worth reading, from their size, their time and their first rows.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use chrono::TimeDelta;
use rayon::prelude::*;

use super::Sweep;
use super::ledger::{Entry, Stamp, Verdict};
use crate::Result;
use crate::base::hash;
use crate::facts::model::Time;
use crate::flows::recovery::select;
use crate::flows::recovery::shelves::beginning;
use crate::flows::session::Session;
use crate::store::state::sessions::Record;
use crate::transcript::Found;

pub struct Candidate {
    pub found: Found,
    /// Where and when the session began.
    pub folder: PathBuf,
    pub began: Time,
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
        let listed: HashSet<_> =
            Record::all(self.env).into_iter().map(|record| record.token).collect();
        let mut checkpointed = HashMap::new();
        let idle_since =
            self.env.now.to_utc() - TimeDelta::minutes(self.options.idle_minutes.into());
        let mut candidates = Vec::new();
        for candidate in opened.collect::<Vec<_>>() {
            let Candidate { found, folder, .. } = &candidate;
            let (token, entry) = (hash::token(&found.session_id), self.ledger.reopen(found));
            if !self.options.all && !self.shelves.same_project(folder, &self.env.cwd) {
                if entry.attempts == 0 && !entry.pending {
                    self.record(Entry { cwd: Some(folder.clone()), ..entry })?;
                }
                continue;
            }
            let shelf = self.shelves.at(folder).ok();
            let has_checkpoints = shelf.as_ref().is_some_and(|shelf| {
                let store = &shelf.space.store;
                let tokens = || {
                    store
                        .checkpoints()
                        .unwrap_or_default()
                        .into_iter()
                        .map(|file| file.name.token)
                        .collect::<HashSet<_>>()
                };
                checkpointed.entry(store.root.clone()).or_insert_with(tokens).contains(&token)
            });
            if shelf.is_some_and(|shelf| shelf.excluded) {
                self.report.skipped.excluded += 1;
            } else if (has_checkpoints || listed.contains(&token)) && !entry.is_half_done() {
                self.with_checkpoints.insert(token);
            } else if running.contains(&token)
                || (self.options.idle_minutes > 0 && found.modified > idle_since)
            {
                self.report.skipped.active += 1;
            } else {
                candidates.push(candidate);
            }
        }
        candidates.sort_by(|a, b| {
            (a.began, a.found.modified, &a.found.path).cmp(&(
                b.began,
                b.found.modified,
                &b.found.path,
            ))
        });
        Ok(candidates)
    }

    fn is_unsettled(&mut self, found: &Found) -> bool {
        let Some(entry) = self.ledger.get(&found.path) else { return found.len > 0 };
        let skipped = &mut self.report.skipped;
        if entry.settles(Stamp::of(found)) {
            *if entry.verdict == Some(Verdict::Error) {
                &mut skipped.given_up
            } else {
                &mut skipped.unchanged
            } += 1;
            return false;
        }
        self.options.all
            || entry
                .cwd
                .as_ref()
                .is_none_or(|folder| self.shelves.same_project(folder, &self.env.cwd))
    }
}
