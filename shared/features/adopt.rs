//! Makes a folder the project's store, and brings along what the old one holds.

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::base::files;
use crate::features::projects::advice::{self, HOW_TO_PART};
use crate::features::projects::transfer::Transfer;
use crate::session::Workspace;
use crate::store::state::recent::Recent;
use crate::store::{Lock, LockWait, Store};
use crate::{Error, Result};

#[derive(Debug, Serialize)]
pub struct Adopted {
    pub store: PathBuf,
    pub is_vault: bool,
    /// How many files came along.
    pub moved: usize,
    /// Files that stay in the old store, because the new one has another of that name.
    pub left: Vec<PathBuf>,
}

pub fn adopt(mut space: Workspace<'_>, given: Option<&Path>) -> Result<Adopted> {
    if advice::is_mixed(&space.project) {
        let what = "checkouts with different origins share these logs, so none were moved";
        return Err(Error::failed(what, HOW_TO_PART));
    }
    let store = Store { root: target(&space, given)? };
    let _alone =
        Lock::named(space.env, &format!("the store of {}", space.project.id), LockWait::Command)?;
    files::create_dir(&store.root)?;
    let mut adopted = Adopted {
        store: store.root.clone(),
        is_vault: space.config.vault.is_some(),
        moved: 0,
        left: Vec::new(),
    };
    let old_stores = [space.store.clone(), Store { root: space.project.home.clone() }];
    // Moving both before and after the switch leaves nothing behind that a hook wrote meanwhile.
    for switched in [false, true] {
        adopted.left.clear();
        for from in &old_stores {
            let (env, wait) = (space.env, LockWait::Command);
            let done = Transfer { env, from, to: &store, tokens: None, wait }.run()?;
            adopted.moved += done.moved;
            adopted.left.extend(done.left);
        }
        if !switched {
            space.project.adopt(&store.root)?;
            space.project.ignore_checkpoints()?;
        }
    }
    adopted.left.dedup();
    Recent::forget(space.env, &space.project)?;
    Ok(adopted)
}

fn target(space: &Workspace<'_>, given: Option<&Path>) -> Result<PathBuf> {
    let (project, env) = (&space.project, space.env);
    let folder = match (given, &space.config.folders.logs) {
        // Named from a worktree, a folder means the same place in the primary checkout.
        (Some(given), _) => {
            let folder = files::landing_place(&env.resolve(given));
            let checkout = Workspace::checkout_of(&env.cwd)
                .map_or_else(|| project.root.clone(), |checkout| checkout.root);
            folder
                .strip_prefix(checkout)
                .map_or_else(|_| folder.clone(), |inside| project.root.join(inside))
        }
        (None, Some(proposed)) => project.root.join(
            proposed
                .strip_prefix("~")
                .map_or_else(|_| proposed.clone(), |rest| env.home.join(rest)),
        ),
        (None, None) if project.is_adopted() => space.store.root.clone(),
        (None, None) => {
            let problems = space
                .config
                .problems
                .iter()
                .map(|problem| format!("; {problem}"))
                .collect::<String>();
            let what = format!(
                "{} is no OneBrain vault, and its .wrapup.toml names no logs folder{problems}",
                project.root.display()
            );
            return Err(Error::usage(
                what,
                "name a folder with `wrapup init --logs DIR`; without one, logs stay in the data folder",
            ));
        }
    };
    match folder.strip_prefix(&project.root) {
        Ok(inside) if !project.keeps_inside(inside) => Err(Error::bad_file(
            &folder,
            "a link leads from it out of the project",
            "remove the link, or name its target with --logs",
        )),
        Ok(inside)
            if inside.components().any(|part| part.as_os_str().eq_ignore_ascii_case(".git")) =>
        {
            Err(Error::bad_file(
                &folder,
                "it is inside git's own folder",
                "name another with --logs",
            ))
        }
        _ => Ok(folder),
    }
}
