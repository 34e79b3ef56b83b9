//! What the user's settings change about the facts, and the one door through which text enters.

use std::path::PathBuf;
use std::sync::OnceLock;

use regex::Regex;

use crate::base::text;
use crate::config::Config;
use crate::kept_out::Markers;
use crate::redact::Redactor;

/// The most bytes kept of a prompt, a reply or a plan.
pub(crate) const MAX_TEXT: usize = 256 << 10;

/// The most files, questions or references taken from one call.
pub(crate) const MAX_PER_CALL: usize = 200;

const OWN_SKILLS: [&str; 8] =
    ["wrapup", "pause", "unpause", "note", "handoff", "recover", "recall", "learnings"];

#[derive(Debug, Clone)]
pub struct Rules {
    pub redactor: Redactor,
    /// Says which turns a reading of a whole transcript must leave out.
    pub markers: Option<Markers>,
    /// Regular expressions for the user's own ticket and record ids.
    pub id_patterns: Vec<String>,
    /// Texts that make a command count as a change, and skills that do.
    pub writing_commands: Vec<String>,
    /// Skills that save the session somewhere else.
    pub saving_skills: Vec<String>,
    /// Folders in which a written file is the session's log, besides any `session-logs/`.
    pub logs_folders: Vec<PathBuf>,
    compiled_ids: OnceLock<Vec<Regex>>,
}

impl Rules {
    pub fn new(config: &Config) -> Self {
        Self {
            redactor: Redactor::new(&config.redact),
            markers: None,
            id_patterns: Vec::new(),
            writing_commands: Vec::new(),
            saving_skills: Vec::new(),
            logs_folders: Vec::new(),
            compiled_ids: OnceLock::new(),
        }
    }

    /// The text redacted, and only then cut, so that a cut cannot hide a secret's shape.
    pub(super) fn prose(&self, text: &str) -> String {
        capped(self.redactor.redact(text).trim())
    }

    /// The same for the user's own words.
    pub(super) fn typed(&self, text: &str) -> String {
        capped(self.redactor.redact_typed(text).trim())
    }

    /// A path or a name: redacted, but with its spaces as they are.
    pub(super) fn name(&self, text: &str) -> String {
        text::head(&self.redactor.redact(text), 1000).into_owned()
    }

    pub(super) fn ids(&self) -> &[Regex] {
        let compile = |pattern: &String| Regex::new(pattern).ok();
        self.compiled_ids.get_or_init(|| self.id_patterns.iter().filter_map(compile).collect())
    }

    pub(super) fn is_writing_command(&self, command: &str) -> bool {
        self.writing_commands.iter().any(|text| !text.is_empty() && command.contains(text))
    }

    pub(super) fn is_writing_skill(&self, name: &str) -> bool {
        lists_skill(&self.writing_commands, name)
    }

    pub(super) fn is_saving_skill(&self, name: &str) -> bool {
        lists_skill(&self.saving_skills, name)
    }
}

pub(crate) fn is_own_skill(name: &str) -> bool {
    OWN_SKILLS.contains(&name.strip_prefix("wrapup:").unwrap_or(name))
}

/// A plugin's skill matches with or without the plugin's name.
fn lists_skill(list: &[String], name: &str) -> bool {
    let names = [name, name.rsplit(':').next().unwrap_or(name)];
    list.iter().any(|listed| names.contains(&listed.trim_start_matches('/')))
}

pub(crate) fn capped(text: &str) -> String {
    if text.len() <= MAX_TEXT {
        return text.to_owned();
    }
    format!("{}… [cut at {} KiB]", &text[..text.floor_char_boundary(MAX_TEXT)], MAX_TEXT >> 10)
}

/// Redacted text on one line, in at most `max` characters.
pub(crate) fn shortened(text: &str, max: usize) -> String {
    text::head(&text::one_line(&text::head(text, max * 8)), max).into_owned()
}
