//! A project: the working copies that share one history, and where that history is stored.
//!
//! Each project has a folder in the data folder, with a `project.json` that lists its copies.
//! That folder is also the store, until `wrapup init` adopts another.

mod find;
mod member;
mod origin;
pub(crate) mod record;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub(crate) use find::Stray;
pub use member::Member;

use super::{Checkout, Store};
use crate::base::error::if_readable;
use crate::base::files;
use crate::{Env, Error, Result};
use record::Record;

#[derive(Debug, Clone)]
pub struct Project {
    /// The name of its folder in the data folder.
    pub id: String,
    /// The primary checkout, or outside git the folder itself.
    pub root: PathBuf,
    /// Its private folder in the data folder.
    pub home: PathBuf,
    pub(crate) record: Record,
    /// The copy through which it was found.
    sighting: Option<Sighting>,
    /// Its record lists no members, so they were inferred from its paths.
    has_guessed_members: bool,
    /// Another repository is at its root now.
    is_displaced: bool,
}

#[derive(Debug, Clone)]
struct Sighting {
    now: Member,
    /// The same copy as a record had it.
    before: Option<Member>,
}

impl Project {
    fn new(env: &Env, id: &str, root: &Path, record: Record) -> Self {
        Self {
            id: id.to_owned(),
            root: root.to_owned(),
            home: env.stores_dir.join(id),
            record,
            sighting: None,
            has_guessed_members: false,
            is_displaced: false,
        }
    }

    /// The same project, from its copy at `root`.
    fn at(&self, root: &Path) -> Self {
        Self { root: root.to_owned(), is_displaced: false, ..self.clone() }
    }

    /// A project that was found before. This follows it if it has moved or was joined to another.
    pub fn open(env: &Env, id: &str, root: &Path) -> Result<Self> {
        let mut project = Self::new(env, id, root, Record::read(&env.stores_dir.join(id))?);
        let mut passed = Vec::new();
        while let Some(id) = project.record.joined.take().filter(|id| !passed.contains(id)) {
            project = Self::new(env, &id, root, Record::read(&env.stores_dir.join(&id))?);
            passed.push(id);
        }
        let was_there = |member: &&Member| member.other_paths.iter().any(|path| path == root);
        if project.members().iter().all(|member| member.path != root)
            && let Some(moved) = project.members().iter().find(was_there)
        {
            project.root = moved.path.clone();
        }
        project.check_root(env)
    }

    /// Logs inside the project must not go into another repository that has taken its path.
    fn check_root(mut self, env: &Env) -> Result<Self> {
        if self.is_adopted() && self.record.members.is_some() {
            let found = Member::at(env, &self.root)?;
            let is_listed = |found: Member| self.members().iter().any(|it| it.is_still(&found));
            self.is_displaced = !found.is_some_and(is_listed);
        }
        Ok(self)
    }

    /// This project in the folder of `copy`, if that has taken its place and holds its logs, as
    /// one that was restored from a backup does.
    pub(crate) fn restored_as(&self, copy: &Self) -> Option<Self> {
        let now = copy.sighting.clone().filter(|_| self.is_displaced && !copy.is_adopted())?.now;
        let before = self.members().iter().find(|member| member.path == now.path)?.clone();
        let sighting = Some(Sighting { now, before: Some(before) });
        let restored = Self { sighting, ..self.at(&copy.root) };
        restored.store().session_dir().is_dir().then_some(restored)
    }

    /// Every project that this version can read, each at its newest copy that exists.
    pub fn all(env: &Env) -> Result<Vec<Self>> {
        let mut all = Self::with_joined(env)?;
        all.retain(|project| project.record.joined.is_none());
        Ok(all)
    }

    /// Also those that have become part of another.
    pub(crate) fn with_joined(env: &Env) -> Result<Vec<Self>> {
        let mut ids = files::names_in(&env.stores_dir)?;
        ids.sort();
        let mut all = Vec::new();
        for id in ids {
            let Some(stored) = if_readable(Record::read(&env.stores_dir.join(&id)))? else {
                continue;
            };
            let has_guessed_members = stored.members.is_none();
            let record = stored.with_members(env)?;
            let members = record.members().iter().map(|member| &member.path);
            let paths: Vec<_> = record.paths.iter().chain(members).collect();
            let present = record.members().iter().map(|it| &it.path).rfind(|path| path.is_dir());
            if let Some(root) = present.or(paths.last().copied()).cloned() {
                let project = Self { has_guessed_members, ..Self::new(env, &id, &root, record) };
                all.push(project.check_root(env)?);
            }
        }
        Ok(all)
    }

    /// The project that a command was run in, or with `all` every project.
    pub(crate) fn one_or_all(env: &Env, all: bool) -> Result<Vec<Self>> {
        if all { Self::all(env) } else { Ok(vec![Self::around(env, &env.cwd)?]) }
    }

    /// Records what leads to this project. Call it before writing to the store.
    pub fn register(&mut self) -> Result<()> {
        let mut learned = self.record.clone();
        self.learn(&mut learned);
        if learned == self.record && !(self.has_guessed_members && self.sighting.is_some()) {
            return Ok(());
        }
        self.edit(|_| {})
    }

