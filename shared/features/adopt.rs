//! Makes a folder the project's store, and brings along what the old one holds.
//!
//! Invariant: a file leaves the old store only once the new one has read back the same content.
//! After a kill, running it again moves the rest.

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::base::error::if_present;
use crate::base::files::{self, MAX_DOCUMENT_BYTES};
use crate::session::Workspace;
use crate::store::names::LogName;
use crate::store::state::recent::Recent;
use crate::store::{Lock, LockWait, LogIndex, Store, Stored, names};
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
        for old in old_stores
            .iter()
            .filter(|old| files::landing_place(&old.root) != files::landing_place(&store.root))
        {
            bring_along(&space, old, &store, &mut adopted)?;
        }
        if !switched {
            space.project.adopt(&store.root)?;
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

fn bring_along(
    space: &Workspace<'_>,
    old: &Store,
    new: &Store,
    adopted: &mut Adopted,
) -> Result<()> {
    let index = LogIndex::scan(new)?;
    for folder in Store::FOLDERS {
        for path in files::all_under(&old.root.join(folder))? {
            let name = files::name_of(&path);
            if !is_stored_file(folder, &name) {
                continue;
            }
            let log = Stored::read_own(&path).ok().filter(|_| folder == "session");
            let token = names::CheckpointName::parse(&name)
                .map(|name| name.token)
                .or_else(|| log.as_ref()?.document.front.get("session_token"));
            let _writers = token
                .map(|token| Lock::session(space.env, &token, LockWait::Command))
                .transpose()?;
            let Some(bytes) = if_present(files::read(&path, MAX_DOCUMENT_BYTES))? else { continue };
            let destination = new.root.join(path.strip_prefix(&old.root).unwrap_or(&path));
            let is_there = put(&destination, &bytes)?
                || match log.zip(LogName::parse(&name)) {
                    Some((log, name)) => put_renumbered(new, &index, log, name)?,
                    None => false,
                };
            if is_there {
                files::discard(&path)?;
                adopted.moved += 1;
            } else {
                adopted.left.push(path);
            }
        }
    }
    Ok(())
}

/// An adopted folder may also hold the project's own files, which stay.
fn is_stored_file(folder: &str, name: &str) -> bool {
    let is_markdown = names::original(name).to_lowercase().ends_with(".md");
    match folder {
        "forgotten" => name.bytes().all(|byte| byte.is_ascii_alphanumeric()),
        _ => is_markdown,
    }
}

/// Creates a file unless it exists, and says whether it has these bytes now.
fn put(path: &Path, bytes: &[u8]) -> Result<bool> {
    if !path.exists() {
        files::write_new(path, bytes)?;
    }
    Ok(files::read(path, MAX_DOCUMENT_BYTES)? == bytes)
}

/// Files a log whose number is taken under the next free one.
fn put_renumbered(
    new: &Store,
    index: &LogIndex,
    mut log: Stored,
    old_name: LogName,
) -> Result<bool> {
    let earlier = index.logs_of(&log.document.front.get("session_token").unwrap_or_default());
    let mut as_name = |name: LogName| {
        log.document.set_number(name.date, name.number);
        (
            new.month_dir(name.date).join(name.to_string()),
            log.encoding.encode(&log.document.to_string()),
        )
    };
    // A run that was killed may have filed it already.
    for name in earlier.iter().filter_map(|path| LogName::parse(&files::name_of(path))) {
        let (path, bytes) = as_name(name);
        if files::read(&path, MAX_DOCUMENT_BYTES).is_ok_and(|there| there == bytes) {
            return Ok(true);
        }
    }
    loop {
        let (path, bytes) = as_name(index.take_number(new, old_name.date)?);
        if put(&path, &bytes)? {
            return Ok(true);
        }
    }
}
