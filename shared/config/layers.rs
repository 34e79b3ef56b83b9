//! Reads the config files and lays them over one another, key by key.
//!
//! A project's files arrive with a clone, so they may set only [`PROJECT_KEYS`].

use std::path::{Component, Path, PathBuf};

use serde::Deserialize;
use serde_json::Value as Yaml;
use toml::{Table, Value};

use super::{Config, Vault};
use crate::Env;
use crate::base::error::if_present;
use crate::base::files::{self, MAX_CONFIG_BYTES};

pub const PROJECT_FILE: &str = ".wrapup.toml";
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

pub(super) fn load(env: &Env, root: Option<&Path>) -> Config {
    let mut layers = Layers::default();
    for (key, value) in layers.read_toml(&env.config_file) {
        layers.set(&env.config_file, key, value);
    }
    if let Some(root) = root {
        if let Some(file) = vault_file(root) {
            layers.add_vault(&file);
        }
        let file = root.join(PROJECT_FILE);
        for (key, value) in layers.read_toml(&file) {
            layers.set_from_project(&file, key, value);
        }
    }
    let Layers { accepted, notes } = layers;
    let settings = if accepted.is_empty() {
        Config::default()
    } else {
        accepted.try_into().unwrap_or_default()
    };
    Config { origins: notes.origins, problems: notes.problems, vault: notes.vault, ..settings }
}

#[derive(Default)]
struct Layers {
    accepted: Table,
    /// Collects `origins`, `problems` and `vault`.
    notes: Config,
}

impl Layers {
    fn complain(&mut self, file: &Path, problem: impl std::fmt::Display) {
        self.notes.problems.push(format!("{}: {problem}", file.display()));
    }

    fn read(&mut self, file: &Path) -> Option<String> {
        if_present(files::read_text(file, MAX_CONFIG_BYTES)).unwrap_or_else(|error| {
            self.notes.problems.push(error.to_string());
            None
        })
    }

    /// A TOML file's values by lower-case dotted name.
    fn read_toml(&mut self, file: &Path) -> Vec<(String, Value)> {
        let Some(text) = self.read(file) else { return Vec::new() };
        let table = text.parse::<Table>().unwrap_or_else(|error| {
            let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
            let line = before.matches('\n').count() + 1;
            self.complain(
                file,
                format_args!("line {line}: {}; the file is ignored", error.message()),
            );
            Table::new()
        });
        let flatten = |(name, value): (String, Value)| match value {
            Value::Table(section) => {
                section.into_iter().map(|(key, value)| (format!("{name}.{key}"), value)).collect()
            }
            value => vec![(name, value)],
        };
        table
            .into_iter()
            .flat_map(flatten)
            .map(|(key, value)| (key.to_lowercase(), value))
            .collect()
    }

    fn add_vault(&mut self, file: &Path) {
        let text = self.read(file).unwrap_or_default();
        let yaml: Yaml = serde_saphyr::from_str(&text).unwrap_or_else(|error| {
            let cause = error.to_string();
            self.complain(
                file,
                format_args!("{}; the file is ignored", cause.lines().next().unwrap_or_default()),
            );
            Yaml::Null
        });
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
        let last_recap = yaml_value(&yaml, "stats.last_recap")
            .and_then(|date| date.as_str()?.get(..10)?.parse().ok());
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
        let mut alone = Table::new();
        insert(&mut alone, &key, value.clone());
        let mut unknown = false;
        let checked: Result<Config, _> = Config::deserialize(serde_ignored::Deserializer::new(
            alone,
            &mut |_: serde_ignored::Path<'_>| unknown = true,
        ));
        match checked {
            Err(error) => {
                self.complain(file, format_args!("`{key}` is ignored: {}", error.message()))
            }
            Ok(_) if unknown => self.complain(file, unknown_key(&key)),
            Ok(_) => {
                insert(&mut self.accepted, &key, value);
                self.notes.origins.insert(key, file.to_owned());
            }
        }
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
            .find(|(key, _)| key.eq_ignore_ascii_case(name))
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
