//! Which commits were made in a checkout, by its reflog, and which of them were dropped again.

use std::collections::HashSet;

use chrono::{DateTime, Utc};

use super::read::{Commit, Git, MAX_COMMITS, parse_commit};

/// Oldest first, and from any branch. A commit that was pulled is in neither list.
#[derive(Debug, Default, PartialEq)]
pub struct MadeHere {
    pub kept: Vec<Commit>,
    /// A reset or an amend took these off their branch, and no branch or tag has them.
    pub dropped: Vec<Commit>,
}

impl Git {
    pub fn commits_made_here(&self, since: DateTime<Utc>) -> Option<MadeHere> {
        let since = format!("--max-age={}", since.timestamp());
        let format = "--format=%gs%x00%H %ct %s";
        let args = ["log", "--walk-reflogs", MAX_COMMITS, &since, format, "HEAD", "--"];
        let (mut made, mut dropped, mut head) = (Vec::new(), HashSet::new(), String::new());
        for line in self.read(&args).ok()?.lines().rev() {
            let (action, commit) = line.split_once('\0')?;
            let commit = parse_commit(commit)?;
            let may_drop = action.starts_with("reset: ") || action.starts_with("commit (amend)");
            if may_drop && !made.is_empty() && head != commit.sha {
                let holders = [&commit.sha, "HEAD", "--branches", "--tags", "--remotes", "--"];
                let args = [&["rev-list", MAX_COMMITS, &head, "--not"][..], &holders].concat();
                dropped.extend(self.read(&args).ok()?.lines().map(str::to_owned));
            }
            head.clone_from(&commit.sha);
            made.extend(makes_commit(action).then_some(commit));
        }
        let (dropped, kept) = made.into_iter().partition(|commit| dropped.contains(&commit.sha));
        Some(MadeHere { kept, dropped })
    }
}

/// Whether a line of the reflog, such as `commit (amend): Subject`, tells of a new commit.
fn makes_commit(action: &str) -> bool {
    let (command, result) = action.split_once(": ").unwrap_or((action, ""));
    match command.split(' ').next() {
        Some("commit" | "revert" | "am") => true,
        Some("cherry-pick") => result != "fast-forward",
        Some("merge" | "pull") => result.starts_with("Merge made"),
        _ => false,
    }
}
