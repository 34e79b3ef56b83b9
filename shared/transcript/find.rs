//! Where the clients keep their transcripts.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use super::codex::files::{Name, Relatives, parent_thread};
use super::event::Time;
use super::folders::{ListedFile, Listing, is_plain_id, is_uuid};
use super::opening::{has_work, opening_of};
use super::source::Source;
use crate::base::client::Client;
use crate::base::error::or_missed;
use crate::base::files;
use crate::{Env, Error};

const UUID_LEN: usize = 36;

#[derive(Debug, Clone, PartialEq)]
pub struct Found {
    pub client: Client,
    pub session_id: String,
    pub path: PathBuf,
    pub len: u64,
    pub modified: Time,
}

/// A session's transcript: the hinted file if it exists, else the newest one with that id. `None`
/// means that the client no longer has the session.
pub fn locate(
    env: &Env,
    client: Client,
    session_id: &str,
    hinted: Option<&Path>,
) -> Option<PathBuf> {
    if let Some(path) = hinted.filter(|path| path.is_file()) {
        return Some(path.to_owned());
    }
    if !is_plain_id(session_id) {
        return None;
    }
    if client == Client::Claude {
        let projects = fs::read_dir(env.claude_dir().join("projects")).ok()?.flatten();
        let paths = projects.map(|project| project.path().join(format!("{session_id}.jsonl")));
        return paths.filter(|path| path.is_file()).max_by_key(|path| files::modified(path));
    }
    // Gemini's names hold only the id's first eight characters.
    let part = session_id.get(..8).unwrap_or(session_id);
    let found = of_client(env, client, part, &mut Vec::new()).into_iter();
    let own = found.filter(|found| found.session_id == session_id);
    own.max_by_key(|found| found.modified).map(|found| found.path)
}

/// Every main transcript of every client on this machine, in no order. `missed` gets the cause
/// for each file or folder that may hide some.
pub fn all(env: &Env, missed: &mut Vec<Error>) -> Vec<Found> {
    Client::ALL.into_iter().flat_map(|client| of_client(env, client, "", missed)).collect()
}

/// The client's transcripts whose names hold `part`.
fn of_client(env: &Env, client: Client, part: &str, missed: &mut Vec<Error>) -> Vec<Found> {
    let listing = list(env, client, &|name| name.contains(part) && is_transcript(client, name));
    missed.extend(listing.missed);
    let files = match client {
        Client::Codex => latest_of_main_threads(listing.files),
        _ => listing.files,
    };
    let found = |file: ListedFile| {
        let session_id = session_id(client, &file, missed)?;
        Some(Found { client, session_id, path: file.path, len: file.len, modified: file.modified })
    };
    let found = files.into_iter().filter_map(found).collect();
    if client == Client::Gemini { without_leftovers(found) } else { found }
}

fn is_transcript(client: Client, name: &str) -> bool {
    let ends = |ends: &[&str]| ends.iter().any(|end| name.ends_with(end));
    match client {
        Client::Claude => !name.starts_with("agent-") && ends(&[".jsonl"]),
        Client::Codex => name.starts_with("rollout-") && ends(&[".jsonl", ".jsonl.zst"]),
        Client::Gemini => name.starts_with("session-") && ends(&[".jsonl", ".json"]),
    }
}

fn list(env: &Env, client: Client, is_wanted: &dyn Fn(&str) -> bool) -> Listing {
    let mut listing = Listing::default();
    match client {
        Client::Claude => listing.walk(&env.claude_dir().join("projects"), 1..=1, is_wanted),
        Client::Codex => {
            for folder in ["sessions", "archived_sessions"] {
                listing.walk(&env.codex_dir().join(folder), 0..=3, is_wanted);
            }
        }
        Client::Gemini => {
            for project in listing.entries(&env.gemini_dir().join("tmp")) {
                listing.walk(&project.path().join("chats"), 0..=0, is_wanted);
            }
        }
    }
    listing
}

/// Leaves out the Codex files that are read as a part of another: a thread's earlier files, and
/// its subagents'. A subagent whose parent is gone stays.
fn latest_of_main_threads(mut files: Vec<ListedFile>) -> Vec<ListedFile> {
    files.sort_by(|a, b| Name::of(&b.name).cmp(&Name::of(&a.name)));
    let thread = |file: &ListedFile| Name::of(&file.name).map(|name| name.thread.to_owned());
    files.dedup_by(|a, b| thread(a).is_some() && thread(a) == thread(b));

    let parents: HashSet<_> = files.iter().filter_map(parent_thread).collect();
    let is_parent = |file: &&ListedFile| thread(file).is_some_and(|id| parents.contains(&id));
    let subagents = files.iter().filter(is_parent).map(|file| Relatives::of(&file.path).subagents);
    let subagents: HashSet<_> = subagents.flat_map(|it| it.files).map(|file| file.path).collect();
    files.retain(|file| !subagents.contains(&file.path));
    files
}

/// Resuming a Gemini session can leave an empty file with the same id, or the `.json` that it
/// converted to `.jsonl`.
fn without_leftovers(mut found: Vec<Found>) -> Vec<Found> {
    let mut files_of: HashMap<String, Vec<PathBuf>> = HashMap::new();
    for it in &found {
        files_of.entry(it.session_id.clone()).or_default().push(it.path.clone());
    }
    let is_empty = |path: &Path| matches!(has_work(path, Client::Gemini), Ok(false));
    found.retain(|it| {
        let mut others = files_of[&it.session_id].iter().filter(|path| **path != it.path);
        !others.any(|other| {
            *other == it.path.with_extension("jsonl") || is_empty(&it.path) && !is_empty(other)
        })
    });
    found
}

fn session_id(client: Client, file: &ListedFile, missed: &mut Vec<Error>) -> Option<String> {
    let stem = file.name.strip_suffix(".jsonl").unwrap_or_default();
    let named = match client {
        // No client adds to a UUID, but a sync tool adds a computer's name.
        Client::Claude if stem.len() > UUID_LEN && stem.get(..UUID_LEN).is_some_and(is_uuid) => {
            return None;
        }
        Client::Claude => Some(stem),
        Client::Codex => Name::of(&file.name).map(|name| name.thread),
        Client::Gemini => None,
    };
    let opening = || opening_of(Source::open(&file.path)?, &file.path);
    named.map(str::to_owned).or_else(|| or_missed(opening(), missed)??.session_id)
}

/// The git checkout around a folder that a transcript names, if this machine has it.
pub fn checkout_of(folder: &str) -> Option<String> {
    // A transcript must not be able to send us to a network share.
    let local = Path::new(folder).is_absolute() && !folder.starts_with(r"\\");
    let mut ancestors = Path::new(folder).ancestors().filter(|_| local).take(32);
    ancestors.find(|folder| folder.join(".git").exists())?.to_str().map(str::to_owned)
}
