//! Finds a git checkout by reading its files, since starting git costs more than a whole hook.

use std::path::{Path, PathBuf};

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

    /// The branch that is checked out; none when HEAD is detached.
    pub fn branch(&self) -> Option<String> {
        let head = read(&self.git_dir.join("HEAD"))?;
        // A reftable repository keeps a placeholder here.
        head.trim()
            .strip_prefix("ref: refs/heads/")
            .filter(|branch| *branch != ".invalid")
            .map(str::to_owned)
    }

    /// The URL of the remote `origin`, as configured.
    pub fn origin(&self) -> Option<String> {
        let config = read(&self.common_dir.join("config"))?;
        let lines =
            config.lines().map(str::trim).skip_while(|line| *line != "[remote \"origin\"]").skip(1);
        let mut pairs =
            lines.take_while(|line| !line.starts_with('[')).filter_map(|line| line.split_once('='));
        pairs
            .find(|(key, _)| key.trim().eq_ignore_ascii_case("url"))
            .map(|(_, url)| url.trim().trim_matches('"').to_owned())
    }
}

fn read(path: &Path) -> Option<String> {
    files::read_text(path, MAX_CONFIG_BYTES).ok()
}
