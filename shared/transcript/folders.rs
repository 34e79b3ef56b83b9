//! Lists the files of a client's folders, with their sizes and times.

use std::fs::{self, Metadata};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use super::event::Time;
use crate::base::copies;

#[derive(Debug, Clone)]
pub(super) struct Entry {
    pub name: String,
    pub path: PathBuf,
    pub len: u64,
    pub modified: Time,
}

impl Entry {
    pub fn new(name: String, path: PathBuf, metadata: &Metadata) -> Option<Self> {
        let since_epoch = metadata.modified().ok()?.duration_since(std::time::UNIX_EPOCH);
        let since_epoch = chrono::TimeDelta::from_std(since_epoch.unwrap_or_default()).ok()?;
        let modified = Time::UNIX_EPOCH.checked_add_signed(since_epoch)?;
        metadata.is_file().then_some(Self { name, path, len: metadata.len(), modified })
    }
}

/// Adds the wanted files that lie that many folders below `folder`.
pub(super) fn walk(
    folder: &Path,
    depths: RangeInclusive<usize>,
    is_wanted: &dyn Fn(&str) -> bool,
    found: &mut Vec<Entry>,
) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let Ok(kind) = entry.file_type() else { continue };
        let name = (*depths.start() == 0).then(|| entry.file_name().into_string().ok()).flatten();
        if let Some(name) = name.filter(|name| is_wanted(name)) {
            if copies::is_copy(&name, |original| folder.join(original).exists()) {
                continue;
            }
            let mut path = PathBuf::with_capacity(folder.as_os_str().len() + 1 + name.len());
            path.extend([folder, Path::new(&name)]);
            let metadata = if kind.is_symlink() { fs::metadata(&path) } else { entry.metadata() };
            found.extend(metadata.ok().and_then(|metadata| Entry::new(name, path, &metadata)));
        } else if *depths.end() > 0 && !kind.is_file() {
            let below = depths.start().saturating_sub(1)..=depths.end() - 1;
            walk(&entry.path(), below, is_wanted, found);
        }
    }
}

/// Whether an id can be part of a file's name, and so cannot leave its folder.
pub(super) fn is_plain_id(id: &str) -> bool {
    let plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.');
    !id.is_empty() && !id.starts_with('.') && id.chars().all(plain)
}
