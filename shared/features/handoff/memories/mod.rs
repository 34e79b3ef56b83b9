//! The memories that a handoff is copied to: Serena, Basic Memory and auto-memory.
//!
//! An adapter knows where its memory keeps files, how it names them and what metadata it wants.
//! It knows nothing of entries, and it starts none of the memory's programs during a save.

mod auto_memory;
mod basic_memory;
pub mod relocate;
mod serena;
mod settings;

use std::path::{Path, PathBuf};

use serde::Serialize;
use walkdir::{DirEntry, WalkDir};

use crate::base::error::IoContext;
use crate::base::files;
use crate::base::frontmatter::RawFrontmatter;
use crate::config::memories::{Memories, Use};
use crate::{Env, Error, Result};
pub use basic_memory::reindex_command;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Store,
    Serena,
    BasicMemory,
    AutoMemory,
}

impl Kind {
    pub fn title(self) -> &'static str {
        match self {
            Self::Store => "Store",
            Self::Serena => "Serena",
            Self::BasicMemory => "Basic Memory",
            Self::AutoMemory => "Auto-memory",
        }
    }
}

/// A place for Markdown documents. Each `name` is snake_case.
pub trait Memory {
    /// Where new documents go.
    fn folder(&self) -> &Path;

    /// Every document that could belong to this project.
    fn documents(&self) -> Result<Vec<PathBuf>> {
        let mut names = files::names_in(self.folder())?;
        names.sort();
        Ok(names.iter().filter(|name| is_markdown(name)).map(|n| self.folder().join(n)).collect())
    }

    /// Whether the document with this frontmatter is another project's.
    fn is_foreign(&self, _front: &RawFrontmatter) -> bool {
        false
    }

    fn file_stem(&self, name: &str) -> String {
        name.to_owned()
    }

    /// Adds the metadata that the memory wants and the document lacks.
    fn describe(&self, _name: &str, _path: &Path, _front: &mut RawFrontmatter) {}

    /// A link to a document in the same folder.
    fn link(&self, stem: &str) -> String {
        format!("[{stem}]({stem}.md)")
    }

    /// Refuses a document that the memory's own settings protect.
    fn check_writable(&self, _path: &Path) -> Result<()> {
        Ok(())
    }

    /// Makes a written document known to the memory. Gives a warning, if there is one.
    fn announce(&self, _name: &str, _path: &Path) -> Result<Option<String>> {
        Ok(None)
    }

    /// Undoes [`Self::announce`] for a document that was deleted.
    fn withdraw(&self, _path: &Path) -> Result<()> {
        Ok(())
    }

    /// The Basic Memory project whose search index a write makes stale.
    fn indexed_as(&self) -> Option<&str> {
        None
    }
}

/// The project for which memories are looked up.
pub struct Site<'a> {
    pub env: &'a Env,
    /// The primary checkout; outside git, the project's folder.
    pub primary: &'a Path,
    /// What tells this project from every other one.
    pub identity: &'a str,
    /// The Serena project that the user named.
    pub serena_dir: Option<&'a Path>,
}

pub enum Presence {
    There(Box<dyn Memory>),
    /// Not in use, for this reason.
    Absent(String),
    /// In use, but it cannot be written.
    Broken(Error),
}

pub struct Survey {
    pub memories: Vec<(Kind, Presence)>,
    pub warnings: Vec<String>,
}

/// Looks for one memory, and changes nothing. An error means that nothing may be written anywhere.
fn find(
    kind: Kind,
    site: &Site,
    config: &Memories,
    warnings: &mut Vec<String>,
) -> Result<Presence> {
    let (key, wanted) = match kind {
        Kind::Serena => ("serena", config.serena),
        Kind::BasicMemory => ("basic_memory", config.basic_memory),
        Kind::AutoMemory | Kind::Store => ("auto_memory", config.auto_memory),
    };
    if wanted == Use::Off && !config.even_if_off {
        return Ok(Presence::Absent(format!("memories.{key} is off")));
    }
    let presence = match kind {
        Kind::Serena => serena::find(site, warnings)?,
        Kind::BasicMemory => basic_memory::find(site, config.basic_memory_env)?,
        Kind::AutoMemory | Kind::Store => auto_memory::find(site, config.even_if_off),
    };
    Ok(match presence {
        Presence::Absent(reason) if wanted == Use::Required => Presence::Broken(Error::failed(
            format!("it is required, but {reason}"),
            format!("set it up, or change memories.{key}"),
        )),
        other => other,
    })
}

const OUTSIDE: [Kind; 3] = [Kind::Serena, Kind::BasicMemory, Kind::AutoMemory];

/// Looks for every memory ahead of a save. An error means that nothing may be written anywhere.
pub fn survey(site: &Site, config: &Memories) -> Result<Survey> {
    let (mut memories, mut warnings) = (Vec::new(), Vec::new());
    for kind in OUTSIDE {
        memories.push((kind, find(kind, site, config, &mut warnings)?));
    }
    Ok(Survey { memories, warnings })
}

/// The memories that can be read now, whatever is wrong with the others.
pub fn readable(site: &Site, config: &Memories) -> Vec<(Kind, Box<dyn Memory>)> {
    in_use(site, config).filter_map(|(kind, memory)| Some((kind, memory.ok()?))).collect()
}

/// Each memory that is in use, or why it cannot be read.
pub(crate) fn in_use(
    site: &Site,
    config: &Memories,
) -> impl Iterator<Item = (Kind, Result<Box<dyn Memory>>)> {
    OUTSIDE.into_iter().filter_map(|kind| match find(kind, site, config, &mut Vec::new()) {
        Ok(Presence::There(memory)) => Some((kind, Ok(memory))),
        // The latter two refuse a save for what the settings say, and tell of no file.
        Ok(Presence::Absent(_) | Presence::Broken(Error::Failed { .. }))
        | Err(Error::Failed { .. }) => None,
        Ok(Presence::Broken(cause)) | Err(cause) => Some((kind, Err(cause))),
    })
}

fn is_markdown(name: &str) -> bool {
    !name.starts_with('.')
        && Path::new(name).extension().is_some_and(|ending| ending.eq_ignore_ascii_case("md"))
}

/// The Markdown files below a folder, sorted. Links and hidden folders are passed over.
fn markdown_below(root: &Path) -> Result<Vec<PathBuf>> {
    std::fs::read_dir(root).at("list", root)?;
    let is_searched = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        !name.starts_with('.') && name != "node_modules"
    };
    let is_note = |entry: &DirEntry| {
        entry.file_type().is_file() && is_markdown(&entry.file_name().to_string_lossy())
    };
    let walk = WalkDir::new(root).min_depth(1).sort_by_file_name().into_iter();
    Ok(walk.filter_entry(is_searched).flatten().filter(is_note).map(DirEntry::into_path).collect())
}

/// `fix_login` as `Fix Login`.
fn title_case(name: &str) -> String {
    let capital = |word: &str| {
        let mut letters = word.chars();
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect::<String>()
    };
    name.split('_').map(capital).collect::<Vec<_>>().join(" ")
}
