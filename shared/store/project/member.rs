//! One working copy of a project on this machine: a clone with its worktrees, or a plain folder.
//!
//! A path alone does not say which copy is there, since copies move and are mounted in turn. So a
//! copy is also known by a fingerprint, which is read from it. Nothing is written into it.

use std::fs::{File, Metadata};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};

use super::origin;
use crate::base::error::{IoContext, if_readable};
use crate::base::{files, hash};
use crate::store::checkout::GitDir;
use crate::{Env, Result};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Member {
    pub path: PathBuf,
    pub origin: Option<String>,
    /// Its worktrees and its earlier places. They tell which sessions are its own.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) other_paths: Vec<PathBuf>,
    /// The user chose its project, so a new origin does not move it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) pinned: bool,
    fingerprint: Fingerprint,
}

/// Hashes, each missing where the file system or the repository does not have it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Fingerprint {
    is_repository: bool,
    /// The birth of its folder, and of git's. A move keeps them, and a copy does not.
    folder: Option<String>,
    git_dir: Option<String>,
    /// The first line of its reflog. A copy keeps that too, until git expires it.
    reflog: Option<String>,
}

impl Member {
    /// The copy whose top folder is `root` now, if that exists.
    pub(super) fn at(env: &Env, root: &Path) -> Result<Option<Self>> {
        if !files::is_folder(root)? {
            return Ok(None);
        }
        // JSON cannot hold a path that is not Unicode.
        let mut member = Self { path: root.to_string_lossy().as_ref().into(), ..Self::default() };
        member.fingerprint.folder = birth(root)?;
        if let Some(git) = GitDir::of(root)? {
            member.origin = origin_of(env, root, &git)?;
            member.fingerprint.is_repository = true;
            member.fingerprint.git_dir = birth(git.path())?;
            member.fingerprint.reflog = first_line(&git.path().join("logs/HEAD"))?;
        }
        Ok(Some(member))
    }

    /// This copy as it is now, if it is still at its path.
    pub(super) fn now(&self, env: &Env) -> Result<Option<Self>> {
        Ok(Self::at(env, &self.path)?.filter(|found| self.is_still(found)))
    }

    pub(super) fn current_origin(&self, env: &Env) -> Result<Option<String>> {
        Ok(self.now(env)?.map_or_else(|| self.origin.clone(), |now| now.origin))
    }

    /// Whether `found` is this copy at its recorded path, or a new clone in its place.
    pub(super) fn is_still(&self, found: &Self) -> bool {
        let (own, other) = (&self.fingerprint, &found.fingerprint);
        let same_origin = equal(&self.origin, &found.origin);
        let same_copy = if own.is_repository && other.is_repository {
            // Copies of one starter share a reflog, so it decides only where no birth is known.
            equal(&own.git_dir, &other.git_dir).or(equal(&own.reflog, &other.reflog))
        } else {
            equal(&own.folder, &other.folder)
        };
        is_same_path(&self.path, &found.path)
            && (same_origin == Some(true) || same_copy.or(same_origin).unwrap_or(true))
    }

    /// Whether `found`, at another path, is this copy after a move.
    pub(super) fn has_moved_to(&self, env: &Env, found: &Self) -> Result<bool> {
        let (own, other) = (&self.fingerprint, &found.fingerprint);
        let is_alike = if own.is_repository {
            let born = equal(&own.git_dir, &other.git_dir);
            let is_copy = self.shares_history(found) && self.origin == found.origin;
            born == Some(true) || (is_copy && (born.is_none() || self.origin.is_some()))
        } else {
            equal(&own.folder, &other.folder) == Some(true)
        };
        Ok(is_alike && self.now(env)?.is_none())
    }

    pub(super) fn shares_history(&self, other: &Self) -> bool {
        equal(&self.fingerprint.reflog, &other.fingerprint.reflog) == Some(true)
    }

    /// `found`, with what was known of it as this member.
    pub(super) fn updated(&self, found: &Self) -> Self {
        let mut other_paths = Vec::new();
        for path in self.other_paths.iter().chain([&self.path]).chain(&found.other_paths) {
            if !is_same_path(path, &found.path) && !other_paths.contains(path) {
                other_paths.push(path.clone());
            }
        }
        Self { other_paths, pinned: self.pinned || found.pinned, ..found.clone() }
    }

    pub(crate) fn pin(self) -> Self {
        Self { pinned: true, ..self }
    }

    pub(crate) fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        std::iter::once(&self.path).chain(&self.other_paths)
    }
}

/// Nothing if either is unknown.
fn equal(one: &Option<String>, other: &Option<String>) -> Option<bool> {
    Some(one.as_ref()? == other.as_ref()?)
}

/// A clone of a clone on this machine has the origin of that one.
fn origin_of(env: &Env, root: &Path, git: &GitDir) -> Result<Option<String>> {
    let Some(url) = git.origin()? else { return Ok(None) };
    let is_local = url.starts_with('.') || Path::new(&url).is_absolute();
    if !is_local {
        return Ok(Some(origin::normalize(env, &url)));
    }
    let source = files::landing_place(&root.join(url));
    let clone = GitDir::of(&source)?.filter(|git| git.path() != source);
    let inherited = clone.map(|git| git.origin()).transpose()?.flatten();
    let own = || origin::of_path(env, &source);
    Ok(Some(inherited.map_or_else(own, |url| origin::normalize(env, &url))))
}

/// Some file systems, and Wine, give the time of the last change for a birth. So it counts only
/// where the two differ, for this folder or for the one that it was made in.
fn birth(folder: &Path) -> Result<Option<String>> {
    let read = |folder: &Path| if_readable(folder.metadata().at("read", folder));
    let Some(own) = read(folder)? else { return Ok(None) };
    let parent = read(files::parent_of(folder))?.filter(|parent| ids(parent).0 == ids(&own).0);
    let is_real = parent.iter().chain([&own]).any(|it| it.created().ok() != it.modified().ok());
    let born = own.created().ok().and_then(|at| at.duration_since(UNIX_EPOCH).ok());
    let born = born.filter(|born| is_real && !born.is_zero());
    Ok(born.map(|born| hash::prefix(format!("{} {}", born.as_nanos(), ids(&own).1), 12)))
}

/// The device and the inode.
#[cfg(unix)]
fn ids(folder: &Metadata) -> (u64, u64) {
    use std::os::unix::fs::MetadataExt;
    (folder.dev(), folder.ino())
}

#[cfg(not(unix))]
fn ids(_: &Metadata) -> (u64, u64) {
    (0, 0)
}

fn first_line(path: &Path) -> Result<Option<String>> {
    let mut line = Vec::new();
    let file = files::never_waiting(File::options().read(true)).open(path);
    let read = file.and_then(|file| BufReader::new(file.take(4096)).read_until(b'\n', &mut line));
    let length = if_readable(read.at("read", path))?;
    Ok(length.filter(|length| *length > 0).map(|_| hash::prefix(line, 12)))
}

pub(super) fn is_same_path(one: &Path, other: &Path) -> bool {
    path_key(one) == path_key(other)
}

/// A path in the form in which it is compared: on Windows, case and slashes do not count.
pub(super) fn path_key(path: &Path) -> String {
    let path = path.to_string_lossy();
    if cfg!(windows) { path.to_lowercase().replace('\\', "/") } else { path.into_owned() }
}
