//! Commands that get things back out of the logs.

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
pub enum Command {
    Search(search::Args),
    Why(why::Args),
    Tasks(tasks::Args),
    Digest(digest::Args),
    Report(report::Args),
    Forget(forget::Args),
    Redact(redact::Args),
}

impl Command {
    pub fn run(self, context: &Context) -> Result<ExitCode> {
        match self {
            Self::Search(args) => search::run(args, context),
            Self::Why(args) => why::run(&args, context),
            Self::Tasks(args) => tasks::run(&args, context),
            Self::Digest(args) => digest::run(&args, context),
            Self::Report(args) => report::run(&args, context),
            Self::Forget(args) => forget::run(&args, context),
            Self::Redact(args) => redact::run(&args, context),
        }
    }
}
