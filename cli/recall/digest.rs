//! `wrapup digest`

use std::process::ExitCode;

use wrapup::Result;
use wrapup::features::recall::{self, Period, digest};

use crate::Context;
use crate::output::{plain, warn};

#[derive(clap::Args)]
pub struct Args {
    /// From this day on: a date, today, yesterday, a weekday, 7d or 2w
    #[arg(long, value_name = "DAY", default_value = "yesterday")]
    since: String,
    /// Of every project
    #[arg(long)]
    all: bool,
}

pub fn run(args: &Args, Context { env, out }: &Context) -> Result<ExitCode> {
    let period = Period::parse(Some(&args.since), None, env.today())?;
    let digest = digest::digest(&recall::workspaces(env, args.all)?, period)?;
    digest.warnings.iter().for_each(warn);
    out.report(&digest, |digest| say!("{}", plain(digest.markdown().trim_end())))
}
