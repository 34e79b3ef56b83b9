//! Which files in a store are wrapup's. An adopted folder may hold the project's own files too,
//! and those are never read as logs, moved or rewritten.

use std::path::{Path, PathBuf};

use chrono::NaiveDate;

use super::project::record::RECORD_FILE;
use super::{Store, names};
use crate::Result;
use crate::base::encoding::Encoding;
use crate::base::error::if_readable;
use crate::base::files::{self, MAX_DOCUMENT_BYTES};
use crate::log::Frontmatter;

impl Store {
    /// wrapup's files in all of the store's folders, with their copies and temporaries, sorted.
    pub(crate) fn own_files(&self) -> Result<Vec<PathBuf>> {
        let mut own = self.logs()?;
        for folder in Self::FOLDERS {
            for path in files::all_under(&self.root.join(folder))? {
                let is_marker = folder == "forgotten" && is_marker(&path);
                if is_marker || path == self.thread_pointer() || self.is_own(&path)? {
                    own.push(path);
                }
            }
        }
        own.sort();
        own.dedup();
        Ok(own)
    }

    /// Outside the data folder, a file is known by a name of wrapup's form or by what it holds.
    pub(crate) fn is_own(&self, path: &Path) -> Result<bool> {
        let name = files::name_of(path);
        if files::is_temporary(&name) || has_own_form(&name) || self.is_private() {
            return Ok(true);
        }
        if !name.to_lowercase().contains(".md") {
            return Ok(false);
        }
        let text = if_readable(files::read(path, MAX_DOCUMENT_BYTES))?.unwrap_or_default();
        Ok(Frontmatter::is_own_document(&Encoding::decode_leniently(&text).0))
    }

    /// Whether this is a project's own folder in the data folder.
    pub(crate) fn is_private(&self) -> bool {
        files::parent_of(&self.root).ends_with("stores") && self.root.join(RECORD_FILE).is_file()
    }
}

/// `DATE…-KIND-NN…`, whatever an editor or a sync tool has put around it.
fn has_own_form(name: &str) -> bool {
    let name = name.trim_start_matches(['.', '_', '#', '~']).to_lowercase();
    let is_numbered = |kind: &&str| {
        name.split(kind).skip(1).any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    name.get(..10).is_some_and(|date| date.parse::<NaiveDate>().is_ok())
        && ["-session-", "-checkpoint-", "-pause-"].iter().any(is_numbered)
}

/// The marker of an old-style token is known only by being empty.
fn is_marker(path: &Path) -> bool {
    let name = files::name_of(path);
    let is_empty = || path.metadata().is_ok_and(|file| file.len() == 0);
    names::is_token(&name) || (name.bytes().all(|byte| byte.is_ascii_alphanumeric()) && is_empty())
}
