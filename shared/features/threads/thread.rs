//! A thread's files: its snapshots, the pointer to the active one, and who has resumed it.
//!
//! Invariant: a snapshot is written once, under a name that was free. Only a log's proof
//! deletes one.

use std::path::PathBuf;

use chrono::{DateTime, Local, NaiveDate};

use super::Slug;
use super::compose::step_of;
use crate::base::files::{self, MAX_CONFIG_BYTES};
use crate::base::hash;
use crate::features::carried::next_step::Step;
use crate::features::handoff::latest::Handoff;
use crate::log::{Document, Frontmatter, Heading, SnapshotKeys, plain_text};
use crate::session::Workspace;
use crate::store::{Lock, LockWait, Store, Stored, names, state};
use crate::{Error, Result};

/// `DATE-{slug}-pause-NN.md`
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Snapshot {
    pub slug: Slug,
    pub number: u32,
    pub date: NaiveDate,
    pub path: PathBuf,
}

impl Snapshot {
    fn read(&self, space: &Workspace<'_>) -> Result<Stored> {
        let stored = Stored::read(&self.path)?;
        space.admit(stored.document.front.token())?;
        if stored.bytes.is_empty() {
            // A sync tool's placeholder must not hide the state in the snapshot before it.
            return Err(Error::bad_file(&self.path, "it is empty", "restore or delete it"));
        }
        Ok(stored)
    }
}

/// Every snapshot of a store, by thread and then in order. No file is opened.
pub fn snapshots(store: &Store) -> Result<Vec<Snapshot>> {
    let dir = store.pause_dir();
    let snapshot = |name: String| {
        let (date, slug, number) = names::split(&name, "pause")?;
        Some(Snapshot { slug: Slug::parse(slug)?, number, date, path: dir.join(&name) })
    };
    let mut found: Vec<_> = files::names_in(&dir)?.into_iter().filter_map(snapshot).collect();
    found.sort();
    Ok(found)
}

#[derive(Debug, Clone)]
pub struct Thread {
    pub slug: Slug,
    /// Oldest first.
    pub snapshots: Vec<Snapshot>,
}

/// What a new snapshot says of itself.
pub(super) struct Origin<'a> {
    pub token: Option<&'a str>,
    pub branch: Option<String>,
    pub checkout: Option<String>,
    pub automatic: bool,
    /// The moment that it describes. For a crashed session that is long before it is written.
    pub time: DateTime<Local>,
}

impl Thread {
    pub(super) fn lock(space: &Workspace<'_>, wait: LockWait) -> Result<Lock> {
        Lock::named(space.env, &format!("the threads of {}", space.project.id), wait)
    }

    /// The slug in `_active.md`, unless it is none. A failing disk is not taken for "no thread".
    pub fn active_slug(store: &Store) -> Result<Option<Slug>> {
        Ok(store.active_thread()?.and_then(|text| Slug::parse(&text)))
    }

    pub fn active(store: &Store) -> Result<Option<Self>> {
        Self::active_slug(store)?.map(|slug| Self::named(store, slug)).transpose()
    }

    pub fn named(store: &Store, slug: Slug) -> Result<Self> {
        let mut snapshots = snapshots(store)?;
        snapshots.retain(|snapshot| snapshot.slug == slug);
        Ok(Self { slug, snapshots })
    }

    /// Every thread that has a snapshot or is active.
    pub fn all(store: &Store) -> Result<Vec<Self>> {
        let thread = |own: &[Snapshot]| Self { slug: own[0].slug.clone(), snapshots: own.to_vec() };
        let mut all: Vec<Self> =
            snapshots(store)?.chunk_by(|a, b| a.slug == b.slug).map(thread).collect();
        let bare = Self::active_slug(store)?.filter(|slug| all.iter().all(|own| own.slug != *slug));
        all.extend(bare.map(|slug| Self { slug, snapshots: Vec::new() }));
        Ok(all)
    }

    pub fn first_date(&self) -> Option<NaiveDate> {
        self.snapshots.iter().map(|snapshot| snapshot.date).min()
    }

    pub(super) fn history(&self, space: &Workspace<'_>) -> Result<History> {
        let mut history = History::default();
        for snapshot in &self.snapshots {
            match snapshot.read(space) {
                Ok(stored) => history.snapshots.push(stored),
                Err(error) if error.is_passing() => return Err(error),
                Err(error) => history.warnings.push(error.to_string()),
            }
        }
        Ok(history)
    }

    /// Its Resume With, or the step of a later handoff by one of its own sessions.
    pub(super) fn step(
        &self,
        space: &Workspace<'_>,
        history: &History,
        handoffs: &[Handoff],
    ) -> Option<Step> {
        let is_members = |token: &str| self.has_member(space, history, token);
        let handoff =
            Handoff::latest(handoffs, |entry| entry.token.as_deref().is_some_and(is_members));
        Step::newest([handoff.and_then(Handoff::step), self.resume_with(history)])
    }

    fn resume_with(&self, history: &History) -> Option<Step> {
        let step = step_of(&history.snapshots.last()?.document)?;
        // A snapshot that repeats a step does not make it newer.
        let has_it = |snapshot: &&Stored| step_of(&snapshot.document).as_ref() == Some(&step);
        let at = history.snapshots.iter().rev().take_while(has_it).last().and_then(time_of);
        Some(Step { text: plain_text(&step), at, origin: format!("the thread {}", self.slug) })
    }

    /// Whether a session paused or resumed the thread. Others only work on its branch.
    pub(super) fn has_member(&self, space: &Workspace<'_>, history: &History, token: &str) -> bool {
        let is_its_pause =
            |it: &Stored| !is_automatic(it) && token_of(it).as_deref() == Some(token);
        history.snapshots.iter().any(is_its_pause) || self.was_resumed_by(space, token)
    }

