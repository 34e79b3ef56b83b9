//! A session's start: take ownership, recover the dead, brief the model, and tell the user.
//!
//! Each step fails alone, so that the token is given whatever else goes wrong.

mod additions;
mod banner;
pub mod briefing;
mod previous;
pub(crate) mod quote;
mod recover;
mod work;

use std::path::Path;

use chrono::TimeDelta;

pub use additions::{Additions, NextStep, OpenTask, Start};

use crate::base::client::Client;
use crate::base::hash;
use crate::config::Briefing;
use crate::log::Document;
use crate::session::orphans::{self, Waiting};
use crate::session::state_now::GitCheck;
use crate::session::{BeforeFold, Identity, ReadLimit, Session, TurnEnd, Workspace};
use crate::store::LockWait;
use crate::store::state::errors;
use crate::store::state::process::Process;
use crate::store::state::sessions::{Greeted, Record};
use crate::{Env, Result};
use briefing::Subject;
use previous::{Here, Situation};
use work::{GIT_LIMIT, Unclosed, Work};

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
    before_fold: BeforeFold,
    add: impl FnOnce(&Start<'_>) -> Additions,
) -> Greeting {
    let token = hash::token(&identity.session_id);
    let Identity { client, attended, .. } = identity;
    let folder = identity.folder.clone();
    let mut greeting = Greeting { context: vec![token_line(&token)], banner: Vec::new() };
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
        let said = match source {
            Source::Compact => after_compaction(&start, own.as_deref(), add(&start)),
            _ => look_around(start, before_fold, add),
        };
        greeting.context.extend(said.context);
        greeting.banner.extend(said.banner.into_iter().filter(|_| attended));
    }
    if attended {
        greeting.banner.extend(banner::failure(env));
    }
    greeting
}

/// What the next session in this folder would be told, or the next on `branch`. No session changes.
pub fn rehearse(
    space: &Workspace<'_>,
    folder: &Path,
    branch: Option<&str>,
    add: impl FnOnce(&Start<'_>) -> Additions,
) -> Result<Vec<String>> {
    let situation = Situation { token: "", folder, cleared_by: None, after_clear: false };
    let here = Here::new(space, &situation, branch);
    let records = Record::all(space.env)?;
    let unclosed = Unclosed { groups: &orphans::survey(space, &records)?, records: &records };
    let work = Work::gather(space, &here, &unclosed, branch.is_some())?;
    let start = Start {
        space,
        token: "",
        client: Client::default(),
        folder,
        branch: here.branch.as_deref(),
        source: Source::Startup,
        owner: None,
        attended: false,
        is_rehearsal: true,
        previous: work.as_ref().map(|work| &work.latest.session.log),
    };
    let subject = work.as_ref().map_or(Subject::Nothing, Subject::Work);
    let taken = briefing::length(&[token_line(&hash::token("")).as_str(), SIGN_OFF_CUE]);
    Ok(briefing::lines(&start, &subject, &add(&start), taken))
}

pub(crate) fn token_line(token: &str) -> String {
    format!("wrapup session token: {token}")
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
    if source == Source::Compact || (source == Source::Resume && session.state().is_some()) {
        noted(env, session.catch_up(ReadLimit::Hook, TurnEnd::Unknown));
    }
    session.save()?;
    let own = (source == Source::Compact).then(|| noted(env, session.stored())).flatten();
    Ok(Entered::In(Box::new(session.space), own.map(Box::new)))
}

/// Gives back what a compaction loses, above all the user's own words.
fn after_compaction(start: &Start<'_>, own: Option<&Document>, added: Additions) -> Greeting {
    let own = own.filter(|_| start.space.config.briefing != Briefing::Off);
    let own = own.map(|own| (own, GitCheck::new(start.space, GIT_LIMIT).state_now(own)));
    let subject = own.as_ref().map_or(Subject::Nothing, |(own, now)| Subject::Own(own, now));
    Greeting { context: context(start, &subject, &added, Vec::new()), banner: added.banner }
}

fn look_around(
    start: Start<'_>,
    before_fold: BeforeFold,
    add: impl FnOnce(&Start<'_>) -> Additions,
) -> Greeting {
    let Start { space, token, folder, source, owner, .. } = start;
    let env = space.env;
    let mut records = noted(env, Record::all(env)).unwrap_or_default();
    let recovered = recover::dead_sessions(space, &mut records, token, owner, before_fold);
    let mut groups = noted(env, orphans::survey(space, &records)).unwrap_or_default();
    groups.retain(|group| group.token != token);

    let after_clear = source == Source::Clear;
    let situation =
        Situation { token, folder, cleared_by: owner.filter(|_| after_clear), after_clear };
    let gather = || {
        let unclosed = Unclosed { groups: &groups, records: &records };
        noted(env, Work::gather(space, &Here::new(space, &situation, None), &unclosed, false))?
    };
    let work = source.is_fresh().then(gather).flatten();
    let start = Start { previous: work.as_ref().map(|work| &work.latest.session.log), ..start };
    let added = add(&start);
    let subject = work.as_ref().map_or(Subject::Nothing, Subject::Work);

    let mut said = Greeting::default();
    if start.attended {
        let waiting = Waiting::among(&groups);
        let latest = work.as_ref().map(|work| &work.latest.session);
        said = banner::said_once(space, &waiting, latest.filter(|_| !added.previous_is_saved));
        let first = [
            banner::briefed(&start, &subject, &added),
            banner::recovered(&recovered),
            banner::orphans(&waiting),
        ];
        said.banner.splice(..0, first.into_iter().flatten());
    }
    said.context = context(&start, &subject, &added, said.context);
    said.banner.extend(added.banner);
    said
}

/// The briefing, and the advice that follows it.
fn context(
    start: &Start<'_>,
    subject: &Subject<'_>,
    added: &Additions,
    mut advice: Vec<String>,
) -> Vec<String> {
    let briefs = start.space.config.briefing != Briefing::Off;
    if start.attended && briefs && start.source != Source::Resume {
        advice.push(SIGN_OFF_CUE.to_owned());
    }
    let taken = briefing::length(&advice) + briefing::length(&[token_line(start.token)]);
    [briefing::lines(start, subject, added, taken), advice].concat()
}

/// Puts a failure into the error log, and goes on.
pub(crate) fn noted<T>(env: &Env, result: Result<T>) -> Option<T> {
    result.inspect_err(|error| drop(errors::record(env, &format!("SessionStart: {error}")))).ok()
}
