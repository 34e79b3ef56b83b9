//! `wrapup stats`

use std::process::ExitCode;

use wrapup::Result;
use wrapup::base::text::count;
use wrapup::features::recall;
use wrapup::features::threads::stats::{self, Day, Stats};

use crate::Context;
use crate::output::{FAINT, GOOD, STRONG, styled, warn};

const BAR_WIDTH: usize = 30;

#[derive(clap::Args)]
pub struct Args {
    /// Of every project
    #[arg(long)]
    all: bool,
    /// Over so many days, today included
    #[arg(long, value_name = "N", default_value_t = stats::DEFAULT_DAYS)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    days: u32,
}

pub fn run(args: &Args, Context { env, out }: &Context) -> Result<ExitCode> {
    let stats = stats::of(env, &recall::workspaces(env, args.all)?, args.days)?;
    stats.warnings.iter().for_each(warn);
    out.report(&stats, print)
}

fn print(stats: &Stats) {
    let days = count(stats.days as usize, "day");
    match stats.wrap_rate {
        None => say!("No session of the last {days} owed a wrap-up."),
        Some(rate) => {
            let rate = styled(STRONG, format_args!("Wrap rate {rate:.2}"));
            let opened = count(stats.sessions_opened, "session");
            say!("{rate}: {} of {opened} wrapped in the last {days}", stats.sessions_wrapped);
            say!(
                "Not wrapped: {} auto-saved, {} recovered, {} still open",
                stats.auto_saved,
                stats.recovered,
                stats.still_open
            );
        }
    }
    let Stats { read_only, unattended, backfilled, .. } = stats;
    say!("Counted apart: {read_only} read-only, {unattended} unattended, {backfilled} backfilled");
    if let Some(busiest) = stats.by_day.iter().map(|day| day.opened).max() {
        say!();
        stats.by_day.iter().for_each(|day| print_day(day, busiest));
        say!("{}", styled(FAINT, "█ wrapped  ░ not wrapped"));
    }
}

/// One cell a session, until the busiest day would not fit.
fn print_day(day: &Day, busiest: usize) {
    let cells = |sessions: usize| (sessions * BAR_WIDTH.min(busiest)).div_ceil(busiest);
    say!(
        "{}  {}{} {}/{}",
        day.date.format("%Y-%m-%d %a"),
        styled(GOOD, "█".repeat(cells(day.wrapped))),
        styled(FAINT, "░".repeat(cells(day.opened - day.wrapped))),
        day.wrapped,
        day.opened
    );
}
