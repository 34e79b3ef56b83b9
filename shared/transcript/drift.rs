//! What a transcript holds that this reader does not know, for noticing that a client has changed.

use std::collections::BTreeSet;
use std::path::Path;

use super::event::{Event, Row, Tool};
use super::{Listener, claude, codex, gemini, read_all};
use crate::Result;
use crate::base::client::Client;

/// Counts and names only: it holds nothing that anybody said.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Survey {
    pub client: Client,
    pub version: Option<String>,
    /// The model's texts and tool calls.
    pub model_steps: usize,
    /// A turn was interrupted or failed, which explains a request with no answer.
    pub was_stopped: bool,
    pub unknown_rows: BTreeSet<String>,
    pub unknown_tools: BTreeSet<String>,
}

impl Survey {
    pub fn of(path: &Path) -> Result<Self> {
        let mut survey = Self::default();
        survey.client = read_all(path, &mut survey)?.0;
        let harmless = match survey.client {
            Client::Claude => claude::HARMLESS_TOOLS,
            Client::Codex => codex::HARMLESS_TOOLS,
            Client::Gemini => gemini::HARMLESS_TOOLS,
        };
        survey.unknown_tools.retain(|name| harmless.split_whitespace().all(|it| it != name));
        Ok(survey)
    }
}

impl Listener for Survey {
    fn hear(&mut self, row: Row) {
        self.version = row.version.or(self.version.take());
        for event in row.events {
            match event {
                Event::Called { tool: Tool::Other(name), .. } => {
                    self.model_steps += 1;
                    self.unknown_tools.insert(name);
                }
                Event::Said { .. } | Event::Called { .. } => self.model_steps += 1,
                Event::Interrupted | Event::ApiError => self.was_stopped = true,
                Event::Unknown(kind) => self.unknown_rows.extend([kind]),
                _ => {}
            }
        }
    }
}
