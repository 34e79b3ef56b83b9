//! Shell commands that change or check something, and what came of them.

use serde::{Deserialize, Serialize};

use super::checks::{Checks, Role};
use super::draft::Wrap;
use super::model::{Command, Commit, Outcome, Reference, Time, Turn};
use super::output::{MAX_SUBJECT_CHARS, Output};
use super::places::{self, Kind};
use super::rules::{MAX_PER_CALL, Rules, shortened};
use super::shell::{self, Analysis, Dialect};
use super::telling::Telling;
use super::{add_once, phrasing, references};
use crate::transcript::event::{Returned, Status};

const MAX_COMMAND_CHARS: usize = 200;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ShellCall {
    /// With its paths made absolute and its texts shortened.
    pub analysis: Analysis,
    /// It runs `wrapup save` in earnest.
    pub saves: bool,
    /// It moves to a temporary folder, so a commit that it makes is no part of the work.
    experiments: bool,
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
        let is_draft = |path: &String| places::kind(path) == Kind::Draft;
        if analysis.writes.iter().any(is_draft) && analysis.writes.iter().all(is_draft) {
            analysis.changes = analysis.commits || analysis.pushes;
        }
        analysis.changes |= rules.is_writing_command(&analysis.display);
        let experiments = leaves_for_scratch(&analysis.display, dir);
        let plain = phrasing::plain(&analysis.display, dir, analysis.check.is_some());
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

    fn role(&self) -> Option<Role> {
        let Analysis { check, commits, pushes, .. } = self.analysis;
        let git = if pushes { Some(Role::Push) } else { commits.then_some(Role::Commit) };
        check.map(Role::Check).or(git.filter(|_| !self.experiments))
    }
}

impl Telling<'_> {
    pub(super) fn ran(&mut self, call: &ShellCall, at: Time, returned: &Returned) {
        let analysis = &call.analysis;
        let draft = self.story.draft();
        draft.refer(analysis.servers.iter().cloned().map(Reference::Server));
        draft.refer(analysis.urls.iter().filter_map(|url| references::url(url)));
        if call.is_notable() {
            let output = Output::read(analysis, returned, &self.rules.redactor);
            self.notable(call, at, &returned.status, output);
        }
        if call.saves && matches!(returned.status, Status::Ok | Status::Unknown) {
            self.story.draft().wrap = Wrap::Yes;
        }
    }

    fn notable(&mut self, call: &ShellCall, at: Time, status: &Status, output: Output) {
        let analysis = &call.analysis;
        let Output { outcome, result, commits, pull_requests } = output;
        let result = shortened(&result, MAX_COMMAND_CHARS);
        let failed = outcome == Outcome::Failed;
        // In `sed -i … && cargo test` it is the check that fails, after the write.
        let wrote = !failed || analysis.check.is_some() || !commits.is_empty();
        for path in analysis.writes.iter().filter(|_| wrote) {
            if !self.story.places.is_scratch(path) {
                self.wrote(path.clone());
            }
        }
        let draft = self.story.draft();
        draft.note_work();
        draft.turn.changed |= analysis.changes && !failed || !commits.is_empty();
        pull_requests.into_iter().for_each(|url| add_once(&mut draft.turn.pull_requests, url));
        if !commits.is_empty() || analysis.commits && !failed && *status == Status::Ok {
            self.committed(call, commits);
        }
        let (checks, text) = (&mut self.story.checks, analysis.display.clone());
        let runs = if call.running { checks.runs(&text) } else { checks.count(&text) };
        let command = Command { at, text, outcome, result, runs };
        if let Some(role) = call.role() {
            checks.record(role, &command);
        }
        add(&mut self.story.draft().turn, command);
    }

    /// A quiet commit announces nothing, and counts all the same.
    fn committed(&mut self, call: &ShellCall, announced: Vec<Commit>) {
        let story = &mut *self.story;
        let subject = announced.first().map(|commit| commit.subject.clone());
        let subject = subject.or_else(|| call.analysis.commit_subject.clone());
        if !call.experiments && (subject.is_some() || is_commit(&call.analysis)) {
            story.checks.committed();
            story.titles.offer_commit(subject.filter(|_| self.main));
        }
        let draft = story.draft();
        if call.experiments {
            return draft.turn.trial_commits.extend(announced);
        }
        for commit in announced {
            draft.refer(references::in_text(&commit.subject, self.rules));
            add_once(&mut draft.turn.commits, commit);
        }
    }

    /// A tool or skill changed something that no file shows.
    pub(super) fn changed_outside(&mut self, text: String, at: Time) {
        let runs = self.story.checks.count(&text);
        let draft = self.story.draft();
        draft.note_work();
        draft.turn.changed = true;
        add(
            &mut draft.turn,
            Command { at, text, outcome: Outcome::Done, result: String::new(), runs },
        );
    }
}

fn leaves_for_scratch(command: &str, dir: &str) -> bool {
    let is_temporary = |folder: &str| places::is_temporary(&format!("{folder}/"));
    command.contains("mktemp -d")
        || !is_temporary(dir) && phrasing::folders_entered(command).into_iter().any(is_temporary)
}

/// A merge or a rebase leaves edited files as they are.
fn is_commit(analysis: &Analysis) -> bool {
    analysis.display.split_whitespace().any(|word| word == "commit")
}

fn add(turn: &mut Turn, command: Command) {
    turn.commands.retain(|earlier| earlier.text != command.text);
    turn.commands.push(command);
}
