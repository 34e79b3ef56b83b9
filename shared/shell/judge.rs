//! How a command went, from its exit status and its output.
//!
//! Invariant: a check has passed only when its own exit status or its runner's summary says so.

use std::borrow::Cow;

use super::lines::{self, Says};
use super::{Analysis, CheckKind};
use crate::base::text::{self, one_line};
use crate::facts::model::Outcome;

/// Of a longer output only the two ends are read: the first error and the summary are there.
const END_BYTES: usize = 24 * 1024;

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
    let ends = ends(output);
    let text = without_colours(&ends);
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
    let is_whole = report.total(kind).is_some()
        || analysis.window.is_none_or(|window| report.text.lines().count() < window)
            && !report.is_preview;
    if !analysis.masked || summary.is_some() && is_whole {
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

struct Report<'a> {
    text: &'a str,
    /// The few lines that say something.
    telling: Vec<(&'a str, Says)>,
    /// The client kept only the output's start.
    is_preview: bool,
}

impl<'a> Report<'a> {
    fn read(text: &'a str, command: &str) -> Self {
        let has_returns = memchr::memchr(b'\r', text.as_bytes()).is_some();
        let mut telling = Vec::new();
        for line in text::lines(text) {
            let line = tidy(if has_returns { overwritten(line) } else { line });
            let says = lines::says(line).filter(|_| !is_noise(line));
            // `… | tail && echo "All tests passed"` is the command's own word, and proves nothing.
            let is_own = |says: &Says| matches!(says, Says::Passed(_)) && command.contains(line);
            if let Some(says) = says.filter(|says| !is_own(says)) {
                telling.push((line, says));
            }
        }
        Self { text, telling, is_preview: text.starts_with("<persisted-output>") }
    }

    fn first(&self, wanted: &[Says]) -> Option<&'a str> {
        self.telling.iter().find(|(_, says)| wanted.contains(says)).map(|(line, _)| *line)
    }

    fn all(&self, wanted: Says) -> impl DoubleEndedIterator<Item = &'a str> {
        self.telling.iter().filter(move |(_, says)| *says == wanted).map(|(line, _)| *line)
    }

    /// Every line but blank ones and the client's own notes.
    fn texts(&self) -> impl DoubleEndedIterator<Item = &'a str> {
        self.text.lines().map(overwritten).map(tidy).filter(|line| !is_noise(line))
    }

    fn is_silent(&self) -> bool {
        self.texts().next().is_none()
    }

    /// A finished build also ends `cargo clippy`, but says nothing of tests.
    fn total(&self, kind: CheckKind) -> Option<&'a str> {
        let kinds: &[CheckKind] = match kind {
            CheckKind::Test => &[CheckKind::Test],
            CheckKind::Lint => &[CheckKind::Lint, CheckKind::Build],
            CheckKind::Build => &[CheckKind::Build, CheckKind::Test],
        };
        kinds.iter().find_map(|kind| self.all(Says::Passed(*kind)).next_back())
    }

    fn summary(&self, kind: CheckKind) -> Option<&'a str> {
        let tests_run = |line: &&str| {
            text::split(line, b' ').nth(3).and_then(|count| count.parse::<u32>().ok())
        };
        let parts = self.all(Says::PartPassed).filter(|_| kind == CheckKind::Test);
        // `max_by_key` keeps the last of equals, so this is the largest part, or else the first.
        let size = |line: &&str| (tests_run(line), !line.contains("no tests to run"));
        self.total(kind).or_else(|| parts.rev().max_by_key(size))
    }

    fn diagnostic(&self) -> Option<&'a str> {
        let is_unknown = |line: &&str| {
            line.contains(char::is_alphabetic) && self.telling.iter().all(|(told, _)| told != line)
        };
        let unknown = || self.texts().rfind(is_unknown);
        self.first(&[Says::Fault, Says::Finding])
            .or_else(|| self.all(Says::Failures).next_back())
            .or_else(|| self.first(&[Says::Error]))
            .or_else(|| self.first(&[Says::Problems]))
            .or_else(|| self.texts().find(|line| complains(line)))
            .or_else(|| self.first(&[Says::GaveUp]))
            .or_else(unknown)
    }

    /// git's word that a commit or a push did not happen, whatever the exit status.
    fn git_refusal(&self, analysis: &Analysis) -> Option<&'a str> {
        let find = |starts: &[&str]| {
            self.texts().find(|line| starts.iter().any(|start| line.starts_with(start)))
        };
        let push = || find(&["! [rejected]", "! [remote rejected]", "error: failed to push"]);
        let commit = || find(&["CONFLICT ("]);
        analysis.pushes.then(push).flatten().or(analysis.commits.then(commit).flatten())
    }

    /// The line in which a change confirms itself.
    fn receipt(&self, analysis: &Analysis) -> Option<&'a str> {
        let find = |wanted: bool, test: fn(&str) -> bool| {
            wanted.then(|| self.texts().find(|line| test(line))).flatten()
        };
        find(analysis.creates_pull_request, |line| {
            line.starts_with("https://") && !line.contains("/new")
        })
        .or_else(|| {
            find(analysis.pushes, |line| line == "Everything up-to-date" || is_pushed_ref(line))
        })
        .or_else(|| {
            find(analysis.commits, |line| {
                is_commit(line)
                    || line == "Fast-forward"
                    || ["Successfully rebased", "Merge made by", "Already up to date"]
                        .iter()
                        .any(|start| line.starts_with(start))
            })
        })
        .or_else(|| {
            find(true, |line| {
                ["Successfully installed", "Installed ", "Apply complete!", "Switched to "]
                    .iter()
                    .any(|start| line.starts_with(start))
                    || line.starts_with("added ") && line.contains(" package")
            })
        })
    }
}

