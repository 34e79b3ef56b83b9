//! Puts what became of each transcript into the ledger and the report.

use super::ledger::{LedgerEntry, Verdict};
use super::{Recovered, Source, Sweep};
use crate::base::hash;
use crate::features::backfill::{PastSession, Rebuilt, State};
use crate::transcript::Found;
use crate::{Error, Result};

impl<'a> Sweep<'a> {
    /// Settles a session that needs no log, and gives back one whose log is to be written.
    pub(super) fn sort_out(
        &mut self,
        found: &Found,
        session: Result<PastSession<'a>>,
    ) -> Result<Option<PastSession<'a>>> {
        let entry = self.ledger.reopen(found);
        let session = match session {
            Ok(session) => session,
            Err(error) => return self.note_failure(found, &error).map(|()| None),
        };
        if !matches!(session.state, State::Forgotten | State::Excluded) {
            // A verdict is final, and the next try may read what this one could not.
            let is_worth_a_try = |cause: &&Error| {
                session.state == State::Trivial || cause.is_passing() && !entry.is_on_its_last_try()
            };
            if let Some(cause) = session.missed.iter().find(is_worth_a_try) {
                return self.note_failure(found, cause).map(|()| None);
            }
            self.report.warnings.extend(session.gaps());
        }
        let skipped = &mut self.report.skipped;
        let (count, verdict) = match session.state {
            State::Forgotten | State::Excluded => (&mut skipped.excluded, Verdict::SkippedSaved),
            State::Trivial => (&mut skipped.trivial, Verdict::SkippedTrivial),
            State::Saved if !entry.is_half_done() => (&mut skipped.saved, Verdict::SkippedSaved),
            _ if self.options.dry_run => {
                self.report.recovered.push(recovered(&session));
                return Ok(None);
            }
            _ => {
                self.record(LedgerEntry { pending: true, log: None, ..entry })?;
                return Ok(Some(session));
            }
        };
        *count += 1;
        self.settle(entry, verdict).map(|()| None)
    }

    pub(super) fn note_log(
        &mut self,
        found: &Found,
        session: &PastSession,
        rebuilt: Option<Rebuilt>,
    ) -> Result<()> {
        let entry = self.ledger.reopen(found);
        let Some(Rebuilt { log, unverified, warnings, written, .. }) = rebuilt else {
            self.report.skipped.saved += 1;
            return self.settle(entry, Verdict::SkippedSaved);
        };
        let entry = LedgerEntry { pending: self.must_push(&log), log: Some(log.clone()), ..entry };
        self.settle(entry, Verdict::Recovered)?;
        self.report.warnings.extend(warnings);
        if written {
            self.report.recovered.push(Recovered {
                log: Some(log),
                unverified,
                ..recovered(session)
            });
        } else {
            self.report.skipped.saved += 1;
        }
        Ok(())
    }

    /// A log that waits for its push holds the verdict back.
    fn settle(&mut self, entry: LedgerEntry, verdict: Verdict) -> Result<()> {
        let pending = entry.pending && entry.log.is_some();
        self.record(LedgerEntry {
            verdict: Some(verdict).filter(|_| !pending),
            pending,
            attempts: 0,
            ..entry
        })
    }

    pub(super) fn note_failure(&mut self, found: &Found, error: &Error) -> Result<()> {
        // The client deleted or moved it since the listing.
        if error.is_not_found() && !found.path.exists() {
            return Ok(());
        }
        self.report.fail(&found.path, error);
        let entry = self.ledger.reopen(found);
        self.record(LedgerEntry {
            verdict: Some(Verdict::Error),
            attempts: entry.attempts + 1,
            error: Some(error.to_string()),
            ..entry
        })
    }
}

fn recovered(session: &PastSession) -> Recovered {
    let (title, token) = (session.full.state.title.clone(), hash::token(&session.session_id));
    Recovered { log: None, title, token, source: Source::Transcript, unverified: true }
}
