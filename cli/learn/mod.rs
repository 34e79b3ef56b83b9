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
pub enum Command {
    Init(init::Args),
    Inspect(inspect::Args),
    Propose(propose::Args),
    Review(review::Args),
    Apply(apply::Args),
    Check(check::Args),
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
