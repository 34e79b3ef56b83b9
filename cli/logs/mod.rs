//! Commands that close and read sessions.

mod brief;
mod init;
mod list;
pub mod orphan_report;
mod project;
mod recap;
mod save;
mod show;
mod status;

use std::process::ExitCode;

use wrapup::Result;

use crate::Context;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Keep this project's logs in its vault, or in a folder of its own
    #[command(
        after_help = "Example:\n  wrapup init                        # in a OneBrain vault\n  wrapup init --logs docs/sessions"
    )]
    Init(init::Args),
    /// Show which checkouts share this project's logs; join or part projects
    #[command(
        after_help = "Example:\n  wrapup project\n  wrapup project join ~/code/old-clone\n  wrapup project part"
    )]
    Project(project::Args),
    /// Say where this project's logs are, and what is being captured
    #[command(
        after_help = "Example:\n  wrapup status\n  wrapup status --line    # as the client's statusLine command"
    )]
    Status(status::Args),
    /// List this project's sessions, newest first
    #[command(after_help = "Example:\n  wrapup list --all --limit 50")]
    List(list::Args),
    /// Print a session's log, or what a running one has so far
    #[command(after_help = "Example:\n  wrapup show\n  wrapup show 2026-03-04-session-01")]
    Show(show::Args),
    /// Print what the next session here would be told
    #[command(after_help = "Example:\n  wrapup brief")]
    Brief(brief::Args),
    /// Wrap up a session: fold it into its log, with a summary
    #[command(
        after_help = "Example:\n  wrapup save --body summary.md\n  wrapup save --last --body -\n  wrapup save --thread --body summary.md"
    )]
    Save(save::Args),
    /// Print the decisions, insights and open items of the logs not yet recapped
    #[command(after_help = "Example:\n  wrapup recap --mark")]
    Recap(recap::Args),
}

impl Command {
    pub fn run(self, context: &Context) -> Result<ExitCode> {
        match self {
            Self::Init(args) => init::run(&args, context),
            Self::Project(args) => project::run(&args, context),
            Self::Status(args) => status::run(&args, context),
            Self::List(args) => list::run(&args, context),
            Self::Show(args) => show::run(&args, context),
            Self::Brief(args) => brief::run(&args, context),
            Self::Save(args) => save::run(&args, context),
            Self::Recap(args) => recap::run(&args, context),
        }
    }
}
