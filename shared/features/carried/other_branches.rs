//! Logs with standing notes that are committed on other local branches. They are read from git, so
//! that no second copy can outlive what a person deletes from them.

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::Duration;

use crate::base::files;
use crate::base::git::Git;
use crate::log::{Document, STANDING_SIGNS};
use crate::session::Workspace;

const GIT_LIMIT: Duration = Duration::from_millis(300);

pub(super) struct BranchLog {
    pub branch: String,
    /// Where it lies while that branch is checked out.
    pub path: PathBuf,
    pub document: Document,
}

/// Each as its branch has it now, the newest first. One that this branch has, or had, is left out:
/// a person may have deleted it here after a squash.
pub(super) fn logs(space: &Workspace<'_>) -> Option<Vec<BranchLog>> {
    let root = space.project.checkout_of_store()?.root;
    let git = Git::new(&root, GIT_LIMIT);
    let signs = format!("-G{}", STANDING_SIGNS.join("|"));
    let folder = files::landing_place(&space.store.session_dir());
    let unmerged = ["log", "--branches", "--not", "HEAD", "--source", "--format=%x00%S"];
    let changes = ["--name-only", "--no-renames", &signs, "--", folder.to_str()?];
    let printed = git.read(&[&unmerged[..], &changes].concat()).ok()?;
    let (mut seen, mut logs) = (HashSet::new(), Vec::new());
    for (branch, names) in printed.split('\0').filter_map(|commit| commit.split_once('\n')) {
        for name in names.lines().filter(|name| !name.is_empty() && seen.insert(*name)) {
            let (path, object) = (root.join(name), format!("refs/heads/{branch}:{name}"));
            let last_change = || git.read(&["log", "-1", "--format=%h", "HEAD", "--", name]);
            if !path.exists()
                && last_change().is_ok_and(|commit| commit.is_empty())
                && let Ok(text) = git.read(&["cat-file", "blob", &object])
            {
                let document = Document::parse(&text);
                logs.push(BranchLog { branch: branch.to_owned(), path, document });
            }
        }
    }
    logs.retain(|log| space.admit(log.document.front.token()).is_ok());
    Some(logs)
}
