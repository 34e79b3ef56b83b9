//! Decides which log a fold writes, and what it will say.

use chrono::NaiveDate;

use super::{Fold, Inventory, Unwritten};
use crate::base::files;
use crate::facts::model::Ending;
use crate::log::session_log::{Consumed, Status};
use crate::log::{Document, FORMAT, keep_removed_out};
use crate::store::names::CheckpointName;
use crate::store::{CheckpointFile, Stored, proof};

pub(super) struct Composed<'a> {
    pub document: Document,
    pub target: Target<'a>,
    /// The entries for what went into it.
    pub consumes: Vec<Consumed>,
    /// The dates in the names of its checkpoints, in order.
    pub dates: Vec<NaiveDate>,
    /// The unwritten checkpoints that went into an existing log.
    pub unwritten: Vec<Document>,
}

pub(super) enum Target<'a> {
    Existing(&'a Stored),
    New(NaiveDate),
}

/// Whether a later fold may splice into this log. One that is recapped, does not parse, or was
/// written by another tool or a newer wrapup is left alone.
pub fn can_extend(log: &Document, token: &str) -> bool {
    log.format().is_some_and(|format| format <= FORMAT)
        && log.front.token().as_deref() == Some(token)
        && !log.front.is_recapped()
        && log.front.is_valid()
        && log.consumed().is_ok()
}

/// The log to publish; nothing, if there is nothing to say.
pub(super) fn log<'a>(
    fold: &Fold<'_>,
    inventory: &'a Inventory,
    checkpoints: &[CheckpointFile],
    unwritten: Vec<Unwritten>,
) -> Option<Composed<'a>> {
    let closing = &fold.closing;
    let existing = fold.existing_log(inventory);
    let only_wraps = |log: &Stored| {
        closing.status == Status::Wrapped && log.document.front.status() != Status::Wrapped
    };
    let has_news = !unwritten.is_empty()
        || inventory.has_content()
        || (existing.is_some() && !inventory.unpreserved.is_empty());
    if !has_news && !existing.is_some_and(only_wraps) {
        return None;
    }
    let paths = inventory.unpreserved.iter().map(|file| &file.path);
    let names = paths.chain(unwritten.iter().map(|it| &it.path)).map(|path| files::name_of(path));
    let mut dates: Vec<_> =
        names.filter_map(|name| Some(CheckpointName::parse(&name)?.date)).collect();
    dates.dedup();
    let entries =
        inventory.unpreserved.iter().map(|file| proof::entry_for(&file.path, &file.bytes));
    let consumes: Vec<_> = entries.chain(unwritten.iter().map(|it| it.entry.clone())).collect();
    let first_day = checkpoints.first().map(|file| file.name.date).or(dates.first().copied());
    let first_day = first_day.filter(|_| closing.status == Status::Recovered);
    let date = first_day.unwrap_or(fold.space.env.today());
    let mut log = existing.map_or_else(
        || Document::new_log(fold.token, date, closing.status),
        |log| log.document.clone(),
    );
    let mut consumed = log.consumed().unwrap_or_default();
    let was_wrapped = existing.is_some() && log.front.status() == Status::Wrapped;

    let turns_before = log.turns().count();
    let contents =
        inventory.unpreserved.iter().map(|file| file.document.content_for(fold.token).into_owned());
    let mut sources: Vec<_> = contents.collect();
    let mut copies = Vec::new();
    for checkpoint in unwritten {
        if existing.is_some() {
            copies.push(checkpoint.merged());
        } else {
            // A new log takes the turns as they are, which spares a merge and a copy.
            sources.extend(checkpoint.parts);
        }
    }
    sources.extend(copies.iter().cloned());
    if inventory.logs.len() > usize::from(existing.is_some()) {
        let logs: Vec<&Document> = inventory.logs.iter().map(|log| &log.document).collect();
        keep_removed_out(&logs, &mut sources);
    }
    log.absorb(sources);
    log.tidy_actions();
    // The last rows of the turn that wrapped up can land after it did so.
    let only_settled = log.ending() == Some(Ending::Wrapped) && log.turns().count() == turns_before;
    let adds_notes = || {
        inventory
            .unpreserved
            .iter()
            .any(|file| file.document.turns().next().is_none() && file.document.has_content())
    };
    let status =
        if was_wrapped && only_settled && !adds_notes() { Status::Wrapped } else { closing.status };
    closing.scope.iter().for_each(|scope| log.front.set_scope(scope));
    if closing.title.is_some() {
        log.front.set_title(closing.title.clone());
    }
    if let Some(slug) = &closing.thread {
        log.front.set_closed_thread(slug);
        if !closing.snapshots.is_empty() {
            log.remark_closed_thread(slug);
        }
    }
    status.stamp(&mut log.front);
    if status == Status::Recovered {
        dates.iter().for_each(|date| log.add_recovery_marker(fold.token, *date));
    }
    if existing.is_none() {
        log.set_unverified(closing.unverified && inventory.logs.is_empty());
        let names: Vec<_> = inventory.logs.iter().map(|log| files::name_of(&log.path)).collect();
        if !names.is_empty() {
            log.follow_logs(fold.token, &names);
        }
    }
    for file in &inventory.unpreserved {
        log.set_left_out(&files::name_of(&file.path), false);
    }
    for (path, _) in &inventory.unreadable {
        log.set_left_out(&files::name_of(path), true);
    }
    if !inventory.malformed.is_empty() {
        log.front.set_reproved();
    }
    for entry in &consumes {
        if !consumed.contains(entry) {
            consumed.push(entry.clone());
        }
    }
    log.set_consumed(&consumed);
    let target = existing.map_or(Target::New(date), Target::Existing);
    Some(Composed { document: log, target, consumes, dates, unwritten: copies })
}
