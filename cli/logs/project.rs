//! `wrapup project`

use std::process::ExitCode;

use wrapup::base::text::count;
use wrapup::features::projects::advice::{self, Description};
use wrapup::features::projects::{self, Moved};
use wrapup::store::Project;
use wrapup::{Env, Result};

use crate::Context;
use crate::output::plain;

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// Show every project
    #[arg(long)]
    all: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Make another project part of this one, with all its sessions
    #[command(
        after_help = "Example:\n  wrapup project join ~/code/old-clone\n  wrapup project join tides-046693ec18 --only 1b7e 90af"
    )]
    Join {
        /// Its folder, or its id
        other: String,
        /// Take only these sessions, and stay apart
        #[arg(long, value_name = "SESSION", num_args = 1..)]
        only: Vec<String>,
    },
    /// Give this checkout a project of its own, with the sessions that worked in it
    #[command(after_help = "Example:\n  wrapup project part -C ~/clients/acme")]
    Part,
}

pub fn run(args: &Args, Context { env, out }: &Context) -> Result<ExitCode> {
    let print_moved = |Moved { from, to, sessions }: &Moved| {
        if from == to {
            say!("That is already so: this is project {}.", plain(to));
        } else {
            say!("Moved {} from {} to {}.", count(*sessions, "session"), plain(from), plain(to));
        }
    };
    match &args.action {
        Some(Action::Join { other, only }) => {
            out.report(&projects::join(env, other, only)?, print_moved)
        }
        Some(Action::Part) => out.report(&projects::part(env)?, print_moved),
        None if args.all => {
            let all = Project::all(env)?;
            let all = all.iter().map(|project| advice::describe(env, project));
            out.report(&all.collect::<Result<Vec<_>>>()?, |all| {
                all.iter().for_each(|project| print(env, project));
            })
        }
        None => {
            let project = advice::describe(env, &Project::around(env, &env.cwd)?)?;
            out.report(&project, |project| print(env, project))
        }
    }
}

fn print(env: &Env, project: &Description) {
    let (id, store) = (plain(&project.id), plain(env.display(&project.store)));
    say!("{id}: {} in {store}", count(project.logs, "log"));
    for checkout in &project.checkouts {
        let origin = plain(checkout.origin.as_deref().unwrap_or("no origin"));
        say!("  {} ({origin})", plain(env.display(&checkout.path)));
    }
    if project.mixed {
        say!("  Their origins differ. To part them, {}.", advice::HOW_TO_PART);
    }
    for other in &project.related {
        let (root, id) = (plain(env.display(&other.root)), plain(&other.id));
        say!("  Kept apart from {root}, though {} → wrapup project join {id}", other.reason);
    }
}
