//! The sessions and turns behind a file, a line, a function, a commit or a pull request.
//!
//! Invariant: what a log does not record in so many words is marked as an inference.

mod history;
mod inquiry;
mod line;
mod matching;

use std::path::Path;

use chrono::{DateTime, Local};
use serde::Serialize;

pub use matching::Basis;

use super::{Commit, Origin};
use crate::Result;
use crate::base::git::{self, Git};
use crate::facts::model::DecisionKind;
use crate::session::Workspace;
use crate::session::catalog::{self, Listed};
use history::Repository;
use inquiry::{Inquiry, Link};
use matching::Turn;

#[derive(Debug, Default, Serialize)]
pub struct Why {
    pub file: Option<String>,
    pub line: Option<u32>,
    pub line_text: Option<String>,
    pub commit: Option<Commit>,
    /// The surest first, then the newest.
    pub sessions: Vec<Cause>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Cause {
    #[serde(flatten)]
    pub session: Origin,
    pub basis: Basis,
    pub inferred: bool,
    pub turns: Vec<Exchange>,
    /// Those that were made in these turns.
    pub decisions: Vec<String>,
    /// The command that takes the session up again, while the client has its transcript.
    pub resume: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Exchange {
    pub at: Option<DateTime<Local>>,
    pub in_reply_to: String,
    pub asked: String,
    /// The passage of the turn that says most about the line, if one speaks of it.
    pub explained: Option<String>,
    pub answered: String,
    pub files: Vec<String>,
    pub commits: Vec<Commit>,
}

/// `target` is `FILE`, `FILE:LINE`, `#NUMBER`, a commit or a function's name, tried in that order.
pub fn why(space: &Workspace<'_>, target: &str) -> Result<Why> {
    let env = space.env;
    let checkout = Workspace::checkout_of(&env.cwd);
    let repository = checkout.map(|found| Repository(Git::new(&found.root, git::TIME_LIMIT)));
    let mut inquiry = Inquiry { space, repository: repository.as_ref(), why: Why::default() };
    let is_file = |name: &str| env.resolve(Path::new(name)).is_file();
    let number = target.strip_prefix('#').and_then(|number| number.parse().ok());
    let links = match (split_line(target), number) {
        _ if is_file(target) => inquiry.file(target)?,
        (Some((file, line)), _) if is_file(file) => inquiry.line(file, line)?,
        (_, Some(number)) => inquiry.number(number)?,
        _ => inquiry.other(target)?,
    };
    let (mut sessions, found): (Vec<_>, Vec<_>) =
        links.into_iter().map(|Link { session, basis, turns }| (session, (basis, turns))).unzip();
    catalog::check_transcripts(env, &mut sessions);
    let mut why = inquiry.why;
    let line = why.line_text.as_deref().unwrap_or_default();
    let causes = sessions.iter().zip(found);
    why.sessions.extend(causes.map(|(session, (basis, turns))| cause(session, basis, turns, line)));
    why.sessions.sort_by_key(|cause| cause.basis);
    Ok(why)
}

/// `FILE:LINE`, or `FILE:LINE:COLUMN` as compilers print it.
fn split_line(target: &str) -> Option<(&str, u32)> {
    let (file, number) = target.trim_end_matches(':').rsplit_once(':')?;
    let line = number.parse().ok()?;
    let before = file.rsplit_once(':').and_then(|(file, line)| Some((file, line.parse().ok()?)));
    before.or(Some((file, line)))
}

fn cause(session: &Listed, basis: Basis, turns: Vec<Turn>, line: &str) -> Cause {
    let log = &session.document;
    // A decision that someone wrote down belongs to no turn, so it speaks only for all the work.
    let has_changes = log.logged_turns().any(|turn| !turn.files.is_empty());
    let mut work = log.logged_turns().filter(|turn| !(has_changes && turn.files.is_empty()));
    let is_all = turns.is_empty() || work.all(|it| turns.iter().any(|turn| turn.logged == it));
    let decisions = log.decisions().filter(|decision| {
        let is_here = |turn: &Turn| turn.logged.decisions.contains(decision);
        !matches!(decision.kind, Some(DecisionKind::Refusal { said: None, .. }))
            && (is_all || turns.iter().any(is_here))
    });
    Cause {
        session: Origin::of(session),
        basis,
        inferred: basis > Basis::File,
        decisions: decisions.map(|decision| decision.text).collect(),
        turns: turns.into_iter().map(|turn| exchange(turn, line)).collect(),
        resume: log.resume_command().filter(|_| session.resumable == Some(true)),
    }
}

fn exchange(Turn { logged, .. }: Turn, line: &str) -> Exchange {
    let commit = |it: crate::facts::model::Commit| Commit { sha: it.sha, subject: it.subject };
    Exchange {
        at: logged.at,
        explained: line::explanation(&logged, line).filter(|it| logged.replies.last() != Some(it)),
        in_reply_to: logged.in_reply_to.unwrap_or_default(),
        asked: if logged.request.text.is_empty() { logged.title } else { logged.request.text },
        answered: logged.replies.last().cloned().unwrap_or_default(),
        files: logged.files,
        commits: logged.commits.into_iter().map(commit).collect(),
    }
}
