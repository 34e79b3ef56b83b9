//! A deliberate snapshot. The session goes on, and its checkpoints stay as they are.
//!
//! Invariant: the pointer moves only after the snapshot is durable. After a kill in between,
//! the same command finds its snapshot and only moves the pointer.

use std::path::PathBuf;

use serde::Serialize;

use super::compose::Composer;
use super::thread::{History, Origin, is_automatic, section};
use super::{Slug, Thread};
use crate::features::wrap;
use crate::log::{Document, Heading, Kind, body, plain_text};
use crate::session::Session;
use crate::session::Workspace;
use crate::store::{LockWait, Stored};
use crate::{Env, Error, Result};

#[derive(Debug, Default)]
pub struct Request<'a> {
    /// As `--session` gave it.
    pub session: Option<&'a str>,
    pub slug: Option<&'a str>,
    /// Not yet redacted.
    pub body: Option<&'a str>,
}

#[derive(Debug, Serialize)]
pub struct Report {
    pub slug: Slug,
    pub snapshot: PathBuf,
    /// How many the thread has now.
    pub snapshots: usize,
    pub resume_with: Option<String>,
    /// The thread that was active before. Its snapshots stay.
    pub switched_from: Option<Slug>,
    pub warnings: Vec<String>,
}

pub fn pause(env: &Env, request: &Request<'_>) -> Result<Report> {
    let given = request.slug.map(Slug::given).transpose()?;
    let text = request.body.filter(|text| !text.trim().is_empty());
    // A body needs no session, so that a person can pause from a terminal.
    let is_outside = text.is_some() && request.session.or(Session::current_id(env)).is_none();
    let mut session = (!is_outside).then(|| Session::named(env, request.session)).transpose()?;
    let mut warnings = Vec::from_iter(session.iter_mut().flat_map(wrap::put_aside));
    let (mut space, facts) = match &session {
        Some(session) => (session.space.clone(), session.stored()?),
        None => (Workspace::here(env)?.unless_excluded()?, Document::default()),
    };
    let body =
        text.map(|text| body::parse(&space.rules().redactor.redact(text), Kind::Note, env.now));
    let origin = Origin {
        token: session.as_ref().map(Session::token),
        branch: (session.as_ref().and_then(|session| session.state()?.branch))
            .or_else(|| Workspace::checkout_of(&env.cwd)?.branch()),
        checkout: Workspace::checkout_of(&env.cwd).map(|it| it.root.to_string_lossy().into_owned()),
        automatic: false,
        time: env.now,
    };

    let lock = Thread::lock(&space, LockWait::Command)?;
    let slug = match given.or(Thread::active_slug(&space.store)?) {
        Some(slug) => slug,
        None => suggest(&space, &facts, origin.token)?,
    };
    let mut thread = Thread::named(&space.store, slug)?;
    if let Some(typed) = request.slug.filter(|_| thread.snapshots.is_empty()) {
        refuse_secret(&space, typed)?;
    }
    space.project.register()?;
    let mut history = thread.history(&space)?;
    let compose = |history: &History| {
        Composer { session: &facts, token: origin.token, history }.manual(body.clone())
    };
    let content = compose(&history);
    let resume_with = section(&content, Heading::ResumeWith).map(|text| plain_text(&text));
    let snapshot = match already_written(&mut history, origin.token, compose) {
        Some(same) => same.path,
        None => thread.append(&space, &lock, &origin, content)?,
    };
    let switched_from = thread.activate(&space, &lock)?;
    warnings.append(&mut history.warnings);
    let snapshots = thread.snapshots.len();
    Ok(Report { slug: thread.slug, snapshot, snapshots, resume_with, switched_from, warnings })
}

fn refuse_secret(space: &Workspace<'_>, slug: &str) -> Result<()> {
    if space.config.redact.enabled && space.rules().redactor.find(slug).is_some() {
        let what = "that slug holds a secret, and a thread's name cannot be redacted";
        return Err(Error::usage(what, "name the work in other words"));
    }
    Ok(())
}

/// The thread's last snapshot, if this very pause wrote it before.
fn already_written(
    history: &mut History,
    token: Option<&str>,
    compose: impl Fn(&History) -> Document,
) -> Option<Stored> {
    history.latest_of(token).filter(|own| history.ends_with(own) && !is_automatic(own))?;
    let last = history.snapshots.pop()?;
    (compose(history).readable() == last.document.readable()).then_some(last)
}

/// A name from the session's title, unless that would join the thread of other sessions.
fn suggest(space: &Workspace<'_>, facts: &Document, token: Option<&str>) -> Result<Slug> {
    let refusal = |what: String| Error::usage(what, "name one: wrapup pause SLUG");
    let slug = facts.title().and_then(|title| Slug::suggested_by(&title));
    let slug = slug.ok_or_else(|| refusal("no thread is active".to_owned()))?;
    let history = Thread::named(&space.store, slug.clone())?.history(space)?;
    if history.snapshots.is_empty() || history.latest_of(token).is_some() {
        Ok(slug)
    } else {
        Err(refusal(format!("no thread is active, and {slug} is the name of an earlier one")))
    }
}
