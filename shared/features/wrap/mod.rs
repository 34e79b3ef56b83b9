//! A deliberate close: the session's log gets its summary, and the leftovers around it are cleared.
//!
//! The log comes first. Whatever follows it (orphans, routing, the reminder) can only add warnings.

pub mod recap;
pub mod routing;
pub mod summary;

use std::path::PathBuf;

use serde::Serialize;

use crate::base::hash;
use crate::features::threads::closing;
use crate::features::threads::finalize;
use crate::log::session_log::Status;
use crate::log::{Document, Kind, body};
use crate::session::Workspace;
use crate::session::fold::Folded;
use crate::session::orphans;
use crate::session::start::briefing::{Previous, Situation};
use crate::session::{ReadLimit, Session, TurnEnd};
use crate::store::state::notices::Notices;
use crate::store::state::recent::Recent;
use crate::store::{LockWait, Stored, names};
use crate::{Env, Error, Result};

#[derive(Debug, Default)]
pub struct Request<'a> {
    /// As `--session` gave it.
    pub session: Option<&'a str>,
    /// The summary, not yet redacted.
    pub body: Option<&'a str>,
    /// Wrap up the previous unwrapped session instead.
    pub last: bool,
    /// Fold the active thread into the log, and end it.
    pub close_thread: bool,
}

#[derive(Debug, Serialize)]
pub struct Report {
    pub token: String,
    /// None when the session has nothing to save.
    pub log: Option<PathBuf>,
    pub title: Option<String>,
    pub turns: usize,
    /// The checkpoints that went into the log.
    pub checkpoints: Vec<PathBuf>,
    pub has_summary: bool,
    /// What the summary does not say.
    pub missing: Vec<summary::Part>,
    /// What is open although the summary says that nothing is.
    pub still_open: Vec<String>,
    /// What became of the active thread.
    pub thread: Option<closing::Report>,
    /// The other sessions: `recovered`, `skipped`, and all the warnings.
    #[serde(flatten)]
    pub orphans: orphans::Report,
    pub routing: Option<routing::Report>,
    pub recap: Option<recap::Reminder>,
}

pub fn save(
    env: &Env,
    request: &Request<'_>,
    progress: &mut dyn FnMut(usize, usize),
) -> Result<Report> {
    let mut session = if request.last {
        previous_unwrapped(env, request)?
    } else {
        Session::named(env, request.session)?
    };
    let mut warnings = session.space.config.problems.clone();
    let summary = summary_of(&session.space, request);
    let (folded, thread) =
        fold_with_summary(&mut session, request, summary.clone(), &mut warnings)?;
    let (token, space) = (session.token().to_owned(), session.space.clone());
    drop(session);

    let log = folded.published.or_else(|| Some(Stored::read(folded.log.as_ref()?).ok()?.document));
    if log.is_some() {
        warnings.extend(wake_the_nudge(env).err().map(|error| error.to_string()));
    }
    let asking = if request.last { own_token(env, request.session) } else { Some(token.clone()) };
    let mut orphans = recover_others(&space, asking.as_deref(), progress);
    orphans.take_over(env, folded.left);
    warnings.extend(folded.warnings);
    warnings.extend(space.proposed_store().map(|folder| {
        format!(
            "this project proposes {} for its logs; `wrapup init` moves them there",
            folder.display()
        )
    }));
    let routing = log.as_ref().and_then(|log| routing::route(&space, log));
    let recap = recap::reminder(&space).unwrap_or_else(|error| {
        warnings.push(error.to_string());
        None
    });
    orphans.warnings.splice(..0, warnings);
    Ok(Report {
        token,
        log: folded.log,
        title: log.as_ref().and_then(Document::title),
        turns: log.iter().flat_map(Document::turns).count(),
        checkpoints: folded.consumed,
        has_summary: log
            .iter()
            .flat_map(Document::all_items)
            .any(|item| item.kind() == Some(Kind::Wrap)),
        missing: log
            .as_ref()
            .map_or_else(Vec::new, |log| summary::missing(summary.iter().chain([log]))),
        still_open: (summary.as_ref().zip(log.as_ref()))
            .map_or_else(Vec::new, |(summary, log)| summary::still_open(summary, log)),
        thread,
        orphans,
        routing,
        recap,
    })
}

