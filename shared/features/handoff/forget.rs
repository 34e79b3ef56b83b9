//! Removes a session's entries from the store and from the memories, at the user's order.

use std::path::{Path, PathBuf};

use super::browse::{Found, Labelled};
use super::places::site;
use super::{record, reindex, reload};
use crate::base::files;
use crate::features::handoff::memories::{self, Kind};
use crate::session::Workspace;
use crate::{Error, Result};

/// The project as if no memory were turned off: one that is off may have copies from before.
pub(crate) fn with_every_memory<'a>(space: &Workspace<'a>) -> Workspace<'a> {
    let mut space = space.clone();
    space.config.memories.even_if_off = true;
    space
}

/// The files that held entries of `token`. With `dry_run` they still do.
pub fn forget(space: &Workspace<'_>, token: &str, dry_run: bool) -> Result<Vec<PathBuf>> {
    let _lock = (!dry_run).then(|| super::lock(space.env)).transpose()?;
    let space = &with_every_memory(space);
    let documents = holders(space, token, &mut Vec::new())?;
    let memories = memories::readable(&site(space, None), &space.config.memories);
    for document in documents.iter().filter(|_| !dry_run) {
        let is_gone = remove_entries(&document.path, token, document.is_archive)?;
        if let Some((_, memory)) = memories.iter().find(|(kind, _)| *kind == document.kind) {
            if is_gone {
                memory.withdraw(&document.path)?;
            }
            memory.indexed_as().map(|project| reindex::start(space.env, project)).transpose()?;
        }
    }
    if !dry_run {
        reload::forget(space.env, token)?;
    }
    Ok(documents.into_iter().map(|document| document.path).collect())
}

/// The documents with entries of `token`. `unread` gets the cause for each that can never be read.
pub(crate) fn holders(
    space: &Workspace<'_>,
    token: &str,
    unread: &mut Vec<Error>,
) -> Result<Vec<Labelled>> {
    let Found { mut documents, problems } = Found::with_copies(&with_every_memory(space));
    for problem in problems {
        if problem.is_passing() {
            return Err(problem);
        }
        unread.push(problem);
    }
    documents
        .retain(|d| d.history.entries.iter().any(|entry| entry.token.as_deref() == Some(token)));
    // The store comes last: it is by its labels that a moved note is found again after a failure.
    documents.sort_by_key(|document| document.kind == Kind::Store);
    Ok(documents)
}

/// Says whether the file went too, since it held nothing else and a label can be telling.
fn remove_entries(path: &Path, token: &str, is_archive: bool) -> Result<bool> {
    let (mut history, encoding) = record::read(path)?;
    if let Some(format) = history.newer_format() {
        return Err(Error::newer_format(path, format));
    }
    history.entries.retain(|entry| entry.token.as_deref() != Some(token));
    let is_linked = is_archive || history.earlier.is_some();
    if history.entries.is_empty() && !history.head.contains('\n') && !is_linked {
        return files::discard(path).map(|()| true);
    }
    files::write(path, &encoding.encode(&history.render())).map(|()| false)
}
