//! From a line of bytes to rows, in whichever client's format. A damaged line costs only itself.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::event::Row;
use super::json::{self, Raw};
use super::{claude, codex, gemini};
use crate::base::client::Client;

/// How the clients' rows begin, to find one that was glued to the stump of another.
const ROW_STARTS: [&str; 3] = ["{\"parentUuid\":", "{\"timestamp\":", "{\"id\":"];

/// A client's format, with what it must remember from one row to the next.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) enum Format {
    Claude,
    Codex(codex::Memory),
    Gemini(gemini::Memory),
}

impl Format {
    pub(crate) fn new(client: Client) -> Self {
        match client {
            Client::Claude => Self::Claude,
            Client::Codex => Self::Codex(codex::Memory::default()),
            Client::Gemini => Self::Gemini(gemini::Memory::default()),
        }
    }

    pub(crate) fn client(&self) -> Client {
        match self {
            Self::Claude => Client::Claude,
            Self::Codex(_) => Client::Codex,
            Self::Gemini(_) => Client::Gemini,
        }
    }

    /// Adds the line's rows. Returns false if some of it could not be read.
    pub(crate) fn read(&mut self, line: &[u8], rows: &mut Vec<Row>) -> bool {
        let line = text_of(line);
        let line = json::mend_surrogates(trim(&line));
        let line = &*line;
        line.is_empty() || self.parse(line, rows) || self.salvage(line, rows)
    }

    fn parse(&mut self, json: &str, rows: &mut Vec<Row>) -> bool {
        json.starts_with('{')
            && match self {
                Self::Claude => claude::parse(json, rows),
                Self::Codex(memory) => memory.parse(json, rows),
                Self::Gemini(memory) => memory.parse(json, rows),
            }
            .is_ok()
    }

    /// Reads rows that lost the line end between them, and a last row behind a torn one.
    fn salvage(&mut self, line: &str, rows: &mut Vec<Row>) -> bool {
        let (mut rest, mut whole) = (line, true);
        while let Some((value, after)) = json::split_value(rest) {
            whole &= self.parse(value, rows);
            rest = after;
        }
        let starts = ROW_STARTS.iter().filter_map(|start| rest.rfind(start));
        starts.filter(|at| *at > 0).find(|at| self.parse(&rest[*at..], rows));
        whole && rest.is_empty()
    }
}

/// The client that wrote this line, if it tells.
pub(super) fn detect(line: &[u8]) -> Option<Client> {
    let line = text_of(line);
    let line = json::mend_surrogates(trim(&line));
    let entries = Raw(&line).entries();
    let has = |key: &str| entries.iter().any(|(name, _)| name == key);
    if has("projectHash") || has("$set") {
        Some(Client::Gemini)
    } else if has("payload") && has("type")
        || has("record_type")
        || has("instructions") && has("id")
    {
        Some(Client::Codex)
    } else {
        let marks = ["sessionId", "uuid", "leafUuid", "messageId"];
        (has("type") && marks.into_iter().any(has)).then_some(Client::Claude)
    }
}

fn text_of(line: &[u8]) -> Cow<'_, str> {
    // The strict check is much the faster, and nearly every line passes it.
    str::from_utf8(line).map_or_else(|_| String::from_utf8_lossy(line), Cow::Borrowed)
}

/// Also drops a BOM, and the zeros that a power cut leaves.
fn trim(line: &str) -> &str {
    line.trim_matches(|c: char| c.is_ascii_whitespace() || matches!(c, '\u{FEFF}' | '\0'))
}
