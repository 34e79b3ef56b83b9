//! Checks a cursor against the files that it wrote, since git, a sync or a person may put an older
//! one back or remove one. While nothing has touched a file, that costs one `stat`.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::base::error::{IoContext, if_readable};
use crate::store::Stored;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct WrittenFiles {
    files: Vec<File>,
    /// The last transcript row that any of them covers.
    through: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct File {
    /// Lossy for a name that is not Unicode, which then only costs a second reading.
    path: String,
    stamp: Option<Stamp>,
    /// The last row that it covers. An edit leaves that as it is, and a rollback does not.
    through: Option<String>,
}

type Stamp = (u64, std::time::SystemTime);

impl WrittenFiles {
    /// Notes a file as it is now. The one with the latest turn comes last.
    pub(crate) fn note(&mut self, path: &Path, through: Option<String>) -> Result<()> {
        let (stamp, path) = (stamp(path)?, path.to_string_lossy().into_owned());
        if through.is_none() && self.files.iter().any(|old| old.path == path && old.stamp == stamp)
        {
            return Ok(());
        }
        self.through = through.clone().or(self.through.take());
        self.files.retain(|file| file.path != path);
        self.files.push(File { path, stamp, through });
        Ok(())
    }

    /// Whether each still has what was written, or else the session's `log` now has it all.
    pub(crate) fn are_intact(&mut self, log: Option<&Path>) -> Result<bool> {
        for file in &mut self.files {
            let (path, now) = (Path::new(&file.path), stamp(Path::new(&file.path))?);
            if now.is_some() && (now == file.stamp || covers(path, file.through.as_deref())?) {
                file.stamp = now;
                continue;
            }
            let Some(log) = log else { return Ok(false) };
            if !covers(log, self.through.as_deref())? {
                return Ok(false);
            }
            self.files.clear();
            return self.note(log, self.through.clone()).map(|()| true);
        }
        Ok(true)
    }
}

fn stamp(path: &Path) -> Result<Option<Stamp>> {
    let metadata = if_readable(path.metadata().at("examine", path))?;
    Ok(metadata.and_then(|found| Some((found.len(), found.modified().ok()?))))
}

fn covers(path: &Path, row: Option<&str>) -> Result<bool> {
    let stored = if_readable(Stored::read(path))?;
    Ok(row.is_some() && stored.and_then(|file| file.document.front.through()).as_deref() == row)
}
