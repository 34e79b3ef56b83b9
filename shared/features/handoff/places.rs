//! Where a project's labelled documents are kept.

use std::path::{Path, PathBuf};

use crate::features::handoff::memories::{Memory, Site};
use crate::session::Workspace;
use crate::store::Store;

/// The project, as the memories look it up.
pub(crate) fn site<'a>(space: &'a Workspace<'_>, serena_dir: Option<&'a Path>) -> Site<'a> {
    Site { env: space.env, primary: &space.project.root, identity: &space.project.id, serena_dir }
}

/// The store's folder, as the plainest of memories.
pub(crate) struct Originals(PathBuf);

impl Originals {
    pub(crate) fn of(store: &Store) -> Self {
        Self(store.labelled_dir())
    }
}

impl Memory for Originals {
    fn folder(&self) -> &Path {
        &self.0
    }
}
