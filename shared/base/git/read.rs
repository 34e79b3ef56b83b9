//! Questions to git about one checkout, with one deadline for all of them.
//!
//! Invariant: git takes no lock, writes nothing, reaches no network, and starts no program that a
//! repository could name. A question that gets no answer is `None`, never an empty list.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use chrono::{DateTime, Utc};

use crate::base::error::IoContext;
use crate::base::process;
use crate::{Error, Result};

/// The most commits in one answer.
pub(super) const MAX_COMMITS: &str = "--max-count=1000";

const SETTINGS: [&str; 5] = [
    // Empty, since git before 2.36 would take `false` for a program's name.
    "core.fsmonitor=",
    "core.hooksPath=/dev/null",
    "log.showSignature=false",
    "color.ui=false",
    "i18n.logOutputEncoding=UTF-8",
];

/// Set inside a git hook or alias, these would point git at another repository.
const REDIRECTS: [&str; 6] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_CONFIG",
];

/// Threads may share one, to ask side by side. Paths are relative to the checkout's top folder.
#[derive(Debug)]
pub struct Git {
    pub(super) root: PathBuf,
    deadline: Instant,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Commit {
    pub sha: String,
    /// Not redacted.
    pub subject: String,
    /// When it was committed, to the second.
    pub at: DateTime<Utc>,
}

impl Commit {
    pub fn short_sha(&self) -> &str {
        self.sha.get(..7).unwrap_or(&self.sha)
    }
}

impl Git {
    /// `limit` counts from now, and covers every question.
    pub fn new(root: &Path, limit: Duration) -> Self {
        Self { root: root.to_owned(), deadline: Instant::now() + limit }
    }

    /// The commit that is checked out.
    pub fn head(&self) -> Option<Commit> {
        self.log(&["--max-count=1", "HEAD"])?.pop()
    }

    /// The commits that HEAD has and `sha` has not, newest first.
    pub fn commits_since(&self, sha: &str) -> Option<Vec<Commit>> {
        let is_hash = sha.len() >= 4 && sha.bytes().all(|byte| byte.is_ascii_hexdigit());
        is_hash.then(|| self.log(&[MAX_COMMITS, &format!("{sha}..HEAD")]))?
    }

    /// HEAD's commits that are dated later than `time`, newest first.
    pub fn commits_after(&self, time: DateTime<Utc>) -> Option<Vec<Commit>> {
        self.log(&[MAX_COMMITS, &format!("--max-age={}", time.timestamp() + 1), "HEAD"])
    }

    /// Whether all kinds of work meet on this branch.
    pub fn is_default_branch(&self, branch: &str) -> bool {
        match self.read(&["symbolic-ref", "-q", "refs/remotes/origin/HEAD"]) {
            Ok(head) => head.strip_prefix("refs/remotes/origin/") == Some(branch),
            Err(_) => {
                ["main", "master", "trunk"].contains(&branch)
                    || self.read(&["config", "init.defaultBranch"]).is_ok_and(|name| name == branch)
            }
        }
    }

    /// What a command printed that reads only history or settings.
    pub fn read(&self, args: &[&str]) -> Result<String> {
        self.finish(self.command(), args)
    }

    /// Like [`Self::read`], for a command that opens the checkout's files, as `blame` does.
    pub fn read_files(&self, args: &[&str]) -> Result<String> {
        self.read_without(&self.filters()?, args)
    }

    pub(super) fn read_without(&self, filters: &[String], args: &[&str]) -> Result<String> {
        let mut git = self.command();
        for filter in filters {
            for setting in ["clean=", "smudge=", "process=", "required=false"] {
                git.arg("-c").arg(format!("{filter}.{setting}"));
            }
        }
        self.finish(git, args)
    }

    /// Each `filter.NAME` that is configured. Git has no switch that turns them all off.
    pub(super) fn filters(&self) -> Result<Vec<String>> {
        let mut git = self.command();
        git.args(["config", "-z", "--name-only", "--get-regexp", r"^filter\."]);
        let output = process::run(&mut git, b"", self.time_left()?)?;
        // 1 says that there is none. `-c` cannot spell a name that holds `=`.
        let keys = String::from_utf8(output.stdout)
            .ok()
            .filter(|keys| matches!(output.status.code(), Some(0 | 1)) && !keys.contains('='))
            .ok_or_else(|| Error::failed("git's filters could not be turned off", ""))?;
        let mut filters: Vec<_> =
            keys.split('\0').filter_map(|key| Some(key.rsplit_once('.')?.0.to_owned())).collect();
        filters.dedup();
        Ok(filters)
    }

    fn log(&self, args: &[&str]) -> Option<Vec<Commit>> {
        let printed = self.read(&[&["log", "--format=%H %ct %s"], args, &["--"]].concat()).ok()?;
        printed.lines().map(parse_commit).collect()
    }

    fn command(&self) -> Command {
        let mut git = super::command(&self.root);
        git.args(SETTINGS.iter().flat_map(|setting| ["-c", setting]));
        // A partial clone fetches what it lacks. An older git knows only the second variable.
        git.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "none");
        for name in REDIRECTS {
            git.env_remove(name);
        }
        git
    }

    fn finish(&self, mut git: Command, args: &[&str]) -> Result<String> {
        let (verb, rest) = args.split_at(args.len().min(1));
        git.args(verb);
        if matches!(verb, ["log" | "show" | "diff" | "blame"]) {
            git.args(["--no-textconv", "--no-ext-diff"]);
        }
        super::output_within(git.args(rest), self.time_left()?)
    }

    fn time_left(&self) -> Result<Duration> {
        let left = self.deadline.checked_duration_since(Instant::now());
        left.ok_or(std::io::ErrorKind::TimedOut.into()).at("run", Path::new("git"))
    }
}

pub(super) fn parse_commit(line: &str) -> Option<Commit> {
    let mut fields = line.splitn(3, ' ');
    let sha = fields.next()?.to_owned();
    let at = DateTime::from_timestamp(fields.next()?.parse().ok()?, 0)?;
    Some(Commit { sha, at, subject: fields.next().unwrap_or_default().to_owned() })
}
