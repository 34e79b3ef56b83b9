//! `wrapup learn init`

use std::process::ExitCode;

use wrapup::Result;
use wrapup::features::learn::{self, FILE_NAME};

use super::args::ProjectArg;
use crate::Context;
use crate::output::plain;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    project: ProjectArg,
}

pub fn run(args: &Args, Context { env, out }: &Context) -> Result<ExitCode> {
    out.report(&learn::init(&args.project.open(env)?)?, |done| {
        let verb = if done.created { "Created" } else { "Kept" };
        say!("{verb} {}", plain(env.display(&done.file)));
        if done.import_added {
            say!("Added @{FILE_NAME} to CLAUDE.md");
        } else {
            say!("CLAUDE.md already imports it");
        }
        say!("Commit both. Keep your exports out of git, and add these to .gitignore:");
        for pattern in done.keep_out_of_git {
            say!("  {pattern}");
        }
    })
}
