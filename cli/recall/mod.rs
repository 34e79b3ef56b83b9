//! Commands that get things back out of the logs.

mod branch;
mod continuation;
mod digest;
mod forget;
mod layout;
mod redact;
mod report;
mod search;
mod tasks;
mod why;

use std::process::ExitCode;

use wrapup::Result;

use crate::Context;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Get back into a session, in its own client or another
    #[command(after_help = "Example:\n  wrapup continue --all\n  \
        wrapup continue rate-limit --in codex")]
    Continue(continuation::Args),
    /// Find past turns, decisions and tasks by their words, the best first
    #[command(after_help = "Example:\n  wrapup search redis counters\n  \
        wrapup search \"token bucket\" --kind decision --since 2w --all")]
    Search(search::Args),
    /// Show the sessions and turns behind a file, a line or a commit
    #[command(
        after_help = "Example:\n  wrapup why src/login.rs:42\n  wrapup why check_limit\n  wrapup why HEAD~2\n  wrapup why '#323'"
    )]
    Why(why::Args),
    /// Show what a branch is for, what was done on it, and what is left
    #[command(after_help = "Example:\n  wrapup branch\n  wrapup branch rate-limit")]
    Branch(branch::Args),
    /// List the open action items of recent sessions, or tick some
    #[command(after_help = "Example:\n  wrapup tasks\n  wrapup tasks done 3f9a1c")]
    Tasks(tasks::Args),
    /// Print a stand-up note in Markdown: what was done and shipped, and what is open
    #[command(after_help = "Example:\n  wrapup digest --since friday --all")]
    Digest(digest::Args),
    /// Write the history as one HTML page, with a calendar and a search
    #[command(after_help = "Example:\n  wrapup report --all --open")]
    Report(report::Args),
    /// Remove all that wrapup keeps of one session, for good
    #[command(after_help = "Example:\n  wrapup forget 2026-03-04-session-01")]
    Forget(forget::Args),
    /// Apply today's redaction patterns to all that is stored, in every project
    #[command(after_help = "Example:\n  wrapup redact --dry-run")]
    Redact(redact::Args),
}

impl Command {
    pub fn run(self, context: &Context) -> Result<ExitCode> {
        match self {
            Self::Continue(args) => continuation::run(&args, context),
            Self::Search(args) => search::run(args, context),
            Self::Why(args) => why::run(&args, context),
            Self::Branch(args) => branch::run(&args, context),
            Self::Tasks(args) => tasks::run(&args, context),
            Self::Digest(args) => digest::run(&args, context),
            Self::Report(args) => report::run(&args, context),
            Self::Forget(args) => forget::run(&args, context),
            Self::Redact(args) => redact::run(&args, context),
        }
    }
}
