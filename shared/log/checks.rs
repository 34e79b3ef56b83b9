//! The sentences on checks and on uncommitted files in Where It Stopped, and those read back.

use chrono::NaiveTime;
use serde::Serialize;

use super::LoggedState;
use super::escape::{code, code_list, split_code, split_code_list};
use super::turn::clock;
use crate::base::text::head;
use crate::facts::model::{Check, Outcome, Repository, SessionState};

const PATHS_NAMED: usize = 4;
const COMMAND_CHARS: usize = 70;

/// What the transcript alone shows, inside a repository and outside one.
const NO_COMMIT_FOLLOWED: &str = "No commit followed the changes to ";
const CHANGED: &str = "Changed: ";
/// What git said.
const ENDED_ON: &str = "Ended on commit ";
const NO_COMMIT_YET: &str = "Ended before the first commit.";
const NOT_COMMITTED: &str = "Not committed: ";
const ALL_COMMITTED: &str = "Nothing was left uncommitted.";
const SHARED: &str =
    "Another session ran in this checkout, so some commits and files listed here may be its work.";

#[derive(Debug, Clone, PartialEq)]
pub struct LoggedCheck {
    pub command: String,
    pub outcome: Outcome,
    pub at: NaiveTime,
    /// The files that changed after it ran.
    pub changed_since: Paths,
}

/// The start of a list of paths.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Paths {
    pub named: Vec<String>,
    /// How many more there were.
    pub more: usize,
}

impl Paths {
    /// The first few of `total` paths.
    pub fn first_of(paths: &[String], total: usize) -> Self {
        let named: Vec<String> = paths.iter().take(PATHS_NAMED).cloned().collect();
        Self { more: total.saturating_sub(named.len()), named }
    }

    pub fn of(paths: &[String]) -> Self {
        Self::first_of(paths, paths.len())
    }

    pub fn is_empty(&self) -> bool {
        self.named.is_empty()
    }

    /// "`a`, `b` and 3 more".
    pub fn markdown(&self) -> String {
        match self.more {
            0 => code_list(&self.named),
            more => format!("{} and {more} more", code_list(&self.named)),
        }
    }

    /// The list that a text starts with, and the rest.
    fn read(text: &str) -> (Self, &str) {
        let (named, rest) = split_code_list(text);
        let counted = rest.strip_prefix(" and ").and_then(|rest| rest.split_once(" more"));
        let (more, rest) = counted.map_or((0, rest), |(n, rest)| (n.parse().unwrap_or(0), rest));
        (Self { named, more }, rest)
    }
}

/// One sentence for each run of checks after which the same files changed.
pub(super) fn write_checks(checks: &[Check]) -> String {
    let one = |Check { command, .. }: &Check| {
        let had = if command.outcome == Outcome::Unfinished { "had " } else { "" };
        let (text, outcome) = (code(&head(&command.text, COMMAND_CHARS)), command.outcome.word());
        format!("{text} {had}{outcome} at {}", clock(command.at))
    };
    let sentence = |checks: &[Check]| {
        let ran = checks.iter().map(one).collect::<Vec<_>>().join(", ");
        let them = if checks.len() == 1 { "it" } else { "them" };
        match Paths::of(&checks[0].changed_since) {
            since if since.is_empty() => format!("{ran}."),
            since => format!("{ran}; {} changed after {them}.", since.markdown()),
        }
    };
    let runs = checks.chunk_by(|a, b| a.changed_since == b.changed_since);
    runs.map(sentence).collect::<Vec<_>>().join(" ")
}

/// The checks of the sentence that a text starts with, and the rest.
fn read_checks(mut text: &str) -> Option<(Vec<LoggedCheck>, &str)> {
    let mut checks = Vec::new();
    while let Some((command, rest)) = split_code(text) {
        let (outcome, rest) = Outcome::split_off(rest.trim_start().trim_start_matches("had "))?;
        let (at, rest) = NaiveTime::parse_and_remainder(rest, " at %H:%M").ok()?;
        let changed_since = Paths::default();
        checks.push(LoggedCheck { command: command.to_owned(), outcome, at, changed_since });
        text = rest.strip_prefix(", ").unwrap_or(rest);
    }
    if let Some((paths, rest)) = text.strip_prefix("; ").map(Paths::read) {
        checks.iter_mut().for_each(|check| check.changed_since = paths.clone());
        text = rest;
    }
    Some((checks, text.split_once('.')?.1.trim_start())).filter(|(checks, _)| !checks.is_empty())
}

/// What the transcript shows of uncommitted work, if anything.
pub(super) fn write_inferred(now: &SessionState) -> String {
    let label = if now.branch.is_some() { NO_COMMIT_FOLLOWED } else { CHANGED };
    match Paths::of(&now.uncommitted) {
        paths if paths.is_empty() => String::new(),
        paths => format!("{label}{}.", paths.markdown()),
    }
}

pub(super) fn write_repository(git: &Repository) -> String {
    let head = git.head.as_ref().map(|head| format!("{ENDED_ON}{}.", code(&head.sha)));
    let left = match Paths::first_of(&git.uncommitted, git.uncommitted_count) {
        paths if paths.is_empty() => ALL_COMMITTED.to_owned(),
        paths => format!("{NOT_COMMITTED}{}.", paths.markdown()),
    };
    let doubt = git.shared && !(git.commits.is_empty() && git.changed.is_empty());
    let sentences =
        [head.as_deref().unwrap_or(NO_COMMIT_YET), &left, if doubt { SHARED } else { "" }];
    sentences.join(" ").trim_end().to_owned()
}

/// Whether a paragraph is one of [`write_inferred`] or of [`write_repository`].
pub(super) fn is_about_commits(text: &str) -> bool {
    [NO_COMMIT_FOLLOWED, CHANGED, ENDED_ON, NO_COMMIT_YET].iter().any(|it| text.starts_with(it))
}

/// Adds what these sentences say to the state.
pub(super) fn read(mut text: &str, state: &mut LoggedState) {
    while let Some((checks, rest)) = read_checks(text) {
        state.checks.extend(checks);
        text = rest;
    }
    if let Some((sha, rest)) = text.strip_prefix(ENDED_ON).and_then(split_code) {
        (state.commit, state.from_git) = (Some(sha.to_owned()), true);
        text = rest.trim_start_matches(['.', ' ']);
    } else if let Some(rest) = text.strip_prefix(NO_COMMIT_YET) {
        (text, state.from_git) = (rest.trim_start(), true);
    }
    let labels = [NOT_COMMITTED, NO_COMMIT_FOLLOWED, CHANGED];
    if let Some(paths) = labels.iter().find_map(|label| text.strip_prefix(label)) {
        state.uncommitted = Paths::read(paths).0;
    }
}
