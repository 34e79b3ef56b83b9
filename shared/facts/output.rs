//! What a command's output tells: how it went, and what it made.

use std::borrow::Cow;

use super::model::{Commit, Outcome};
use super::rules::MAX_PER_CALL;
use crate::redact::Redactor;
use crate::shell::{self, Analysis};
use crate::transcript::event::{Returned, Status};

pub const MAX_SUBJECT_CHARS: usize = 1000;
/// Of a longer output only the start and the end are judged.
const MAX_OUTPUT: usize = 256 << 10;

/// All of it is redacted.
pub struct Output {
    pub outcome: Outcome,
    /// The one line that is worth showing.
    pub result: String,
    pub commits: Vec<Commit>,
    pub pull_requests: Vec<String>,
}

impl Output {
    pub fn read(analysis: &Analysis, returned: &Returned, redactor: &Redactor) -> Self {
        let (status, text) = (&returned.status, returned.output.as_str());
        // Of a check that passed only the runner's summary is kept, so the rest needs no search.
        let may_skip_search = *status == Status::Ok
            && analysis.check.is_some()
            && !(analysis.commits || analysis.creates_pull_request)
            && !redactor.may_span_lines(text);
        let passed = may_skip_search
            .then(|| Self::of(analysis, status, text))
            .filter(|output| output.outcome == Outcome::Passed);
        let output = passed.unwrap_or_else(|| Self::of(analysis, status, &redactor.redact(text)));
        // This also finds a secret that a colour code inside it had hidden.
        Self { result: redactor.redact(&output.result).into_owned(), ..output }
    }

    fn of(analysis: &Analysis, status: &Status, text: &str) -> Self {
        let text = ends_of(text);
        let (outcome, result) = judge(analysis, status, &text);
        let commits = if analysis.commits { commits_in(&text).collect() } else { Vec::new() };
        let mut pull_requests = Vec::new();
        if analysis.creates_pull_request && *status != Status::Failed {
            let urls = text.lines().map(str::trim).filter(|line| is_pull_request(line));
            pull_requests.extend(urls.take(MAX_PER_CALL).map(str::to_owned));
        }
        Self { outcome, result, commits, pull_requests }
    }
}

fn judge(analysis: &Analysis, status: &Status, output: &str) -> (Outcome, String) {
    match status {
        Status::Stopped => (Outcome::Unfinished, String::new()),
        Status::Background => (Outcome::Ran, String::new()),
        Status::Running | Status::Unknown => {
            let unsure = Analysis { masked: true, piped: true, ..analysis.clone() };
            shell::judge(&unsure, true, output)
        }
        _ => shell::judge(analysis, *status == Status::Ok, output),
    }
}

fn ends_of(output: &str) -> Cow<'_, str> {
    if output.len() <= MAX_OUTPUT {
        return output.into();
    }
    let start = &output[..output.floor_char_boundary(MAX_OUTPUT / 2)];
    let end = &output[output.floor_char_boundary(output.len() - MAX_OUTPUT / 2)..];
    format!("{start}\n{end}").into()
}

/// The commits that git announced, as `[branch sha] subject`.
fn commits_in(output: &str) -> impl Iterator<Item = Commit> {
    let announced = |line: &str| {
        let (place, subject) = line.strip_prefix('[')?.split_once("] ")?;
        let (_, sha) = place.rsplit_once(' ')?;
        let is_hex = sha.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
        let subject = crate::base::text::head(subject, MAX_SUBJECT_CHARS).into_owned();
        (is_hex && (7..=64).contains(&sha.len())).then(|| Commit { sha: sha.to_owned(), subject })
    };
    output.split(['\n', '\r']).filter_map(announced).take(MAX_PER_CALL)
}

fn is_pull_request(line: &str) -> bool {
    let Some((place, number)) = line.rsplit_once('/') else { return false };
    place.starts_with("https://")
        && !place.contains(' ')
        && ["/pull", "/pulls", "/merge_requests"].iter().any(|end| place.ends_with(end))
        && number.parse::<u64>().is_ok()
}
