//! Removes one session, at the user's order.
//!
//! Invariant: the markers are on disk before anything goes, so nothing brings the session back, and
//! after a kill the same command finishes the job.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::{Origin, stored_files};
use crate::base::error::if_present;
use crate::base::files::{self, MAX_DOCUMENT_BYTES};
use crate::base::hash;
use crate::features::drafts;
use crate::features::handoff;
use crate::features::threads;
use crate::kept_out::{Marker, Markers};
use crate::log::{FORMAT, Frontmatter, Item};
use crate::session::{Session, Workspace, catalog};
use crate::store::names::{self, CheckpointName};
use crate::store::state::recent::Recent;
use crate::store::state::sessions::Record;
use crate::store::{Lock, LockWait, Store, Stored};
use crate::{Env, Error, Result, transcript};

const OUT_OF_REACH: [&str; 5] = [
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
        // Elsewhere no name means the running session, and an unset variable must not cost that.
        if name.trim().is_empty() {
            return Err(Error::usage("no session is named", "`wrapup list` shows them"));
        }
        let token = if names::is_token(name) { name.to_owned() } else { hash::token(name) };
        let holder = holder_of(env, &token)?;
        let is_held = holder.is_some();
        let by_transcript = || Some(Session::named(env, Some(name)).ok()?.space);
        let space = holder.or_else(by_transcript).map_or_else(|| Workspace::here(env), Ok)?;
        let found = catalog::find(&space, name);
        let mut forgetting = Self { space, session: Origin::default(), token: Some(token) };
        let session = match found {
            Ok(session) => session,
            Err(Error::Forgotten(token)) => return Ok(Self { token: Some(token), ..forgetting }),
            // Only a snapshot or a labelled entry is left of it, or a first try was cut short.
            Err(_) if is_held => return Ok(forgetting),
            Err(error) => return Err(error),
        };
        if let Some(path) = &session.path {
            let place = |path: &Path| {
                files::landing_place(files::parent_of(path)).join(files::name_of(path))
            };
            let (given, name) = (place(path), path.file_name());
            let is_it = |own: &PathBuf| own.file_name() == name && place(own) == given;
            let stored =
                forgetting.space.with_scopes().into_iter().map(|own| stored_files(&own.store));
            if !stored.collect::<Result<Vec<_>>>()?.iter().flatten().any(is_it) {
                let hint = "run this in the log's project, or name that with -C";
                return Err(Error::bad_file(path, "it is not a log in this project's store", hint));
            }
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
        let mut unread = Vec::new();
        match &self.token {
            Some(token) => {
                for space in self.space.with_scopes() {
                    plan.removed.extend(files_of(&space.store, token, &mut unread)?);
                }
                plan.removed.extend(drafts_of(self.space.env, token)?);
                let labelled = handoff::holders(&self.space, token, &mut unread)?;
                plan.labelled = labelled.into_iter().map(|document| document.path).collect();
            }
            None => plan.removed.extend(self.session.path.clone()),
        }
        for stored in plan.removed.iter().filter_map(|path| Stored::read(path).ok()) {
            if let Some(format) = stored.document.format().filter(|format| *format > FORMAT) {
                return Err(Error::newer_format(&stored.path, format));
            }
        }
        plan.out_of_reach.extend(OUT_OF_REACH.map(str::to_owned));
        let unread = unread.iter().map(|error| format!("what it could not read ({error})"));
        plan.out_of_reach.extend(unread);
        for link in plan.removed.iter().filter(|path| path.is_symlink()) {
            let target = files::landing_place(link);
            plan.out_of_reach.push(format!("{}, which a log linked to", target.display()));
        }
        Ok(plan)
    }

    pub fn carry_out(self) -> Result<Forgotten> {
        // What would stop it halfway stops it here, with nothing changed.
        let plan = self.plan()?;
        let Workspace { env, store, project, .. } = &self.space;
        if let Some(token) = &self.token {
            self.space.mark_forgotten(token, &crate::features::note::listing(&plan.removed))?;
            mark_on_this_machine(&self.space, token, &plan.removed)?;
        }
        let locked = self.token.as_ref().or(self.session.token.as_ref());
        let lock = Lock::session(env, locked.map_or("", String::as_str), LockWait::Command)?;
        let forgotten = self.plan()?;
        if let Some(token) = &self.token {
            Record::unlist(env, &lock, token)?;
            handoff::forget(&self.space, token, false)?;
            let (_labels, dir) = (handoff::lock(env)?, store.labelled_dir());
            files::clear_temporaries(&dir, &files::names_in(&dir)?, "");
        }
        forgotten.removed.iter().try_for_each(|path| files::discard(path))?;
        Recent::forget(env, project)?;
        super::report::discard_all(env)?;
        self.token.iter().try_for_each(|token| Markers::new(env).clear_pending(token))?;
        Ok(forgotten)
    }
}

