//! `wrapup recap`

use std::process::ExitCode;

use wrapup::Result;
use wrapup::base::text::{count, one_line};
use wrapup::features::wrap::recap::{self, LogRecap};
use wrapup::log::escape::inline;
use wrapup::session::Workspace;

use crate::Context;
use crate::output::{STRONG, plain, styled, warn};

#[derive(clap::Args)]
pub struct Args {
    /// Stamp those logs as recapped (not in a OneBrain vault)
    #[arg(long)]
    mark: bool,
}

pub fn run(args: &Args, Context { env, out }: &Context) -> Result<ExitCode> {
    let recap = recap::recap(&Workspace::here(env)?, args.mark)?;
    recap.warnings.iter().for_each(warn);
    out.report(&recap, |recap| {
        recap.logs.iter().for_each(print_log);
        let logs = count(recap.logs.len(), "log");
        say!(
            "{}",
            if recap.marked {
                format!("Marked {logs} as recapped.")
            } else {
                format!("{logs} not yet recapped.")
            }
        );
    })
}

fn print_log(log: &LogRecap) {
    let lists = [
        ("Decision: ", &log.decisions),
        ("Insight: ", &log.insights),
        ("[ ] ", &log.open_tasks),
        ("Question: ", &log.open_questions),
    ];
    if lists.iter().all(|(_, items)| items.is_empty()) {
        return;
    }
    say!(
        "{}\n",
        styled(
            STRONG,
            format_args!("## {} {}", log.date, inline(log.title.as_deref().unwrap_or_default()))
        )
    );
    for (label, items) in lists {
        items.iter().for_each(|item| say!("- {label}{}", plain(one_line(item))));
    }
    say!();
}
