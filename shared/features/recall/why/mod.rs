//! The sessions and turns behind a file, a line or a commit.
//!
//! Invariant: what a log does not record in so many words is marked as an inference.

mod history;
mod matching;

use std::path::Path;

use chrono::{DateTime, Local};
use serde::Serialize;

pub use matching::Basis;

use super::{Commit, Origin, flatten, path_in_logs, sessions_where};
use crate::log::Heading;
use crate::session::Workspace;
use crate::session::catalog::{self, Listed};
use crate::{Error, Result};
use history::{Committed, Repository};
use matching::{Change, Touched, Turn};

/// Git is asked about each file's previous commit, so a huge commit is matched by so many.
const MAX_FILES: usize = 50;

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
    pub decisions: Vec<String>,
    /// The command that takes the session up again, while the client has its transcript.
    pub resume: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Exchange {
    pub at: Option<DateTime<Local>>,
    pub in_reply_to: String,
    pub asked: String,
    pub answered: String,
    pub files: Vec<String>,
    pub commits: Vec<Commit>,
}

/// A session, how it is known to matter, and the turns that do.
type Link = (Listed, Basis, Vec<usize>);

/// `target` is `FILE`, `FILE:LINE` or a commit. A file that exists comes first.
pub fn why(space: &Workspace<'_>, target: &str) -> Result<Why> {
    let env = space.env;
    let repository = Workspace::checkout_of(&env.cwd).map(|found| Repository { root: found.root });
    let mut inquiry = Inquiry { space, repository, why: Why::default() };
    let is_file = |name: &str| env.resolve(Path::new(name)).is_file();
    let links = match split_line(target) {
        _ if is_file(target) => inquiry.file(target)?,
        Some((file, line)) if is_file(file) => inquiry.line(file, line)?,
        _ => inquiry.commit_or_lost_file(target)?,
    };
    let (mut sessions, found): (Vec<_>, Vec<_>) =
        links.into_iter().map(|(session, basis, turns)| (session, (basis, turns))).unzip();
    catalog::check_transcripts(env, &mut sessions);
    let mut why = inquiry.why;
    why.sessions.extend(sessions.iter().zip(found).map(|(s, (basis, at))| cause(s, basis, &at)));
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

struct Inquiry<'a> {
    space: &'a Workspace<'a>,
    repository: Option<Repository>,
    why: Why,
}

