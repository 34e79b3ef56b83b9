//! `wrapup brief`

use std::process::ExitCode;

use wrapup::session::Workspace;
use wrapup::session::start;
use wrapup::{Result, features};

use crate::Context;
use crate::output::plain;

#[derive(clap::Args)]
pub struct Args {}

#[derive(serde::Serialize)]
struct Report {
    briefing: Option<String>,
}

pub fn run(Context { env, out }: &Context) -> Result<ExitCode> {
    let lines = start::rehearse(&Workspace::here(env)?, &env.cwd, features::start::additions)?;
    let report = Report { briefing: (!lines.is_empty()).then(|| lines.join("\n")) };
    out.report(&report, |report| match &report.briefing {
        Some(briefing) => say!("{}", plain(briefing)),
        None => say!("The next session here would be told only its token."),
    })
}
