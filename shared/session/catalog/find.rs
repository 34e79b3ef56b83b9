//! Finds one session by any of its names.

use std::path::{Path, PathBuf};

use super::{Listed, State};
use crate::base::{files, hash};
use crate::session::orphans::{self, Verdict};
use crate::session::{Session, Workspace, naming};
use crate::store::state::sessions::Record;
use crate::store::{LockWait, LogIndex, names};
use crate::{Error, Result};

/// The session that a log's path or name, a token, a token's start or a session id names.
/// A scope's folder is asked when the project's own store has nothing of it.
pub fn find(space: &Workspace<'_>, name: &str) -> Result<Listed> {
    let own = find_in_store(space, name);
    let has_checkpoints =
        |token: &String| space.store.checkpoints_of(token).is_ok_and(|files| !files.is_empty());
    let is_stored =
        |own: &Listed| own.path.is_some() || own.token.as_ref().is_some_and(has_checkpoints);
    if own.as_ref().is_ok_and(is_stored) {
        return own;
    }
    let scopes = space.with_scopes().into_iter().skip(1);
    let mut found = scopes.filter_map(|scope| find_in_store(&scope, name).ok());
    found.find(|session| session.path.is_some()).map_or(own, Ok)
}

fn find_in_store(space: &Workspace<'_>, name: &str) -> Result<Listed> {
    let given_path = space.env.resolve(Path::new(name));
    if given_path.is_file() {
        return Listed::of_log(space, &given_path);
    }
    let logs = space.store.logs()?;
    let is_named = |path: &&PathBuf| {
        files::name_of(path) == name || path.file_stem().is_some_and(|stem| stem == name)
    };
    if let Some(path) = logs.iter().find(is_named) {
        return Listed::of_log(space, path);
    }
    let index = LogIndex::of(&logs)?;
    let mut tokens = index.tokens();
    tokens.extend(space.store.checkpoints()?.into_iter().map(|file| file.name.token));
    tokens.extend(
        Record::all(space.env)?
            .into_iter()
            .filter(|record| record.project_id == space.project.id)
            .map(|record| record.token),
    );
    let exact =
        [name.to_owned(), hash::token(name)].into_iter().find(|token| tokens.contains(token));
    let mut started: Vec<&String> =
        tokens.iter().filter(|token| name.len() >= 4 && token.starts_with(name)).collect();
    started.sort();
    started.dedup();
    match (exact, started.as_slice()) {
        (Some(token), _) => of_token(space, &index, &token),
        (None, [token]) => of_token(space, &index, token),
        (None, [_, _, ..]) => Err(Error::usage(
            format!("{} sessions have a token that starts with {name}", started.len()),
            "give more of it",
        )),
        (None, []) => unlisted_session(space, name),
    }
}

fn of_token(space: &Workspace<'_>, index: &LogIndex, token: &str) -> Result<Listed> {
    space.admit(Some(token.to_owned()))?;
    let logs = index.logs_of(token);
    let open = orphans::survey(space, &Record::all(space.env)?)?
        .into_iter()
        .find(|group| group.token == token);
    if let (None, [log]) = (&open, logs.as_slice()) {
        return Listed::of_log(space, log);
    }
    let mut session = Session::of_token(space, token, LockWait::Reader)?;
    session.share_index(index);
    let document = session.preview()?;
    let state = match open {
        None => State::of_log(&document),
        Some(group) if group.verdict == Verdict::Orphan => State::Orphaned,
        Some(_) => State::Running,
    };
    Ok(Listed::new(space, logs.last().cloned(), document, state))
}

/// A session of which this project has nothing stored: one of another project, or one whose
/// hooks have not run yet.
fn unlisted_session(space: &Workspace<'_>, name: &str) -> Result<Listed> {
    let missing =
        || Error::failed(format!("no session here is named {name}"), "`wrapup list` shows them");
    if names::is_token(name) && Record::read(space.env, name).is_none() {
        return Err(missing());
    }
    let mut session = match naming::open(space.env, Some(name), LockWait::Reader) {
        Err(Error::Usage { .. }) => return Err(missing()),
        session => session?,
    };
    let document = Some(session.preview()?)
        .filter(|document| document.all_items().next().is_some())
        .ok_or_else(missing)?;
    Ok(Listed::new(&session.space, session.record.log.clone(), document, State::Running))
}
