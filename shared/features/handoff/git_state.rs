//! What git says of the checkout that a save is made in.

use std::path::PathBuf;

use crate::base::git::{self, Git};
use crate::store::Checkout;
use crate::{Error, Result};

pub(crate) struct GitState {
    pub primary: PathBuf,
    /// The checkout's top folder, if it is a linked worktree.
    pub worktree: Option<PathBuf>,
    pub branch: Option<String>,
    /// The short hash, and how many files differ from it. Unknown if git could not be run.
    pub status: Option<(String, usize)>,
}

impl GitState {
    /// What the checkout's files say, with no program run.
    pub(crate) fn of(checkout: &Checkout) -> Self {
        Self {
            primary: checkout.primary.clone(),
            worktree: checkout.is_worktree().then(|| checkout.root.clone()),
            branch: checkout.branch(),
            status: None,
        }
    }

    fn git(&self) -> Git {
        Git::new(self.worktree.as_ref().unwrap_or(&self.primary), git::TIME_LIMIT)
    }

    pub(crate) fn ask_git(&mut self) -> Result<()> {
        let unanswered = || Error::failed("git gave no status", "");
        let status = self.git().status().ok_or_else(unanswered)?;
        let commit = status.head.as_deref().and_then(|hash| hash.get(..7)).unwrap_or("no commit");
        self.status = Some((commit.to_owned(), status.uncommitted.len()));
        self.branch = status.branch;
        Ok(())
    }

    /// The branch, unless it is the default one, where all kinds of work meet.
    pub(crate) fn topic_branch(&self) -> Option<&str> {
        self.branch.as_deref().filter(|branch| !self.git().is_default_branch(branch))
    }
}
