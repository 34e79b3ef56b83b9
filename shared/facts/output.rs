//! What a command's output says: how it went, and what it made.

use std::path::Path;

use super::commands::{MAX_COMMAND_CHARS, ShellCall};
use super::commits::{self, Made};
use super::model::{Outcome, Reference};
use super::references;
use super::rules::{MAX_PER_CALL, Rules, shortened};
use crate::base::files;
use crate::shell::{self, Analysis};
use crate::transcript::event::{Returned, Status};

const MAX_STORED_BYTES: u64 = 8 << 20;
const MAX_DIAGNOSTIC_CHARS: usize = 240;

/// All of it is redacted.
pub(crate) struct Output {
    pub outcome: Outcome,
    /// The one line that is worth showing.
    pub result: String,
    /// The outcome is that of the command's check, if it has one.
    pub is_the_checks: bool,
    pub diagnostics: Vec<String>,
    pub made: Made,
    pub pull_requests: Vec<String>,
    /// What an outside service named in its answer.
    pub references: Vec<Reference>,
}

impl Output {
    pub(crate) fn read(call: &ShellCall, returned: &Returned, rules: &Rules) -> Self {
        let (analysis, status) = (&call.analysis, &returned.status);
        let text = text_of(returned, rules);
        let (outcome, mut result) = judge(analysis, status, &text);
        let failed = outcome == Outcome::Failed;
        let mut references = Vec::new();
        if analysis.writes_to_service && analysis.check.is_none() && !failed && has_ended(status) {
            references = references::in_answer(&text, rules);
            if result.is_empty() {
                result = answer(&text);
            }
        }
        let diagnostics = if failed { shell::diagnostics(&text) } else { Vec::new() };
        let succeeded = matches!(status, Status::Ok | Status::Unknown);
        let pull_requests = pull_requests(analysis, returned, &text, rules);
        references.retain(|it| !matches!(it, Reference::Url(url) if pull_requests.contains(url)));
        Self {
            outcome,
            result: shortened(&result, MAX_COMMAND_CHARS),
            is_the_checks: !failed || shell::blames_check(analysis, &text),
            diagnostics: diagnostics.iter().map(|it| shortened(it, MAX_DIAGNOSTIC_CHARS)).collect(),
            made: commits::made_by(analysis, &text, returned.commit.as_deref(), succeeded),
            pull_requests,
            references,
        }
    }
}

/// The output, redacted. Colours go first, since one inside a secret would hide its shape.
pub(crate) fn text_of(returned: &Returned, rules: &Rules) -> String {
    let stored = returned.stored_output.as_deref().and_then(read_stored);
    let text = anstream::adapter::strip_str(stored.as_ref().unwrap_or(&returned.output));
    rules.redactor.redact(&text.to_string()).into_owned()
}

/// Only the client's own folders for output are read, whatever path a transcript names.
fn read_stored(path: &str) -> Option<String> {
    let path = Path::new(path);
    let folder = files::name_of(path.parent()?);
    let is_output = folder == "tool-results" || path.extension()? == "output" && folder == "tasks";
    let is_plain_file = is_output && path.symlink_metadata().ok()?.is_file();
    let bytes = is_plain_file.then(|| files::read(path, MAX_STORED_BYTES).ok())??;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

fn has_ended(status: &Status) -> bool {
    matches!(status, Status::Ok | Status::Failed | Status::Unknown)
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

/// The start of a service's answer, without curl's progress meter.
pub(crate) fn answer(text: &str) -> String {
    let is_meter = |line: &str| ["% Total", "Dload ", "--:--"].iter().any(|it| line.contains(it));
    let lines = text.split(['\n', '\r']).filter(|line| !is_meter(line));
    shortened(&lines.take(40).collect::<Vec<_>>().join(" "), MAX_COMMAND_CHARS)
}

fn pull_requests(
    analysis: &Analysis,
    returned: &Returned,
    text: &str,
    rules: &Rules,
) -> Vec<String> {
    if let Some(url) = &returned.pull_request {
        return vec![rules.name(url)];
    }
    let is_made = analysis.creates_pull_request && returned.status != Status::Failed;
    let urls = text.lines().map(str::trim).filter(|line| is_made && is_pull_request(line));
    urls.take(MAX_PER_CALL).map(str::to_owned).collect()
}

fn is_pull_request(line: &str) -> bool {
    let Some((place, number)) = line.rsplit_once('/') else { return false };
    place.starts_with("https://")
        && !place.contains(' ')
        && ["/pull", "/pulls", "/merge_requests"].iter().any(|end| place.ends_with(end))
        && number.parse::<u64>().is_ok()
}
