//! Commands for work that spans sessions.

mod list;
mod note;
mod notes;
mod pause;
mod resume;
mod stats;

use std::process::ExitCode;

use chrono::NaiveDate;
use wrapup::Result;
use wrapup::base::text::count;
use wrapup::features::threads::Slug;

use crate::Context;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Record something now, in this session's log
    #[command(
        after_help = "Example:\n  wrapup note --section decision 'Counters live in Redis'\n  wrapup note --kind remember 'Staging resets on Mondays'"
    )]
    Note(note::Args),
    /// List the standing notes, which every session is told, or retire one
    #[command(after_help = "Example:\n  wrapup notes\n  wrapup notes retire 7c01de")]
    Notes(notes::Args),
    /// Snapshot work that goes on in a later session, and make it the active thread
    #[command(
        after_help = "Example:\n  wrapup pause label-printer    # from the session's facts\n  wrapup pause --body where-i-stopped.md"
    )]
    Pause(pause::Args),
    /// Print what is needed to go on with a thread, and make it the active one
    #[command(after_help = "Example:\n  wrapup resume label-printer")]
    Resume(resume::Args),
    /// List this project's pause threads, the active one first
    #[command(after_help = "Example:\n  wrapup threads")]
    Threads(list::Args),
    /// Show how many sessions were wrapped up
    #[command(after_help = "Example:\n  wrapup stats --all --days 7")]
    Stats(stats::Args),
}

impl Command {
    pub fn run(self, context: &Context) -> Result<ExitCode> {
        match self {
            Self::Note(args) => note::run(&args, context),
            Self::Notes(args) => notes::run(&args, context),
            Self::Pause(args) => pause::run(&args, context),
            Self::Resume(args) => resume::run(&args, context),
            Self::Threads(_) => list::run(context),
            Self::Stats(args) => stats::run(&args, context),
        }
    }
}

/// "3 snapshots since 2026-03-01".
pub fn extent(snapshots: usize, first_date: Option<NaiveDate>) -> String {
    let since = first_date.map(|date| format!(" since {date}"));
    count(snapshots, "snapshot") + &since.unwrap_or_default()
}

fn print_switch(from: Option<&Slug>) {
    if let Some(slug) = from {
        say!("The thread {slug} is no longer active; `wrapup resume {slug}` goes back to it.");
    }
}
