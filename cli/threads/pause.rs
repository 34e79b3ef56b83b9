//! `wrapup pause`

use std::process::ExitCode;

use wrapup::Result;
use wrapup::base::text::count;
use wrapup::features::threads::pause::{self, Request};

use crate::Context;
use crate::input::{BodyArg, SessionArg};
use crate::output::{GOOD, plain, styled, warn};

#[derive(clap::Args)]
pub struct Args {
    /// The thread's name [default: the active thread, else words from the session's title]
    slug: Option<String>,
    #[command(flatten)]
    body: BodyArg,
    #[command(flatten)]
    session: SessionArg,
}

pub fn run(args: &Args, Context { env, out }: &Context) -> Result<ExitCode> {
    let body = args.body.read(env)?;
    let request = Request {
        session: args.session.given(),
        slug: args.slug.as_deref(),
        body: body.as_deref(),
    };
    let report = pause::pause(env, &request)?;
    args.body.discard_draft(env);
    report.warnings.iter().for_each(warn);
    out.report(&report, |report| {
        let snapshots = count(report.snapshots, "snapshot");
        say!("{} the thread {} ({snapshots}).", styled(GOOD, "Paused"), report.slug);
        say!("  {}", plain(env.display(&report.snapshot)));
        report.resume_with.iter().for_each(|step| say!("Resume With: {}", plain(step)));
        super::print_switch(report.switched_from.as_ref());
    })
}
