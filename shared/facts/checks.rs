//! What the session's checks and commits say about the files as they are now.

use serde::{Deserialize, Serialize};

use super::model::{Check, Command, Outcome, Standing};
use super::shell::CheckKind;
use super::{add_once, keep_last};
use crate::base::hash;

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
    failing: Vec<(Role, Command)>,
    uncommitted: Vec<String>,
    /// How often each of the latest commands ran, by a hash of its text.
    runs: Vec<(String, u32)>,
}

impl Checks {
    pub fn runs(&self, text: &str) -> u32 {
        let key = hash::prefix(text, 8);
        self.runs.iter().find(|(seen, _)| *seen == key).map_or(0, |(_, runs)| *runs)
    }

    /// Counts one more run, and returns the total.
    pub fn count(&mut self, text: &str) -> u32 {
        let (key, runs) = (hash::prefix(text, 8), self.runs(text).saturating_add(1));
        self.runs.retain(|(seen, _)| *seen != key);
        self.runs.push((key, runs));
        keep_last(&mut self.runs, COUNTED_COMMANDS);
        runs
    }

    pub fn record(&mut self, role: Role, command: &Command) {
        if command.outcome == Outcome::Unfinished {
            return;
        }
        self.failing.retain(|(failed, earlier)| !supersedes((role, command), (*failed, earlier)));
        if command.outcome == Outcome::Failed {
            self.failing.push((role, command.clone()));
            keep_last(&mut self.failing, MAX_FAILING);
        }
        if let Role::Check(kind) = role {
            self.latest
                .retain(|(seen, check)| *seen != kind && !passes_again(command, &check.command));
            self.latest.push((kind, Check { command: command.clone(), changed_since: Vec::new() }));
            self.latest.sort_by_key(|(kind, _)| *kind);
        }
    }

    pub fn file_changed(&mut self, shown: &str) {
        add_once(&mut self.uncommitted, shown.to_owned());
        keep_last(&mut self.uncommitted, MAX_UNCOMMITTED);
        for (_, check) in &mut self.latest {
            add_once(&mut check.changed_since, shown.to_owned());
            keep_last(&mut check.changed_since, MAX_CHANGED_SINCE);
        }
    }

    pub fn committed(&mut self) {
        self.uncommitted.clear();
        self.failing.retain(|(role, _)| *role != Role::Commit);
    }

    pub fn describe(&self, standing: &mut Standing) {
        standing.checks = self.latest.iter().map(|(_, check)| check.clone()).collect();
        standing.failing = self.failing.iter().map(|(_, command)| command.clone()).collect();
        standing.uncommitted.clone_from(&self.uncommitted);
    }
}

/// Whether a later command says all there is to say about an earlier failure. One test passing
/// says nothing of the whole suite.
fn supersedes((role, later): (Role, &Command), (failed, earlier): (Role, &Command)) -> bool {
    let (now, before) = (steps(&later.text).concat(), steps(&earlier.text).concat());
    if now == before || passes_again(later, earlier) {
        return true;
    }
    let narrower = before.iter().all(|word| now.contains(word));
    role == failed
        && match role {
            Role::Check(_) => later.outcome == Outcome::Passed && !narrower,
            Role::Commit | Role::Push => true,
        }
}

/// `lint && test` passing shows that `lint` passes.
fn passes_again(later: &Command, earlier: &Command) -> bool {
    let (now, before) = (steps(&later.text), steps(&earlier.text));
    later.outcome == Outcome::Passed && before.iter().all(|step| now.contains(step))
}

/// The words that say what each `&&` step runs: no `cd`, pipes, redirects or verbosity flags.
fn steps(command: &str) -> Vec<Vec<&str>> {
    let prints = |word: &str| matches!(word, "-v" | "-vv" | "-q" | "--verbose" | "--quiet");
    let words = |step| {
        let words = str::split_whitespace(step).take_while(|word| *word != "|");
        words.filter(|word| !word.contains('>') && !prints(word)).collect()
    };
    command.split(" && ").filter(|step| !step.starts_with("cd ")).map(words).collect()
}
