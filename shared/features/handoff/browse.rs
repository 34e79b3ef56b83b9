//! Reads handoffs, from the store and from the memories.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use chrono::{DateTime, FixedOffset};
use serde::Serialize;

use super::history::{HandoffEntry, History};
use super::label::Label;
use super::places::{Originals, site};
use super::record::{self, label_of};
use crate::base::copies;
use crate::base::files;
use crate::features::handoff::memories::{self, Kind, Memory};
use crate::session::Workspace;
use crate::store::Store;
use crate::{Error, Result};

/// A label's document, or one of its archives.
#[derive(Debug, Clone)]
pub struct Labelled {
    pub kind: Kind,
    pub label: Label,
    pub is_archive: bool,
    pub path: PathBuf,
    pub history: History,
}

impl Labelled {
    fn read(kind: Kind, path: PathBuf) -> Result<Self> {
        let name = label_of(&path);
        let (is_archive, label) = name.archived().map_or((false, name), |(of, _)| (true, of));
        Ok(Self { kind, label, is_archive, history: record::read(&path)?.0, path })
    }
}

fn is_original(path: &Path) -> bool {
    !copies::is_copy_at(path)
}

/// The documents that were found, and why some could not be read.
#[derive(Default)]
pub struct Found {
    pub documents: Vec<Labelled>,
    pub problems: Vec<Error>,
}

impl Found {
    /// The store's documents, archives included.
    pub fn in_store(store: &Store) -> Self {
        let mut found = Self::default();
        found.add(Kind::Store, &Originals::of(store));
        found
    }

    /// The store's documents, then this project's in each memory, whoever wrote them.
    pub fn everywhere(space: &Workspace<'_>) -> Self {
        let (mut found, _) = Self::gather(space, is_original);
        found.documents.retain_mut(|Labelled { history, is_archive, .. }| {
            history.entries.retain(|entry| space.admit(entry.token.clone()).is_ok());
            *is_archive || !history.entries.is_empty()
        });
        found
    }

    /// The same with backups and conflict copies, for what must reach every trace of a text.
    pub fn with_copies(space: &Workspace<'_>) -> Self {
        let (mut found, closed) = Self::gather(space, |_| true);
        // A memory has only copies of what the store has.
        if found.documents.iter().any(|document| document.kind == Kind::Store) {
            found.problems.extend(closed);
        }
        found
    }

    /// Also gives the cause for each memory that is in use and could not be looked into.
    fn gather(space: &Workspace<'_>, wanted: fn(&Path) -> bool) -> (Self, Vec<Error>) {
        let (mut found, mut closed) = (Self::default(), Vec::new());
        found.add_wanted(Kind::Store, &Originals::of(&space.store), wanted);
        for (kind, memory) in memories::in_use(&site(space, None), &space.config.memories) {
            match memory {
                Ok(memory) => found.add_wanted(kind, &*memory, wanted),
                Err(cause) if cause.is_passing() => closed.push(cause),
                Err(cause) => {
                    let what = format!("{} was not searched: {cause}", kind.title());
                    closed.push(Error::failed(what, ""));
                }
            }
        }
        (found, closed)
    }

    pub(super) fn add(&mut self, kind: Kind, memory: &dyn Memory) {
        self.add_wanted(kind, memory, is_original);
    }

    fn add_wanted(&mut self, kind: Kind, memory: &dyn Memory, wanted: fn(&Path) -> bool) {
        let paths = memory.documents().map_err(|error| self.problems.push(error));
        for path in paths.unwrap_or_default().into_iter().filter(|path| wanted(path)) {
            let name = label_of(&path);
            let known = self.spelling_of(&name.archived().map_or(name, |(of, _)| of)).is_some();
            // Beyond the project's own folder, only a name that we know is worth opening.
            if !known && !path.starts_with(memory.folder()) {
                continue;
            }
            match Labelled::read(kind, path) {
                Ok(document) if document.history.entries.is_empty() && !document.is_archive => {}
                Ok(document) if self.is_foreign(memory, &document) => {}
                Ok(document) => self.documents.push(document),
                Err(error) if known || kind == Kind::Store => self.problems.push(error),
                Err(_) => {}
            }
        }
    }