/// `[main 1a2b3c4] subject`.
fn is_commit(line: &str) -> bool {
    let sha = line.strip_prefix('[').and_then(|line| line.split_once("] ")?.0.rsplit_once(' '));
    sha.is_some_and(|(_, sha)| sha.len() >= 7 && sha.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

fn is_pushed_ref(line: &str) -> bool {
    let range = line.trim_start_matches("+ ").split(' ').next().unwrap_or_default();
    line.contains(" -> ")
        && !line.contains(" -> origin/")
        && (line.starts_with("* [new ") || range.contains(".."))
}

fn complains(line: &str) -> bool {
    let lower = line.get(..line.floor_char_boundary(200)).unwrap_or_default().to_ascii_lowercase();
    let is_complaint = [
        "error",
        "cannot",
        "can't",
        "could not",
        "unable to",
        "failed",
        "not found",
        "denied",
        "invalid",
        "unknown",
        "missing",
        "timed out",
        "are ignored",
        "nothing to commit",
        "no changes added",
    ]
    .iter()
    .any(|word| lower.contains(word));
    is_complaint
        && !line.starts_with(['=', '-'])
        && !matches!(lines::says(line), Some(Says::GaveUp | Says::PartPassed | Says::Passed(_)))
}

fn is_noise(line: &str) -> bool {
    const STARTS: &[&str] = &[
        "Exit code ",
        "npm warn",
        "npm WARN",
        "npm notice",
        "WARN ",
        "hint:",
        "Shell cwd was reset",
        "Output too large",
        "Preview (first",
        "<persisted-output>",
        "</persisted-output>",
        "$ ",
        "> ",
        "Finished in ",
    ];
    line.is_empty() || line == "Error" || lines::starts(line, STARTS)
}

/// What a terminal would show of a line that a progress bar drew again and again.
fn overwritten(line: &str) -> &str {
    line.trim_end().rsplit('\r').next().unwrap_or_default()
}

/// The line without a runner's `[task]` prefix or `===` frame.
#[inline]
fn tidy(line: &str) -> &str {
    let is_bare = |byte: &u8| byte.is_ascii_alphanumeric();
    let bytes = line.as_bytes();
    if bytes.first().is_some_and(is_bare) && bytes.last().is_some_and(is_bare) {
        line
    } else {
        unframed(line)
    }
}

fn unframed(line: &str) -> &str {
    let line = line.trim();
    let line = line.strip_prefix("<tool_use_error>").unwrap_or(line);
    let line = line.strip_suffix("</tool_use_error>").unwrap_or(line);
    let is_task = |name: &str| {
        name.bytes().all(|byte| {
            byte.is_ascii_lowercase() || byte.is_ascii_digit() || b":-_".contains(&byte)
        })
    };
    let task = line
        .strip_prefix('[')
        .and_then(|line| line.split_once(']'))
        .filter(|(name, _)| is_task(name));
    let line = task.map_or(line, |(_, rest)| rest);
    if line.starts_with("==") && line.ends_with("==") { line.trim_matches('=') } else { line }
        .trim()
}

/// Whole lines from both ends of a long output.
fn ends(output: &str) -> Cow<'_, str> {
    if output.len() <= 2 * END_BYTES {
        return Cow::Borrowed(output);
    }
    let head = &output[..output.floor_char_boundary(END_BYTES)];
    let tail = &output[output.ceil_char_boundary(output.len() - END_BYTES)..];
    let head = head.rsplit_once('\n').map_or("", |(whole, _)| whole);
    let tail = tail.split_once('\n').map_or("", |(_, whole)| whole);
    Cow::Owned(format!("{head}\n{tail}"))
}

fn without_colours(text: &str) -> Cow<'_, str> {
    if memchr::memchr(0x1B, text.as_bytes()).is_some() {
        Cow::Owned(anstream::adapter::strip_str(text).to_string())
    } else {
        Cow::Borrowed(text)
    }
}
