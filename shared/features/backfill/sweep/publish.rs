//! Commits and pushes the logs that a sweep wrote into a git repository, and nothing else.
//!
//! Invariant: what is pushed is the upstream branch plus commits of the sweep's own. It never
//! forces. When the upstream has moved, the sweep takes back its own unpushed commits (their files
//! stay on disk), fast-forwards if git finds the user's work clear of that, and commits again.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::base::error::IoContext;
use crate::base::files::{self, MAX_DOCUMENT_BYTES};
use crate::base::git;
use crate::base::text::count;
use crate::features::backfill::renumber;
use crate::features::sync::remote;
use crate::{Error, Result};

const TRAILER: &str = "Recovered-by: wrapup sweep";
const ATTEMPTS: usize = 3;
const UNFINISHED: [(&str, &str); 6] = [
    ("MERGE_HEAD", "merge"),
    ("rebase-merge", "rebase"),
    ("rebase-apply", "rebase"),
    ("CHERRY_PICK_HEAD", "cherry-pick"),
    ("REVERT_HEAD", "revert"),
    ("BISECT_LOG", "bisection"),
];

/// The top folder of the repository that holds `dir`.
pub(crate) fn repository_of(dir: &Path) -> Result<Option<PathBuf>> {
    match git::run(dir, ["rev-parse", "--show-toplevel"]) {
        Ok(top) => Ok(Some(files::real_path(Path::new(&top)).at("find", dir)?)),
        Err(error) if error.is_passing() => Err(error),
        Err(_) => Ok(None),
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Published {
    Pushed,
    /// The repository has no remote.
    Committed,
    /// Git ignores every one of the logs, or they are gone.
    Ignored,
}

pub(crate) struct Publisher<'a> {
    root: &'a Path,
    /// Relative to the root, as git spells them.
    logs: BTreeSet<String>,
    /// The new path of each log whose number another clone had taken.
    pub moved: HashMap<PathBuf, PathBuf>,
}

struct Upstream {
    remote: String,
    branch: String,
    tracking: String,
}

impl<'a> Publisher<'a> {
    /// The paths have their links resolved.
    pub(crate) fn new(root: &'a Path, logs: &[PathBuf]) -> Self {
        let relative = |log: &PathBuf| {
            let is_gone = matches!(log.try_exists(), Ok(false));
            let path = log.strip_prefix(root).ok().filter(|_| !is_gone)?.to_str()?.to_owned();
            Some(if cfg!(windows) { path.replace('\\', "/") } else { path })
        };
        Self { root, logs: logs.iter().filter_map(relative).collect(), moved: HashMap::new() }
    }

    /// An error says why the logs are not pushed yet. They are on disk either way.
    pub(crate) fn publish(&mut self) -> Result<Published> {
        let branch = self.quiet_branch()?;
        let listed =
            self.listed(&["ls-files", "-z", "--cached", "--others", "--exclude-standard"])?;
        self.logs.retain(|log| listed.contains(log));
        if self.logs.is_empty() {
            return Ok(Published::Ignored);
        }
        if self.git(&["remote"])?.is_empty() {
            return self.commit().map(|()| Published::Committed);
        }
        let mut attempt = 1;
        loop {
            let ready = self.upstream(&branch).and_then(|up| self.catch_up(&up).map(|()| up));
            self.commit()?;
            let upstream = ready?;
            let tip = self.git(&["rev-parse", "HEAD"])?;
            self.own_files(&upstream, &tip)?;
            match self.push(&upstream, &tip) {
                Err(_) if attempt < ATTEMPTS => attempt += 1,
                pushed => return pushed.map(|()| Published::Pushed),
            }
        }
    }

    fn git(&self, args: &[&str]) -> Result<String> {
        git::run(self.root, args)
    }

    /// The paths that a listing command gives for the logs' folders.
    fn listed(&self, args: &[&str]) -> Result<HashSet<String>> {
        let folders: BTreeSet<_> =
            self.logs.iter().map(|log| files::parent_of(Path::new(log))).collect();
        let output = git::output_of(git::command(self.root).args(args).arg("--").args(folders))?;
        Ok(remote::fields(output.as_bytes()).into_iter().collect())
    }

    fn on_files(&self, args: &[&str], paths: &[&String]) -> Result<()> {
        // With no paths, git would take all.
        if paths.is_empty() {
            return Ok(());
        }
        let list: String = paths.iter().flat_map(|path| [path, "\0"]).collect();
        let mut command = remote::command(self.root);
        command.args(args).args(["--pathspec-from-file=-", "--pathspec-file-nul"]);
        remote::finish(&mut command, list.as_bytes()).map(drop)
    }

    /// The current branch, unless the user is in the middle of something.
    fn quiet_branch(&self) -> Result<String> {
        let git_dir = PathBuf::from(self.git(&["rev-parse", "--absolute-git-dir"])?);
        match UNFINISHED.iter().find(|(file, _)| git_dir.join(file).exists()) {
            Some((_, what)) => Err(held(format!("a {what} is in progress"))),
            None => self
                .git(&["symbolic-ref", "-q", "HEAD"])
                .map_err(|_| held("no branch is checked out")),
        }
    }

    fn upstream(&self, branch: &str) -> Result<Upstream> {
        let format = "--format=%(upstream:remotename)%00%(upstream:remoteref)%00%(upstream)";
        let fields = remote::fields(self.git(&["for-each-ref", format, branch])?.as_bytes());
        match <[String; 3]>::try_from(fields) {
            // A branch cut from `origin/main` tracks it, but is not meant to be pushed there.
            Ok([remote, theirs, tracking]) if theirs == branch && remote != "." => {
                Ok(Upstream { remote, branch: theirs, tracking })
            }
            _ => Err(held("the branch has no upstream of the same name")),
        }
    }

    /// The files of the unpushed commits, provided that the sweep made every one of them.
    fn own_files(&self, upstream: &Upstream, tip: &str) -> Result<Vec<String>> {
        let range = format!("{}..{tip}", upstream.tracking);
        let all = self.git(&["rev-list", &range])?;
        let own = self.git(&["rev-list", "--no-merges", "-F", "--grep", TRAILER, &range])?;
        let touched = self.git(&[
            "log",
            "--format=",
            "--name-only",
            "--no-renames",
            "--no-show-signature",
            &range,
        ])?;
        let touched: Vec<_> =
            touched.lines().filter(|path| !path.is_empty()).map(str::to_owned).collect();
        let is_log = |path: &String| path.contains("-session-") && path.ends_with(".md");
        if all != own || !touched.iter().all(is_log) {
            return Err(held("the branch has unpushed commits of your own"));
        }
        Ok(touched)
    }

    fn catch_up(&mut self, upstream: &Upstream) -> Result<()> {
        let refspec = format!("+{}:{}", upstream.branch, upstream.tracking);
        let fetch =
            ["fetch", "-q", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--"];
        remote::run(self.root, &[&fetch[..], &[&upstream.remote, &refspec]].concat())?;
        let tip = self.git(&["rev-parse", "HEAD"])?;
        let own = self.own_files(upstream, &tip)?;
        let base = self.git(&["merge-base", &tip, &upstream.tracking])?;
        if base == self.git(&["rev-parse", &upstream.tracking])? {
            return Ok(());
        }
        self.git(&["update-ref", "-m", "wrapup sweep: catch up", "HEAD", &base, &tip])?;
        self.on_files(&["reset", "-q"], &own.iter().collect::<Vec<_>>())?;
        self.logs.extend(own);
        self.make_way(upstream)?;
        let merge = [
            "merge",
            "-q",
            "--ff-only",
            "--no-autostash",
            "--no-overwrite-ignore",
            &upstream.tracking,
        ];
        remote::run(self.root, &merge)
            .map(drop)
            .map_err(|_| held("the upstream changed files that you are working on"))
    }

    /// Renumbers each new log whose name the upstream has given to another.
    fn make_way(&mut self, upstream: &Upstream) -> Result<()> {
        let theirs = self.listed(&["ls-tree", "-rz", "--name-only", &upstream.tracking])?;
        let untracked = self.listed(&["ls-files", "-z", "--others"])?;
        for log in
            self.logs.clone().iter().filter(|log| theirs.contains(*log) && untracked.contains(*log))
        {
            let path = self.root.join(log);
            let upstream_id = self.git(&["rev-parse", &format!("{}:{log}", upstream.tracking)])?;
            if self.git(&["hash-object", "--", log])? == upstream_id {
                self.on_files(&["add"], &[log])?;
                continue;
            }
            let sibling = |name: &str| format!("{}{name}", log.trim_end_matches(|c| c != '/'));
            let bytes = files::read(&path, MAX_DOCUMENT_BYTES)?;
            let copy =
                renumber::copy_to_free_name(&path, &bytes, |name| theirs.contains(&sibling(name)))?;
            files::discard(&path)?;
            self.logs.remove(log);
            self.logs.insert(sibling(&files::name_of(&copy)));
            let first_name =
                self.moved.iter().find(|(_, to)| **to == path).map(|(from, _)| from.clone());
            self.moved.insert(first_name.unwrap_or(path), copy);
        }
        Ok(())
    }

    fn commit(&self) -> Result<()> {
        let changed = self.listed(&["status", "--porcelain", "-z", "--no-renames", "-uall"])?;
        let changed = changed.iter().filter_map(|line| self.logs.get(line.get(3..)?));
        let changed: Vec<_> = changed.collect();
        let message = format!("Recover {}\n\n{TRAILER}", count(changed.len(), "session log"));
        self.on_files(&["add"], &changed)?;
        // Signing could ask for a passphrase. The repository's hooks do run: one may scan for secrets.
        let commit = ["commit", "-q", "--only", "--no-gpg-sign", "-m", &message];
        self.on_files(&commit, &changed).inspect_err(|_| {
            // Left staged, they would slip into the user's next commit.
            let _ = self.on_files(&["reset", "-q"], &changed);
        })
    }

    fn push(&self, upstream: &Upstream, tip: &str) -> Result<()> {
        let push =
            ["push", "-q", "--no-follow-tags", "--no-signed", "--recurse-submodules=no", "--"];
        let refspec = format!("{tip}:{}", upstream.branch);
        remote::run(self.root, &[&push[..], &[&upstream.remote, &refspec]].concat()).map(drop)
    }
}

fn held(why: impl Into<String>) -> Error {
    Error::failed(why, "")
}
