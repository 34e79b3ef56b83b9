//! Finds what the store already has of a session, so that a new cursor doubles nothing and misses
//! nothing.
//!
//! A log vouches for all that came before its end, so a turn that it lacks was taken out by a
//! person. A checkpoint vouches only for the turns in it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use chrono::{Days, Local};

use super::{Session, fold};
use crate::base::files;
use crate::facts::FullRead;
use crate::facts::model::{Ending, Turn};
use crate::log::{Document, Item, evidence};
use crate::store::state::recent::Recent;
use crate::store::state::sessions::StoredTurns;
use crate::store::{LogIndex, Stored};
use crate::{Result, transcript};

/// The revision given to a turn that a fork shares with its parent: it is the parent's in any.
const SHARED: u64 = u64::MAX;

/// Whether the session has a log, and the logs lack no turn of its transcript that was not taken
/// out of them. A fork's parent's log counts.
pub fn has_all_turns(index: &LogIndex, token: &str, whole: &FullRead) -> Result<bool> {
    let own = Stored::read_all(index.logs_of(token))?;
    let related = whole.state.root.iter().flat_map(|root| index.logs_with_root(root));
    let related = Stored::read_all(related.filter(|path| own.iter().all(|log| log.path != *path)))?;
    let reach = own.iter().filter_map(reach).max().unwrap_or(0);
    let complete: HashSet<&str> = (own.iter().chain(&related))
        .flat_map(|log| {
            let is_cut_off = log.document.ending() == Some(Ending::CutOff);
            log.document.turns().rev().skip(is_cut_off.into()).filter_map(Item::id)
        })
        .collect();
    let is_stored =
        |turn: &Turn| turn.housekeeping || turn.rev <= reach || complete.contains(turn.id.as_str());
    Ok(own.len() + related.len() > 0 && whole.turns.iter().all(is_stored))
}

/// The latest revision that a log vouches for. Another tool's has no turns, and tells of what came
/// before it was written.
fn reach(log: &Stored) -> Option<u64> {
    let written = || u64::try_from(files::modified(&log.path)?.timestamp_millis()).ok();
    last_revision(&log.document).or_else(written)
}

fn last_revision(document: &Document) -> Option<u64> {
    document.turns().map(Item::rev).chain(document.state_rev()).max()
}

/// Runs `task` with an index that has the session's logs, reading as few as that takes.
pub(super) fn with_index<T>(
    session: &Session<'_>,
    task: impl FnOnce(&LogIndex) -> Result<T>,
) -> Result<T> {
    if let Some(index) = session.index {
        return task(index);
    }
    let Session { space, record, .. } = session;
    let (env, store) = (space.env, &space.store);
    if record.listed_at_birth && record.log.is_none() {
        // A kill may have come between publishing a log and noting it. The days to either side
        // allow for a change of time zone.
        let born = record.listed_at.with_timezone(&Local).date_naive();
        let (first, last) =
            (born.min(env.today()) - Days::new(1), born.max(env.today()) + Days::new(1));
        return task(&LogIndex::of(&store.logs_between(first, last)?)?);
    }
    let recent = Recent::hints(env, &space.project).entries.into_iter().rev();
    let hinted: Vec<PathBuf> = recent
        .filter(|entry| entry.token == record.token)
        .map(|entry| entry.path)
        .chain(record.log.clone())
        .filter(|path| path.starts_with(&store.root))
        .collect();
    let index = LogIndex::of(&hinted)?;
    let takes_more = |path: &PathBuf| {
        Stored::read(path).is_ok_and(|log| fold::can_extend(&log.document, &record.token))
    };
    if index.logs_of(&record.token).iter().any(takes_more) {
        task(&index)
    } else {
        task(&space.log_index()?)
    }
}

/// The session's logs, then its checkpoints. Files that cannot be read are left out.
pub(super) fn own_files(
    session: &Session<'_>,
    index: &LogIndex,
) -> Result<(Vec<Stored>, Vec<Stored>)> {
    let checkpoints = session.checkpoints()?.into_iter().map(|file| file.path);
    Ok((Stored::read_all(index.logs_of(session.token()))?, Stored::read_all(checkpoints)?))
}

/// What is stored of the transcript at `path`, whose first row is `root`.
pub(super) fn find(session: &Session<'_>, path: &Path, root: Option<&str>) -> Result<StoredTurns> {
    let mut stored = StoredTurns::default();
    if session.record.listed_at_birth && session.record.captured_at.is_none() {
        return Ok(stored);
    }
    with_index(session, |index| {
        let (logs, checkpoints) = own_files(session, index)?;
        let latest_log = (logs.iter().map(|log| &log.document))
            .filter(|log| log.front.through().is_some())
            .max_by_key(|log| log.state_rev());
        if let Some((log, row)) = latest_log.and_then(|log| Some((log, log.front.through()?)))
            && let Some(offset) = transcript::offset_after_row(path, &row)?
        {
            (stored.until, stored.until_rev) = (offset, last_revision(log).unwrap_or(0));
        }
        let mut own: Vec<Stored> = logs.into_iter().chain(checkpoints).collect();
        for relative in root.map_or(Ok(Vec::new()), |root| relatives(session, index, root))? {
            let ids = relative.turns().filter_map(Item::id);
            stored.turns.extend(ids.map(|id| (id.to_owned(), (SHARED, String::new()))));
            stored.parent = stored.parent.or(relative.front.token().filter(|_| own.is_empty()));
        }
        own.sort_by_key(|file| file.document.state_rev());
        for Stored { path, document, .. } in &own {
            stored.files.note(path, document.front.through())?;
            for (id, mark) in document.turns().filter_map(|turn| turn.id().zip(turn.mark.as_ref()))
            {
                stored
                    .turns
                    .insert(id.to_owned(), (mark.rev, mark.sum.clone().unwrap_or_default()));
            }
        }
        Ok(stored)
    })
}

/// The documents of other sessions whose transcripts begin with the same row.
fn relatives(session: &Session<'_>, index: &LogIndex, root: &str) -> Result<Vec<Document>> {
    let mut others = session.space.store.checkpoints()?;
    others.retain(|file| file.name.token != session.token());
    others.sort_by(|a, b| a.name.token.cmp(&b.name.token));
    // One checkpoint of each session tells whether its others are worth reading.
    let related = others.chunk_by(|a, b| a.name.token == b.name.token).filter(|files| {
        Stored::read(&files[0].path)
            .is_ok_and(|first| first.document.front.root().as_deref() == Some(root))
    });
    let paths = related.flatten().map(|file| file.path.clone());
    let files = Stored::read_all(index.logs_with_root(root).into_iter().chain(paths))?;
    let documents = files.into_iter().map(|file| file.document);
    Ok(documents.filter(|other| other.front.token().as_deref() != Some(session.token())).collect())
}

impl StoredTurns {
    /// Whether the store has this turn as it is now.
    pub(super) fn has(&self, turn: &Turn) -> bool {
        let sum = || evidence::of_turn(turn).turns().find_map(|item| item.mark.clone()?.sum);
        self.turns
            .get(&turn.id)
            .is_some_and(|(rev, stored)| *rev >= turn.rev || Some(stored) == sum().as_ref())
    }

    /// Whether a person took this turn out of a log.
    pub(super) fn was_deleted(&self, turn: &Turn) -> bool {
        turn.rev <= self.until_rev && !self.turns.contains_key(&turn.id)
    }
}
