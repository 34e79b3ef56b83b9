//! Sorts a token's files before a fold: kept in a log already, unreadable, or still to be folded.

use std::path::{Path, PathBuf};

use super::{Folded, Reason};
use crate::base::error::retried;
use crate::base::files;
use crate::store::proof::Proof;
use crate::store::{Lock, Stored};
use crate::{Error, Result};

/// A token's files, by what its logs say of them.
pub(crate) struct Inventory {
    pub logs: Vec<Stored>,
    pub preserved: Vec<PathBuf>,
    pub unreadable: Vec<(PathBuf, Error)>,
    pub unpreserved: Vec<Stored>,
    /// Logs whose `consumed:` list voided the proofs.
    pub malformed: Vec<PathBuf>,
}

impl Inventory {
    pub(crate) fn new(
        lock: &Lock,
        logs: Vec<PathBuf>,
        files: impl IntoIterator<Item = PathBuf>,
    ) -> Result<Self> {
        let logs = Stored::read_all(logs)?;
        let (proof, malformed) = Proof::from_logs(lock, &logs);
        let mut inventory = Self {
            logs,
            preserved: Vec::new(),
            unreadable: Vec::new(),
            unpreserved: Vec::new(),
            malformed,
        };
        for path in files {
            // A file that is left for later ends up behind those that followed it.
            match retried(|| read_source(&path)) {
                Ok(file) if proof.covers(&path, &file.bytes) => inventory.preserved.push(path),
                // It may be another tool's write in progress, or a sync tool's placeholder.
                Ok(file) if file.bytes.is_empty() => inventory
                    .unreadable
                    .push((path.clone(), Error::bad_file(&path, "it is empty", ""))),
                Ok(file) => inventory.unpreserved.push(file),
                Err(error) => inventory.unreadable.push((path, error)),
            }
        }
        Ok(inventory)
    }

    /// Accounts for the files that no log could take, and for voided proofs.
    pub(super) fn report_unused(&mut self, folded: &mut Folded) {
        let blank = self.unpreserved.iter().map(|file| (file.path.clone(), no_content(&file.path)));
        for (path, cause) in self.unreadable.drain(..).chain(blank) {
            folded.left.push((path, Reason::Unread));
            folded.warnings.push(cause.to_string());
        }
        let voided = |log: &PathBuf| {
            format!(
                "{} has a malformed `consumed:` entry, so earlier logs of this session prove nothing",
                log.display()
            )
        };
        folded.warnings.extend(self.malformed.iter().map(voided));
    }

    pub(crate) fn has_content(&self) -> bool {
        self.unpreserved
            .iter()
            .any(|file| file.document.has_content() || file.document.content_for("").has_content())
    }
}

/// Reads a checkpoint or a snapshot. A link that came with a clone must not get another file copied.
fn read_source(path: &Path) -> Result<Stored> {
    let folder = || files::landing_place(files::parent_of(path));
    if path.is_symlink() && path.is_file() && !files::landing_place(path).starts_with(folder()) {
        let hint = "put a copy of that file in its place";
        return Err(Error::bad_file(path, "it is a link that leads out of its folder", hint));
    }
    Stored::read_own(path)
}

/// Why no fold can make a log of this file until a person sees to it.
pub(crate) fn obstacle(path: &Path) -> Option<Error> {
    match read_source(path) {
        Ok(file) if file.document.content_for("").has_content() => None,
        Ok(_) => Some(no_content(path)),
        Err(error) => (!error.is_passing() && !error.is_not_found()).then_some(error),
    }
}

fn no_content(path: &Path) -> Error {
    Error::bad_file(path, "it has no content", "")
}
