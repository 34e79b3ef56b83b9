//! Reads the config files and lays them over one another, key by key.
//!
//! A project's files arrive with a clone, so they may set only [`PROJECT_KEYS`].

use std::path::{Component, Path, PathBuf};

use serde::Deserialize;
use serde_json::Value as Yaml;
use toml::{Table, Value};

use super::{Config, Vault, salvage};
use crate::base::encoding::Encoding;
use crate::base::error::if_present;
use crate::base::files::{self, MAX_CONFIG_BYTES};
use crate::base::{text, yaml};
use crate::{Env, Error};

pub const PROJECT_FILE: &str = ".wrapup.toml";
/// Several times as many as there are settings.
const MAX_KEYS: usize = 200;
const VAULT_FILES: [&str; 2] = ["onebrain.yml", "vault.yml"];
const VAULT_FOLDERS: [(&str, &str); 2] =
    [("folders.logs", "07-logs"), ("folders.projects", "01-projects")];
const PROJECT_KEYS: [&str; 8] = [
    "briefing",
    "checkpoint.messages",
    "checkpoint.minutes",
    "nudge.enabled",
    "nudge.minutes",
    "nudge.rate",
    "folders.logs",
    "folders.projects",
];

/// The file that makes `root` a OneBrain vault.
pub fn vault_file(root: &Path) -> Option<PathBuf> {
    VAULT_FILES.iter().map(|name| root.join(name)).find(|path| path.is_file())
}

pub(super) fn load(env: &Env, root: Option<&Path>) -> crate::Result<Config> {
    let mut layers = Layers::default();
    for (key, value) in layers.read_toml(&env.config_file) {
        layers.set(&env.config_file, key, value);
    }
    layers.unread.take().map_or(Ok(()), Err)?;
    if let Some(root) = root {
        if let Some(file) = vault_file(root) {
            layers.add_vault(&file);
        }
        let file = root.join(PROJECT_FILE);
        for (key, value) in layers.read_toml(&file) {
            layers.set_from_project(&file, key, value);
        }
    }
    let Layers { accepted, notes, .. } = layers;
    let settings = if accepted.is_empty() {
        Config::default()
    } else {
        accepted.try_into().unwrap_or_default()
    };
    let Config { origins, problems, vault, .. } = notes;
    Ok(Config { origins, problems, vault, ..settings })
}

#[derive(Default)]
struct Layers {
    accepted: Table,
    /// Collects `origins`, `problems` and `vault`.
    notes: Config,
    unread: Option<Error>,
}

impl Layers {
    fn complain(&mut self, file: &Path, problem: impl std::fmt::Display) {
        self.notes.problems.push(format!("{}: {problem}", file.display()));
    }

    fn read(&mut self, file: &Path) -> Option<String> {
        let bytes = if_present(files::read(file, MAX_CONFIG_BYTES)).unwrap_or_else(|error| {
            self.notes.problems.push(format!("{error}; none of its settings apply"));
            self.unread = Some(error);
            None
        })?;
        let decoded = Encoding::decode(&bytes).unwrap_or_else(|cause| {
            self.complain(file, format_args!("{cause}; save the file as UTF-8"));
            (Encoding::decode_leniently(&bytes).0, Encoding::default())
        });
        Some(decoded.0)
    }

    /// A TOML file's values by lower-case dotted name.
    fn read_toml(&mut self, file: &Path) -> Vec<(String, Value)> {
        let Some(text) = self.read(file) else { return Vec::new() };
        let (table, faults) = salvage::parse(&text);
        faults.iter().take(MAX_KEYS).for_each(|fault| self.complain(file, fault));
        let flatten = |(name, value): (String, Value)| match value {
            Value::Table(section) => {
                section.into_iter().map(|(key, value)| (format!("{name}.{key}"), value)).collect()
            }
            value => vec![(name, value)],
        };
        let mut values = table.into_iter().flat_map(flatten);
        let first = values.by_ref().take(MAX_KEYS);
        let mut first: Vec<_> =
            first.map(|(key, value)| (text::head(&key, 80).to_lowercase(), value)).collect();
        // Under a header that was lost, another section's `enabled = false` reads as this one.
        let is_doubtful = |(key, value): &mut (String, Value)| {
            !faults.is_empty() && key == "redact.enabled" && value.as_bool() != Some(true)
        };
        if first.extract_if(.., is_doubtful).count() > 0 {
            self.complain(file, "redaction stays on until the file is valid TOML");
        }
        if values.next().is_some() {
            self.complain(file, format_args!("it has over {MAX_KEYS} keys; the rest are ignored"));
        }
        first
    }

    fn read_yaml(&mut self, file: &Path) -> Yaml {
        // Pasted from a web page, a no-break space would make a key's line plain text.
        let text = self.read(file).unwrap_or_default().replace(":\u{A0}", ": ");
        let settings = yaml::parse(&text).and_then(|yaml| match yaml {
            Yaml::Null | Yaml::Object(_) => Ok(yaml),
            _ => Err("it has no `key: value` lines".to_owned()),
        });
        settings.unwrap_or_else(|cause| {
            self.complain(file, format_args!("{cause}; the file is ignored"));
            Yaml::Null
        })
    }

