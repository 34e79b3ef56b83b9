//! `wrapup checkpoint save`

use std::fmt::Display;
use std::path::PathBuf;
use std::process::ExitCode;

use wrapup::base::files::name_of;
use wrapup::features::handoff::memories::relocate::How;
use wrapup::features::handoff::save::{Request, Saved, save};
use wrapup::{Error, Result};

use crate::Context;
use crate::input::{BodyArg, SessionArg};
use crate::output::{STRONG, plain, styled, warn};

#[derive(clap::Args)]
pub struct Args {
    /// The name of the work [default: from the plan, this session, this branch or the title]
    label: Option<String>,
    #[command(flatten)]
    body: BodyArg,
    /// The plan that the work follows [default: the one that this session used]
    #[arg(long, value_name = "FILE")]
    plan: Option<PathBuf>,
    /// The Serena project to save to [default: the primary checkout]
    #[arg(long, value_name = "DIR")]
    serena: Option<PathBuf>,
    #[command(flatten)]
    session: SessionArg,
}

pub fn run(args: Args, Context { env, out }: &Context) -> Result<ExitCode> {
    let Args { label, body, plan, serena, session } = args;
    let saved = save(
        env,
        &Request {
            label,
            body: body.read(env)?,
            plan,
            serena,
            session: session.given().map(str::to_owned),
        },
    )?;
    saved.warnings.iter().for_each(warn);
    out.report(&saved, in_words)?;
    if saved.failed.is_empty() {
        body.discard_draft(env);
        return Ok(ExitCode::SUCCESS);
    }
    let failures =
        saved.failed.iter().map(|f| format!("{} was not written: {}", f.memory.title(), f.reason));
    let hint = "the store has the entry; once that is mended, the same command completes the rest";
    Err(Error::failed(failures.collect::<Vec<_>>().join("\n"), hint))
}

fn row(name: &str, value: impl Display) {
    say!("  {name:<13} {}", plain(value));
}

fn in_words(saved: &Saved) {
    let verb = if saved.repeated { "Already saved" } else { "Saved" };
    say!("{verb} handoff {}\n\nReload", styled(STRONG, &saved.label));
    for written in &saved.written {
        row(
            written.memory.title(),
            written.permalink.clone().unwrap_or_else(|| written.path.display().to_string()),
        );
    }
    saved.failed.iter().for_each(|failed| row(failed.memory.title(), "FAILED"));
    for skipped in &saved.skipped {
        row(skipped.memory.title(), format_args!("skipped: {}", skipped.reason));
    }
    saved.plan.iter().for_each(|plan| row("Plan", plan.display()));
    saved.worktree_step.iter().for_each(|step| row("Worktree", step));
    for moved in &saved.moved {
        let remark = match moved.how {
            How::Moved => "",
            How::Dropped => " (it was there already)",
            How::Renamed => " (the primary checkout's differs)",
        };
        row("Moved", format_args!("{} → {}{remark}", name_of(&moved.from), moved.to.display()));
    }
    row(
        "Automatic",
        if saved.armed { "armed: the next /clear in this client reloads it" } else { "not armed" },
    );
    row("By hand", &saved.reload_command);
}
