//! `wrapup digest`

use std::process::ExitCode;

use wrapup::Result;
use wrapup::features::recall::{self, Period, digest};

use crate::Context;
use crate::branch::BranchFilter;
use crate::output::{plain, warn};

#[derive(clap::Args)]
pub struct Args {
    /// From this day on: a date, today, yesterday, a weekday, 7d or 2w [default: yesterday, or the
    /// day of --until]
    #[arg(long, value_name = "DAY")]
    since: Option<String>,
    /// Up to and including this day
    #[arg(long, value_name = "DAY")]
    until: Option<String>,
    #[command(flatten)]
    branch: BranchFilter,
    /// Of every project
    #[arg(long)]
    all: bool,
}

pub fn run(args: &Args, Context { env, out }: &Context) -> Result<ExitCode> {
    let since = args.since.as_deref().or(args.until.as_deref()).unwrap_or("yesterday");
    let period = Period::parse(Some(since), args.until.as_deref(), env.today())?;
    let branch = args.branch.name(env)?;
    let digest = digest::digest(&recall::workspaces(env, args.all)?, period, branch.as_deref())?;
    digest.warnings.iter().for_each(warn);
    out.report(&digest, |digest| say!("{}", plain(digest.markdown().trim_end())))
}
