//! Takes the remote's changes into one store, file by file, against what both last agreed on.
//!
//! Invariant: a file here is replaced or deleted only when the sync history holds its exact
//! bytes, a merge or a renumbered copy holds its content, or its session was forgotten. Whatever
//! is written has passed this machine's redaction.

use std::collections::{BTreeSet, HashSet};

use super::forgotten::{purge, workspace_of};
use super::mirror::{Mirror, Tree};
use super::pair::Pair;
use super::{Renumbered, Synced, merge};
use crate::base::encoding::Encoding;
use crate::base::error::if_present;
use crate::base::files::{self, MAX_DOCUMENT_BYTES};
use crate::config::Config;
use crate::features::backfill::renumber;
use crate::features::note;
use crate::features::recall::{redact, report};
use crate::kept_out::Markers;
use crate::log::Frontmatter;
use crate::redact::Redactor;
use crate::store::project::record::Record;
use crate::store::state::recent::Recent;
use crate::store::{Lock, LockWait, LogIndex, Store};
use crate::{Env, Error, Result};

/// Files whose contents are in memory at one time.
pub(super) const BATCH: usize = 200;
pub(super) const MARKERS: &str = "forgotten/";
const LABELLED: &str = "labelled/";
const ACTIVE_THREAD: &str = "pause/_active.md";

/// One file's bytes here, at the last sync and on the remote.
struct Versions<'a> {
    name: &'a str,
    ours: Option<Vec<u8>>,
    base: Option<Vec<u8>>,
    theirs: Option<Vec<u8>>,
}

struct Taker<'a> {
    env: &'a Env,
    mirror: &'a Mirror,
    pair: &'a Pair,
    theirs: &'a Tree,
    forgotten: HashSet<&'a str>,
    /// The sessions that are in another project now.
    moved_out: BTreeSet<String>,
    redactor: Redactor,
    /// The logs here, read when one turns out to be missing.
    index: Option<LogIndex>,
    synced: &'a mut Synced,
}

/// Returns the store's files afterwards.
pub(crate) fn take_in(
    env: &Env,
    mirror: &Mirror,
    pair: &Pair,
    base: &Tree,
    theirs: &Tree,
    synced: &mut Synced,
) -> Result<Tree> {
    let base = if pair.synced_before { pair.part_of(base) } else { Tree::new() };
    let (mut ours, theirs) = (pair.snapshot(mirror)?, pair.part_of(theirs));
    let mut markers =
        ours.iter().chain(&theirs).map(|(name, id)| (name.clone(), id.clone())).collect::<Tree>();
    markers.retain(|name, _| name.starts_with(MARKERS));
    let forgotten = markers.keys().map(|name| &name[MARKERS.len()..]).collect();
    let news = markers.iter().filter(|(name, _)| !base.contains_key(*name));
    let (newly_forgotten, ids): (Vec<_>, Vec<_>) =
        news.map(|(name, id)| (&name[MARKERS.len()..], id.as_str())).unzip();
    // First, since it is by the store's labels that their copies in memories are found.
    if !newly_forgotten.is_empty()
        && let Some(space) = workspace_of(env, pair)?
    {
        for (token, marker) in newly_forgotten.iter().zip(mirror.read(&ids)?) {
            note::keep_unlisted(&space, token, &String::from_utf8_lossy(&marker))?;
            purge(&space, token)?;
        }
        report::discard_all(env)?;
        ours = pair.snapshot(mirror)?;
    }
    let names: BTreeSet<&str> = ours.keys().chain(theirs.keys()).map(String::as_str).collect();
    let is_due = |name: &&str| !newly_forgotten.is_empty() || ours.get(*name) != theirs.get(*name);
    let due: Vec<_> = names.iter().copied().filter(is_due).collect();

    let before = synced.received + synced.removed;
    let redactor = Redactor::new(&Config::load(env, None)?.redact);
    let moved_out = Record::read(&pair.home)?.moved_out;
    let mut taker = Taker {
        env,
        mirror,
        pair,
        theirs: &theirs,
        forgotten,
        moved_out,
        redactor,
        index: None,
        synced,
    };
    for batch in due.chunks(BATCH) {
        let ids =
            |name: &str| [&ours, &base, &theirs].map(|tree| tree.get(name).map(String::as_str));
        let wanted: Vec<_> = batch.iter().flat_map(|name| ids(name)).flatten().collect();
        let mut contents = mirror.read(&wanted)?.into_iter();
        for name in batch {
            let [ours, base, theirs] = ids(name).map(|id| id.and_then(|_| contents.next()));
            taker.settle(&Versions { name, ours, base, theirs })?;
        }
    }
    if synced.received + synced.removed == before && newly_forgotten.is_empty() {
        return Ok(ours);
    }
    if let Some(space) = workspace_of(env, pair)? {
        // Again, for the labelled entries that have just come in.
        newly_forgotten.iter().try_for_each(|token| purge(&space, token))?;
        Recent::forget(env, &space.project)?;
    }
    pair.snapshot(mirror)
}

