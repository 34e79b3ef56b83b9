//! Which session a command is for. It is never guessed, and a name that nothing knows is refused.

use super::{Identity, Session, Workspace};
use crate::base::client::Client;
use crate::base::hash;
use crate::kept_out::Markers;
use crate::store::state::sessions::Record;
use crate::store::{LockWait, names};
use crate::{Env, Error, Result, transcript};

/// How many wrong characters still make a name a slip for another.
const MAX_TYPOS: usize = 3;

/// The id of the Claude Code session that runs this command.
pub(super) fn current_id(env: &Env) -> Option<&str> {
    // Another client that was started from Claude Code inherits an id that is not its own.
    let in_another_client = env.tool_call_of(&[Client::Codex, Client::Gemini]).is_some();
    env.session_of(Client::Claude).filter(|_| !in_another_client)
}

pub(super) fn open<'a>(env: &'a Env, given: Option<&str>, wait: LockWait) -> Result<Session<'a>> {
    let Some(name) = given.filter(|name| !name.trim().is_empty()).or_else(|| current_id(env))
    else {
        let hint =
            "pass --session with the session's id, or the token that wrapup gave when it started";
        return Err(Error::usage("cannot tell which session this is for", hint));
    };
    let here = Workspace::here(env)?;
    let is_token =
        names::is_token(name) || (name.len() < 16 && !here.store.checkpoints_of(name)?.is_empty());
    let token = if is_token { name.to_owned() } else { hash::token(name) };
    if here.is_forgotten(&token) {
        return Err(kept_out("it is private or forgotten", "that cannot be undone"));
    }
    if Markers::new(env).is_off(&token)? {
        return Err(kept_out("it runs under WRAPUP_DISABLE", "resume it without that variable"));
    }
    let record = Record::read(env, &token);
    let is_stored = || {
        Ok::<_, Error>(
            !here.store.checkpoints_of(&token)?.is_empty()
                || !here.log_index()?.logs_of(&token).is_empty(),
        )
    };
    let session = if is_token && (record.is_some() || is_stored()?) {
        let space = record.map_or(Ok(here), |record| Workspace::of(env, record.project(env)?))?;
        let mut session = Session::of_token(&space, name, wait)?;
        session.recall_identity()?;
        session.filter_allowed(&env.cwd)
    } else {
        let known = match record {
            Some(record) => Some((name.to_owned(), record.client)),
            None => known_to_a_client(env, name, &token),
        };
        let (session_id, client) = match known {
            Some(known) => known,
            None if is_stored()? => (name.to_owned(), Client::default()),
            None => return Err(unknown(&here.unless_excluded()?, name)?),
        };
        let (folder, attended) = (env.cwd.clone(), !env.claude_is_unattended());
        let identity =
            Identity { session_id, client, transcript: None, folder, attended, is_new: false };
        Session::open(env, identity, wait)?
    };
    session
        .ok_or_else(|| kept_out("it is excluded or forgotten", "see `exclude` in `wrapup config`"))
}

fn kept_out(cause: &str, hint: &str) -> Error {
    Error::failed(format!("nothing is stored for this session: {cause}"), hint)
}

/// The session's id and client, if a transcript or a client's variable names it.
fn known_to_a_client(env: &Env, name: &str, token: &str) -> Option<(String, Client)> {
    let by_transcript =
        |client| transcript::locate(env, client, name, None).map(|_| (name.to_owned(), client));
    let by_variable = |client| {
        let id = env.session_of(client).filter(|id| hash::token(id) == token)?;
        Some((id.to_owned(), client))
    };
    let by_token = || {
        let mut all = transcript::all(env, &mut Vec::new()).into_iter();
        let found = all.find(|found| hash::token(&found.session_id) == name)?;
        Some((found.session_id, found.client))
    };
    let clients = || Client::ALL.into_iter();
    clients().find_map(by_transcript).or_else(|| clients().find_map(by_variable)).or_else(by_token)
}

/// Names the open session that is spelt most alike, else the running one, else this project's latest.
fn unknown(here: &Workspace<'_>, name: &str) -> Result<Error> {
    let (env, records) = (here.env, Record::all(here.env)?);
    let spellings =
        records.iter().flat_map(|record| record.session_id.iter().chain([&record.token]));
    let typos = |known: &&String| match name.len() >= 4 && known.starts_with(name) {
        true => 0,
        false => strsim::damerau_levenshtein(known, name),
    };
    let alike = spellings.min_by_key(typos).filter(|known| typos(known) <= MAX_TYPOS).cloned();
    let latest = || {
        let open_here = records.iter().filter(|record| record.project_id == here.project.id);
        let latest = open_here.max_by_key(|record| record.captured_at.unwrap_or(record.listed_at));
        latest.map(|record| record.token.clone())
    };
    let hint = match alike.or_else(|| current_id(env).map(hash::token)).or_else(latest) {
        Some(likely) => format!("did you mean `--session {likely}`?"),
        None => "`wrapup list` shows this project's sessions".to_owned(),
    };
    Ok(Error::usage(format!("no session is known as `{name}`, so nothing was written"), hint))
}
