//! One session, held under its lock: who it is, what is captured of it, and how it closes.

mod capture;
pub mod catalog;
mod checkpoints;
mod close;
mod describe;
mod edited_turn;
pub mod fold;
mod naming;
pub mod orphans;
mod private;
mod repository;
mod spare_notes;
pub mod start;
pub mod state_now;
mod stored_turns;
pub(crate) mod waiting;
mod workspace;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub use capture::{CaughtUp, ReadLimit, TurnEnd};
pub use close::{BeforeFold, Closed};
pub use describe::document_of;
pub use private::is_private;
pub use stored_turns::has_all_turns;
pub use workspace::Workspace;

use crate::base::client::Client;
use crate::base::hash;
use crate::store::state::process::{Liveness, Process};
use crate::store::state::sessions::{Left, Progress, Record};
use crate::store::{CheckpointFile, Lock, LockWait, LogIndex, Stored};
use crate::{Env, Result, transcript};

/// What a hook, or a transcript's name, says of a session.
#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
pub struct Identity {
    pub session_id: String,
    pub client: Client,
    pub transcript: Option<PathBuf>,
    /// Where the session began, unless its transcript names a folder that exists.
    pub folder: PathBuf,
    pub attended: bool,
    /// The session begins now, and is no resume or fork.
    pub is_new: bool,
}

pub struct Session<'a> {
    pub space: Workspace<'a>,
    pub record: Record,
    pub lock: Lock,
    progress: Option<Progress>,
    /// Whether the record is to be kept in the list of open sessions.
    listed: bool,
    /// A reading of all the store's logs, where the caller has one for many sessions.
    index: Option<&'a LogIndex>,
    /// The last catch-up went without a subagent's file that a later one may be able to read.
    has_more_to_read: bool,
}

impl<'a> Session<'a> {
    /// Takes a session's lock. Gives nothing for one that is forgotten or in an excluded folder.
    pub fn open(env: &'a Env, identity: Identity, wait: LockWait) -> Result<Option<Self>> {
        let token = hash::token(&identity.session_id);
        let lock = Lock::session(env, &token, wait)?;
        if let Some((mut record, progress)) = Record::read_with_progress(env, &token)? {
            record.transcript =
                identity.transcript.filter(|path| path.is_file()).or(record.transcript);
            record.attended |= identity.attended;
            let space = Workspace::of(env, record.project_seen_from(env, &identity.folder)?)?;
            return Ok(Self::listed(space, record, progress, lock).filter_allowed(&identity.folder));
        }
        let hinted = identity.transcript.as_deref();
        let found = match identity.is_new {
            // It has no transcript as a rule, and a search would look into every project's folder.
            true => hinted.filter(|path| path.is_file()).map(Path::to_owned),
            false => transcript::locate(env, identity.client, &identity.session_id, hinted),
        };
        let opening = found
            .as_deref()
            .and_then(|path| transcript::opening(path).ok()?)
            .filter(|opening| opening.root.is_some());
        let began_in =
            opening.as_ref().and_then(|opening| opening.cwd.as_deref()).map(PathBuf::from);
        let folder = began_in
            .filter(|folder| folder.is_absolute() && folder.is_dir())
            .unwrap_or(identity.folder);
        let space = Workspace::at(env, &folder)?;
        let mut session = Self::unlisted(space, &token, lock);
        session.record = Record {
            session_id: Some(identity.session_id),
            client: identity.client,
            transcript: found.or(identity.transcript),
            attended: identity.attended,
            listed_at_birth: identity.is_new && opening.is_none(),
            first_head: Workspace::checkout_of(&folder).and_then(|checkout| checkout.head()),
            ..session.record
        };
        Ok(session.filter_allowed(&folder))
    }

    /// The session of a token: as it is listed, else as its files in `space` describe it.
    pub fn of_token(space: &Workspace<'a>, token: &str, wait: LockWait) -> Result<Self> {
        let lock = Lock::session(space.env, token, wait)?;
        match Record::read_with_progress(space.env, token)? {
            Some((record, progress)) if record.project_id == space.project.id => {
                let space = Workspace::of(space.env, record.project(space.env)?)?;
                Ok(Self::listed(space, record, progress, lock))
            }
            _ => Ok(Self::unlisted(space.clone(), token, lock)),
        }
    }

