//! Commands for reviewed learnings.

use std::process::ExitCode;

use wrapup::Result;

use crate::Context;

#[derive(clap::Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self, _context: &Context) -> Result<ExitCode> {
        match self {}
    }
}
