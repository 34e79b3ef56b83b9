//! Keeps the default stores of several machines alike, through one private git repository.
//!
//! A round takes the remote's changes into the stores, then pushes whatever still differs. A kill
//! or a lost race only repeats the round. Checkpoints and machine-local state never leave.

mod forgotten;
pub(crate) mod merge;
mod mirror;
mod pair;
mod pull;
mod regroup;
pub(crate) mod remote;

use std::path::PathBuf;

use serde::Serialize;

use crate::features::sync::remote::without_credentials;
use crate::store::project::record::RECORD_FILE;
use crate::store::{Lock, LockWait};
use crate::{Env, Error, Result};
use mirror::{Mirror, Tree};
use pair::Pair;

const ATTEMPTS: usize = 4;

#[derive(Debug, Default, Serialize)]
pub struct Synced {
    /// Without its credentials.
    pub remote: String,
    pub received: usize,
    pub sent: usize,
    /// Files deleted here because another machine deleted them or forgot their session.
    pub removed: usize,
    pub renumbered: Vec<Renumbered>,
}

#[derive(Debug, Serialize)]
pub struct Renumbered {
    pub from: PathBuf,
    pub to: PathBuf,
}

pub fn is_set_up(env: &Env) -> bool {
    // In doubt, the sync is tried and tells what is wrong.
    !matches!(Mirror::of(env).remote(), Ok(None))
}

/// Syncs with `remote`, which is remembered, or else with the one remembered.
pub fn sync(env: &Env, remote: Option<&str>) -> Result<Synced> {
    let lock = Lock::named(env, "the sync", LockWait::Command)?;
    let mirror = Mirror::of(env);
    mirror.clear_stale_locks(&lock)?;
    if let Some(remote) = remote {
        let folder = Some(env.resolve(remote.as_ref())).filter(|folder| folder.is_dir());
        let url = folder.map_or(remote.to_owned(), |folder| folder.display().to_string());
        mirror.connect(&url, |tree| tree.is_empty() || !pair::remote_folders(tree).is_empty())?;
    }
    let url = mirror.remote()?.ok_or_else(|| {
        Error::usage(
            "sync is not set up",
            "run `wrapup sync --remote URL` with an empty private repository",
        )
    })?;
    let remote = without_credentials(&url);
    let mut synced = Synced { remote, ..Synced::default() };
    for _ in 1..ATTEMPTS {
        let tip = mirror.fetch(&url)?;
        match round(env, &mirror, tip.as_deref(), &mut synced) {
            Err(Error::Busy(_)) => {}
            Err(_) if mirror.fetch(&url).is_ok_and(|now| now != tip) => {}
            result => return result.map(|()| synced),
        }
    }
    round(env, &mirror, mirror.fetch(&url)?.as_deref(), &mut synced).map(|()| synced)
}

fn round(env: &Env, mirror: &Mirror, tip: Option<&str>, synced: &mut Synced) -> Result<()> {
    let theirs = tip.map_or(Ok(Tree::new()), |tip| mirror.tree(tip))?;
    let base = mirror.base(tip)?;
    let mut pairs = Pair::all(env, mirror, &theirs)?;
    if regroup::part_diverged(env, &pairs)? {
        pairs = Pair::all(env, mirror, &theirs)?;
    }
    let (kept_here, pairs): (Vec<_>, Vec<_>) = pairs.into_iter().partition(|it| it.markers_only);
    let mut stores = Vec::new();
    for pair in &pairs {
        pair.pull_record()?;
        stores.push(pull::take_in(env, mirror, pair, &base, &theirs, synced)?);
    }
    if regroup::join_alike(env, &pairs)? {
        stores = pairs.iter().map(|pair| pair.snapshot(mirror)).collect::<Result<_>>()?;
    }
    for pair in &kept_here {
        stores.push(forgotten::exchange_markers(env, mirror, pair, &theirs, synced)?);
    }
    let mut changes = Vec::new();
    for (pair, ours) in pairs.iter().chain(&kept_here).zip(stores) {
        let record = if pair.markers_only { None } else { pair.push_record(mirror, &pairs)? };
        let record = record.map(|id| (RECORD_FILE.to_owned(), Some(id)));
        let theirs = pair.part_of(&theirs);
        let gone =
            theirs.keys().filter(|name| !ours.contains_key(*name)).map(|name| (name.clone(), None));
        let changed = ours.iter().filter(|(name, id)| theirs.get(*name) != Some(id));
        let differences =
            changed.map(|(name, id)| (name.clone(), Some(id.clone()))).chain(gone).chain(record);
        changes.extend(differences.map(|(name, id)| (format!("{}/{name}", pair.folder), id)));
    }
    tip.map_or(Ok(()), |tip| mirror.set_base(tip))?;
    pairs.iter().try_for_each(Pair::remember)?;
    if !changes.is_empty() {
        mirror.push(tip, &changes)?;
        synced.sent += changes.len();
    }
    Ok(())
}
