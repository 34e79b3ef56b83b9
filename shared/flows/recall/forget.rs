//! Removes one session, at the user's order.
//!
//! Invariant: the marker is on disk before anything goes, so nothing brings the session back, and
//! after a kill the same command finishes the job.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::{Origin, stored_files};
use crate::base::files::{self, MAX_DOCUMENT_BYTES};
use crate::base::hash;
use crate::document::{FORMAT, Frontmatter};
use crate::flows::{Workspace, catalog, handoff};
use crate::store::names::{self, CheckpointName};
use crate::store::state::recent::Recent;
use crate::store::state::sessions::Record;
use crate::store::{Lock, Patience, Project};
use crate::{Env, Error, Result};

pub const OUT_OF_REACH: [&str; 5] = [
    "the client's own transcript",
    "what the model wrote into its memories, and lessons in Learnings.md",
    "tasks that were added to project notes, and what other sessions' logs took from this one",
    "git history, of a committed log or of a synced store",
    "backups, digests, and reports that were written with --out",
];

pub struct Forgetting<'a> {
    space: Workspace<'a>,
    pub session: Origin,
    /// None for a log whose token does not name one session alone. Then only that log goes.
    token: Option<String>,
}

#[derive(Debug, Default, Serialize)]
pub struct Forgotten {
    pub token: Option<String>,
    pub removed: Vec<PathBuf>,
    /// The labelled checkpoints that lose this session's entries.
    pub labelled: Vec<PathBuf>,
    pub out_of_reach: Vec<String>,
}

impl<'a> Forgetting<'a> {
    pub fn find(env: &'a Env, name: &str) -> Result<Self> {
        let token = if names::is_token(name) { name.to_owned() } else { hash::token(name) };
        let space = match Record::read(env, &token) {
            Some(own) => {
                Workspace::of(env, Project::open(env, &own.project_id, &own.project_root)?)
            }
            None => Workspace::here(env)?,
        };
        let found = catalog::find(&space, name);
        let mut forgetting = Self { space, session: Origin::default(), token: Some(token.clone()) };
        let session = match found {
            Ok(session) => session,
            // Only a snapshot or a labelled entry is left of it, or a first try was cut short.
            Err(_) if forgetting.space.store.is_forgotten(&token) => return Ok(forgetting),
            Err(error) => {
                let plan = forgetting.plan()?;
                let is_unknown = plan.removed.is_empty() && plan.labelled.is_empty();
                return if is_unknown { Err(error) } else { Ok(forgetting) };
            }
        };
        let store = &forgetting.space.store;
        let is_stored = |path: &PathBuf| {
            let folder = files::landing_place(files::parent_of(path));
            path.starts_with(&store.root) && !path.iter().any(|part| part == "..")
                || folder.starts_with(files::landing_place(&store.root))
        };
        let is_session = |path: &PathBuf| {
            session.token.is_some() || store.logs().is_ok_and(|logs| logs.contains(path))
        };
        if let Some(path) = session.path.as_ref().filter(|p| !is_stored(p) || !is_session(p)) {
            let hint = "run this in the log's project, or name that with -C";
            return Err(Error::bad_file(path, "it is not a log in this project's store", hint));
        }
        // Old tokens were process ids, which several sessions may share.
        let is_own = |token: &String| {
            names::is_token(token)
                || (token.starts_with(name) && token.bytes().all(|b| b.is_ascii_alphanumeric()))
        };
        forgetting.token = session.token.clone().filter(is_own);
        forgetting.session = Origin::of(&session);
        Ok(forgetting)
    }

    /// What [`Self::carry_out`] would remove.
    pub fn plan(&self) -> Result<Forgotten> {
        let mut plan = Forgotten { token: self.token.clone(), ..Forgotten::default() };
        match &self.token {
            Some(token) => {
                plan.removed = self.files_of(token)?;
                plan.labelled = handoff::forget(&self.space, token, true)?;
            }
            None => plan.removed.extend(self.session.path.clone()),
        }
        plan.out_of_reach.extend(OUT_OF_REACH.map(str::to_owned));
        for link in plan.removed.iter().filter(|path| path.is_symlink()) {
            let target = files::landing_place(link);
            plan.out_of_reach.push(format!("{}, which a log linked to", target.display()));
        }
        Ok(plan)
    }

    pub fn carry_out(mut self) -> Result<Forgotten> {
        self.space.project.register()?;
        let Workspace { env, store, project, .. } = &self.space;
        if let Some(token) = &self.token {
            files::write(&store.forgotten_marker(token), format!("format: {FORMAT}\n").as_bytes())?;
        }
        let locked = self.token.as_ref().or(self.session.token.as_ref());
        let lock = Lock::session(env, locked.map_or("", String::as_str), Patience::Command)?;
        let forgotten = self.plan()?;
        if let Some(token) = &self.token {
            Record::unlist(env, &lock, token)?;
            handoff::forget(&self.space, token, false)?;
        }
        forgotten.removed.iter().try_for_each(|path| files::discard(path))?;
        Recent::forget(env, project)?;
        super::report::discard_all(env)?;
        Ok(forgotten)
    }

    /// Its logs, checkpoints and snapshots, with their copies and temporaries, and its drafts.
    fn files_of(&self, token: &str) -> Result<Vec<PathBuf>> {
        let (env, store) = (self.space.env, &self.space.store);
        let mut own = stored_files(store)?;
        own.retain(|path| !path.starts_with(store.labelled_dir()) && belongs(path, token));
        let slug = store.active_thread().unwrap_or_default();
        let mut thread = files::all_under(&store.pause_dir())?;
        thread.retain(|path| {
            names::split(&files::name_of(path), "pause").is_some_and(|(_, of, _)| of == slug)
        });
        if !thread.is_empty() && thread.iter().all(|snapshot| own.contains(snapshot)) {
            own.insert(0, store.thread_pointer());
        }
        // A draft is `SKILL-SESSION_ID.md`.
        let is_own_draft = |path: &PathBuf| {
            let stem = path.file_stem().unwrap_or_default().to_string_lossy();
            stem.match_indices('-').any(|(at, _)| hash::token(&stem[at + 1..]) == token)
        };
        own.extend(files::all_under(&env.drafts_dir())?.into_iter().filter(is_own_draft));
        Ok(own)
    }
}

fn belongs(path: &Path, token: &str) -> bool {
    let name = files::name_of(path);
    let by_name = CheckpointName::parse(&name).is_some_and(|name| name.token == token)
        || (names::is_token(token) && name.contains(token));
    let by_content = || {
        let bytes = files::read(path, MAX_DOCUMENT_BYTES).ok()?;
        // A log that no longer decodes is still this session's.
        let text = files::decode(path, &bytes)
            .map_or_else(|_| String::from_utf8_lossy(&bytes).into_owned(), |(text, _)| text);
        Frontmatter::split(&text).0.get("session_token")
    };
    by_name || by_content().is_some_and(|own| own == token)
}
