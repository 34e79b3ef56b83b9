//! Whether a session's branch has been merged, or is gone.

use std::fmt;

use serde::Serialize;

use super::{Recorded, is_hash};
use crate::base::git::Git;

/// The branches that work is merged into, where they exist.
const TARGETS: [&str; 6] = [
    "refs/heads/main",
    "refs/heads/master",
    "refs/heads/trunk",
    "refs/remotes/origin/HEAD",
    "refs/remotes/origin/main",
    "refs/remotes/origin/master",
];

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case", tag = "state")]
pub enum Fate {
    Merged {
        into: String,
    },
    /// No branch has its name any more, and no merge of it was found.
    Gone,
}

impl fmt::Display for Fate {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Merged { into } => write!(out, "merged into {into}"),
            Self::Gone => out.write_str("gone from this repository"),
        }
    }
}

#[derive(Default)]
pub(super) struct Finding {
    pub is_default: bool,
    pub fate: Option<Fate>,
    /// The merge came after the session's end.
    pub merged_since: bool,
}

struct Reference {
    name: String,
    sha: String,
}

struct Merge<'a> {
    into: &'a Reference,
    is_later: bool,
}

pub(super) fn of(git: &Git, session: &Recorded, is_checked_out: bool) -> Finding {
    match session.branch.as_deref().filter(|branch| !git.is_default_branch(branch)) {
        Some(branch) => of_branch(git, session, branch, is_checked_out).unwrap_or_default(),
        None => Finding { is_default: true, ..Finding::default() },
    }
}

fn of_branch(git: &Git, session: &Recorded, branch: &str, is_checked_out: bool) -> Option<Finding> {
    let names = [format!("refs/heads/{branch}"), format!("refs/remotes/origin/{branch}")];
    let (own, targets): (Vec<_>, Vec<_>) =
        references(git, &names)?.into_iter().partition(|found| names.contains(&found.name));
    // Of a branch that is gone, the session's last commit is the best that is known.
    let last_commit = session.commits.last().map(|commit| &commit.sha).filter(|sha| is_hash(sha));
    let tip = own.first().map(|own| &own.sha).or(last_commit);
    let merge = tip
        .and_then(|tip| by_ancestry(git, session, tip, &targets))
        .filter(|_| !session.commits.is_empty() || has_had_commits(git, &names[0]))
        .or_else(|| by_subject(git, session, branch, &targets));
    let fate = match &merge {
        Some(merge) => Some(Fate::Merged { into: short_name(&merge.into.name).to_owned() }),
        // A branch that is checked out has no reference until its first commit.
        None => (own.is_empty() && !is_checked_out).then_some(Fate::Gone),
    };
    Some(Finding { is_default: false, fate, merged_since: merge.is_some_and(|it| it.is_later) })
}

/// Those of `names` and of the targets that exist, local ones first.
fn references(git: &Git, names: &[String; 2]) -> Option<Vec<Reference>> {
    let listing = ["for-each-ref", "--format=%(objectname) %(refname) %(symref)"];
    let printed = git.read(&[&listing[..], &[&names[0], &names[1]], &TARGETS].concat()).ok()?;
    let mut found: Vec<Reference> = Vec::new();
    for line in printed.lines() {
        let mut fields = line.split_whitespace();
        let (sha, listed) = (fields.next()?, fields.next()?);
        let name = fields.next().unwrap_or(listed);
        // A pattern also matches the branches below it, such as `fix/one` for `fix`.
        let is_wanted = TARGETS.contains(&listed) || names.iter().any(|own| own == listed);
        if is_wanted && found.iter().all(|known| known.name != name) {
            found.push(Reference { name: name.to_owned(), sha: sha.to_owned() });
        }
    }
    Some(found)
}

/// A merge commit or a fast-forward: a target holds the branch's tip.
fn by_ancestry<'a>(
    git: &Git,
    session: &Recorded,
    tip: &str,
    targets: &'a [Reference],
) -> Option<Merge<'a>> {
    let lacks_tip = |revision: &str| {
        let missing = git.read(&["rev-list", "--max-count=1", tip, &format!("^{revision}"), "--"]);
        missing.ok().map(|printed| !printed.is_empty())
    };
    let is_first_with_its_commit = |target: &&Reference| {
        targets
            .iter()
            .find(|first| first.sha == target.sha)
            .is_some_and(|it| it.name == target.name)
    };
    let mut distinct = targets.iter().filter(is_first_with_its_commit);
    let into = distinct.find(|target| lacks_tip(&target.sha) == Some(false))?;
    let back_then = format!("{}@{{{}}}", into.name, session.ended.timestamp() - 1);
    Some(Merge { into, is_later: lacks_tip(&back_then) == Some(true) })
}

/// A branch that never had a commit of its own lies within a target too, and is not merged.
fn has_had_commits(git: &Git, reference: &str) -> bool {
    git.read(&["log", "--walk-reflogs", "--format=%gs", reference, "--"])
        .is_ok_and(|log| log.lines().any(|action| action.starts_with("commit")))
}

/// A squash, or a merge of a branch that is gone: a later subject names it or its pull request.
fn by_subject<'a>(
    git: &Git,
    session: &Recorded,
    branch: &str,
    targets: &'a [Reference],
) -> Option<Merge<'a>> {
    let number = session.pull_requests.last().and_then(|url| url.rsplit('/').next());
    let names_it = |subject: &str| {
        let from = subject.strip_prefix("Merge pull request #").and_then(|it| it.split_once('/'));
        number.is_some_and(|number| subject.ends_with(&format!("(#{number})")))
            || from.is_some_and(|(_, name)| name == branch)
            || subject.starts_with(&format!("Merge branch '{branch}'"))
    };
    let since = format!("--max-age={}", session.ended.timestamp());
    let mut args = vec!["log", "--max-count=1000", "--first-parent", "--format=%S %s", &since];
    args.extend(targets.iter().map(|target| target.name.as_str()).chain(["--"]));
    let printed = (!targets.is_empty()).then(|| git.read(&args).ok())??;
    let mut commits = printed.lines().filter_map(|line| line.split_once(' '));
    let (source, _) = commits.find(|(_, subject)| names_it(subject))?;
    Some(Merge { into: targets.iter().find(|target| target.name == source)?, is_later: true })
}

fn short_name(reference: &str) -> &str {
    reference.splitn(3, '/').nth(2).unwrap_or(reference)
}
