//! `wrapup brief`

use std::process::ExitCode;

use wrapup::session::Workspace;
use wrapup::session::start;
use wrapup::{Result, features};

use crate::Context;
use crate::branch::BranchFilter;
use crate::output::plain;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    branch: BranchFilter,
}

#[derive(serde::Serialize)]
struct Report {
    briefing: Option<String>,
}

pub fn run(args: &Args, Context { env, out }: &Context) -> Result<ExitCode> {
    let (space, branch) = (Workspace::here(env)?, args.branch.name(env)?);
    let lines = start::rehearse(&space, &env.cwd, branch.as_deref(), features::start::additions)?;
    let report = Report { briefing: (!lines.is_empty()).then(|| lines.join("\n")) };
    out.report(&report, |report| match &report.briefing {
        Some(briefing) => say!("{}", plain(briefing)),
        None => say!("The next session here would be told only its token."),
    })
}