/// The one part of a wrap-up that may fail it.
fn fold_with_summary(
    session: &mut Session<'_>,
    request: &Request<'_>,
    summary: Option<Document>,
    warnings: &mut Vec<String>,
) -> Result<(Folded, Option<closing::Report>)> {
    if !request.last {
        // A transcript that cannot be read must not cost the summary.
        let caught_up = session.catch_up(ReadLimit::All, TurnEnd::Saving);
        warnings.extend(
            caught_up.err().map(|error| format!("the latest turns are not in the log: {error}")),
        );
        warnings.extend(session.record_repository().err().map(|error| error.to_string()));
    }
    if let Some(summary) = summary.filter(Document::has_content) {
        session.add(summary, false)?;
    }
    session.reset_checkpoint();
    session.save()?;
    let (folded, thread) = if request.close_thread {
        closing::with_thread(session)?
    } else {
        // An earlier session left its snapshot when it closed, and later ones may have followed.
        closing::keeping_thread(session, !request.last)?
    };
    if folded.was_overtaken() {
        return Err(Error::failed(
            "the session's files changed while they were folded; the summary is kept in a checkpoint",
            "run `wrapup save` again",
        ));
    }
    warnings.extend(session.save().err().map(|error| error.to_string()));
    Ok((folded, thread))
}

/// Marks a session as paused or handed off, which counts as wrapping it up. Gives what failed: that
/// must not cost the snapshot or the handoff.
pub(crate) fn put_aside(session: &mut Session<'_>) -> Vec<String> {
    let mark = |session: &Session<'_>| {
        let Some(last) = session.checkpoints()?.pop() else { return Ok(()) };
        let mut last = Stored::read_own(&last.path)?;
        last.document.front.set_put_aside();
        last.save()
    };
    let caught_up = session.catch_up(ReadLimit::All, TurnEnd::Unknown).map(drop);
    let results = [caught_up, mark(session), session.save()];
    results.into_iter().filter_map(|result| Some(result.err()?.to_string())).collect()
}

fn recover_others(
    space: &Workspace<'_>,
    own_token: Option<&str>,
    progress: &mut dyn FnMut(usize, usize),
) -> orphans::Report {
    let options = orphans::Options { own_token, ..Default::default() };
    orphans::recover(space, options, finalize::before_fold, progress).unwrap_or_else(|error| {
        orphans::Report { warnings: vec![error.to_string()], ..Default::default() }
    })
}

fn wake_the_nudge(env: &Env) -> Result<()> {
    let mut notices = Notices::read(env);
    if std::mem::take(&mut notices.nudges) == 0 { Ok(()) } else { notices.save(env) }
}

fn own_token(env: &Env, given: Option<&str>) -> Option<String> {
    given
        .or_else(|| Session::current_id(env))
        .map(|name| if names::is_token(name) { name.to_owned() } else { hash::token(name) })
}

/// The log that `/wrapup last` is about: that of the latest other session that is not wrapped.
pub fn last_unwrapped(space: &Workspace<'_>, asking: Option<&str>) -> Result<Previous> {
    let token = own_token(space.env, asking).unwrap_or_default();
    let situation =
        Situation { token: &token, folder: &space.env.cwd, after_clear: false, cleared_by: None };
    let previous = Previous::find(space, &situation, |entry| {
        entry.status != Status::Wrapped && !entry.token.is_empty()
    })?;
    previous.ok_or_else(|| {
        Error::failed("every recent session here is wrapped up already", "`wrapup list` shows them")
    })
}

fn previous_unwrapped<'a>(env: &'a Env, request: &Request<'_>) -> Result<Session<'a>> {
    let space = Workspace::here(env)?;
    // A repeated command must not go on to give its summary to the session before.
    let summary = summary_of(&space, request).filter(Document::has_content);
    let has_it =
        |path| Stored::read(path).is_ok_and(|log| log.document.first_missing(&summary).is_none());
    let recent = Recent::current(env, &space.project, &space.store)?.entries;
    let mut wrapped =
        recent.iter().filter(|entry| summary.is_some() && entry.status == Status::Wrapped);
    let token = match wrapped.next().filter(|entry| has_it(&entry.path)) {
        Some(entry) => entry.token.clone(),
        None => last_unwrapped(&space, request.session)?.entry.token,
    };
    Session::of_token(&space, &token, LockWait::Command)
}

fn summary_of(space: &Workspace<'_>, request: &Request<'_>) -> Option<Document> {
    let rules = space.rules();
    Some(body::parse(&rules.redactor.redact(request.body?), Kind::Wrap, space.env.now))
}
