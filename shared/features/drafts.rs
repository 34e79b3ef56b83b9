//! Where skills have the model write a body, unredacted, until a command has saved it.
//!
//! Gemini's file tools reach only the workspace and the project's temporary folder, so each of
//! those temporary folders has a drafts folder of its own.

use std::path::{Path, PathBuf};

use crate::base::files;
use crate::{Env, Result};

fn folders(env: &Env) -> Result<Vec<PathBuf>> {
    let projects = env.gemini_dir().join("tmp");
    let of_project = |name: String| projects.join(name).join(".wrapup").join("drafts");
    let gemini = files::names_in(&projects)?.into_iter().map(of_project);
    Ok(gemini.filter(|folder| folder.is_dir()).chain([env.drafts_dir()]).collect())
}

pub fn all(env: &Env) -> Result<Vec<PathBuf>> {
    let lists: Result<Vec<_>> = folders(env)?.iter().map(|it| files::all_under(it)).collect();
    Ok(lists?.concat())
}

/// Deletes the file if it is a draft.
pub fn discard(env: &Env, file: &Path) -> Result<()> {
    let is_draft = folders(env)?.iter().any(|folder| folder == files::parent_of(file));
    if is_draft { files::discard(file) } else { Ok(()) }
}
