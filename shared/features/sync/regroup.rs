//! Joins and parts projects by what the other machines know of them.

use super::pair::Pair;
use crate::features::projects;
use crate::features::projects::transfer::has_documents;
use crate::store::{LockWait, Project};
use crate::{Env, Result};

/// Parts a project whose origin went one way here and another way elsewhere, as with clones of
/// one starter. The checkouts here leave, with their sessions. Says whether any did.
pub(crate) fn part_diverged(env: &Env, pairs: &[Pair]) -> Result<bool> {
    let mut parted = false;
    for project in Project::all(env)? {
        let Some(Pair { theirs, .. }) =
            pairs.iter().find(|it| it.home == project.home && !it.markers_only)
        else {
            continue;
        };
        let has_diverged =
            project.record.origin().zip(theirs.origin()).is_some_and(|(own, other)| {
                !theirs.origins.contains(own) && !project.origins().contains(other)
            });
        for member in project.members().iter().filter(|it| has_diverged && !it.pinned) {
            let mut from = Project::find(env, &member.path)?;
            if let Some(mut to) = from.successor(env)?.filter(|_| from.id == project.id) {
                to.register()?;
                projects::move_member(env, &mut from, member, &to, LockWait::Command)?;
                from.edit(|record| theirs.origin().iter().for_each(|it| record.set_origin(it)))?;
                parted = true;
            }
        }
    }
    Ok(parted)
}

/// Repeats the joins that any machine has made, and joins the projects that have come to have one
/// origin. Every machine picks the same one to stay. Says whether anything was joined.
pub(crate) fn join_alike(env: &Env, pairs: &[Pair]) -> Result<bool> {
    let mut joined = false;
    for pair in pairs {
        let all = Project::with_joined(env)?;
        let of = |pair: &Pair| all.iter().find(|project| project.home == pair.home);
        let Some(from) = of(pair) else { continue };
        let is_alike = |other: &Project| {
            [from, other].iter().all(|it| it.may_merge() && it.record.joined.is_none())
                && from.record.origin().is_some_and(|it| Some(it) == other.record.origin())
        };
        let first_alike = || {
            let earlier = pairs.iter().filter(|other| other.folder < pair.folder);
            earlier.filter(|it| of(it).is_some_and(is_alike)).min_by_key(|it| &it.folder)
        };
        let elsewhere = pairs.iter().find(|it| Some(&it.folder) == pair.theirs.joined.as_ref());
        let here = all.iter().find(|it| Some(&it.id) == from.record.joined.as_ref());
        let Some(to) = elsewhere.or_else(first_alike).and_then(of).or(here) else { continue };
        let is_done = from.record.joined.is_some() && !has_documents(&from.store())?;
        let mut to = match &to.record.joined {
            Some(id) if *id != from.id => Project::open(env, id, &to.root)?,
            _ => to.clone(),
        };
        if !is_done && to.id != from.id {
            projects::merge(env, &mut from.clone(), &mut to, LockWait::Command)?;
            joined = true;
        }
    }
    Ok(joined)
}