/// Finishes what `/private` began, or a `forget` that was cut short.
pub(crate) fn finish_pending(env: &Env) -> Result<()> {
    let markers = Markers::new(env);
    for (token, folder) in markers.pending()? {
        let space = match folder.is_dir() {
            true => Some(Workspace::at(env, &folder)?),
            false => holder_of(env, &token)?,
        };
        let token_of_it = Some(token.clone());
        if let Some(space) = space {
            let forgetting = Forgetting { space, session: Origin::default(), token: token_of_it };
            let plan = forgetting.plan()?;
            // A project with nothing of it, such as an excluded one, gets no store for a marker.
            if !plan.removed.is_empty() || !plan.labelled.is_empty() {
                forgetting.carry_out()?;
            }
        }
        super::report::discard_all(env)?;
        markers.clear_pending(&token)?;
    }
    Ok(())
}

/// For a session that another machine forgot, whose transcript may be here.
pub(crate) fn mark_as_synced(space: &Workspace<'_>, token: &str) -> Result<()> {
    let logs = space.log_index()?.logs_of(token).into_iter();
    let checkpoints = space.store.checkpoints_of(token)?.into_iter().map(|file| file.path);
    mark_on_this_machine(space, token, &logs.chain(checkpoints).collect::<Vec<_>>())?;
    Markers::new(space.env).clear_pending(token)
}

/// Keeps a client's session out even if the store loses its marker, and its turns out of any fork.
fn mark_on_this_machine(space: &Workspace<'_>, token: &str, paths: &[PathBuf]) -> Result<()> {
    let (env, mut marker) = (space.env, Marker::default());
    let mut session = None;
    for Stored { document, .. } in paths.iter().filter_map(|path| Stored::read(path).ok()) {
        session = document.front.session_id().map(|id| (document.front.client(), id)).or(session);
        marker.root = document.front.root().or(marker.root);
        marker.turns.extend(document.turns().filter_map(Item::id).map(str::to_owned));
    }
    let record = Record::read(env, token);
    let listed =
        record.as_ref().and_then(|record| Some((record.client, record.session_id.clone()?)));
    // A day's notes have no session, and their token is the same in every project.
    let Some((client, id)) = listed.or(session) else { return Ok(()) };
    let hint = record.and_then(|record| record.transcript);
    marker.transcript = transcript::locate(env, client, &id, hint.as_deref());
    marker.session_id = Some(id);
    Markers::new(env).forget(token, marker, &space.project.root)
}

/// The project that has anything of a session, or its marker. This one is asked first.
fn holder_of<'a>(env: &'a Env, token: &str) -> Result<Option<Workspace<'a>>> {
    if let Some(record) = Record::read(env, token) {
        let project = record.project(env)?;
        return Workspace::of(env, project).map(Some);
    }
    for space in std::iter::once(Workspace::here(env)?).chain(super::workspaces(env, true)?) {
        if space.store.is_forgotten(token)
            || !files_of(&space.store, token, &mut Vec::new())?.is_empty()
            || !handoff::forget(&space, token, true)?.is_empty()
        {
            return Ok(Some(space));
        }
    }
    Ok(None)
}

/// A session's logs, checkpoints and snapshots, with their copies and temporaries. `unread` gets
/// the cause for each file that can never tell whose it is.
fn files_of(store: &Store, token: &str, unread: &mut Vec<Error>) -> Result<Vec<PathBuf>> {
    let mut own = Vec::new();
    let is_labelled = |path: &PathBuf| path.starts_with(store.labelled_dir());
    for path in stored_files(store)?.into_iter().filter(|path| !is_labelled(path)) {
        match belongs(&path, token) {
            Ok(belongs) => own.extend(belongs.then_some(path)),
            Err(error) if error.is_passing() => return Err(error),
            Err(error) => unread.push(error),
        }
    }
    // The name of a thread that has nothing else in it can be telling.
    let (mut thread, active) = (threads::snapshots(store)?, store.active_thread()?);
    thread.retain(|snapshot| Some(snapshot.slug.to_string()) == active);
    if !thread.is_empty() && thread.iter().all(|snapshot| own.contains(&snapshot.path)) {
        own.insert(0, store.thread_pointer());
    }
    Ok(own)
}

/// A draft is `SKILL-SESSION_ID.md`, or outside Claude Code `SKILL-TOKEN.md`.
fn drafts_of(env: &Env, token: &str) -> Result<Vec<PathBuf>> {
    let is_own = |path: &PathBuf| {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let mut ends = stem.match_indices('-').map(|(at, _)| &stem[at + 1..]);
        ends.any(|end| end == token || hash::token(end) == token)
    };
    Ok(drafts::all(env)?.into_iter().filter(is_own).collect())
}

fn belongs(path: &Path, token: &str) -> Result<bool> {
    let name = files::name_of(path);
    let by_name = CheckpointName::parse(&name).is_some_and(|name| name.token == token)
        || (names::is_token(token) && name.contains(token));
    if by_name {
        return Ok(true);
    }
    let bytes = if_present(files::read(path, MAX_DOCUMENT_BYTES))?.unwrap_or_default();
    // A log that no longer decodes is still this session's.
    let text = files::decode(path, &bytes)
        .map_or_else(|_| String::from_utf8_lossy(&bytes).into_owned(), |(text, _)| text);
    Ok(Frontmatter::split(&text).0.token().is_some_and(|own| own == token))
}
