//! The logs of each branch, so that a start finds them however many other sessions came between.
//!
//! A branch has one small file, which lists its earliest log and its latest few.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::recent::RecentLog;
use super::{Lines, line_of, overwrite};
use crate::base::{files, hash};
use crate::store::{Project, Store};
use crate::{Env, Result};

const KEPT: usize = 8;

fn dir(env: &Env, project: &Project) -> PathBuf {
    super::dir(env).join("branches").join(&project.id)
}

fn path(env: &Env, project: &Project, branch: &str) -> PathBuf {
    dir(env, project).join(hash::prefix(branch, 16))
}

fn hints(env: &Env, project: &Project, branch: &str) -> Vec<RecentLog> {
    Lines::of(&path(env, project, branch)).next().unwrap_or_default()
}

/// The listed logs that are still in the store and on that branch, newest first.
pub fn logs_of(env: &Env, project: &Project, store: &Store, branch: &str) -> Vec<RecentLog> {
    let listed = hints(env, project, branch).into_iter();
    listed
        .filter(|entry| entry.path.starts_with(&store.root))
        .filter_map(|entry| entry.checked().ok())
        .filter(|entry| entry.branch.as_deref() == Some(branch))
        .collect()
}

/// Lists each log that holds real work under its branch.
pub fn note(env: &Env, project: &Project, entries: &[RecentLog]) -> Result<()> {
    let mut by_branch: BTreeMap<&str, Vec<RecentLog>> = BTreeMap::new();
    for entry in entries.iter().rev().filter(|entry| entry.did_real_work) {
        if let Some(branch) = &entry.branch {
            by_branch.entry(branch).or_default().push(entry.clone());
        }
    }
    for (branch, new) in by_branch {
        let known = hints(env, project, branch);
        let still_there = known.iter().filter(|entry| entry.path.exists()).cloned();
        let mut all = RecentLog::newest_first(new.into_iter().chain(still_there));
        if all.len() > KEPT {
            all.drain(KEPT - 1..all.len() - 1);
        }
        if all != known {
            overwrite(&path(env, project, branch), &line_of(&all)?)?;
        }
    }
    Ok(())
}

pub(super) fn forget(env: &Env, project: &Project) -> Result<()> {
    let dir = dir(env, project);
    files::names_in(&dir)?.iter().try_for_each(|name| files::discard(&dir.join(name)))
}
