//! A person's review of a proposal, and the approval that it ends in.
//!
//! Invariant: the approval is for the bytes that were shown, or for a new proposal made of the
//! accepted parts of them. The proposal's file is never read a second time.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::cautions::Cautions;
use super::export::Export;
use super::learnings::{Learnings, Lesson};
use super::proposal::{self, Approval, Proposal};
use super::workspace::Workspace;
use super::{hold, require};
use crate::base::client::Client;
use crate::base::{files, hash};
use crate::{Env, Error, Result};

/// Holds unless a person could be the one answering.
pub fn require_person(env: &Env, has_terminal: bool) -> Result<()> {
    if let Some(name) = env.tool_call_of(&Client::ALL) {
        return Err(Error::Hold(format!(
            "this is a client's tool call ({name} is set); a person reviews, in their own terminal"
        )));
    }
    require(has_terminal, "a review needs a terminal for its input and its output")
}

/// One question. Removing and adding the same id is one change, a replacement.
pub struct Change {
    pub id: String,
    pub old: Option<Lesson>,
    pub new: Option<Lesson>,
    pub cited_lines: Vec<usize>,
    pub warnings: Vec<String>,
}

pub struct Review<'a> {
    workspace: &'a Workspace,
    export: &'a Export,
    base: Learnings,
    path: PathBuf,
    proposal: Proposal,
    proposal_sha256: String,
    /// The text that `Learnings.md` would have if everything were accepted.
    pub after: String,
}

#[derive(Debug, Serialize)]
pub struct Reviewed {
    /// The proposal that was approved: a new one if part of it was rejected.
    pub proposal: PathBuf,
    /// Absent if everything was rejected.
    pub approval: Option<PathBuf>,
    pub accepted: Vec<String>,
}

impl<'a> Review<'a> {
    /// Holds at once for a proposal that `apply` would hold.
    pub fn open(workspace: &'a Workspace, export: &'a Export, path: &Path) -> Result<Self> {
        let (proposal, proposal_sha256) = proposal::read::<Proposal>(workspace, path)?;
        let base = Learnings::read(workspace)?;
        let (after, _) = files::decode(&base.path, &proposal.outcome(export, &base)?)?;
        let path = workspace.input(path)?;
        Ok(Self { workspace, export, base, path, proposal, proposal_sha256, after })
    }

    pub fn before(&self) -> &str {
        &self.base.text
    }

    pub fn changes(&self) -> Vec<Change> {
        let Self { proposal, base, .. } = self;
        let cautions = Cautions::gather(self.workspace, base, proposal);
        let added = proposal.added_ids();
        let only_removed = proposal.remove.iter().filter(|id| !added.contains(id));
        let change = |id: &String| {
            let new = proposal.add.iter().find(|new| new.id == *id);
            Change {
                id: id.clone(),
                old: base.lessons.get(id).cloned(),
                new: new.map(|new| new.to_lesson(&proposal.session_id)),
                cited_lines: new.iter().flat_map(|new| &new.evidence).map(|at| at.line).collect(),
                warnings: new.map(|new| cautions.about(new)).unwrap_or_default(),
            }
        };
        added.iter().chain(only_removed).map(change).collect()
    }

    /// Approves the changes with these ids. An earlier approval for the session does not outlive it.
    pub fn approve(self, accepted: Vec<String>) -> Result<Reviewed> {
        let file = |kind| proposal::working_file(self.workspace, kind, &self.proposal.session_id);
        let approval = file("approval")?;
        if accepted.is_empty() {
            files::discard(&approval).map_err(hold)?;
            return Ok(Reviewed { proposal: self.path, approval: None, accepted });
        }
        let mut kept = self.proposal.clone();
        kept.add.retain(|new| accepted.contains(&new.id));
        kept.remove.retain(|id| accepted.contains(id));
        // A rejected removal can leave no room, and the file may have changed during the review.
        kept.outcome(self.export, &Learnings::read(self.workspace)?)?;
        let (path, sha256) = if kept == self.proposal {
            (self.path, self.proposal_sha256)
        } else {
            let (path, bytes) = (file("accepted")?, proposal::to_bytes(&kept)?);
            files::write(&path, &bytes).map_err(hold)?;
            (path, hash::sha256(bytes))
        };
        files::write(&approval, &proposal::to_bytes(&Approval::of(&kept, sha256))?)?;
        Ok(Reviewed { proposal: path, approval: Some(approval), accepted })
    }
}
