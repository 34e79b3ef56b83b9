//! Merges that git's own would refuse. Pure. Each gives nothing where it would lose a change.

use std::cmp::Reverse;

use crate::base::encoding::Encoding;
use crate::features::handoff::history::{Entry, History};

/// The side that changed, unless both did so in different ways.
fn changed<T: PartialEq>(ours: T, base: T, theirs: T) -> Option<T> {
    if ours == base { Some(theirs) } else { (theirs == base || theirs == ours).then_some(ours) }
}

/// For edits within lines, such as a tick next to a redaction.
pub fn by_line(ours: &[u8], base: &[u8], theirs: &[u8]) -> Option<Vec<u8>> {
    let [ours, base, theirs] = [ours, base, theirs]
        .map(|bytes| bytes.split_inclusive(|byte| *byte == b'\n').collect::<Vec<_>>());
    if ours.len() != base.len() || theirs.len() != base.len() {
        return None;
    }
    let lines = (0..base.len()).map(|at| changed(ours[at], base[at], theirs[at]));
    Some(lines.collect::<Option<Vec<_>>>()?.concat())
}

/// A label's entries from both sides, the newest first. One that a side has archived or removed
/// since `base` stays out.
pub fn by_entry(ours: &[u8], base: &[u8], theirs: &[u8]) -> Option<Vec<u8>> {
    let parse =
        |bytes| Encoding::decode(bytes).ok().map(|(text, how)| (History::parse(&text), how));
    let ((ours, _), (base, _), (theirs, encoding)) = (parse(ours)?, parse(base)?, parse(theirs)?);
    if [&ours, &theirs].iter().any(|side| side.entries.is_empty() || side.newer_format().is_some())
    {
        return None;
    }
    let only_ours = ours.entries.iter().filter(|entry| !theirs.holds(entry));
    let mut entries: Vec<Entry> = Vec::new();
    for entry in only_ours.chain(&theirs.entries) {
        let [ours, base, theirs] =
            [&ours, &base, &theirs].map(|side| side.entries.iter().find(|held| held.is(entry)));
        entries.extend(changed(ours, base, theirs)?.cloned());
    }
    entries.sort_by_key(|entry| Reverse(entry.time));
    let merged = History {
        front: changed(ours.front, base.front, theirs.front)?,
        head: changed(ours.head, base.head, theirs.head)?,
        earlier: changed(ours.earlier, base.earlier, theirs.earlier)?,
        entries,
    };
    Some(encoding.encode(&merged.render()))
}
