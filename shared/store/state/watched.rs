//! Remembers which of a store's files pass a test, so that a start need not read them all.
//!
//! A folder that keeps its modification time is not listed again, and in any other only the files
//! that changed since are read. The hint holds paths alone, so it never outlives removed text.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Lines, line_of, overwrite};
use crate::base::files;
use crate::store::{Project, Store};
use crate::{Env, Result};

/// Some file systems keep times no finer than this, so a later change may leave a time as it was.
const COARSEST_SECONDS: i64 = 2;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Watched {
    store: PathBuf,
    folders: BTreeMap<PathBuf, Folder>,
    /// The files that hold a standing note.
    pub with_notes: BTreeSet<PathBuf>,
    /// The files that hold a task, open or closed.
    pub with_tasks: BTreeSet<PathBuf>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
struct Folder {
    /// In Unix seconds, when it was listed.
    modified: Option<i64>,
    /// Its time was old enough then that any later change moves it.
    is_settled: bool,
}

/// What a file holds.
#[derive(Debug, Clone, Copy, Default)]
pub struct Holds {
    pub notes: bool,
    pub tasks: bool,
}

fn path(env: &Env, project: &Project) -> PathBuf {
    super::dir(env).join("watched").join(&project.id)
}

fn modified(path: &Path) -> Option<i64> {
    files::modified(path).map(|time| time.timestamp())
}

/// Unlike its modification time, this moves when a file is renamed, copied or checked out.
#[cfg(unix)]
fn changed(path: &Path) -> Option<i64> {
    path.metadata().ok().map(|file| std::os::unix::fs::MetadataExt::ctime(&file))
}

#[cfg(not(unix))]
fn changed(_: &Path) -> Option<i64> {
    None
}

impl Watched {
    /// The last saved state. It may be of another store, which [`Self::update`] notices.
    pub fn read(env: &Env, project: &Project) -> Self {
        Lines::of(&path(env, project)).next().unwrap_or_default()
    }

    pub fn save(&self, env: &Env, project: &Project) -> Result<()> {
        overwrite(&path(env, project), &line_of(self)?)
    }

    /// Has `look` read the logs, checkpoints and snapshots that are new or changed.
    pub fn update(
        &mut self,
        env: &Env,
        store: &Store,
        look: &dyn Fn(&Path) -> Result<Holds>,
    ) -> Result<()> {
        if self.store != store.root {
            let tops = [store.session_dir(), store.checkpoint_dir(), store.pause_dir()];
            let folders = tops.into_iter().map(|top| (top, Folder::default())).collect();
            *self = Self { store: store.root.clone(), folders, ..Self::default() };
        }
        let mut due: Vec<PathBuf> = self.folders.keys().cloned().collect();
        while let Some(dir) = due.pop() {
            let (before, now) = (self.folders.remove(&dir).unwrap_or_default(), modified(&dir));
            if !before.is_settled || before.modified != now {
                due.extend(self.list(store, &dir, before.modified, look)?);
            }
            let is_settled = now.is_none_or(|time| time + COARSEST_SECONDS < env.now.timestamp());
            self.folders.insert(dir, Folder { modified: now, is_settled });
        }
        Ok(())
    }

    /// Reads what changed in a folder `since` a time, and gives its new subfolders.
    fn list(
        &mut self,
        store: &Store,
        dir: &Path,
        since: Option<i64>,
        look: &dyn Fn(&Path) -> Result<Holds>,
    ) -> Result<Vec<PathBuf>> {
        let (documents, mut subfolders) = store.entries_of(dir)?;
        for set in [&mut self.with_notes, &mut self.with_tasks] {
            set.retain(|file| file.parent() != Some(dir) || file.exists());
        }
        for path in documents {
            if changed(&path).is_none_or(|time| Some(time + COARSEST_SECONDS) >= since) {
                let Holds { notes, tasks } = look(&path)?;
                for (set, holds) in [(&mut self.with_notes, notes), (&mut self.with_tasks, tasks)] {
                    if holds {
                        set.insert(path.clone());
                    } else {
                        set.remove(&path);
                    }
                }
            }
        }
        subfolders.retain(|folder| !self.folders.contains_key(folder));
        Ok(subfolders)
    }
}
