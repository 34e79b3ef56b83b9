//! Merges that git's own would refuse. Pure. Each gives nothing where it would lose a change.

use std::cmp::Reverse;

use crate::base::encoding::Encoding;
use crate::features::handoff::history::{HandoffEntry, History};
use crate::log::{Document, Heading, Item};
use crate::session::fold::can_extend;
use crate::store::names::is_days_log;

/// The side that changed, unless both did so in different ways.
fn changed<T: PartialEq>(ours: T, base: T, theirs: T) -> Option<T> {
    if ours == base { Some(theirs) } else { (theirs == base || theirs == ours).then_some(ours) }
}

/// For edits within lines, such as a tick next to a redaction.
pub(crate) fn by_line(ours: &[u8], base: &[u8], theirs: &[u8]) -> Option<Vec<u8>> {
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
pub(crate) fn by_entry(ours: &[u8], base: &[u8], theirs: &[u8]) -> Option<Vec<u8>> {
    let parse =
        |bytes| Encoding::decode(bytes).ok().map(|(text, how)| (History::parse(&text), how));
    let ((ours, _), (base, _), (theirs, encoding)) = (parse(ours)?, parse(base)?, parse(theirs)?);
    if [&ours, &theirs].iter().any(|side| side.entries.is_empty() || side.newer_format().is_some())
    {
        return None;
    }
    let only_ours = ours.entries.iter().filter(|entry| !theirs.holds(entry));
    let mut entries: Vec<HandoffEntry> = Vec::new();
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

/// A day's notes from both sides, each once. Every machine keeps them under the same token, so
/// both sides append to one file. A note that one side has edited or removed is so in the result.
pub(crate) fn by_note(ours: &[u8], base: &[u8], theirs: &[u8]) -> Option<Vec<u8>> {
    let parse =
        |bytes| Encoding::decode(bytes).ok().map(|(text, how)| (Document::parse(&text), how));
    let ((ours, _), (base, _), (theirs, encoding)) = (parse(ours)?, parse(base)?, parse(theirs)?);
    let is_notes = |log: &Document| {
        let named = log.front.token().zip(log.front.day());
        named.is_some_and(|(token, day)| is_days_log(&token, day) && can_extend(log, &token))
            && log.sections.iter().all(|section| section.known.is_some())
    };
    // What a person wrote above the sections has no id to merge by.
    let by_hand = |log: &Document| {
        let is_title = |item: &Item| item.text.starts_with("# ");
        let plain = log.preamble.iter().filter(|item| item.mark.is_none() && !is_title(item));
        plain.cloned().collect::<Vec<_>>()
    };
    let keeps_ours = by_hand(&ours) == by_hand(&base) || by_hand(&ours) == by_hand(&theirs);
    if !is_notes(&ours) || !is_notes(&theirs) || !keeps_ours {
        return None;
    }
    let mut merged = Document { sections: Vec::new(), ..theirs.clone() };
    let only_ours = notes(&ours).filter(|(_, note)| find(&theirs, note).is_none());
    for (heading, note) in notes(&theirs).chain(only_ours) {
        let [ours, base, theirs] = [&ours, &base, &theirs].map(|side| find(side, note));
        let versions = match changed(ours, base, theirs) {
            Some(version) => vec![version],
            None if ours.map(|it| &it.text) == theirs.map(|it| &it.text) => vec![theirs],
            None => vec![theirs, ours],
        };
        versions.into_iter().flatten().for_each(|note| merged.push(heading, note.clone()));
    }
    let mut consumed = theirs.consumed().ok()?;
    let more: Vec<_> =
        ours.consumed().ok()?.into_iter().filter(|it| !consumed.contains(it)).collect();
    consumed.extend(more);
    merged.set_consumed(&consumed);
    Some(encoding.encode(&merged.to_string()))
}

fn notes(log: &Document) -> impl Iterator<Item = (Heading, &Item)> {
    let known = log.sections.iter().filter_map(|section| Some((section.known?, section)));
    known.flat_map(|(heading, section)| section.items().map(move |item| (heading, item)))
}

/// The same note in a log: as it is, or else by its id.
fn find<'a>(log: &'a Document, note: &Item) -> Option<&'a Item> {
    let by_id = || log.all_items().find(|item| item.id().is_some() && item.id() == note.id());
    log.all_items().find(|item| *item == note).or_else(by_id)
}
