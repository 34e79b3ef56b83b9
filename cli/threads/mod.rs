//! Commands for work that spans sessions.

mod list;
mod note;
mod pause;
mod resume;
mod stats;

use std::process::ExitCode;

use chrono::NaiveDate;
use wrapup::Result;
use wrapup::base::text::count;
use wrapup::flows::threads::Slug;

use crate::Context;

#[derive(clap::Subcommand)]
pub enum Command {
    Note(note::Args),
    Pause(pause::Args),
    Resume(resume::Args),
    Threads(list::Args),
    Stats(stats::Args),
}

impl Command {
    pub fn run(self, context: &Context) -> Result<ExitCode> {
        match self {
            Self::Note(args) => note::run(&args, context),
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