    /// The session that `--session` names, else the one that runs this command. It is never guessed.
    pub fn named(env: &'a Env, given: Option<&str>) -> Result<Self> {
        naming::open(env, given, LockWait::Command)
    }

    /// The id of the Claude Code session that runs this command.
    pub fn current_id(env: &Env) -> Option<&str> {
        naming::current_id(env)
    }

    fn listed(
        space: Workspace<'a>,
        record: Record,
        progress: Option<Progress>,
        lock: Lock,
    ) -> Self {
        Self { space, record, lock, progress, listed: true, index: None, has_more_to_read: false }
    }

    fn unlisted(space: Workspace<'a>, token: &str, lock: Lock) -> Self {
        let record = Record {
            token: token.to_owned(),
            session_id: None,
            client: Client::default(),
            project_id: space.project.id.clone(),
            project_root: space.project.root.to_string_lossy().into_owned().into(),
            transcript: None,
            owners: Vec::new(),
            left: None,
            attended: true,
            listed_at: space.env.now.to_utc(),
            listed_at_birth: false,
            first_head: None,
            log: None,
            greeted: None,
            last_owner: None,
            quiet_until: None,
            checkpoint: None,
            captured_at: None,
            continued_from: None,
            spare_notes: BTreeMap::new(),
        };
        Self { listed: false, ..Self::listed(space, record, None, lock) }
    }

    fn filter_allowed(self, folder: &Path) -> Option<Self> {
        (!self.space.excludes(folder) && !self.space.is_forgotten(self.token())).then_some(self)
    }

    /// Learns an unlisted session's id and transcript from its newest checkpoint, or else its log.
    pub fn recall_identity(&mut self) -> Result<()> {
        if self.record.session_id.is_some() {
            return Ok(());
        }
        let newest = match self.checkpoints()?.pop() {
            Some(checkpoint) => Some(checkpoint.path),
            None => self.with_index(|index| Ok(index.logs_of(self.token()).pop()))?,
        };
        if let Some(Stored { document, .. }) = newest.and_then(|path| Stored::read_own(&path).ok())
        {
            self.record.session_id =
                document.front.session_id().filter(|id| hash::token(id) == self.record.token);
            self.record.client = document.client();
            self.record.attended = !document.front.is_unattended();
        }
        Ok(())
    }

    pub fn token(&self) -> &str {
        &self.record.token
    }

    /// Spares this session a reading of the logs of its own.
    pub fn share_index(&mut self, index: &'a LogIndex) {
        self.index = Some(index);
    }

    fn with_index<T>(&self, task: impl FnOnce(&LogIndex) -> Result<T>) -> Result<T> {
        stored_turns::with_index(self, task)
    }

    /// Its checkpoints, oldest first.
    pub fn checkpoints(&self) -> Result<Vec<CheckpointFile>> {
        self.space.store.checkpoints_of(self.token())
    }

    /// Lists the session as open, with `owner` among its owners.
    pub fn claim(&mut self, owner: Option<Process>) {
        self.listed = true;
        self.record.left = None;
        if let Some(owner) = owner.filter(|owner| !self.record.owners.contains(owner)) {
            self.record.owners.retain(|other| other.liveness() == Liveness::Alive);
            self.record.owners.push(owner.clone());
            self.record.last_owner = Some(owner);
        }
    }

    /// Takes one owner off the session, and any that are not running.
    pub fn release(&mut self, pid: Option<u32>, how: Left) {
        self.listed = true;
        self.record.owners.retain(|owner| {
            pid.is_some_and(|pid| pid != owner.pid) && owner.liveness() == Liveness::Alive
        });
        self.record.left = self.record.owners.is_empty().then(|| self.record.left.unwrap_or(how));
    }

    /// Writes down where the session stands, if it is listed.
    pub fn save(&mut self) -> Result<()> {
        if !self.listed {
            return Ok(());
        }
        self.space.project.register()?;
        self.record.save(self.space.env, &self.lock, self.progress.as_ref())
    }
}
