//! The names that a repository's branches had before. Git keeps them in each branch's reflog.

use std::path::Path;

use walkdir::WalkDir;

use crate::base::files::{self, MAX_CONFIG_BYTES};

/// A start reads them all, so their number is bounded.
const MAX_BRANCHES: usize = 1000;

#[derive(Debug, Clone, Default)]
pub struct Renames(Vec<Rename>);

#[derive(Debug, Clone)]
struct Rename {
    old: String,
    /// In Unix seconds. The old name may be used again after it.
    at: i64,
    /// After any later renames too.
    now: String,
}

impl Renames {
    /// `reflogs` is git's `logs/refs/heads`.
    pub(super) fn read(reflogs: &Path) -> Self {
        let mut renames = Vec::new();
        for entry in WalkDir::new(reflogs).into_iter().flatten().take(MAX_BRANCHES) {
            let Ok(bytes) = files::read(entry.path(), MAX_CONFIG_BYTES) else { continue };
            let steps: Vec<_> =
                String::from_utf8_lossy(&bytes).lines().filter_map(rename_in).collect();
            // A copy of a branch has that branch's reflog too.
            let now = steps.last().map(|last| last.now.clone());
            if let Some(now) = now.filter(|now| entry.path() == reflogs.join(now)) {
                renames.extend(steps.into_iter().map(|step| Rename { now: now.clone(), ..step }));
            }
        }
        renames.sort_by_key(|rename| rename.at);
        Self(renames)
    }

    /// The present name of the branch that had this one at `time`.
    pub fn name_now(&self, branch: String, time: i64) -> String {
        let next = self.0.iter().find(|rename| rename.old == branch && rename.at >= time);
        next.map_or(branch, |rename| rename.now.clone())
    }

    /// This name, and those that the branch had before.
    pub fn names_of<'a>(&'a self, branch: &'a str) -> impl Iterator<Item = &'a str> {
        let own = self.0.iter().filter(move |rename| rename.now == branch);
        std::iter::once(branch).chain(own.map(|rename| rename.old.as_str()))
    }
}

/// A line is `OLD NEW AUTHOR TIME ZONE`, a tab, and the action.
fn rename_in(line: &str) -> Option<Rename> {
    let (who, action) = line.split_once('\t')?;
    let (old, new) =
        action.strip_prefix("Branch: renamed refs/heads/")?.split_once(" to refs/heads/")?;
    Some(Rename {
        old: old.to_owned(),
        at: who.rsplit(' ').nth(1)?.parse().ok()?,
        now: new.to_owned(),
    })
}
