//! Which session is meant: a recent one, or the one that a name, a branch or some words lead to.

use std::cmp::Reverse;

use crate::features::recall::progress::Unfinished;
use crate::features::recall::{map_sessions, search};
use crate::session::Workspace;
use crate::session::catalog::{self, Listed, State};
use crate::store::names::{self, LogName};
use crate::{Error, Result};

const RECENT: usize = 50;
const SEARCH_HITS: usize = 30;

pub struct Candidate<'a> {
    pub space: &'a Workspace<'a>,
    pub session: Listed,
    pub unfinished: Option<Unfinished>,
}

#[derive(Default)]
pub struct Candidates<'a> {
    /// The likeliest first. Never empty.
    pub sessions: Vec<Candidate<'a>>,
    pub warnings: Vec<String>,
}

impl<'a> Candidate<'a> {
    fn of(space: &'a Workspace<'a>, session: Listed) -> Self {
        Self { space, unfinished: Unfinished::of(&session), session }
    }
}

/// The latest sessions, with those that wait for the user first.
pub fn recent<'a>(spaces: &'a [Workspace<'a>]) -> Result<Candidates<'a>> {
    let mut found = Candidates::default();
    for space in spaces {
        let listing = catalog::list(space, RECENT, |session| !is_days_notes(session))?;
        found.warnings.extend(listing.warnings);
        found.sessions.extend(listing.sessions.into_iter().map(|it| Candidate::of(space, it)));
        found.sessions.sort_by_cached_key(|it| Reverse(it.session.recency()));
        found.sessions.truncate(RECENT);
    }
    let mut continued = Vec::new();
    for Candidate { session, unfinished, .. } in &mut found.sessions {
        unfinished.take_if(|_| session.token.as_ref().is_some_and(|it| continued.contains(it)));
        continued.extend(session.document.front.continued_from());
    }
    found.sessions.sort_by_key(|it| matches!(it.unfinished, None | Some(Unfinished::Running)));
    if found.sessions.is_empty() {
        let hint = "`--all` looks in every project; `wrapup sweep` rescues past sessions";
        return Err(Error::failed("there is no session to continue", hint));
    }
    Ok(found)
}

/// The session of that name, else the latest on that branch, else those that have the words.
pub fn matching<'a>(spaces: &'a [Workspace<'a>], words: &[String]) -> Result<Candidates<'a>> {
    let mut found = Candidates::default();
    if let [word] = words {
        found.sessions = named(spaces, word)?;
        if found.sessions.is_empty() {
            found.sessions = latest_on_branch(spaces, word, &mut found.warnings)?;
        }
    }
    // A log that merely mentions a token is not the session that was asked for.
    if found.sessions.is_empty() && !matches!(words, [word] if names::is_token(word)) {
        found = searched(spaces, words)?;
    }
    if found.sessions.is_empty() {
        let hint = "`--all` looks in every project; `wrapup list` shows the sessions";
        return Err(Error::failed(format!("no session matches “{}”", words.join(" ")), hint));
    }
    Ok(found)
}

fn is_days_notes(session: &Listed) -> bool {
    let named = session.token.as_deref().zip(session.date);
    named.is_some_and(|(token, date)| names::is_days_log(token, date))
}

fn named<'a>(spaces: &'a [Workspace<'a>], name: &str) -> Result<Vec<Candidate<'a>>> {
    let is_id = name.len() >= 4 && name.chars().all(|c| c.is_ascii_hexdigit() || c == '-');
    let is_log = name.ends_with(".md") || LogName::parse(&format!("{name}.md")).is_some();
    let mut found = Vec::new();
    for space in spaces.iter().filter(|_| is_id || is_log) {
        match catalog::find(space, name) {
            Ok(session) if is_stored_in(space, &session)? => {
                found.push(Candidate::of(space, session));
            }
            Ok(_) | Err(Error::Failed { .. }) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(found)
}

/// The catalog also finds any file by its path, and the open sessions of other projects.
fn is_stored_in(space: &Workspace<'_>, session: &Listed) -> Result<bool> {
    Ok(match (&session.path, &session.token) {
        (Some(path), _) => path.starts_with(space.store.session_dir()),
        (None, Some(token)) => !space.store.checkpoints_of(token)?.is_empty(),
        (None, None) => false,
    })
}

/// One for each project that has the branch.
fn latest_on_branch<'a>(
    spaces: &'a [Workspace<'a>],
    branch: &str,
    warnings: &mut Vec<String>,
) -> Result<Vec<Candidate<'a>>> {
    let mut found = Vec::new();
    for space in spaces {
        let on_it = |session: Listed| {
            (session.is_on(Some(branch)) && !is_days_notes(&session))
                .then(|| (session.recency(), super::name_of(&session)))
        };
        let names_it = |text: &str| space.renames().names_of(branch).any(|it| text.contains(it));
        let all = map_sessions(space, names_it, on_it, warnings)?;
        if let Some((_, name)) = all.into_iter().max() {
            found.push(Candidate::of(space, catalog::find(space, &name)?));
        }
    }
    found.sort_by_cached_key(|it| Reverse(it.session.recency()));
    Ok(found)
}

fn searched<'a>(spaces: &'a [Workspace<'a>], words: &[String]) -> Result<Candidates<'a>> {
    let options =
        search::Options { filter: Default::default(), limit: SEARCH_HITS, excerpt_chars: 0 };
    let results = search::search(spaces, words, &options)?;
    let mut found = Candidates { sessions: Vec::new(), warnings: results.warnings };
    found.warnings.extend(results.corrected.iter().map(ToString::to_string));
    let mut seen = Vec::new();
    for hit in results.hits.into_iter().filter(|hit| hit.source == search::SESSION) {
        let origin = hit.session;
        let is_open = matches!(origin.state, Some(State::Running | State::Orphaned));
        let path = origin.path.filter(|_| !is_open).map(|it| it.to_string_lossy().into_owned());
        if let Some(name) = path.or(origin.token).filter(|name| !seen.contains(name)) {
            found.sessions.extend(named(spaces, &name)?);
            seen.push(name);
        }
    }
    found.sessions.retain(|candidate| !is_days_notes(&candidate.session));
    Ok(found)
}
