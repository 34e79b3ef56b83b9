//! The changed files that no commit followed, as far as the transcript shows.
//!
//! Invariant: in doubt a file leaves the list, so that the list claims nothing false.

use std::ops::Not;

use serde::{Deserialize, Serialize};

use super::keep_last;
use super::places::{Places, matches};
use crate::shell::{EVERYTHING, GitStep};

const MAX_FILES: usize = 100;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Uncommitted {
    files: Vec<File>,
    /// The session has staged something since its last commit, so the next one's files are known.
    has_staged: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct File {
    path: String,
    #[serde(default, skip_serializing_if = "Not::not")]
    is_staged: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    is_removed: bool,
}

impl Uncommitted {
    pub(crate) fn write(&mut self, path: &str) {
        let file = File { path: path.to_owned(), is_staged: false, is_removed: false };
        match self.files.iter_mut().find(|known| known.path == file.path) {
            Some(known) => *known = file,
            None => self.files.push(file),
        }
        keep_last(&mut self.files, MAX_FILES);
    }

    /// Drops the files that the session wrote and has now removed: git may never have known them.
    /// Returns whether there were any.
    pub(crate) fn drop_written(&mut self, pattern: &str) -> bool {
        let dropped = self.files.extract_if(.., |it| !it.is_removed && matches(pattern, &it.path));
        dropped.count() > 0
    }

    pub(crate) fn mark_removed(&mut self, path: &str) {
        self.files.iter_mut().filter(|it| it.path == path).for_each(|it| it.is_removed = true);
    }

    /// `checkout` is the top folder of the repository that git ran in.
    pub(crate) fn apply(&mut self, step: &GitStep, checkout: &str) {
        let among = |patterns: &[String], file: &File| {
            let matched =
                |it: &String| matches(if it == EVERYTHING { checkout } else { it }, &file.path);
            patterns.iter().any(matched)
        };
        match step {
            GitStep::Stage(paths) | GitStep::Unstage(paths) => {
                let stages = matches!(step, GitStep::Stage(_));
                self.has_staged |= stages;
                let files = self.files.iter_mut().filter(|file| among(paths, file));
                files.for_each(|file| file.is_staged = stages);
            }
            GitStep::Commit { paths, .. } if paths.is_empty() => {
                let is_known = std::mem::take(&mut self.has_staged);
                self.files.retain(|it| !matches(checkout, &it.path) || is_known && !it.is_staged);
            }
            GitStep::Commit { paths, .. } | GitStep::Discard(paths) => {
                self.files.retain(|file| !among(paths, file));
            }
            GitStep::Rewind(_) | GitStep::MoveBranch => {}
        }
    }

    pub(crate) fn shown(&self, places: &Places) -> Vec<String> {
        self.files.iter().map(|file| places.shown(&file.path).0).collect()
    }
}
