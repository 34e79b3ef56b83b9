//! Matches each store here with its folder on the remote. Their names may differ, since a
//! project that had no origin at first is named after its path.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::mirror::{Mirror, Tree};
use crate::base::error::{IoContext, if_present, if_readable};
use crate::base::files::{self, MAX_CONFIG_BYTES};
use crate::config::Config;
use crate::store::project::record::{RECORD_FILE as RECORD, Record};
use crate::store::{Project, names};
use crate::{Env, Result};

/// Names the remote folder that a store has been synced with. A store without it has deleted nothing.
const SYNCED_WITH: &str = ".synced-with";
const FOLDERS: [&str; 4] = ["session", "pause", "labelled", "forgotten"];
const MAX_DEPTH: usize = 10;

pub(crate) struct Pair {
    /// The store's folder on the remote.
    pub folder: String,
    /// Its folder here.
    pub home: PathBuf,
    pub synced_before: bool,
    /// Its project is adopted or excluded, so only the markers of forgotten sessions travel.
    pub markers_only: bool,
    pub theirs: Record,
}

/// Each folder that holds a store, with the id of its record.
pub(crate) fn remote_folders(tree: &Tree) -> Vec<(&str, &str)> {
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
    pub(crate) fn all(env: &Env, mirror: &Mirror, tree: &Tree) -> Result<Vec<Self>> {
        let (folders, ids): (Vec<_>, Vec<_>) = remote_folders(tree).into_iter().unzip();
        let mut unclaimed = BTreeMap::new();
        for (folder, bytes) in folders.into_iter().zip(mirror.read(&ids)?) {
            unclaimed
                .insert(folder.to_owned(), Record::parse(&Path::new(folder).join(RECORD), &bytes)?);
        }
        let mut projects = Vec::new();
        for project in Project::with_joined(env)? {
            projects.push((synced_with(&project.home)?, project));
        }
        projects.sort_by_key(|(earlier, project)| {
            (earlier.is_none(), !unclaimed.contains_key(&project.id))
        });
        let config = Config::load(env, None)?;
        let mut pairs = Vec::<Self>::new();
        for (earlier, project) in projects {
            let origin = project.record.origin();
            let is_same = |theirs: &Record| {
                let is_open = !theirs.apart && !project.record.apart && theirs.joined.is_none();
                is_open && origin.is_some() && theirs.origin() == origin
            };
            let by_origin = || Some(unclaimed.iter().find(|(_, it)| is_same(it))?.0.clone());
            // The folder of its name may be another project's, that began from the same origin.
            let by_name = || {
                let mut names = (0..).map(|at| format!("{}{}", project.id, "-x".repeat(at)));
                let is_own = |theirs: &Record| {
                    let theirs = theirs.origin();
                    theirs.is_none_or(|it| origin.is_none() || project.origins().contains(it))
                };
                let is_taken = |name: &String| pairs.iter().any(|pair| pair.folder == *name);
                names.find(|name| !is_taken(name) && unclaimed.get(name).is_none_or(is_own))
            };
            let folder = earlier.clone().or_else(by_origin).or_else(by_name).unwrap_or_default();
            let theirs = unclaimed.remove(&folder).unwrap_or_default();
            let stays_here = project.is_adopted() || config.excludes(env, &project.root);
            let is_shared = !stays_here || !theirs.is_empty();
            if is_shared && pairs.iter().all(|pair| pair.folder != folder) {
                pairs.push(Self {
                    folder,
                    home: project.home,
                    synced_before: earlier.is_some(),
                    markers_only: stays_here,
                    theirs,
                });
            }
        }
        for (folder, theirs) in unclaimed {
            let homes = (0..).map(|at| env.stores_dir.join(folder.clone() + &"-x".repeat(at)));
            for home in homes {
                let is_paired = pairs.iter().any(|pair| pair.home == home);
                let is_free = synced_with(&home)?.is_none_or(|earlier| earlier == folder)
                    && Record::read(&home)?.is_empty();
                if !is_paired && is_free {
                    pairs.push(Self {
                        folder,
                        home,
                        synced_before: false,
                        markers_only: false,
                        theirs,
                    });
                    break;
                }
            }
        }
        Ok(pairs)
    }

    pub(crate) fn remember(&self) -> Result<()> {
        if self.synced_before {
            Ok(())
        } else {
            files::write(&self.home.join(SYNCED_WITH), self.folder.as_bytes())
        }
    }

    /// Takes in what the remote says of the project. One that has checkouts here knows better.
    pub(crate) fn pull_record(&self) -> Result<()> {
        let take_in = |ours: &mut Record| {
            ours.apart |= self.theirs.apart;
            if ours.members().is_empty() {
                let origin = self.newer_origin(ours).cloned();
                self.theirs.paths.iter().for_each(|path| ours.add_path(path));
                self.theirs.origins.iter().chain(&origin).for_each(|it| ours.set_origin(it));
            }
        };
        Record::edit(&self.home, take_in).map(drop)
    }

    /// The change for the remote's record, if any.
    pub(crate) fn push_record(&self, mirror: &Mirror, pairs: &[Self]) -> Result<Option<String>> {
        let (ours, mut there) = (Record::read(&self.home)?, self.theirs.clone());
        ours.paths.iter().for_each(|path| there.add_path(path));
        ours.origins.iter().chain(self.newer_origin(&ours)).for_each(|it| there.set_origin(it));
        there.apart |= ours.apart;
        let joined = pairs.iter().find(|pair| Some(files::name_of(&pair.home)) == ours.joined);
        there.joined = joined.map(|pair| pair.folder.clone());
        (there != self.theirs).then(|| mirror.add(&there.to_json())).transpose()
    }

    /// Of the two sides' origins, the one that the other has not had and left.
    fn newer_origin<'a>(&'a self, ours: &'a Record) -> Option<&'a String> {
        let is_news = |origin: &&String| !self.theirs.origins.contains(origin);
        ours.origin().filter(is_news).or(self.theirs.origin())
    }

    /// This store's files in a tree of the remote, by their paths within the store.
    pub(crate) fn part_of(&self, tree: &Tree) -> Tree {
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
    pub(crate) fn snapshot(&self, mirror: &Mirror) -> Result<Tree> {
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
