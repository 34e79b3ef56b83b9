//! `wrapup status`

use std::process::ExitCode;

use wrapup::base::text::{age, count, one_line};
use wrapup::features::status::{self, Status};
use wrapup::session::Workspace;
use wrapup::{Env, Result};

use crate::Context;
use crate::output::{FAINT, NOTICE, plain, styled};

#[derive(clap::Args)]
pub struct Args {
    /// One short segment for a status line; the client's JSON may be on standard input
    #[arg(long)]
    pub(super) line: bool,
}

pub fn run(args: &Args, Context { env, out }: &Context) -> Result<ExitCode> {
    if args.line {
        let call = wrapup::hook::status_line_call(env);
        return out.report(&status::segment(env, call.map(|call| call.identity)), |segment| {
            say!("{}", plain(line(env, segment)))
        });
    }
    out.report(&status::of(&Workspace::here(env)?)?, |status| print(env, status))
}

fn line(env: &Env, segment: &status::Segment) -> String {
    let mut parts = vec![match segment.last_checkpoint {
        _ if segment.off => "wrapup off".to_owned(),
        _ if segment.failing => "wrapup ⚠ capture is failing → wrapup doctor".to_owned(),
        Some(at) => format!("wrapup ✓ {} ago", age((env.now - at).num_minutes())),
        None => "wrapup: no checkpoint yet".to_owned(),
    }];
    parts.extend(segment.thread.as_ref().map(|slug| format!("thread {}", one_line(slug))));
    parts.join(" · ")
}

fn print(env: &Env, status: &Status) {
    let row = |label: &str, value: String| {
        say!("{} {}", styled(FAINT, format_args!("{label:9}")), plain(value))
    };
    row("Project", env.display(&status.project));
    row("Store", env.display(&status.store));
    row("Logs", status.logs.to_string());
    if let Some(latest) = &status.latest {
        row(
            "Latest",
            format!(
                "{} ({})",
                one_line(latest.title.as_deref().unwrap_or("untitled")),
                latest.state.name()
            ),
        );
    }
    let last = status
        .last_checkpoint
        .map(|at| format!(", the last {} ago", age((env.now - at).num_minutes())));
    row(
        "Open",
        format!(
            "{} running, with {}{}",
            count(status.running, "session"),
            count(status.checkpoints, "checkpoint"),
            last.unwrap_or_default()
        ),
    );
    status.thread.iter().for_each(|slug| row("Thread", slug.clone()));
    status.warnings.iter().for_each(|warning| say!("{}", styled(NOTICE, warning)));
}
