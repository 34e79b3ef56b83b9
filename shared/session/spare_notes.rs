//! Keeps an open session's notes safe from git. A store in the project ignores its checkpoints, so
//! `git clean -x` removes them, and unlike a turn a note is not in the transcript.
//!
//! Invariant: a spare follows its checkpoint while that exists, and is used only once it is gone.

use super::Session;
use crate::Result;
use crate::log::{Document, Item};
use crate::store::Stored;

impl Session<'_> {
    /// Keeps a spare of the notes in the checkpoint last written.
    pub(super) fn spare_notes(&mut self) {
        if let Some(last) = self.record.checkpoint.clone()
            && self.space.project.is_adopted()
        {
            self.record.spare_notes.entry(last.file_name).or_default();
            self.refresh_spare_notes();
        }
    }

    /// Writes the notes of checkpoints that are gone again. This comes before any other write,
    /// which could take such a checkpoint's name.
    pub(super) fn restore_notes(&mut self) -> Result<()> {
        self.refresh_spare_notes();
        let (dir, mut lost) = (self.space.store.checkpoint_dir(), Document::default());
        let mut gone = self.record.spare_notes.clone();
        gone.retain(|name, _| matches!(dir.join(name).try_exists(), Ok(false)));
        lost.merge(gone.values().map(|spare| Document::parse(spare)));
        let Some(at) = lost.all_items().filter_map(Item::at).max() else { return Ok(()) };
        self.add_at(lost, true, at)?;
        self.drop_spent_spares();
        Ok(())
    }

    /// Takes over what was edited, retired or deleted in the checkpoints.
    pub(crate) fn refresh_spare_notes(&mut self) {
        let dir = self.space.store.checkpoint_dir();
        self.record.spare_notes.retain(|name, spare| {
            let Ok(file) = Stored::read(&dir.join(name)) else { return !spare.is_empty() };
            let notes = file.document.only_notes();
            *spare = notes.to_string();
            notes.has_content()
        });
    }

    /// For when the notes of the checkpoints that are gone are in another file.
    pub(super) fn drop_spent_spares(&mut self) {
        let dir = self.space.store.checkpoint_dir();
        self.record.spare_notes.retain(|name, _| dir.join(name).exists());
    }
}
