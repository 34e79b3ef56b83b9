//! What every flow starts from: one project, its store and the settings in force there.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crate::base::files;
use crate::config::Config;
use crate::facts::Rules;
use crate::kept_out::Markers;
use crate::log::{FORMAT, Frontmatter};
use crate::store::{Checkout, LogIndex, Project, Renames, Store};
use crate::{Env, Error, Result};

#[derive(Debug, Clone)]
pub struct Workspace<'a> {
    pub env: &'a Env,
    pub project: Project,
    pub store: Store,
    pub config: Config,
    pub(crate) renames: OnceLock<Renames>,
}

impl<'a> Workspace<'a> {
    /// The project that a command was run in.
    pub fn here(env: &'a Env) -> Result<Self> {
        Self::of(env, Project::around(env, &env.cwd)?)
    }

    pub fn at(env: &'a Env, folder: &Path) -> Result<Self> {
        Self::of(env, Project::find(env, folder)?)
    }

    pub fn of(env: &'a Env, project: Project) -> Result<Self> {
        let config = Config::load(env, Some(&project.root))?;
        Ok(Self { env, store: project.store(), config, project, renames: OnceLock::new() })
    }

    /// This project, or with `all` every project.
    pub fn one_or_all(env: &'a Env, all: bool) -> Result<Vec<Self>> {
        Project::one_or_all(env, all)?.into_iter().map(|project| Self::of(env, project)).collect()
    }

    /// The logs folder that the user gave each scope. A relative one lies in the project's store.
    pub fn scope_stores(&self) -> impl Iterator<Item = (&String, Store)> {
        let root = |folder: &Path| {
            if folder.starts_with("~") {
                self.env.resolve(folder)
            } else {
                self.store.root.join(folder)
            }
        };
        let folders = self.config.recover.scope_folders.iter();
        folders.map(move |(scope, folder)| (scope, Store { root: root(folder) }))
    }

    /// The project with its own store, and then with each scope's that this does not cover.
    pub fn with_scopes(&self) -> Vec<Self> {
        let mut spaces = vec![self.clone()];
        for (_, store) in self.scope_stores() {
            let is_covered = store.root.starts_with(self.store.session_dir())
                || spaces.iter().any(|space| space.store == store);
            if !is_covered {
                spaces.push(Self { store, ..self.clone() });
            }
        }
        spaces
    }

    /// Reads every log of the project. A session that a sweep filed under a scope may go on.
    pub(crate) fn log_index(&self) -> Result<LogIndex> {
        let logs = self.with_scopes().into_iter().map(|space| space.store.logs());
        LogIndex::of(&logs.collect::<Result<Vec<_>>>()?.concat())
    }

    /// Git's record of renamed branches. A document has the name that its branch had then.
    pub fn renames(&self) -> &Renames {
        let read = || Checkout::find(&self.project.root).map(|checkout| checkout.renames());
        self.renames.get_or_init(|| read().unwrap_or_default())
    }

    /// The name that a document's branch has now.
    pub fn branch_of(&self, front: &Frontmatter) -> Option<String> {
        let began = front.started().or(front.snapshot_time()).map_or(0, |time| time.timestamp());
        front.branch().map(|branch| self.renames().name_now(branch, began))
    }

    /// Whether its store is a scope's folder.
    pub fn is_scoped(&self) -> bool {
        self.store != self.project.store()
    }

    pub fn rules(&self) -> Rules {
        let (mut rules, listed) = (Rules::new(&self.config), &self.config.recover);
        rules.id_patterns.clone_from(&listed.id_patterns);
        rules.writing_commands.clone_from(&listed.writing_commands);
        rules.saving_skills.clone_from(&listed.saving_skills);
        rules.markers = Some(Markers::new(self.env));
        rules.logs_folders = vec![self.store.session_dir()];
        rules
    }

    /// Whether the user keeps this project, or this folder of it, out of wrapup.
    pub fn excludes(&self, folder: &Path) -> bool {
        self.config.excludes(self.env, &self.project.root) || self.config.excludes(self.env, folder)
    }

    /// By the marker in a store, which travels with it, or by this machine's own.
    pub fn is_forgotten(&self, token: &str) -> bool {
        self.store.is_forgotten(token)
            || Store { root: self.project.home.clone() }.is_forgotten(token)
            || Markers::new(self.env).is_forgotten(token)
    }

    /// Refuses what is stored of a forgotten session, which git or a backup may bring back.
    pub fn admit(&self, token: Option<String>) -> Result<()> {
        // It comes out of a file, and will name a marker.
        let token = token.filter(|it| it.bytes().all(|byte| byte.is_ascii_alphanumeric()));
        token.filter(|it| self.is_forgotten(it)).map_or(Ok(()), |it| Err(Error::Forgotten(it)))
    }

    /// Leaves the marker in the store. A project whose logs have moved into its repository gets one
    /// in its old store too, which a sync takes to the machines that still have a copy.
    pub(crate) fn mark_forgotten(&self, token: &str, more_lines: &str) -> Result<()> {
        self.project.clone().register()?;
        let marker = format!("format: {FORMAT}\n{more_lines}");
        for store in [&self.store, &Store { root: self.project.home.clone() }] {
            if !store.is_forgotten(token) {
                files::write(&store.forgotten_marker(token), marker.as_bytes())?;
            }
        }
        Ok(())
    }

    /// Refuses a command's write from a folder that is excluded.
    pub fn unless_excluded(self) -> Result<Self> {
        if self.excludes(&self.env.cwd) {
            let hint = "see `exclude` in `wrapup config`";
            return Err(Error::failed("nothing is stored for this folder: it is excluded", hint));
        }
        Ok(self)
    }

    /// The folder in the project that its own files propose as the store, until one is adopted.
    pub fn proposed_store(&self) -> Option<PathBuf> {
        self.config.folders.logs.clone().filter(|_| !self.project.is_adopted())
    }

    /// The checkout that a folder lies in.
    pub fn checkout_of(folder: &Path) -> Option<Checkout> {
        Checkout::find(&files::real_path(folder).ok()?)
    }
}
