//! Saves one entry: to the store, then to each memory, and arms the reload.
//!
//! Whatever can stop a save is checked before the first write. After the store has the entry, a
//! memory that fails is reported, and the same save run again completes it.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::browse::Found;
use super::history::HandoffEntry;
use super::label::Label;
use super::places::{Originals, site};
use super::record::LabelRecord;
use super::work::Work;
use super::{compose, reindex, reload};
use crate::base::files;
use crate::config::memories::Use;
use crate::features::handoff::memories::relocate::{self, Relocated};
use crate::features::handoff::memories::{self, Kind, Memory, Presence};
use crate::redact::Redactor;
use crate::session::Session;
use crate::session::Workspace;
use crate::store::state::process::Process;
use crate::{Env, Error, Result};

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

pub fn save(env: &Env, request: &Request) -> Result<Saved> {
    let mut space = super::workspace(env)?.unless_excluded()?;
    let redactor = Redactor::new(&space.config.redact);
    let given = request.label.as_ref().filter(|text| !text.trim().is_empty());
    let given = given.map(|text| Label::given(&redactor.redact(text))).transpose()?;
    let mut saved = Saved { warnings: space.config.problems.clone(), ..Saved::default() };
    let (session, plan) = (request.session.as_deref(), request.plan.as_deref());
    let work = Work::gather(env, session, plan, redactor, &mut saved.warnings)?;
    let body = work.body(request.body.as_deref(), &mut saved.warnings);

    let serena = request.serena.as_ref().map(|dir| env.resolve(dir));
    let survey = memories::survey(&site(&space, serena.as_deref()), &space.config.memories)?;
    saved.warnings.extend(survey.warnings);
    let memories = saved.sort_out(survey.memories);

    let lock = super::lock(env)?;
    let mut found = Found::in_store(&space.store);
    memories.iter().for_each(|(kind, memory)| found.add(*kind, &**memory));
    let label = work.label(&space, given, &found, &mut saved.warnings)?;
    let originals = Originals::of(&space.store);
    let original = LabelRecord::find(&originals, &label, &[])?;
    saved.prepare_serena(&space, &work, &memories)?;
    space.project.register()?;
    saved.write(env, &work, &body, original, &memories)?;
    drop(lock);

    saved.start_reindex(env, &memories);
    saved.label = label.to_string();
    saved.reload_command = reload::command(&label);
    saved.plan = work.plan.map(|plan| plan.path);
    saved.worktree_step =
        work.git.and_then(|git| git.worktree).as_deref().map(compose::worktree_step);
    Ok(saved)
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
            let relocation =
                relocate::from_worktree(space.env, worktree, &space.project.root, folder)?;
            self.moved = relocation.files;
            self.warnings.extend(relocation.warnings);
        }
        Ok(())
    }

    fn write(
        &mut self,
        env: &Env,
        work: &Work,
        body: &str,
        mut original: LabelRecord<'_>,
        memories: &Memories,
    ) -> Result<()> {
        let (label, known) = (original.label.clone(), original.recent_entries()?);
        let copies: Vec<_> = memories
            .iter()
            .map(|(kind, memory)| (*kind, LabelRecord::find(&**memory, &label, &known)))
            .collect();
        let digest = work.digest(&label, body);
        let is_missing = |entry: &HandoffEntry| {
            let has_it = |copy: &LabelRecord<'_>| matches!(copy.holds(entry), Ok(true));
            !self.failed.is_empty()
                || !copies.iter().all(|(_, copy)| copy.as_ref().is_ok_and(has_it))
        };
        // The same text again is a retry, unless the work went elsewhere and has come back to it.
        let twin = known
            .iter()
            .position(|entry| entry.id.as_ref().is_some_and(|id| id.starts_with(&digest)));
        let retried = twin.filter(|at| *at == 0 || is_missing(&known[*at]));
        let (entry, later) = match retried {
            Some(at) => (known[at].clone(), &known[..at]),
            None => (work.entry(env, &digest, body, known.first()), &known[..0]),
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
        document: &mut LabelRecord<'_>,
        entry: &HandoffEntry,
        later: &[HandoffEntry],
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
        let client = env.claude_pid().and_then(Process::with_pid);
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