    /// Registers the project, with a change to its record.
    pub(crate) fn edit(&mut self, change: impl FnOnce(&mut Record)) -> Result<()> {
        self.record = Record::edit(&self.home, |record| {
            if record.is_empty() {
                *record = self.record.clone();
            } else if record.members.is_none() && self.sighting.is_some() {
                record.members.clone_from(&self.record.members);
            }
            self.learn(record);
            change(record);
        })?;
        self.has_guessed_members = false;
        Ok(())
    }

    fn learn(&self, record: &mut Record) {
        match &self.sighting {
            Some(Sighting { now, before: Some(before) }) => {
                record.admit(&before.updated(now), Some(before));
            }
            Some(Sighting { now, before: None }) => record.admit(now, None),
            None if record.is_empty() => record.add_path(&self.root),
            None => {}
        }
    }

    /// Takes members off the record, once their sessions are in another project.
    pub(crate) fn dismiss(&mut self, leaving: &[Member], joined: Option<&str>) -> Result<()> {
        let guessed = self.members().to_vec();
        self.sighting = None;
        self.edit(|record| {
            let members = record.members.get_or_insert(guessed);
            members.retain(|member| leaving.iter().all(|left| !member.is_still(left)));
            if let Some(origin) = members.iter().rev().find_map(|member| member.origin.clone()) {
                record.set_origin(&origin);
            }
            record.joined = joined.map(str::to_owned);
        })
    }

    /// Records that these sessions go from this project to another.
    pub(crate) fn note_moved(&self, tokens: &BTreeSet<String>, to: &Self) -> Result<()> {
        Record::edit(&to.home, |record| record.moved_out.retain(|it| !tokens.contains(it)))?;
        Record::edit(&self.home, |record| record.moved_out.extend(tokens.iter().cloned())).map(drop)
    }

    /// Its working copies on this machine.
    pub fn members(&self) -> &[Member] {
        self.record.members()
    }

    /// Every origin that it has had, the oldest first.
    pub fn origins(&self) -> &[String] {
        &self.record.origins
    }

    /// Whether the same origin alone may join it with another project.
    pub(crate) fn may_merge(&self) -> bool {
        !self.is_adopted() && !self.record.apart
    }

    /// What people call it.
    pub fn name(&self) -> String {
        files::name_of(&self.root)
    }

    pub fn is_adopted(&self) -> bool {
        self.record.logs.is_some()
    }

    /// Makes `logs` the store from now on.
    pub fn adopt(&mut self, logs: &Path) -> Result<()> {
        let logs = logs.strip_prefix(&self.root).unwrap_or(logs).to_owned();
        self.edit(|record| record.logs = Some(logs))
    }

    /// The adopted store, unless it cannot be trusted now; else the one in the data folder.
    pub fn store(&self) -> Store {
        let is_usable =
            |logs: &&PathBuf| logs.is_absolute() || (!self.is_displaced && self.keeps_inside(logs));
        let adopted = self.record.logs.as_ref().filter(is_usable);
        Store { root: adopted.map_or_else(|| self.home.clone(), |logs| self.root.join(logs)) }
    }

    /// The repository that holds the adopted store.
    pub(crate) fn checkout_of_store(&self) -> Option<Checkout> {
        let store = Some(self.store().root).filter(|root| *root != self.home)?;
        Checkout::find(&files::landing_place(&store))
    }

    /// Keeps checkpoints out of git. One changes at every turn, so a committed one would make git
    /// refuse to switch branches.
    pub(crate) fn ignore_checkpoints(&self) -> Result<()> {
        const RULES: &str = "# wrapup's open checkpoints stay out of git.\n\
                             /.gitignore\n*-checkpoint-*.md*\n";
        let path = self.store().checkpoint_dir().join(".gitignore");
        if self.checkout_of_store().is_some() && path.symlink_metadata().is_err() {
            files::write_new(&path, RULES.as_bytes())?;
        }
        Ok(())
    }

    /// Whether a store at this relative path stays in the project. A clone can bring any link.
    pub fn keeps_inside(&self, logs: &Path) -> bool {
        let logs = files::landing_place(&self.root.join(logs));
        let inside = |folder: PathBuf| {
            !folder.is_symlink() || files::landing_place(&folder).starts_with(&self.root)
        };
        let numbered_in = |folder: &PathBuf| {
            let mut names = files::names_in(folder).unwrap_or_default();
            names.retain(|name| name.bytes().all(|byte| byte.is_ascii_digit()));
            names.iter().map(|name| folder.join(name)).collect::<Vec<_>>()
        };
        let years = numbered_in(&Store { root: logs.clone() }.session_dir());
        let months: Vec<_> = years.iter().flat_map(numbered_in).collect();
        // Only a project that is known to be gone gives its store up, not one on a failing disk.
        !matches!(self.root.try_exists(), Ok(false))
            && logs.starts_with(&self.root)
            && Store::FOLDERS
                .map(|name| logs.join(name))
                .into_iter()
                .chain(years)
                .chain(months)
                .all(inside)
    }

    /// Refuses a file of a store in the project that a link leads out of it, as a clone's may.
    pub(crate) fn require_inside(&self, file: &Path) -> Result<()> {
        let is_in_project =
            |logs: &PathBuf| logs.is_relative() && file.starts_with(self.root.join(logs));
        if self.record.logs.as_ref().is_some_and(is_in_project)
            && !files::landing_place(file).starts_with(&self.root)
        {
            let cause = "a link leads from it out of the project, so it was left alone";
            return Err(Error::bad_file(file, cause, "remove the link"));
        }
        Ok(())
    }
}
