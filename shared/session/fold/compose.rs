//! Decides which log a fold writes, and what it will say.

use std::borrow::Cow;

use chrono::NaiveDate;

use super::{Fold, Inventory, Unwritten};
use crate::base::files;
use crate::facts::model::Ending;
use crate::log::escape::code;
use crate::log::session_log::{Consumed, SESSION_KEYS, Status, THREAD_KEY};
use crate::log::{Document, FORMAT, Heading, Item};
use crate::store::names::CheckpointName;
use crate::store::{CheckpointFile, Stored, proof};

/// Keys that describe a checkpoint or a snapshot as a file, and mean nothing in a log.
const FILE_KEYS: [&str; 8] =
    ["date", "session_token", "checkpoint", "pause", "task_slug", "trigger", "format", "merged"];
const FILE_TAGS: [&str; 4] = ["tags", "checkpoint", "pause", "session-log"];

pub(super) struct Draft<'a> {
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
        && log.front.get("session_token").as_deref() == Some(token)
        && !log.front.has("recapped")
        && log.front.is_valid()
        && log.consumed().is_ok()
}

/// The log to publish; nothing, if there is nothing to say.
pub(super) fn draft<'a>(
    fold: &Fold<'_>,
    inventory: &'a Inventory,
    checkpoints: &[CheckpointFile],
    unwritten: Vec<Unwritten>,
) -> Option<Draft<'a>> {
    let closing = &fold.closing;
    let existing = fold.existing_log(inventory);
    let only_wraps = |log: &Stored| {
        closing.status == Status::Wrapped && Status::of(&log.document.front) != Status::Wrapped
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
    let was_wrapped = existing.is_some() && Status::of(&log.front) == Status::Wrapped;

    let turns_before = log.turns().count();
    let contents =
        inventory.unpreserved.iter().map(|file| content_of(file, fold.token).into_owned());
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
    closing.keys.entries().for_each(|(key, _)| log.front.copy(key, &closing.keys));
    if let Some(slug) = closing.keys.get(THREAD_KEY).filter(|_| !closing.snapshots.is_empty()) {
        let slug = code(&slug);
        log.add_remark(format!(
            "Closes the thread {slug}. Each section has its snapshots oldest first."
        ));
    }
    status.stamp(&mut log.front);
    if status == Status::Recovered {
        dates.iter().for_each(|date| log.add_recovery_marker(fold.token, *date));
    }
    if existing.is_none() {
        log.set_unverified(closing.unverified && inventory.logs.is_empty());
        name_earlier_logs(&mut log, inventory, fold.token);
    }
    log.preamble.retain(|remark| {
        !inventory.unpreserved.iter().any(|file| remark.text == left_out(&file.path))
    });
    for (path, _) in &inventory.unreadable {
        log.add_remark(left_out(path));
    }
    if !inventory.malformed.is_empty() {
        log.front.set_flag("reproved", true);
    }
    for entry in &consumes {
        if !consumed.contains(entry) {
            consumed.push(entry.clone());
        }
    }
    log.set_consumed(&consumed);
    let target = existing.map_or(Target::New(date), Target::Existing);
    Some(Draft { document: log, target, consumes, dates, unwritten: copies })
}

fn left_out(path: &std::path::Path) -> String {
    let name = code(&files::name_of(path));
    format!("Not included, because it could not be read: {name}. The file is kept.")
}

fn name_earlier_logs(log: &mut Document, inventory: &Inventory, token: &str) {
    let names: Vec<String> =
        inventory.logs.iter().map(|log| code(&files::name_of(&log.path))).collect();
    if !names.is_empty() {
        log.front.set_text("continues", token);
        log.add_remark(format!(
            "Earlier parts of session {} are in {}.",
            code(token),
            names.join(", ")
        ));
    }
}

/// A file's content. Whatever someone added to its frontmatter is content too, and so is text
/// that a missing `---` left inside it.
pub(super) fn content_of<'a>(file: &'a Stored, token: &str) -> Cow<'a, Document> {
    let mut content = Cow::Borrowed(&file.document);
    let is_standard = |key: &str, raw: &str| match key {
        "tags" => raw.split(|c: char| c.is_whitespace() || ":,[]'\"".contains(c)).all(|word| {
            matches!(word, "" | "-") || FILE_TAGS.iter().any(|tag| tag.eq_ignore_ascii_case(word))
        }),
        _ if raw.contains('\n') => false,
        "time" => file.document.front.has("pause") && file.document.front.time(key).is_some(),
        _ => SESSION_KEYS.contains(&key) || (FILE_KEYS.contains(&key) && !raw.contains(" #")),
    };
    for (key, raw) in file.document.front.entries().map(|(key, raw)| (key, raw.trim())) {
        if !raw.is_empty() && !is_standard(key, raw) {
            content.to_mut().push(Heading::References, Item::plain(format!("- {}", code(raw))));
        }
    }
    // A thread's snapshots come from other sessions, and do not describe this one.
    if content.front.get("session_token").is_some_and(|other| other != token) {
        content.to_mut().front = Default::default();
    }
    content
}
