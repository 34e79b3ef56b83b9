//! Tells whether capture really works. Examining changes nothing; each finding names its remedy.

mod capture;
mod drift;
pub mod hidden;
mod project;
mod registration;
mod sandbox;

use serde::Serialize;
use wrapup::base::client::Client;
use wrapup::features::continuation::Expiring;
use wrapup::features::threads::finalize;
use wrapup::session::Workspace;
use wrapup::session::orphans;
use wrapup::{Env, Error, Result};

use super::plan::Plan;
use super::target::Target;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Ok,
    /// Capture works, but something wants attention.
    Warning,
    /// Sessions are not being kept.
    Problem,
}

#[derive(Serialize)]
pub struct Finding {
    pub check: &'static str,
    pub status: Status,
    pub message: String,
    pub remedy: Option<String>,
    #[serde(rename = "fixable", serialize_with = "is_some")]
    pub fix: Option<Fix>,
}

/// A remedy that loses nothing and overrides no choice of the user's.
pub enum Fix {
    Install(Target),
    RecoverOrphans,
}

fn is_some<S: serde::Serializer>(fix: &Option<Fix>, to: S) -> std::result::Result<S::Ok, S::Error> {
    to.serialize_bool(fix.is_some())
}

impl Finding {
    fn ok(check: &'static str, message: impl Into<String>) -> Self {
        Self { check, status: Status::Ok, message: message.into(), remedy: None, fix: None }
    }

    fn warning(check: &'static str, message: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { status: Status::Warning, remedy: Some(remedy.into()), ..Self::ok(check, message) }
    }

    fn problem(check: &'static str, message: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { status: Status::Problem, ..Self::warning(check, message, remedy) }
    }

    fn of_error(check: &'static str, error: &Error) -> Self {
        Self::problem(check, error.to_string(), error.hint().unwrap_or("mend that, then try again"))
    }

    fn fixed_by(self, fix: Fix) -> Self {
        Self { fix: Some(fix), ..self }
    }
}

impl Fix {
    /// `warn` is told of each part that failed while the rest went on.
    fn apply(&self, env: &Env, warn: &impl Fn(Error)) -> Result<()> {
        match self {
            Self::Install(target) => Plan::install(env, target.clone())?.apply(),
            Self::RecoverOrphans => {
                let (space, options) = (Workspace::here(env)?, orphans::Options::default());
                let report =
                    orphans::recover(&space, options, finalize::before_fold, &mut |_, _| {})?;
                report.warnings.into_iter().for_each(|warning| warn(Error::failed(warning, "")));
                Ok(())
            }
        }
    }
}

pub fn examine(env: &Env) -> Vec<Finding> {
    let (mut findings, hooked) = registration::examine(env);
    findings.extend(sandbox::check_requests(env));
    findings.extend(capture::examine(env, &hooked));
    let at_risk = |it: Expiring| Finding::warning("transcripts", it.to_string(), Expiring::REMEDY);
    findings.extend(Expiring::find(env).map(at_risk));
    findings.extend(Workspace::here(env).ok().as_ref().and_then(project::examine));
    findings
}

/// Whether a client that starts here has the hooks, from its settings or the plugin.
pub fn is_hooked(env: &Env, client: Client) -> bool {
    registration::examine(env).1.iter().any(|target| target.client == client)
}

/// Applies each fix, and gives the findings that remain and the messages of those that it mended.
/// A finding counts as fixed only once a second look no longer finds it.
pub fn mend(env: &Env, failed: impl Fn(Error)) -> (Vec<Finding>, Vec<String>) {
    let mut tried = Vec::new();
    for finding in examine(env) {
        let Some(fix) = finding.fix else { continue };
        fix.apply(env, &failed).unwrap_or_else(&failed);
        tried.push(finding.message);
    }
    let findings = examine(env);
    tried.retain(|message| findings.iter().all(|finding| finding.message != *message));
    (findings, tried)
}
