//! Moves files from one store to another.
//!
//! Invariant: a file leaves the old store only once the new one holds its content, and never
//! replaces a file there. After a kill, running it again moves the rest.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::base::encoding::Encoding;
use crate::base::error::if_present;
use crate::base::files::{self, MAX_DOCUMENT_BYTES};
use crate::features::backfill::renumber;
use crate::features::handoff::history::History;
use crate::features::sync::merge;
use crate::log::Frontmatter;
use crate::store::names::CheckpointName;
use crate::store::{Lock, LockWait, Store};
use crate::{Env, Result};

pub(crate) struct Transfer<'a> {
    pub env: &'a Env,
    pub from: &'a Store,
    pub to: &'a Store,
    /// The sessions to move; without any, everything moves.
    pub tokens: Option<&'a BTreeSet<String>>,
    pub wait: LockWait,
}

#[derive(Debug, Default)]
pub(crate) struct Transferred {
    pub moved: usize,
    /// Files that stay, because the new store has another of that name.
    pub left: Vec<PathBuf>,
}

impl Transfer<'_> {
    pub(crate) fn run(&self) -> Result<Transferred> {
        let mut done = Transferred::default();
        if files::landing_place(&self.from.root) == files::landing_place(&self.to.root) {
            return Ok(done);
        }
        let mut paths = self.from.own_files()?;
        paths.retain(|path| !files::is_temporary(&files::name_of(path)));
        // A session that was forgotten must be so in the new store before anything else is there.
        paths.sort_by_key(|path| !self.is_marker(path));
        for path in paths {
            let token = token_and_checkout(&path)?.0;
            let _writers = token.as_ref().map(|token| Lock::session(self.env, token, self.wait));
            let _writers = _writers.transpose()?;
            let Some(bytes) = if_present(files::read(&path, MAX_DOCUMENT_BYTES))? else { continue };
            match self.tokens {
                // A sync carries the markers in the data folder, so those are only copied.
                _ if self.is_marker(&path) && self.from.is_private() => {
                    self.put(&path, &bytes)?;
                }
                Some(_) if self.is_marker(&path) => drop(self.put(&path, &bytes)?),
                Some(tokens) if self.is_labelled(&path) => self.split(&path, &bytes, tokens)?,
                Some(tokens) if token.is_none_or(|token| !tokens.contains(&token)) => {}
                _ if self.rename(&path)? => done.moved += 1,
                _ if self.put(&path, &bytes)? => {
                    files::discard(&path)?;
                    done.moved += 1;
                }
                _ => done.left.push(path),
            }
        }
        Ok(done)
    }

    fn is_marker(&self, path: &Path) -> bool {
        path.starts_with(self.from.forgotten_marker(""))
    }

    fn is_labelled(&self, path: &Path) -> bool {
        path.starts_with(self.from.labelled_dir())
    }

    fn destination(&self, path: &Path) -> PathBuf {
        self.to.root.join(path.strip_prefix(&self.from.root).unwrap_or(path))
    }

    /// The quick way, within one file system. A link would lead elsewhere from its new place.
    fn rename(&self, path: &Path) -> Result<bool> {
        let destination = self.destination(path);
        files::create_dir(files::parent_of(&destination))?;
        Ok(!path.is_symlink() && files::rename_unless_taken(path, &destination))
    }

    /// Whether the new store has the content now: under its name, merged, or under the next number.
    fn put(&self, path: &Path, bytes: &[u8]) -> Result<bool> {
        let destination = self.destination(path);
        if !destination.exists() {
            files::write_new(&destination, bytes)?;
        }
        let there = files::read(&destination, MAX_DOCUMENT_BYTES)?;
        if there == bytes || self.is_marker(path) {
            return Ok(true);
        }
        if path == self.from.thread_pointer() {
            return Ok(false);
        }
        if let Some(name) = CheckpointName::parse(&files::name_of(path)) {
            return files::write_new(&self.to.next_checkpoint(&name.token, name.date)?.path, bytes);
        }
        match self.is_labelled(path).then(|| merge::by_entry(bytes, &[], &there)).flatten() {
            Some(merged) => files::write(&destination, &merged)?,
            None => drop(renumber::copy_to_free_name(&destination, bytes, |_| false)?),
        }
        Ok(true)
    }

    /// Moves the entries that these sessions saved under a label.
    fn split(&self, path: &Path, bytes: &[u8], tokens: &BTreeSet<String>) -> Result<()> {
        let Ok((text, encoding)) = Encoding::decode(bytes) else { return Ok(()) };
        let mut staying = History::parse(&text);
        let mut leaving = History { earlier: None, ..staying.clone() };
        (leaving.entries, staying.entries) = (staying.entries.into_iter())
            .partition(|entry| entry.token.as_ref().is_some_and(|token| tokens.contains(token)));
        if leaving.entries.is_empty() || leaving.newer_format().is_some() {
            return Ok(());
        }
        self.put(path, &encoding.encode(&leaving.render()))?;
        if staying.entries.is_empty() && staying.earlier.is_none() {
            files::discard(path)
        } else {
            files::write(path, &encoding.encode(&staying.render()))
        }
    }
}

/// Whether a store has any document that a transfer would move.
pub(crate) fn has_documents(store: &Store) -> Result<bool> {
    let stays = |path: &PathBuf| {
        path.starts_with(store.forgotten_marker("")) || *path == store.thread_pointer()
    };
    Ok(!store.own_files()?.iter().all(stays))
}

/// The session that a file is of, and the checkout that it worked in.
pub(crate) fn token_and_checkout(path: &Path) -> Result<(Option<String>, Option<String>)> {
    let bytes = if_present(files::read(path, MAX_DOCUMENT_BYTES))?.unwrap_or_default();
    let front = Frontmatter::split(&Encoding::decode_leniently(&bytes).0).0;
    let named = CheckpointName::parse(&files::name_of(path)).map(|name| name.token);
    Ok((named.or_else(|| front.token()), front.checkout()))
}
