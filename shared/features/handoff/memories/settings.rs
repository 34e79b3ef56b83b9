//! Reads other tools' settings files, and never writes them.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Site;
use crate::base::error::if_present;
use crate::base::files::{self, MAX_CONFIG_BYTES};
use crate::base::frontmatter::RawFrontmatter;
use crate::{Error, Result};

/// Claude Code's settings files, the strongest first: the project's two, then the user's.
pub(crate) fn of_claude(site: &Site) -> [PathBuf; 3] {
    let project = site.primary.join(".claude");
    let user = site.env.claude_dir().join("settings.json");
    [project.join("settings.local.json"), project.join("settings.json"), user]
}

/// A JSON file's value, which is null for a missing or empty file.
pub(crate) fn json(path: &Path, limit: u64) -> Result<Value> {
    let text = if_present(files::read_text(path, limit))?.unwrap_or_default();
    if text.trim().is_empty() {
        return Ok(Value::Null);
    }
    serde_json::from_str(&text).map_err(|cause| {
        Error::bad_file(path, format!("it is not valid JSON: {cause}"), "fix it and save again")
    })
}

/// A YAML file's value, which is null for a file that is missing or does not parse.
pub(crate) fn yaml(path: &Path) -> Value {
    let text = files::read_text(path, MAX_CONFIG_BYTES).unwrap_or_default();
    crate::base::yaml::parse(&text).unwrap_or_default()
}

/// Sets a key that is missing. Words that start with a letter need no quotes, as in the memories'
/// own files; a lone word may be one of YAML's.
pub(crate) fn fill(front: &mut RawFrontmatter, key: &str, text: &str) {
    let plain = text.starts_with(char::is_alphabetic)
        && text.contains(' ')
        && text.chars().all(|c| c.is_alphanumeric() || " -,".contains(c));
    match (front.has(key), plain) {
        (true, _) => {}
        (false, true) => front.set(key, text),
        (false, false) => front.set_text(key, text),
    }
}
