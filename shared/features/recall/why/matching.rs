//! Which turns of a session stand behind a change. Pure.

use serde::Serialize;

use super::history::Committed;
use crate::features::recall::Commit;
use crate::log::{Document, LoggedTurn};

/// Work that is older than this when it is committed is not taken for the commit's cause.
const LONGEST_WAIT: i64 = 14 * 24 * 3600;
/// Clocks differ, and a turn may be dated a moment after its commit.
const SLACK: i64 = 120;

/// How a session is known to be behind a change, the surest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Basis {
    /// Its log records this commit.
    Commit,
    /// It opened this pull request.
    PullRequest,
    /// Its log records a change to this file.
    File,
    /// Its log names the file, and was written by another tool, which lists no changes.
    Mention,
    /// Someone names it in these turns.
    Named,
    /// It made a commit with this subject, in the same files or at the same time.
    Subject,
    /// It changed the same files, after their previous commit and before this one.
    FilesAndTime,
}

#[derive(Clone)]
pub(crate) struct Turn {
    pub logged: LoggedTurn,
    /// In Unix seconds. A turn lasts until the next one starts.
    pub start: i64,
    end: i64,
}

pub(crate) fn turns_of(log: &Document) -> Vec<Turn> {
    let mut end = log.front.ended().map_or(i64::MAX, |time| time.timestamp());
    let turn = |logged: LoggedTurn| {
        let start = logged.at.map_or(0, |at| at.timestamp());
        Turn { logged, start, end: std::mem::replace(&mut end, start) }
    };
    let mut turns: Vec<Turn> = log.logged_turns().rev().map(turn).collect();
    turns.reverse();
    turns
}

/// A file of a change, with the commit that changed it before.
pub(crate) struct Touched {
    pub file: String,
    pub previous: Option<Committed>,
}

/// A commit, or edits that are not committed yet.
pub(crate) struct Change {
    pub commit: Option<Commit>,
    /// From its first version to its last, in Unix seconds.
    pub made: (i64, i64),
    pub touched: Vec<Touched>,
}

fn is_same_hash(a: &str, b: &str) -> bool {
    a.len().min(b.len()) >= 4 && (a.starts_with(b) || b.starts_with(a))
}

impl Turn {
    pub(crate) fn holds(&self, time: i64) -> bool {
        (self.start..=self.end).contains(&time)
    }

    fn made(&self, wanted: impl Fn(&str, &str) -> bool) -> bool {
        self.logged.commits.iter().any(|commit| wanted(&commit.sha, &commit.subject))
    }
}

impl Change {
    /// Texts of which a log that has to do with it must hold one.
    pub(crate) fn clues(&self) -> Vec<&str> {
        let of_commit = self.commit.iter().flat_map(|Commit { sha, subject }| {
            let word =
                subject.split(|c: char| !c.is_ascii_alphanumeric()).max_by_key(|it| it.len());
            sha.get(..7).into_iter().chain(word.filter(|_| !subject.is_empty()))
        });
        self.touched.iter().map(|touched| touched.file.as_str()).chain(of_commit).collect()
    }

    /// The turn that made the commit, in this version or an earlier one.
    pub(crate) fn committing(&self, log: &Document, turns: &[Turn]) -> Option<(Basis, usize)> {
        let commit = self.commit.as_ref()?;
        let exact =
            turns.iter().position(|turn| turn.made(|sha, _| is_same_hash(sha, &commit.sha)));
        // Git may have told the session's close of a commit that no turn shows.
        let exact = exact.or_else(|| {
            let is_logged = log.commits().any(|it| is_same_hash(&it.sha, &commit.sha));
            turns.iter().rposition(|turn| is_logged && turn.start <= self.made.1)
        });
        let alike = || {
            let (authored, committed) = self.made;
            let shares_files = turns
                .iter()
                .flat_map(|turn| &turn.logged.files)
                .any(|file| self.touched.iter().any(|touched| touched.file == *file));
            turns.iter().rposition(|turn| {
                let was_then = turn.start - SLACK <= authored && authored - SLACK <= turn.end;
                let was_before =
                    (authored - LONGEST_WAIT..=committed + SLACK).contains(&turn.start);
                turn.made(|_, subject| subject == commit.subject)
                    && (was_then || (was_before && shares_files))
            })
        };
        exact.map(|at| (Basis::Commit, at)).or_else(|| Some((Basis::Subject, alike()?)))
    }

    /// The turns that changed one of the files between its previous commit and `until`.
    pub(crate) fn editing(&self, turns: &[Turn], until: i64) -> Vec<Turn> {
        let is_since_previous = |at: usize, touched: &Touched| {
            touched.previous.as_ref().is_none_or(|Committed { commit, authored, .. }| {
                let is_it = |sha: &str, subject: &str| {
                    is_same_hash(sha, &commit.sha) || subject == commit.subject
                };
                let made_it = |turn: &Turn| turn.start - SLACK <= *authored && turn.made(is_it);
                turns[at].end > *authored && !turns[at..].iter().any(made_it)
            })
        };
        let edits = |at: &usize| {
            let Turn { logged, start, .. } = &turns[*at];
            let is_touched = |touched: &Touched| {
                logged.files.contains(&touched.file) && is_since_previous(*at, touched)
            };
            (self.made.0.min(until) - LONGEST_WAIT..=until).contains(start)
                && self.touched.iter().any(is_touched)
        };
        (0..turns.len()).filter(edits).map(|at| turns[at].clone()).collect()
    }
}