    /// Writes the next snapshot.
    pub(super) fn append(
        &mut self,
        space: &Workspace<'_>,
        _lock: &Lock,
        origin: &Origin<'_>,
        mut content: Document,
    ) -> Result<PathBuf> {
        let (dir, date) = (space.store.pause_dir(), space.env.today());
        files::clear_temporaries(&dir, &files::names_in(&dir)?, "");
        let number = self.snapshots.last().map_or(0, |last| last.number).saturating_add(1);
        content.front = Frontmatter::of_snapshot(&SnapshotKeys {
            date,
            number,
            thread: self.slug.as_str(),
            token: origin.token,
            automatic: origin.automatic,
            time: origin.time,
            branch: origin.branch.as_deref(),
            checkout: origin.checkout.as_deref(),
        });
        let path = dir.join(format!("{date}-{}-pause-{number:02}.md", self.slug));
        if !files::write_new(&path, content.to_string().as_bytes())? {
            let cause = "another program has just written a snapshot of this name";
            return Err(Error::bad_file(&path, cause, "run the command again"));
        }
        self.snapshots.push(Snapshot { slug: self.slug.clone(), number, date, path: path.clone() });
        Ok(path)
    }

    /// Makes this the active thread, and returns the other one that was.
    pub(super) fn activate(&self, space: &Workspace<'_>, _lock: &Lock) -> Result<Option<Slug>> {
        let (before, pointer) = (Self::active_slug(&space.store)?, space.store.thread_pointer());
        if before.as_ref() == Some(&self.slug) {
            return Ok(None);
        }
        // A link here may have come with a clone, and must not steer the write.
        if pointer.is_symlink() {
            files::discard(&pointer)?;
        }
        files::write(&pointer, format!("{}\n", self.slug).as_bytes()).map(|()| before)
    }

    /// Takes down the pointer of a thread whose snapshots are all in a log.
    pub(super) fn deactivate(&self, space: &Workspace<'_>, _lock: &Lock) -> Result<()> {
        files::discard(&self.resumers_file(space))?;
        files::discard(&space.store.thread_pointer())
    }

    /// A machine-local hint, one token a line: resuming must leave the store's content as it is.
    fn resumers_file(&self, space: &Workspace<'_>) -> PathBuf {
        let dir = state::dir(space.env).join("resumed");
        dir.join(format!("{}-{}", space.project.id, hash::prefix(self.slug.as_str(), 16)))
    }

    fn resumers(&self, space: &Workspace<'_>) -> String {
        files::read_text(&self.resumers_file(space), MAX_CONFIG_BYTES).unwrap_or_default()
    }

    fn was_resumed_by(&self, space: &Workspace<'_>, token: &str) -> bool {
        self.resumers(space).lines().any(|line| line == token)
    }

    pub(super) fn note_resumed_by(
        &self,
        space: &Workspace<'_>,
        _lock: &Lock,
        token: &str,
    ) -> Result<()> {
        if self.was_resumed_by(space, token) {
            return Ok(());
        }
        let tokens = format!("{}{token}\n", self.resumers(space));
        files::write_hint(&self.resumers_file(space), tokens.as_bytes())
    }
}

/// The snapshots of a thread that could be read, oldest first.
#[derive(Debug, Default)]
pub(super) struct History {
    pub snapshots: Vec<Stored>,
    pub warnings: Vec<String>,
}

impl History {
    /// All of them as one document, in which a task has its latest state.
    pub(crate) fn merged(&self) -> Document {
        let mut merged = Document::default();
        merged.merge(self.snapshots.iter().map(|snapshot| snapshot.document.clone()));
        merged
    }

    /// The branch that the work was last on, where a snapshot says so.
    pub(crate) fn branch(&self, space: &Workspace<'_>) -> Option<String> {
        self.snapshots.iter().rev().find_map(|snapshot| space.branch_of(&snapshot.document.front))
    }

    pub(crate) fn checkout(&self) -> Option<String> {
        self.snapshots.iter().rev().find_map(|snapshot| snapshot.document.front.checkout())
    }

    pub(crate) fn latest_of(&self, token: Option<&str>) -> Option<&Stored> {
        self.snapshots.iter().rfind(|snapshot| token_of(snapshot).as_deref() == token)
    }

    pub(crate) fn latest_manual(&self) -> Option<&Stored> {
        self.snapshots.iter().rfind(|snapshot| !is_automatic(snapshot))
    }

    /// Whether a snapshot of this thread is its last.
    pub(crate) fn ends_with(&self, snapshot: &Stored) -> bool {
        self.snapshots.last().is_some_and(|last| last.path == snapshot.path)
    }
}

pub(super) fn token_of(snapshot: &Stored) -> Option<String> {
    snapshot.document.front.token()
}

pub(super) fn is_automatic(snapshot: &Stored) -> bool {
    snapshot.document.front.is_automatic_snapshot()
}

/// The moment that a snapshot describes. One of OneBrain's has only its day, from its start.
pub(super) fn time_of(snapshot: &Stored) -> Option<DateTime<Local>> {
    snapshot.document.front.snapshot_time().or_else(|| {
        let (date, ..) = names::split(&files::name_of(&snapshot.path), "pause")?;
        date.and_time(chrono::NaiveTime::MIN).and_local_timezone(Local).earliest()
    })
}

/// A section's Markdown, unless it is empty.
pub(super) fn section(document: &Document, heading: Heading) -> Option<String> {
    let texts: Vec<&str> = document.items(heading).map(|item| item.text.as_str()).collect();
    (!texts.is_empty()).then(|| texts.join("\n\n"))
}
