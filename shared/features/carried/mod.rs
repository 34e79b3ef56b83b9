//! What outlasts the session that it was given in: standing notes, open tasks and the next step.
//!
//! They stay in the logs, checkpoints and snapshots that they were written to. A hint remembers
//! which files those are, and each is read again before it is believed.

mod choice;
pub mod next_step;
pub mod notes;
mod other_branches;
pub mod tasks;

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub(crate) use choice::Choice;

use crate::Result;
use crate::base::error::if_readable;
use crate::base::files::{self, MAX_DOCUMENT_BYTES};
use crate::log;
use crate::session::Workspace;
use crate::store::Stored;
use crate::store::state::watched::{Holds, Watched};

/// A start reads the tasks of at most so many files, the newest. `wrapup tasks` reads all.
const TASK_FILES: usize = 32;

/// The files that hold something to carry on, newest first.
#[derive(Default)]
pub struct Holders {
    pub notes: Vec<Stored>,
    pub tasks: Vec<Stored>,
}

impl Holders {
    pub fn find(space: &Workspace<'_>) -> Result<Self> {
        let saved = Watched::read(space.env, &space.project);
        let mut watched = saved.clone();
        watched.update(space.env, &space.store, &look)?;
        let (notes, mut tasks) =
            (read(space, &watched.with_notes)?, read(space, &watched.with_tasks)?);
        tasks::keep_relevant(&mut tasks);
        tasks.truncate(TASK_FILES);
        watched.with_tasks = tasks.iter().map(|file| file.path.clone()).collect();
        if watched != saved && space.store.root.exists() {
            // Without the hint the next start only takes longer.
            let _ = watched.save(space.env, &space.project);
        }
        Ok(Self { notes, tasks })
    }
}

fn look(path: &Path) -> Result<Holds> {
    let bytes = if_readable(files::read(path, MAX_DOCUMENT_BYTES))?.unwrap_or_default();
    if !log::may_hold_notes_or_tasks(&bytes) {
        return Ok(Holds::default());
    }
    let Some(Stored { document, .. }) = if_readable(Stored::parse(path, bytes))? else {
        return Ok(Holds::default());
    };
    Ok(Holds {
        notes: document.notes().any(|note| notes::is_standing(note.kind)),
        tasks: tasks::deliberate(&document).next().is_some()
            || document.tasks().any(|task| !task.is_open()),
    })
}

fn read(space: &Workspace<'_>, paths: &BTreeSet<PathBuf>) -> Result<Vec<Stored>> {
    let mut files = Stored::read_all(paths.iter().cloned())?;
    files.retain(|file| space.admit(file.document.front.token()).is_ok());
    files.sort_by_cached_key(|Stored { document, path, .. }| {
        let written = document.all_items().filter_map(log::Item::at);
        let times = written.chain(document.front.ended()).chain(document.front.snapshot_time());
        Reverse((times.max(), files::name_of(path)))
    });
    Ok(files)
}
