//! A session's start: take ownership, recover the dead, brief the model, and tell the user.
//!
//! Each step fails alone, so that the token is given whatever else goes wrong.

mod additions;
mod banner;
pub mod briefing;
mod compaction;
mod previous;
pub(crate) mod quote;
mod recover;

use std::path::Path;

use chrono::TimeDelta;

pub use additions::{Additions, NextStep, OpenTask, Start};

use crate::base::client::Client;
use crate::base::{files, hash};
use crate::config::Briefing;
use crate::log::Document;
use crate::session::Workspace;
use crate::session::orphans::{self, Waiting};
use crate::session::{Identity, ReadLimit, Session, TurnEnd};
use crate::store::LockWait;
use crate::store::names::{self, LogName};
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

impl Source {
    /// Whether the model begins with no conversation.
    pub fn is_fresh(self) -> bool {
        matches!(self, Self::Startup | Self::Clear)
    }
}

/// What a start has to say.
#[derive(Debug, Default)]
pub struct Greeting {
    /// For the model.
    pub context: Vec<String>,
    /// For the user: one line for each thing that needs them.
    pub banner: Vec<String>,
}

/// Starts a session. `add` is asked what the features have to say.
pub fn start(
    env: &Env,
    identity: Identity,
    source: Source,
    owner: Option<Process>,
    add: impl FnOnce(&Start<'_>) -> Additions,
) -> Greeting {
    let token = hash::token(&identity.session_id);
    let Identity { client, attended, .. } = identity;
    let folder = identity.folder.clone();
    let mut greeting =
        Greeting { context: vec![format!("wrapup session token: {token}")], banner: Vec::new() };
    let (space, own) = match noted(env, enter(env, identity, source, owner.clone())) {
        Some(Entered::Again) => return Greeting::default(),
        Some(Entered::Excluded) => return greeting,
        Some(Entered::In(space, own)) => (Some(*space), own),
        None => (Workspace::at(env, &folder).ok(), None),
    };
    if let Some(space) = &space {
        let branch = Workspace::checkout_of(&folder).and_then(|checkout| checkout.branch());
        let start = Start {
            space,
            token: &token,
            client,
            folder: &folder,
            branch: branch.as_deref(),
            source,
            owner: owner.as_ref(),
            attended,
            is_rehearsal: false,
            previous: None,
        };
        match source {
            Source::Compact => remind(&start, own.as_deref(), add(&start), &mut greeting),
            _ => look_around(start, add, &mut greeting),
        }
    }
    if attended {
        greeting.banner.extend(banner::failure(env));
    }
    greeting
}

/// What the next session in this folder would be told. This changes nothing.
pub fn rehearse(
    space: &Workspace<'_>,
    folder: &Path,
    add: impl FnOnce(&Start<'_>) -> Additions,
) -> Result<Vec<String>> {
    let situation = Situation { token: "", folder, cleared_by: None, after_clear: false };
    let previous = Previous::find(space, &situation, is_session)?;
    let branch = Workspace::checkout_of(folder).and_then(|checkout| checkout.branch());
    let added = add(&Start {
        space,
        token: "",
        client: Client::default(),
        folder,
        branch: branch.as_deref(),
        source: Source::Startup,
        owner: None,
        attended: false,
        is_rehearsal: true,
        previous: previous.as_ref().map(|previous| &previous.log),
    });
    let lines = added_lines(&added);
    let briefing = previous.and_then(|previous| previous.briefing(space, length(&lines)));
    Ok(added.replacement.or(briefing).into_iter().chain(lines).chain(added.handoff).collect())
}

enum Entered<'a> {
    /// After a compaction, with what is stored of the session itself.
    In(Box<Workspace<'a>>, Option<Box<Document>>),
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
    let own = (source == Source::Compact).then(|| noted(env, session.stored())).flatten();
    Ok(Entered::In(Box::new(session.space), own.map(Box::new)))
}

fn added_lines(added: &Additions) -> Vec<String> {
    let notes = added.notes.iter().map(|note| format!("The user asked you to remember: {note}"));
    let step = added.next_step.iter().map(|step| format!("Next ({}): {}", step.origin, step.text));
    let tasks = added.tasks.iter().map(|task| format!("Open task {}: {}", task.id, task.text));
    notes.chain(step).chain(tasks).chain(added.thread.iter().cloned()).collect()
}

fn remind(start: &Start<'_>, own: Option<&Document>, added: Additions, greeting: &mut Greeting) {
    greeting.context.extend(added_lines(&added));
    if start.space.config.briefing != Briefing::Off {
        greeting.context.extend(start.attended.then(|| SIGN_OFF_CUE.to_owned()));
        let room = compaction::MAX_CHARS.saturating_sub(length(&greeting.context));
        greeting.context.extend(own.and_then(|own| compaction::reminder(own, room)));
    }
    greeting.context.extend(added.handoff);
    if start.attended {
        greeting.banner.extend(added.banner);
    }
}

fn look_around(
    start: Start<'_>,
    add: impl FnOnce(&Start<'_>) -> Additions,
    greeting: &mut Greeting,
) {
    let Start { space, token, folder, source, owner, attended, .. } = start;
    let env = space.env;
    let mut records = noted(env, Record::all(env)).unwrap_or_default();
    let recovered = recover::dead_sessions(space, &mut records, token, owner);
    let after_clear = source == Source::Clear;
    let situation =
        Situation { token, folder, cleared_by: owner.filter(|_| after_clear), after_clear };
    let previous = source
        .is_fresh()
        .then(|| noted(env, Previous::find(space, &situation, is_session)))
        .flatten()
        .flatten();
    let added = add(&Start { previous: previous.as_ref().map(|previous| &previous.log), ..start });
    let mut advice = added_lines(&added);
    if attended {
        greeting.banner.extend(banner::recovered(&recovered));
        let groups = noted(env, orphans::survey(space, &records)).unwrap_or_default();
        let waiting = Waiting::among(groups.iter().filter(|group| group.token != token));
        greeting.banner.extend(banner::orphans(&waiting));
        let unsaved = previous.as_ref().filter(|_| !added.previous_is_saved);
        let once = banner::said_once(space, &waiting, unsaved);
        greeting.banner.extend(once.banner);
        greeting.banner.extend(added.banner);
        advice.extend(once.context);
        let briefs = space.config.briefing != Briefing::Off;
        advice.extend((source.is_fresh() && briefs).then(|| SIGN_OFF_CUE.to_owned()));
    }
    let taken = length(&greeting.context) + length(&advice);
    let briefing = previous.and_then(|previous| previous.briefing(space, taken));
    greeting.context.extend(added.replacement.or(briefing));
    greeting.context.extend(advice);
    greeting.context.extend(added.handoff);
}

/// A day's log of notes must not displace the session before it.
fn is_session(entry: &Entry) -> bool {
    LogName::parse(&files::name_of(&entry.path))
        .is_none_or(|name| !names::is_days_log(&entry.token, name.date))
}

/// The characters that some lines take, with their line ends.
fn length(lines: &[String]) -> usize {
    lines.iter().map(|line| line.chars().count() + 1).sum()
}

/// Puts a failure into the error log, and goes on.
pub(crate) fn noted<T>(env: &Env, result: Result<T>) -> Option<T> {
    result.inspect_err(|error| drop(errors::record(env, &format!("SessionStart: {error}")))).ok()
}
