//! What a shell command does, judged on its parsed words, and how it went.
//!
//! Invariant: when unsure, claim nothing. No regular expression is used, since a hook has no time
//! to compile one.

mod changes;
mod checks;
mod diagnostics;
mod display;
mod files;
mod git;
mod judge;
mod lexer;
mod lines;
mod network;
mod plain;
mod report;
mod suite;
mod syntax;
#[cfg(test)]
mod tests;
mod walk;
mod wrappers;

use serde::{Deserialize, Serialize};

pub use diagnostics::diagnostics;
pub use git::{EVERYTHING, GitStep};
pub use judge::{blames_check, judge};
pub use plain::{is_chore, plain};
pub use suite::Suite;
pub use walk::analyze;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Dialect {
    Posix,
    PowerShell,
}

/// In order of weight: a command that builds and tests is a test.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum CheckKind {
    Test,
    Lint,
    Build,
}

/// Every text here is verbatim from the command, so the caller must redact it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Analysis {
    /// It changes a file, the repository, a server or an outside service.
    pub changes: bool,
    /// It may change files that it does not name, as a formatter does.
    pub changes_files: bool,
    /// It gives the files another version, as `git switch` and `git stash` do.
    pub moves_checkout: bool,
    /// It writes to an outside service.
    pub writes_to_service: bool,
    /// The weightiest of its checks.
    pub check: Option<CheckKind>,
    pub suites: Vec<Suite>,
    /// Each check as it was spelled, without variables, redirects and pipes.
    pub check_names: Vec<String>,
    /// Another program follows the last check, and may be the one that fails.
    pub goes_on_after_check: bool,
    /// Files written or removed, as spelled, with an earlier `cd` applied.
    pub writes: Vec<String>,
    /// The files, folders and patterns that are gone afterwards.
    pub removes: Vec<String>,
    pub makes_temporary_folder: bool,
    /// The folders that it moves to.
    pub folders: Vec<String>,
    pub commits: bool,
    pub git_steps: Vec<GitStep>,
    /// `git log` or the like follows a commit.
    pub shows_last_commit: bool,
    pub pushes: bool,
    pub creates_pull_request: bool,
    /// Hosts and addresses reached.
    pub servers: Vec<String>,
    pub urls: Vec<String>,
    /// The subcommand, when the command calls `wrapup`. Such a call is never a change.
    pub wrapup: Option<String>,
    /// The command on one line, without heredoc bodies and long messages. Not shortened.
    pub display: String,
    /// Exit 0 does not prove that the check passed: a pipe, `|| true` or `; echo` follows it.
    pub masked: bool,
    /// A pipe or the background hides the exit status of a change.
    pub piped: bool,
    /// How many lines of the check's output surely come through `head` or `grep`; all, if none.
    pub window: Option<usize>,
    /// It only reads files and lists things, so what it prints is no error of its own.
    pub only_looks: bool,
    /// The last command is a search, which fails when it finds nothing.
    pub ends_in_search: bool,
}
