//! What a shell command does, judged on its parsed words, and how it went.
//!
//! Invariant: when unsure, claim nothing. No regular expression is used, since a hook has no time
//! to compile one.

mod changes;
mod checks;
mod display;
mod files;
mod git;
mod judge;
mod lexer;
mod lines;
mod network;
mod syntax;
#[cfg(test)]
mod tests;
mod walk;
mod wrappers;

use serde::{Deserialize, Serialize};

pub use judge::judge;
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
    #[serde(skip_serializing_if = "is_default")]
    pub changes: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub check: Option<CheckKind>,
    /// Files written or removed, as spelled, with an earlier `cd` applied.
    #[serde(skip_serializing_if = "is_default")]
    pub writes: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub commits: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub commit_subject: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub pushes: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub creates_pull_request: bool,
    /// Hosts and addresses reached.
    #[serde(skip_serializing_if = "is_default")]
    pub servers: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub urls: Vec<String>,
    /// The subcommand, when the command calls `wrapup`. Such a call is never a change.
    #[serde(skip_serializing_if = "is_default")]
    pub wrapup: Option<String>,
    /// The command on one line, without heredoc bodies and long messages. Not shortened.
    #[serde(skip_serializing_if = "is_default")]
    pub display: String,
    /// Exit 0 does not prove that the check passed: a pipe, `|| true` or `; echo` follows it.
    #[serde(skip_serializing_if = "is_default")]
    pub masked: bool,
    /// A pipe or the background hides the exit status of a change.
    #[serde(skip_serializing_if = "is_default")]
    pub piped: bool,
    /// How many lines of the check's output surely come through `head` or `grep`; all, if none.
    #[serde(skip_serializing_if = "is_default")]
    pub window: Option<usize>,
    /// The last command is a search, which fails when it finds nothing.
    #[serde(skip_serializing_if = "is_default")]
    pub ends_in_search: bool,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
