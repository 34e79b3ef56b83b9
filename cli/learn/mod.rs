//! Commands for reviewed learnings.

mod apply;
mod args;
mod check;
mod init;
mod inspect;
mod list;
mod propose;
mod review;

use std::process::ExitCode;

use wrapup::Result;

use crate::Context;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Create Learnings.md and import it in CLAUDE.md
    #[command(after_help = "Example:\n  wrapup learn init")]
    Init(init::Args),
    /// Index the lines of an export by hash, copying none of its text
    #[command(
        after_help = "Example:\n  wrapup learn inspect --export ~/exports/login.txt --allowed-root ~/exports"
    )]
    Inspect(inspect::Args),
    /// Write a proposal from lessons with line numbers, filling in every hash
    Propose(propose::Args),
    /// Check a proposal against its evidence, lesson by lesson, and write the approval
    #[command(after_help = "Example:\n  \
        wrapup learn review --export ~/exports/login.txt --allowed-root ~/exports \\\n    \
        --proposal .claude/lesson-proposal-4f0c.json")]
    Review(review::Args),
    /// Change Learnings.md as an approved proposal says
    #[command(after_help = "Example:\n  \
        wrapup learn apply --export ~/exports/login.txt --allowed-root ~/exports \\\n    \
        --proposal .claude/lesson-proposal-4f0c.json --approval .claude/lesson-approval-4f0c.json")]
    Apply(apply::Args),
    /// Record, privately, how a lesson fared in a later session
    #[command(after_help = "Example:\n  \
        wrapup learn check start-redis --session 9b1d --result used \\\n    \
        --task 'Add a logout route' --evidence 'Started Redis before the first test run'")]
    Check(check::Args),
    /// Show each lesson, how it has fared, and whether CLAUDE.md imports the file
    #[command(after_help = "Example:\n  wrapup learn list")]
    List(list::Args),
}

impl Command {
    pub fn run(self, context: &Context) -> Result<ExitCode> {
        match self {
            Self::Init(args) => init::run(&args, context),
            Self::Inspect(args) => inspect::run(&args, context),
            Self::Propose(args) => propose::run(&args, context),
            Self::Review(args) => review::run(&args, context),
            Self::Apply(args) => apply::run(&args, context),
            Self::Check(args) => check::run(args, context),
            Self::List(args) => list::run(&args, context),
        }
    }
}
