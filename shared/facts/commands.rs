//! A shell command, as it is remembered until its result.

use serde::{Deserialize, Serialize};

use super::checks::Checks;
use super::commits::MAX_SUBJECT_CHARS;
use super::model::{Command, Outcome, Time, Turn};
use super::places::{self, Kind};
use super::rules::{MAX_PER_CALL, Rules, shortened};
use crate::shell::{self, Analysis, Dialect, EVERYTHING, GitStep};

pub(crate) const MAX_COMMAND_CHARS: usize = 200;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct ShellCall {
    /// With its paths made absolute and its texts shortened.
    pub analysis: Analysis,
    /// The folder that it ends in.
    pub folder: String,
    /// It runs `wrapup save` in earnest.
    pub saves: bool,
    /// It moves to a temporary folder, so a commit that it makes is no part of the work.
    pub experiments: bool,
    /// Set once a first result has said that it still runs.
    pub running: Option<Running>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Running {
    /// The client's id for it in the background.
    pub task: Option<String>,
    /// [`Checks::edits`] when it began.
    pub edits: u64,
}

impl ShellCall {
    pub(crate) fn new(command: &str, powershell: bool, dir: &str, rules: &Rules) -> Self {
        let dialect = if powershell { Dialect::PowerShell } else { Dialect::Posix };
        let mut analysis = shell::analyze(&rules.redactor.redact(command), dialect);
        let rehearses = |word| matches!(word, "--help" | "-h" | "--dry-run");
        let saves = analysis.wrapup.as_deref() == Some("save")
            && !analysis.display.split_whitespace().any(rehearses);
        bound(&mut analysis);
        resolve_paths(&mut analysis, dir, rules);
        let is_draft = |path: &String| places::kind(path) == Kind::Draft;
        if analysis.writes.iter().any(is_draft) && analysis.writes.iter().all(is_draft) {
            analysis.changes = analysis.commits || analysis.pushes;
        }
        let is_listed = rules.is_writing_command(&analysis.display);
        analysis.changes |= is_listed;
        analysis.writes_to_service |= is_listed;
        analysis.display = shortened(&shell::plain(&analysis, dialect, dir), MAX_COMMAND_CHARS);
        let is_temporary = |folder: &str| places::is_temporary(&[folder, "/"].concat());
        let experiments = analysis.makes_temporary_folder
            || analysis.folders.iter().any(|folder| is_temporary(folder)) && !is_temporary(dir);
        let folder = analysis.folders.pop().unwrap_or_else(|| rules.name(dir));
        Self { analysis, folder, saves, experiments, running: None }
    }

    /// It changes or checks something, and so is listed.
    pub(crate) fn is_notable(&self) -> bool {
        self.analysis.changes || self.analysis.check.is_some()
    }

    /// Its checks alone, without what prepares for them or follows.
    pub(crate) fn check_name(&self) -> String {
        shortened(&self.analysis.check_names.join(" && "), MAX_COMMAND_CHARS)
    }

    /// The client died, or has not answered yet. A change may well have happened.
    pub(crate) fn add_unfinished(&self, at: Time, checks: &Checks, turn: &mut Turn) {
        let text = self.analysis.display.clone();
        let runs = checks.runs(&text) + 1;
        add(turn, Command { at, text, outcome: Outcome::Unfinished, result: String::new(), runs });
        turn.changed |= self.analysis.changes;
    }
}

fn bound(analysis: &mut Analysis) {
    for list in [&mut analysis.writes, &mut analysis.urls, &mut analysis.servers] {
        list.retain(|text| text.len() <= 1000);
        list.truncate(MAX_PER_CALL);
    }
    analysis.check_names.iter_mut().for_each(|it| *it = shortened(it, MAX_COMMAND_CHARS));
    for step in &mut analysis.git_steps {
        match step {
            GitStep::Commit { subject: Some(subject), .. } => {
                *subject = crate::base::text::head(subject, MAX_SUBJECT_CHARS).into_owned();
            }
            GitStep::Stage(paths) if paths.len() > MAX_PER_CALL => *paths = vec![EVERYTHING.into()],
            _ => {}
        }
    }
}

fn resolve_paths(analysis: &mut Analysis, dir: &str, rules: &Rules) {
    let of_git = analysis.git_steps.iter_mut().flat_map(GitStep::paths_mut);
    let of_suites = analysis.suites.iter_mut().map(|suite| &mut suite.folder);
    let lists = [&mut analysis.writes, &mut analysis.removes, &mut analysis.folders];
    for path in lists.into_iter().flatten().chain(of_git).chain(of_suites) {
        if path != EVERYTHING {
            *path = rules.name(&places::resolve(dir, path));
        }
    }
}

/// Only the latest run of a command is listed.
pub(crate) fn add(turn: &mut Turn, command: Command) {
    turn.commands.retain(|earlier| earlier.text != command.text);
    turn.commands.push(command);
}
