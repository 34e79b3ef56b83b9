//! Standing notes: what the user asked to have remembered, until they retire it.
//!
//! Invariant: only the user's own words stand. A store in the project's folder may hold anybody's,
//! so there a note stands only if this machine has seen it given, or the user has accepted it.

use std::collections::HashSet;
use std::io::Write;
use std::path::{Path, PathBuf};

use chrono::{DateTime, Local};
use serde::Serialize;

use super::{Holders, other_branches};
use crate::base::error::{IoContext, if_present};
use crate::base::files::{self, MAX_DOCUMENT_BYTES};
use crate::base::{hash, text};
use crate::log::{Document, Kind, LoggedNote};
use crate::session::{Session, Workspace};
use crate::store::{LockWait, Stored, state};
use crate::{Error, Result};

const ID_DIGITS: usize = 6;

#[derive(Debug, Clone, Serialize)]
pub struct StandingNote {
    pub id: String,
    pub kind: &'static str,
    pub text: String,
    pub at: Option<DateTime<Local>>,
    /// False for one that may have come with the repository. Sessions are not told of it.
    pub own: bool,
    pub path: PathBuf,
    /// The branch that has its log, where the one that is checked out does not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
}

impl StandingNote {
    fn new(LoggedNote { kind, text, at, .. }: LoggedNote, own: bool, path: &Path) -> Self {
        let id = digest(&text)[..ID_DIGITS].to_owned();
        Self { id, kind: kind.name(), text, at, own, path: path.to_owned(), branch: None }
    }
}

pub(super) fn is_standing(kind: Kind) -> bool {
    matches!(kind, Kind::Remember | Kind::Methodology)
}

/// Long enough that nobody can word another note to match it.
fn digest(text: &str) -> String {
    hash::prefix(text::one_line(text), 32)
}

fn standing_in(document: &Document) -> impl DoubleEndedIterator<Item = LoggedNote> {
    document.notes().filter(|note| is_standing(note.kind))
}

/// A machine-local list of some of a project's notes, one digest a line. After a `-`, it is
/// taken off again.
struct Digests(PathBuf);

impl Digests {
    /// The notes that the user gave or accepted.
    fn own(space: &Workspace<'_>) -> Self {
        Self::named(space, "own-notes")
    }

    fn named(space: &Workspace<'_>, name: &str) -> Self {
        Self(state::dir(space.env).join(name).join(&space.project.id))
    }

    fn read(&self) -> Result<HashSet<String>> {
        let text = if_present(files::read_text(&self.0, MAX_DOCUMENT_BYTES))?.unwrap_or_default();
        let mut digests = HashSet::new();
        for line in text.split_whitespace() {
            match line.strip_prefix('-') {
                Some(digest) => digests.remove(digest),
                None => digests.insert(line.to_owned()),
            };
        }
        Ok(digests)
    }

    fn add(&self, text: &str) -> Result<()> {
        self.append(&digest(text))
    }

    fn remove(&self, text: &str) -> Result<()> {
        self.append(&format!("-{}", digest(text)))
    }

    fn append(&self, line: &str) -> Result<()> {
        let mut file = files::open_private(&self.0, std::fs::File::options().append(true))?;
        file.write_all(format!("\n{line}\n").as_bytes()).at("write", &self.0)
    }
}

/// Records that the user gave the standing notes of this document.
pub(crate) fn mark_own(space: &Workspace<'_>, given: &Document) -> Result<()> {
    standing_in(given).try_for_each(|note| Digests::own(space).add(&note.text))
}

/// The project's standing notes, newest first.
pub fn list(space: &Workspace<'_>) -> Result<Vec<StandingNote>> {
    among(space, &Holders::find(space)?.notes)
}

