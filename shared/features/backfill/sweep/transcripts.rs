//! Reads the candidates and writes the orphans' logs, on all cores.
//!
//! The sessions of one store and day go in order on one thread, so that their numbers follow the
//! clock and a fork finds its parent's log.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use chrono::{Local, NaiveDate};
use rayon::prelude::*;

use super::Sweep;
use super::survey::Candidate;
use crate::Result;
use crate::base::{hash, locked};
use crate::features::backfill::PastSession;

impl Sweep<'_> {
    /// Only a ledger that cannot be written is an error.
    pub(super) fn recover_transcripts(&mut self, candidates: &[Candidate]) -> Result<()> {
        let mut groups: HashMap<_, Vec<&Candidate>> = HashMap::new();
        for candidate in candidates {
            groups.entry(self.group_of(candidate)).or_default().push(candidate);
        }
        let (projects, progress, begun) = (self.projects, self.progress, AtomicUsize::new(0));
        let sweep = Mutex::new(&mut *self);
        let outcome = groups.into_values().par_bridge().try_for_each(|group| {
            group.into_iter().try_for_each(|candidate| {
                progress("Transcripts", begun.fetch_add(1, Ordering::Relaxed), candidates.len());
                recover(&sweep, candidate)
            })
        });
        projects.note_recent();
        outcome?;
        let tokens = candidates.iter().map(|candidate| hash::token(&candidate.found.session_id));
        let places: HashMap<_, _> = tokens.zip(0..).collect();
        self.report.recovered.sort_by_key(|session| places.get(&session.token));
        self.report.errors.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(())
    }

    /// Under `--max` all are one group, since the oldest get the room. With scope folders, any two
    /// projects may share a store.
    fn group_of(&self, candidate: &Candidate) -> Option<(Option<PathBuf>, NaiveDate)> {
        let project = self.projects.at(&candidate.folder).ok();
        let store = project
            .filter(|_| self.config.recover.scope_folders.is_empty())
            .map(|project| project.space.store.root.clone());
        let day = candidate.began.with_timezone(&Local).date_naive();
        self.options.max.is_none().then_some((store, day))
    }
}

/// The sweep is locked only for its bookkeeping, never while a session is read or written.
fn recover(sweep: &Mutex<&mut Sweep<'_>>, candidate: &Candidate) -> Result<()> {
    let Candidate { found, folder, .. } = candidate;
    let projects = {
        let mut sweep = locked(sweep);
        if sweep.room() == 0 {
            sweep.report.skipped.over_max += 1;
            return Ok(());
        }
        sweep.projects
    };
    let session = PastSession::read(projects, &found.path, Some(&found.session_id), folder);
    let Some(session) = locked(sweep).sort_out(found, session)? else { return Ok(()) };
    match session.rebuild_unnoted(None) {
        Ok(rebuilt) => locked(sweep).note_log(found, &session, rebuilt),
        Err(error) => locked(sweep).note_failure(found, &error),
    }
}
