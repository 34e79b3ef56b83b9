//! Finds a label's document in one memory, and adds an entry to it.
//!
//! An archive is written, and read back, before the document that gives up its entries. A kill
//! between the two leaves them in both, and the next save drops the repeats.

use std::path::{Path, PathBuf};

use super::history::{HandoffEntry, History};
use super::label::Label;
use crate::base::copies;
use crate::base::encoding::Encoding;
use crate::base::error::if_present;
use crate::base::files::{self, MAX_DOCUMENT_BYTES};
use crate::base::frontmatter::RawFrontmatter;
use crate::features::handoff::memories::Memory;
use crate::{Error, Result};

/// A label's document in one memory. It need not exist yet.
pub(crate) struct LabelRecord<'a> {
    memory: &'a dyn Memory,
    pub label: Label,
    pub path: PathBuf,
    pub history: History,
    encoding: Encoding,
    /// The highest-numbered archive beside it.
    last_archive: Option<(u32, PathBuf)>,
}

pub(crate) fn label_of(path: &Path) -> Label {
    Label::spelled(&stem_of(path))
}

fn stem_of(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// A missing file is an empty history.
pub(crate) fn read(path: &Path) -> Result<(History, Encoding)> {
    let bytes = if_present(files::read(path, MAX_DOCUMENT_BYTES))?.unwrap_or_default();
    let (text, encoding) = files::decode(path, &bytes)?;
    Ok((History::parse(&text), encoding))
}

/// Whether a document is another project's. One that shares an entry with `ours` is not, whatever it says.
pub(crate) fn is_foreign<'e>(
    memory: &dyn Memory,
    history: &History,
    mut ours: impl Iterator<Item = &'e HandoffEntry>,
) -> bool {
    memory.is_foreign(&history.front) && !ours.any(|entry| history.holds(entry))
}

impl<'a> LabelRecord<'a> {
    /// `ours` are the store's entries for the label.
    pub(crate) fn find(
        memory: &'a dyn Memory,
        label: &Label,
        ours: &[HandoffEntry],
    ) -> Result<Self> {
        let mut documents = memory.documents()?;
        documents.retain(|path| !copies::is_copy_at(path));
        let file_name = format!("{}.md", memory.file_stem(label.name()));
        // Further folders are for a name that another project's document has taken.
        let folders = (1..).map(|number| match number {
            1 => memory.folder().to_owned(),
            _ => memory
                .folder()
                .with_file_name(format!("{}-{number}", files::name_of(memory.folder()))),
        });
        let present = documents.iter().filter(|path| label_of(path).is(label)).cloned();
        let mut candidates = present.chain(folders.map(|folder| folder.join(&file_name)));
        loop {
            let path = candidates.next().unwrap_or_default();
            let (history, encoding) = read(&path)?;
            if is_foreign(memory, &history, ours.iter()) {
                continue;
            }
            let archive = |other: &PathBuf| {
                let (of, number) = label_of(other).archived()?;
                of.is(label).then(|| (number, other.clone()))
            };
            let beside = documents.iter().filter(|other| other.parent() == path.parent());
            let last_archive = beside.filter_map(archive).max();
            return Ok(Self {
                memory,
                label: label.clone(),
                path,
                history,
                encoding,
                last_archive,
            });
        }
    }

    fn last_archived(&self) -> Result<History> {
        self.last_archive.as_ref().map_or(Ok(History::default()), |(_, path)| Ok(read(path)?.0))
    }

    /// The document's entries and its last archive's, the newest first.
    pub(crate) fn recent_entries(&self) -> Result<Vec<HandoffEntry>> {
        Ok([self.history.entries.clone(), self.last_archived()?.entries].concat())
    }

    pub(crate) fn holds(&self, entry: &HandoffEntry) -> Result<bool> {
        Ok(self.history.holds(entry) || self.last_archived()?.holds(entry))
    }

    /// Adds the entry unless it is there, below the entries that were saved `later`.
    /// Gives a warning, if the memory has one.
    pub(crate) fn add(
        &mut self,
        entry: &HandoffEntry,
        later: &[HandoffEntry],
    ) -> Result<Option<String>> {
        if !self.holds(entry)? {
            self.check_writable()?;
            self.history.add(entry, later);
            self.history.ensure_title(self.label.name());
            self.memory.describe(self.label.name(), &self.path, &mut self.history.front);
            self.archive_overflow()?;
            let folder = files::parent_of(&self.path);
            files::clear_temporaries(folder, &files::names_in(folder)?, &stem_of(&self.path));
            files::write(&self.path, &self.encoding.encode(&self.history.render()))?;
        }
        self.memory.announce(self.label.name(), &self.path)
    }

    fn check_writable(&self) -> Result<()> {
        if let Some(format) = self.history.newer_format() {
            return Err(Error::newer_format(&self.path, format));
        }
        // A link can arrive with a clone, and must not turn a save into an edit of some other file.
        let folder = files::landing_place(files::parent_of(&self.path));
        if !files::landing_place(&self.path).starts_with(folder) {
            let hint = "remove the link, or choose another label";
            return Err(Error::bad_file(&self.path, "it links to a file outside its folder", hint));
        }
        self.memory.check_writable(&self.path)
    }

    fn archive_overflow(&mut self) -> Result<()> {
        let mut entries = self.history.take_overflow();
        if entries.is_empty() {
            return Ok(());
        }
        let archived = self.last_archived()?;
        entries.retain(|entry| !archived.entries.contains(entry));
        if let Some((_, last)) = &self.last_archive {
            self.history.link_earlier(&self.memory.link(&stem_of(last)));
        }
        if entries.is_empty() {
            return Ok(());
        }
        let number = self.last_archive.as_ref().map_or(1, |(number, _)| number.saturating_add(1));
        let name = self.label.archive(number);
        let stem = self.memory.file_stem(name.name());
        let path = self.path.with_file_name(format!("{stem}.md"));
        let mut archive = History {
            front: RawFrontmatter::default(),
            head: format!(
                "# {name}\n\nOlder entries of {}.",
                self.memory.link(&stem_of(&self.path))
            ),
            entries,
            earlier: self.history.earlier.take(),
        };
        self.memory.describe(name.name(), &path, &mut archive.front);
        let text = archive.render();
        if !files::write_new(&path, text.as_bytes())?
            || files::read_text(&path, MAX_DOCUMENT_BYTES)? != text
        {
            return Err(Error::bad_file(&path, "another program wrote this archive", "save again"));
        }
        self.history.link_earlier(&self.memory.link(&stem));
        self.last_archive = Some((number, path));
        Ok(())
    }
}
