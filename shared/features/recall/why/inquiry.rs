//! Finds the sessions and turns behind each kind of target.

use super::history::{Committed, Repository};
use super::matching::{self, Basis, Change, Touched, Turn};
use super::{Why, line, split_line};
use crate::features::recall::{Commit, path_in_logs, sessions_where};
use crate::session::Workspace;
use crate::session::catalog::Listed;
use crate::{Error, Result};

/// Git is asked about each file's previous commit, so a huge commit is matched by so many.
const MAX_FILES: usize = 50;

/// A session, how it is known to matter, and the turns that do.
pub(super) struct Link {
    pub session: Listed,
    pub basis: Basis,
    pub turns: Vec<Turn>,
}

pub(super) struct Inquiry<'a> {
    pub space: &'a Workspace<'a>,
    pub repository: Option<&'a Repository>,
    pub why: Why,
}

impl Inquiry<'_> {
    pub(crate) fn file(&mut self, given: &str) -> Result<Vec<Link>> {
        self.file_in_logs(path_in_logs(self.space.env, given))
    }

    pub(crate) fn line(&mut self, given: &str, line: u32) -> Result<Vec<Link>> {
        self.line_in_logs(path_in_logs(self.space.env, given), line)
    }

    /// A pull request or an issue.
    pub(crate) fn number(&mut self, number: u32) -> Result<Vec<Link>> {
        let spellings = ["#", "/pull/", "/pulls/", "/issues/", "/merge_requests/"];
        let spellings = spellings.map(|start| format!("{start}{number}"));
        let names_it = |text: &str| spellings.iter().any(|it| has_word(text, it));
        let link = |session: Listed| {
            let opened = |turn: &Turn| turn.logged.pull_requests.iter().any(|url| names_it(url));
            let mut turns = matching::turns_of(&session.document);
            let Some(at) = turns.iter().position(opened) else { return named(session, &names_it) };
            // The work of a pull request is what changed since the one before.
            turns.truncate(at + 1);
            let earlier = turns[..at].iter().rposition(|it| !it.logged.pull_requests.is_empty());
            turns.drain(..earlier.map_or(0, |at| at + 1));
            turns.retain(|turn| opened(turn) || !turn.logged.files.is_empty());
            Some(Link { session, basis: Basis::PullRequest, turns })
        };
        let sessions = self.sessions_naming(&[&number.to_string()])?;
        Ok(sessions.into_iter().filter_map(link).collect())
    }

    /// A commit, a function, or something that only the logs still have.
    pub(crate) fn other(&mut self, target: &str) -> Result<Vec<Link>> {
        let name = target.trim_end_matches("()");
        let is_name = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_');
        if let Some(git) = self.repository {
            if let Some(commit) = git.resolve(target)? {
                return self.change(&change_of(git, commit));
            }
            let definitions = if is_name { git.definitions(name) } else { Vec::new() };
            if let [(file, line), others @ ..] = &definitions[..] {
                let other = |(file, line): &(String, u32)| {
                    format!("{name} is also defined at {file}:{line}")
                };
                self.why.warnings.extend(others.iter().take(5).map(other));
                return self.line_in_logs(file.clone(), *line);
            }
        }
        let is_hash = target.len() >= 7 && target.bytes().all(|byte| byte.is_ascii_hexdigit());
        let mut links = if is_hash {
            let commit = Commit { sha: target.to_ascii_lowercase(), subject: String::new() };
            self.change(&Change { commit: Some(commit), made: (0, 0), touched: Vec::new() })?
        } else if target.trim().is_empty() {
            Vec::new()
        } else {
            self.file(split_line(target).map_or(target, |(file, _)| file))?
        };
        if links.is_empty() && is_name {
            (self.why.file, self.why.commit) = (None, None);
            let sessions = self.sessions_naming(&[name])?.into_iter();
            links.extend(sessions.filter_map(|it| named(it, &|text| has_word(text, name))));
        }
        if links.is_empty() {
            let what = format!("“{target}” is no file or commit here, and no log has it");
            let hint = "give FILE, FILE:LINE, a function's name, a commit or '#NUMBER'";
            return Err(Error::failed(what, hint));
        }
        Ok(links)
    }

    fn sessions_naming(&mut self, texts: &[&str]) -> Result<Vec<Listed>> {
        let names_one = |log: &str| texts.iter().any(|text| log.contains(text));
        let listing = sessions_where(self.space, names_one, |_| true)?;
        self.why.warnings.extend(listing.warnings);
        Ok(listing.sessions)
    }

    fn file_in_logs(&mut self, file: String) -> Result<Vec<Link>> {
        let names = self.repository.map_or(vec![file.clone()], |git| git.names_of(&file));
        self.why.file = Some(file);
        let names: Vec<&str> = names.iter().map(String::as_str).collect();
        let link = |session: Listed| {
            let (log, mut turns) = (&session.document, matching::turns_of(&session.document));
            turns.retain(|turn| turn.logged.files.iter().any(|it| names.contains(&it.as_str())));
            let basis = if !turns.is_empty() || log.files_changed().any(|it| names.contains(&it)) {
                Basis::File
            } else {
                log.format().is_none().then_some(Basis::Mention)?
            };
            Some(Link { session, basis, turns })
        };
        Ok(self.sessions_naming(&names)?.into_iter().filter_map(link).collect())
    }

    fn line_in_logs(&mut self, file: String, line: u32) -> Result<Vec<Link>> {
        let Some(git) = self.repository.filter(|git| git.last_change("HEAD", &file).is_some())
        else {
            let warning = format!("git has no history of {file}, so this is about the whole file");
            self.why.warnings.push(warning);
            return self.file_in_logs(file);
        };
        let blamed = git.blame(&file, line)?;
        let change = match blamed.sha.map(|sha| git.resolve(&sha)).transpose()?.flatten() {
            Some(found) => change_of(git, Committed { files: vec![blamed.file.clone()], ..found }),
            None => {
                let now = self.space.env.now.timestamp();
                let previous = git.last_change("HEAD", &file);
                let touched = vec![Touched { file: file.clone(), previous }];
                Change { commit: None, made: (now, now), touched }
            }
        };
        let mut links = self.change(&change)?;
        line::narrow(self.space.env, &mut links, &blamed.file, &blamed.text);
        (self.why.file, self.why.line) = (Some(file), Some(line));
        self.why.line_text = Some(blamed.text);
        Ok(links)
    }

    fn change(&mut self, change: &Change) -> Result<Vec<Link>> {
        self.why.commit.clone_from(&change.commit);
        let read = |session: Listed| {
            let turns = matching::turns_of(&session.document);
            (change.committing(&session.document, &turns), turns, session)
        };
        let read: Vec<_> = self.sessions_naming(&change.clues())?.into_iter().map(read).collect();
        let surest = read.iter().filter_map(|(found, ..)| Some(found.as_ref()?.0)).min();

        let (mut links, mut others, mut explained) = (Vec::new(), Vec::new(), false);
        let mut until = change.made.1;
        for (found, all, session) in read {
            let Some((basis, at)) = found.filter(|(basis, _)| Some(*basis) == surest) else {
                others.push((session, all));
                continue;
            };
            let mut turns = change.editing(&all[..at], all[at].start);
            turns.push(all[at].clone());
            let is_touched = |file: &String| change.touched.iter().any(|own| own.file == *file);
            explained |= turns.iter().flat_map(|turn| &turn.logged.files).any(is_touched);
            until = until.min(all[at].start);
            links.push(Link { session, basis, turns });
        }
        // A session may only have committed what another one wrote.
        for (session, all) in others.into_iter().filter(|_| !explained) {
            let turns = change.editing(&all, until);
            if !turns.is_empty() {
                links.push(Link { session, basis: Basis::FilesAndTime, turns });
            }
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

/// The session's turns in which someone names something.
fn named(session: Listed, names_it: &dyn Fn(&str) -> bool) -> Option<Link> {
    let mut turns = matching::turns_of(&session.document);
    turns.retain(|Turn { logged: turn, .. }| {
        let lists =
            [&turn.follow_ups, &turn.pastes, &turn.plans, &turn.explanations, &turn.replies];
        let subjects = turn.commits.iter().map(|commit| &commit.subject);
        lists
            .into_iter()
            .flatten()
            .chain(subjects)
            .chain([&turn.request.text])
            .any(|it| names_it(it))
    });
    (!turns.is_empty()).then_some(Link { session, basis: Basis::Named, turns })
}

/// `#32` is not in `#323`, nor `parse` in `reparse`.
pub(super) fn has_word(text: &str, word: &str) -> bool {
    let is_part = |c: char| c.is_alphanumeric() || c == '_';
    text.match_indices(word).any(|(at, _)| {
        let joins_before = word.starts_with(is_part) && text[..at].ends_with(is_part);
        !joins_before && !text[at + word.len()..].starts_with(is_part)
    })
}
