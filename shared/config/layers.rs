//! Reads the config files and lays them over one another, key by key.
//!
//! A project's files arrive with a clone, so they may set only [`PROJECT_KEYS`].

use std::io::ErrorKind::{NotADirectory, NotFound};
use std::path::{Component, Path, PathBuf};

use regex::Regex;
use serde::Deserialize;
use serde_json::Value as Yaml;
use toml::{Table, Value};

use super::{Config, Vault, exclude};
use crate::base::files::{self, MAX_CONFIG_BYTES};
use crate::base::{text, yaml};
use crate::{Env, Error, Result};

pub const PROJECT_FILE: &str = ".wrapup.toml";
/// Several times as many as there are settings.
const MAX_KEYS: usize = 200;
/// The settings that keep things out. A default is no substitute for one that is written wrongly.
const PROTECTIVE_KEYS: [&str; 3] = ["exclude", "redact", "redact.patterns"];
const MEND: &str = "mend it; until then nothing is stored, and afterwards wrapup catches up";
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

pub(super) fn load(env: &Env, root: Option<&Path>) -> Result<Config> {
    let (mut layers, file) = (Layers::default(), &env.config_file);
    for (key, value) in read_toml(file)? {
        let value = as_meant(&key, value);
        if PROTECTIVE_KEYS.contains(&key.as_str())
            && let Err(cause) = is_setting(&key, &value)
        {
            return Err(Error::bad_file(file, format!("`{key}`: {cause}"), MEND));
        }
        layers.set(file, key, value);
    }
    if let Some(root) = root {
        if let Some(file) = vault_file(root) {
            layers.add_vault(&file);
        }
        let file = root.join(PROJECT_FILE);
        for (key, value) in layers.or_ignored(read_toml(&file)) {
            layers.set_from_project(&file, key, value);
        }
    }
    let Layers { accepted, notes: Config { origins, problems, vault, .. } } = layers;
    let settings = accepted
        .try_into()
        .map_err(|error: toml::de::Error| Error::bad_file(file, error.message(), MEND))?;
    let mut config = Config { origins, problems, vault, ..settings };
    check_patterns(file, &config.redact.patterns)?;
    let useless = config.exclude.iter().filter_map(|entry| exclude::problem(env, entry));
    config.problems.extend(useless.map(|problem| format!("{}: {problem}", file.display())));
    Ok(config)
}

/// One that does not compile would let its secrets through. It is not quoted, as it may hold one.
fn check_patterns(file: &Path, patterns: &[String]) -> Result<()> {
    for (pattern, number) in patterns.iter().zip(1..) {
        if let Err(error) = Regex::new(pattern).map_err(|error| error.to_string()) {
            let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
            let problem = format!("`redact.patterns`: number {number} does not compile: {cause}");
            return Err(Error::bad_file(file, problem, MEND));
        }
    }
    Ok(())
}

/// A file that is not there has no settings, but a link that leads nowhere once had some.
fn read(file: &Path) -> Result<String> {
    match files::read_text(file, MAX_CONFIG_BYTES) {
        Err(error) if matches!(error.io_kind(), Some(NotFound | NotADirectory)) => {}
        text => return text,
    }
    let missing = file.ancestors().take_while(|path| !path.exists());
    match missing.last().filter(|path| path.is_symlink()) {
        Some(link) => {
            let cause = format!("the link {} leads nowhere", link.display());
            Err(Error::bad_file(file, cause, "restore what it points to, or remove it"))
        }
        None => Ok(String::new()),
    }
}

/// A TOML file's values by lower-case dotted name.
fn read_toml(file: &Path) -> Result<Vec<(String, Value)>> {
    let text = read(file)?;
    let table: Table = text.parse().map_err(|error: toml::de::Error| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        let line = before.matches('\n').count() + 1;
        Error::bad_file(file, format!("line {line}: {}", error.message()), MEND)
    })?;
    let flatten = |(name, value): (String, Value)| match value {
        Value::Table(section) if !section.is_empty() && name != "exclude" => {
            section.into_iter().map(|(key, value)| (format!("{name}.{key}"), value)).collect()
        }
        Value::Table(section) if section.is_empty() => Vec::new(),
        value => vec![(name, value)],
    };
    let values: Vec<_> = table.into_iter().flat_map(flatten).collect();
    if values.len() > MAX_KEYS {
        return Err(Error::bad_file(file, format!("it has over {MAX_KEYS} keys"), MEND));
    }
    Ok(values
        .into_iter()
        .map(|(key, value)| (text::head(&key, 80).to_lowercase(), value))
        .collect())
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

    /// A project's file keeps nothing out, so capture can go on without it.
    fn or_ignored<T: Default>(&mut self, read: Result<T>) -> T {
        read.unwrap_or_else(|error| {
            self.notes.problems.push(format!("{error}; the file is ignored"));
            T::default()
        })
    }

    fn read_yaml(&mut self, file: &Path) -> Yaml {
        // Pasted from a web page, a no-break space would make a key's line plain text.
        let text = self.or_ignored(read(file)).replace(":\u{A0}", ": ");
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
        let value = as_meant(&key, value);
        match is_setting(&key, &value) {
            Ok(true) => {
                insert(&mut self.accepted, &key, value);
                self.notes.origins.insert(key, file.to_owned());
            }
            Ok(false) => self.complain(file, unknown_key(&key)),
            Err(cause) => self.complain(file, format_args!("`{key}` is ignored: {cause}")),
        }
    }
}

/// Whether the key is known, or why it cannot have this value.
fn is_setting(key: &str, value: &Value) -> std::result::Result<bool, String> {
    let (mut alone, mut known) = (Table::new(), true);
    insert(&mut alone, key, value.clone());
    let mut on_unknown = |_: serde_ignored::Path<'_>| known = false;
    Config::deserialize(serde_ignored::Deserializer::new(alone, &mut on_unknown))
        .map_err(|error| error.message().to_owned())?;
    Ok(known)
}

/// A keyword may have any letter case, and one text stands for a list of one.
fn as_meant(key: &str, value: Value) -> Value {
    let Some(text) = value.as_str().filter(|text| !text.is_empty()) else { return value };
    let readings = [value.clone(), text.to_lowercase().into(), vec![value.clone()].into()];
    readings.into_iter().find(|reading| is_setting(key, reading).is_ok()).unwrap_or(value)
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
