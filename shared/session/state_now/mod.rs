//! Checks what a session recorded against the repository as it is now.
//!
//! Invariant: every value here is git's answer at this moment. Where git gives none in time, the
//! value is empty, and nothing is claimed.

mod fate;

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use chrono::{DateTime, Local};
use serde::Serialize;

pub use fate::Fate;

use crate::base::files;
use crate::base::git::Git;
use crate::facts::model::Commit;
use crate::log::Document;
use crate::log::session_log::Status;
use crate::session::Workspace;
use crate::store::Checkout;

/// No more commits than this are looked at.
pub const MAX_COMMITS: usize = 100;

/// What has become of a session's work.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct StateNow {
    /// The commits that its branch has gained since, newest first.
    pub commits: Vec<Commit>,
    /// All that is uncommitted in its checkout, its own files first. None if that is unknown, or
    /// if another branch is checked out there now.
    pub uncommitted: Option<Vec<String>>,
    /// Those of the uncommitted files that the session changed.
    pub left_uncommitted: Vec<String>,
    /// The files that were modified after it ended, and so after its checks.
    pub changed_since: Vec<String>,
    pub branch: Option<Fate>,
    /// Its branch was merged after it ended, with nothing left behind. That settles its question
    /// and its failing checks.
    pub is_settled: bool,
    /// Its branch is one that all kinds of work meet on, or it had none.
    #[serde(skip)]
    pub on_default_branch: bool,
}

/// Asks git about the sessions of one project. Each checkout's status is asked for once.
pub struct GitCheck<'a> {
    space: &'a Workspace<'a>,
    limit: Duration,
    statuses: RefCell<HashMap<PathBuf, Option<Vec<String>>>>,
}

/// What a log says that git can be asked about.
struct Recorded {
    branch: Option<String>,
    ended: DateTime<Local>,
    /// The commit that it ended on.
    head: Option<String>,
    commits: Vec<Commit>,
    pull_requests: Vec<String>,
}

impl<'a> GitCheck<'a> {
    /// Git gets `limit` for each session.
    pub fn new(space: &'a Workspace<'a>, limit: Duration) -> Self {
        Self { space, limit, statuses: RefCell::default() }
    }

    pub fn state_now(&self, session: &Document) -> StateNow {
        let recorded = Recorded::of(self.space, session);
        let Some((checkout, recorded)) = self.checkout_of(session).zip(recorded) else {
            return StateNow { on_default_branch: true, ..StateNow::default() };
        };
        let git = Git::new(&checkout.root, self.limit);
        let current = checkout.branch();
        let is_checked_out = recorded.branch.is_none() || recorded.branch == current;
        let (gained, finding, uncommitted) = thread::scope(|scope| {
            let gained = thread::Builder::new().spawn_scoped(scope, || recorded.gained(&git));
            let finding = thread::Builder::new()
                .spawn_scoped(scope, || fate::of(&git, &recorded, is_checked_out));
            let uncommitted = is_checked_out.then(|| self.status(&git, &checkout.root)).flatten();
            (joined(gained), joined(finding), uncommitted)
        });
        let (commits, committed_files) = gained.flatten().unwrap_or_default();
        let finding = finding.unwrap_or_default();

        let own: BTreeSet<&str> = session.files_changed().collect();
        let (left, others): (Vec<String>, Vec<String>) =
            uncommitted.iter().flatten().cloned().partition(|path| own.contains(path.as_str()));
        let is_newer = |path: &&String| {
            files::modified(&checkout.root.join(path))
                .is_some_and(|time| time.timestamp() > recorded.ended.timestamp())
        };
        // Whoever changed them, the times of another branch's files say nothing of this one.
        let committed_files = self.without_logs(&checkout.root, committed_files);
        let committed_files = committed_files.iter().filter(|_| is_checked_out);
        let changed: BTreeSet<&String> =
            left.iter().chain(&others).chain(committed_files).filter(is_newer).collect();
        let state = StateNow {
            commits,
            changed_since: changed.into_iter().cloned().collect(),
            uncommitted: uncommitted.map(|_| [left.clone(), others].concat()),
            is_settled: finding.merged_since && left.is_empty(),
            left_uncommitted: left,
            branch: finding.fate,
            on_default_branch: finding.is_default,
        };
        self.redacted(state)
    }

