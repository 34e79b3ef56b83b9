//! A log's `consumed:` list, which names the files that it holds.

use std::fmt::Write;

use serde::Deserialize;

use super::Document;

/// One file that a log holds whole.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Deserialize)]
pub struct Consumed {
    pub file: String,
    pub sha256: String,
}

/// A `consumed:` list with an entry that is not a name and 16 lowercase hex digits.
#[derive(Debug, PartialEq, Eq)]
pub struct Malformed;

impl Consumed {
    pub fn of(file: &str, bytes: &[u8]) -> Self {
        Self { file: file.to_owned(), sha256: crate::base::hash::prefix(bytes, 16) }
    }

    fn is_well_formed(&self) -> bool {
        !self.file.is_empty()
            && self.sha256.len() == 16
            && self.sha256.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
    }
}

impl Document {
    pub fn consumed(&self) -> Result<Vec<Consumed>, Malformed> {
        match self.front.raw.parsed::<Option<Vec<Consumed>>>("consumed") {
            None | Some(Ok(None)) => Ok(Vec::new()),
            Some(Ok(Some(entries))) if entries.iter().all(Consumed::is_well_formed) => Ok(entries),
            Some(_) => Err(Malformed),
        }
    }

    pub fn set_consumed(&mut self, entries: &[Consumed]) {
        let mut list = String::new();
        for Consumed { file, sha256 } in entries {
            // Unquoted, an editor's YAML would take these for a number and write back another.
            let numeric = sha256.parse::<f64>().is_ok();
            let quote = if numeric { "\"" } else { "" };
            let _ = write!(list, "\n  - file: {file}\n    sha256: {quote}{sha256}{quote}");
        }
        self.front.raw.remove("consumed");
        self.front.raw.set("consumed", list);
    }
}
