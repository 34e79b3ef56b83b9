//! Basic Memory: notes are written straight into a local project's folder, with all the
//! frontmatter that its indexer would add, since one call of its CLI takes many seconds.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

use super::settings::{self, fill};
use super::{Memory, Presence, Site, markdown_below, title_case};
use crate::base::files::{self, MAX_CONFIG_BYTES};
use crate::base::frontmatter::RawFrontmatter;
use crate::{Env, Error, Result};

const LOCK: &str = "BASIC_MEMORY_MCP_PROJECT";
const CONFIG_DIR: &str = "BASIC_MEMORY_CONFIG_DIR";
/// The frontmatter key that keeps two repositories' notes of one title apart.
const OWNER_KEY: &str = "wrapup_project";

struct BasicMemory {
    project: String,
    root: PathBuf,
    folder: PathBuf,
    owner: String,
    kebab_filenames: bool,
    project_in_permalinks: bool,
}

pub(super) fn find(site: &Site, variables_are_meant: bool) -> Result<Presence> {
    let env = site.env;
    let redirect = [CONFIG_DIR, "BASIC_MEMORY_HOME"].into_iter().find(|v| env.var(v).is_some());
    if let Some(variable) = redirect.filter(|_| !variables_are_meant) {
        return Err(Error::failed(
            format!(
                "{variable} is set, which may send notes to the wrong place; nothing was written"
            ),
            "unset it, or put `memories.basic_memory_env = true` in your config",
        ));
    }
    let file = config_file(env);
    if !file.exists() {
        return Ok(Presence::Absent(format!("there is no {}", env.display(&file))));
    }
    let chosen = chosen_project(site)?;
    Ok(open(site, &file, chosen).unwrap_or_else(Presence::Broken))
}

fn config_file(env: &Env) -> PathBuf {
    env.path_var(CONFIG_DIR)
        .or_else(|| Some(env.path_var("XDG_CONFIG_HOME")?.join("basic-memory")))
        .unwrap_or_else(|| env.home.join(".basic-memory"))
        .join("config.json")
}

/// The project that the lock or Claude Code's settings name.
fn chosen_project(site: &Site) -> Result<Option<String>> {
    let lock = site.env.var(LOCK);
    // The user's setting is only a default, which a lock overrides without conflict.
    let files = if lock.is_some() { 2 } else { 3 };
    for file in settings::of_claude(site).into_iter().take(files) {
        let json = settings::json(&file, MAX_CONFIG_BYTES)?;
        let name = match (&json["basicMemory"], &json["basicMemory"]["primaryProject"]) {
            (Value::Null | Value::Object(_), Value::Null) => continue,
            (_, Value::String(name)) if name.is_empty() => continue,
            (_, Value::String(name)) => name,
            _ => {
                let cause = "basicMemory.primaryProject is not a string; nothing was written";
                return Err(Error::bad_file(&file, cause, "give the project's name in quotes"));
            }
        };
        if let Some(lock) = lock.filter(|lock| permalink_part(lock) != permalink_part(name)) {
            let cause = format!(
                "basicMemory.primaryProject is `{name}`, but {LOCK} is `{lock}`; nothing was written"
            );
            return Err(Error::bad_file(&file, cause, format!("unset {LOCK}, or make them agree")));
        }
        return Ok(Some(name.clone()));
    }
    Ok(lock.map(str::to_owned))
}

fn open(site: &Site, file: &Path, chosen: Option<String>) -> Result<Presence> {
    let config = settings::json(file, MAX_CONFIG_BYTES)?;
    let Some(wanted) = chosen.as_deref().or(config["default_project"].as_str()) else {
        let reason = "it has no default project, and basicMemory.primaryProject names none";
        return Ok(Presence::Absent(reason.to_owned()));
    };
    let mut projects = config["projects"].as_object().into_iter().flatten();
    let Some((project, entry)) =
        projects.find(|(name, _)| permalink_part(name) == permalink_part(wanted))
    else {
        let cause = format!("it lists no project `{wanted}`");
        return Err(Error::bad_file(file, cause, "add it with `basic-memory project add`"));
    };
    let cloud = entry["mode"] == "cloud" || config["project_modes"][project] == "cloud";
    let path = if cloud { &entry["local_sync_path"] } else { entry.get("path").unwrap_or(entry) };
    let Some(root) = path.as_str().map(PathBuf::from).filter(|path| path.is_absolute()) else {
        return Ok(Presence::Absent(format!(
            "its project `{project}` has no folder on this machine"
        )));
    };
    if !root.is_dir() {
        let cause = format!("the folder of the project `{project}` is missing");
        return Err(Error::bad_file(&root, cause, "restore or mount it, and save again"));
    }
    let repository = files::name_of(site.primary);
    Ok(Presence::There(Box::new(BasicMemory {
        project: project.clone(),
        // Basic Memory does not index hidden folders.
        folder: root.join("projects").join(repository.trim_start_matches('.')),
        root,
        owner: site.identity.to_owned(),
        kebab_filenames: config["kebab_filenames"] == true,
        project_in_permalinks: config["permalinks_include_project"] != false,
    })))
}

