//! Paths as a transcript spells them, which may be another system's way.

use std::borrow::Cow;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Rules;

const MAX_CHECKOUTS: usize = 8;
const WORKTREE_FOLDERS: [&str; 2] = ["/.claude/worktrees/", "/.worktrees/"];
const SCRATCH_FOLDERS: [&str; 6] =
    ["/tmp/", "/private/tmp/", "/var/tmp/", "/var/folders/", "/private/var/folders/", "/dev/"];

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Work,
    Plan,
    Memory,
    /// A body on its way to wrapup.
    Draft,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Places {
    cwd: String,
    subagent_cwd: String,
    checkouts: Vec<String>,
    worked_in: Option<String>,
}

impl Places {
    pub(crate) fn cwd(&self) -> &str {
        &self.cwd
    }

    /// Where no checkout can be found, the session's first folder stands for one.
    pub(crate) fn enter(
        &mut self,
        cwd: &str,
        main: bool,
        rules: &Rules,
        find: fn(&str) -> Option<String>,
    ) {
        let known = if main { &mut self.cwd } else { &mut self.subagent_cwd };
        if known == cwd {
            return;
        }
        *known = rules.name(cwd);
        let found = find(known).or_else(|| self.checkouts.is_empty().then(|| known.clone()));
        if let Some(checkout) = found.filter(|found| !self.checkouts.contains(found)) {
            if self.checkouts.len() == MAX_CHECKOUTS {
                self.checkouts.remove(1);
            }
            self.checkouts.push(checkout);
        }
    }

    /// The innermost checkout that holds the path, as a prefix of it.
    pub(crate) fn checkout<'a>(&self, path: &'a str) -> Option<&'a str> {
        let plain = plain(path);
        let holds = |root: &&String| rest_within(&plain, root).is_some();
        let known = self.checkouts.iter().filter(holds).map(|root| trimmed(root).len());
        let worktrees = WORKTREE_FOLDERS.iter().filter_map(|folder| {
            let name = plain.rfind(folder)? + folder.len();
            Some(plain[name..].find('/').map_or(plain.len(), |end| name + end))
        });
        path.get(..known.chain(worktrees).max()?)
    }

    /// The path relative to its checkout, and whether it lies in one.
    pub(crate) fn shown(&self, path: &str) -> (String, bool) {
        match self.checkout(path).and_then(|root| path.get(root.len() + 1..)) {
            Some(rest) if has_drive(path) => (rest.replace('\\', "/"), true),
            Some(rest) => (rest.to_owned(), true),
            None => (path.to_owned(), !is_absolute(path)),
        }
    }

    pub(crate) fn work_on(&mut self, path: &str) {
        if let Some(checkout) = self.checkout(path) {
            checkout.clone_into(self.worked_in.get_or_insert_default());
        }
    }

    pub(crate) fn latest_checkout(&self) -> Option<String> {
        let entered = || self.checkout(&self.cwd).or(self.checkouts.last().map(String::as_str));
        self.worked_in.as_deref().or_else(entered).map(str::to_owned)
    }

    pub(crate) fn is_scratch(&self, path: &str) -> bool {
        is_temporary(path) && self.checkout(path).is_none()
    }
}

pub(crate) fn is_temporary(path: &str) -> bool {
    SCRATCH_FOLDERS.iter().any(|folder| path.starts_with(folder))
        || plain(path).contains("/appdata/local/temp/")
}

pub(crate) fn kind(path: &str) -> Kind {
    let path = ["/", &plain(path)].concat();
    // The client's folder can be anywhere, but a project's folder in it is named after a path.
    let in_memory = |(_, rest): (&str, &str)| {
        let Some((slug, file)) = rest.split_once('/') else { return false };
        (slug.starts_with('-') || slug.contains("--")) && file.starts_with("memory/")
    };
    if path.contains("/.wrapup/drafts/") || path.ends_with("/.wrapup/drafts") {
        Kind::Draft
    } else if path.contains("/.claude/plans/")
        || path.contains("/.gemini/tmp/") && path.contains("/plans/")
    {
        Kind::Plan
    } else if path.contains("/memory/") && path.rsplit_once("/projects/").is_some_and(in_memory) {
        Kind::Memory
    } else {
        Kind::Work
    }
}

pub(crate) fn is_log(path: &str, rules: &Rules) -> bool {
    let path = plain(path);
    let holds = |folder: &PathBuf| {
        rest_within(&path, &folder.to_string_lossy()).is_some_and(|rest| !rest.is_empty())
    };
    path.starts_with("session-logs/")
        || path.contains("/session-logs/")
        || rules.logs_folders.iter().any(holds)
}

/// Whether `pattern` names the path or a folder above it. As in git, a `*` may span folders.
pub(crate) fn matches(pattern: &str, path: &str) -> bool {
    let (pattern, path) = (plain(trimmed(pattern)), plain(path));
    let mut parts = pattern.split('*');
    let Some(mut rest) = parts.next().and_then(|start| path.strip_prefix(start)) else {
        return false;
    };
    let Some(end) = parts.next_back() else {
        return pattern.is_empty() || rest.is_empty() || rest.starts_with('/');
    };
    let holds = |part: &str| rest.split_once(part).map(|(_, after)| rest = after).is_some();
    parts.all(holds) && (rest.ends_with(end) || rest.contains(&format!("{end}/")))
}

/// The path as seen from `dir`. An absolute one stays as it was spelled.
pub(crate) fn resolve<'a>(dir: &'a str, path: &'a str) -> Cow<'a, str> {
    let is_within = || path.strip_prefix(dir).is_some_and(|rest| rest.starts_with('/'));
    if is_absolute(path) || dir.is_empty() || is_within() {
        return path.into();
    }
    let separators: &[char] = if has_drive(dir) { &['\\', '/'] } else { &['/'] };
    let mut resolved = Cow::Borrowed(trimmed(dir));
    for part in path.split(separators).filter(|part| !matches!(*part, "" | ".")) {
        let resolved = resolved.to_mut();
        if part == ".." {
            resolved.truncate(resolved.rfind(separators).unwrap_or(resolved.len()));
        } else {
            resolved.push(separators[0]);
            resolved.push_str(part);
        }
    }
    resolved
}

fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '\\', '~', '$']) || has_drive(path)
}

fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [b'A'..=b'Z' | b'a'..=b'z', b':', ..] | [b'\\', b'\\', ..])
}

/// A spelling to compare by, of the same length: Windows ignores case and takes either slash.
fn plain(path: &str) -> Cow<'_, str> {
    if has_drive(path) {
        path.replace('\\', "/").to_ascii_lowercase().into()
    } else if path.contains('\\') {
        path.replace('\\', "/").into()
    } else {
        path.into()
    }
}

fn trimmed(folder: &str) -> &str {
    folder.trim_end_matches(['/', '\\'])
}

/// What follows the folder in a path: nothing for the folder itself, else a slash and more.
fn rest_within<'a>(plain_path: &'a str, folder: &str) -> Option<&'a str> {
    let folder = Some(trimmed(folder)).filter(|folder| !folder.is_empty())?;
    let rest = plain_path.strip_prefix(&*plain(folder))?;
    (rest.is_empty() || rest.starts_with('/')).then_some(rest)
}
