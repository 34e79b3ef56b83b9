//! What a branch is for, what was done on it, and what is left.

use std::collections::HashSet;
use std::time::Duration;

use serde::Serialize;

use super::Origin;
use super::tasks::{self, OpenTask};
use crate::base::text::one_line;
use crate::facts::model::{Commit, DecisionKind, RequestKind};
use crate::log::{Document, LoggedCommand, LoggedDecision, Question};
use crate::session::Workspace;
use crate::session::catalog::{self, Listed};
use crate::session::state_now::{GitCheck, StateNow};
use crate::store::state::branches;
use crate::store::state::recent::RecentLog;
use crate::{Error, Result};

const GIT_LIMIT: Duration = Duration::from_secs(10);
/// A shorter request seldom states a goal by itself.
const GOAL_CHARS: usize = 40;

/// Every list has the newest first.
#[derive(Debug, Serialize)]
pub struct Branch {
    pub name: String,
    /// What the user asked for in its first session.
    pub goal: Option<String>,
    pub sessions: Vec<Origin>,
    pub decisions: Vec<String>,
    pub commits: Vec<Commit>,
    pub pull_requests: Vec<String>,
    /// What git says of the latest session's work.
    pub now: StateNow,
    /// How the latest session ended. These three are empty once a merge has settled them.
    pub ending: Option<&'static str>,
    pub question: Option<Question>,
    pub failing: Vec<LoggedCommand>,
    pub tasks: Vec<OpenTask>,
    pub warnings: Vec<String>,
}

pub fn of(space: &Workspace<'_>, name: &str) -> Result<Branch> {
    let listing = catalog::list(space, usize::MAX, |session| session.is_on(Some(name)))?;
    let entries: Vec<RecentLog> = listing.sessions.iter().filter_map(entry_of).collect();
    // This reading of every log also finds those that a start's bounded one did not reach.
    let _ = branches::note(space.env, &space.project, &entries);
    let is_talk = |session: &Listed| entry_of(session).is_some_and(|entry| !entry.did_real_work);
    let mut work: Vec<&Listed> = listing.sessions.iter().filter(|it| !is_talk(it)).collect();
    if work.is_empty() {
        work.extend(&listing.sessions);
    }
    let (Some(latest), Some(first)) = (work.first(), work.last()) else {
        let hint = "`wrapup list` shows each session's branch";
        return Err(Error::failed(format!("no session is stored for the branch {name}"), hint));
    };

    let git = GitCheck::new(space, GIT_LIMIT);
    let now = git.state_now(&latest.document);
    let logs = || listing.sessions.iter().map(|session| &session.document);
    // Git also knows the commits that were made between the sessions.
    let commits = git.state_now(&first.document).commits.into_iter();
    let commits = commits.chain(logs().flat_map(|log| log.commits().rev()));
    let state = if now.is_settled { Default::default() } else { latest.document.state() };
    Ok(Branch {
        name: name.to_owned(),
        goal: goal(&first.document),
        sessions: listing.sessions.iter().map(Origin::of).collect(),
        decisions: distinct(
            logs().flat_map(|log| log.decisions().rev()).filter_map(lasting),
            String::clone,
        ),
        commits: distinct(commits, |commit| commit.subject.clone()),
        pull_requests: distinct(logs().flat_map(|log| log.pull_requests().rev()), String::clone),
        now,
        ending: state.ending.map(|ending| ending.phrase()),
        question: state.question,
        failing: state.failing,
        tasks: tasks::open_in(space, &listing.sessions),
        warnings: listing.warnings,
    })
}

fn entry_of(session: &Listed) -> Option<RecentLog> {
    Some(RecentLog::of(session.path.as_ref()?, &session.document))
}

fn goal(first: &Document) -> Option<String> {
    let mut requests =
        first.logged_turns().filter(|turn| !turn.request.text.is_empty()).map(|turn| {
            match turn.request.kind {
                RequestKind::CarriedPlan => turn.title,
                _ => one_line(&turn.request.text),
            }
        });
    let Some(opening) = requests.next() else { return first.title() };
    match requests.next().filter(|_| opening.chars().count() < GOAL_CHARS) {
        Some(second) => Some(format!("{opening} → {second}")),
        None => Some(opening),
    }
}

/// A refusal without words says nothing to a later reader.
fn lasting(decision: LoggedDecision) -> Option<String> {
    let is_mute = matches!(decision.kind, Some(DecisionKind::Refusal { said: None, .. }));
    (!is_mute).then_some(decision.text)
}

fn distinct<T>(all: impl Iterator<Item = T>, key: impl Fn(&T) -> String) -> Vec<T> {
    let mut seen = HashSet::new();
    all.filter(|one| seen.insert(key(one))).collect()
}
