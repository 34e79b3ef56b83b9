//! Stages a log, reads it back, checks it and the files it came from, and only then names it.

use std::collections::HashSet;
use std::path::Path;

use super::compose::{Composed, Target};
use super::{Fold, Inventory};
use crate::base::encoding::Encoding;
use crate::base::files::{self, MAX_DOCUMENT_BYTES, Staged};
use crate::base::text::head;
use crate::log::session_log::Status;
use crate::store::{CheckpointFile, LogIndex, Stored};
use crate::{Error, Result};

pub(super) enum Published {
    Done(Box<Stored>),
    /// A file is new or has changed since it was read.
    OwnerWoke,
    /// Another process has published a log of this token since the index was made. It is in the
    /// index now.
    FoundOwnLog,
}

/// `listed` are the checkpoints that the fold found, and must find there still when it publishes.
pub(super) fn publish(
    fold: &Fold<'_>,
    index: &LogIndex,
    inventory: &Inventory,
    listed: &[CheckpointFile],
    mut composed: Composed<'_>,
) -> Result<Published> {
    let date = match composed.target {
        Target::New(date) => date,
        Target::Existing(old) => {
            index.clear_temporaries(fold.lock, files::parent_of(&old.path), fold.token)?;
            let (staged, log) = stage(fold, inventory, &composed, &old.path, old.encoding)?;
            if !is_unchanged(fold, listed, inventory)? || !is_as_read(old) {
                return Ok(Published::OwnerWoke);
            }
            return staged.replace(&old.path).map(|()| Published::Done(log));
        }
    };
    let folder = fold.space.store.month_dir(date);
    index.clear_temporaries(fold.lock, &folder, fold.token)?;
    loop {
        let (name, path) = fold.new_log(index, date)?;
        if !path.exists() {
            composed.document.set_number(date, name.number);
            let checked = stage(fold, inventory, &composed, &path, Encoding::default())
                .and_then(|staged| Ok(is_unchanged(fold, listed, inventory)?.then_some(staged)));
            let Ok(Some((staged, log))) = checked else {
                index.return_number(name);
                return checked.map(|_| Published::OwnerWoke);
            };
            if staged.publish_new(&path)? {
                index.add_log(fold.token, composed.document.front.root().as_deref(), &path);
                fold.note_published(name);
                return Ok(Published::Done(log));
            }
        }
        let is_own = !LogIndex::of(std::slice::from_ref(&path))?.logs_of(fold.token).is_empty();
        if is_own && !index.logs_of(fold.token).contains(&path) {
            index.add(fold.token, &path);
            return Ok(Published::FoundOwnLog);
        }
    }
}

/// Writes the log under a temporary name, and gives what was read back from it.
fn stage(
    fold: &Fold<'_>,
    inventory: &Inventory,
    composed: &Composed<'_>,
    path: &Path,
    encoding: Encoding,
) -> Result<(Staged, Box<Stored>)> {
    let bytes = encoding.encode(&composed.document.markdown());
    let target = if path.is_symlink() { files::landing_place(path) } else { path.to_owned() };
    let staged = Staged::new(files::parent_of(&target), fold.token, &bytes)?;
    let read_back = Stored { path: path.to_owned(), ..Stored::read(staged.path())? };
    match flaw(fold, inventory, composed, &read_back, &bytes) {
        None => Ok((staged, Box::new(read_back))),
        Some(flaw) => {
            let cause = format!(
                "the new log failed its check ({flaw}), so nothing was published or deleted"
            );
            Err(Error::bad_file(path, cause, "check the disk, then run `wrapup recover --orphans`"))
        }
    }
}

