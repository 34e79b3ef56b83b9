//! Takes what is kept out of a transcript's rows before anything is drawn from them, and notices
//! the user's `/private`.

use std::collections::BTreeSet;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Marker;
use crate::base::client::Client;
use crate::base::hash;
use crate::transcript::event::{Author, Event, Row};
use crate::transcript::{self, Listener};
use crate::{Error, Result};

/// The turns to leave out of one transcript.
#[derive(Debug, Default)]
pub struct KeptOut {
    pub(super) turns: BTreeSet<String>,
    /// If capture is off, the only turns that may be read.
    only: Option<BTreeSet<String>>,
    has_own_marker: bool,
    pub(super) client: Client,
}

impl KeptOut {
    pub(super) fn add_own(&mut self, marker: Marker) {
        self.turns.extend(marker.turns);
        (self.only, self.has_own_marker) = (marker.earlier, true);
    }

    fn has(&self, turn: &str) -> bool {
        self.turns.contains(turn) || self.only.as_ref().is_some_and(|only| !only.contains(turn))
    }
}

/// What a filter remembers between two reads.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct FilterState {
    /// The latest request is kept out.
    pub is_skipping: bool,
    has_skipped: bool,
    /// The user asked that nothing of the session be kept.
    pub is_private: bool,
}

pub(crate) struct Filter<'a> {
    pub kept_out: &'a KeptOut,
    pub state: &'a mut FilterState,
    pub listener: &'a mut dyn Listener,
}

impl Listener for Filter<'_> {
    fn hear(&mut self, mut row: Row) {
        let (kept_out, state) = (self.kept_out, &mut *self.state);
        if let Some(turn) = request_id(&row) {
            state.is_skipping = kept_out.has(&turn);
            state.has_skipped |= state.is_skipping;
        }
        // In a turn that is kept out already, it is a parent's, or has been acted on.
        state.is_private |= !state.is_skipping && asks_for_privacy(&row, kept_out.client);
        let nothing_is_kept = kept_out.only.as_ref().is_some_and(BTreeSet::is_empty);
        if state.is_skipping || state.is_private || nothing_is_kept {
            (row.events, row.branch) = (Vec::new(), None);
        } else if state.has_skipped || kept_out.has_own_marker {
            // A title may be drawn from any turn, and is written again at a resume.
            row.events.retain(|event| {
                !matches!(
                    event,
                    Event::CustomTitle(_) | Event::ClientTitle(_) | Event::Summary { .. }
                )
            });
        }
        self.listener.hear(row);
    }

    fn miss(&mut self, cause: Error) {
        self.listener.miss(cause);
    }
}

/// A transcript's requests, without their text.
#[derive(Debug, Default)]
pub(crate) struct Requests {
    client: Client,
    pub ids: Vec<String>,
    /// The last of them is `/private`.
    pub ends_private: bool,
}

impl Requests {
    pub(super) fn of(path: &Path, client: Client) -> Result<Self> {
        let mut requests = Self { client, ..Self::default() };
        transcript::read_all(path, &mut requests)?;
        Ok(requests)
    }
}

impl Listener for Requests {
    fn hear(&mut self, row: Row) {
        if let Some(id) = request_id(&row) {
            self.ids.push(id);
            self.ends_private = false;
        }
        self.ends_private |= asks_for_privacy(&row, self.client);
    }
}

/// The id of the turn that a row opens, as the logs have it.
fn request_id(row: &Row) -> Option<String> {
    let request = row.events.iter().filter(|_| row.author == Author::Main).find(|event| {
        matches!(
            event,
            Event::Prompt(_)
                | Event::Image
                | Event::Delivered { .. }
                | Event::SlashCommand { .. }
                | Event::ShellInput(_)
                | Event::CarriedPlan(_)
        )
    })?;
    let unnamed = || format!("{:?} {request:?}", row.at);
    Some(hash::prefix(row.id.clone().unwrap_or_else(unnamed), 12))
}

/// Only what the person typed counts, so neither the model nor a tool's output can ask for it.
fn asks_for_privacy(row: &Row, client: Client) -> bool {
    let signs: &[char] = if client == Client::Codex { &['/', '$'] } else { &['/'] };
    let asks = |event: &Event| {
        let name = match event {
            Event::SlashCommand { name, .. } => Some(name.as_str()),
            Event::Prompt(text) | Event::FollowUp(text) => {
                text.split_whitespace().next().and_then(|word| word.strip_prefix(signs))
            }
            _ => None,
        };
        matches!(name, Some("private" | "wrapup:private"))
    };
    row.author == Author::Main && row.events.iter().any(asks)
}
