//! Sends a log's open tasks to the project notes that they name.
//!
//! Invariant: a note is written at most once, and only gains lines. Nothing here fails a wrap-up.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::base::copies;
use crate::base::encoding::Encoding;
use crate::base::files::{self, MAX_DOCUMENT_BYTES};
use crate::base::text::canonical;
use crate::log::task::Task;
use crate::log::{Document, Heading, note};
use crate::session::Workspace;
use crate::store::state::routed::Sent;
use crate::store::{Lock, LockWait, names};
use crate::{Error, Result};

#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub routed: Vec<Routed>,
    pub stayed: Vec<Stayed>,
}

#[derive(Debug, Serialize)]
pub struct Routed {
    pub note: PathBuf,
    pub tasks: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Stayed {
    pub task: String,
    pub reason: String,
}

struct Note {
    path: PathBuf,
    /// Each as [`words`] gives it.
    keywords: BTreeSet<String>,
}

enum Match<'a> {
    None,
    One(&'a Note),
    Tie(Vec<&'a Note>),
}

/// Routes the log's open tasks. Gives nothing where there is no projects folder, or no task.
pub fn route(space: &Workspace<'_>, log: &Document) -> Option<Report> {
    let folder = projects_folder(space)?;
    let tasks: Vec<&str> =
        log.open_tasks().filter(|task| task.sign == ' ').map(|task| task.text).collect();
    if tasks.is_empty() {
        return None;
    }
    let mut report = Report::default();
    let mut stay =
        |task: &str, reason: String| report.stayed.push(Stayed { task: task.to_owned(), reason });
    let notes = match notes_in(&folder) {
        Ok(notes) => notes,
        Err(error) => {
            tasks.iter().for_each(|task| stay(task, error.to_string()));
            return Some(report);
        }
    };
    let story: String =
        log.items(Heading::WorkedOn).flat_map(|item| [item.text.as_str(), "\n"]).collect();
    let by_story = best(&notes, &story);
    let sent = OnceCell::new();
    let mut by_note: BTreeMap<&Path, Vec<&str>> = BTreeMap::new();
    for task in tasks {
        match (best(&notes, task), &by_story) {
            (Match::One(note), _) => by_note.entry(&note.path).or_default().push(task),
            (Match::None, &Match::One(note)) => {
                // The story grows between two saves, and may have led elsewhere the first time.
                let earlier = sent.get_or_init(|| tasks_by_note(&notes)).get(&identity(task));
                by_note.entry(earlier.copied().unwrap_or(&note.path)).or_default().push(task);
            }
            (Match::Tie(tied), _) => {
                let names: Vec<String> =
                    tied.iter().take(3).map(|note| files::name_of(&note.path)).collect();
                stay(task, format!("a tie between {}", names.join(" and ")));
            }
            (Match::None, _) => stay(task, "no note matches".to_owned()),
        }
    }
    let token = log.front.token().unwrap_or_default();
    for (note, tasks) in by_note {
        let outcomes = add_to_note(space, &token, note, &tasks)
            .unwrap_or_else(|error| vec![Err(error.to_string()); tasks.len()]);
        let mut added = Vec::new();
        for (task, outcome) in tasks.into_iter().zip(outcomes) {
            match outcome {
                Ok(()) => added.push(task.to_owned()),
                Err(reason) => stay(task, reason),
            }
        }
        report
            .routed
            .extend((!added.is_empty()).then(|| Routed { note: note.to_owned(), tasks: added }));
    }
    Some(report)
}

/// A project's own files may name the folder only once `wrapup init` has accepted them.
fn projects_folder(space: &Workspace<'_>) -> Option<PathBuf> {
    let named = space.config.folders.projects.as_ref()?;
    let by_user = space.config.origins.get("folders.projects") == Some(&space.env.config_file);
    let folder = if named.starts_with("~") {
        space.env.resolve(named)
    } else {
        space.project.root.join(named)
    };
    let folder = files::real_path(&folder).ok().filter(|folder| folder.is_dir())?;
    (by_user || (space.project.is_adopted() && folder.starts_with(&space.project.root)))
        .then_some(folder)
}

fn notes_in(folder: &Path) -> Result<Vec<Note>> {
    let note = |path: PathBuf| {
        let inside = path.strip_prefix(folder).ok()?;
        let is_hidden = inside.iter().any(|part| part.to_string_lossy().starts_with('.'));
        if is_hidden
            || !names::is_document(&files::name_of(&path), &[])
            || copies::is_copy_at(&path)
            || !files::landing_place(&path).starts_with(folder)
        {
            return None;
        }
        let top_folder = inside.parent().and_then(|parent| parent.iter().next());
        let names: Vec<_> = top_folder
            .into_iter()
            .chain(inside.file_stem())
            .map(|name| name.to_string_lossy())
            .collect();
        let keywords = names
            .iter()
            .flat_map(|name| name.split(['-', '_']))
            .map(words)
            .filter(|word| word.trim() != "")
            .collect();
        Some(Note { keywords, path })
    };
    Ok(files::all_under(folder)?.into_iter().filter_map(note).collect())
}

/// Text as lower-case words with a space on both sides of each, so that `contains` finds whole ones.
fn words(text: &str) -> String {
    let text = canonical(text).to_lowercase();
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .fold(" ".to_owned(), |all, word| all + word + " ")
}

fn best<'a>(notes: &'a [Note], text: &str) -> Match<'a> {
    let text = words(text);
    let score =
        |note: &Note| note.keywords.iter().filter(|keyword| text.contains(*keyword)).count();
    let top = notes.iter().map(score).max().unwrap_or(0);
    let best: Vec<&Note> = notes.iter().filter(|note| top > 0 && score(note) == top).collect();
    match best.as_slice() {
        [] => Match::None,
        [only] => Match::One(only),
        _ => Match::Tie(best),
    }
}

