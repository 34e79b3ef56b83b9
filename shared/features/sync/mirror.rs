//! A bare repository between the stores and the remote. With no work tree, git never writes into
//! a store, converts a line end or leaves a conflict marker.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::base::files;
use crate::features::sync::remote;
use crate::store::Lock;
use crate::{Env, Error, Result};

const BRANCH: &str = "refs/heads/main";
const THEIRS: &str = "refs/remotes/origin/main";
/// The last commit of the remote that the stores have taken in.
const BASE: &str = "refs/wrapup/base";
const FILE_MODE: &str = "100644";

/// The id of each file's content, by its path.
pub(crate) type Tree = BTreeMap<String, String>;

pub(crate) struct Mirror(PathBuf);

impl Mirror {
    /// Beside the stores, since deleting the state folder must not turn syncing off.
    pub(crate) fn of(env: &Env) -> Self {
        Self(env.stores_dir.with_file_name("sync.git"))
    }

    pub(crate) fn exists(&self) -> bool {
        self.0.join("HEAD").is_file()
    }

    /// Whoever holds the sync's lock is the only user of this repository, so git's own are stale.
    pub(crate) fn clear_stale_locks(&self, _sync: &Lock) -> Result<()> {
        let top = files::names_in(&self.0)?.into_iter().map(|name| self.0.join(name));
        top.chain(files::all_under(&self.0.join("refs"))?)
            .filter(|path| path.extension().is_some_and(|end| end == "lock"))
            .try_for_each(|path| files::discard(&path))
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut git = remote::command(&self.0);
        git.env("GIT_DIR", &self.0)
            .env("GIT_INDEX_FILE", self.0.join("index"))
            .env_remove("GIT_WORK_TREE");
        git.args(["-c", "user.name=wrapup", "-c", "user.email=wrapup@localhost"]).args(args);
        git
    }

    fn git(&self, args: &[&str], input: &[u8]) -> Result<Vec<u8>> {
        remote::finish(&mut self.command(args), input)
    }

    fn ask(&self, args: &[&str]) -> Result<Option<String>> {
        let answer = remote::ask(&mut self.command(args))?;
        Ok(answer.map(|text| String::from_utf8_lossy(&text).trim_end().to_owned()))
    }

