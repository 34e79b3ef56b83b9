//! `wrapup notes`

use std::process::ExitCode;

use serde::Serialize;
use wrapup::Result;
use wrapup::base::text::one_line;
use wrapup::features::carried::notes::{self, StandingNote};
use wrapup::session::Workspace;

use crate::Context;
use crate::output::{FAINT, GOOD, NOTICE, plain, styled};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Stop telling sessions of some notes. Their logs keep the words
    #[command(after_help = "Example:\n  wrapup notes retire 7c01de\n  wrapup notes retire tabs")]
    Retire(Names),
    /// Have sessions follow notes that came with the repository
    #[command(after_help = "Example:\n  wrapup notes accept 7c01de")]
    Accept(Names),
}

#[derive(clap::Args)]
struct Names {
    /// Ids from `wrapup notes`, or words that only one note has
    #[arg(required = true, value_name = "ID|WORD")]
    names: Vec<String>,
}

#[derive(Serialize)]
struct Report {
    notes: Vec<StandingNote>,
}

pub fn run(args: &Args, Context { env, out }: &Context) -> Result<ExitCode> {
    let space = Workspace::here(env)?;
    let (notes, done) = match &args.action {
        None => (notes::list(&space)?, None),
        Some(Action::Retire(Names { names })) => (notes::retire(&space, names)?, Some("Retired:")),
        Some(Action::Accept(Names { names })) => (notes::accept(&space, names)?, Some("Accepted:")),
    };
    out.report(&Report { notes }, |Report { notes }| match done {
        Some(done) => {
            for note in notes {
                say!("{} {}", styled(GOOD, done), plain(one_line(&note.text)));
            }
        }
        None => list(notes),
    })
}

fn list(notes: &[StandingNote]) {
    let (own, others): (Vec<_>, Vec<_>) = notes.iter().partition(|note| note.own);
    own.iter().for_each(|note| print(note));
    if own.is_empty() {
        say!("No standing notes. `wrapup note --kind remember 'TEXT'` makes one.");
    } else {
        say!(
            "\n{}",
            styled(FAINT, "Every session is told these. `wrapup notes retire ID` ends one.")
        );
    }
    if !others.is_empty() {
        say!("\nIn the repository's logs, and not given here. No session is told these:");
        others.iter().for_each(|note| print(note));
        say!("\n{}", styled(FAINT, "`wrapup notes accept ID` makes one yours."));
    }
}

fn print(note: &StandingNote) {
    let day = note.at.map(|at| format!("{}  ", at.date_naive())).unwrap_or_default();
    let branch = note.branch.as_ref().map(|branch| format!("  (its log is on branch {branch})"));
    say!(
        "{}  {}{}{}",
        styled(NOTICE, &note.id),
        styled(FAINT, day),
        plain(one_line(&note.text)),
        styled(FAINT, branch.unwrap_or_default())
    );
}