fn identity(text: &str) -> String {
    Task { sign: ' ', text, stale: false }.identity()
}

/// A note that has each task. One that cannot be read has none.
fn tasks_by_note(notes: &[Note]) -> BTreeMap<String, &Path> {
    let mut found = BTreeMap::new();
    for Note { path, .. } in notes {
        let text = files::read_text(path, MAX_DOCUMENT_BYTES).unwrap_or_default();
        found.extend(tasks_in(&text).into_iter().map(|task| (task, path.as_path())));
    }
    found
}

fn tasks_in(note: &str) -> BTreeSet<String> {
    canonical(note).split(['\n', '\r']).filter_map(Task::parse).map(Task::identity).collect()
}

/// Adds the tasks that the note lacks and this session has not sent before. Each other one gets
/// the reason why it stays.
fn add_to_note(
    space: &Workspace<'_>,
    token: &str,
    path: &Path,
    tasks: &[&str],
) -> Result<Vec<std::result::Result<(), String>>> {
    let lock = Lock::named(space.env, "the project notes", LockWait::Command)?;
    let decoded = Encoding::decode_verbatim(&files::read(path, MAX_DOCUMENT_BYTES)?);
    let (text, encoding) =
        decoded.map_err(|cause| Error::bad_file(path, cause.to_string(), "save it as UTF-8"))?;
    let mut present = tasks_in(&text);
    let mut sent = Sent::read(space.env, &space.project, &lock);
    let mut new = Vec::new();
    let outcome = |task| match (present.insert(identity(task)), sent.insert(token, &identity(task)))
    {
        (false, _) => Err(format!("already in {}", files::name_of(path))),
        (true, false) => Err("an earlier save sent it to a note".to_owned()),
        (true, true) => {
            new.push(task);
            Ok(())
        }
    };
    let outcomes = tasks.iter().copied().map(outcome).collect();
    if !new.is_empty() {
        files::write(path, &encoding.encode(&note::with_tasks(&text, &new)))?;
    }
    // Only a hint: without it the note itself still keeps a task from being doubled.
    let _ = sent.save();
    Ok(outcomes)
}