    fn text(&self, args: &[&str], input: &str) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.git(args, input.as_bytes())?).trim_end().to_owned())
    }

    pub(crate) fn remote(&self) -> Result<Option<String>> {
        if self.exists() { self.ask(&["config", "remote.origin.url"]) } else { Ok(None) }
    }

    /// Takes a remote, once it has answered and is known to hold nothing but wrapup's stores.
    pub(crate) fn connect(&self, url: &str, is_ours: impl Fn(&Tree) -> bool) -> Result<()> {
        files::create_dir(&self.0)?;
        self.git(&["init", "-q", "--bare"], b"")?;
        if let Some(tip) = self.fetch(url)?
            && !is_ours(&self.tree(&tip)?)
        {
            return Err(Error::failed(
                "that repository holds something else",
                "give sync a new, empty, private one",
            ));
        }
        if self.remote()?.as_deref() != Some(url) {
            self.git(&["update-ref", "-d", BASE], b"")?;
            self.git(&["config", "--", "remote.origin.url", url], b"")?;
        }
        Ok(())
    }

    /// The remote's latest commit, if it has one.
    pub(crate) fn fetch(&self, url: &str) -> Result<Option<String>> {
        self.git(
            &[
                "fetch",
                "-q",
                "--prune",
                "--no-tags",
                "--",
                url,
                "+refs/heads/*:refs/remotes/origin/*",
            ],
            b"",
        )?;
        let tip = self.resolve(THEIRS)?;
        if tip.is_none() && !self.text(&["for-each-ref", "refs/remotes"], "")?.is_empty() {
            return Err(Error::failed(
                "that repository has branches, but none named main",
                "give sync a new, empty, private one",
            ));
        }
        Ok(tip)
    }

    fn resolve(&self, name: &str) -> Result<Option<String>> {
        self.ask(&["rev-parse", "-q", "--verify", name])
    }

    /// The files as of the last sync. After a rewritten or emptied remote there are none, so that
    /// nothing is taken for deleted.
    pub(crate) fn base(&self, tip: Option<&str>) -> Result<Tree> {
        let Some(tip) = tip else { return Ok(Tree::new()) };
        let base = self.text(&["for-each-ref", "--merged", tip, BASE], "")?;
        if base.is_empty() { Ok(Tree::new()) } else { self.tree(BASE) }
    }

    pub(crate) fn set_base(&self, commit: &str) -> Result<()> {
        self.git(&["update-ref", BASE, commit], b"").map(drop)
    }

    /// A commit's regular files. Links and submodules are left out.
    pub(crate) fn tree(&self, commit: &str) -> Result<Tree> {
        let file = |entry: &String| {
            let (head, path) = entry.strip_prefix(FILE_MODE)?.split_once('\t')?;
            Some((path.to_owned(), head.rsplit(' ').next()?.to_owned()))
        };
        Ok(remote::fields(&self.git(&["ls-tree", "-rz", commit], b"")?)
            .iter()
            .filter_map(file)
            .collect())
    }

    /// Stores the files' bytes, and gives their ids in order.
    pub(crate) fn add_files(&self, paths: &[&Path]) -> Result<Vec<String>> {
        let quoted = |path: &&Path| {
            let path = path
                .to_string_lossy()
                .replace('\\', r"\\")
                .replace('"', "\\\"")
                .replace('\n', r"\n");
            format!("\"{path}\"\n")
        };
        let list: String = paths.iter().map(quoted).collect();
        let ids = self.text(&["hash-object", "-w", "--no-filters", "--stdin-paths"], &list)?;
        Ok(ids.lines().map(str::to_owned).collect())
    }

    pub(crate) fn add(&self, text: &str) -> Result<String> {
        self.text(&["hash-object", "-w", "--no-filters", "--stdin"], text)
    }

    /// The contents that have these ids, in order.
    pub(crate) fn read(&self, ids: &[&str]) -> Result<Vec<Vec<u8>>> {
        let list: String = ids.iter().flat_map(|id| [id, "\n"]).collect();
        let output = self.git(&["cat-file", "--batch=%(objectsize)"], list.as_bytes())?;
        let mut rest = output.as_slice();
        let mut next = || {
            let (size, after) = rest.split_at(memchr::memchr(b'\n', rest)? + 1);
            let (content, after) =
                after.split_at_checked(str::from_utf8(size).ok()?.trim().parse().ok()?)?;
            rest = after.get(1..)?;
            Some(content.to_vec())
        };
        let contents: Option<Vec<_>> = ids.iter().map(|_| next()).collect();
        contents.ok_or_else(|| {
            Error::bad_file(
                &self.0,
                "an object is missing",
                "delete it and run `wrapup sync --remote URL`",
            )
        })
    }

    /// Both sides' changes to one file, unless they touch the same lines.
    pub(crate) fn merge(&self, ours: &[u8], base: &[u8], theirs: &[u8]) -> Result<Option<Vec<u8>>> {
        // Git fails on what it takes for binary, such as UTF-16.
        if [ours, base, theirs].iter().any(|bytes| bytes.contains(&0)) {
            return Ok(None);
        }
        let stage = |bytes| files::Staged::new(&self.0, "merge", bytes);
        let staged = [stage(ours)?, stage(base)?, stage(theirs)?];
        let paths = staged.iter().map(files::Staged::path);
        remote::ask(self.command(&["merge-file", "-p", "--"]).args(paths))
    }

    /// Pushes `parent` with these files changed (or, with no id, removed). It never forces.
    pub(crate) fn push(
        &self,
        parent: Option<&str>,
        changes: &[(String, Option<String>)],
    ) -> Result<()> {
        self.git(&["read-tree", parent.unwrap_or("--empty")], b"")?;
        let none = "0".repeat(parent.map_or(0, str::len));
        let entry = |(path, id): &(String, Option<String>)| match id {
            Some(id) => format!("{FILE_MODE} {id}\t{path}\0"),
            None => format!("0 {none}\t{path}\0"),
        };
        self.text(
            &["update-index", "-z", "--index-info"],
            &changes.iter().map(entry).collect::<String>(),
        )?;
        let tree = self.text(&["write-tree"], "")?;
        let mut commit = vec!["commit-tree", "--no-gpg-sign", &tree];
        commit.extend(parent.iter().flat_map(|parent| ["-p", parent]));
        let commit = self.text(
            &commit,
            &format!("Sync {}\n", crate::base::text::count(changes.len(), "file")),
        )?;
        self.git(&["push", "-q", "--no-signed", "origin", &format!("{commit}:{BRANCH}")], b"")?;
        self.set_base(&commit)?;
        // Housekeeping; it may fail at no cost.
        let _ = self.git(&["-c", "gc.autoDetach=false", "gc", "--auto", "-q"], b"");
        Ok(())
    }
}
