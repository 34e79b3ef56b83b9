//! `wrapup install`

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
use crate::Context;
use crate::install::plan::Plan;
use crate::install::rehearsal::self_test;
use crate::output::{self, GOOD, NOTICE, plain, styled};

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

pub fn run(args: &Args, Context { env, out }: &Context) -> Result<ExitCode> {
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
    let done = out.report(&report, |report| print(report, env))?;
    // The changes were made, so they are reported even when the self-test fails.
    Ok(tested.map_or_else(|error| output::fail(&error), |_| done))
}

fn print(Report { changes, self_test, logs, rescuable, expiring }: &Report, env: &Env) {
    changes.print(env);
    if !changes.changed {
        say!("Already installed: nothing to change.");
    }
    if self_test.is_empty() {
        return;
    }
    say!("{} {}.", styled(GOOD, "Self-test passed:"), self_test.join(", "));
    say!("Each project has a folder for its logs. This one's: {}", plain(env.display(logs)));
    if *rescuable > 0 {
        let sessions = count(*rescuable, "past session");
        say!(
            "Found {sessions} with no log. `wrapup sweep --all` rescues any that changed something."
        );
    }
    if let Some(expiring) = expiring {
        say!("{}", styled(NOTICE, format!("{expiring}: {}.", Expiring::REMEDY)));
    }
    if changes.changed {
        let next = match changes.plan.target.client {
            Client::Claude => "Start Claude Code and work as usual.",
            Client::Codex => {
                "Start Codex and trust the three hooks in /hooks: until then it skips them."
            }
            Client::Gemini => {
                "Start Gemini CLI in a folder that you trust: elsewhere it runs no hooks."
            }
        };
        say!("\n{next} `wrapup show` prints the latest session.");
    }
}
