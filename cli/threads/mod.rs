//! Commands for work that spans sessions.

mod note;

use std::process::ExitCode;

use wrapup::Result;

use crate::Context;

#[derive(clap::Subcommand)]
pub enum Command {
    Note(note::Args),
}

impl Command {
    pub fn run(self, context: &Context) -> Result<ExitCode> {
        match self {
            Self::Note(args) => note::run(&args, context),
        }
    }
}
