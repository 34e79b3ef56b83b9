//! `wrapup checkpoint show`

use std::process::ExitCode;

use wrapup::Result;
use wrapup::features::handoff::{self, browse::Found};

use crate::Context;
use crate::output::plain;

#[derive(clap::Args)]
pub struct Args {
    /// The label, in any spelling
    label: String,
    /// Only the newest entry
    #[arg(long)]
    newest: bool,
}

pub fn run(args: &Args, Context { env, out }: &Context) -> Result<ExitCode> {
    let shown = Found::everywhere(&handoff::workspace(env)?).show(&args.label, args.newest)?;
    out.report(&shown, |shown| say!("{}", plain(shown.text.trim_end())))
}
