//! `wrapup draft`

use std::process::ExitCode;

use wrapup::Result;
use wrapup::features::backfill::review;

use crate::Context;
use crate::output::plain;

#[derive(clap::Args)]
pub struct Args {
    /// A log's path or name, or its session's token or id
    log: String,
}

pub fn run(args: &Args, Context { env, out }: &Context) -> Result<ExitCode> {
    out.report(&review::draft(env, &args.log)?, |drafted| {
        say!("{}", plain(&drafted.draft.summary));
        for (name, items) in drafted.draft.lists() {
            items.iter().for_each(|item| say!("- {name}: {}", plain(item)));
        }
        say!("\nAdded as a draft to {}", plain(env.display(&drafted.log)));
    })
}
