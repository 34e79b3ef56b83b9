//! What the session's checks say about the files as they are now, and which failures are open.

use serde::{Deserialize, Serialize};

use super::keep_last;
use super::model::{Check, Command, Failure, Outcome, SessionState};
use crate::base::hash;
use crate::shell::{CheckKind, Suite};

const COUNTED_COMMANDS: usize = 64;
const MAX_OPEN_FAILURES: usize = 6;
const MAX_EDITED: usize = 20;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Checks {
    /// Counts every change to the files, named or not. A run remembers the count that it saw.
    edits: u64,
    /// The latest changed files, as shown, each with the count at its last change.
    edited: Vec<(String, u64)>,
    /// One of each kind at most.
    latest: Vec<Run>,
    failed_checks: Vec<OpenFailure>,
    /// Never said to be failing. They are kept only to tell what mended them.
    failed_others: Vec<OpenFailure>,
    /// How often each of the latest commands ran, by a hash of its text.
    runs: Vec<(String, u32)>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Run {
    pub command: Command,
    /// Empty for a command that is no check.
    pub suites: Vec<Suite>,
    /// [`Checks::edits`] when it began.
    pub edits: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct OpenFailure {
    last: Run,
    /// As the first run of the series was reported.
    report: Failure,
    edits_at_first: u64,
}

impl Checks {
    pub(crate) fn runs(&self, text: &str) -> u32 {
        let key = hash::prefix(text, 8);
        self.runs.iter().find(|(seen, _)| *seen == key).map_or(0, |(_, runs)| *runs)
    }

    /// Counts one more run, and returns the total.
    pub(crate) fn count(&mut self, text: &str) -> u32 {
        let key = hash::prefix(text, 8);
        let earlier = self.runs.iter().position(|(seen, _)| *seen == key);
        let runs = earlier.map_or(0, |at| self.runs.remove(at).1).saturating_add(1);
        self.runs.push((key, runs));
        keep_last(&mut self.runs, COUNTED_COMMANDS);
        runs
    }

    pub(crate) fn edits(&self) -> u64 {
        self.edits
    }

    /// `shown` is `None` when the changed files are not known.
    pub(crate) fn note_edit(&mut self, shown: Option<&str>) {
        self.edits += 1;
        if let Some(shown) = shown {
            self.edited.retain(|(file, _)| file != shown);
            self.edited.push((shown.to_owned(), self.edits));
            keep_last(&mut self.edited, MAX_EDITED);
        }
    }

    /// Returns what the turn should keep of it: its failure, or those that it ends.
    pub(crate) fn record(&mut self, run: Run, diagnostics: Vec<String>) -> Vec<Failure> {
        let failures = match run.command.outcome {
            Outcome::Unfinished => return Vec::new(),
            Outcome::Failed => vec![self.open_failure(&run, diagnostics)],
            Outcome::Passed | Outcome::Done => self.close_failures(&run),
            // A hidden outcome says nothing new of unchanged files.
            Outcome::Ran => {
                self.failed_checks.retain(|it| !run.covers(&it.last) || it.last.edits == run.edits);
                Vec::new()
            }
        };
        self.make_latest(run);
        failures
    }

    fn open_failure(&mut self, run: &Run, diagnostics: Vec<String>) -> Failure {
        let open =
            if run.suites.is_empty() { &mut self.failed_others } else { &mut self.failed_checks };
        let earlier: Vec<_> = open.extract_if(.., |it| run.covers(&it.last)).collect();
        let (command, edits_at_first) = match earlier.into_iter().next() {
            Some(first) => (first.report.command, first.edits_at_first),
            None => (run.command.text.clone(), run.edits),
        };
        let failure = Failure { command, diagnostics, passed_after: None, is_repeat: false };
        let mut report = failure.clone();
        report.diagnostics.truncate(1);
        open.push(OpenFailure { last: run.clone(), report, edits_at_first });
        keep_last(open, MAX_OPEN_FAILURES);
        failure
    }

    fn close_failures(&mut self, run: &Run) -> Vec<Failure> {
        let checks = self.failed_checks.extract_if(.., |it| run.covers(&it.last));
        let others = self.failed_others.extract_if(.., |it| run.covers(&it.last));
        let closed: Vec<_> = checks.chain(others).collect();
        let with_fix = |it: OpenFailure| Failure {
            passed_after: Some(self.edited_since(it.edits_at_first)),
            is_repeat: true,
            ..it.report
        };
        closed.into_iter().map(with_fix).collect()
    }

    fn make_latest(&mut self, run: Run) {
        let Some(kind) = run.kind() else { return };
        let outcome = run.command.outcome;
        let says_more = |known: &Run| {
            known.kind() == Some(kind)
                && known.edits == run.edits
                && known.command.outcome != Outcome::Ran
                && run.covers(known)
        };
        if outcome == Outcome::Ran && self.latest.iter().any(says_more) {
            return;
        }
        self.latest.retain(|known| {
            known.kind() != Some(kind) && !(outcome == Outcome::Passed && run.covers(known))
        });
        self.latest.push(run);
        self.latest.sort_by_key(Run::kind);
    }

    fn edited_since(&self, edits: u64) -> Vec<String> {
        self.edited.iter().filter(|(_, at)| *at > edits).map(|(file, _)| file.clone()).collect()
    }

    pub(crate) fn describe(&self, state: &mut SessionState) {
        let check = |run: &Run| Check {
            command: run.command.clone(),
            changed_since: self.edited_since(run.edits),
        };
        state.checks = self.latest.iter().map(check).collect();
        let failed = |is_current: bool| {
            let runs = self.failed_checks.iter().map(|it| &it.last);
            let runs = runs.filter(|run| (run.edits == self.edits) == is_current);
            runs.map(|run| run.command.clone()).collect()
        };
        (state.failing, state.not_run_again) = (failed(true), failed(false));
    }
}

impl Run {
    fn kind(&self) -> Option<CheckKind> {
        self.suites.iter().map(|suite| suite.kind).min()
    }

    /// Whether it runs `earlier` again. `lint && test` is known by its weightiest part.
    fn covers(&self, earlier: &Self) -> bool {
        if earlier.suites.is_empty() {
            return self.command.text == earlier.command.text;
        }
        let mut parts = earlier.suites.iter().filter(|suite| Some(suite.kind) == earlier.kind());
        parts.all(|part| self.suites.iter().any(|suite| suite.covers(part)))
    }
}
