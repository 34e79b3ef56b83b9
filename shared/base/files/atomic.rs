//! The atomic write, as durable as the file system allows.
//!
//! A kill during a write leaves the old file whole, and at most a hidden `*.wrapup-tmp` file
//! beside it, which [`clear_temporaries`] removes.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempPath};

use super::{discard, in_folder, landing_place, name_of, parent_of};
use crate::base::error::{IoContext, Result};

const TEMPORARY_SUFFIX: &str = ".wrapup-tmp";

/// Replaces a file atomically and durably. A link is followed, and the old mode is kept.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let (target, old) = existing_target(path);
    let staged = Staged::new(parent_of(&target), &name_of(&target), bytes)?;
    staged.rename_over(&target, old)?;
    sync_dir(parent_of(&target))
}

/// Like [`write`], for content that can be made again. It waits for the disk once, so after a
/// power cut the file is whole, but may be the old one.
pub(crate) fn write_repeatable(path: &Path, bytes: &[u8]) -> Result<()> {
    let (target, old) = existing_target(path);
    let file = temporary(parent_of(&target), &name_of(&target), bytes)?;
    plain_sync(file.as_file()).at("write to", parent_of(&target))?;
    Staged(file).rename_over(&target, old)
}

/// Replaces a file atomically without waiting for the disk: for hints that can be rebuilt.
pub fn write_hint(path: &Path, bytes: &[u8]) -> Result<()> {
    let file = temporary(parent_of(path), &name_of(path), bytes)?;
    file.persist(path).map(drop).map_err(|failure| failure.error).at("write", path)
}

/// Creates a file atomically and durably. Returns false, with nothing changed, if the name is taken.
pub fn write_new(path: &Path, bytes: &[u8]) -> Result<bool> {
    Staged::new(parent_of(path), &name_of(path), bytes)?.publish_new(path)
}

/// Renames a file unless something has the new name, and says whether it did.
pub fn rename_unless_taken(from: &Path, to: &Path) -> bool {
    let Ok(mut file) = TempPath::try_from_path(from) else { return false };
    file.disable_cleanup(true);
    take_free_name(file, to).unwrap_or(false)
}

fn take_free_name(file: TempPath, name: &Path) -> io::Result<bool> {
    let Err(failure) = file.persist_noclobber(name) else { return Ok(true) };
    match failure.error.kind() {
        ErrorKind::AlreadyExists => Ok(false),
        // exFAT and some mounts have neither an exclusive rename nor hard links. A lock on the
        // folder then keeps this machine's other writers out between the look and the rename.
        kind if kind == ErrorKind::PermissionDenied || is_refusal(&failure.error) => {
            let _alone = File::open(parent_of(name)).inspect(|folder| drop(folder.lock()));
            match name.symlink_metadata() {
                Ok(_) => Ok(false),
                Err(error) if error.kind() != ErrorKind::NotFound => Err(error),
                Err(_) => failure.path.persist(name).map(|()| true).map_err(|it| it.error),
            }
        }
        _ => Err(failure.error),
    }
}

pub(crate) fn is_temporary(name: &str) -> bool {
    name.ends_with(TEMPORARY_SUFFIX)
}

/// Removes what killed writes left in `dir`, where the temporary's name holds `label`.
/// The caller holds the lock that covers such writes.
pub fn clear_temporaries(dir: &Path, names: &[String], label: &str) {
    for name in names.iter().filter(|name| is_temporary(name) && name.contains(label)) {
        // A leftover that stays is harmless, and the next run tries again.
        let _ = discard(&dir.join(name));
    }
}

/// Bytes that are on disk under a temporary name. Dropping it changes nothing.
#[must_use]
pub struct Staged(NamedTempFile);

