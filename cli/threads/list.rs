//! `wrapup threads`

use std::process::ExitCode;

use wrapup::Result;
use wrapup::base::text::head;
use wrapup::features::threads::overview::{self, Overview};
use wrapup::session::Workspace;

use crate::Context;
use crate::output::{FAINT, GOOD, STRONG, plain, styled};

#[derive(clap::Args)]
pub struct Args {}

pub fn run(Context { env, out }: &Context) -> Result<ExitCode> {
    out.report(&overview::all(&Workspace::here(env)?)?, |threads| {
        threads.iter().for_each(print);
        if threads.is_empty() {
            say!("No threads. `wrapup pause SLUG` begins one.");
        }
    })
}

fn print(thread: &Overview) {
    let state = if thread.active { styled(GOOD, " (active)") } else { String::new() };
    let latest = thread.updated.map(|at| format!(", the latest of {}", at.date_naive()));
    let extent = super::extent(thread.snapshots, thread.first_date) + &latest.unwrap_or_default();
    say!("{}{state}  {}", styled(STRONG, &thread.slug), styled(FAINT, extent));
    thread.resume_with.iter().for_each(|step| say!("  Resume With: {}", plain(head(step, 160))));
}
