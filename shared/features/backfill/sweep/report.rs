//! What a sweep did.

use std::path::{Path, PathBuf};

use chrono::{DateTime, Local};
use serde::{Deserialize, Serialize};

use super::Published;
use crate::base::files::{self, MAX_CONFIG_BYTES};
use crate::features::sync::Synced;
use crate::log::FORMAT;
use crate::store::state;
use crate::{Env, Result};

#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub dry_run: bool,
    pub recovered: Vec<Recovered>,
    pub skipped: Skipped,
    pub errors: Vec<Failed>,
    pub repositories: Vec<Repository>,
    pub sync: Option<Synced>,
    pub alerted: bool,
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Recovered {
    /// A dry run does not know it for a transcript.
    pub log: Option<PathBuf>,
    pub title: Option<String>,
    pub token: String,
    pub source: Source,
    pub unverified: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Transcript,
    Checkpoints,
}

/// Counts of transcripts.
#[derive(Debug, Default, Serialize)]
pub struct Skipped {
    pub saved: usize,
    pub trivial: usize,
    /// Running, or not idle for long enough.
    pub active: usize,
    /// Excluded or forgotten.
    pub excluded: usize,
    /// Settled by an earlier sweep, in any project.
    pub unchanged: usize,
    /// Failed too often, and unchanged since.
    pub given_up: usize,
    /// Left for the next run.
    pub over_max: usize,
}

#[derive(Debug, Serialize)]
pub struct Failed {
    pub path: PathBuf,
    pub error: String,
}

#[derive(Debug, Serialize)]
pub struct Repository {
    pub root: PathBuf,
    pub logs: usize,
    /// Absent while the logs wait for a later run; a warning says why.
    pub state: Option<Published>,
}

impl Report {
    /// The message always names the file.
    pub(super) fn fail(&mut self, path: &Path, error: &dyn std::fmt::Display) {
        let (name, error) = (path.display().to_string(), error.to_string());
        let error = if error.contains(&name) { error } else { format!("{name}: {error}") };
        self.errors.push(Failed { path: path.to_owned(), error });
    }

    pub(super) fn note_move(&mut self, from: &Path, to: &Path) {
        let logs = self.recovered.iter_mut().filter_map(|session| session.log.as_mut());
        logs.filter(|log| *log == from).for_each(|log| to.clone_into(log));
    }
}

/// Nobody sees a scheduled sweep's output, so `schedule status` shows this.
#[derive(Debug, Serialize, Deserialize)]
pub struct LastRun {
    format: u32,
    pub at: DateTime<Local>,
    pub recovered: usize,
    pub problems: Vec<String>,
}

impl LastRun {
    fn path(env: &Env) -> PathBuf {
        env.state_dir.join("sweep-last.json")
    }

    pub fn load(env: &Env) -> Option<Self> {
        serde_json::from_str(&files::read_text(&Self::path(env), MAX_CONFIG_BYTES).ok()?).ok()
    }

    pub(super) fn save(env: &Env, report: &Report) -> Result<()> {
        let problems = report.errors.iter().map(|failed| &failed.error).chain(&report.warnings);
        let problems = problems.take(10).cloned().collect();
        let last =
            Self { format: FORMAT, at: env.now, recovered: report.recovered.len(), problems };
        state::overwrite(&Self::path(env), &serde_json::to_vec(&last).unwrap_or_default())
    }
}
