//! Moves a worktree's Serena memories to the primary checkout, where they outlive the worktree.
//!
//! Nothing is overwritten, and a file is deleted only once its bytes were read back from their new
//! place. A kill leaves both copies, and the next run drops the worktree's.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::markdown_below;
use super::serena::{is_project, memories_of};
use crate::base::files::{self, MAX_DOCUMENT_BYTES};
use crate::base::text::count;
use crate::{Env, Error, Result};

#[derive(Debug, Serialize)]
pub struct Relocated {
    pub from: PathBuf,
    pub to: PathBuf,
    pub how: How,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum How {
    Moved,
    /// The primary checkout had the same bytes already.
    Dropped,
    /// The primary checkout has other text under that name.
    Renamed,
}

#[derive(Default)]
pub struct Relocation {
    pub files: Vec<Relocated>,
    pub warnings: Vec<String>,
}

/// `saving_to` is the memories folder that the checkpoint goes to, which is never emptied.
pub fn from_worktree(
    env: &Env,
    worktree: &Path,
    primary: &Path,
    saving_to: Option<&Path>,
) -> Result<Relocation> {
    let worktree = &files::landing_place(worktree);
    let (source, target) = (memories_of(env, worktree), memories_of(env, primary));
    let real = files::landing_place(&source);
    let mut done = Relocation::default();
    let stays = |folder: &Path| files::landing_place(folder) == real;
    // A folder that Serena keeps outside the worktree outlives it anyway.
    let is_at_risk = source.is_dir() && source.starts_with(worktree);
    if !is_at_risk || stays(&target) || saving_to.is_some_and(stays) {
        return Ok(done);
    }
    let memories = markdown_below(&source)?;
    if memories.is_empty() {
        return Ok(done);
    }
    let obstacle = if real != source {
        Some(format!("that folder links to {}", real.display()))
    } else {
        (!is_project(env, primary))
            .then(|| format!("{} is not a Serena project", primary.display()))
    };
    if let Some(obstacle) = obstacle {
        let left = count(memories.len(), "Serena memory file");
        done.warnings.push(format!("left {left} in {}: {obstacle}", source.display()));
        return Ok(done);
    }
    files::create_dir(&target)?;
    for from in memories {
        let wanted = target.join(from.strip_prefix(&source).unwrap_or(&from));
        match move_one(&from, &wanted, &files::name_of(worktree)) {
            Ok((to, how)) => done.files.push(Relocated { from, to, how }),
            Err(error) => done.warnings.push(format!("left {} in place: {error}", from.display())),
        }
    }
    Ok(done)
}

fn move_one(from: &Path, wanted: &Path, worktree: &str) -> Result<(PathBuf, How)> {
    let bytes = files::read(from, MAX_DOCUMENT_BYTES)?;
    let holds_them = |path: &Path| files::read(path, MAX_DOCUMENT_BYTES).is_ok_and(|b| b == bytes);
    let stem = wanted.file_stem().unwrap_or_default().to_string_lossy();
    let (mut to, mut attempt) = (wanted.to_owned(), 0);
    let how = loop {
        // A link back to the worktree's file has its bytes too, but is no copy.
        if holds_them(&to) && files::landing_place(&to) != from {
            break How::Dropped;
        }
        if files::write_new(&to, &bytes)? {
            break if attempt == 0 { How::Moved } else { How::Renamed };
        }
        attempt += 1;
        let number = if attempt == 1 { String::new() } else { format!("_{attempt}") };
        to.set_file_name(format!("{stem}__from_worktree_{worktree}{number}.md"));
    };
    if !holds_them(&to) || !holds_them(from) {
        return Err(Error::failed("it changed while it was being copied", ""));
    }
    files::discard(from)?;
    Ok((to, how))
}