    fn add_vault(&mut self, file: &Path) {
        let yaml = self.read_yaml(file);
        for (key, folder) in VAULT_FOLDERS {
            self.set(file, key.to_owned(), folder.into());
        }
        for key in PROJECT_KEYS
            .into_iter()
            .filter(|key| key.starts_with("folders.") || key.starts_with("checkpoint."))
        {
            let Some(value) = yaml_value(&yaml, key) else { continue };
            let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            let number = text.trim().parse::<i64>().ok().filter(|_| key.starts_with("checkpoint."));
            self.set_from_project(
                file,
                key.to_owned(),
                number.map_or_else(|| text.into(), Value::Integer),
            );
        }
        let given = yaml_value(&yaml, "stats.last_recap").filter(|date| *date != "");
        let last_recap = given.and_then(|date| date.as_str()?.get(..10)?.parse().ok());
        if given.is_some() && last_recap.is_none() {
            self.complain(file, "`stats.last_recap` is ignored: write it as YYYY-MM-DD");
        }
        self.notes.vault = Some(Vault { last_recap });
    }

    fn set_from_project(&mut self, file: &Path, key: String, value: Value) {
        let leaves_project = |path: &str| {
            path.starts_with('~')
                || Path::new(path)
                    .components()
                    .any(|part| !matches!(part, Component::Normal(_) | Component::CurDir))
        };
        if !PROJECT_KEYS.contains(&key.as_str()) {
            let known = Config::default().keys().iter().any(|(name, _)| *name == key);
            let problem = if known {
                format!("only your own config may set `{key}`")
            } else {
                unknown_key(&key)
            };
            self.complain(file, problem);
        } else if key.starts_with("folders.") && value.as_str().is_some_and(leaves_project) {
            self.complain(file, format_args!("`{key}` must be a folder inside the project"));
        } else {
            self.set(file, key, value);
        }
    }

    fn set(&mut self, file: &Path, key: String, value: Value) {
        let value = match is_setting(&key, &value) {
            Ok(true) => value,
            Ok(false) => return self.complain(file, unknown_key(&key)),
            Err(cause) => {
                let fits = |value: &Value| is_setting(&key, value) == Ok(true);
                match (readings_of(&value).into_iter().find(fits), value) {
                    (None, _) => {
                        return self.complain(file, format_args!("`{key}` is ignored: {cause}"));
                    }
                    (Some(rest), Value::Array(_)) => {
                        self.complain(
                            file,
                            format_args!("an entry of `{key}` is ignored: {cause}"),
                        );
                        rest
                    }
                    (Some(meant), _) => meant,
                }
            }
        };
        insert(&mut self.accepted, &key, value);
        self.notes.origins.insert(key, file.to_owned());
    }
}

/// Whether the key is known, or why it cannot have this value.
fn is_setting(key: &str, value: &Value) -> Result<bool, String> {
    let (mut alone, mut known) = (Table::new(), true);
    insert(&mut alone, key, value.clone());
    let mut on_unknown = |_: serde_ignored::Path<'_>| known = false;
    Config::deserialize(serde_ignored::Deserializer::new(alone, &mut on_unknown))
        .map_err(|error| error.message().to_owned())?;
    Ok(known)
}

/// What a refused value may mean: a keyword in another case, a list of one, a list's texts.
fn readings_of(value: &Value) -> Vec<Value> {
    match value {
        Value::String(text) if !text.is_empty() => {
            vec![text.to_lowercase().into(), vec![value.clone()].into()]
        }
        Value::Array(entries) => {
            vec![Value::Array(entries.iter().filter(|entry| entry.is_str()).cloned().collect())]
        }
        _ => Vec::new(),
    }
}

fn insert(table: &mut Table, key: &str, value: Value) {
    let (table, name) = match key.split_once('.') {
        Some((section, name)) => {
            (table.entry(section).or_insert_with(|| Table::new().into()).as_table_mut(), name)
        }
        None => (Some(table), key),
    };
    if let Some(table) = table {
        table.insert(name.to_owned(), value);
    }
}

fn yaml_value<'a>(yaml: &'a Yaml, dotted: &str) -> Option<&'a Yaml> {
    let child = |node: &'a Yaml, name: &str| {
        node.as_object()?
            .iter()
            .find(|(key, _)| key.trim().eq_ignore_ascii_case(name))
            .map(|(_, value)| value)
    };
    dotted.split('.').try_fold(yaml, child).filter(|value| !value.is_null())
}

fn unknown_key(key: &str) -> String {
    let last_part = |name: &str| name.rsplit('.').next().unwrap_or_default().to_owned();
    let distance = |name: &String| {
        let misplaced = last_part(name) == last_part(key);
        (!misplaced, strsim::damerau_levenshtein(name, key))
    };
    let nearest = Config::default().keys().into_iter().map(|(name, _)| name).min_by_key(distance);
    format!("`{key}` is not a setting; did you mean `{}`?", nearest.unwrap_or_default())
}
