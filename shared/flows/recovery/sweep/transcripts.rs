//! Reads the candidates on all cores, a batch at a time, and writes the orphans' logs.
//!
//! Logs of one store and day are written in order, so that their numbers follow the clock and a
//! fork finds its parent's log. Memory holds one batch's facts, a small part of its bytes.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use chrono::Local;
use rayon::prelude::*;

use super::ledger::{Entry, Verdict};
use super::survey::Candidate;
use super::{Recovered, Source, Sweep};
use crate::base::hash;
use crate::flows::recovery::{Past, Rebuilt, State};
use crate::transcript::Found;
use crate::{Error, Result};

const FILES_A_THREAD: usize = 64;
const BYTES_A_THREAD: u64 = 32 << 20;

impl<'a> Sweep<'a> {
    pub(super) fn recover_transcripts(&mut self, candidates: Vec<Candidate>) -> Result<()> {
        let (mut rest, done) = (candidates.as_slice(), AtomicUsize::new(0));
        while !rest.is_empty() && self.room() > 0 {
            let batch;
            (batch, rest) = rest.split_at(batch_length(rest));
            let read = |Candidate { found, folder, .. }: &Candidate| {
                (self.progress)(
                    "Transcripts",
                    done.fetch_add(1, Ordering::Relaxed),
                    candidates.len(),
                );
                Past::read(&self.shelves, &found.path, Some(&found.session_id), folder)
            };
            let read: Vec<_> = batch.par_iter().with_max_len(1).map(read).collect();
            let mut orphans = Vec::new();
            for (candidate, past) in batch.iter().zip(read) {
                let has_room = orphans.len() < self.room();
                orphans.extend(
                    self.sort_out(&candidate.found, past, has_room)?.map(|past| (candidate, past)),
                );
            }
            self.write_logs(orphans)?;
        }
        self.report.skipped.over_max += rest.len();
        Ok(())
    }

    /// Settles a session that needs no log, and gives back one that does.
    fn sort_out(
        &mut self,
        found: &Found,
        past: Result<Past<'a>>,
        has_room: bool,
    ) -> Result<Option<Past<'a>>> {
        let entry = self.ledger.reopen(found);
        let past = match past {
            Ok(past) => past,
            Err(error) => return self.note_failure(found, &error).map(|()| None),
        };
        let skipped = &mut self.report.skipped;
        let (count, verdict) = match past.state {
            State::Forgotten | State::Excluded => (&mut skipped.excluded, Verdict::SkippedSaved),
            State::Trivial => (&mut skipped.trivial, Verdict::SkippedTrivial),
            State::Saved if !entry.is_half_done() => (&mut skipped.saved, Verdict::SkippedSaved),
            _ if has_room => {
                return self
                    .record(Entry { pending: true, log: None, ..entry })
                    .map(|()| Some(past));
            }
            _ => {
                skipped.over_max += 1;
                return Ok(None);
            }
        };
        *count += 1;
        self.settle(entry, verdict).map(|()| None)
    }

    /// A log that waits for its push holds the verdict back.
    fn settle(&mut self, entry: Entry, verdict: Verdict) -> Result<()> {
        let pending = entry.pending && entry.log.is_some();
        self.record(Entry {
            verdict: Some(verdict).filter(|_| !pending),
            pending,
            attempts: 0,
            ..entry
        })
    }

    fn note_failure(&mut self, found: &Found, error: &Error) -> Result<()> {
        // The client deleted or moved it since the listing.
        if error.is_not_found() && !found.path.exists() {
            return Ok(());
        }
        self.report.fail(&found.path, error);
        let entry = self.ledger.reopen(found);
        self.record(Entry {
            verdict: Some(Verdict::Error),
            attempts: entry.attempts + 1,
            error: Some(error.to_string()),
            ..entry
        })
    }

    fn write_logs(&mut self, orphans: Vec<(&Candidate, Past<'a>)>) -> Result<()> {
        if self.options.dry_run {
            self.report.recovered.extend(orphans.iter().map(|(_, past)| recovered(past)));
            return Ok(());
        }
        let mut days = BTreeMap::<_, Vec<_>>::new();
        for (candidate, past) in &orphans {
            let day = candidate.began.with_timezone(&Local).date_naive();
            days.entry((day, &past.store.root)).or_default().push((&candidate.found, past));
        }
        let in_order = |(_, day): (_, Vec<(_, &Past)>)| {
            day.into_iter()
                .map(|(found, past)| (found, recovered(past), past.rebuild(None)))
                .collect::<Vec<_>>()
        };
        let written: Vec<_> = days.into_par_iter().flat_map_iter(in_order).collect();
        for (found, session, result) in written {
            let entry = self.ledger.reopen(found);
            match result {
                Ok(Some(Rebuilt { log, unverified, warnings, written, .. })) => {
                    self.settle(
                        Entry { pending: self.must_push(&log), log: Some(log.clone()), ..entry },
                        Verdict::Recovered,
                    )?;
                    self.report.warnings.extend(warnings);
                    self.report.recovered.extend(written.then_some(Recovered {
                        log: Some(log),
                        unverified,
                        ..session
                    }));
                    self.report.skipped.saved += usize::from(!written);
                }
                Ok(None) => {
                    self.report.skipped.saved += 1;
                    self.settle(entry, Verdict::SkippedSaved)?;
                }
                Err(error) => self.note_failure(found, &error)?,
            }
        }
        Ok(())
    }
}

fn recovered(past: &Past) -> Recovered {
    let (title, token) = (past.whole.standing.title.clone(), hash::token(&past.session_id));
    Recovered { log: None, title, token, source: Source::Transcript, unverified: true }
}

/// At least one transcript for each thread, however large they are.
fn batch_length(candidates: &[Candidate]) -> usize {
    let (threads, mut bytes) = (rayon::current_num_threads(), 0);
    let fits = |(taken, candidate): &(usize, &Candidate)| {
        bytes += candidate.found.len;
        *taken < threads || bytes <= BYTES_A_THREAD * threads as u64
    };
    candidates.iter().enumerate().take(FILES_A_THREAD * threads).take_while(fits).count()
}
