//! Bounded reads, private folders and paths.

mod atomic;

use std::fs::{self, File, OpenOptions};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use chrono::{DateTime, Local};
use walkdir::WalkDir;

pub use atomic::{
    Staged, clear_temporaries, rename_unless_taken, sync_dir, write, write_hint, write_new,
};
pub(crate) use atomic::{is_temporary, write_repeatable};

use super::encoding::Encoding;
use super::error::{Error, IoContext, Result, if_present, if_readable};

/// The largest log, checkpoint, note or body that wrapup reads.
pub const MAX_DOCUMENT_BYTES: u64 = 64 << 20;
/// The largest config or settings file that wrapup reads.
pub const MAX_CONFIG_BYTES: u64 = 4 << 20;

/// A regular file's bytes. Anything else, or more than `limit` bytes, is refused unread.
pub fn read(path: &Path, limit: u64) -> Result<Vec<u8>> {
    // Asked before opening, since opening a pipe would wait for its writer.
    let metadata = fs::metadata(path).at("read", path)?;
    if !metadata.is_file() {
        return Err(Error::bad_file(path, "it is not a regular file", "name a file"));
    }
    if metadata.len() > limit {
        return Err(too_large(path, limit));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    File::open(path)
        .and_then(|file| file.take(limit + 1).read_to_end(&mut bytes))
        .at("read", path)?;
    if bytes.len() as u64 > limit { Err(too_large(path, limit)) } else { Ok(bytes) }
}

pub fn too_large(path: &Path, limit: u64) -> Error {
    let size = if limit < 1 << 20 {
        format!("{} KiB", limit >> 10)
    } else {
        format!("{} MiB", limit >> 20)
    };
    Error::bad_file(path, format!("it is larger than the limit of {size}"), "split or shorten it")
}

/// The text, with LF line ends, of bytes that came from `path`.
pub fn decode(path: &Path, bytes: &[u8]) -> Result<(String, Encoding)> {
    Encoding::decode(bytes)
        .map_err(|cause| Error::bad_file(path, cause.to_string(), "save it as UTF-8"))
}

/// A file's text with LF line ends, however it was saved.
pub fn read_text(path: &Path, limit: u64) -> Result<String> {
    Ok(decode(path, &read(path, limit)?)?.0)
}

/// The names in a folder, unsorted. A missing folder has none.
pub fn names_in(dir: &Path) -> Result<Vec<String>> {
    let Some(entries) = if_present(fs::read_dir(dir).at("list", dir))? else {
        return Ok(Vec::new());
    };
    let mut names = Vec::new();
    for entry in entries {
        names.extend(entry.at("list", dir)?.file_name().into_string());
    }
    Ok(names)
}

/// Unlike [`Path::is_dir`], this does not take a failing disk for a no.
pub(crate) fn is_folder(path: &Path) -> Result<bool> {
    Ok(if_readable(fs::metadata(path).at("read", path))?.is_some_and(|found| found.is_dir()))
}

/// Every file below a folder, sorted. A link to a folder is not followed.
pub fn all_under(dir: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in WalkDir::new(dir).min_depth(1).sort_by_file_name() {
        let entry = if_present(entry.map_err(|error| walk_error(error, dir)))?;
        let is_file = |it: &walkdir::DirEntry| it.file_type().is_file() || it.path().is_file();
        found.extend(entry.filter(is_file).map(walkdir::DirEntry::into_path));
    }
    Ok(found)
}

fn walk_error(error: walkdir::Error, top: &Path) -> Error {
    let path = error.path().unwrap_or(top).to_owned();
    let source = error.into_io_error().unwrap_or_else(|| io::Error::other("a loop of links"));
    Error::Io { action: "list", path, source }
}

pub fn modified(path: &Path) -> Option<DateTime<Local>> {
    let since_epoch =
        fs::metadata(path).ok()?.modified().ok()?.duration_since(std::time::UNIX_EPOCH).ok()?;
    let time = DateTime::from_timestamp(
        since_epoch.as_secs().try_into().ok()?,
        since_epoch.subsec_nanos(),
    )?;
    Some(time.with_timezone(&Local))
}

/// A path with its links resolved, in the spelling that other programs accept.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    dunce::canonicalize(path)
}

/// Where a write to `path` would land: links are followed as far as they lead, dangling ones too.
pub fn landing_place(path: &Path) -> PathBuf {
    const MAX_LINKS: usize = 40;
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        if let Ok(real) = real_path(&path) {
            return real;
        }
        let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else { break };
        let parent = landing_place(parent);
        match fs::read_link(parent.join(name)) {
            Ok(target)
                if real_path(&parent.join(name))
                    .is_err_and(|e| e.kind() == io::ErrorKind::NotFound) =>
            {
                path = parent.join(target);
            }
            _ => return parent.join(name),
        }
    }
    path
}

/// Creates a folder and its parents, for the owner alone.
pub fn create_dir(dir: &Path) -> Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(dir).at("create the folder", dir)
}

/// Opening a pipe that stands in a file's place would otherwise wait for its other end.
pub fn never_waiting(options: &mut OpenOptions) -> &mut OpenOptions {
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(
        options,
        rustix::fs::OFlags::NONBLOCK.bits().cast_signed(),
    );
    options
}

/// Opens a file, creating it for the owner alone, and its folder too, when missing.
pub fn open_private(path: &Path, options: &mut OpenOptions) -> Result<File> {
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(options, 0o600);
    in_folder(parent_of(path), || never_waiting(options).create(true).open(path)).at("open", path)
}

/// Deletes a file that holds no session content, or that the user ordered removed.
#[expect(clippy::disallowed_methods, reason = "the one unproved delete")]
pub fn discard(path: &Path) -> Result<()> {
    if_present(fs::remove_file(path).at("delete", path)).map(drop)
}

/// Runs `open`, and creates `dir` only if it turns out to be missing.
fn in_folder<T>(dir: &Path, mut open: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    match open() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => match create_dir(dir) {
            Err(Error::Io { source, .. }) => Err(source),
            _ => open(),
        },
        other => other,
    }
}

pub fn parent_of(path: &Path) -> &Path {
    path.parent().filter(|dir| !dir.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

pub fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    fn mode(path: &Path) -> u32 {
        fs::metadata(path).unwrap().permissions().mode() & 0o777
    }

    #[test]
    fn new_files_and_folders_are_private() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("a/b.md");
        write(&path, b"text").unwrap();
        assert_eq!((mode(&path), mode(parent_of(&path))), (0o600, 0o700));
        assert!(!write_new(&path, b"other").unwrap());
        assert_eq!(names_in(parent_of(&path)).unwrap(), ["b.md"]);
    }

    #[test]
    fn a_write_follows_a_link_and_keeps_the_mode() {
        let dir = tempfile::tempdir().unwrap();
        let (link, real) = (dir.path().join("link"), dir.path().join("real"));
        symlink("real", &link).unwrap();
        write(&link, b"first").unwrap();
        fs::set_permissions(&real, fs::Permissions::from_mode(0o644)).unwrap();
        write(&link, b"second").unwrap();
        assert!(link.is_symlink());
        assert_eq!((fs::read(&real).unwrap(), mode(&real)), (b"second".to_vec(), 0o644));
    }

    #[test]
    fn a_file_past_the_limit_is_refused() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("big");
        write(&path, &[b'x'; 2049]).unwrap();
        assert!(read(&path, 2048).unwrap_err().to_string().contains("limit of 2 KiB"));
        assert_eq!(read(&path, 2049).unwrap().len(), 2049);
    }
}
