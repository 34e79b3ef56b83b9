//! A session's start: take ownership, recover the dead, brief the model, and tell the user.
//!
//! Each step fails alone, so that the token is given whatever else goes wrong.

mod banner;
pub mod briefing;
mod compaction;
mod previous;
mod quote;
mod recover;
mod thread;

use std::path::Path;

use chrono::TimeDelta;

use crate::base::{files, hash};
use crate::config::Briefing;
use crate::features::handoff::reload::{self, Restart};
use crate::features::threads::{note, overview};
use crate::session::Workspace;
use crate::session::orphans::{self, Waiting};
use crate::session::{Identity, ReadLimit, Session, TurnEnd};
use crate::store::LockWait;
use crate::store::names::LogName;
use crate::store::state::errors;
use crate::store::state::process::Process;
use crate::store::state::recent::Entry;
use crate::store::state::sessions::{Greeted, Record};
use crate::{Env, Result};
use previous::{Previous, Situation};

/// Two runs this close together, one of them from the plugin, are one start.
const SAME_START: TimeDelta = TimeDelta::seconds(10);

const SIGN_OFF_CUE: &str = "When the user signs off, offer /wrapup.";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Startup,
    Clear,
    Compact,
    /// A resume or a fork: the model has the conversation already.
    Resume,
}

/// What a start has to say.
#[derive(Debug, Default)]
pub struct Greeting {
    /// For the model.
    pub context: Vec<String>,
    /// For the user: one line for each thing that needs them.
    pub banner: Vec<String>,
}

pub fn start(env: &Env, identity: Identity, source: Source, owner: Option<Process>) -> Greeting {
    let token = hash::token(&identity.session_id);
    let (folder, attended) = (identity.folder.clone(), identity.attended);
    let mut greeting =
        Greeting { context: vec![format!("wrapup session token: {token}")], banner: Vec::new() };
    let space = match noted(env, enter(env, identity, source, owner.clone(), &mut greeting)) {
        Some(Entered::Again) => return Greeting::default(),
        Some(Entered::Excluded) => return greeting,
        Some(Entered::In(space)) => Some(*space),
        None => Workspace::at(env, &folder).ok(),
    };
    if let Some(space) = &space {
        let situation = Situation {
            token: &token,
            folder: &folder,
            cleared_by: owner.as_ref().filter(|_| source == Source::Clear),
            after_clear: source == Source::Clear,
        };
        look_around(space, source, &situation, owner.as_ref(), attended, &mut greeting);
    }
    let restart = match source {
        Source::Clear => Some(Restart::Clear),
        Source::Compact => Some(Restart::Compaction),
        Source::Startup | Source::Resume => None,
    };
    if let Some((restart, owner)) = restart.zip(owner.as_ref())
        && let Some(reloaded) =
            noted(env, reload::on_restart(env, restart, owner, &token)).flatten()
    {
        greeting.context.push(reloaded.context);
        greeting.banner.extend(attended.then_some(reloaded.banner));
    }
    if attended {
        greeting.banner.extend(banner::failure(env));
    }
    greeting
}

/// What the next session in this folder would be told. This changes nothing.
pub fn rehearse(space: &Workspace<'_>, folder: &Path) -> Result<Vec<String>> {
    let situation = Situation { token: "", folder, cleared_by: None, after_clear: false };
    let previous = Previous::find(space, &situation, is_session)?;
    let active = overview::active(space)?.filter(|_| space.config.briefing != Briefing::Off);
    let thread = Vec::from_iter(active.as_ref().map(thread::for_model));
    let briefing = previous.and_then(|previous| previous.briefing(space, length(&thread)));
    Ok(briefing.into_iter().chain(thread).collect())
}

enum Entered<'a> {
    In(Box<Workspace<'a>>),
    Excluded,
    /// Another registration of the hook has answered this start.
    Again,
}

