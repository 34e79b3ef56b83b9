//! How each lesson fared in later sessions: a private record, outside the repository.
//!
//! Invariant: a check is one file, named after what it says and never rewritten. So repeating
//! or racing a check needs no lock, and none replaces another.

use std::path::{Path, PathBuf};

use chrono::{DateTime, FixedOffset};
use serde::{Deserialize, Serialize};

use super::init::Memory;
use super::learnings::{FILE_NAME, Learnings, Lesson};
use super::proposal::require_session_id;
use super::require;
use super::workspace::Workspace;
use crate::base::copies;
use crate::base::{files, hash};
use crate::config::Config;
use crate::redact::Redactor;
use crate::store::Project;
use crate::{Env, Error, Result};

const FORMAT: u32 = 1;
const FOLDER: &str = "lesson-checks";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Used,
    Ignored,
    Contradicted,
}

impl Outcome {
    pub const ALL: [Self; 3] = [Self::Used, Self::Ignored, Self::Contradicted];

    pub fn name(self) -> &'static str {
        match self {
            Self::Used => "used",
            Self::Ignored => "ignored",
            Self::Contradicted => "contradicted",
        }
    }
}

/// What someone saw of a lesson in one session.
#[derive(Debug, Serialize, Deserialize)]
pub struct Observation {
    pub id: String,
    pub session: String,
    pub result: Outcome,
    pub task: Option<String>,
    pub evidence: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Check {
    format: u32,
    pub time: DateTime<FixedOffset>,
    #[serde(flatten)]
    pub seen: Observation,
    /// Tells a lesson from a later one that reuses its id.
    source_session: String,
    learnings_sha256: String,
}

#[derive(Debug, Serialize)]
pub struct Listing {
    pub file: PathBuf,
    pub imported: bool,
    pub lessons: Vec<Record>,
    /// One sentence for each file that could not be read.
    pub problems: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Record {
    #[serde(flatten)]
    pub lesson: Lesson,
    /// Oldest first.
    pub checks: Vec<Check>,
}

pub fn check(env: &Env, workspace: &Workspace, mut seen: Observation) -> Result<Check> {
    require_session_id(&seen.session)?;
    let mut learnings = Learnings::read(workspace)?;
    let Some(Lesson { source_session, .. }) = learnings.lessons.remove(&seen.id) else {
        let id = &seen.id;
        return Err(Error::Hold(format!(
            "{FILE_NAME} has no lesson {id:?}; see wrapup learn list"
        )));
    };
    require(
        !is_same_session(&seen.session, &source_session),
        "that is the session the lesson came from; check it in a later one",
    )?;
    let redactor = Redactor::new(&Config::load(env, Some(workspace.root()))?.redact);
    for text in [&mut seen.task, &mut seen.evidence].into_iter().flatten() {
        *text = redactor.redact(text).into_owned();
    }
    let name = hash::prefix(to_json(&(&seen, &source_session))?, 16) + ".json";
    let (time, learnings_sha256) = (env.now.fixed_offset(), learnings.sha256);
    let check = Check { format: FORMAT, time, seen, source_session, learnings_sha256 };
    let mut project = Project::find(env, workspace.root())?;
    project.register()?;
    files::write_new(&project.home.join(FOLDER).join(name), &to_json(&check)?)?;
    Ok(check)
}

pub fn list(env: &Env, workspace: &Workspace) -> Result<Listing> {
    let Learnings { path, lessons, .. } = Learnings::read(workspace)?;
    let (mut checks, mut problems) = (Vec::new(), Vec::new());
    let folder = Project::find(env, workspace.root())?.home.join(FOLDER);
    let is_check =
        |name: &&String| name.ends_with(".json") && !copies::is_copy_at(&folder.join(name));
    for name in files::names_in(&folder)?.iter().filter(is_check) {
        match read(&folder.join(name)) {
            Ok(check) => checks.push(check),
            Err(error) => problems.push(error.to_string()),
        }
    }
    checks.sort_by_key(|check| check.time);
    let record = |lesson: Lesson| {
        let is_its = |check: &mut Check| {
            check.seen.id == lesson.id && check.source_session == lesson.source_session
        };
        Record { checks: checks.extract_if(.., is_its).collect(), lesson }
    };
    let lessons = lessons.into_values().map(record).collect();
    let memory = Memory::read(workspace).inspect_err(|error| problems.push(error.to_string()));
    let imported = memory.is_ok_and(|memory| memory.has_import());
    Ok(Listing { file: path, imported, lessons, problems })
}

/// Either may be an id or a token.
fn is_same_session(one: &str, other: &str) -> bool {
    one == other || hash::token(one) == other || one == hash::token(other)
}

fn read(path: &Path) -> Result<Check> {
    let json = files::read_text(path, files::MAX_CONFIG_BYTES)?;
    let broken = |cause: serde_json::Error| Error::bad_file(path, cause.to_string(), "");
    let value: serde_json::Value = serde_json::from_str(&json).map_err(broken)?;
    match u32::deserialize(&value["format"]).map_err(broken)? {
        ..=FORMAT => Check::deserialize(value).map_err(broken),
        newer => Err(Error::newer_format(path, newer)),
    }
}

fn to_json(value: &impl Serialize) -> Result<Vec<u8>> {
    serde_json::to_vec_pretty(value).map_err(|cause| Error::failed(cause.to_string(), ""))
}
