//! The commits that a command made, whether git announced them or was told to be quiet.

use super::model::Commit;
use super::rules::MAX_PER_CALL;
use crate::base::text;
use crate::shell::{Analysis, GitStep};

pub(crate) const MAX_SUBJECT_CHARS: usize = 1000;
/// Git's words, and those of hook runners, for a commit that did not happen.
const REFUSALS: [&str; 8] = [
    "nothing to commit",
    "nothing added to commit",
    "no changes added to commit",
    "Aborting commit",
    "fatal: ",
    "error: ",
    "....Failed",
    "husky - ",
];

#[derive(Debug, Default)]
pub(crate) struct Made {
    /// Without those of which neither the subject nor the hash is known.
    pub commits: Vec<Commit>,
    /// The command's `git commit` calls worked.
    pub worked: bool,
    /// Where a hard reset said that it left HEAD.
    pub head: Option<Commit>,
}

/// `reported` is the hash that the client saw. `succeeded` is about the command as a whole.
pub(crate) fn made_by(
    analysis: &Analysis,
    output: &str,
    reported: Option<&str>,
    succeeded: bool,
) -> Made {
    let mut commits: Vec<_> =
        if analysis.commits { announced(output).collect() } else { Vec::new() };
    let subjects: Vec<_> = analysis.git_steps.iter().filter_map(subject_of).collect();
    let is_announced = |subject: &str| commits.iter().any(|it| it.subject.starts_with(subject));
    let quiet = subjects.iter().filter(|subject| subject.is_none_or(|it| !is_announced(it)));
    let quiet: Vec<_> = quiet.take(subjects.len().saturating_sub(commits.len())).collect();
    let mut worked = !commits.is_empty() || reported.is_some();
    let is_refused = REFUSALS.iter().any(|refusal| output.contains(refusal));
    // A push that git answered came after the commit.
    let went_on = analysis.pushes && output.lines().any(|line| line.starts_with("To "));
    let last_shown = || analysis.shows_last_commit.then(|| first_listed(output)).flatten();
    for subject in &quiet {
        let listed = subject.and_then(|subject| hash_beside(subject, output));
        if listed.is_none() && !went_on && (!succeeded || is_refused) {
            continue;
        }
        worked = true;
        let shown = last_shown().filter(|_| subjects.len() == 1);
        commits.extend(match subject {
            None => shown,
            Some(subject) => {
                let bare = shown.filter(|it| it.subject.is_empty()).map(|it| it.sha);
                let sha = listed.or(bare).unwrap_or_default();
                Some(Commit { sha, subject: (*subject).to_owned() })
            }
        });
    }
    add_reported(&mut commits, reported.filter(|sha| is_hash(sha)), output);
    // Quiet and announced commits may be mixed.
    commits.sort_by_key(|commit| subjects.iter().position(|it| *it == Some(&commit.subject)));
    let head = output.lines().rev().find_map(|line| listed(line.strip_prefix("HEAD is now at ")?));
    Made { commits, worked, head }
}

fn subject_of(step: &GitStep) -> Option<Option<&str>> {
    match step {
        GitStep::Commit { subject, .. } => Some(subject.as_deref()),
        _ => None,
    }
}

fn add_reported(commits: &mut Vec<Commit>, sha: Option<&str>, output: &str) {
    let Some(sha) = sha else { return };
    let is_it = |it: &Commit| it.sha.get(..7) == sha.get(..7);
    if commits.iter().any(is_it) {
        return;
    }
    match commits.iter_mut().rfind(|commit| commit.sha.is_empty()) {
        Some(commit) => sha.clone_into(&mut commit.sha),
        None => {
            let listed = output.lines().filter_map(listed).find(is_it);
            commits.push(listed.unwrap_or(Commit { sha: sha.to_owned(), subject: String::new() }));
        }
    }
}

/// The hash that `git log` printed for the commit with this subject.
pub(crate) fn hash_beside(subject: &str, output: &str) -> Option<String> {
    let mut header = None;
    output.lines().find_map(|line| {
        if let Some(commit) = line.strip_prefix("commit ").and_then(listed) {
            header = Some(commit.sha);
        }
        let long = header.clone().filter(|_| line.strip_prefix("    ") == Some(subject));
        long.or(listed(line).filter(|commit| commit.subject == subject).map(|commit| commit.sha))
    })
}

fn first_listed(output: &str) -> Option<Commit> {
    output.lines().find_map(listed)
}

/// `3fa91c2 (HEAD -> main) Subject`, or a hash alone.
fn listed(line: &str) -> Option<Commit> {
    let line = line.trim_start_matches(['*', '|', ' ']).trim_end();
    let (sha, rest) = line.split_once(' ').unwrap_or((line, ""));
    let undecorated = rest.strip_prefix("(HEAD").and_then(|rest| rest.split_once(") "));
    commit(sha, undecorated.map_or(rest, |(_, subject)| subject))
}

/// `[main 3fa91c2] Subject`.
fn announced(output: &str) -> impl Iterator<Item = Commit> {
    let announced = |line: &str| {
        let (place, subject) = line.strip_prefix('[')?.split_once("] ")?;
        commit(place.rsplit_once(' ')?.1, subject)
    };
    output.split(['\n', '\r']).filter_map(announced).take(MAX_PER_CALL)
}

fn commit(sha: &str, subject: &str) -> Option<Commit> {
    let subject = || text::head(subject, MAX_SUBJECT_CHARS).into_owned();
    is_hash(sha).then(|| Commit { sha: sha.to_owned(), subject: subject() })
}

fn is_hash(word: &str) -> bool {
    (7..=64).contains(&word.len()) && word.bytes().all(|it| matches!(it, b'0'..=b'9' | b'a'..=b'f'))
}