impl Inquiry<'_> {
    fn sessions_naming(&mut self, texts: &[&str]) -> Result<Vec<Listed>> {
        let names_one = |log: &str| texts.iter().any(|text| log.contains(text));
        let listing = sessions_where(self.space, names_one, |_| true)?;
        self.why.warnings.extend(listing.warnings);
        Ok(listing.sessions)
    }

    fn file(&mut self, given: &str) -> Result<Vec<Link>> {
        let file = path_in_logs(self.space.env, given);
        let names = self.repository.as_ref().map_or(vec![file.clone()], |git| git.names_of(&file));
        self.why.file = Some(file);
        let names: Vec<&str> = names.iter().map(String::as_str).collect();
        let link = |session: Listed| {
            let (log, turns) = (&session.document, matching::turns_of(&session.document));
            let changed = |at: &usize| turns[*at].told.files.iter().any(|f| names.contains(&&**f));
            let turns: Vec<usize> = (0..turns.len()).filter(changed).collect();
            let basis = if !turns.is_empty() || log.files_changed().any(|f| names.contains(&f)) {
                Basis::File
            } else {
                log.format().is_none().then_some(Basis::Mention)?
            };
            Some((session, basis, turns))
        };
        Ok(self.sessions_naming(&names)?.into_iter().filter_map(link).collect())
    }

    fn line(&mut self, given: &str, line: u32) -> Result<Vec<Link>> {
        let file = path_in_logs(self.space.env, given);
        let is_tracked = |git: &&Repository| git.last_change("HEAD", &file).is_some();
        let Some(git) = self.repository.as_ref().filter(is_tracked) else {
            let warning = format!("git has no history of {file}, so this is about the whole file");
            self.why.warnings.push(warning);
            return self.file(given);
        };
        let blamed = git.blame(&file, line)?;
        let change = match blamed.sha.map(|sha| git.resolve(&sha)).transpose()?.flatten() {
            Some(found) => change_of(git, Committed { files: vec![blamed.file], ..found }),
            None => {
                let now = self.space.env.now.timestamp();
                let previous = git.last_change("HEAD", &file);
                let touched = vec![Touched { file: file.clone(), previous }];
                Change { commit: None, made: (now, now), touched }
            }
        };
        (self.why.file, self.why.line) = (Some(file), Some(line));
        self.why.line_text = Some(blamed.text);
        self.change(&change)
    }

    fn commit_or_lost_file(&mut self, target: &str) -> Result<Vec<Link>> {
        if let Some(git) = &self.repository
            && let Some(commit) = git.resolve(target)?
        {
            return self.change(&change_of(git, commit));
        }
        // Git may have dropped a commit, or a file, that a log still has.
        let is_hash = target.len() >= 7 && target.bytes().all(|byte| byte.is_ascii_hexdigit());
        let links = if is_hash {
            let commit = Commit { sha: target.to_ascii_lowercase(), subject: String::new() };
            self.change(&Change { commit: Some(commit), made: (0, 0), touched: Vec::new() })?
        } else if target.trim().is_empty() {
            Vec::new()
        } else {
            self.file(split_line(target).map_or(target, |(file, _)| file))?
        };
        if links.is_empty() {
            let what = format!("“{target}” is no file or commit here, and no log has it");
            return Err(Error::failed(what, "give FILE, FILE:LINE or a commit"));
        }
        Ok(links)
    }

    fn change(&mut self, change: &Change) -> Result<Vec<Link>> {
        self.why.commit.clone_from(&change.commit);
        let mut texts: Vec<&str> = change.touched.iter().map(|own| own.file.as_str()).collect();
        texts.extend(change.commit.as_ref().map(|_| "Commit `"));
        let read = |session: Listed| {
            let turns = matching::turns_of(&session.document);
            (change.committing(&turns), turns, session)
        };
        let read: Vec<_> = self.sessions_naming(&texts)?.into_iter().map(read).collect();
        let surest = read.iter().filter_map(|(found, ..)| Some(found.as_ref()?.0)).min();

        let (mut links, mut others, mut explained) = (Vec::new(), Vec::new(), false);
        let mut until = change.made.1;
        for (found, turns, session) in read {
            match found.filter(|(basis, _)| Some(*basis) == surest) {
                Some((basis, at)) => {
                    let mut chosen = change.editing(&turns[..at], turns[at].start);
                    chosen.push(at);
                    let is_touched = |f: &String| change.touched.iter().any(|own| own.file == *f);
                    explained |=
                        chosen.iter().flat_map(|at| &turns[*at].told.files).any(is_touched);
                    until = until.min(turns[at].start);
                    links.push((session, basis, chosen));
                }
                None => others.push((session, turns)),
            }
        }
        // A session may only have committed what another one wrote.
        for (session, turns) in others.into_iter().filter(|_| !explained) {
            let chosen = change.editing(&turns, until);
            links.extend((!chosen.is_empty()).then_some((session, Basis::FilesAndTime, chosen)));
        }
        Ok(links)
    }
}

fn change_of(git: &Repository, found: Committed) -> Change {
    let parent = format!("{}^", found.commit.sha);
    let touched = |file: String| Touched { previous: git.last_change(&parent, &file), file };
    Change {
        touched: found.files.into_iter().take(MAX_FILES).map(touched).collect(),
        made: (found.authored, found.committed.max(found.authored)),
        commit: Some(found.commit),
    }
}

fn cause(session: &Listed, basis: Basis, chosen: &[usize]) -> Cause {
    let log = &session.document;
    let turns = matching::turns_of(log).into_iter().enumerate();
    let exchange = |(_, Turn { told, start, .. })| Exchange {
        at: DateTime::from_timestamp(start, 0).filter(|_| start > 0).map(Into::into),
        in_reply_to: told.in_reply_to,
        asked: told.request,
        answered: told.reply,
        files: told.files,
        commits: told.commits.into_iter().map(|(sha, subject)| Commit { sha, subject }).collect(),
    };
    Cause {
        session: Origin::of(session),
        basis,
        inferred: basis > Basis::File,
        turns: turns.filter(|(at, _)| chosen.contains(at)).map(exchange).collect(),
        decisions: log.items(Heading::Decisions).map(|item| flatten(item.content())).collect(),
        resume: log.resume_command().filter(|_| session.resumable == Some(true)),
    }
}
