//! Carries `forget` from one machine to the others.

use super::Synced;
use super::mirror::{Mirror, Tree};
use super::pair::Pair;
use super::pull::{BATCH, MARKERS, token_of};
use crate::base::files;
use crate::features::handoff;
use crate::features::note;
use crate::features::projects::transfer::token_and_checkout;
use crate::features::recall::report;
use crate::session::Workspace;
use crate::store::state::recent::Recent;
use crate::store::state::sessions::Record;
use crate::store::{Lock, LockWait, Project};
use crate::{Env, Result};

/// For a project whose logs no longer travel: a session that is forgotten on either side still
/// goes from both. Returns the files that the remote should have.
pub(crate) fn exchange_markers(
    env: &Env,
    mirror: &Mirror,
    pair: &Pair,
    theirs: &Tree,
    synced: &mut Synced,
) -> Result<Tree> {
    let (mut ours, mut theirs) = (pair.snapshot(mirror)?, pair.part_of(theirs));
    ours.retain(|name, _| name.starts_with(MARKERS));
    let Some(space) = workspace_of(env, pair)? else { return Ok(theirs) };
    for (name, id) in theirs.iter().filter(|(name, _)| !ours.contains_key(*name)) {
        let Some(token) = name.strip_prefix(MARKERS) else { continue };
        let marker = mirror.read(&[id])?.concat();
        note::keep_unlisted(&space, token, &String::from_utf8_lossy(&marker))?;
        files::write(&space.store.forgotten_marker(token), &marker)?;
        purge(&space, token)?;
        for path in space.store.own_files()? {
            if token_and_checkout(&path)?.0.as_deref() == Some(token) {
                files::discard(&path)?;
                synced.removed += 1;
            }
        }
        report::discard_all(env)?;
        Recent::forget(env, &space.project)?;
        // Last, since this copy says that the work is done.
        files::write(&pair.home.join(name), &marker)?;
    }
    ours.retain(|name, _| !theirs.contains_key(name));
    if !ours.is_empty() {
        let files: Vec<_> = theirs.clone().into_iter().collect();
        for batch in files.chunks(BATCH) {
            let ids: Vec<_> = batch.iter().map(|(_, id)| id.as_str()).collect();
            for ((name, _), bytes) in batch.iter().zip(mirror.read(&ids)?) {
                if token_of(&bytes).is_some_and(|it| ours.contains_key(&format!("{MARKERS}{it}"))) {
                    theirs.remove(name);
                }
            }
        }
    }
    theirs.extend(ours);
    Ok(theirs)
}

pub(super) fn workspace_of<'a>(env: &'a Env, pair: &Pair) -> Result<Option<Workspace<'a>>> {
    let project = Project::all(env)?.into_iter().find(|project| project.home == pair.home);
    project.map(|project| Workspace::of(env, project)).transpose()
}

/// Removes what only this machine has of a forgotten session: checkpoints and labelled entries.
pub(super) fn purge(space: &Workspace, token: &str) -> Result<()> {
    let lock = Lock::session(space.env, token, LockWait::Command)?;
    crate::features::recall::forget::mark_as_synced(space, token)?;
    Record::unlist(space.env, &lock, token)?;
    space.store.checkpoints_of(token)?.iter().try_for_each(|file| files::discard(&file.path))?;
    handoff::forget(space, token, false).map(drop)
}
