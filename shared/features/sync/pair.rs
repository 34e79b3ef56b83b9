//! Matches each store here with its folder on the remote. Their names may differ, since a
//! project that had no origin at first is named after its path.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::mirror::{Mirror, Tree};
use crate::base::error::{IoContext, if_present, if_readable};
use crate::base::files::{self, MAX_CONFIG_BYTES};
use crate::config::Config;
use crate::log::FORMAT;
use crate::store::{Project, names};
use crate::{Env, Error, Result};

const RECORD: &str = "project.json";
/// Names the remote folder that a store has been synced with. A store without it has deleted nothing.
const SYNCED_WITH: &str = ".synced-with";
const FOLDERS: [&str; 4] = ["session", "pause", "labelled", "forgotten"];
const MAX_DEPTH: usize = 10;

/// What leads to a project.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Record {
    format: u32,
    paths: Vec<String>,
    origins: Vec<String>,
    /// Such as an adopted logs folder, which is each machine's own choice.
    #[serde(flatten)]
    rest: Map<String, Value>,
}

impl Record {
    fn parse(path: &Path, bytes: &[u8]) -> Result<Self> {
        let record: Self = serde_json::from_str(&files::decode(path, bytes)?.0).unwrap_or_default();
        if record.format > FORMAT {
            Err(Error::newer_format(path, record.format))
        } else {
            Ok(record)
        }
    }

    fn of_store(home: &Path) -> Result<Self> {
        let path = home.join(RECORD);
        Self::parse(&path, &if_present(files::read(&path, MAX_CONFIG_BYTES))?.unwrap_or_default())
    }

    /// With what only `other` has put first, since the last path is the one in use.
    fn joined(&self, other: &Self) -> Self {
        let union = |own: &[String], others: &[String]| {
            others.iter().filter(|entry| !own.contains(entry)).chain(own).cloned().collect()
        };
        Self {
            format: FORMAT,
            paths: union(&self.paths, &other.paths),
            origins: union(&self.origins, &other.origins),
            rest: self.rest.clone(),
        }
    }

    fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).unwrap_or_default() + "\n"
    }
}

pub struct Pair {
    /// The store's folder on the remote.
    pub folder: String,
    /// Its folder here.
    pub home: PathBuf,
    pub synced_before: bool,
    theirs: Record,
}

/// Each folder that holds a store, with the id of its record.
pub fn remote_folders(tree: &Tree) -> Vec<(&str, &str)> {
    let folders = tree.iter().filter_map(|(path, id)| match path.split_once('/')? {
        (folder, RECORD) if is_plain(folder) => Some((folder, id.as_str())),
        _ => None,
    });
    folders.collect()
}

/// A name that stays in its folder on every system, and is no temporary.
fn is_plain(name: &str) -> bool {
    !name.is_empty()
        && !name.starts_with('.')
        && !name.contains(['\\', ':'])
        && names::original(name) == name
}

fn is_synced(name: &str) -> bool {
    name.split_once('/').is_some_and(|(folder, rest)| {
        FOLDERS.contains(&folder)
            && rest.split('/').all(is_plain)
            && rest.split('/').count() <= MAX_DEPTH
    })
}

fn synced_with(home: &Path) -> Result<Option<String>> {
    let name = if_readable(files::read_text(&home.join(SYNCED_WITH), MAX_CONFIG_BYTES))?;
    let name = name.map(|name| name.trim().to_owned());
    Ok(name.filter(|name| is_plain(name) && !name.contains('/')))
}

