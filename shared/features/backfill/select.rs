//! Finds sessions among the clients' transcripts, and tells which of them are running.

use std::collections::HashSet;
use std::path::PathBuf;

use chrono::TimeDelta;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::project_cache::beginning;
use super::{PastSession, ProjectCache, State};
use crate::base::client::Client;
use crate::base::files::{self, MAX_CONFIG_BYTES};
use crate::base::hash;
use crate::facts::model::Time;
use crate::session::Session;
use crate::store::state::process::{Liveness, Process};
use crate::store::state::sessions::Record;
use crate::transcript::{self, Found};
use crate::{Env, Error, Result};

const SEE_THE_LIST: &str = "`wrapup recover --list` shows this project's sessions";

#[derive(Debug, Serialize)]
pub struct Listed {
    pub session_id: String,
    pub transcript: PathBuf,
    pub modified: Time,
    pub state: State,
    pub turns: usize,
    pub title: Option<String>,
}

/// What the user is told of a file or folder that may hide transcripts.
pub(super) fn unseen(cause: &Error) -> String {
    format!("sessions may have been missed: {cause}")
}

/// `missed` gets the cause for each file or folder that may hide some.
fn newest_first(env: &Env, missed: &mut Vec<Error>) -> Vec<Found> {
    let mut all = transcript::all(env, missed);
    all.sort_by(|a, b| (b.modified, &b.path).cmp(&(a.modified, &a.path)));
    let mut seen = HashSet::new();
    all.retain(|found| seen.insert(found.session_id.clone()));
    all
}

/// The session, of any project, that has this id or is the only one whose id begins so.
pub fn by_id(env: &Env, id: &str) -> Result<Found> {
    let id = id.trim().to_lowercase();
    let mut missed = Vec::new();
    let mut matches = newest_first(env, &mut missed);
    matches.retain(|found| {
        found.session_id.to_lowercase().starts_with(&id) || hash::token(&found.session_id) == id
    });
    if let Some(exact) = matches.iter().position(|found| found.session_id.eq_ignore_ascii_case(&id))
    {
        return Ok(matches.swap_remove(exact));
    }
    let mut ids: Vec<_> = matches.iter().take(5).map(|found| found.session_id.as_str()).collect();
    ids.sort_unstable();
    match matches.as_slice() {
        [] => {
            let cause = missed.first().map_or("the client may have deleted it".to_owned(), unseen);
            Err(Error::failed(format!("no transcript has the id {id}; {cause}"), SEE_THE_LIST))
        }
        [only] if !id.is_empty() => Ok(only.clone()),
        _ => Err(Error::usage(
            format!("{} ids begin with \"{id}\", such as {}", matches.len(), ids.join(", ")),
            "give more of the id",
        )),
    }
}

fn is_here(projects: &ProjectCache, found: &Found) -> bool {
    projects.same_project(&beginning(&found.path).0, &projects.env.cwd)
}

fn turns_of(past: &PastSession) -> usize {
    past.full.turns.iter().filter(|turn| !turn.housekeeping).count()
}

/// This project's latest session with a turn in it, other than the one that asks.
pub fn latest<'a>(projects: &ProjectCache<'a>) -> Result<PastSession<'a>> {
    let env = projects.env;
    let askers = [Session::current_id(env), env.session_of(Client::Codex)];
    let mut missed = Vec::new();
    let mut others = newest_first(env, &mut missed);
    others.retain(|found| !askers.contains(&Some(&found.session_id)));
    // Gemini names no session to its commands, but has just written to the one that asks.
    let is_geminis = |found: &Found| found.client == Client::Gemini && is_here(projects, found);
    if env.tool_call_of(&[Client::Gemini]).is_some()
        && let Some(asker) = others.iter().position(is_geminis)
    {
        others.remove(asker);
    }
    for found in others.iter().filter(|found| is_here(projects, found)) {
        let mut past = PastSession::of(projects, found)?;
        if turns_of(&past) > 0 {
            past.unseen = missed.iter().map(unseen).collect();
            return Ok(past);
        }
    }
    let cause = missed.first().map(|cause| format!("; {}", unseen(cause))).unwrap_or_default();
    Err(Error::failed(
        format!("no earlier transcript of this project was found{cause}"),
        "name one with --uuid ID or --path FILE",
    ))
}

/// This project's sessions, newest first, and why any could not be read.
pub fn list(projects: &ProjectCache) -> (Vec<Listed>, Vec<Error>) {
    let running = running(projects.env);
    let describe = |found: Found| {
        let past = PastSession::of(projects, &found)?;
        let is_running = running.contains(&hash::token(&found.session_id))
            || may_run_unseen(projects.env, &found);
        let state = if is_running { State::Running } else { past.state };
        let title = past.full.state.title.clone().filter(|_| past.state != State::Forgotten);
        Ok(Listed {
            turns: turns_of(&past),
            session_id: found.session_id,
            transcript: found.path,
            modified: found.modified,
            state,
            title,
        })
    };
    let mut missed = Vec::new();
    let all = newest_first(projects.env, &mut missed);
    let here = all.into_par_iter().filter(|found| is_here(projects, found));
    let (mut listed, mut errors): (Vec<Listed>, Vec<Error>) =
        here.partition_map(|found| match describe(found) {
            Ok(listed) => rayon::iter::Either::Left(listed),
            Err(error) => rayon::iter::Either::Right(error),
        });
    listed.retain(|session| session.turns > 0);
    let with_hint = |cause: &Error| Error::failed(unseen(cause), cause.hint().unwrap_or_default());
    errors.extend(missed.iter().map(with_hint));
    (listed, errors)
}

/// A sandbox hides the clients' processes, the one that asks among them.
fn may_run_unseen(env: &Env, found: &Found) -> bool {
    let is_hidden = |owner: &Process| owner.liveness() == Liveness::Unknown;
    env.now.to_utc() - found.modified < TimeDelta::hours(1)
        && Record::read(env, &hash::token(&found.session_id))
            .is_some_and(|record| record.owners.iter().any(is_hidden))
}

/// Claude Code's own note of a running client, which outlives a `kill -9`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ClientNote {
    pid: u32,
    session_id: String,
    proc_start: Option<String>,
}

/// The tokens of the sessions whose client runs, with wrapup's hooks or without.
pub(super) fn running(env: &Env) -> HashSet<String> {
    let dir = env.claude_dir().join("sessions");
    let read = |name: String| {
        serde_json::from_str::<ClientNote>(
            &files::read_text(&dir.join(name), MAX_CONFIG_BYTES).ok()?,
        )
        .ok()
    };
    let runs = |note: &ClientNote| {
        // Only on Linux is that start time known to be in the same terms as ours.
        let noted = note
            .proc_start
            .as_ref()
            .and_then(|start| start.parse().ok())
            .filter(|_| cfg!(target_os = "linux"));
        let is_that_one =
            |process: &Process| noted.is_none_or(|start: u64| start == process.start());
        Process::with_pid(note.pid)
            .is_none_or(|process| process.liveness() == Liveness::Alive && is_that_one(&process))
    };
    let names = files::names_in(&dir)
        .unwrap_or_default()
        .into_iter()
        .filter(|name| name.ends_with(".json"));
    let noted = names.filter_map(read).filter(runs).map(|note| hash::token(&note.session_id));
    let owned = Record::all(env)
        .into_iter()
        .flatten()
        .filter(|record| record.liveness() == Liveness::Alive);
    noted.chain(owned.map(|record| record.token)).collect()
}
