//! Commands that make logs from transcripts and leftovers.

mod draft;
mod recover;
mod schedule;
mod sweep;
mod sync;
mod verify;

use std::process::ExitCode;

use wrapup::Result;

use crate::Context;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Rebuild one session's log from its transcript, or fold orphaned checkpoints
    #[command(
        after_help = "Example:\n  wrapup recover --list\n  wrapup recover --uuid 4f0c --auto"
    )]
    Recover(recover::Args),
    /// Give a log to each past session that changed something or had three turns
    #[command(after_help = "Example:\n  wrapup sweep --all --dry-run")]
    Sweep(sweep::Args),
    /// Mark a rebuilt or drafted log as checked by a person
    #[command(after_help = "Example:\n  wrapup verify 2026-03-04-session-01")]
    Verify(verify::Args),
    /// Have your local model draft a summary into a log
    #[command(after_help = "Example:\n  wrapup draft 2026-03-04-session-01")]
    Draft(draft::Args),
    /// Run the sweep on a schedule
    #[command(subcommand, after_help = "Example:\n  wrapup schedule install")]
    Schedule(schedule::Command),
    /// Share logs between your machines through a private git repository
    #[command(after_help = "Example:\n  wrapup sync --remote git@example.com:me/wrapup-logs.git")]
    Sync(sync::Args),
}

impl Command {
    pub fn run(self, context: &Context) -> Result<ExitCode> {
        match self {
            Self::Recover(args) => recover::run(&args, context),
            Self::Sweep(args) => sweep::run(&args, context),
            Self::Verify(args) => verify::run(&args, context),
            Self::Draft(args) => draft::run(&args, context),
            Self::Schedule(command) => command.run(context),
            Self::Sync(args) => sync::run(&args, context),
        }
    }
}
