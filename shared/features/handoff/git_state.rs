//! What git says of the checkout that a save is made in.

use std::path::{Path, PathBuf};

use crate::Result;
use crate::base::git;
use crate::store::Checkout;

pub struct GitState {
    pub primary: PathBuf,
    /// The checkout's top folder, if it is a linked worktree.
    pub worktree: Option<PathBuf>,
    pub branch: Option<String>,
    /// The short hash, and how many files differ from it. Unknown if git could not be run.
    pub status: Option<(String, usize)>,
}

impl GitState {
    /// What the checkout's files say, with no program run.
    pub fn of(checkout: &Checkout) -> Self {
        Self {
            primary: checkout.primary.clone(),
            worktree: checkout.is_worktree().then(|| checkout.root.clone()),
            branch: checkout.branch(),
            status: None,
        }
    }

    fn root(&self) -> &Path {
        self.worktree.as_ref().unwrap_or(&self.primary)
    }

    pub fn ask_git(&mut self) -> Result<()> {
        let args = ["status", "--porcelain=v2", "--branch", "--no-ahead-behind"];
        let status = git::run(self.root(), args)?;
        let header = |name| status.lines().find_map(|line| line.strip_prefix(name));
        self.branch = header("# branch.head ").filter(|b| *b != "(detached)").map(str::to_owned);
        let commit = header("# branch.oid ").filter(|hash| *hash != "(initial)");
        let commit = commit.and_then(|hash| hash.get(..7)).unwrap_or("no commit");
        let dirty = status.lines().filter(|line| !line.starts_with('#')).count();
        self.status = Some((commit.to_owned(), dirty));
        Ok(())
    }

    /// The branch, unless it is the default one, where all kinds of work meet.
    pub fn topic_branch(&self) -> Option<&str> {
        let branch = self.branch.as_deref()?;
        let is_default =
            match git::run(self.root(), ["symbolic-ref", "-q", "refs/remotes/origin/HEAD"]) {
                Ok(head) => head.strip_prefix("refs/remotes/origin/") == Some(branch),
                Err(_) => {
                    ["main", "master", "trunk"].contains(&branch)
                        || git::run(self.root(), ["config", "init.defaultBranch"])
                            .is_ok_and(|name| name == branch)
                }
            };
        (!is_default).then_some(branch)
    }
}
