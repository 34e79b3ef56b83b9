//! `wrapup save`

use std::io;
use std::process::ExitCode;

use wrapup::base::text::{count, one_line};
use wrapup::features::threads::{Thread, closing};
use wrapup::features::wrap::recap::Reminder;
use wrapup::features::wrap::summary::Part;
use wrapup::features::wrap::{self, Report, Request, routing};
use wrapup::session::Workspace;
use wrapup::{Env, Result};

use super::orphan_report;
use crate::Context;
use crate::input::{self, BodyArg, SessionArg};
use crate::output::{GOOD, NOTICE, plain, styled};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    body: BodyArg,
    #[command(flatten)]
    session: SessionArg,
    /// Add the summary to the previous unwrapped session instead
    #[arg(long)]
    last: bool,
    /// Close the active thread: fold all its snapshots into this log
    #[arg(long)]
    thread: bool,
    /// Log this session alone, and leave the thread open [default, unless a terminal can be asked]
    #[arg(long, conflicts_with = "thread")]
    keep_thread: bool,
}

pub fn run(args: &Args, Context { env, out }: &Context) -> Result<ExitCode> {
    let body = args.body.read(env)?;
    let may_ask = !(args.keep_thread || args.last || out.json) && input::has_a_person(env);
    let close_thread = args.thread || (may_ask && asks_to_close(env)?);
    let request = Request {
        session: args.session.given(),
        body: body.as_deref(),
        last: args.last,
        close_thread,
    };
    let report = wrap::save(env, &request, &mut orphan_report::progress())?;
    args.body.discard_draft(env);
    out.report(&report, |report| {
        print_log(env, report);
        report.thread.iter().for_each(print_thread);
        print_missing(&report.missing, &report.token);
        print_still_open(&report.still_open);
        orphan_report::print(env, &report.orphans);
        report.routing.iter().for_each(|routing| print_routing(env, routing));
        report.recap.iter().for_each(print_reminder);
    })
}

fn asks_to_close(env: &Env) -> Result<bool> {
    let Some(thread) = Thread::active(&Workspace::here(env)?.store)? else { return Ok(false) };
    let extent = crate::threads::extent(thread.snapshots.len(), thread.first_date());
    input::agrees(io::stdout(), &format!("Close the thread {} ({extent})?", thread.slug))
}

fn print_thread(thread: &closing::Report) {
    let (slug, extent) =
        (&thread.slug, crate::threads::extent(thread.snapshots, thread.first_date));
    if thread.closed {
        say!("Closed the thread {slug} ({extent}).");
    } else {
        let added = if thread.added.is_some() { ", the last of them added now" } else { "" };
        say!("The thread {slug} stays open ({extent}{added}); this session was logged alone.");
    }
}

fn print_missing(missing: &[Part], token: &str) {
    if missing.is_empty() {
        return;
    }
    say!("{} does not say", styled(NOTICE, "The summary"));
    for part in missing {
        let or_none = if *part == Part::WhatHappened { "" } else { "; \"None\" is an answer" };
        say!("  - {} (## {}{or_none})", part.words(), part.heading().title());
    }
    say!("`wrapup save --session {} --body FILE` adds just that to the same log.", plain(token));
}

fn print_still_open(open: &[String]) {
    if !open.is_empty() {
        say!("{} says that nothing is open, but the log has:", styled(NOTICE, "The summary"));
        open.iter().for_each(|item| say!("  - {}", plain(item)));
    }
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