impl Pair {
    pub fn all(env: &Env, mirror: &Mirror, tree: &Tree) -> Result<Vec<Self>> {
        let (folders, ids): (Vec<_>, Vec<_>) = remote_folders(tree).into_iter().unzip();
        let mut unclaimed = BTreeMap::new();
        for (folder, bytes) in folders.into_iter().zip(mirror.read(&ids)?) {
            unclaimed
                .insert(folder.to_owned(), Record::parse(&Path::new(folder).join(RECORD), &bytes)?);
        }
        let mut projects = Vec::new();
        for project in Project::all(env)? {
            projects.push((synced_with(&project.home)?, project));
        }
        projects.sort_by_key(|(earlier, project)| {
            (earlier.is_none(), !unclaimed.contains_key(&project.id))
        });
        let config = Config::load(env, None)?;
        let mut pairs = Vec::<Self>::new();
        for (earlier, project) in projects {
            let origins = Record::of_store(&project.home)?.origins;
            let by_origin = || {
                let shares =
                    |record: &Record| record.origins.iter().any(|origin| origins.contains(origin));
                unclaimed
                    .iter()
                    .find(|(_, record)| shares(record))
                    .map(|(folder, _)| folder.clone())
            };
            let by_name = unclaimed.contains_key(&project.id).then(|| project.id.clone());
            let folder =
                earlier.clone().or(by_name).or_else(by_origin).unwrap_or(project.id.clone());
            let theirs = unclaimed.remove(&folder).unwrap_or_default();
            let stays_here = project.is_adopted() || config.excludes(env, &project.root);
            if !stays_here && pairs.iter().all(|pair| pair.folder != folder) {
                pairs.push(Self {
                    folder,
                    home: project.home,
                    synced_before: earlier.is_some(),
                    theirs,
                });
            }
        }
        for (folder, theirs) in unclaimed {
            let home = env.stores_dir.join(&folder);
            if synced_with(&home)?.is_none_or(|earlier| earlier == folder) {
                pairs.push(Self { folder, home, synced_before: false, theirs });
            }
        }
        Ok(pairs)
    }

    pub fn remember(&self) -> Result<()> {
        if self.synced_before {
            Ok(())
        } else {
            files::write(&self.home.join(SYNCED_WITH), self.folder.as_bytes())
        }
    }

    /// Gives both records the paths and origins of both. Returns the change for the remote, if any.
    pub fn merge_records(&self, mirror: &Mirror) -> Result<Option<(String, Option<String>)>> {
        let ours = Record::of_store(&self.home)?;
        let (here, there) = (ours.joined(&self.theirs), self.theirs.joined(&ours));
        if here != ours {
            files::write(&self.home.join(RECORD), here.to_json().as_bytes())?;
        }
        if there == self.theirs {
            return Ok(None);
        }
        Ok(Some((RECORD.to_owned(), Some(mirror.add(&there.to_json())?))))
    }

    /// This store's files in a tree of the remote, by their paths within the store.
    pub fn part_of(&self, tree: &Tree) -> Tree {
        let prefix = format!("{}/", self.folder);
        let inside = tree
            .range(prefix.clone()..)
            .map_while(|(path, id)| Some((path.strip_prefix(&prefix)?, id)));
        inside
            .filter(|(name, _)| is_synced(name))
            .map(|(name, id)| (name.to_owned(), id.clone()))
            .collect()
    }

    /// This store's files as they are now.
    pub fn snapshot(&self, mirror: &Mirror) -> Result<Tree> {
        let (mut folders, mut found) = (FOLDERS.map(String::from).to_vec(), Vec::new());
        while let Some(folder) = folders.pop() {
            for name in files::names_in(&self.home.join(&folder))? {
                let name = format!("{folder}/{name}");
                if !is_synced(&name) {
                    continue;
                }
                // A file that is passed over here counts as deleted on every machine.
                let path = self.home.join(&name);
                match if_present(path.metadata().at("examine", &path))? {
                    Some(kind) if kind.is_dir() => folders.push(name),
                    Some(kind) if kind.is_file() => found.push((name, path)),
                    _ => {}
                }
            }
        }
        let ids =
            mirror.add_files(&found.iter().map(|(_, path)| path.as_path()).collect::<Vec<_>>())?;
        Ok(found.into_iter().map(|(name, _)| name).zip(ids).collect())
    }
}
