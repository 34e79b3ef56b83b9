//! The work that a save describes: its session, plan and checkout, and from them its label and text.

use std::path::Path;

use super::browse::Found;
use super::git_state::GitState;
use super::history::{self, HandoffEntry};
use super::label::Label;
use super::plan::Plan;
use super::{compose, reload};
use crate::base::hash;
use crate::features::wrap;
use crate::log::Document;
use crate::redact::Redactor;
use crate::session::Session;
use crate::session::Workspace;
use crate::{Env, Error, Result};

const SUGGESTED_BYTES: usize = 1_600;

/// What is known of the work being saved. All of its text is redacted.
pub(crate) struct Work {
    session_id: Option<String>,
    pub token: Option<String>,
    redactor: Redactor,
    facts: Document,
    pub plan: Option<Plan>,
    pub git: Option<GitState>,
}

impl Work {
    /// `session` and `plan` are those that the command line named.
    pub(crate) fn gather(
        env: &Env,
        session: Option<&str>,
        plan: Option<&Path>,
        redactor: Redactor,
        warnings: &mut Vec<String>,
    ) -> Result<Self> {
        let mut git = Workspace::checkout_of(&env.cwd).as_ref().map(GitState::of);
        if let Some(Err(error)) = git.as_mut().map(GitState::ask_git) {
            warnings.push(format!("the entry has no commit hash: {error}"));
        }
        let mut work = Self {
            session_id: None,
            token: None,
            facts: Document::default(),
            plan: None,
            redactor,
            git,
        };
        if session.is_some() || Session::current_id(env).is_some() {
            let mut session = Session::named(env, session)?;
            work.token = Some(session.token().to_owned());
            work.session_id = session.record.session_id.clone().or_else(|| work.token.clone());
            warnings.extend(wrap::put_aside(&mut session));
            match session.preview() {
                Ok(facts) => work.facts = facts,
                Err(error) => {
                    warnings.push(format!("the session's own facts are missing: {error}"))
                }
            }
        }
        let read = |path: &Path| Plan::read(&env.resolve(path), &work.redactor);
        work.plan = match (plan, work.facts.plans().next_back()) {
            (Some(named), _) => Some(read(named)?),
            (None, Some(used)) => read(Path::new(used))
                .map_err(|error| warnings.push(format!("the session's plan is left out: {error}")))
                .ok(),
            (None, None) => None,
        };
        Ok(work)
    }

    pub(crate) fn label(
        &self,
        space: &Workspace<'_>,
        given: Option<Label>,
        found: &Found,
        warnings: &mut Vec<String>,
    ) -> Result<Label> {
        let of_session = || {
            let token = self.token.as_deref()?;
            let saved = found.latest(|entry| entry.token.as_deref() == Some(token));
            saved.cloned().or_else(|| reload::label_of(space.env, token))
        };
        let of_branch = || {
            let branch = self.git.as_ref()?.topic_branch()?;
            found.latest(|entry| entry.is_on(space, branch) == Some(true)).cloned()
        };
        let label = given
            .or_else(|| self.plan.as_ref()?.label())
            .or_else(of_session)
            .or_else(of_branch)
            .or_else(|| Label::derived(&self.facts.title()?));
        let label = label.ok_or_else(|| {
            let hint = "give one, as in `wrapup checkpoint save login-rate-limit`";
            Error::usage("this work has no label yet, and no plan or title to make one from", hint)
        })?;
        if let Some(known) = found.spelling_of(&label) {
            return Ok(known.clone());
        }
        warnings.extend(found.near(&label).map(|near| {
            format!("`{label}` is a new label, and close to `{near}`; use that one if this is the same work")
        }));
        Ok(label)
    }

    /// What two saves share when one repeats the other. The dirty count is no part of it, since a
    /// save into the repository changes that.
    pub(crate) fn digest(&self, label: &Label, body: &str) -> String {
        let place = self
            .git
            .as_ref()
            .map(|git| (&git.worktree, &git.branch, git.status.as_ref().map(|(commit, _)| commit)));
        let place = serde_json::to_string(&place).unwrap_or_default();
        hash::prefix(
            [label.name(), self.token.as_deref().unwrap_or_default(), &place, body].join("\0"),
            12,
        )
    }

    /// The body to store: the one given, or else the facts.
    pub(crate) fn body(&self, given: Option<&str>, warnings: &mut Vec<String>) -> String {
        let plan = self.plan.as_ref();
        let Some(text) = given.filter(|text| !text.trim().is_empty()) else {
            warnings
                .extend(given.map(|_| {
                    "the body is empty, so the session's own facts were saved".to_owned()
                }));
            return compose::with_plan(&compose::facts(plan, &self.facts), plan);
        };
        if text.len() > SUGGESTED_BYTES {
            warnings.push(format!(
                "the body has {} bytes; about 1,600 is usually enough, but all of it was saved",
                text.len()
            ));
        }
        compose::with_plan(&compose::escaped(&self.redactor.redact(text)), plan)
    }

    /// A new entry, which follows `previous`.
    pub(crate) fn entry(
        &self,
        env: &Env,
        digest: &str,
        body: &str,
        previous: Option<&HandoffEntry>,
    ) -> HandoffEntry {
        let id = format!("{digest}{}", hash::prefix(previous.map_or("", |entry| &entry.text), 4));
        let header =
            compose::header(self.plan.as_ref(), self.session_id.as_deref(), self.git.as_ref());
        let content = history::disarm(&format!("{}\n{body}", self.redactor.redact(&header)));
        HandoffEntry::new(env.now.fixed_offset(), &id, self.token.as_deref(), &content)
    }
}
