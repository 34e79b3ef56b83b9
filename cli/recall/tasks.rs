//! `wrapup tasks`

use std::process::ExitCode;

use wrapup::Result;
use wrapup::features::recall::tasks::{self, OpenTask};
use wrapup::features::recall::{self, Period};

use super::layout::{self, short};
use crate::Context;
use crate::branch::BranchFilter;
use crate::output::{FAINT, GOOD, NOTICE, STRONG, styled, warn};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// Of every project
    #[arg(long, global = true)]
    all: bool,
    /// Of the sessions from this day on [default: all that were saved, and the to-dos of the last 30 sessions]
    #[arg(long, value_name = "DAY")]
    since: Option<String>,
    #[command(flatten)]
    branch: BranchFilter,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Tick tasks in their logs, so that the briefing stops offering them
    #[command(after_help = "Example:\n  wrapup tasks done 3f9a1c\n  wrapup tasks done start redis")]
    Done {
        /// Ids from `wrapup tasks`, or words that only one open task has
        #[arg(required = true, value_name = "ID|WORD")]
        names: Vec<String>,
    },
}

pub fn run(args: &Args, Context { env, out }: &Context) -> Result<ExitCode> {
    let spaces = recall::workspaces(env, args.all)?;
    let report = match &args.action {
        Some(Action::Done { names }) => tasks::tick(&spaces, names)?,
        None => {
            let period = Period::parse(args.since.as_deref(), None, env.today())?;
            tasks::list(&spaces, period, args.branch.name(env)?.as_deref())?
        }
    };
    report.warnings.iter().for_each(warn);
    out.report(&report, |report| match &args.action {
        Some(_) => {
            for task in &report.tasks {
                say!("{} {}", styled(GOOD, "Done:"), short(&task.text, 200));
            }
        }
        None if report.tasks.is_empty() => say!("No open tasks."),
        None => list(&report.tasks, args.all),
    })
}

fn list(tasks: &[OpenTask], all: bool) {
    let together = |a: &OpenTask, b: &OpenTask| {
        (&a.session.token, &a.session.path) == (&b.session.token, &b.session.path)
    };
    for group in tasks.chunk_by(together) {
        let session = &group[0].session;
        say!("{}  {}", layout::date(session.date), styled(STRONG, layout::title(session)));
        say!("  {}", styled(FAINT, layout::whereabouts(session, all).join(" · ")));
        for task in group {
            let stale = if task.stale { styled(FAINT, " (possibly stale)") } else { String::new() };
            say!("  {}  {}{stale}", styled(NOTICE, &task.id), short(&task.text, 200));
        }
        say!();
    }
    say!("{}", styled(FAINT, "`wrapup tasks done ID` ticks one."));
}
