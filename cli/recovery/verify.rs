//! `wrapup verify`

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
    out.report(&review::verify(env, &args.log)?, |verified| {
        let log = plain(env.display(&verified.log));
        say!(
            "{} {log}",
            if verified.changed { "Verified" } else { "Nothing was marked unverified in" }
        );
    })
}
