//! A shell command that changes or checks something, as it is remembered until its result.

use serde::{Deserialize, Serialize};

use super::checks::{Checks, Role};
use super::command_text;
use super::model::{Command, Outcome, Time, Turn};
use super::output::MAX_SUBJECT_CHARS;
use super::places::{self, Kind};
use super::rules::{MAX_PER_CALL, Rules, shortened};
use crate::shell::{self, Analysis, Dialect};

pub const MAX_COMMAND_CHARS: usize = 200;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ShellCall {
    /// With its paths made absolute and its texts shortened.
    pub analysis: Analysis,
    /// It runs `wrapup save` in earnest.
    pub saves: bool,
    /// It moves to a temporary folder, so a commit that it makes is no part of the work.
    pub experiments: bool,
    /// A first result said that it still runs.
    pub running: bool,
}

impl ShellCall {
    pub fn new(command: &str, powershell: bool, dir: &str, rules: &Rules) -> Self {
        let dialect = if powershell { Dialect::PowerShell } else { Dialect::Posix };
        let mut analysis = shell::analyze(&rules.redactor.redact(command), dialect);
        let rehearses = |word| matches!(word, "--help" | "-h" | "--dry-run");
        let saves = analysis.wrapup.as_deref() == Some("save")
            && !analysis.display.split_whitespace().any(rehearses);
        for list in [&mut analysis.writes, &mut analysis.urls, &mut analysis.servers] {
            list.retain(|text| text.len() <= 1000);
            list.truncate(MAX_PER_CALL);
        }
        analysis.writes.iter_mut().for_each(|path| *path = rules.name(&places::resolve(dir, path)));
        let is_draft = |path: &String| places::kind(path) == Kind::OpenTurn;
        if analysis.writes.iter().any(is_draft) && analysis.writes.iter().all(is_draft) {
            analysis.changes = analysis.commits || analysis.pushes;
        }
        analysis.changes |= rules.is_writing_command(&analysis.display);
        let experiments = leaves_for_scratch(&analysis.display, dir);
        let plain = command_text::plain(&analysis.display, dir, analysis.check.is_some());
        analysis.display = shortened(&plain, MAX_COMMAND_CHARS);
        analysis.commit_subject =
            analysis.commit_subject.map(|it| shortened(&it, MAX_SUBJECT_CHARS));
        Self { analysis, saves, experiments, running: false }
    }

    pub fn is_notable(&self) -> bool {
        self.analysis.changes || self.analysis.check.is_some()
    }

    /// The client died, or has not answered yet. A change may well have happened.
    pub fn add_unfinished(&self, at: Time, checks: &Checks, turn: &mut Turn) {
        let text = self.analysis.display.clone();
        let runs = checks.runs(&text) + 1;
        add(turn, Command { at, text, outcome: Outcome::Unfinished, result: String::new(), runs });
        turn.changed |= self.analysis.changes;
    }

    pub fn role(&self) -> Option<Role> {
        let Analysis { check, commits, pushes, .. } = self.analysis;
        let git = if pushes { Some(Role::Push) } else { commits.then_some(Role::Commit) };
        check.map(Role::Check).or(git.filter(|_| !self.experiments))
    }
}

fn leaves_for_scratch(command: &str, dir: &str) -> bool {
    let is_temporary = |folder: &str| places::is_temporary(&[folder, "/"].concat());
    command.contains("mktemp -d")
        || command_text::folders_entered(command).into_iter().any(is_temporary)
            && !is_temporary(dir)
}

/// Only the latest run of a command is listed.
pub fn add(turn: &mut Turn, command: Command) {
    turn.commands.retain(|earlier| earlier.text != command.text);
    turn.commands.push(command);
}
