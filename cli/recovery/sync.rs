//! `wrapup sync`

use std::process::ExitCode;

use wrapup::base::text::count;
use wrapup::features::sync::{self, Synced};
use wrapup::{Env, Result};

use crate::Context;
use crate::output::plain;

#[derive(clap::Args)]
pub struct Args {
    /// The private git repository to sync through; it is remembered
    #[arg(long, value_name = "URL")]
    remote: Option<String>,
}

pub fn run(args: &Args, context: &Context) -> Result<ExitCode> {
    let synced = sync::sync(&context.env, args.remote.as_deref())?;
    context.out.report(&synced, |synced| print(&context.env, synced))
}

pub fn print(env: &Env, synced: &Synced) {
    for moved in &synced.renumbered {
        let (from, to) = (env.display(&moved.from), wrapup::base::files::name_of(&moved.to));
        say!("Another machine also wrote {}; this one's is now {}.", plain(from), plain(to));
    }
    let counts =
        [(synced.sent, "sent"), (synced.received, "received"), (synced.removed, "removed")];
    let done = counts
        .iter()
        .filter(|(files, _)| *files > 0)
        .map(|(files, verb)| format!("{} {verb}", count(*files, "file")));
    let done = Some(done.collect::<Vec<_>>().join(", ")).filter(|done| !done.is_empty());
    say!("Synced with {}: {}.", plain(&synced.remote), done.as_deref().unwrap_or("nothing new"));
}
