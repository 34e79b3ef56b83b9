//! A command's output, read for the lines that say how it went.

use super::lines::{self, Says};
use super::{Analysis, CheckKind};

/// Of a longer output only the two ends are read: the first error and the summary are there.
const END_BYTES: usize = 24 * 1024;

pub(crate) struct Report<'a> {
    pub text: &'a str,
    /// The few lines that say something.
    classified: Vec<(&'a str, Says)>,
    /// The client left a part of the output out.
    pub is_cut: bool,
}

impl<'a> Report<'a> {
    pub(crate) fn read(text: &'a str, command: &str) -> Self {
        let mut classified = Vec::new();
        for line in texts_of(text) {
            let says = lines::says(line);
            // `… | tail && echo "All tests passed"` is the command's own word, and proves nothing.
            let is_own = |says: &Says| matches!(says, Says::Passed(_)) && command.contains(line);
            if let Some(says) = says.filter(|says| !is_own(says)) {
                classified.push((line, says));
            }
        }
        let is_cut = text.starts_with("<persisted-output>") || text.lines().any(marks_cut);
        Self { text, classified, is_cut }
    }

    pub(crate) fn first(&self, wanted: &[Says]) -> Option<&'a str> {
        self.classified.iter().find(|(_, says)| wanted.contains(says)).map(|(line, _)| *line)
    }

    fn all(&self, wanted: Says) -> impl DoubleEndedIterator<Item = &'a str> {
        self.classified.iter().filter(move |(_, says)| *says == wanted).map(|(line, _)| *line)
    }

    /// Every line but blank ones and the client's own notes.
    pub(crate) fn texts(&self) -> impl DoubleEndedIterator<Item = &'a str> {
        texts_of(self.text)
    }

    pub(crate) fn is_silent(&self) -> bool {
        self.texts().next().is_none()
    }

    /// A finished build also ends `cargo clippy`, but says nothing of tests.
    pub(crate) fn total(&self, kind: CheckKind) -> Option<&'a str> {
        let kinds: &[CheckKind] = match kind {
            CheckKind::Test => &[CheckKind::Test],
            CheckKind::Lint => &[CheckKind::Lint, CheckKind::Build],
            CheckKind::Build => &[CheckKind::Build, CheckKind::Test],
        };
        kinds.iter().find_map(|kind| self.all(Says::Passed(*kind)).next_back())
    }

    pub(crate) fn summary(&self, kind: CheckKind) -> Option<&'a str> {
        let tests_run =
            |line: &&str| line.split(' ').nth(3).and_then(|count| count.parse::<u32>().ok());
        let parts = self.all(Says::PartPassed).filter(|_| kind == CheckKind::Test);
        // `max_by_key` keeps the last of equals, so this is the largest part, or else the first.
        let size = |line: &&str| (tests_run(line), !line.contains("no tests to run"));
        self.total(kind).or_else(|| parts.rev().max_by_key(size))
    }

    pub(crate) fn diagnostic(&self) -> Option<&'a str> {
        let is_unknown = |line: &&str| {
            line.contains(char::is_alphabetic)
                && !lines::is_progress(line)
                && self.classified.iter().all(|(known, _)| known != line)
        };
        // Where output was cut, its last line is only where the cut fell.
        let unknown = || self.texts().rfind(is_unknown).filter(|_| !self.is_cut);
        self.first(&[Says::Fault, Says::Finding])
            .or_else(|| self.all(Says::Failures).next_back())
            .or_else(|| self.first(&[Says::Error]))
            .or_else(|| self.first(&[Says::Problems]))
            .or_else(|| self.texts().find(|line| lines::complains(line)))
            .or_else(|| self.first(&[Says::GaveUp]))
            .or_else(unknown)
    }

    /// git's word that a commit or a push did not happen, whatever the exit status.
    pub(crate) fn git_refusal(&self, analysis: &Analysis) -> Option<&'a str> {
        let find = |starts: &[&str]| {
            self.texts().find(|line| starts.iter().any(|start| line.starts_with(start)))
        };
        let push = || find(&["! [rejected]", "! [remote rejected]", "error: failed to push"]);
        let commit = || find(&["CONFLICT ("]);
        analysis.pushes.then(push).flatten().or(analysis.commits.then(commit).flatten())
    }

    /// The line in which a change confirms itself.
    pub(crate) fn receipt(&self, analysis: &Analysis) -> Option<&'a str> {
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

fn texts_of(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.lines().map(overwritten).map(tidy).filter(|line| !is_noise(line))
}

/// Such as `... [20012 characters truncated] ...`.
fn marks_cut(line: &str) -> bool {
    line.len() < 80 && line.starts_with(['.', '[', '…']) && line.contains(" truncated")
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
    line.is_empty() || line == "Error" || marks_cut(line) || lines::starts(line, STARTS)
}

/// What a terminal would show of a line that a progress bar drew again and again.
fn overwritten(line: &str) -> &str {
    line.trim_end().rsplit('\r').next().unwrap_or_default()
}

/// The line without a runner's `[task]` prefix or `===` frame.
fn tidy(line: &str) -> &str {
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

/// The output without colours; of a long one, whole lines from both ends.
pub(crate) fn readable(output: &str) -> String {
    let mut kept = output.to_owned();
    if output.len() > 2 * END_BYTES {
        let head = &output[..output.floor_char_boundary(END_BYTES)];
        let tail = &output[output.ceil_char_boundary(output.len() - END_BYTES)..];
        let head = head.rsplit_once('\n').map_or("", |(lines, _)| lines);
        let tail = tail.split_once('\n').map_or("", |(_, lines)| lines);
        kept = format!("{head}\n{tail}");
    }
    anstream::adapter::strip_str(&kept).to_string()
}
