//! What the session's checks and commits say about the files as they are now.

use serde::{Deserialize, Serialize};

use super::command_text::steps;
use super::model::{Check, Command, Outcome, SessionState};
use super::{add_once, keep_last};
use crate::base::hash;
use crate::shell::CheckKind;

const COUNTED_COMMANDS: usize = 64;
const MAX_FAILING: usize = 6;
const MAX_UNCOMMITTED: usize = 100;
const MAX_CHANGED_SINCE: usize = 20;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Role {
    Check(CheckKind),
    Commit,
    Push,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Checks {
    latest: Vec<(CheckKind, Check)>,
    failing: Vec<Failure>,
    uncommitted: Vec<String>,
    /// How often each of the latest commands ran, by a hash of its text.
    runs: Vec<(String, u32)>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Failure {
    role: Role,
    command: Command,
    files_changed: bool,
}

impl Checks {
    pub fn runs(&self, text: &str) -> u32 {
        let key = hash::prefix(text, 8);
        self.runs.iter().find(|(seen, _)| hash::same(seen, &key)).map_or(0, |(_, runs)| *runs)
    }

    /// Counts one more run, and returns the total.
    pub fn count(&mut self, text: &str) -> u32 {
        let key = hash::prefix(text, 8);
        let earlier = self.runs.iter().rposition(|(seen, _)| hash::same(seen, &key));
        let runs = earlier.map_or(0, |at| self.runs.remove(at).1).saturating_add(1);
        self.runs.push((key, runs));
        keep_last(&mut self.runs, COUNTED_COMMANDS);
        runs
    }

    pub fn record(&mut self, role: Role, command: &Command) {
        if command.outcome == Outcome::Unfinished {
            return;
        }
        self.failing.retain(|failure| !failure.is_superseded_by(role, command));
        if command.outcome == Outcome::Failed {
            self.failing.push(Failure { role, command: command.clone(), files_changed: false });
            keep_last(&mut self.failing, MAX_FAILING);
        }
        let Role::Check(kind) = role else { return };
        let still_holds =
            |check: &Check| check.changed_since.is_empty() && repeats(command, &check.command);
        if command.outcome == Outcome::Ran
            && self.latest.iter().any(|(seen, check)| *seen == kind && still_holds(check))
        {
            return;
        }
        let passed = command.outcome == Outcome::Passed;
        self.latest
            .retain(|(seen, check)| *seen != kind && !(passed && repeats(command, &check.command)));
        self.latest.push((kind, Check { command: command.clone(), changed_since: Vec::new() }));
        self.latest.sort_by_key(|(kind, _)| *kind);
    }

    pub fn file_changed(&mut self, shown: &str) {
        let add_to = |files: &mut Vec<String>, max: usize| {
            add_once(files, shown.to_owned());
            keep_last(files, max);
        };
        add_to(&mut self.uncommitted, MAX_UNCOMMITTED);
        self.failing.iter_mut().for_each(|failure| failure.files_changed = true);
        for (_, check) in &mut self.latest {
            add_to(&mut check.changed_since, MAX_CHANGED_SINCE);
        }
    }

    pub fn committed(&mut self) {
        self.uncommitted.clear();
        self.failing.retain(|failure| failure.role != Role::Commit);
    }

    pub fn describe(&self, standing: &mut SessionState) {
        standing.checks = self.latest.iter().map(|(_, check)| check.clone()).collect();
        standing.failing = self.failing.iter().map(|failure| failure.command.clone()).collect();
        standing.uncommitted.clone_from(&self.uncommitted);
    }
}

impl Failure {
    /// Whether a later command says all there is to say about it. One test passing says nothing
    /// of the whole suite, and a run with a hidden outcome nothing new of unchanged files.
    fn is_superseded_by(&self, role: Role, later: &Command) -> bool {
        let (now, before) = (steps(&later.text).concat(), steps(&self.command.text).concat());
        let narrower = before.iter().all(|word| now.contains(word));
        let again = repeats(later, &self.command);
        match (self.role, later.outcome) {
            (Role::Commit | Role::Push, _) => role == self.role || now == before,
            (_, Outcome::Passed) => again || role == self.role && !narrower,
            (_, Outcome::Failed) => now == before,
            _ => again && self.files_changed,
        }
    }
}

/// `lint && test` runs `lint` again.
fn repeats(later: &Command, earlier: &Command) -> bool {
    let now = steps(&later.text);
    steps(&earlier.text).iter().all(|step| now.contains(step))
}
