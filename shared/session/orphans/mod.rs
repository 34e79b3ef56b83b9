//! Decides which checkpoints have lost their owner.

mod recover;

use std::collections::BTreeMap;
use std::path::Path;

pub use recover::{Options, Recovered, Report, Skipped, recover};

use crate::base::files;
use crate::session::{Workspace, fold};
use crate::store::CheckpointFile;
use crate::store::state::process::Liveness;
use crate::store::state::sessions::Record;
use crate::{Env, Error, Result};

const LEAST_GUARD_MINUTES: i64 = 60;
/// Once so many orphans have proved recoverable, the rest are counted unread, to keep a start quick.
const EXAMINED: usize = 20;

/// The checkpoints of one token. A listed session that has none yet is a group too.
#[derive(Debug)]
pub struct Group {
    pub token: String,
    pub files: Vec<CheckpointFile>,
    pub verdict: Verdict,
}

impl Group {
    /// Whether it has checkpoints that nobody but a recovery will fold.
    pub fn awaits_recovery(&self) -> bool {
        self.verdict == Verdict::Orphan && !self.files.is_empty()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    /// Its owner is known to run.
    Alive,
    /// Its owner is unknown, and it was written to lately.
    Recent,
    /// Its owner is unknown, and a file's time is unreadable or in the future.
    AgeUnknown,
    /// Its owner is dead, or unknown and long silent.
    Orphan,
}

/// Every group of a project with its verdict, oldest first. `records` are the listed sessions.
pub fn survey(space: &Workspace<'_>, records: &[Record]) -> Result<Vec<Group>> {
    let records = records.iter().filter(|record| record.project_id == space.project.id);
    let liveness: BTreeMap<&str, Liveness> =
        records.map(|record| (record.token.as_str(), record.liveness())).collect();
    let mut by_token: BTreeMap<String, Vec<CheckpointFile>> =
        liveness.keys().map(|token| (token.to_string(), Vec::new())).collect();
    for file in space.store.checkpoints()? {
        by_token.entry(file.name.token.clone()).or_default().push(file);
    }
    let group = |(token, files): (String, Vec<CheckpointFile>)| {
        let verdict = judge(
            space,
            liveness.get(token.as_str()).copied().unwrap_or(Liveness::Unknown),
            &files,
        );
        Group { token, files, verdict }
    };
    let mut groups: Vec<Group> = by_token.into_iter().map(group).collect();
    groups.sort_by_cached_key(|group| {
        group.files.first().map(|file| (file.name.date, files::modified(&file.path)))
    });
    Ok(groups)
}

fn judge(space: &Workspace<'_>, owner: Liveness, files: &[CheckpointFile]) -> Verdict {
    let guard = LEAST_GUARD_MINUTES.max(2 * i64::from(space.config.checkpoint.minutes.get()));
    match owner {
        Liveness::Alive => Verdict::Alive,
        Liveness::Dead => Verdict::Orphan,
        // `None` sorts first, so one unknown age makes the group's unknown.
        Liveness::Unknown => {
            match files.iter().map(|file| age_minutes(space.env, &file.path)).min() {
                Some(None) => Verdict::AgeUnknown,
                Some(Some(youngest)) if youngest >= guard => Verdict::Orphan,
                _ => Verdict::Recent,
            }
        }
    }
}

/// A file's age in whole minutes. Less than a minute ahead is a file written just now.
fn age_minutes(env: &Env, path: &Path) -> Option<i64> {
    Some((env.now - files::modified(path)?).num_minutes()).filter(|age| *age >= 0)
}

/// The orphans that have checkpoints, by whether recovering them can help.
#[derive(Debug, Default)]
pub struct Waiting {
    pub recoverable: usize,
    /// The files of the others, each with its cause and what to do.
    pub stuck: Vec<Stuck>,
}

#[derive(Debug)]
pub struct Stuck {
    pub message: String,
    pub remedy: String,
}

impl Waiting {
    pub fn among<'a>(groups: impl IntoIterator<Item = &'a Group>) -> Self {
        let mut waiting = Self::default();
        for group in groups.into_iter().filter(|group| group.awaits_recovery()) {
            let obstacles = || group.files.iter().map(|file| fold::obstacle(&file.path)).collect();
            let obstacles: Option<Vec<Error>> =
                (waiting.recoverable < EXAMINED).then(obstacles).flatten();
            match obstacles {
                Some(obstacles) => waiting.stuck.extend(obstacles.iter().map(Stuck::of)),
                None => waiting.recoverable += 1,
            }
        }
        waiting
    }
}

impl Stuck {
    fn of(obstacle: &Error) -> Self {
        let mend = obstacle.hint().map(|hint| format!("{hint}, or ")).unwrap_or_default();
        Self {
            message: format!("a checkpoint cannot be recovered, and is kept ({obstacle})"),
            remedy: format!("{mend}move it out of that folder"),
        }
    }
}