    fn is_foreign(&self, memory: &dyn Memory, document: &Labelled) -> bool {
        let ours = self.documents.iter().filter(|other| other.kind == Kind::Store);
        record::is_foreign(memory, &document.history, ours.flat_map(|other| &other.history.entries))
    }

    /// The spelling that a label has already.
    pub(super) fn spelling_of(&self, label: &Label) -> Option<&Label> {
        self.documents.iter().map(|document| &document.label).find(|known| known.is(label))
    }

    pub(super) fn near(&self, label: &Label) -> Option<&Label> {
        self.documents.iter().map(|document| &document.label).find(|known| known.is_near(label))
    }

    /// The label of the newest entry that is `wanted`.
    pub(super) fn latest(&self, wanted: impl Fn(&HandoffEntry) -> bool) -> Option<&Label> {
        let newest = |document: &Labelled| {
            let time =
                document.history.entries.iter().filter(|e| wanted(e)).map(|e| e.time).max()?;
            // Entries of one second are told apart by their files.
            Some((time, document.kind == Kind::Store, files::modified(&document.path)))
        };
        let dated = self.documents.iter().filter_map(|d| Some((newest(d)?, &d.label)));
        dated.max_by_key(|(time, _)| *time).map(|(_, label)| label)
    }

    /// One line's worth for each label, the latest first.
    pub fn list(&self) -> Vec<Listed> {
        let mut listed: Vec<Listed> = Vec::new();
        for document in self.documents.iter().filter(|document| !document.is_archive) {
            if let Some(line) = listed.iter_mut().find(|line| line.label.is(&document.label)) {
                line.places.push(document.kind);
                continue;
            }
            let Some(newest) = document.history.entries.first() else { continue };
            let together =
                |other: &&Labelled| other.kind == document.kind && other.label.is(&document.label);
            listed.push(Listed {
                label: document.label.clone(),
                entries: self
                    .documents
                    .iter()
                    .filter(together)
                    .map(|d| d.history.entries.len())
                    .sum(),
                saved: newest.time,
                branch: newest.branch().map(str::to_owned),
                places: vec![document.kind],
                path: document.path.clone(),
            });
        }
        listed.sort_by_key(|line| Reverse(line.saved));
        listed
    }

    /// A label's document: the store's, or else a memory's.
    pub fn show(mut self, name: &str, newest_only: bool) -> Result<Shown> {
        let label = Label::spelled(name);
        let Some(at) = self.documents.iter().position(|d| label_of(&d.path).is(&label)) else {
            let is_wanted = |error: &Error| match error {
                Error::BadFile { path, .. } | Error::Io { path, .. } => label_of(path).is(&label),
                _ => false,
            };
            let hint = self.near(&label).map_or_else(
                || "see `wrapup checkpoint list`".to_owned(),
                |near| format!("did you mean `{near}`?"),
            );
            let missing = Error::failed(format!("no handoff has the label `{label}`"), hint);
            return Err(self.problems.into_iter().find(is_wanted).unwrap_or(missing));
        };
        let Labelled { label, path, mut history, .. } = self.documents.swap_remove(at);
        if newest_only {
            history.entries.truncate(1);
            history.earlier = None;
        }
        Ok(Shown { label, path, text: history.readable(), entries: history.entries })
    }
}

#[derive(Debug, Serialize)]
pub struct Listed {
    pub label: Label,
    /// Those in archives too.
    pub entries: usize,
    pub saved: DateTime<FixedOffset>,
    pub branch: Option<String>,
    pub places: Vec<Kind>,
    pub path: PathBuf,
}

#[derive(Debug, Serialize)]
pub struct Shown {
    pub label: Label,
    pub path: PathBuf,
    pub entries: Vec<HandoffEntry>,
    #[serde(skip)]
    pub text: String,
}
