//! Where the clients keep their transcripts.

use std::fs;
use std::path::{Path, PathBuf};

use super::event::Time;
use super::folders::{Entry, Listing, is_plain_id};
use super::stream::read_opening;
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

/// A session's transcript: the hinted file if it exists, else the newest one with that id.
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

/// Every main transcript of every client on this machine, in no order.
pub fn all(env: &Env) -> Vec<Found> {
    all_readable(env, &mut Vec::new())
}

/// The same, and `missed` gets the cause for each file or folder that may hide some.
pub(crate) fn all_readable(env: &Env, missed: &mut Vec<Error>) -> Vec<Found> {
    Client::ALL.into_iter().flat_map(|client| of_client(env, client, "", missed)).collect()
}

/// The client's transcripts whose names hold `part`.
fn of_client(env: &Env, client: Client, part: &str, missed: &mut Vec<Error>) -> Vec<Found> {
    let is_wanted = |name: &str| {
        let lines = name.ends_with(".jsonl");
        name.contains(part)
            && match client {
                Client::Claude => lines && !name.starts_with("agent-"),
                Client::Codex => lines && name.starts_with("rollout-"),
                Client::Gemini => {
                    name.starts_with("session-") && (lines || name.ends_with(".json"))
                }
            }
    };
    let mut listing = Listing::default();
    match client {
        Client::Claude => {
            for project in listing.entries(&env.claude_dir().join("projects")) {
                listing.walk(&project.path(), 0..=0, &is_wanted);
            }
        }
        Client::Codex => {
            for folder in ["sessions", "archived_sessions"] {
                listing.walk(&env.codex_dir().join(folder), 0..=3, &is_wanted);
            }
        }
        Client::Gemini => {
            for project in listing.entries(&env.gemini_dir().join("tmp")) {
                listing.walk(&project.path().join("chats"), 0..=0, &is_wanted);
            }
        }
    }
    missed.extend(listing.missed);
    let found = |entry: Entry| {
        let session_id = session_id(client, &entry, missed)?;
        Some(Found {
            client,
            session_id,
            path: entry.path,
            len: entry.len,
            modified: entry.modified,
        })
    };
    listing.files.into_iter().filter_map(found).collect()
}

fn session_id(client: Client, entry: &Entry, missed: &mut Vec<Error>) -> Option<String> {
    let stem = entry.name.strip_suffix(".jsonl").unwrap_or_default();
    let named = match client {
        // No client adds to a UUID, but a sync tool adds a computer's name.
        Client::Claude if stem.len() > UUID_LEN && stem.get(..UUID_LEN).is_some_and(is_uuid) => {
            return None;
        }
        Client::Claude => Some(stem),
        Client::Codex => {
            let tail = stem.len().checked_sub(UUID_LEN).and_then(|at| stem.get(at..));
            tail.filter(|tail| is_uuid(tail))
        }
        Client::Gemini => None,
    };
    named.map(str::to_owned).or_else(|| or_missed(read_opening(&entry.path), missed)??.session_id)
}

fn is_uuid(text: &str) -> bool {
    text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
}

/// The git checkout around a folder that a transcript names, if this machine has it.
pub fn checkout_of(folder: &str) -> Option<String> {
    // A transcript must not be able to send us to a network share.
    let local = Path::new(folder).is_absolute() && !folder.starts_with(r"\\");
    let mut ancestors = Path::new(folder).ancestors().filter(|_| local).take(32);
    ancestors.find(|folder| folder.join(".git").exists())?.to_str().map(str::to_owned)
}
