//! Changes to a published log: a model's draft goes in, and a person's verification clears it.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::prose::{self, Author};
use super::{PastSession, Rebuilt};
use crate::base::files;
use crate::config::Config;
use crate::features::backfill::services::model::Prose;
use crate::log::Document;
use crate::log::FileKind;
use crate::session::Workspace;
use crate::session::catalog;
use crate::store::{Lock, LockWait, Stored};
use crate::{Env, Error, Result};

#[derive(Debug, Serialize)]
pub struct Verified {
    pub log: PathBuf,
    /// False when it had no banner and no draft.
    pub changed: bool,
}

#[derive(Debug, Serialize)]
pub struct Drafted {
    pub log: PathBuf,
    pub draft: Prose,
}

/// Lets `change` edit a log under its session's lock, and saves it if it says so.
fn edit(env: &Env, path: &Path, change: impl FnOnce(&mut Document) -> bool) -> Result<bool> {
    let token = read_log(path)?.document.front.token().unwrap_or_default();
    let _lock = Lock::session(env, &token, LockWait::Command)?;
    let mut log = Stored::read_own(path)?;
    let changed = change(&mut log.document);
    if changed {
        log.save()?;
    }
    Ok(changed)
}

/// A checkpoint or a snapshot is refused: it is known by its hash, which an edit would change.
fn read_log(path: &Path) -> Result<Stored> {
    let log = Stored::read_own(path)?;
    let is_log = match log.document.front.file_kind() {
        Some(kind) => kind == FileKind::Log,
        None => log.document.is_unverified() || files::name_of(path).contains("-session-"),
    };
    if is_log {
        return Ok(log);
    }
    Err(Error::bad_file(path, "it is not a session log", "`wrapup list` shows the logs"))
}

/// The log that a path, a name, a token or an id stands for.
fn locate(env: &Env, name: &str) -> Result<PathBuf> {
    let session = catalog::find(&Workspace::here(env)?, name)?;
    session
        .path
        .ok_or_else(|| Error::failed("that session has no log yet", "end it, or run /wrapup in it"))
}

pub fn verify(env: &Env, name: &str) -> Result<Verified> {
    let log = &locate(env, name)?;
    let changed = edit(env, log, |log| {
        let had_banner = log.is_unverified();
        log.set_unverified(false);
        prose::mark_verified(log) || had_banner
    })?;
    Ok(Verified { log: log.to_owned(), changed })
}

/// Adds a draft to any log. If the model fails, the log is left as it was.
pub fn draft(env: &Env, name: &str) -> Result<Drafted> {
    let log = &locate(env, name)?;
    let author = Author::configured(env, &Config::load(env, None)?).ok_or_else(|| {
        let hint =
            format!("add `[model]` and `name = \"MODEL\"` to {}", env.display(&env.config_file));
        Error::usage("no model is set up", hint)
    })?;
    let draft = author.draft(&read_log(log)?.document).map_err(|failure| {
        Error::failed(
            format!("no draft from the model: {failure}"),
            "check that its server runs, and `[model]` in `wrapup config`",
        )
    })?;
    edit(env, log, |log| author.place(log, &Ok(draft.clone())))?;
    Ok(Drafted { log: log.to_owned(), draft })
}

/// Gives a rebuilt log its draft, or the line that says why it has none. Returns what went wrong.
pub(super) fn draft_rebuilt(env: &Env, author: &Author, log: &Path) -> Option<String> {
    let attempt = || -> Result<_> {
        // The model may take minutes, so no lock is held meanwhile.
        let drafted = author.draft(&Stored::read_own(log)?.document);
        edit(env, log, |log| author.place(log, &drafted))?;
        Ok(drafted.err().map(|failure| format!("no draft from the model: {failure}")))
    };
    attempt().unwrap_or_else(|error| Some(error.to_string()))
}

/// Writes one session's log: with reviewed prose and no banner, or else with the model's draft.
pub fn save(env: &Env, past: &PastSession, reviewed: Option<&str>) -> Result<Rebuilt> {
    if reviewed.is_some_and(|text| text.trim().is_empty()) {
        return Err(Error::usage(
            "the body is empty",
            "write the reviewed prose into it, or leave out --body",
        ));
    }
    let mut rebuilt = past.rebuild(reviewed)?.ok_or_else(|| {
        Error::bad_file(&past.path, "it has no turn of its own, so it gets no log", "")
    })?;
    if reviewed.is_some() {
        edit(env, &rebuilt.log, |log| {
            log.set_unverified(false);
            prose::remove_draft(log);
            true
        })?;
        rebuilt.unverified = false;
    } else if let Some(author) = past.author().filter(|_| rebuilt.unverified) {
        rebuilt.warnings.extend(draft_rebuilt(env, &author, &rebuilt.log));
    }
    Ok(rebuilt)
}
