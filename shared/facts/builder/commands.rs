//! What came of a shell command.

use super::Builder;
use crate::facts::calls::Action;
use crate::facts::checks::Run;
use crate::facts::commands::{Running, ShellCall, add};
use crate::facts::commits::{self, Made};
use crate::facts::model::{Command, Outcome, Reference, Time};
use crate::facts::open_turn::Wrap;
use crate::facts::output::{self, Output};
use crate::facts::rules::MAX_PER_CALL;
use crate::facts::{add_once, learnt, references};
use crate::shell::GitStep;
use crate::transcript::event::{BackgroundEnd, Returned, Row, Status};

impl Builder<'_> {
    /// Takes a call's result, and notes in the call whether another is to come.
    pub(super) fn ran(&mut self, call: &mut ShellCall, at: Time, returned: &Returned) {
        let status = &returned.status;
        // The client saw what the command's words do not show.
        call.analysis.changes |= !returned.changed_files.is_empty() || returned.commit.is_some();
        let runs_programs = !call.analysis.only_looks && call.analysis.wrapup.is_none();
        self.timeline.state.ran_commands |= runs_programs;
        let current = self.timeline.current();
        current.refer(call.analysis.servers.iter().cloned().map(Reference::Server));
        current.refer(call.analysis.urls.iter().filter_map(|url| references::url(url)));
        if call.is_notable() {
            self.notable(call, at, returned);
        } else if runs_programs {
            self.unlisted(call, at, returned);
        }
        self.find_hashes(returned);
        if call.saves && matches!(status, Status::Ok | Status::Unknown) {
            self.timeline.current().wrap = Wrap::Yes;
        }
        let goes_on =
            *status == Status::Running || *status == Status::Background && call.is_notable();
        let edits = self.edits_before(call);
        call.running = goes_on.then(|| Running { task: returned.background.clone(), edits });
    }

    /// Returns whether the open turn may have changed.
    pub(super) fn ended_in_background(&mut self, end: BackgroundEnd, row: &Row) -> bool {
        let started_it = self.timeline.calls.iter().find(|call| {
            let Action::Shell(shell) = &call.action else { return false };
            let Some(running) = &shell.running else { return false };
            end.call.as_ref() == Some(&call.id) || running.task.as_ref() == Some(&end.task)
        });
        let Some(id) = started_it.map(|call| call.id.clone()) else { return false };
        let BackgroundEnd { status, output, stored_output, .. } = end;
        self.returned(Returned { id, status, output, stored_output, ..Returned::default() }, row)
    }

    fn notable(&mut self, call: &ShellCall, at: Time, returned: &Returned) {
        let output = Output::read(call, returned, self.rules);
        let (analysis, failed) = (&call.analysis, output.outcome == Outcome::Failed);
        // In `sed -i … && cargo test` it is the check that fails, after the write.
        let wrote = !failed || analysis.check.is_some() || output.made.worked;
        self.changed_files(call, returned, wrote && call.running.is_none());
        self.follow_git(call, output.made, failed);

        let (checks, text) = (&mut self.timeline.checks, analysis.display.clone());
        let runs = if call.running.is_some() { checks.runs(&text) } else { checks.count(&text) };
        let command = Command { at, text, outcome: output.outcome, result: output.result, runs };
        let mut run =
            Run { command: command.clone(), suites: Vec::new(), edits: self.edits_before(call) };
        if analysis.check.is_some() && output.is_the_checks {
            (run.command.text, run.suites) = (call.check_name(), analysis.suites.clone());
        }
        self.record(run, output.diagnostics);

        let current = self.timeline.current();
        current.note_work();
        current.turn.changed |= analysis.changes && !failed;
        current.refer(output.references);
        output
            .pull_requests
            .into_iter()
            .for_each(|it| add_once(&mut current.turn.pull_requests, it));
        add(&mut current.turn, command);
    }

    /// Of a command that neither changes nor checks, only an error and its mending are kept.
    fn unlisted(&mut self, call: &ShellCall, at: Time, returned: &Returned) {
        let (outcome, diagnostics) = match returned.status {
            Status::Ok => (Outcome::Done, Vec::new()),
            Status::Failed => {
                (Outcome::Failed, Output::read(call, returned, self.rules).diagnostics)
            }
            _ => return,
        };
        let text = call.analysis.display.clone();
        let command = Command { at, text, outcome, result: String::new(), runs: 1 };
        self.record(
            Run { command, suites: Vec::new(), edits: self.edits_before(call) },
            diagnostics,
        );
    }

    fn record(&mut self, run: Run, diagnostics: Vec<String>) {
        for failure in self.timeline.checks.record(run, diagnostics) {
            learnt::add_failure(&mut self.timeline.current().turn.failures, failure);
        }
    }

    /// A command in the background knows nothing of the edits that came while it ran.
    fn edits_before(&self, call: &ShellCall) -> u64 {
        call.running.as_ref().map_or(self.timeline.checks.edits(), |running| running.edits)
    }

    /// `wrote` says whether the writes that the command's words name took place now.
    fn changed_files(&mut self, call: &ShellCall, returned: &Returned, wrote: bool) {
        let analysis = &call.analysis;
        let seen = |paths: &[String]| -> Vec<String> {
            let paths = paths.iter().filter(|_| !analysis.moves_checkout).take(MAX_PER_CALL);
            paths.map(|path| self.rules.name(path)).collect()
        };
        let (mut written, mut removed) =
            (seen(&returned.changed_files), seen(&returned.deleted_files));
        if wrote {
            analysis.writes.iter().for_each(|path| add_once(&mut written, path.clone()));
            analysis.removes.iter().for_each(|path| add_once(&mut removed, path.clone()));
            if analysis.changes_files {
                self.timeline.checks.note_edit(None);
            }
        }
        written.retain(|path| !self.timeline.places.is_scratch(path));
        let mut undone = removed.clone();
        undone.retain(|pattern| self.timeline.uncommitted.drop_written(pattern));
        for path in written {
            let is_removed = removed.contains(&path);
            self.wrote(path.clone());
            if undone.contains(&path) {
                self.timeline.uncommitted.drop_written(&path);
            } else if is_removed {
                self.timeline.uncommitted.mark_removed(&path);
            }
        }
    }

    fn follow_git(&mut self, call: &ShellCall, made: Made, failed: bool) {
        let timeline = &mut *self.timeline;
        timeline.current().turn.changed |= made.worked;
        if call.experiments {
            return timeline.current().turn.trial_commits.extend(made.commits);
        }
        let checkout = timeline.places.checkout(&call.folder).unwrap_or(&call.folder);
        for step in &call.analysis.git_steps {
            match step {
                GitStep::Commit { .. } if !made.worked => {}
                GitStep::Discard(_) if failed => {}
                step => timeline.uncommitted.apply(step, checkout),
            }
        }
        let turn = &mut timeline.current.get_or_insert_default().turn;
        // A reset may fetch back what an earlier one dropped.
        turn.dropped_commits.retain(|old| made.head.as_ref().is_none_or(|head| !head.covers(old)));
        let dropped =
            timeline.tip.follow((checkout, &turn.id), &call.analysis.git_steps, &made, failed);
        dropped.iter().for_each(|commit| timeline.titles.withdraw_commit(&commit.subject));
        for commit in made.commits {
            let can_name = self.main && !dropped.contains(&commit);
            timeline.titles.offer_commit(can_name.then(|| commit.subject.clone()));
            let current = timeline.current();
            current.turn.dropped_commits.retain(|old| !commit.covers(old));
            current.refer(references::in_text(&commit.subject, self.rules));
            add_once(&mut current.turn.commits, commit);
        }
        timeline.current().turn.dropped_commits.extend(dropped);
    }

    /// A later `git log` in the turn gives a quiet commit its hash.
    fn find_hashes(&mut self, returned: &Returned) {
        for commit in self.timeline.current().turn.commits.iter_mut().filter(|it| it.sha.is_empty())
        {
            commit.sha =
                commits::hash_beside(&commit.subject, &returned.output).unwrap_or_default();
        }
    }

    /// A tool or skill changed something that no file shows. A service's `answer` names what.
    pub(super) fn changed_outside(&mut self, text: String, at: Time, answer: &str) {
        let runs = self.timeline.checks.count(&text);
        let current = self.timeline.current();
        current.note_work();
        current.turn.changed = true;
        current.refer(references::in_answer(answer, self.rules));
        let result = output::answer(answer);
        add(&mut current.turn, Command { at, text, outcome: Outcome::Done, result, runs });
    }
}
