//! `wrapup learn check`

use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use wrapup::Result;
use wrapup::features::learn::{self, Observation, Outcome};

use super::args::{ProjectArg, session_id};
use crate::Context;
use crate::input::SessionArg;

#[derive(clap::Args)]
pub struct Args {
    /// The lesson's id
    id: String,
    #[command(flatten)]
    project: ProjectArg,
    #[command(flatten)]
    session: SessionArg,
    /// What became of the lesson there
    #[arg(long, value_parser = outcome())]
    result: Outcome,
    /// What the session was asked to do
    #[arg(long, value_name = "TEXT")]
    task: Option<String>,
    /// What shows the result
    #[arg(long, value_name = "TEXT")]
    evidence: Option<String>,
}

fn outcome() -> impl TypedValueParser<Value = Outcome> {
    PossibleValuesParser::new(Outcome::ALL.map(Outcome::name)).try_map(|name| {
        Outcome::ALL.into_iter().find(|outcome| outcome.name() == name).ok_or("unknown result")
    })
}

pub fn run(args: Args, Context { env, out }: &Context) -> Result<ExitCode> {
    let Args { id, project, session, result, task, evidence } = args;
    let seen = Observation { id, session: session_id(&session, env)?, result, task, evidence };
    out.report(&learn::check(env, &project.open(env)?, seen)?, |check| {
        let Observation { id, session, result, .. } = &check.seen;
        say!("Recorded that {id} was {} in session {session}", result.name());
    })
}
