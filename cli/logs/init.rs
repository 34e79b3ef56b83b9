//! `wrapup init`

use std::path::PathBuf;
use std::process::ExitCode;

use wrapup::Result;
use wrapup::base::text::count;
use wrapup::features::adopt;
use wrapup::session::Workspace;

use crate::Context;
use crate::output::{plain, warn};

#[derive(clap::Args)]
pub struct Args {
    /// The folder; by default the one that onebrain.yml or .wrapup.toml names
    #[arg(long, value_name = "DIR")]
    logs: Option<PathBuf>,
}

pub fn run(args: &Args, Context { env, out }: &Context) -> Result<ExitCode> {
    let space = Workspace::at(env, &env.cwd)?;
    space.config.problems.iter().for_each(warn);
    out.report(&adopt::adopt(space, args.logs.as_deref())?, |adopted| {
        say!("This project's logs now go to {}.", plain(env.display(&adopted.store)));
        if adopted.moved > 0 {
            say!("Brought along {}.", count(adopted.moved, "file"));
        }
        for path in adopted.left.iter().map(|path| path.display()) {
            warn(format_args!(
                "{path} stays where it is: the new store has another file of that name"
            ));
        }
        if !adopted.is_vault {
            say!(
                "Logs quote your prompts, so read them before you commit them, \
                 or add the folder to .gitignore."
            );
        }
    })
}
