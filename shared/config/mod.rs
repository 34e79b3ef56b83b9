//! The settings in force: defaults, then the user's `config.toml`, then what a project may set.
//!
//! The user's file says what must not be stored, so loading fails while it cannot be read. Any other
//! mistake costs only its own key or file, and is named in `problems`.

mod exclude;
mod layers;
pub mod memories;
pub mod recovery;

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::{Env, Result};
pub use layers::{PROJECT_FILE, vault_file};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Config {
    pub briefing: Briefing,
    /// Folders and globs whose sessions are never captured.
    pub exclude: Vec<PathBuf>,
    pub checkpoint: Checkpoint,
    pub nudge: Nudge,
    pub redact: Redact,
    pub folders: Folders,
    pub recover: recovery::Recover,
    pub sweep: recovery::Sweep,
    pub model: recovery::Model,
    pub memories: memories::Memories,
    /// The file that set each key, by dotted name. Other keys have their defaults.
    #[serde(skip)]
    pub origins: BTreeMap<String, PathBuf>,
    /// One sentence for each file or key that was ignored.
    #[serde(skip)]
    pub problems: Vec<String>,
    /// Present when the project is a OneBrain vault.
    #[serde(skip)]
    pub vault: Option<Vault>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Briefing {
    /// Full for a recent session on this branch, else one line.
    #[default]
    Auto,
    Full,
    Line,
    Off,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default)]
pub struct Checkpoint {
    pub messages: NonZeroU32,
    pub minutes: NonZeroU32,
    /// Ask the model for a note whenever a checkpoint closes. It costs a model turn.
    pub prose: bool,
}

impl Default for Checkpoint {
    fn default() -> Self {
        Self {
            messages: const { NonZeroU32::new(15).unwrap() },
            minutes: const { NonZeroU32::new(30).unwrap() },
            prose: false,
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default)]
pub struct Nudge {
    pub enabled: bool,
    /// How long an unwrapped session must have been quiet.
    pub minutes: u32,
    /// The wrap rate below which the banner adds a weekly reminder.
    pub rate: f64,
}

impl Default for Nudge {
    fn default() -> Self {
        Self { enabled: true, minutes: 10, rate: 0.6 }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default)]
pub struct Redact {
    pub enabled: bool,
    /// Regular expressions for the user's own secrets.
    pub patterns: Vec<String>,
}

impl Default for Redact {
    fn default() -> Self {
        Self { enabled: true, patterns: Vec::new() }
    }
}

/// Folders relative to the project's root.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Folders {
    /// Only a proposal, until `wrapup init` adopts it.
    pub logs: Option<PathBuf>,
    /// Holds the notes that action items are sent to.
    pub projects: Option<PathBuf>,
}

#[derive(Debug, Clone, Default)]
pub struct Vault {
    pub last_recap: Option<chrono::NaiveDate>,
}

impl Config {
    /// The settings for the project at `root`, or the user's alone.
    pub fn load(env: &Env, root: Option<&Path>) -> Result<Self> {
        layers::load(env, root)
    }

    /// Whether sessions in `folder` are kept out of wrapup.
    pub fn excludes(&self, env: &Env, folder: &Path) -> bool {
        self.exclude.iter().any(|entry| exclude::matches(env, entry, folder))
    }

    /// Every key by dotted name, with its value as JSON.
    pub fn keys(&self) -> Vec<(String, serde_json::Value)> {
        let serde_json::Value::Object(top) = serde_json::to_value(self).unwrap_or_default() else {
            return Vec::new();
        };
        let flatten = |(name, value): (String, serde_json::Value)| match value {
            serde_json::Value::Object(section) => {
                section.into_iter().map(|(key, value)| (format!("{name}.{key}"), value)).collect()
            }
            value => vec![(name, value)],
        };
        top.into_iter().flat_map(flatten).collect()
    }
}
