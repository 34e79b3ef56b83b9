//! `wrapup save`

use std::process::ExitCode;

use wrapup::Env;
use wrapup::Result;
use wrapup::base::text::{count, one_line};
use wrapup::flows::wrap::recap::Reminder;
use wrapup::flows::wrap::{self, Report, Request, routing};

use super::orphan_report;
use crate::Context;
use crate::input::{BodyArg, SessionArg};
use crate::output::{GOOD, NOTICE, plain, styled};

/// Wrap up a session: fold it into its log, with a summary
#[derive(clap::Args)]
#[command(after_help = "Example:\n  wrapup save --body summary.md\n  wrapup save --last --body -")]
pub struct Args {
    #[command(flatten)]
    body: BodyArg,
    #[command(flatten)]
    session: SessionArg,
    /// Add the summary to the previous unwrapped session instead
    #[arg(long)]
    last: bool,
}

pub fn run(args: &Args, Context { env, out }: &Context) -> Result<ExitCode> {
    let body = args.body.read(env)?;
    let request = Request { session: args.session.given(), body: body.as_deref(), last: args.last };
    let report = wrap::save(env, &request, &mut orphan_report::progress())?;
    args.body.discard_draft(env);
    out.report(&report, |report| {
        print_log(env, report);
        orphan_report::print(env, &report.orphans);
        report.routing.iter().for_each(|routing| print_routing(env, routing));
        report.recap.iter().for_each(print_reminder);
    })
}

fn print_log(env: &Env, report: &Report) {
    let Some(log) = &report.log else {
        return say!("Nothing to save: this session has no turns, and no summary was given.");
    };
    let title =
        report.title.as_ref().map(|title| format!(" \"{}\"", one_line(title))).unwrap_or_default();
    let summary = if report.has_summary { "with its summary" } else { "without a summary" };
    let folded = count(report.checkpoints.len(), "checkpoint");
    say!(
        "{}{} {summary} ({}, {folded} folded).",
        styled(GOOD, "Saved"),
        plain(title),
        count(report.turns, "turn")
    );
    say!("  {}", plain(env.display(log)));
}

fn print_routing(env: &Env, routing: &routing::Report) {
    for routed in &routing.routed {
        say!("Sent to {}:", plain(env.display(&routed.note)));
        routed.tasks.iter().for_each(|task| say!("  - {}", plain(task)));
    }
    if !routing.stayed.is_empty() {
        say!("Stayed in the log:");
    }
    routing.stayed.iter().for_each(|stayed| {
        say!("  - {}", plain(format_args!("{} ({})", stayed.task, stayed.reason)))
    });
}

fn print_reminder(reminder: &Reminder) {
    let last = reminder.last_recap.map_or("never".to_owned(), |date| date.to_string());
    let facts =
        format!("{} not yet recapped (last recap: {last})", count(reminder.unrecapped, "log"));
    if reminder.warning {
        say!(
            "{} {facts} → {}",
            styled(NOTICE, "⚠ Warning:"),
            if reminder.in_vault { "/recap" } else { "wrapup recap --mark" }
        );
    } else {
        say!("{facts}.");
    }
}