fn flaw(
    fold: &Fold<'_>,
    inventory: &Inventory,
    composed: &Composed<'_>,
    log: &Stored,
    written: &[u8],
) -> Option<String> {
    let document = &log.document;
    let consumed: HashSet<_> = document.consumed().unwrap_or_default().into_iter().collect();
    let is_marked = |date: &_| document.has_recovery_marker(fold.token, *date);
    if log.bytes != written {
        Some("it did not read back as written".to_owned())
    } else if consumed.is_empty() || !composed.consumes.iter().all(|entry| consumed.contains(entry))
    {
        Some("`consumed:` does not list what was read".to_owned())
    } else if document.front.status() == Status::Recovered && !composed.dates.iter().all(is_marked)
    {
        Some("a recovery marker is missing".to_owned())
    } else {
        let sources: Vec<_> = inventory
            .unpreserved
            .iter()
            .map(|file| file.document.content_for(fold.token))
            .collect();
        let missing = if sources.is_empty() && matches!(composed.target, Target::New(_)) {
            document.first_lost(&composed.document)
        } else {
            document.first_missing(sources.iter().map(AsRef::as_ref).chain(&composed.unwritten))
        }?;
        Some(format!("it lacks “{}”", head(&missing.text, 60)))
    }
}

/// Whether the token's files are still the ones that were read.
fn is_unchanged(fold: &Fold<'_>, listed: &[CheckpointFile], inventory: &Inventory) -> Result<bool> {
    let has_same_names = fold.space.store.tidy_checkpoints_of(fold.lock, fold.token)? == listed;
    Ok(has_same_names && inventory.unpreserved.iter().all(is_as_read))
}

fn is_as_read(file: &Stored) -> bool {
    files::read(&file.path, MAX_DOCUMENT_BYTES).is_ok_and(|bytes| bytes == file.bytes)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::log::Document;
    use crate::session::Workspace;
    use crate::session::fold::{Closing, Unwritten, compose};
    use crate::store::{Lock, LockWait};

    #[test]
    fn a_log_that_lacks_an_entry_a_marker_or_an_item_is_flawed() {
        let dir = tempfile::tempdir().unwrap();
        let env = crate::scratch_env(dir.path());
        let fold = Fold {
            space: &Workspace::here(&env).unwrap(),
            lock: &Lock::session(&env, "t", LockWait::None).unwrap(),
            token: "t",
            closing: Closing::new(Status::Recovered),
            closed_by: None,
        };
        let source = dir.path().join("2026-03-01-t-checkpoint-01.md");
        files::write(&source, b"## Key Decisions\n\n- Beans\n").unwrap();
        let flaw_of = |inventory: &Inventory, composed: &Composed, from: &str, to: &str| {
            let (path, text) =
                (dir.path().join("log.md"), composed.document.to_string().replace(from, to));
            files::write(&path, text.as_bytes()).unwrap();
            flaw(&fold, inventory, composed, &Stored::read(&path).unwrap(), text.as_bytes())
        };
        let inventory = Inventory::new(fold.lock, Vec::new(), [source.clone()]).unwrap();
        let composed = compose::log(&fold, &inventory, &[], Vec::new()).unwrap();
        let flaw_with = |from, to| flaw_of(&inventory, &composed, from, to);
        assert_eq!(flaw_with("", ""), None);
        assert!(flaw_with("checkpoint-01", "checkpoint-02").unwrap().contains("consumed"));
        assert!(flaw_with("t:2026-03-01", "t:2026-03-02").unwrap().contains("marker"));
        assert!(flaw_with("- Beans", "- Leeks").unwrap().contains("Beans"));
        let mut badly_merged = compose::log(&fold, &inventory, &[], Vec::new()).unwrap();
        badly_merged.document =
            Document::parse(&composed.document.to_string().replace("Beans", "Leeks"));
        assert!(flaw_of(&inventory, &badly_merged, "", "").unwrap().contains("Beans"));

        let existing = dir.path().join("existing.md");
        files::write(&existing, composed.document.to_string().as_bytes()).unwrap();
        for logs in [Vec::new(), vec![existing]] {
            let inventory = Inventory::new(fold.lock, logs, []).unwrap();
            let parts = vec![Document::parse("## Key Decisions\n\n- Peas\n")];
            let unwritten = Unwritten::new(source.clone(), Document::default(), parts);
            let composed = compose::log(&fold, &inventory, &[], vec![unwritten]).unwrap();
            assert_eq!(composed.unwritten.len(), inventory.logs.len());
            assert_eq!(flaw_of(&inventory, &composed, "", ""), None);
            assert!(flaw_of(&inventory, &composed, "- Peas", "- Leeks").unwrap().contains("Peas"));
        }
    }
}
