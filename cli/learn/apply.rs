//! `wrapup learn apply`

use std::path::PathBuf;
use std::process::ExitCode;

use wrapup::Result;
use wrapup::features::learn::{self, FILE_NAME};

use super::args::EvidenceArgs;
use crate::Context;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    evidence: EvidenceArgs,
    /// The proposal, in the project
    #[arg(long, value_name = "FILE")]
    proposal: PathBuf,
    /// Its approval, in the project
    #[arg(long, value_name = "FILE")]
    approval: PathBuf,
}

pub fn run(args: &Args, Context { env, out }: &Context) -> Result<ExitCode> {
    let (workspace, export) = args.evidence.open(env)?;
    let (proposal, approval) = (env.resolve(&args.proposal), env.resolve(&args.approval));
    out.report(&learn::apply(env, &workspace, &export, &proposal, &approval)?, |done| {
        for (verb, ids) in [("Removed", &done.removed), ("Added", &done.added)] {
            if !ids.is_empty() {
                say!("{verb} {}", ids.join(", "));
            }
        }
        say!("{FILE_NAME} SHA-256: {}", done.sha256);
    })
}