    /// The session's own checkout while that is one of this project, else the project's first.
    fn checkout_of(&self, session: &Document) -> Option<Checkout> {
        let first = Checkout::find(&self.space.project.root)?;
        let own = session.front.checkout().and_then(|root| Checkout::at(Path::new(&root)));
        Some(own.filter(|own| own.primary == first.primary).unwrap_or(first))
    }

    fn status(&self, git: &Git, root: &Path) -> Option<Vec<String>> {
        let mut statuses = self.statuses.borrow_mut();
        let ask = || Some(self.without_logs(root, git.status()?.uncommitted));
        statuses.entry(root.to_owned()).or_insert_with(ask).clone()
    }

    /// A store may lie in the checkout. Its files are not the work.
    fn without_logs(&self, root: &Path, mut paths: Vec<String>) -> Vec<String> {
        let store = &self.space.store.root;
        paths.retain(|path| root.starts_with(store) || !root.join(path).starts_with(store));
        paths
    }

    /// A subject is someone's own text, and it is about to enter a model's context.
    fn redacted(&self, mut state: StateNow) -> StateNow {
        if !state.commits.is_empty() {
            let redactor = self.space.rules().redactor;
            for commit in &mut state.commits {
                commit.subject = redactor.redact(&commit.subject).into_owned();
            }
        }
        state
    }
}

fn joined<T>(thread: std::io::Result<thread::ScopedJoinHandle<'_, T>>) -> Option<T> {
    thread.ok()?.join().ok()
}

impl Recorded {
    fn of(space: &Workspace<'_>, session: &Document) -> Option<Self> {
        // A crashed session is closed later, perhaps on a commit that it never saw.
        let was_closed_in_time = session.front.status() != Status::Recovered;
        Some(Self {
            branch: space.branch_of(&session.front),
            ended: session.front.ended()?,
            head: session.state().commit.filter(|sha| was_closed_in_time && is_hash(sha)),
            commits: session.commits().collect(),
            pull_requests: session.pull_requests().collect(),
        })
    }

    /// The commits that the branch has gained, and the files that they touch.
    fn gained(&self, git: &Git) -> Option<(Vec<Commit>, Vec<String>)> {
        let tip = self.branch.as_ref().map_or("HEAD".into(), |name| format!("refs/heads/{name}"));
        let most = format!("--max-count={MAX_COMMITS}");
        let log = |since: &str| {
            let format = "--format=%x00%h %ct %s";
            git.read(&["log", &most, format, "--name-only", "--no-renames", since, &tip, "--"]).ok()
        };
        let by_hash = self.head.as_ref().and_then(|head| log(&format!("^{head}")));
        let printed = by_hash.or_else(|| log(&format!("--max-age={}", self.ended.timestamp())))?;
        let (mut commits, mut files) = (Vec::new(), Vec::new());
        for entry in printed.split('\0').skip(1) {
            let mut lines = entry.lines();
            let (sha, rest) = lines.next()?.split_once(' ')?;
            let (time, subject) = rest.split_once(' ').unwrap_or((rest, ""));
            let commit = Commit { sha: sha.to_owned(), subject: subject.to_owned() };
            if !self.made(&commit, time.parse().ok()?) {
                commits.push(commit);
                files.extend(lines.filter(|line| !line.is_empty()).map(str::to_owned));
            }
        }
        Some((commits, files))
    }

    fn made(&self, commit: &Commit, time: i64) -> bool {
        self.commits.iter().any(|own| {
            let same_hash = is_hash(&own.sha)
                && (own.sha.starts_with(&commit.sha) || commit.sha.starts_with(&own.sha));
            same_hash || (own.subject == commit.subject && time <= self.ended.timestamp())
        })
    }
}

/// A log can be edited, so only plain digits go on to git.
fn is_hash(text: &str) -> bool {
    text.len() >= 4 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}
