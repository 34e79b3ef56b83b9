//! Gives a document another number, when a different one has taken its name elsewhere.
//!
//! Only the number changes: in the name, the frontmatter and the title. The copy is read back
//! before the caller may let go of the old name, and a repeat finds the copy that it made before.

use std::path::{Path, PathBuf};

use crate::base::encoding::Encoding;
use crate::base::error::if_present;
use crate::base::files::{self, MAX_DOCUMENT_BYTES};
use crate::log::{Document, FileKind};
use crate::{Error, Result};

/// Copies `bytes`, the content of `path`, to the next name that is free here and not `taken`.
pub(crate) fn copy_to_free_name(
    path: &Path,
    bytes: &[u8],
    taken: impl Fn(&str) -> bool,
) -> Result<PathBuf> {
    let name = files::name_of(path);
    let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, "md"));
    let numbered = stem.rsplit_once('-').and_then(|(start, number)| {
        let kinds = [("session", FileKind::Log), ("pause", FileKind::Snapshot)];
        let (_, kind) = kinds.into_iter().find(|(word, _)| start.ends_with(word))?;
        Some((start, Some(kind), number.parse::<u32>().ok()?))
    });
    let (start, kind, old) = numbered.unwrap_or((stem, None, 1));
    for number in old.saturating_add(1)..u32::MAX {
        let name = format!("{start}-{number:02}.{extension}");
        if taken(&name) {
            continue;
        }
        let (copy, content) = (
            path.with_file_name(name),
            with_number(bytes, kind, old, number).unwrap_or_else(|| bytes.to_vec()),
        );
        if !copy.exists() {
            files::write_new(&copy, &content)?;
        }
        if if_present(files::read(&copy, MAX_DOCUMENT_BYTES))?.is_some_and(|read| read == content) {
            return Ok(copy);
        }
    }
    Err(Error::bad_file(path, "no number is free after it", "rename it"))
}

fn with_number(bytes: &[u8], kind: Option<FileKind>, old: u32, new: u32) -> Option<Vec<u8>> {
    let (text, encoding) = Encoding::decode(bytes).ok()?;
    Some(encoding.encode(&Document::renumbered(&text, kind?, old, new)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_number_changes_and_twice_is_once() {
        let dir = tempfile::tempdir().unwrap();
        let log = |n| {
            format!(
                "---\r\nsession: 0{n}\r\n---\r\n\r\n# Summary (Session {n})\r\nSee (Session 1)\r\n"
            )
        };
        files::write(&dir.path().join("2026-03-04-session-03.md"), b"another").unwrap();
        for _ in 0..2 {
            let path = dir.path().join("2026-03-04-session-01.md");
            let copy = copy_to_free_name(&path, log(1).as_bytes(), |name| name.ends_with("02.md"))
                .unwrap();
            assert_eq!(files::name_of(&copy), "2026-03-04-session-04.md");
            assert_eq!(std::fs::read_to_string(copy).unwrap(), log(4));
        }
    }
}
