//! A commit in a line of text, and that text read back.

use super::escape::{code, inline, split_code, unescape};
use crate::facts::model::Commit;

/// "`3fa91c2` Limit logins", or the subject in quotes if the hash is not known.
pub(super) fn write(Commit { sha, subject }: &Commit) -> String {
    if sha.is_empty() {
        format!("“{}”", inline(subject))
    } else {
        format!("{} {}", code(sha), inline(subject)).trim_end().to_owned()
    }
}

pub(super) fn read(text: &str) -> Option<Commit> {
    let quoted = || Some(("", text.trim_end().strip_prefix('“')?.strip_suffix('”')?));
    let (sha, subject) = split_code(text).or_else(quoted)?;
    Some(Commit { sha: sha.to_owned(), subject: unescape(subject.trim()) })
}
