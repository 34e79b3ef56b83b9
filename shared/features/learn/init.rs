//! Creates `Learnings.md` and has `CLAUDE.md` import it.
//!
//! Invariant: both files are checked before either is written, and existing bytes are all kept.

use std::path::PathBuf;

use serde::Serialize;

use super::apply::LOCK_NAME;
use super::imports::{MEMORY_FILE, imports_learnings};
use super::learnings::{FILE_NAME, Learnings, TITLE};
use super::workspace::Workspace;
use super::{hold, hold_file};
use crate::base::encoding::{Encoding, is_utf16};
use crate::base::error::if_present;
use crate::base::files::{self, MAX_CONFIG_BYTES};
use crate::{Error, Result};

#[derive(Debug, Serialize)]
pub struct Initialised {
    pub file: PathBuf,
    pub created: bool,
    pub import_added: bool,
    /// Patterns for `.gitignore`.
    pub keep_out_of_git: [&'static str; 2],
}

pub fn init(workspace: &Workspace) -> Result<Initialised> {
    let file = Learnings::read(workspace)?.path;
    let memory = Memory::read(workspace)?;
    let edit = if memory.has_import() { None } else { Some(memory.with_import(workspace)?) };
    let created = files::write_new(&file, TITLE.as_bytes()).map_err(hold)?;
    if let Some((path, bytes)) = &edit {
        files::write(path, bytes)?;
    }
    let keep_out_of_git = [".claude/lesson-*.json", LOCK_NAME];
    Ok(Initialised { file, created, import_added: edit.is_some(), keep_out_of_git })
}

/// The project's `CLAUDE.md`. A missing one is empty.
pub(super) struct Memory {
    bytes: Vec<u8>,
    text: String,
    encoding: Encoding,
}

impl Memory {
    pub(crate) fn read(workspace: &Workspace) -> Result<Self> {
        let path = workspace.root().join(MEMORY_FILE);
        let bytes = if_present(files::read(&path, MAX_CONFIG_BYTES)).map_err(hold)?;
        let bytes = bytes.unwrap_or_default();
        if is_utf16(&bytes) {
            return Err(hold_file(
                &path,
                "Claude Code follows no import in UTF-16; save it as UTF-8",
            ));
        }
        // The client reads past a stray Latin-1 byte, and only ASCII is looked for or added here.
        let (text, encoding) =
            files::decode(&path, String::from_utf8_lossy(&bytes).as_bytes()).map_err(hold)?;
        Ok(Self { bytes, text, encoding })
    }

    pub(crate) fn has_import(&self) -> bool {
        imports_learnings(&self.text)
    }

    /// The file's path, and its bytes with the import as a last paragraph.
    fn with_import(&self, workspace: &Workspace) -> Result<(PathBuf, Vec<u8>)> {
        let by_hand = |cause| Error::Hold(format!("{cause}; add the line @{FILE_NAME} yourself"));
        let path = workspace.output(MEMORY_FILE).map_err(by_hand)?;
        let gap = match self.text.as_bytes() {
            [] | [.., b'\n', b'\n'] => "",
            [.., b'\n'] => "\n",
            _ => "\n\n",
        };
        let added = format!("{gap}@{FILE_NAME}\n");
        if !imports_learnings(&format!("{}{added}", self.text)) {
            return Err(by_hand(hold_file(&path, "it ends inside a code block or a comment")));
        }
        let line_ends = Encoding { bom: false, ..self.encoding };
        Ok((path, [&self.bytes[..], &line_ends.encode(&added)].concat()))
    }
}
