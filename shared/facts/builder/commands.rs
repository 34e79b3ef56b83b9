//! What came of a shell command.

use super::Builder;
use crate::facts::commands::{MAX_COMMAND_CHARS, ShellCall, add};
use crate::facts::model::{Command, Commit, Outcome, Reference, Time};
use crate::facts::open_turn::Wrap;
use crate::facts::output::Output;
use crate::facts::rules::shortened;
use crate::facts::{add_once, references};
use crate::shell::Analysis;
use crate::transcript::event::{Returned, Status};

impl Builder<'_> {
    pub(super) fn ran(&mut self, call: &ShellCall, at: Time, returned: &Returned) {
        let analysis = &call.analysis;
        let draft = self.timeline.draft();
        draft.refer(analysis.servers.iter().cloned().map(Reference::Server));
        draft.refer(analysis.urls.iter().filter_map(|url| references::url(url)));
        if call.is_notable() {
            let output = Output::read(analysis, returned, &self.rules.redactor);
            self.notable(call, at, &returned.status, output);
        }
        if call.saves && matches!(returned.status, Status::Ok | Status::Unknown) {
            self.timeline.draft().wrap = Wrap::Yes;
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
            if !self.timeline.places.is_scratch(path) {
                self.wrote(path.clone());
            }
        }
        let draft = self.timeline.draft();
        draft.note_work();
        draft.turn.changed |= analysis.changes && !failed || !commits.is_empty();
        pull_requests.into_iter().for_each(|url| add_once(&mut draft.turn.pull_requests, url));
        if !commits.is_empty() || analysis.commits && !failed && *status == Status::Ok {
            self.committed(call, commits);
        }
        let (checks, text) = (&mut self.timeline.checks, analysis.display.clone());
        let runs = if call.running { checks.runs(&text) } else { checks.count(&text) };
        let command = Command { at, text, outcome, result, runs };
        if let Some(role) = call.role() {
            checks.record(role, &command);
        }
        add(&mut self.timeline.draft().turn, command);
    }

    /// A quiet commit announces nothing, and counts all the same.
    fn committed(&mut self, call: &ShellCall, announced: Vec<Commit>) {
        let timeline = &mut *self.timeline;
        let subject = announced.first().map(|commit| commit.subject.clone());
        let subject = subject.or_else(|| call.analysis.commit_subject.clone());
        if !call.experiments && (subject.is_some() || is_commit(&call.analysis)) {
            timeline.checks.committed();
            timeline.titles.offer_commit(subject.filter(|_| self.main));
        }
        let draft = timeline.draft();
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
        let runs = self.timeline.checks.count(&text);
        let draft = self.timeline.draft();
        draft.note_work();
        draft.turn.changed = true;
        add(
            &mut draft.turn,
            Command { at, text, outcome: Outcome::Done, result: String::new(), runs },
        );
    }
}

/// A merge or a rebase leaves edited files as they are.
fn is_commit(analysis: &Analysis) -> bool {
    analysis.display.split_whitespace().any(|word| word == "commit")
}
