//! The library's error: what happened, to which file, and what to do about it.

use std::io;
use std::path::{Path, PathBuf};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot {action} {}: {source}", path.display())]
    Io { action: &'static str, path: PathBuf, source: io::Error },
    /// A file's content is wrong. The file was left as it was.
    #[error("{}: {cause}", path.display())]
    BadFile { path: PathBuf, cause: String, hint: String },
    /// The command line is wrong or incomplete.
    #[error("{what}")]
    Usage { what: String, hint: String },
    /// A gate refused, and nothing changed.
    #[error("{0}")]
    Hold(String),
    /// Another process kept a lock for longer than the caller would wait.
    #[error("another wrapup process is working on {0}")]
    Busy(String),
    /// Git or a backup brought back a file of a forgotten session. It counts as not there.
    #[error("session {0} was forgotten; `wrapup forget {0}` removes what has come back of it")]
    Forgotten(String),
    #[error("{what}")]
    Failed { what: String, hint: String },
}

impl Error {
    pub fn bad_file(path: &Path, cause: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::BadFile { path: path.to_owned(), cause: cause.into(), hint: hint.into() }
    }

    pub fn usage(what: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::Usage { what: what.into(), hint: hint.into() }
    }

    pub fn failed(what: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::Failed { what: what.into(), hint: hint.into() }
    }

    pub fn newer_format(path: &Path, found: u32) -> Self {
        let cause = format!("it has format {found}, from a newer wrapup, and was left untouched");
        Self::bad_file(path, cause, "upgrade wrapup")
    }

    pub fn io_kind(&self) -> Option<io::ErrorKind> {
        match self {
            Self::Io { source, .. } => Some(source.kind()),
            _ => None,
        }
    }

    pub fn is_not_found(&self) -> bool {
        self.io_kind() == Some(io::ErrorKind::NotFound) || matches!(self, Self::Forgotten(_))
    }

    /// Whether the same call might succeed next time, so that nothing may be concluded from it.
    pub fn is_passing(&self) -> bool {
        use io::ErrorKind::{InvalidFilename, NotADirectory, NotFound, PermissionDenied};
        let Self::Io { source, .. } = self else { return false };
        !matches!(source.kind(), NotFound | PermissionDenied | NotADirectory | InvalidFilename)
            && !is_loop_of_links(source)
    }

    /// What the user can do, where that is known.
    pub fn hint(&self) -> Option<&str> {
        match self {
            Self::Io { source, .. } => match source.kind() {
                io::ErrorKind::NotFound => Some("check the path"),
                io::ErrorKind::PermissionDenied => Some("check its owner and permissions"),
                io::ErrorKind::StorageFull => Some("free some disk space and try again"),
                io::ErrorKind::ReadOnlyFilesystem => Some("make that file system writable"),
                _ => None,
            },
            Self::BadFile { hint, .. } | Self::Usage { hint, .. } | Self::Failed { hint, .. } => {
                Some(hint.as_str()).filter(|hint| !hint.is_empty())
            }
            Self::Busy(_) => Some("try again in a moment"),
            Self::Hold(_) | Self::Forgotten(_) => None,
        }
    }
}

/// Its `ErrorKind` is not stable yet.
fn is_loop_of_links(error: &io::Error) -> bool {
    #[cfg(unix)]
    const CODE: i32 = rustix::io::Errno::LOOP.raw_os_error();
    /// `ERROR_CANT_RESOLVE_FILENAME`.
    #[cfg(not(unix))]
    const CODE: i32 = 1921;
    error.raw_os_error() == Some(CODE)
}

/// Names the action and the file of an I/O result: `fs::read(path).at("read", path)`.
pub trait IoContext<T> {
    fn at(self, action: &'static str, path: &Path) -> Result<T>;
}

impl<T> IoContext<T> for io::Result<T> {
    fn at(self, action: &'static str, path: &Path) -> Result<T> {
        self.map_err(|source| Error::Io { action, path: path.to_owned(), source })
    }
}

/// Turns a file that is missing or never readable into `None`, and keeps a failing disk an error.
pub fn if_readable<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if !error.is_passing() => Ok(None),
        other => other.map(Some),
    }
}

/// Gives a failing disk a second try.
pub(crate) fn retried<T>(attempt: impl Fn() -> Result<T>) -> Result<T> {
    attempt().or_else(|error| if error.is_passing() { attempt() } else { Err(error) })
}

/// Goes on without a file. If it may be there all the same, `missed` gets the cause.
pub(crate) fn or_missed<T>(result: Result<T>, missed: &mut Vec<Error>) -> Option<T> {
    let hides_it = |error: &Error| {
        error.is_passing() || error.io_kind() == Some(io::ErrorKind::PermissionDenied)
    };
    result.map_err(|error| missed.extend(Some(error).filter(hides_it))).ok()
}

/// Turns "no such file" into `None`.
pub fn if_present<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.is_not_found() => Ok(None),
        other => other.map(Some),
    }
}
