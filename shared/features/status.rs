//! How capture stands: for a project, and in brief for a client's status line.

use std::path::PathBuf;

use chrono::{DateTime, Local};
use serde::Serialize;

use crate::base::text::count;
use crate::base::{files, hash};
use crate::session::Workspace;
use crate::session::catalog::{self, Listed};
use crate::session::orphans::{self, Group, Verdict, Waiting};
use crate::session::{Identity, Session};
use crate::store::Project;
use crate::store::state::errors;
use crate::store::state::sessions::Record;
use crate::{Env, Result};

#[derive(Debug, Serialize)]
pub struct Status {
    pub project: PathBuf,
    pub store: PathBuf,
    pub logs: usize,
    pub latest: Option<Listed>,
    pub running: usize,
    pub orphans: usize,
    pub checkpoints: usize,
    pub last_checkpoint: Option<DateTime<Local>>,
    /// The active pause thread.
    pub thread: Option<String>,
    pub warnings: Vec<String>,
}

pub fn of(space: &Workspace<'_>) -> Result<Status> {
    let groups = orphans::survey(space, &Record::all(space.env)?)?;
    let files = || groups.iter().flat_map(|group| &group.files);
    let waiting = Waiting::among(&groups);
    let is_running = |group: &&Group| {
        group.verdict == Verdict::Alive || !(group.awaits_recovery() || group.files.is_empty())
    };
    Ok(Status {
        project: space.project.root.clone(),
        store: space.store.root.clone(),
        logs: space.store.logs()?.len(),
        latest: catalog::list(space, 1, |_| true)?.sessions.pop(),
        running: groups.iter().filter(is_running).count(),
        orphans: waiting.recoverable,
        checkpoints: files().count(),
        last_checkpoint: files().filter_map(|file| files::modified(&file.path)).max(),
        thread: space.store.active_thread()?,
        warnings: warnings(space, &waiting),
    })
}

fn warnings(space: &Workspace<'_>, waiting: &Waiting) -> Vec<String> {
    let mut warnings = space.config.problems.clone();
    if space.env.hooks_disabled() {
        warnings.push("WRAPUP_DISABLE is set, so nothing is captured".to_owned());
    }
    if space.excludes(&space.env.cwd) {
        warnings.push("your config excludes this folder, so nothing is captured".to_owned());
    }
    if waiting.recoverable > 0 {
        let orphans = count(waiting.recoverable, "orphaned session");
        warnings.push(format!("{orphans} → wrapup recover --orphans"));
    }
    warnings.extend(waiting.stuck.iter().map(|file| format!("{} → {}", file.message, file.remedy)));
    if let Some(failure) = errors::unreported(space.env) {
        warnings.push(format!("a hook failed ({}) → wrapup doctor", failure.message));
    }
    if let Some(folder) = space.proposed_store() {
        let folder = folder.display();
        warnings.push(format!("this project proposes {folder} for its logs → wrapup init"));
    }
    warnings
}

#[derive(Debug, Serialize)]
pub struct Segment {
    pub last_checkpoint: Option<DateTime<Local>>,
    pub thread: Option<String>,
    /// A hook has failed since the last checkpoint.
    pub failing: bool,
    /// The hooks are disabled, or the folder is excluded.
    pub off: bool,
}

/// This takes no lock and reads no log, since a status line runs after every reply.
pub fn segment(env: &Env, identity: Option<Identity>) -> Segment {
    let id = identity
        .as_ref()
        .map(|identity| identity.session_id.as_str())
        .or_else(|| Session::current_id(env));
    let record = id.and_then(|id| Record::read(env, &hash::token(id)));
    let folder = identity.as_ref().map_or(&env.cwd, |identity| &identity.folder);
    let project =
        record.as_ref().map_or_else(|| Project::find(env, folder), |record| record.project(env));
    let space = project.and_then(|project| Workspace::of(env, project)).ok();
    let newest_here = || {
        let checkpoints = space.as_ref()?.store.checkpoints().ok()?;
        checkpoints.iter().filter_map(|file| files::modified(&file.path)).max()
    };
    let last_checkpoint = record
        .map_or_else(newest_here, |record| record.captured_at.map(|at| at.with_timezone(&Local)));
    let failed_at = errors::unreported(env).map(|failure| failure.at.timestamp());
    Segment {
        last_checkpoint,
        thread: space.as_ref().and_then(|space| space.store.active_thread().ok()?),
        failing: space.is_none()
            || (failed_at.is_some() && failed_at >= last_checkpoint.map(|at| at.timestamp())),
        off: env.hooks_disabled() || space.is_some_and(|space| space.excludes(folder)),
    }
}
