//! The line that ends a turn, like "Changed `a` · committed `3fa91c2` Limit logins", and that line
//! read back.

use super::LoggedTurn;
use crate::base::text::count;
use crate::facts::model::{Ending, Turn};
use crate::log::escape::{code_list, inline, split_code_list, unescape};
use crate::log::{commit, decision};

const SEPARATOR: &str = " · ";
/// Inside a subject or an address, the dot follows a no-break space, and so separates nothing.
const PLAIN_DOT: &str = "\u{A0}·";
const REWOUND: &str = "rewound, taking back the ";
const CHANGED: &str = "changed ";
const COMMITTED: &str = "committed ";
const OPENED: &str = "opened ";
const REJECTED: &str = "you rejected ";

pub(super) fn write(turn: &Turn) -> Option<String> {
    let mut parts = Vec::new();
    if !turn.replaces.is_empty() {
        parts.push(format!("{REWOUND}{} before this one", count(turn.replaces.len(), "turn")));
    }
    if !turn.files.is_empty() {
        parts.push(format!("{CHANGED}{}", code_list(turn.files.iter().map(|file| &file.shown))));
    }
    let commits = turn.commits.iter().map(|commit| format!("{COMMITTED}{}", commit::write(commit)));
    let opened = turn.pull_requests.iter().map(|url| format!("{OPENED}{}", inline(url)));
    let rejected = turn.rejected.iter();
    let rejected = rejected.map(|call| format!("{REJECTED}{}", decision::write_call(call)));
    parts.extend(commits.chain(opened).chain(rejected).map(|part| part.replace(" ·", PLAIN_DOT)));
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
    if let Some((paths, after)) = rest.strip_prefix(CHANGED).map(split_code_list) {
        turn.files.extend(paths);
        rest = after;
    }
    for part in rest.split(SEPARATOR).map(|part| part.replace('\u{A0}', " ")) {
        turn.commits.extend(part.strip_prefix(COMMITTED).and_then(commit::read));
        turn.pull_requests.extend(part.strip_prefix(OPENED).map(unescape));
        turn.rejected
            .extend(part.strip_prefix(REJECTED).map(|call| decision::read_call(call, "\n").0));
        if let Some(ending) = Ending::all().find(|ending| ending.activity() == Some(&part)) {
            turn.ending = ending;
        }
    }
}
