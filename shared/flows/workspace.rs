//! What every flow starts from: one project, its store and the settings in force there.

use std::path::{Path, PathBuf};

use crate::base::files;
use crate::config::Config;
use crate::facts::Rules;
use crate::store::{Checkout, Project, Store};
use crate::{Env, Result};

#[derive(Debug, Clone)]
pub struct Workspace<'a> {
    pub env: &'a Env,
    pub project: Project,
    pub store: Store,
    pub config: Config,
}

impl<'a> Workspace<'a> {
    /// The project that a command was run in.
    pub fn here(env: &'a Env) -> Result<Self> {
        Ok(Self::of(env, Project::around(env, &env.cwd)?))
    }

    pub fn at(env: &'a Env, folder: &Path) -> Result<Self> {
        Ok(Self::of(env, Project::find(env, folder)?))
    }

    pub fn of(env: &'a Env, project: Project) -> Self {
        Self {
            env,
            store: project.store(),
            config: Config::load(env, Some(&project.root)),
            project,
        }
    }

    /// This project, or with `all` every project.
    pub fn one_or_all(env: &'a Env, all: bool) -> Result<Vec<Self>> {
        if !all {
            return Ok(vec![Self::here(env)?]);
        }
        Ok(Project::all(env)?.into_iter().map(|project| Self::of(env, project)).collect())
    }

    pub fn rules(&self) -> Rules {
        let (mut rules, listed) = (Rules::new(&self.config), &self.config.recover);
        rules.id_patterns.clone_from(&listed.id_patterns);
        rules.writing_commands.clone_from(&listed.writing_commands);
        rules.saving_skills.clone_from(&listed.saving_skills);
        rules.logs_folders = vec![self.store.session_dir()];
        rules
    }

    /// Whether the user keeps this project, or this folder of it, out of wrapup.
    pub fn excludes(&self, folder: &Path) -> bool {
        self.config.excludes(self.env, &self.project.root) || self.config.excludes(self.env, folder)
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