impl BasicMemory {
    fn permalink(&self, path: &Path) -> String {
        let relative = path.strip_prefix(&self.root).unwrap_or(path).with_extension("");
        let project = self.project_in_permalinks.then(|| permalink_part(&self.project));
        let parts = relative.iter().map(|part| permalink_part(&part.to_string_lossy()));
        project
            .into_iter()
            .chain(parts)
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join("/")
    }
}

impl Memory for BasicMemory {
    fn folder(&self) -> &Path {
        &self.folder
    }

    /// A note stays where a person moved it, so the whole project counts, our own folder first.
    fn documents(&self) -> Result<Vec<PathBuf>> {
        let mut notes = markdown_below(&self.root)?;
        notes.sort_by_key(|path| !path.starts_with(&self.folder));
        Ok(notes)
    }

    fn is_foreign(&self, front: &RawFrontmatter) -> bool {
        front.get(OWNER_KEY).is_some_and(|owner| owner != self.owner)
    }

    fn file_stem(&self, name: &str) -> String {
        if self.kebab_filenames { name.replace('_', "-") } else { title_case(name) }
    }

    fn describe(&self, name: &str, path: &Path, front: &mut RawFrontmatter) {
        fill(front, "title", &title_case(name));
        if !front.has("type") {
            front.set("type", "guide");
        }
        fill(front, "permalink", &self.permalink(path));
        if !front.has("tags") {
            front.set("tags", "\n- checkpoint");
        }
        fill(front, OWNER_KEY, &self.owner);
    }

    fn link(&self, stem: &str) -> String {
        format!("[[{stem}]]")
    }

    fn indexed_as(&self) -> Option<&str> {
        Some(&self.project)
    }
}

/// One part of a permalink by Basic Memory's rule, except that only accents are transliterated.
/// It keeps whatever permalink a note has, so the difference breaks no link.
fn permalink_part(text: &str) -> String {
    let (mut part, mut previous) = (String::new(), ' ');
    for c in text.nfd().filter(|c| !matches!(c, '\'' | '\u{300}'..='\u{36F}')).nfc() {
        let kept =
            c.is_alphanumeric() || c == '.' || unicode_normalization::char::is_combining_mark(c);
        let hump = c.is_uppercase() && (previous.is_lowercase() || previous.is_ascii_digit());
        if (hump || !kept) && !part.is_empty() && !part.ends_with('-') {
            part.push('-');
        }
        part.extend(c.to_lowercase().filter(|_| kept));
        previous = c;
    }
    part.trim_end_matches('-').to_owned()
}

/// The command that brings a project's search up to date, if Basic Memory's CLI is on the PATH.
pub fn reindex_command(env: &Env, project: &str) -> Option<Command> {
    let name = format!("basic-memory{}", std::env::consts::EXE_SUFFIX);
    let folders = std::env::split_paths(env.var("PATH")?).filter(|folder| folder.is_absolute());
    let program = folders.map(|folder| folder.join(&name)).find(|path| path.is_file())?;
    let mut command = Command::new(program);
    command.args(["reindex", "--search"]).arg(format!("--project={project}"));
    // Left alone, its CLI reports usage and upgrades itself, which nobody asked wrapup for.
    command.env("BASIC_MEMORY_NO_PROMOS", "1").env("BASIC_MEMORY_AUTO_UPDATE", "false");
    Some(command)
}

#[cfg(test)]
mod tests {
    #[test]
    fn permalinks_follow_basic_memory() {
        let parts =
            ["Tide Cache", "tideTable_v1.2", "Ana's Café!", "日本 語"].map(super::permalink_part);
        assert_eq!(parts, ["tide-cache", "tide-table-v1.2", "anas-cafe", "日本-語"]);
    }
}
