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
            Self::Init(args) => args.run(context),
            Self::Inspect(args) => args.run(context),
            Self::Propose(args) => args.run(context),
            Self::Review(args) => args.run(context),
            Self::Apply(args) => args.run(context),
            Self::Check(args) => args.run(context),
            Self::List(args) => args.run(context),
        }
    }
}
