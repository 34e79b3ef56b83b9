//! The line that ends a turn, like "Changed `a` · committed `3fa91c2` Limit logins", and that line
//! read back.

use super::LoggedTurn;
use crate::base::text::count;
use crate::facts::model::{Commit, Ending, Turn};
use crate::log::escape::{code, inline, split_code, unescape};

const SEPARATOR: &str = " · ";
/// Inside a subject or an address, the dot follows a no-break space, and so separates nothing.
const PLAIN_DOT: &str = "\u{A0}·";
const REWOUND: &str = "rewound, taking back the ";
const CHANGED: &str = "changed ";
const COMMITTED: &str = "committed ";
const OPENED: &str = "opened ";

pub(super) fn write(turn: &Turn) -> Option<String> {
    let mut parts = Vec::new();
    if !turn.replaces.is_empty() {
        parts.push(format!("{REWOUND}{} before this one", count(turn.replaces.len(), "turn")));
    }
    if !turn.files.is_empty() {
        let paths: Vec<String> = turn.files.iter().map(|file| code(&file.shown)).collect();
        parts.push(format!("{CHANGED}{}", paths.join(", ")));
    }
    let commits = turn.commits.iter().map(|commit| format!("{COMMITTED}{}", write_commit(commit)));
    let opened = turn.pull_requests.iter().map(|url| format!("{OPENED}{}", inline(url)));
    parts.extend(commits.chain(opened).map(|part| part.replace(" ·", PLAIN_DOT)));
    parts.extend(turn.ending.activity().map(str::to_owned));
    let mut line = parts.join(SEPARATOR);
    line.get_mut(..1)?.make_ascii_uppercase();
    Some(line)
}

/// Adds what a line says to the turn. A line of somebody's own says nothing.
pub(super) fn read(line: &str, turn: &mut LoggedTurn) {
    let mut line = line.to_owned();
    line.get_mut(..1).into_iter().for_each(str::make_ascii_lowercase);
    let mut rest = line.as_str();
    if let Some(rewound) = rest.strip_prefix(REWOUND) {
        turn.rewound = rewound.split(' ').next().and_then(|n| n.parse().ok()).unwrap_or(1);
        rest = rewound.split_once(SEPARATOR).map_or("", |(_, after)| after);
    }
    // Paths are read as code spans, and only here, so that no other text can pass for one.
    if let Some(paths) = rest.strip_prefix(CHANGED) {
        rest = paths;
        while let Some((path, after)) = split_code(rest) {
            turn.files.push(path.to_owned());
            rest = after.strip_prefix(", ").unwrap_or(after);
        }
    }
    for part in rest.split(SEPARATOR).map(|part| part.replace('\u{A0}', " ")) {
        turn.commits.extend(part.strip_prefix(COMMITTED).and_then(read_commit));
        turn.pull_requests.extend(part.strip_prefix(OPENED).map(unescape));
        if let Some(ending) = Ending::all().find(|ending| ending.activity() == Some(&part)) {
            turn.ending = ending;
        }
    }
}

/// "`3fa91c2` Limit logins".
pub(in crate::log) fn write_commit(commit: &Commit) -> String {
    format!("{} {}", code(&commit.sha), inline(&commit.subject)).trim_end().to_owned()
}

pub(in crate::log) fn read_commit(text: &str) -> Option<Commit> {
    let (sha, subject) = split_code(text)?;
    Some(Commit { sha: sha.to_owned(), subject: unescape(subject.trim()) })
}
