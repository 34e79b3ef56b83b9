//! How a command went, from its exit status and its output.
//!
//! Invariant: a check has passed only when its own exit status or its runner's summary says so.

use super::lines::Says;
use super::report::{Report, readable};
use super::{Analysis, CheckKind};
use crate::base::text::one_line;
use crate::facts::model::Outcome;

/// The outcome, and one whole line that is worth showing, or nothing.
pub fn judge(analysis: &Analysis, ok: bool, output: &str) -> (Outcome, String) {
    if output.starts_with("Command running in background")
        || output.starts_with("Command was manually backgrounded")
    {
        return (Outcome::Ran, String::new());
    }
    if ok && analysis.check.is_none() && !analysis.changes {
        return (Outcome::Done, String::new());
    }
    let text = readable(output);
    let report = Report::read(&text, &analysis.display);
    let (outcome, line) = match analysis.check {
        Some(kind) => judge_check(analysis, kind, ok, &report),
        None => judge_change(analysis, ok, &report),
    };
    (outcome, one_line(line.unwrap_or_default()))
}

type Verdict<'a> = (Outcome, Option<&'a str>);

fn judge_check<'a>(
    analysis: &Analysis,
    kind: CheckKind,
    ok: bool,
    report: &Report<'a>,
) -> Verdict<'a> {
    let summary = report.summary(kind);
    let is_proved = report.first(&[Says::Fault, Says::Failures, Says::GaveUp]).is_some()
        // Tests that pass may well print a count of errors.
        || report.first(&[Says::Problems]).is_some() && (analysis.masked || kind != CheckKind::Test);
    let is_likely = analysis.masked
        && summary.is_none()
        && report.first(&[Says::Finding, Says::Error]).is_some();
    // A search that finds nothing fails, which says nothing of the check before it.
    let found_nothing =
        analysis.ends_in_search && analysis.masked && (report.is_silent() || summary.is_some());
    if is_proved || is_likely || !ok && !found_nothing {
        return (Outcome::Failed, report.diagnostic());
    }
    if let Some(refusal) = report.git_refusal(analysis) {
        return (Outcome::Failed, Some(refusal));
    }
    // One package's "ok" speaks for the run only if a later failure could not have been cut off.
    let is_complete = report.total(kind).is_some()
        || analysis.window.is_none_or(|window| report.text.lines().count() < window)
            && !report.is_cut;
    if !analysis.masked || summary.is_some() && is_complete {
        (Outcome::Passed, summary)
    } else {
        (Outcome::Ran, None)
    }
}

fn judge_change<'a>(analysis: &Analysis, ok: bool, report: &Report<'a>) -> Verdict<'a> {
    if let Some(refusal) = report.git_refusal(analysis) {
        return (Outcome::Failed, Some(refusal));
    }
    let receipt = report.receipt(analysis);
    let is_likely =
        analysis.piped && receipt.is_none() && report.first(&[Says::Error, Says::GaveUp]).is_some();
    if !ok && analysis.ends_in_search && report.is_silent() {
        (Outcome::Ran, None)
    } else if !ok || is_likely {
        (Outcome::Failed, report.diagnostic())
    } else if analysis.piped && receipt.is_none() {
        (Outcome::Ran, None)
    } else {
        (Outcome::Done, receipt)
    }
}

/// Whether the failure of a command is its check's. In `cargo test && ./deploy` it may not be.
pub fn blames_check(analysis: &Analysis, output: &str) -> bool {
    let signs = [Says::Fault, Says::Finding, Says::Failures, Says::Problems, Says::GaveUp];
    !analysis.goes_on_after_check || Report::read(&readable(output), "").first(&signs).is_some()
}
