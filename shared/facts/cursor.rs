//! All that must be remembered between two reads of a transcript. Its size is bounded, and every
//! text in it is redacted.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Rules;
use super::builder::Builder;
use super::model::{Commit, Ending, SessionState, Turn};
use super::timeline::Timeline;
use crate::base::client::Client;
use crate::kept_out::{Filter, FilterState, KeptOut};
use crate::transcript::{self, Position, Progress};
use crate::{Error, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Cursor {
    position: Position,
    filter: FilterState,
    timeline: Timeline,
}

impl Cursor {
    pub fn new(client: Client) -> Self {
        let position = Position::new(client);
        Self { position, filter: FilterState::default(), timeline: Timeline::default() }
    }

    /// False if the file shrank or was replaced. A file that moved still fits.
    pub fn fits(&self, path: &Path) -> Result<bool> {
        self.position.fits(path)
    }

    pub fn offset(&self) -> u64 {
        self.position.offset()
    }

    /// Reads whole lines until the offset is at least `until`, and gives `sink` each turn that
    /// closes. Subagents' files get a budget of the same size, 1 MiB at least; when they use it
    /// up the read stops short, and the next one goes on.
    ///
    /// Also gives the cause for each subagent's file that could not be read.
    pub fn advance(
        &mut self,
        path: &Path,
        rules: &Rules,
        kept_out: &KeptOut,
        until: u64,
        sink: &mut dyn FnMut(Turn),
    ) -> Result<(Progress, Vec<Error>)> {
        let mut builder = Builder::new(&mut self.timeline, rules, sink, transcript::checkout_of);
        let mut filter = Filter { kept_out, state: &mut self.filter, listener: &mut builder };
        Ok((self.position.advance(path, until, &mut filter)?, builder.missed))
    }

    /// Whether the user has typed `/private`.
    pub(crate) fn is_private(&self) -> bool {
        self.filter.is_private
    }

    /// The latest turn as it stands. If it changes, it comes again with a higher `rev`.
    pub fn open_turn(&self) -> Option<Turn> {
        self.timeline.open_turn()
    }

    pub fn state(&self) -> SessionState {
        self.timeline.state()
    }

    /// The title that the session has without these commits.
    pub fn title_without(&self, dropped: &[Commit]) -> Option<String> {
        let mut timeline = self.timeline.clone();
        dropped.iter().for_each(|commit| timeline.titles.withdraw_commit(&commit.subject));
        timeline.state().title
    }

    /// Takes a hook's word for how the turn ended, since its last rows may not be on disk yet.
    pub fn end_turn(&mut self, ending: Ending, reply: Option<&str>, rules: &Rules) {
        if self.filter.is_skipping {
            return;
        }
        let reply = reply.map(|reply| rules.prose(reply)).filter(|reply| !reply.is_empty());
        self.timeline.end_turn(ending, reply);
    }

    /// `wrapup save` runs in the open turn. A turn that has already ended stays as it is.
    pub fn mark_wrapped(&mut self) {
        self.timeline.mark_wrapped();
    }

    /// The id of the transcript's first row, once that is read.
    pub(crate) fn root(&self) -> Option<&str> {
        self.timeline.state.root.as_deref()
    }
}
