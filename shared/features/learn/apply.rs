//! The gate: replaces `Learnings.md` with what an approved proposal makes of it.
//!
//! Invariant: the file is replaced only under the lock, and only if it is still the proposal's
//! base. A kill leaves the old file or the new one, and perhaps the lock, which a person removes.

use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::export::Export;
use super::learnings::{FILE_NAME, Learnings};
use super::proposal::{self, Approval, Proposal, require_base};
use super::workspace::Workspace;
use super::{hold, hold_file};
use crate::base::error::IoContext;
use crate::base::{files, hash, text};
use crate::{Env, Error, Result};

pub(super) const LOCK_NAME: &str = ".learnings.lock";

#[derive(Debug, Serialize)]
pub struct Applied {
    pub file: PathBuf,
    /// Of the file as it was read back.
    pub sha256: String,
    pub added: Vec<String>,
    pub removed: Vec<String>,
}

pub fn apply(
    env: &Env,
    workspace: &Workspace,
    export: &Export,
    proposal: &Path,
    approval: &Path,
) -> Result<Applied> {
    let (proposal, proposal_sha256) = proposal::read::<Proposal>(workspace, proposal)?;
    let (approval, _) = proposal::read::<Approval>(workspace, approval)?;
    approval.check(&proposal, &proposal_sha256)?;
    let base = Learnings::read(workspace)?;
    let bytes = proposal.outcome(export, &base)?;
    let sha256 = Lock::take(env, workspace)?.replace(&base.sha256, &bytes)?;
    Ok(Applied { file: base.path, sha256, added: proposal.added_ids(), removed: proposal.remove })
}

/// The lock that other curators use too: an empty file whose existence is the lock.
#[must_use]
struct Lock<'a> {
    workspace: &'a Workspace,
    path: PathBuf,
}

impl<'a> Lock<'a> {
    fn take(env: &Env, workspace: &'a Workspace) -> Result<Self> {
        let path = workspace.root().join(LOCK_NAME);
        match File::create_new(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                let age = files::modified(&path).map(|made| (env.now - made).num_minutes());
                let age = age.map_or_else(|| "unknown".to_owned(), text::age);
                let cause = "another curator holds this lock; if none is running, delete it";
                Err(hold_file(&path, format_args!("{cause} (its age is {age})")))
            }
            made => made.at("create", &path).map(|_| Self { workspace, path }).map_err(hold),
        }
    }

    /// Replaces the file if it still has the hash `base`, and gives its hash as read back.
    fn replace(&self, base: &str, bytes: &[u8]) -> Result<String> {
        let (path, present) = Learnings::read_raw(self.workspace)?;
        require_base(base, &hash::sha256(&present))?;
        let root = self.workspace.root();
        files::clear_temporaries(root, &files::names_in(root).unwrap_or_default(), FILE_NAME);
        let written = files::write(&path, bytes);
        let after = Learnings::read_raw(self.workspace).ok().map(|(_, after)| after);
        judge_write(&path, written, after.as_deref(), &present, bytes)
    }
}

/// The hash of what was read back, if that is the new content. Only an unchanged file is a hold.
fn judge_write(
    path: &Path,
    written: Result<()>,
    read_back: Option<&[u8]>,
    old: &[u8],
    new: &[u8],
) -> Result<String> {
    match (written, read_back) {
        (Ok(()), Some(after)) if after == new => Ok(hash::sha256(after)),
        (Err(error), Some(after)) if after == old => Err(hold(error)),
        (Err(error), _) => Err(error),
        (Ok(()), _) => Err(Error::bad_file(
            path,
            "it was replaced, but does not read back as written",
            "look at it before you apply anything else",
        )),
    }
}

impl Drop for Lock<'_> {
    fn drop(&mut self) {
        // A lock that stays is reported, with its age, by the next apply.
        let _ = files::discard(&self.path);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scratch() -> (tempfile::TempDir, Env, Workspace) {
        let dir = tempfile::tempdir().unwrap();
        let env = crate::scratch_env(dir.path());
        let workspace = Workspace::open(&env, Some(dir.path())).unwrap();
        (dir, env, workspace)
    }

    #[test]
    fn a_write_counts_only_if_it_reads_back_and_is_a_hold_only_if_nothing_changed() {
        let judge = |written, after| judge_write(Path::new("f"), written, after, b"old", b"new");
        let full = || Err(Error::failed("the disk is full", ""));
        assert_eq!(judge(Ok(()), Some(b"new")).unwrap(), hash::sha256("new"));
        assert!(matches!(judge(full(), Some(b"old")), Err(Error::Hold(_))));
        for after in [Some(&b"other"[..]), None] {
            assert!(matches!(judge(Ok(()), after), Err(Error::BadFile { .. })));
            assert!(matches!(judge(full(), after), Err(Error::Failed { .. })));
        }
    }

    #[test]
    fn a_lock_that_cannot_be_made_is_not_blamed_on_another_curator() {
        let (dir, env, workspace) = scratch();
        drop(dir);
        let refusal = Lock::take(&env, &workspace).err();
        assert!(matches!(refusal, Some(Error::Hold(cause)) if cause.starts_with("cannot create")));
    }

    #[test]
    fn an_edit_between_the_checks_and_the_lock_is_held_and_kept() {
        let (dir, env, workspace) = scratch();
        let base = Learnings::read(&workspace).unwrap();
        std::fs::write(&base.path, "# Learnings\nAn edit.\n").unwrap();

        let lock = Lock::take(&env, &workspace).unwrap();
        assert_eq!(std::fs::read(&lock.path).unwrap(), b"");
        let refusal = lock.replace(&base.sha256, b"# Learnings\n");
        drop(lock);

        assert!(matches!(refusal, Err(Error::Hold(cause)) if cause.contains("baseSha256")));
        assert_eq!(std::fs::read(&base.path).unwrap(), b"# Learnings\nAn edit.\n");
        assert_eq!(files::names_in(dir.path()).unwrap(), [FILE_NAME]);
    }
}
