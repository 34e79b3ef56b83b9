//! Turns lessons with line numbers into a proposal, filling in every hash.
//!
//! Invariant: only the session's own proposal file is written, and never with a secret in it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::cautions::Cautions;
use super::export::Export;
use super::hold;
use super::learnings::Learnings;
use super::proposal::{self, Addition, Evidence, Proposal, SCHEMA};
use super::workspace::Workspace;
use crate::base::files;
use crate::config::{Config, Redact};
use crate::redact::Redactor;
use crate::{Env, Error, Result};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ProposalBody {
    #[serde(default)]
    add: Vec<DraftLesson>,
    #[serde(default)]
    remove: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct DraftLesson {
    id: String,
    scope: String,
    lesson: String,
    failure: String,
    evidence: Vec<usize>,
}

#[derive(Debug, Serialize)]
pub struct Proposed {
    pub proposal: PathBuf,
    pub add: Vec<String>,
    pub remove: Vec<String>,
    pub warnings: Vec<String>,
}

/// Writes the proposal for a draft, which is a proposal's `add` and `remove` without hashes.
pub fn propose(
    env: &Env,
    workspace: &Workspace,
    export: &Export,
    session_id: &str,
    draft: &str,
) -> Result<Proposed> {
    let draft: ProposalBody = proposal::parse(draft)
        .map_err(|cause| Error::Hold(format!("the draft's JSON is not as expected: {cause}")))?;
    let base = Learnings::read(workspace)?;
    let add = draft.add.into_iter().map(|lesson| lesson.with_hashes(export));
    let proposal = Proposal {
        schema: SCHEMA,
        session_id: session_id.to_owned(),
        export_sha256: export.sha256.clone(),
        base_sha256: base.sha256.clone(),
        remove: draft.remove,
        add: add.collect::<Result<_>>()?,
    };
    require_no_secret(env, workspace, &proposal)?;
    proposal.outcome(export, &base)?;
    let path = proposal::working_file(workspace, "proposal", session_id)?;
    files::write(&path, &proposal::to_bytes(&proposal)?).map_err(hold)?;

    let cautions = Cautions::gather(workspace, &base, &proposal);
    let warnings = proposal.add.iter().flat_map(|new| cautions.about(new)).collect();
    Ok(Proposed { proposal: path, add: proposal.added_ids(), remove: proposal.remove, warnings })
}

impl DraftLesson {
    fn with_hashes(self, export: &Export) -> Result<Addition> {
        let Self { id, scope, lesson, failure, evidence } = self;
        let cite = |line| Ok(Evidence { line, sha256: export.line_sha256(line)? });
        // One more than may be cited is enough for the rules to refuse.
        let cited = evidence.into_iter().take(proposal::MAX_EVIDENCE + 1).map(cite);
        Ok(Addition { id, scope, lesson, failure, evidence: cited.collect::<Result<_>>()? })
    }
}

fn require_no_secret(env: &Env, workspace: &Workspace, proposal: &Proposal) -> Result<()> {
    // Turning redaction off is a choice about private logs; this file is committed.
    let rules = Redact { enabled: true, ..Config::load(env, Some(workspace.root()))?.redact };
    let redactor = Redactor::new(&rules);
    for (number, new) in (1_usize..).zip(&proposal.add) {
        for (key, text) in [("id", new.id.as_str())].into_iter().chain(new.texts()) {
            if let Some(kind) = redactor.find(text) {
                return Err(Error::Hold(format!(
                    "lesson {number} has a secret ({kind}) in its {key}; say it without the value"
                )));
            }
        }
    }
    Ok(())
}
