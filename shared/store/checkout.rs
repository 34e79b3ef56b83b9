//! Finds a git checkout by reading its files, since starting git costs more than a whole hook.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::Renames;
use crate::Result;
use crate::base::error::if_readable;
use crate::base::files::{self, MAX_CONFIG_BYTES};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Checkout {
    /// The top folder of this checkout, which may be a linked worktree.
    pub root: PathBuf,
    /// The top folder of the repository's first checkout.
    pub primary: PathBuf,
    git_dir: PathBuf,
    common_dir: PathBuf,
}

impl Checkout {
    /// The checkout that holds `folder`, a path with its links resolved.
    pub fn find(folder: &Path) -> Option<Self> {
        folder.ancestors().find_map(Self::at)
    }

    /// The checkout whose top folder is `root`.
    pub fn at(root: &Path) -> Option<Self> {
        let dot_git = root.join(".git");
        if std::fs::metadata(&dot_git).ok()?.is_dir() {
            let root = root.to_owned();
            return Some(Self {
                primary: root.clone(),
                root,
                git_dir: dot_git.clone(),
                common_dir: dot_git,
            });
        }
        let git_dir =
            files::real_path(&root.join(read(&dot_git)?.strip_prefix("gitdir:")?.trim())).ok()?;
        // A submodule has no `commondir`, and is a project of its own.
        let shared = read(&git_dir.join("commondir"))
            .and_then(|path| files::real_path(&git_dir.join(path.trim())).ok());
        let primary = match &shared {
            Some(dir) if files::name_of(dir).starts_with('.') => files::parent_of(dir),
            Some(bare) => bare,
            None => root,
        };
        Some(Self {
            root: root.to_owned(),
            primary: primary.to_owned(),
            common_dir: shared.unwrap_or_else(|| git_dir.clone()),
            git_dir,
        })
    }

    pub fn is_worktree(&self) -> bool {
        self.root != self.primary
    }

    pub(crate) fn has_remote(&self) -> bool {
        GitDir(self.common_dir.clone()).remotes().is_ok_and(|remotes| !remotes.is_empty())
    }

    /// The hash of the commit that is checked out. Git may have packed away an older one.
    pub fn head(&self) -> Option<String> {
        let head = read(&self.git_dir.join("HEAD"))?;
        let sha = match head.trim().strip_prefix("ref: ") {
            Some(name) => read(&self.common_dir.join(name))?,
            None => head,
        };
        let sha = sha.trim();
        let is_hash = matches!(sha.len(), 40 | 64) && sha.bytes().all(|it| it.is_ascii_hexdigit());
        is_hash.then(|| sha.to_owned())
    }

    /// The branch that is checked out; none when HEAD is detached.
    pub fn branch(&self) -> Option<String> {
        let head = read(&self.git_dir.join("HEAD"))?;
        // A reftable repository keeps a placeholder here.
        head.trim()
            .strip_prefix("ref: refs/heads/")
            .filter(|branch| *branch != ".invalid")
            .map(str::to_owned)
    }

    pub fn renames(&self) -> Renames {
        Renames::read(&self.common_dir.join("logs/refs/heads"))
    }
}

/// The folder that a repository's worktrees share.
pub(super) struct GitDir(PathBuf);

impl GitDir {
    /// Of the repository whose primary checkout, or bare folder, is `root`.
    pub(crate) fn of(root: &Path) -> Result<Option<Self>> {
        if files::is_folder(&root.join(".git"))? {
            return Ok(Some(Self(root.join(".git"))));
        }
        let is_bare = || root.join("HEAD").is_file() && root.join("objects").is_dir();
        let linked = Checkout::at(root).map(|checkout| checkout.common_dir);
        Ok(linked.or_else(|| is_bare().then(|| root.to_owned())).map(Self))
    }

    pub(crate) fn path(&self) -> &Path {
        &self.0
    }

    /// The URL of the remote `origin`, or of the only remote. `upstream` is somebody else's.
    pub(crate) fn origin(&self) -> Result<Option<String>> {
        let urls = self.remotes()?;
        let only = urls.iter().find(|(name, _)| urls.len() == 1 && *name != "upstream");
        Ok(urls.get("origin").or(only.map(|(_, url)| url)).cloned())
    }

    /// A remote under another name may be a starter that many projects share.
    pub(crate) fn lacks_origin_remote(root: &Path) -> Result<bool> {
        let remotes = Self::of(root)?.map(|dir| dir.remotes()).transpose()?;
        Ok(remotes.is_some_and(|remotes| !remotes.contains_key("origin")))
    }

    fn remotes(&self) -> Result<BTreeMap<String, String>> {
        let config = if_readable(files::read(&self.0.join("config"), MAX_CONFIG_BYTES))?;
        let config = String::from_utf8_lossy(config.as_deref().unwrap_or_default());
        let (mut remote, mut urls) = (None, BTreeMap::new());
        for line in config.lines().map(str::trim) {
            if line.starts_with('[') {
                remote = line.strip_prefix("[remote \"").and_then(|rest| rest.split('"').next());
            } else if let Some((name, (key, url))) = remote.zip(line.split_once('='))
                && key.trim().eq_ignore_ascii_case("url")
            {
                urls.entry(name.to_owned()).or_insert(url.trim().trim_matches('"').to_owned());
            }
        }
        Ok(urls)
    }
}

fn read(path: &Path) -> Option<String> {
    files::read_text(path, MAX_CONFIG_BYTES).ok()
}
