//! Takes a thread up again: what is needed to go on. No snapshot is changed.

use std::path::PathBuf;

use chrono::NaiveDate;
use serde::Serialize;

use super::thread::{History, is_automatic, section, token_of};
use super::{Slug, Thread};
use crate::features::carried::next_step::Step;
use crate::features::handoff::latest::Handoff;
use crate::log::{Heading, plain_text};
use crate::session::Session;
use crate::session::Workspace;
use crate::store::{LockWait, Stored};
use crate::{Env, Error, Result};

#[derive(Debug, Default, Serialize)]
pub struct Report {
    /// None when no thread was named and none is active.
    pub slug: Option<Slug>,
    pub snapshots: usize,
    pub first_date: Option<NaiveDate>,
    /// The latest snapshot.
    pub snapshot: Option<PathBuf>,
    /// The latest snapshot is this session's own.
    pub already_resumed: bool,
    pub branch: Option<String>,
    pub where_i_stopped: Option<String>,
    pub resume_with: Option<String>,
    /// Where I Stopped of the last deliberate pause, when automatic snapshots have followed it.
    pub last_pause: Option<String>,
    /// These three lists are of the whole thread.
    pub decisions: Vec<String>,
    pub open_tasks: Vec<String>,
    pub open_questions: Vec<String>,
    /// The tokens of its sessions, oldest first.
    pub sessions: Vec<String>,
    pub switched_from: Option<Slug>,
    /// The project's other threads.
    pub others: Vec<Slug>,
    pub warnings: Vec<String>,
}

pub fn resume(env: &Env, session: Option<&str>, slug: Option<&str>) -> Result<Report> {
    let given = slug.map(Slug::given).transpose()?;
    let (space, token) = match session.or(Session::current_id(env)) {
        Some(_) => Session::named(env, session).map(|own| (own.space, Some(own.record.token)))?,
        None => (Workspace::here(env)?, None),
    };
    let lock = Thread::lock(&space, LockWait::Command)?;
    let wanted = given.or(Thread::active_slug(&space.store)?);
    let (mut found, others): (Vec<Thread>, Vec<Thread>) = Thread::all(&space.store)?
        .into_iter()
        .partition(|thread| Some(&thread.slug) == wanted.as_ref());
    let others = others.into_iter().map(|thread| thread.slug).collect();
    let thread = match (found.pop(), wanted) {
        (Some(thread), _) => thread,
        (None, None) => return Ok(Report { others, ..Report::default() }),
        (None, Some(slug)) => {
            let what = format!("no thread here is named {slug}");
            return Err(Error::failed(what, "`wrapup threads` lists them"));
        }
    };
    let switched_from = thread.activate(&space, &lock)?;
    token.iter().try_for_each(|token| thread.note_resumed_by(&space, &lock, token))?;
    let mut history = thread.history(&space)?;
    let handoffs = Handoff::recent(&space)?;
    let step = thread.step(&space, &history, &handoffs);
    history.warnings.extend(later_handoff(&space, &handoffs, &history, step.as_ref()));
    let resume_with = step.map(|step| step.text);
    Ok(Report {
        switched_from,
        others,
        resume_with,
        ..describe(&space, &thread, history, token.as_deref())
    })
}

/// Other work on the thread's branch does not replace its step, but may have overtaken it.
fn later_handoff(
    space: &Workspace<'_>,
    handoffs: &[Handoff],
    history: &History,
    own: Option<&Step>,
) -> Option<String> {
    let branch = history.branch(space);
    let handoff = Handoff::latest(handoffs, |entry| {
        branch.as_ref().and_then(|branch| entry.is_on(space, branch)) != Some(false)
    });
    let later = handoff.and_then(|it| it.step()).filter(|it| own.is_none_or(|own| it.at > own.at));
    later.map(|Step { origin, text, .. }| format!("since then, {origin} gave the step: {text}"))
}

fn describe(
    space: &Workspace<'_>,
    thread: &Thread,
    mut history: History,
    token: Option<&str>,
) -> Report {
    let mut warnings = std::mem::take(&mut history.warnings);
    if thread.snapshots.is_empty() {
        warnings.push(format!("the thread {} has no snapshot yet", thread.slug));
    }
    let (merged, latest) = (history.merged(), history.snapshots.last());
    let said = |snapshot: Option<&Stored>, heading| {
        section(&snapshot?.document, heading).map(|text| plain_text(&text))
    };
    let mut sessions: Vec<String> = Vec::new();
    for token in history.snapshots.iter().filter_map(token_of) {
        sessions.retain(|earlier| *earlier != token);
        sessions.push(token);
    }
    let last_pause = history.latest_manual().filter(|_| latest.is_some_and(is_automatic));
    Report {
        slug: Some(thread.slug.clone()),
        snapshots: thread.snapshots.len(),
        first_date: thread.first_date(),
        snapshot: latest.map(|latest| latest.path.clone()),
        already_resumed: token.is_some() && latest.and_then(token_of).as_deref() == token,
        branch: history.branch(space),
        where_i_stopped: said(latest, Heading::WhereIStopped),
        last_pause: said(last_pause, Heading::WhereIStopped),
        decisions: merged.decisions().map(|decision| decision.text).collect(),
        open_tasks: merged.open_tasks().map(|task| task.plain_text()).collect(),
        open_questions: merged.written_under(Heading::Questions).collect(),
        sessions,
        warnings,
        ..Report::default()
    }
}
