//! Saves one entry: to the store, then to each memory, and arms the reload.
//!
//! Whatever can stop a save is checked before the first write. After the store has the entry, a
//! memory that fails is reported, and the same save run again completes it.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::browse::Found;
use super::git_state::GitState;
use super::history::{self, Entry};
use super::label::Label;
use super::plan::Plan;
use super::shelf::Shelved;
use super::{Originals, compose, reindex, reload, site};
use crate::adapters::memories::relocate::{self, Relocated};
use crate::adapters::memories::{self, Kind, Memory, Presence};
use crate::base::{files, hash};
use crate::config::memories::Use;
use crate::document::Document;
use crate::facts::redact::Redactor;
use crate::flows::Workspace;
use crate::flows::session::Session;
use crate::store::state::process::Process;
use crate::{Env, Error, Result};

const SUGGESTED_BYTES: usize = 1_600;

#[derive(Debug, Default)]
pub struct Request {
    pub label: Option<String>,
    pub body: Option<String>,
    pub plan: Option<PathBuf>,
    pub serena: Option<PathBuf>,
    pub session: Option<String>,
}

#[derive(Debug, Default, Serialize)]
pub struct Saved {
    pub label: String,
    pub id: String,
    /// The store had this entry already.
    pub repeated: bool,
    pub written: Vec<Written>,
    pub skipped: Vec<Missed>,
    pub failed: Vec<Missed>,
    pub plan: Option<PathBuf>,
    pub worktree_step: Option<String>,
    pub moved: Vec<Relocated>,
    pub armed: bool,
    pub reload_command: String,
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Written {
    pub memory: Kind,
    pub path: PathBuf,
    pub permalink: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Missed {
    pub memory: Kind,
    pub reason: String,
}

/// What is known of the work being saved. All of its text is redacted.
struct Work {
    session_id: Option<String>,
    token: Option<String>,
    facts: Document,
    plan: Option<Plan>,
    git: Option<GitState>,
}

pub fn save(env: &Env, request: &Request) -> Result<Saved> {
    let mut space = super::workspace(env)?;
    if space.excludes(&env.cwd) {
        return Err(Error::failed(
            "nothing is stored for this folder",
            "see `exclude` in `wrapup config`",
        ));
    }
    let redactor = Redactor::new(&space.config.redact);
    let given = request.label.as_ref().filter(|text| !text.trim().is_empty());
    let given = given.map(|text| Label::given(&redactor.redact(text))).transpose()?;
    let mut saved = Saved {
        warnings: [space.config.problems.clone(), redactor.problems()].concat(),
        ..Saved::default()
    };
    let work = Work::gather(env, request, &redactor, &mut saved.warnings)?;
    let body = body(request, &work, &redactor, &mut saved.warnings);

    let serena = request.serena.as_ref().map(|dir| env.resolve(dir));
    let survey = memories::survey(&site(&space, serena.as_deref()), &space.config.memories)?;
    saved.warnings.extend(survey.warnings);
    let memories = saved.sort_out(survey.memories);

    let lock = super::lock(env)?;
    let mut found = Found::in_store(&space.store);
    memories.iter().for_each(|(kind, memory)| found.add(*kind, &**memory));
    let label = work.label(env, given, &found, &mut saved.warnings)?;
    let originals = Originals::of(&space.store);
    let original = Shelved::find(&originals, &label, &[])?;
    saved.prepare_serena(&space, &work, &memories)?;
    space.project.register()?;
    saved.write(env, &work, (&body, &redactor), original, &memories)?;
    drop(lock);

    saved.start_reindex(env, &memories);
    saved.label = label.to_string();
    saved.reload_command = reload::command(&label);
    saved.plan = work.plan.map(|plan| plan.path);
    saved.worktree_step =
        work.git.and_then(|git| git.worktree).as_deref().map(compose::worktree_step);
    Ok(saved)
}

fn body(request: &Request, work: &Work, redactor: &Redactor, warnings: &mut Vec<String>) -> String {
    let plan = work.plan.as_ref();
    let Some(text) = request.body.as_ref().filter(|text| !text.trim().is_empty()) else {
        warnings.extend(
            request
                .body
                .as_ref()
                .map(|_| "the body is empty, so the session's own facts were saved".to_owned()),
        );
        return compose::with_plan(&compose::facts(plan, &work.facts), plan);
    };
    if text.len() > SUGGESTED_BYTES {
        warnings.push(format!(
            "the body has {} bytes; about 1,600 is usually enough, but all of it was saved",
            text.len()
        ));
    }
    compose::with_plan(&compose::escaped(&redactor.redact(text)), plan)
}

impl Work {
    fn gather(
        env: &Env,
        request: &Request,
        redactor: &Redactor,
        warnings: &mut Vec<String>,
    ) -> Result<Self> {
        let mut git = Workspace::checkout_of(&env.cwd).as_ref().map(GitState::of);
        if let Some(Err(error)) = git.as_mut().map(GitState::ask_git) {
            warnings.push(format!("the entry has no commit hash: {error}"));
        }
        let mut work =
            Self { session_id: None, token: None, facts: Document::default(), plan: None, git };
        if request.session.is_some() || Session::current_id(env).is_some() {
            let mut session = Session::named(env, request.session.as_deref())?;
            work.token = Some(session.token().to_owned());
            work.session_id = session.record.session_id.clone().or_else(|| work.token.clone());
            match session.preview() {
                Ok(facts) => work.facts = facts,
                Err(error) => {
                    warnings.push(format!("the session's own facts are missing: {error}"))
                }
            }
        }
        let read = |path: &Path| Plan::read(&env.resolve(path), redactor);
        work.plan = match (&request.plan, work.facts.plans().next_back()) {
            (Some(named), _) => Some(read(named)?),
            (None, Some(used)) => read(Path::new(used))
                .map_err(|error| warnings.push(format!("the session's plan is left out: {error}")))
                .ok(),
            (None, None) => None,
        };
        Ok(work)
    }

    fn label(
        &self,
        env: &Env,
        given: Option<Label>,
        found: &Found,
        warnings: &mut Vec<String>,
    ) -> Result<Label> {
        let of_session = || {
            let token = self.token.as_deref()?;
            let saved = found.latest(|entry| entry.token.as_deref() == Some(token));
            saved.cloned().or_else(|| reload::label_of(env, token))
        };
        let of_branch = || {
            let branch = self.git.as_ref()?.topic_branch()?;
            found.latest(|entry| entry.branch() == Some(branch)).cloned()
        };
        let label = (given
            .or_else(|| self.plan.as_ref()?.label())
            .or_else(of_session)
            .or_else(of_branch))
        .or_else(|| Label::derived(&self.facts.title()?))
        .ok_or_else(|| {
            let hint = "give one, as in `wrapup checkpoint save login-rate-limit`";
            Error::usage("this work has no label yet, and no plan or title to make one from", hint)
        })?;
        if let Some(known) = found.spelling_of(&label) {
            return Ok(known.clone());
        }
        warnings.extend(found.near(&label).map(|near| {
            format!("`{label}` is a new label, and close to `{near}`; use that one if this is the same work")
        }));
        Ok(label)
    }

    /// What two saves share when one repeats the other. The dirty count is no part of it, since a
    /// save into the repository changes that.
    fn digest(&self, label: &Label, body: &str) -> String {
        let place = self
            .git
            .as_ref()
            .map(|git| (&git.worktree, &git.branch, git.status.as_ref().map(|(commit, _)| commit)));
        let place = serde_json::to_string(&place).unwrap_or_default();
        hash::prefix(
            [label.name(), self.token.as_deref().unwrap_or_default(), &place, body].join("\0"),
            12,
        )
    }
}

type Memories = [(Kind, Box<dyn Memory>)];

impl Saved {
    /// Notes the memories that cannot be written, and gives the others.
    fn sort_out(&mut self, all: Vec<(Kind, Presence)>) -> Vec<(Kind, Box<dyn Memory>)> {
        let mut there = Vec::new();
        for (kind, presence) in all {
            match presence {
                Presence::There(memory) => there.push((kind, memory)),
                Presence::Absent(reason) => self.skipped.push(Missed { memory: kind, reason }),
                Presence::Broken(error) => self.fail(kind, &error),
            }
        }
        there
    }

    fn fail(&mut self, memory: Kind, error: &Error) {
        let hint = error.hint().map(|hint| format!("; {hint}")).unwrap_or_default();
        self.failed.push(Missed { memory, reason: format!("{error}{hint}") });
    }

    fn prepare_serena(
        &mut self,
        space: &Workspace<'_>,
        work: &Work,
        memories: &Memories,
    ) -> Result<()> {
        let folder = memories
            .iter()
            .find(|(kind, _)| *kind == Kind::Serena)
            .map(|(_, serena)| serena.folder());
        folder.map(files::create_dir).transpose()?;
        let worktree = work.git.as_ref().and_then(|git| git.worktree.as_ref());
        if let Some(worktree) = worktree.filter(|_| space.config.memories.serena != Use::Off) {
            let relocation = relocate::from_worktree(worktree, &space.project.root, folder)?;
            self.moved = relocation.files;
            self.warnings.extend(relocation.warnings);
        }
        Ok(())
    }

    fn write(
        &mut self,
        env: &Env,
        work: &Work,
        (body, redactor): (&str, &Redactor),
        mut original: Shelved<'_>,
        memories: &Memories,
    ) -> Result<()> {
        let (label, known) = (original.label.clone(), original.recent_entries()?);
        let copies: Vec<_> = memories
            .iter()
            .map(|(kind, memory)| (*kind, Shelved::find(&**memory, &label, &known)))
            .collect();
        let digest = work.digest(&label, body);
        let is_missing = |entry: &Entry| {
            copies.iter().any(|(_, copy)| {
                copy.as_ref().is_ok_and(|copy| matches!(copy.holds(entry), Ok(false)))
            })
        };
        // The same text again is a retry, unless the work went elsewhere and has come back to it.
        let twin = known
            .iter()
            .position(|entry| entry.id.as_ref().is_some_and(|id| id.starts_with(&digest)));
        let retried = twin.filter(|at| *at == 0 || is_missing(&known[*at]));
        let (entry, later) = match retried {
            Some(at) => (known[at].clone(), &known[..at]),
            None => {
                let id = digest + &hash::prefix(known.first().map_or("", |last| &last.text), 4);
                let header = compose::header(
                    work.plan.as_ref(),
                    work.session_id.as_deref(),
                    work.git.as_ref(),
                );
                let content = history::disarm(&format!("{}\n{body}", redactor.redact(&header)));
                (
                    Entry::new(env.now.fixed_offset(), &id, work.token.as_deref(), &content),
                    &known[..0],
                )
            }
        };
        (self.id, self.repeated) = (entry.id.clone().unwrap_or_default(), retried.is_some());
        self.add(Kind::Store, &mut original, &entry, later)?;
        for (kind, copy) in copies {
            if let Err(error) = copy.and_then(|mut copy| self.add(kind, &mut copy, &entry, later)) {
                self.fail(kind, &error);
            }
        }
        self.arm(env, &label, &original.path);
        Ok(())
    }

    fn add(
        &mut self,
        memory: Kind,
        document: &mut Shelved<'_>,
        entry: &Entry,
        later: &[Entry],
    ) -> Result<()> {
        self.warnings.extend(document.add(entry, later)?);
        let permalink =
            document.history.front.get("permalink").filter(|_| memory == Kind::BasicMemory);
        self.written.push(Written { memory, path: document.path.clone(), permalink });
        Ok(())
    }

    fn arm(&mut self, env: &Env, label: &Label, document: &Path) {
        // Outside Claude Code there is no /clear to wait for.
        if Session::current_id(env).is_none() {
            return;
        }
        let client =
            env.var("CLAUDE_PID").and_then(|pid| Process::with_pid(pid.trim().parse().ok()?));
        let client = client.ok_or_else(|| Error::failed("CLAUDE_PID names no client process", ""));
        match client.and_then(|client| reload::arm(env, &client, label, document)) {
            Ok(()) => self.armed = true,
            Err(error) => self.warnings.push(format!("the reload is not armed: {error}")),
        }
    }

    fn start_reindex(&mut self, env: &Env, memories: &Memories) {
        let written =
            memories.iter().filter(|(kind, _)| self.written.iter().any(|w| w.memory == *kind));
        for project in written.filter_map(|(_, memory)| memory.indexed_as()) {
            if let Err(error) = reindex::start(env, project) {
                self.warnings
                    .push(format!("Basic Memory was not asked to index the note: {error}"));
            }
        }
    }
}
