//! One past session, read whole: its facts, and the verdict on it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;

use super::project_cache::{CachedProject, ProjectCache, beginning};
use super::prose::Author;
use super::scope;
use crate::base::text::count;
use crate::base::{files, hash};
use crate::facts::{self, FullRead, Summary};
use crate::session::Workspace;
use crate::session::{document_of, has_all_turns};
use crate::store::{LogIndex, Store};
use crate::transcript::Found;
use crate::{Error, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    /// It changed something, or held a conversation, that no log tells of.
    Orphan,
    Saved,
    /// It changed nothing, and was too short to be a conversation.
    Trivial,
    Forgotten,
    Excluded,
    /// Its client is running. Only a listing says this.
    Running,
}

pub struct PastSession<'a> {
    pub path: PathBuf,
    pub session_id: String,
    pub full: FullRead,
    pub state: State,
    pub(super) scope: String,
    saved: bool,
    /// Why the work of some subagents is left out.
    pub(super) missed: Vec<Error>,
    /// Why a later session may have been overlooked, where this was chosen as the latest.
    pub(super) unseen: Vec<String>,
    /// Its latest log.
    log: Option<PathBuf>,
    pub(super) project: Arc<CachedProject<'a>>,
    /// Where its log is, or belongs.
    pub(super) store: Store,
    pub(super) index: Arc<LogIndex>,
}

/// What `recover --json` prints.
#[derive(Serialize)]
pub struct Facts {
    #[serde(flatten)]
    summary: Summary,
    transcript: PathBuf,
    substantive: bool,
    saved: bool,
    orphan: bool,
    scope: String,
    log: Option<PathBuf>,
}

impl<'a> PastSession<'a> {
    /// A transcript among the client's own.
    pub fn of(projects: &ProjectCache<'a>, found: &Found) -> Result<Self> {
        Self::read(projects, &found.path, Some(&found.session_id), &beginning(&found.path).0)
    }

    /// A transcript from anywhere. If this machine lacks its folder, it counts as this project's.
    pub fn at_path(projects: &ProjectCache<'a>, path: &Path) -> Result<Self> {
        let (folder, _) = beginning(path);
        let is_own =
            folder != files::parent_of(path) && (folder.is_dir() || projects.at(&folder)?.excluded);
        Self::read(projects, path, None, if is_own { &folder } else { &projects.env.cwd })
    }

    pub(super) fn read(
        projects: &ProjectCache<'a>,
        path: &Path,
        id: Option<&str>,
        folder: &Path,
    ) -> Result<Self> {
        let project = projects.at(folder)?;
        let mut full = facts::read_full(path, &project.rules)?;
        let missed = std::mem::take(&mut full.missed);
        // A transcript that was named by its path has no id, and may lie in the project's folder.
        let was_misplaced =
            id.is_some() && folder == files::parent_of(path) && beginning(path).0 != folder;
        if was_misplaced {
            return Err(Error::bad_file(path, "its first rows could not be read", "try again"));
        }
        let named = || path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let session_id =
            id.map(str::to_owned).or(full.state.session_id.clone()).unwrap_or_else(named);
        let (token, scope) = (hash::token(&session_id), scope_of(&project.space, &full));
        let mut store = project.store_of_scope(&scope).unwrap_or(project.space.store.clone());
        for candidate in project.stores() {
            if !projects.index(&candidate)?.logs_of(&token).is_empty() {
                store = candidate;
                break;
            }
        }
        let index = projects.index(&store)?;
        let saved = full.state.saved_by_skill || has_all_turns(&index, &token, &full)?;
        let state = match () {
            () if project.excluded => State::Excluded,
            () if project.space.is_forgotten(&token) => State::Forgotten,
            () if project.stores().any(|store| store.is_forgotten(&token)) => State::Forgotten,
            () if saved => State::Saved,
            () if full.state.is_worth_a_log() => State::Orphan,
            () => State::Trivial,
        };
        let log = index.logs_of(&token).pop();
        Ok(Self {
            path: path.to_owned(),
            session_id,
            full,
            state,
            scope,
            saved,
            missed,
            unseen: Vec::new(),
            log,
            project,
            store,
            index,
        })
    }

    pub fn facts(&self) -> Facts {
        let (session_id, token) =
            (Some(self.session_id.clone()), Some(hash::token(&self.session_id)));
        Facts {
            summary: Summary { session_id, token, ..self.full.summary() },
            transcript: self.path.clone(),
            substantive: self.full.state.is_worth_a_log(),
            saved: self.saved,
            orphan: self.state == State::Orphan,
            scope: self.scope.clone(),
            log: self.log.clone(),
        }
    }

    /// Settings that were ignored, and what could not be read.
    pub fn warnings(&self) -> Vec<String> {
        let problems = self.project.space.config.problems.iter().chain(&self.unseen);
        problems.cloned().chain(self.gaps()).collect()
    }

    /// The lines and the subagents' files that could not be read.
    pub(super) fn gaps(&self) -> impl Iterator<Item = String> {
        let lines = self.full.unreadable_lines as usize;
        let damage = (lines > 0).then(|| {
            format!(
                "{}: skipped {} that could not be read",
                self.path.display(),
                count(lines, "line")
            )
        });
        damage.into_iter().chain(self.missed.iter().map(facts::without_subagent))
    }

    /// The model that drafts for this session's project, if the user has named one.
    pub(super) fn author(&self) -> Option<Author> {
        Author::configured(self.project.space.env, &self.project.space.config)
    }

    /// The log that this session would make, as text. Nothing is written.
    pub fn preview(&self) -> String {
        let mut log = document_of(&self.full, &self.session_id);
        log.front.set_scope(&self.scope);
        log.set_unverified(true);
        if let Some(author) =
            self.author().filter(|_| !matches!(self.state, State::Excluded | State::Forgotten))
        {
            let drafted = author.draft(&log);
            author.place(&mut log, &drafted);
        }
        format!("{}\n{}", log.front, log.readable())
    }
}

fn scope_of(space: &Workspace, full: &FullRead) -> String {
    let state = &full.state;
    let folder = Path::new(state.cwd.as_deref().unwrap_or_default());
    // The user's own name says nothing of whose work it was.
    let folder = folder.strip_prefix(&space.env.home).unwrap_or(folder).to_string_lossy();
    let typed =
        full.turns.iter().flat_map(|turn| turn.follow_ups.iter().chain([&turn.request.text]));
    let texts: Vec<&str> = typed.chain(&state.title).map(String::as_str).collect();
    scope::of(
        &space.config.recover,
        &[&folder, state.branch.as_deref().unwrap_or_default()],
        &texts,
    )
}