impl Staged {
    pub fn new(dir: &Path, label: &str, bytes: &[u8]) -> Result<Self> {
        let file = temporary(dir, label, bytes)?;
        full_sync(file.as_file()).at("write to", dir)?;
        Ok(Self(file))
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// Takes the place of `path`, which lies in the folder that this was staged in.
    pub fn replace(self, path: &Path) -> Result<()> {
        let (target, old) = existing_target(path);
        self.rename_over(&target, old)?;
        sync_dir(parent_of(&target))
    }

    /// Takes the name `path`, or returns false if something else has it.
    pub fn publish_new(self, path: &Path) -> Result<bool> {
        let is_named = take_free_name(self.0.into_temp_path(), path).at("write", path)?;
        if is_named { sync_dir(parent_of(path)).map(|()| true) } else { Ok(false) }
    }

    fn rename_over(self, target: &Path, old: Option<fs::Metadata>) -> Result<()> {
        let mut file = self.0;
        let own = file.as_file().metadata().at("write", target)?.permissions();
        if let Some(old) = old.map(|old| old.permissions()).filter(|old| *old != own) {
            // Some shares have no modes.
            unless_refused(file.as_file().set_permissions(old)).at("write", target)?;
        }
        // On Windows a scanner or an editor may hold the old file for a moment.
        let mut retries = if cfg!(windows) { 10 } else { 0 };
        while let Err(failure) = file.persist(target) {
            if retries == 0 || failure.error.kind() != ErrorKind::PermissionDenied {
                return Err(failure.error).at("write", target);
            }
            (file, retries) = (failure.file, retries - 1);
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
        Ok(())
    }
}

fn existing_target(path: &Path) -> (PathBuf, Option<fs::Metadata>) {
    match fs::symlink_metadata(path) {
        Ok(link) if link.is_symlink() => (landing_place(path), fs::metadata(path).ok()),
        other => (path.to_owned(), other.ok()),
    }
}

fn temporary(dir: &Path, label: &str, bytes: &[u8]) -> Result<NamedTempFile> {
    let prefix = format!(".{}.", &label[..label.floor_char_boundary(100)]);
    let mut builder = tempfile::Builder::new();
    builder.prefix(&prefix).suffix(TEMPORARY_SUFFIX);
    let mut file = in_folder(dir, || builder.tempfile_in(dir)).at("write to", dir)?;
    file.as_file_mut().write_all(bytes).at("write to", dir)?;
    Ok(file)
}

/// Makes the renames in a folder durable.
pub fn sync_dir(dir: &Path) -> Result<()> {
    if cfg!(windows) {
        return Ok(());
    }
    File::open(dir).and_then(|folder| full_sync(&folder)).at("sync", dir)
}

/// On macOS this also flushes the drive's own cache, which is slow, and which shares refuse.
fn full_sync(file: &File) -> io::Result<()> {
    match file.sync_all() {
        Err(error) if is_refusal(&error) => plain_sync(file),
        other => other,
    }
}

fn plain_sync(file: &File) -> io::Result<()> {
    #[cfg(unix)]
    return unless_refused(rustix::fs::fsync(file).map_err(io::Error::from));
    #[cfg(not(unix))]
    unless_refused(file.sync_all())
}

fn unless_refused(result: io::Result<()>) -> io::Result<()> {
    result.or_else(|error| if is_refusal(&error) { Ok(()) } else { Err(error) })
}

/// Whether the file system lacks an operation, as opposed to having failed at it.
fn is_refusal(error: &io::Error) -> bool {
    #[cfg(unix)]
    const CODES: [i32; 2] =
        [rustix::io::Errno::NOTSUP.raw_os_error(), rustix::io::Errno::NOTTY.raw_os_error()];
    /// `ERROR_INVALID_FUNCTION` and `ERROR_NOT_SUPPORTED`.
    #[cfg(not(unix))]
    const CODES: [i32; 2] = [1, 50];
    matches!(error.kind(), ErrorKind::InvalidInput | ErrorKind::Unsupported)
        || error.raw_os_error().is_some_and(|code| CODES.contains(&code))
}
