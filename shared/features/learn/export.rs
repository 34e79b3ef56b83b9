//! A plain-text `/export`, which is the only evidence, and the index of its lines.
//!
//! Invariant: the file is read once, so every hash and every line shown come from the same bytes.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::workspace::{Workspace, inside, real_folder};
use super::{hold, hold_file};
use crate::base::encoding::Encoding;
use crate::base::error::IoContext;
use crate::base::files::{self, Staged};
use crate::base::hash;
use crate::{Error, Result};

pub const DEFAULT_INDEX: &str = ".claude/lesson-evidence-index.json";
const INDEX_FORMAT: &str = "claude-plaintext-export-line-index-v1";
const PROVENANCE: &str = "owner-identified-export; completeness unverified";
const MAX_BYTES: u64 = 8 << 20;
const MAX_LINE_BYTES: usize = 256 << 10;
const BOM: char = '\u{FEFF}';

pub struct Export {
    /// With its BOM and line ends.
    text: String,
    pub(super) sha256: String,
}

impl Export {
    pub fn read(path: &Path, allowed_root: &Path) -> Result<Self> {
        let real = inside(path, &real_folder(allowed_root)?, "the allowed root")?;
        let is_jsonl = |path: &Path| files::name_of(path).to_ascii_lowercase().ends_with(".jsonl");
        if is_jsonl(path) || is_jsonl(&real) {
            return Err(hold_file(path, "a .jsonl transcript is no evidence; run /export"));
        }
        let bytes = files::read(&real, MAX_BYTES).map_err(hold)?;
        Self::parse(bytes).map_err(|cause| hold_file(path, cause))
    }

    fn parse(bytes: Vec<u8>) -> std::result::Result<Self, String> {
        let text = String::from_utf8(bytes).map_err(|error| {
            match Encoding::decode_verbatim(error.as_bytes()) {
                Ok(_) => "it is UTF-16, not UTF-8; use the file as /export wrote it".to_owned(),
                Err(cause) => format!("{cause}; use the file as /export wrote it"),
            }
        })?;
        if text.trim_start_matches(BOM).trim().is_empty() {
            return Err("the export is blank".to_owned());
        }
        let export = Self { sha256: hash::sha256(&text), text };
        for (number, line) in (1_usize..).zip(export.lines()) {
            if line.len() > MAX_LINE_BYTES {
                return Err(format!("line {number} is longer than the limit of 256 KiB"));
            }
            let forbidden = |c: &char| c.is_control() && !matches!(c, '\t' | '\n' | '\r' | '\x0C');
            if let Some(code) = line.chars().find(forbidden).map(u32::from) {
                return Err(format!("line {number} holds the control character U+{code:04X}"));
            }
        }
        Ok(export)
    }

    fn lines(&self) -> impl Iterator<Item = &str> {
        self.text.split_inclusive('\n')
    }

    /// The hash of a line, counted from 1.
    pub(super) fn line_sha256(&self, number: usize) -> Result<String> {
        let line = number.checked_sub(1).and_then(|index| self.lines().nth(index));
        line.map(hash::sha256).ok_or_else(|| {
            let last = self.lines().count();
            Error::Hold(format!("line {number} is not in the export, whose lines are 1 to {last}"))
        })
    }

    /// Streams the index, which can be a hundred times the export's size. It holds only numbers
    /// and hashes, so nothing needs escaping.
    fn write_index(&self, file: &File) -> io::Result<()> {
        let mut out = BufWriter::new(file);
        writeln!(out, r#"{{"format": "{INDEX_FORMAT}", "provenance": "{PROVENANCE}","#)?;
        write!(out, r#" "exportSha256": "{}", "lines": ["#, self.sha256)?;
        for (number, line) in (1_usize..).zip(self.lines()) {
            let (sha256, length) = (hash::sha256(line), line.len());
            writeln!(out, "{}", if number == 1 { "" } else { "," })?;
            write!(out, r#"  {{"line": {number}, "sha256": "{sha256}", "byteLength": {length}}}"#)?;
        }
        writeln!(out, "\n]}}")?;
        out.flush()?;
        file.sync_all()
    }

    /// Holds unless the index at `path` was made from these very bytes.
    pub fn require_indexed_by(&self, path: &Path) -> Result<()> {
        #[derive(Deserialize)]
        struct Index {
            #[serde(rename = "exportSha256")]
            export_sha256: String,
        }
        let json = files::read_text(path, files::MAX_DOCUMENT_BYTES).map_err(hold)?;
        let index: Index = serde_json::from_str(&json)
            .map_err(|cause| hold_file(path, format_args!("it is not an index: {cause}")))?;
        if index.export_sha256 == self.sha256 {
            return Ok(());
        }
        Err(hold_file(
            path,
            "it is the index of another export; inspect this one and read it again",
        ))
    }

    /// A line and its neighbours with their numbers, for reading.
    pub fn around(&self, number: usize, neighbours: usize) -> Vec<(usize, &str)> {
        let numbered = (1..).zip(self.lines()).take(number.saturating_add(neighbours));
        numbered
            .skip(number.saturating_sub(neighbours + 1))
            .map(|(number, line)| (number, line.trim_start_matches(BOM).trim_end()))
            .collect()
    }
}

#[derive(Debug, Serialize)]
pub struct Indexed {
    pub index: PathBuf,
    pub export_sha256: String,
    pub lines: usize,
    /// How many lines stand for tool output that the client left out.
    pub collapsed: usize,
}

/// Writes the index of an export to `out`, a new file in the project.
pub fn inspect(workspace: &Workspace, export: &Export, out: &Path) -> Result<Indexed> {
    let path = workspace.output(out)?;
    let publish = || {
        let staged = Staged::new(files::parent_of(&path), &files::name_of(&path), b"")?;
        let file = File::options().write(true).open(staged.path());
        file.and_then(|file| export.write_index(&file)).at("write", &path)?;
        staged.publish_new(&path)
    };
    if !publish().map_err(hold)? {
        return Err(hold_file(&path, "it exists, and an index is never overwritten; choose --out"));
    }
    let collapsed = export.lines().filter(|line| line.trim_end().ends_with(" to expand)")).count();
    Ok(Indexed {
        index: path,
        export_sha256: export.sha256.clone(),
        lines: export.lines().count(),
        collapsed,
    })
}