impl Taker<'_> {
    fn settle(&mut self, file: &Versions) -> Result<()> {
        // A store that was restored from a backup has lost its marker, but this machine has not.
        let is_marked = |token: String| {
            self.forgotten.contains(token.as_str()) || Markers::new(self.env).is_forgotten(&token)
        };
        let is_forgotten = |bytes: &Vec<u8>| {
            !file.name.starts_with(LABELLED) && token_of(bytes).is_some_and(is_marked)
        };
        let [ours, base, theirs] = [&file.ours, &file.base, &file.theirs]
            .map(|version| version.as_ref().filter(|bytes| !is_forgotten(bytes)));
        let outcome = match (ours, theirs) {
            _ if ours == theirs => ours.cloned(),
            (None, Some(theirs)) if self.comes_back(file.name, theirs)? => Some(theirs.clone()),
            // A number that was freed and used again must not cost the other machine its log.
            (Some(ours), Some(theirs))
                if file.name.starts_with("session/")
                    && token_of(ours) != token_of(theirs)
                    && file.ours != file.base =>
            {
                Some(self.keep_both(file.name, ours, None, theirs)?)
            }
            _ if theirs == base => ours.cloned(),
            _ if ours == base => theirs.cloned(),
            (Some(ours), Some(theirs)) => Some(self.keep_both(file.name, ours, base, theirs)?),
            _ => ours.or(theirs).cloned(),
        };
        if outcome == file.ours {
            return Ok(());
        }
        let outcome = outcome.map(|bytes| self.redacted(file.name, &bytes));
        if outcome == file.ours { Ok(()) } else { self.replace(file, outcome) }
    }

    fn redacted(&self, name: &str, bytes: &[u8]) -> Vec<u8> {
        let is_document = name.ends_with(".md") && name != ACTIVE_THREAD;
        let clean = || redact::redacted(bytes, name.starts_with(LABELLED), &self.redactor);
        is_document.then(clean).flatten().unwrap_or_else(|| bytes.to_vec())
    }

    fn merged(
        &self,
        name: &str,
        ours: &[u8],
        base: Option<&[u8]>,
        theirs: &[u8],
    ) -> Result<Option<Vec<u8>>> {
        let by_item = if name.starts_with(LABELLED) { merge::by_entry } else { merge::by_note };
        Ok(match (by_item(ours, base.unwrap_or_default(), theirs), base) {
            (None, Some(base)) => self
                .mirror
                .merge(ours, base, theirs)?
                .or_else(|| merge::by_line(ours, base, theirs)),
            (merged, _) => merged,
        })
    }

    /// A log that is missing here was lost, unless it is still here under another name.
    fn comes_back(&mut self, name: &str, bytes: &[u8]) -> Result<bool> {
        if !name.starts_with("session/") {
            return Ok(false);
        }
        if token_of(bytes).is_some_and(|token| self.moved_out.contains(&token)) {
            return Ok(false);
        }
        let index = match &mut self.index {
            Some(index) => index,
            none => none.insert(LogIndex::scan(&Store { root: self.pair.home.clone() })?),
        };
        let is_new = |log: &std::path::PathBuf| {
            let name = log.strip_prefix(&self.pair.home).unwrap_or(log).to_string_lossy();
            !self.theirs.contains_key(&name.replace('\\', "/"))
        };
        Ok(token_of(bytes).is_none_or(|token| !index.logs_of(&token).iter().any(is_new)))
    }

    /// What the name holds once both sides' changes are kept: in one file if they allow it.
    fn keep_both(
        &mut self,
        name: &str,
        ours: &[u8],
        base: Option<&Vec<u8>>,
        theirs: &[u8],
    ) -> Result<Vec<u8>> {
        if name == ACTIVE_THREAD || name.starts_with(MARKERS) {
            return Ok(theirs.to_vec());
        }
        let [ours, theirs] = &[ours, theirs].map(|bytes| self.redacted(name, bytes));
        let base = base.map(|bytes| self.redacted(name, bytes));
        if token_of(ours) == token_of(theirs)
            && let Some(merged) = self.merged(name, ours, base.as_deref(), theirs)?
        {
            return Ok(merged);
        }
        let from = self.pair.home.join(name);
        let folder = name.trim_end_matches(|c| c != '/');
        let taken = |sibling: &str| self.theirs.contains_key(&format!("{folder}{sibling}"));
        let to = renumber::copy_to_free_name(&from, ours, taken)?;
        self.synced.renumbered.push(Renumbered { from, to });
        Ok(theirs.to_vec())
    }

    /// Writes or deletes the file, unless a hook or a person has changed it in the meantime.
    fn replace(&mut self, file: &Versions, content: Option<Vec<u8>>) -> Result<()> {
        let path = self.pair.home.join(file.name);
        let token = file.ours.as_deref().and_then(token_of);
        let _lock =
            token.map(|token| Lock::session(self.env, &token, LockWait::Command)).transpose()?;
        let unchanged = if_present(files::read(&path, MAX_DOCUMENT_BYTES))? == file.ours;
        let done = match &content {
            _ if !unchanged => false,
            Some(bytes) if file.ours.is_none() => files::write_new(&path, bytes)?,
            Some(bytes) => files::write(&path, bytes).map(|()| true)?,
            None => files::discard(&path).map(|()| true)?,
        };
        if !done {
            return Err(Error::Busy(path.display().to_string()));
        }
        *if content.is_some() { &mut self.synced.received } else { &mut self.synced.removed } += 1;
        Ok(())
    }
}

pub(super) fn token_of(bytes: &[u8]) -> Option<String> {
    Frontmatter::split(&Encoding::decode(bytes).ok()?.0).0.token()
}
