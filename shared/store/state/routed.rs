//! The tasks that have reached a project note, so that one deleted there is not sent again.

use std::path::PathBuf;

use super::{Lines, line_of, overwrite};
use crate::base::hash;
use crate::store::{Lock, Project};
use crate::{Env, Result};

const REMEMBERED: usize = 4000;

/// A hash for each pair of session and task, oldest first.
pub struct Sent {
    path: PathBuf,
    hashes: Vec<String>,
}

impl Sent {
    pub fn read(env: &Env, project: &Project, _notes: &Lock) -> Self {
        let path = super::dir(env).join("routed").join(&project.id);
        Self { hashes: Lines::of(&path).next().unwrap_or_default(), path }
    }

    /// Says whether the task is new.
    pub fn insert(&mut self, token: &str, task: &str) -> bool {
        let hash = hash::prefix(format!("{token} {task}"), 12);
        let is_new = !self.hashes.contains(&hash);
        self.hashes.extend(is_new.then_some(hash));
        self.hashes.drain(..self.hashes.len().saturating_sub(REMEMBERED));
        is_new
    }

    pub fn save(&self) -> Result<()> {
        overwrite(&self.path, &line_of(&self.hashes)?)
    }
}
