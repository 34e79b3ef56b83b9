//! New logs that wait for the disk together, which costs far less than each waiting alone.
//!
//! Invariant: a log is synced before it has its name, and its folder before anyone is told of it.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Mutex;

use super::survey::Candidate;
use crate::base::files::{self, Unsynced};
use crate::base::{locked, parallel};
use crate::features::backfill::{PastSession, Rebuilt};
use crate::session::fold::FirstLog;
use crate::{Error, Result};

const MOST_LOGS: u64 = 64;
const SYNCS_AT_ONCE: usize = 8;

/// A session, and its log; `Ok(None)` if another process came between.
pub type Outcome<'s, 'a> = (&'s Candidate, PastSession<'a>, Result<Option<Rebuilt>>);

type Owner<'s, 'a> = (&'s Candidate, PastSession<'a>);

pub struct Batch<'s, 'a> {
    /// So many logs are worth a wait for the disk.
    pub full: usize,
    waiting: Mutex<Vec<(Owner<'s, 'a>, FirstLog<Unsynced>)>>,
    /// Held by the one thread that publishes, until each of its sessions has its log.
    turn: Mutex<()>,
    /// The ids and first rows of all sessions that were ever added.
    kin: Mutex<HashSet<String>>,
}

impl<'s, 'a> Batch<'s, 'a> {
    pub fn new() -> Self {
        // Each log is an open file, and one batch fills while another is published.
        let full = files::most_open().map_or(MOST_LOGS, |most| (most / 4).clamp(1, MOST_LOGS));
        let (waiting, turn, kin) = Default::default();
        Self { full: full as usize, waiting, turn, kin }
    }

    pub fn add(
        &self,
        candidate: &'s Candidate,
        mut past: PastSession<'a>,
        log: FirstLog<Unsynced>,
    ) {
        past.whole.turns = Vec::new();
        locked(&self.kin).extend(kin_of(&past).cloned());
        locked(&self.waiting).push(((candidate, past), log));
    }

    pub fn has(&self, logs: usize) -> bool {
        locked(&self.waiting).len() >= logs
    }

    /// Whether this session's log may depend on one that has no name yet, as a fork's does.
    pub fn has_relative_of(&self, past: &PastSession) -> bool {
        kin_of(past).any(|mark| locked(&self.kin).contains(mark))
    }

    /// Publishes the logs if there are at least so many, and has `settle` see to each session.
    pub fn publish(
        &self,
        least: usize,
        settle: impl FnMut(Outcome<'s, 'a>) -> Result<()>,
    ) -> Result<()> {
        if !self.has(least) {
            return Ok(());
        }
        let _turn = locked(&self.turn);
        // The thread whose turn it was may have taken them.
        if !self.has(least) {
            return Ok(());
        }
        let waiting = std::mem::take(&mut *locked(&self.waiting));
        waiting.iter().for_each(|(_, log)| log.start_sync());
        let synced = parallel::map(waiting, SYNCS_AT_ONCE, |(session, log)| (session, log.sync()));
        let name = |((candidate, past), log): (Owner<'s, 'a>, Result<_>)| {
            let outcome = log.and_then(|log| past.publish(log, candidate.found.len));
            (candidate, past, outcome)
        };
        let mut outcomes: Vec<_> = synced.into_iter().map(name).collect();
        sync_folders(&mut outcomes);
        outcomes.into_iter().try_for_each(settle)
    }
}

fn kin_of<'p>(past: &'p PastSession) -> impl Iterator<Item = &'p String> {
    past.whole.standing.root.iter().chain([&past.session_id])
}

/// A folder that cannot be synced fails every log in it.
fn sync_folders(outcomes: &mut [Outcome]) {
    let mut by_folder: HashMap<PathBuf, Vec<&mut Result<_>>> = HashMap::new();
    for (_, _, outcome) in outcomes {
        if let Ok(Some(Rebuilt { log, .. })) = outcome {
            by_folder.entry(files::parent_of(log).to_owned()).or_default().push(outcome);
        }
    }
    parallel::map(by_folder.into_iter().collect(), SYNCS_AT_ONCE, |(folder, outcomes)| {
        if let Err(error) = files::sync_dir(&folder) {
            outcomes
                .into_iter()
                .for_each(|outcome| *outcome = Err(Error::failed(error.to_string(), "")));
        }
    });
}