pub(crate) fn among(space: &Workspace<'_>, files: &[Stored]) -> Result<Vec<StandingNote>> {
    let is_private = space.store.root.starts_with(&space.env.stores_dir);
    let own_notes = Digests::own(space);
    let (own, mut seen, mut notes) = (own_notes.read()?, HashSet::new(), Vec::new());
    for file in files {
        for note in standing_in(&file.document).rev() {
            let digest = digest(&note.text);
            if !seen.insert(digest.clone()) {
                continue;
            }
            if is_private && !own.contains(&digest) {
                // So that it still stands after `init`. Reading must work where nothing is writable.
                let _ = own_notes.add(&note.text);
            }
            notes.push(StandingNote::new(note, is_private || own.contains(&digest), &file.path));
        }
    }
    notes.extend(on_other_branches(space, &own - &seen));
    notes.sort_by_key(|note| std::cmp::Reverse(note.at));
    Ok(notes)
}

/// Those of the user's own notes that are `missing` here only because their log is not merged yet.
fn on_other_branches(space: &Workspace<'_>, mut missing: HashSet<String>) -> Vec<StandingNote> {
    let logs = (!missing.is_empty()).then(|| other_branches::logs(space)).flatten();
    let mut notes = Vec::new();
    for log in logs.unwrap_or_default() {
        for note in standing_in(&log.document).filter(|note| missing.remove(&digest(&note.text))) {
            let branch = Some(log.branch.clone());
            notes.push(StandingNote { branch, ..StandingNote::new(note, true, &log.path) });
        }
    }
    if !notes.is_empty() {
        // `redact` cannot reach another branch.
        let redactor = space.rules().redactor;
        notes.retain(|note| redactor.redact(&note.text) == note.text);
    }
    notes
}

/// Those of the notes that the banner has not shown yet, and is now to show.
pub(crate) fn announce<'n>(
    space: &Workspace<'_>,
    notes: &'n [StandingNote],
) -> Result<Vec<&'n StandingNote>> {
    let list = Digests::named(space, "shown-notes");
    let shown = list.read()?;
    let new: Vec<_> = notes.iter().filter(|note| !shown.contains(&digest(&note.text))).collect();
    new.iter().try_for_each(|note| list.add(&note.text))?;
    Ok(new)
}

/// Makes notes that came with the repository the user's own.
pub fn accept(space: &Workspace<'_>, names: &[String]) -> Result<Vec<StandingNote>> {
    let notes = choose(&list(space)?, names)?;
    notes.iter().try_for_each(|note| Digests::own(space).add(&note.text))?;
    Ok(notes.into_iter().map(|note| StandingNote { own: true, ..note }).collect())
}

/// Ends the standing of some notes. Their words stay in the logs, marked as retired.
pub fn retire(space: &Workspace<'_>, names: &[String]) -> Result<Vec<StandingNote>> {
    let chosen = choose(&list(space)?, names)?;
    let is_chosen =
        |note: &LoggedNote| chosen.iter().any(|chosen| digest(&chosen.text) == digest(&note.text));
    // A fold may move a note from its checkpoint to a log meanwhile, so look until none is left.
    loop {
        let mut holders = Holders::find(space)?.notes.into_iter();
        match holders.find(|file| standing_in(&file.document).any(|note| is_chosen(&note))) {
            Some(file) => retire_in(space, &file, &is_chosen)?,
            None => break,
        }
    }
    // A log on another branch cannot be marked.
    chosen.iter().try_for_each(|note| Digests::own(space).remove(&note.text))?;
    Ok(chosen)
}

fn retire_in(
    space: &Workspace<'_>,
    file: &Stored,
    is_chosen: &dyn Fn(&LoggedNote) -> bool,
) -> Result<()> {
    let token = file.document.front.token().unwrap_or_default();
    let mut session = Session::of_token(space, &token, LockWait::Command)?;
    let Some(mut file) = if_present(Stored::read_own(&file.path))? else { return Ok(()) };
    let ids: Vec<_> = standing_in(&file.document).filter(is_chosen).map(|note| note.id).collect();
    if !ids.into_iter().all(|id| id.is_some_and(|id| file.document.retire_note(&id))) {
        let hint = "delete the note from that file";
        return Err(Error::bad_file(&file.path, "the note's comment has no id", hint));
    }
    file.save()?;
    session.refresh_spare_notes();
    session.save()
}

fn choose(notes: &[StandingNote], names: &[String]) -> Result<Vec<StandingNote>> {
    let kind = super::Choice { noun: "standing note", command: "wrapup notes" };
    kind.among(notes, names, |note| (&note.id, &note.text))
}
