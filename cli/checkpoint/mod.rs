//! Commands for checkpoints.

mod list;
mod reset;
mod save;
mod show;

use std::process::ExitCode;

use wrapup::Result;
use wrapup::features::handoff::reindex;

use crate::Context;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Add an entry to a label's record, in the store and in each memory
    #[command(after_help = "Example:\n  wrapup checkpoint save fix-login --body notes.md")]
    Save(save::Args),
    /// List this project's labels, in the store and in the memories
    #[command(after_help = "Example:\n  wrapup checkpoint list")]
    List,
    /// Print a label's record, the newest entry first
    #[command(after_help = "Example:\n  wrapup checkpoint show fix-login --newest")]
    Show(show::Args),
    /// Close the session's open automatic checkpoint and restart its counters
    #[command(after_help = "Example:\n  wrapup checkpoint reset")]
    Reset(reset::Args),
    /// Bring a Basic Memory project's search up to date; a save starts this in the background
    #[command(hide = true, after_help = "Example:\n  wrapup checkpoint reindex main")]
    Reindex {
        /// The project's name in Basic Memory
        project: String,
    },
}

impl Command {
    pub fn run(self, context: &Context) -> Result<ExitCode> {
        match self {
            Self::Save(args) => save::run(args, context),
            Self::List => list::run(context),
            Self::Show(args) => show::run(&args, context),
            Self::Reset(args) => reset::run(&args, context),
            Self::Reindex { project } => {
                reindex::run(&context.env, &project).map(|()| ExitCode::SUCCESS)
            }
        }
    }
}
