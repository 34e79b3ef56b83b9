//! All that must be remembered between two reads of a transcript. Its size is bounded, and every
//! text in it is redacted.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Rules;
use super::builder::Builder;
use super::model::{Ending, SessionState, Turn};
use super::timeline::Timeline;
use crate::base::client::Client;
use crate::transcript::{self, Position, Progress};
use crate::{Error, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Cursor {
    position: Position,
    timeline: Timeline,
}

impl Cursor {
    pub fn new(client: Client) -> Self {
        Self { position: Position::new(client), timeline: Timeline::default() }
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
    pub fn advance(
        &mut self,
        path: &Path,
        rules: &Rules,
        until: u64,
        sink: &mut dyn FnMut(Turn),
    ) -> Result<Progress> {
        Ok(self.advance_readable(path, rules, until, sink)?.0)
    }

    /// Also gives the cause for each subagent's file that could not be read.
    pub(crate) fn advance_readable(
        &mut self,
        path: &Path,
        rules: &Rules,
        until: u64,
        sink: &mut dyn FnMut(Turn),
    ) -> Result<(Progress, Vec<Error>)> {
        let mut builder = Builder::new(&mut self.timeline, rules, sink, transcript::checkout_of);
        Ok((self.position.advance(path, until, &mut builder)?, builder.missed))
    }

    /// The latest turn as it stands. If it changes, it comes again with a higher `rev`.
    pub fn open_turn(&self) -> Option<Turn> {
        self.timeline.open_turn()
    }

    pub fn standing(&self) -> SessionState {
        self.timeline.standing()
    }

    /// Takes a hook's word for how the turn ended, since its last rows may not be on disk yet.
    pub fn end_turn(&mut self, ending: Ending, reply: Option<&str>, rules: &Rules) {
        let reply = reply.map(|reply| rules.prose(reply)).filter(|reply| !reply.is_empty());
        self.timeline.end_turn(ending, reply);
    }

    /// `wrapup save` runs in the open turn. A turn that has already ended stays as it is.
    pub fn mark_wrapped(&mut self) {
        self.timeline.mark_wrapped();
    }

    /// The id of the transcript's first row, once that is read.
    pub(crate) fn root(&self) -> Option<&str> {
        self.timeline.standing.root.as_deref()
    }
}
