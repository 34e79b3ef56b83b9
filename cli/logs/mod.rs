//! Commands that close and read sessions.

mod brief;
mod init;
mod list;
pub mod orphan_report;
mod recap;
mod save;
mod show;
mod status;

use std::process::ExitCode;

use wrapup::Result;

use crate::Context;

#[derive(clap::Subcommand)]
pub enum Command {
    Init(init::Args),
    Status(status::Args),
    List(list::Args),
    Show(show::Args),
    Brief(brief::Args),
    Save(save::Args),
    Recap(recap::Args),
}

impl Command {
    pub const STATUS_LINE: Self = Self::Status(status::Args { line: true });
    pub fn run(self, context: &Context) -> Result<ExitCode> {
        match self {
            Self::Init(args) => init::run(&args, context),
            Self::Status(args) => status::run(&args, context),
            Self::List(args) => list::run(&args, context),
            Self::Show(args) => show::run(&args, context),
            Self::Brief(_) => brief::run(context),
            Self::Save(args) => save::run(&args, context),
            Self::Recap(args) => recap::run(&args, context),
        }
    }
}
