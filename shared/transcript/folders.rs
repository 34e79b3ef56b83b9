//! Lists the files of a client's folders, with their sizes and times.

use std::fs::{self, DirEntry, Metadata};
use std::io;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use super::event::Time;
use crate::Error;
use crate::base::copies;
use crate::base::error::{IoContext, or_missed};

#[derive(Debug, Clone)]
pub(super) struct ListedFile {
    pub name: String,
    pub path: PathBuf,
    pub len: u64,
    pub modified: Time,
}

impl ListedFile {
    pub(crate) fn new(name: String, path: PathBuf, metadata: &Metadata) -> Option<Self> {
        let since_epoch = metadata.modified().ok()?.duration_since(std::time::UNIX_EPOCH);
        let since_epoch = chrono::TimeDelta::from_std(since_epoch.unwrap_or_default()).ok()?;
        let modified = Time::UNIX_EPOCH.checked_add_signed(since_epoch)?;
        metadata.is_file().then_some(Self { name, path, len: metadata.len(), modified })
    }
}

#[derive(Default)]
pub(super) struct Listing {
    pub files: Vec<ListedFile>,
    /// Why it may lack some.
    pub missed: Vec<Error>,
}

impl Listing {
    /// Adds the wanted files that lie that many folders below `folder`.
    pub(crate) fn walk(
        &mut self,
        folder: &Path,
        depths: RangeInclusive<usize>,
        is_wanted: &dyn Fn(&str) -> bool,
    ) {
        for entry in self.entries(folder) {
            let Some(kind) = self.unless_missed(entry.file_type(), folder) else { continue };
            let name =
                (*depths.start() == 0).then(|| entry.file_name().into_string().ok()).flatten();
            if let Some(name) = name.filter(|name| is_wanted(name)) {
                if copies::is_copy(&name) {
                    continue;
                }
                let path = entry.path();
                let metadata =
                    if kind.is_symlink() { fs::metadata(&path) } else { entry.metadata() };
                let metadata = self.unless_missed(metadata, &path);
                self.files
                    .extend(metadata.and_then(|metadata| ListedFile::new(name, path, &metadata)));
            } else if *depths.end() > 0 && !kind.is_file() {
                let below = depths.start().saturating_sub(1)..=depths.end() - 1;
                self.walk(&entry.path(), below, is_wanted);
            }
        }
    }

    pub(crate) fn entries(&mut self, folder: &Path) -> Vec<DirEntry> {
        let entries = self.unless_missed(fs::read_dir(folder), folder).into_iter().flatten();
        entries.filter_map(|entry| self.unless_missed(entry, folder)).collect()
    }

    fn unless_missed<T>(&mut self, result: io::Result<T>, path: &Path) -> Option<T> {
        or_missed(result.at("read", path), &mut self.missed)
    }
}

/// Whether an id can be part of a file's name, and so cannot leave its folder.
pub(super) fn is_plain_id(id: &str) -> bool {
    let plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.');
    !id.is_empty() && !id.starts_with('.') && id.chars().all(plain)
}

pub(super) fn is_uuid(text: &str) -> bool {
    text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
}
