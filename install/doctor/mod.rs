//! Tells whether capture really works. Examining changes nothing; each finding names its remedy.

mod capture;
mod registration;

use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;
use wrapup::config::Config;
use wrapup::flows::{Workspace, orphans};
use wrapup::{Env, Result};

use super::plan::Plan;
use super::target::Target;

/// Stands for a value that may be a secret.
pub const HIDDEN: &str = "(hidden)";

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

    fn of_error(check: &'static str, error: &wrapup::Error) -> Self {
        Self::problem(check, error.to_string(), error.hint().unwrap_or("mend that, then try again"))
    }

    fn fixed_by(self, fix: Fix) -> Self {
        Self { fix: Some(fix), ..self }
    }
}

impl Fix {
    pub fn apply(&self, env: &Env) -> Result<()> {
        match self {
            Self::Install(target) => Plan::install(env, target.clone())?.apply(),
            Self::RecoverOrphans => orphans::recover(
                &Workspace::here(env)?,
                orphans::Options::default(),
                &mut |_, _| {},
            )
            .map(drop),
        }
    }
}

pub fn examine(env: &Env) -> Vec<Finding> {
    let (mut findings, hooked) = registration::examine(env);
    findings.extend(capture::examine(env, &hooked));
    findings
}

/// The config's problems, without the values that they quote.
pub fn config_problems(config: &Config) -> Vec<String> {
    static VALUE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#""(?:[^"\\]|\\.)*"|[a-z]+://[^\s`]+"#).expect("a valid pattern")
    });
    config.problems.iter().map(|problem| VALUE.replace_all(problem, HIDDEN).into_owned()).collect()
}
