//! `wrapup sweep`

use std::num::NonZeroUsize;
use std::process::ExitCode;

use wrapup::base::text::{count, head};
use wrapup::features::backfill::sweep::{self, Options, Published, Report, Skipped};
use wrapup::{Env, Error, Result};

use crate::Context;
use crate::output::{self, FAINT, plain, styled};

const SHOWN: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    /// Every project, not only this one
    #[arg(long)]
    all: bool,
    /// Show what would be recovered, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Leave transcripts that were written to in the last MINUTES
    #[arg(long, value_name = "MINUTES", default_value_t = 90)]
    idle_min: u32,
    /// Recover at most N sessions, the oldest first
    #[arg(long, value_name = "N")]
    max: Option<NonZeroUsize>,
    /// Do not commit, push or sync
    #[arg(long)]
    no_commit: bool,
    /// Do not call the webhook
    #[arg(long)]
    no_alert: bool,
}

pub fn run(args: &Args, context: &Context) -> Result<ExitCode> {
    let options = Options {
        all: args.all,
        dry_run: args.dry_run,
        idle_minutes: args.idle_min,
        max: args.max.map(NonZeroUsize::get),
        commit: !args.no_commit,
        alert: !args.no_alert,
    };
    let bar = output::progress("", 0);
    let report = sweep::run(&context.env, options, &|stage, done, total| {
        bar.set_length(total as u64);
        bar.set_position(done as u64);
        bar.set_message(stage);
    })?;
    drop(bar);
    context.out.report(&report, |report| print(args, &context.env, report))?;
    report.warnings.iter().for_each(output::warn);
    let failures =
        report.errors.iter().map(|failed| output::fail(&Error::failed(&failed.error, "")));
    Ok(failures.fold(ExitCode::SUCCESS, |_, code| code))
}

fn print(args: &Args, env: &Env, report: &Report) {
    let recovered = &report.recovered;
    for session in recovered.iter().take(SHOWN) {
        let place = session.log.as_ref().map_or(session.token.clone(), |log| env.display(log));
        say!(
            "{}  {}",
            plain(head(session.title.as_deref().unwrap_or("Untitled"), 60)),
            styled(FAINT, place)
        );
    }
    if recovered.len() > SHOWN {
        say!("… and {} more", recovered.len() - SHOWN);
    }
    match (recovered.len(), report.dry_run) {
        (0, _) if args.all => say!("Nothing to recover."),
        (0, _) => say!("Nothing to recover in this project; --all covers the others."),
        (sessions, true) => say!("Would recover {}.", count(sessions, "session")),
        (sessions, false) => say!("Recovered {}.", count(sessions, "session")),
    }
    print_skipped(&report.skipped);
    for repository in &report.repositories {
        let verb = match repository.state {
            Some(Published::Pushed) => "Pushed",
            Some(Published::Committed) => "Committed",
            Some(Published::Ignored) => "Git ignores",
            None => continue,
        };
        say!(
            "{verb} {} in {}.",
            count(repository.logs, "log"),
            plain(env.display(&repository.root))
        );
    }
    report.sync.iter().for_each(|synced| super::sync::print(env, synced));
    if !report.dry_run && recovered.iter().any(|session| session.unverified) {
        say!("Rebuilt logs are marked unverified: see `wrapup list --unverified`.");
    }
}

fn print_skipped(skipped: &Skipped) {
    let counts = [
        (skipped.saved, "already saved"),
        (skipped.trivial, "changed nothing"),
        (skipped.active, "running or recent"),
        (skipped.excluded, "excluded or forgotten"),
        (skipped.unchanged, "as at the last sweep"),
        (skipped.given_up, "failed too often"),
        (skipped.over_max, "left for the next run"),
    ];
    let parts: Vec<_> = counts
        .iter()
        .filter(|(number, _)| *number > 0)
        .map(|(number, why)| format!("{number} {why}"))
        .collect();
    if !parts.is_empty() {
        say!("Skipped: {}.", parts.join(", "));
    }
}
