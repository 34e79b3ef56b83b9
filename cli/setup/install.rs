//! `wrapup install`

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use serde::Serialize;
use wrapup::base::client::Client;
use wrapup::base::text::count;
use wrapup::features::backfill::sweep;
use wrapup::features::continuation::Expiring;
use wrapup::session::Workspace;
use wrapup::{Env, Result};

use super::changes::{Args, Changes};
use crate::install::plan::Plan;
use crate::install::rehearsal::self_test;
use crate::output::{GOOD, NOTICE, plain, styled};
use crate::{Context, input};

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    changes: Changes,
    /// What the self-test saw; nothing if it failed or did not run.
    self_test: Vec<&'static str>,
    /// Where this project's logs go.
    logs: PathBuf,
    /// The most past sessions that a sweep could give a log.
    rescuable: usize,
    expiring: Option<Expiring>,
}

pub fn run(args: &Args, context: &Context) -> Result<ExitCode> {
    let Context { env, out } = context;
    let logs = Workspace::here(env)?.store.session_dir();
    let changes = args.carry_out(env, Plan::install)?;
    let tested =
        if changes.dry_run { Ok(Vec::new()) } else { self_test::run(env, &changes.plan.target) };
    let report = Report {
        changes,
        self_test: tested.as_ref().cloned().unwrap_or_default(),
        logs,
        rescuable: sweep::rescuable(env),
        expiring: Expiring::find(env),
    };
    out.report(&report, |report| print(report, env))?;
    // The changes were made, so they are reported even when the self-test fails.
    tested?;
    if !out.json && !report.changes.dry_run {
        if report.rescuable > 0 {
            offer_backfill(&report, context)?;
        }
        print_next_step(&report.changes);
    }
    Ok(ExitCode::SUCCESS)
}

fn print(Report { changes, self_test, logs, .. }: &Report, env: &Env) {
    changes.print(env);
    if !changes.changed {
        say!("Already installed: nothing to change.");
    }
    if !self_test.is_empty() {
        say!("{} {}.", styled(GOOD, "Self-test passed:"), self_test.join(", "));
        say!("Each project has a folder for its logs. This one's: {}", plain(env.display(logs)));
    }
}

fn offer_backfill(report: &Report, context: &Context) -> Result<()> {
    say!("\nFound {} with no log.", count(report.rescuable, "past session"));
    if let Some(expiring) = &report.expiring {
        say!("{}", styled(NOTICE, format!("{expiring}.")));
    }
    let question = "Make their logs now, so that your next session is briefed? [Y/n]";
    let answer =
        if input::has_a_person(&context.env) { input::ask(io::stdout(), question)? } else { None };
    if matches!(answer.as_deref(), Some("" | "y" | "yes")) {
        // The session that ended a minute ago is the one that the next needs most.
        context.run(&["sweep", "--all", "--idle-min", "0", "--no-commit", "--no-alert"])?;
    } else {
        say!("`wrapup sweep --all` rescues any that changed something.");
    }
    Ok(())
}

fn print_next_step(changes: &Changes) {
    let next = match changes.plan.target.client {
        _ if !changes.changed => return,
        Client::Claude => "Start Claude Code and work as usual.",
        Client::Codex => "Start Codex and trust wrapup's hooks: until then it skips them.",
        Client::Gemini => {
            "Start Gemini CLI in a folder that you trust, and without `--sandbox`: \
             otherwise nothing is kept."
        }
    };
    say!("\n{next} In a project, `wrapup` shows where the work stands.");
}
