//! The project folder, and which paths may be read and written in it.
//!
//! Invariant: a path is judged after its links are resolved, and a path handed out for writing
//! lies in the project with no link on the way.

use std::path::{Component, Path, PathBuf};

use super::{hold, hold_file};
use crate::base::error::{IoContext, if_present};
use crate::base::files;
use crate::store::Checkout;
use crate::{Env, Result};

/// The checkout that holds `Learnings.md`. Each worktree has its own, as git tracks the file.
#[derive(Debug, Clone)]
pub struct Workspace {
    root: PathBuf,
}

impl Workspace {
    /// The folder given, else the checkout around the current folder, else that folder.
    pub fn open(env: &Env, given: Option<&Path>) -> Result<Self> {
        let dir = match given {
            Some(dir) => env.resolve(dir),
            None => Checkout::find(&env.cwd).map_or_else(|| env.cwd.clone(), |found| found.root),
        };
        Ok(Self { root: real_folder(&dir)? })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The real path of an input, which must lie in the project.
    pub(super) fn input(&self, path: &Path) -> Result<PathBuf> {
        inside(path, &self.root, "the project")
    }

    /// Where `relative` may be written.
    pub(super) fn output(&self, relative: impl AsRef<Path>) -> Result<PathBuf> {
        let (relative, mut path) = (relative.as_ref(), self.root.clone());
        for part in relative.components().filter(|part| *part != Component::CurDir) {
            let Component::Normal(name) = part else {
                return Err(hold_file(relative, "give a path relative to the project, with no .."));
            };
            path.push(name);
            let found = if_present(path.symlink_metadata().at("examine", &path)).map_err(hold)?;
            if found.is_some_and(|found| found.is_symlink()) {
                return Err(hold_file(&path, "it is a link, and nothing is written through one"));
            }
        }
        if path == self.root {
            return Err(hold_file(relative, "it names the project, not a file in it"));
        }
        Ok(path)
    }
}

pub(super) fn real_folder(dir: &Path) -> Result<PathBuf> {
    let real = files::real_path(dir).at("find the folder", dir).map_err(hold)?;
    if real.is_dir() { Ok(real) } else { Err(hold_file(dir, "it is not a folder")) }
}

/// The real path of `path`, which must lie in the real folder `root`.
pub(super) fn inside(path: &Path, root: &Path, root_name: &str) -> Result<PathBuf> {
    let real = files::real_path(path).at("read", path).map_err(hold)?;
    if real.starts_with(root) {
        return Ok(real);
    }
    Err(hold_file(&real, format_args!("it lies outside {root_name}, {}", root.display())))
}
