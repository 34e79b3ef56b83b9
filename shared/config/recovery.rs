//! Settings of transcript recovery, the sweep and the drafting model.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default)]
pub struct Recover {
    /// Regular expressions for the user's own ticket and record ids.
    pub id_patterns: Vec<String>,
    /// Commands, skills and API routes that count as changing something.
    pub writing_commands: Vec<String>,
    /// Skills that save a session elsewhere, so that it is no orphan.
    pub saving_skills: Vec<String>,
    /// The names that a `client:NAME` scope can have.
    pub clients: Vec<String>,
    /// The names that a `project:NAME` scope can have.
    pub projects: Vec<String>,
    /// The logs folder of a scope, such as `"client:acme" = "~/acme/logs"`.
    pub scope_folders: BTreeMap<String, PathBuf>,
}

impl Default for Recover {
    fn default() -> Self {
        Self {
            id_patterns: Vec::new(),
            writing_commands: Vec::new(),
            saving_skills: ["save", "scc", "checkpoint"].map(String::from).into(),
            clients: Vec::new(),
            projects: Vec::new(),
            scope_folders: BTreeMap::new(),
        }
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Sweep {
    /// Commit and push the logs that a sweep writes into a git repository.
    pub commit: bool,
    pub webhook: Option<Secret>,
    /// Needed only where the webhook's host does not tell.
    pub webhook_kind: Option<WebhookKind>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum WebhookKind {
    Slack,
    Discord,
    Json,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default)]
pub struct Model {
    /// Drafting is off without it.
    pub name: Option<String>,
    /// Ollama's address, or an OpenAI-compatible one that ends in `/v1`. Else `OLLAMA_HOST`.
    pub url: Option<String>,
    /// Sent as a bearer token.
    pub key: Option<Secret>,
    /// The size of the model's context, in tokens: 8192 for Ollama, else 4096.
    pub context: Option<NonZeroU32>,
    /// How many seconds one request may take.
    pub timeout: NonZeroU32,
}

impl Default for Model {
    fn default() -> Self {
        Self {
            name: None,
            url: None,
            key: None,
            context: None,
            timeout: const { NonZeroU32::new(120).unwrap() },
        }
    }
}

/// A setting that no report, log or error may show.
#[derive(Clone, Deserialize)]
#[serde(transparent)]
pub struct Secret(String);

impl Secret {
    const SHOWN: &str = "(hidden)";

    pub fn reveal(&self) -> &str {
        self.0.trim()
    }
}

impl std::fmt::Debug for Secret {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(Self::SHOWN)
    }
}

impl Serialize for Secret {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(Self::SHOWN)
    }
}
