//! The joint between a start and the features: what they may know of it, and what they add.

use std::path::Path;

use super::Source;
use crate::base::client::Client;
use crate::log::Document;
use crate::session::Workspace;
use crate::store::state::process::Process;

/// The session that is starting. Its lock is not held.
pub struct Start<'a> {
    pub space: &'a Workspace<'a>,
    /// Empty in a rehearsal.
    pub token: &'a str,
    pub client: Client,
    pub folder: &'a Path,
    /// The branch that is checked out, or the one that `wrapup brief --branch` names.
    pub branch: Option<&'a str>,
    pub source: Source,
    /// The client's process.
    pub owner: Option<&'a Process>,
    /// A person will see the banner.
    pub attended: bool,
    /// `wrapup brief` is asking, so nothing may be written or used up.
    pub is_rehearsal: bool,
    /// The earlier session that the briefing is mainly about. None on a resume or a compaction.
    pub previous: Option<&'a Document>,
}

/// What the features add to a start, as plain text. The start quotes it and fits it to its room.
#[derive(Debug, Default)]
pub struct Additions {
    /// The standing notes, most important first. The model is meant to follow these.
    pub notes: Vec<String>,
    /// Most important first.
    pub tasks: Vec<OpenTask>,
    pub next_step: Option<NextStep>,
    /// Lines about the active thread, given as they are.
    pub thread: Vec<String>,
    /// A handoff, given as it is. The record of earlier work shrinks to make room for it.
    pub handoff: Option<String>,
    /// Given as it is, in place of the record of earlier work.
    pub replacement: Option<String>,
    /// Lines for the user.
    pub banner: Vec<String>,
    /// The previous session was paused or handed off, so it needs no nudge to wrap up.
    pub previous_is_saved: bool,
}

#[derive(Debug)]
pub struct OpenTask {
    pub id: String,
    pub text: String,
}

/// The newest next step that was deliberately given.
#[derive(Debug)]
pub struct NextStep {
    pub text: String,
    /// Where it comes from, such as "the pause of invoice-pdf, 2 h ago".
    pub origin: String,
}