/// Does what needs the session's own lock, which is free again before any other is taken.
fn enter<'a>(
    env: &'a Env,
    identity: Identity,
    source: Source,
    owner: Option<Process>,
    greeting: &mut Greeting,
) -> Result<Entered<'a>> {
    let Some(mut session) = Session::open(env, identity, LockWait::Hook)? else {
        return Ok(Entered::Excluded);
    };
    let this = Greeted { at: env.now.to_utc(), by_plugin: env.var("CLAUDE_PLUGIN_ROOT").is_some() };
    let twin = session.record.greeted.take_if(|other| {
        other.by_plugin != this.by_plugin && (this.at - other.at).abs() < SAME_START
    });
    if twin.is_some() {
        return session.save().map(|()| Entered::Again);
    }
    session.record.greeted = Some(this);
    session.claim(owner);
    if source == Source::Compact || (source == Source::Resume && session.standing().is_some()) {
        noted(env, session.catch_up(ReadLimit::Hook, TurnEnd::Unknown));
    }
    session.save()?;
    if source == Source::Compact && session.space.config.briefing != Briefing::Off {
        let active = noted(env, overview::active(&session.space)).flatten();
        greeting.context.extend(active.as_ref().map(thread::for_model));
        greeting.context.extend(session.record.attended.then(|| SIGN_OFF_CUE.to_owned()));
        let room = compaction::MAX_CHARS.saturating_sub(length(&greeting.context));
        greeting
            .context
            .extend(noted(env, session.stored()).and_then(|own| compaction::reminder(&own, room)));
    }
    Ok(Entered::In(Box::new(session.space)))
}

fn look_around(
    space: &Workspace<'_>,
    source: Source,
    situation: &Situation<'_>,
    owner: Option<&Process>,
    attended: bool,
    greeting: &mut Greeting,
) {
    if source == Source::Compact {
        return;
    }
    let env = space.env;
    let mut records = Record::all(env);
    let recovered = recover::dead_sessions(space, &mut records, situation.token, owner);
    let is_fresh = source != Source::Resume;
    let previous = is_fresh
        .then(|| noted(env, Previous::find(space, situation, is_session)))
        .flatten()
        .flatten();
    let active = noted(env, overview::active(space))
        .flatten()
        .filter(|active| is_fresh || thread::is_news(space, active, situation.token));
    let briefs = space.config.briefing != Briefing::Off;
    let mut advice = Vec::from_iter(active.as_ref().filter(|_| briefs).map(thread::for_model));
    if attended {
        greeting.banner.extend(banner::recovered(&recovered));
        let groups = noted(env, orphans::survey(space, &records)).unwrap_or_default();
        let waiting = Waiting::among(groups.iter().filter(|group| group.token != situation.token));
        greeting.banner.extend(banner::orphans(&waiting));
        greeting.banner.extend(active.as_ref().map(thread::for_user));
        let once = banner::said_once(space, &waiting, previous.as_ref(), is_fresh);
        greeting.banner.extend(once.banner);
        advice.extend(once.context);
        advice.extend((is_fresh && briefs).then(|| SIGN_OFF_CUE.to_owned()));
    }
    let taken = length(&greeting.context) + length(&advice);
    greeting.context.extend(previous.and_then(|previous| previous.briefing(space, taken)));
    greeting.context.extend(advice);
}

/// A day's log of notes must not displace the session before it.
fn is_session(entry: &Entry) -> bool {
    LogName::parse(&files::name_of(&entry.path))
        .is_none_or(|name| !note::is_days_log(&entry.token, name.date))
}

/// The characters that some lines take, with their line ends.
fn length(lines: &[String]) -> usize {
    lines.iter().map(|line| line.chars().count() + 1).sum()
}

/// Puts a failure into the error log, and goes on.
fn noted<T>(env: &Env, result: Result<T>) -> Option<T> {
    result.inspect_err(|error| drop(errors::record(env, &format!("SessionStart: {error}")))).ok()
}
