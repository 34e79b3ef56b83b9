//! The sessions that are open on this machine. One stays listed until it is wholly folded.
//!
//! A session's file has two lines: its [`Record`], which every start reads, and its [`Progress`],
//! which only its own capture needs. It is written under the session's lock.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::process::{Liveness, Process};
use super::written_files::WrittenFiles;
use super::{Lines, line_of, overwrite};
use crate::base::client::Client;
use crate::base::error::{if_present, if_readable};
use crate::base::files::{self, MAX_DOCUMENT_BYTES};
use crate::facts::Cursor;
use crate::store::{Lock, Project};
use crate::{Env, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub token: String,
    /// Unknown for the checkpoints of another tool.
    pub session_id: Option<String>,
    pub client: Client,
    pub project_id: String,
    pub project_root: PathBuf,
    pub transcript: Option<PathBuf>,
    pub owners: Vec<Process>,
    /// How its last owner left it, if it has none now.
    pub left: Option<Left>,
    pub attended: bool,
    pub listed_at: DateTime<Utc>,
    /// It was listed when it began, so it has no log from before and is no fork.
    pub listed_at_birth: bool,
    /// The commit that was checked out when it was listed.
    pub first_head: Option<String>,
    /// Its log, once it has one.
    pub log: Option<PathBuf>,
    /// The last SessionStart, to tell a second registration of the hook from a second start.
    pub greeted: Option<Greeted>,
    /// The client process that owned it last.
    pub last_owner: Option<Process>,
    /// No note is asked for until then.
    pub quiet_until: Option<DateTime<Utc>>,
    /// The checkpoint last written, which must still be there unless it was folded.
    pub checkpoint: Option<LastCheckpoint>,
    /// When a checkpoint was last written.
    pub captured_at: Option<DateTime<Utc>>,
    /// The token of the session that `wrapup continue` gave it at its start.
    pub continued_from: Option<String>,
    /// The Markdown of the notes in its checkpoints, by file name, in case git removes one.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub spare_notes: BTreeMap<String, String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Left {
    /// SessionEnd began, but has not finished.
    Ended,
    /// The client went on to another session without ending this one.
    MovedOn,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Greeted {
    pub at: DateTime<Utc>,
    pub by_plugin: bool,
}

/// How far a transcript has been captured.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    pub cursor: Cursor,
    pub known: StoredTurns,
    /// A hash of what the latest turn added, so that adding the same again costs nothing.
    pub last_added: Option<String>,
    /// The title last written.
    pub title: Option<String>,
    /// Turns were passed over because the session is unattended and had changed nothing.
    pub withheld: bool,
}

/// What the store already had of a transcript when its cursor was made.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct StoredTurns {
    /// Rows before this offset are in a log, and are only replayed.
    pub until: u64,
    /// The revision that the session had there.
    pub until_rev: u64,
    /// The files that hold its turns, those written since included.
    pub files: WrittenFiles,
    /// The revision and hash of each turn, by id.
    pub turns: BTreeMap<String, (u64, String)>,
    /// The token of the session that this one was forked from.
    pub parent: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LastCheckpoint {
    pub file_name: String,
    pub opened_at: DateTime<Utc>,
    pub closed: bool,
}

fn dir(env: &Env) -> PathBuf {
    super::dir(env).join("sessions")
}

/// Another tool's checkpoints may have an empty token, which must not name the folder.
fn path(env: &Env, token: &str) -> PathBuf {
    dir(env).join(if token.is_empty() { "-" } else { token })
}

impl Record {
    pub fn read(env: &Env, token: &str) -> Option<Self> {
        Lines::of(&path(env, token)).next()
    }

    /// A record that is missing or torn reads as none, but a failing disk is an error.
    pub fn read_with_progress(env: &Env, token: &str) -> Result<Option<(Self, Option<Progress>)>> {
        let bytes = if_readable(files::read(&path(env, token), MAX_DOCUMENT_BYTES))?;
        let mut lines = Lines(bytes.as_deref());
        Ok(lines.next().map(|record| (record, lines.next::<Option<Progress>>().flatten())))
    }

    /// Fails for a record that is there, and that the other readers would take for absent.
    pub(crate) fn check_readable(env: &Env, token: &str) -> Result<()> {
        if_present(files::read(&path(env, token), MAX_DOCUMENT_BYTES)).map(drop)
    }

    pub(crate) fn tokens(env: &Env) -> Result<Vec<String>> {
        let mut tokens = files::names_in(&dir(env))?;
        tokens.retain(|name| name.bytes().all(|byte| byte.is_ascii_alphanumeric()));
        Ok(tokens)
    }

    /// Every listed session, of every project.
    pub fn all(env: &Env) -> Result<Vec<Self>> {
        Ok(Self::tokens(env)?.iter().filter_map(|token| Self::read(env, token)).collect())
    }

    pub fn save(&self, env: &Env, _lock: &Lock, progress: Option<&Progress>) -> Result<()> {
        overwrite(&path(env, &self.token), &[line_of(self)?, line_of(&progress)?].concat())
    }

    pub fn unlist(env: &Env, _lock: &Lock, token: &str) -> Result<()> {
        files::discard(&path(env, token))
    }

    pub(crate) fn project(&self, env: &Env) -> Result<Project> {
        Project::open(env, &self.project_id, &self.project_root)
    }

    /// Like [`Self::project`], and follows a project that was moved under the session to `folder`.
    pub(crate) fn project_seen_from(&mut self, env: &Env, folder: &Path) -> Result<Project> {
        if !self.project_root.exists() && folder.is_dir() {
            let found = Project::find(env, folder)?;
            if found.id == self.project_id {
                self.project_root = found.root.to_string_lossy().as_ref().into();
                return Ok(found);
            }
        }
        self.project(env)
    }

    /// A session is alive while any owner is, and dead only when all are known to be.
    pub fn liveness(&self) -> Liveness {
        let unowned = if self.left.is_some() { Liveness::Dead } else { Liveness::Unknown };
        self.owners.iter().map(Process::liveness).max().unwrap_or(unowned)
    }
}
