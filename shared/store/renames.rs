//! The names that a repository's branches had before. Git keeps them in each branch's reflog.

use std::collections::HashMap;
use std::path::Path;

use walkdir::WalkDir;

use crate::base::files::{self, MAX_CONFIG_BYTES};

/// A start reads them all, so their number is bounded.
const MAX_BRANCHES: usize = 1000;

/// Each former name, and the name of that branch now. A name that is in use again is not former.
#[derive(Debug, Clone, Default)]
pub struct Renames(HashMap<String, String>);

impl Renames {
    /// `reflogs` is git's `logs/refs/heads`.
    pub(super) fn read(reflogs: &Path) -> Self {
        let mut renames = HashMap::new();
        for entry in WalkDir::new(reflogs).into_iter().flatten().take(MAX_BRANCHES) {
            let Ok(bytes) = files::read(entry.path(), MAX_CONFIG_BYTES) else { continue };
            let reflog = String::from_utf8_lossy(&bytes);
            let steps: Vec<_> = reflog.lines().filter_map(rename_in).collect();
            // A copy of a branch has that branch's reflog too.
            let now = steps.last().map(|(_, new)| *new);
            if let Some(now) = now.filter(|now| entry.path() == reflogs.join(now)) {
                let unused = steps.iter().filter(|(old, _)| !reflogs.join(old).is_file());
                renames.extend(unused.map(|(old, _)| ((*old).to_owned(), now.to_owned())));
            }
        }
        Self(renames)
    }

    pub fn name_now(&self, branch: String) -> String {
        self.0.get(&branch).cloned().unwrap_or(branch)
    }

    /// This name, and those that the branch had before.
    pub fn names_of<'a>(&'a self, branch: &'a str) -> impl Iterator<Item = &'a str> {
        let former = self.0.iter().filter(move |(_, now)| *now == branch);
        std::iter::once(branch).chain(former.map(|(old, _)| old.as_str()))
    }
}

fn rename_in(line: &str) -> Option<(&str, &str)> {
    let (_, action) = line.split_once('\t')?;
    action.strip_prefix("Branch: renamed refs/heads/")?.split_once(" to refs/heads/")
}
