//! `wrapup forget`

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use wrapup::features::recall::forget::{Forgetting, Forgotten};
use wrapup::{Env, Error, Result};

use super::layout;
use crate::output::plain;
use crate::{Context, input};

#[derive(clap::Args)]
pub struct Args {
    /// A log's path or name, a token or its start, or a session id
    #[arg(value_name = "LOG|TOKEN")]
    name: String,
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
}

pub fn run(args: &Args, Context { env, out }: &Context) -> Result<ExitCode> {
    let forgetting = Forgetting::find(env, &args.name)?;
    if !args.yes {
        confirm(&forgetting, env)?;
    }
    out.report(&forgetting.carry_out()?, |forgotten| {
        if args.yes {
            say!("{}", listing("Removed", forgotten, env).trim_end());
        }
        match &forgotten.token {
            Some(token) => {
                say!("Session {} is forgotten, and is never stored again.", plain(token))
            }
            None => say!(
                "That log is gone. Its token is not its alone, \
                 so no marker keeps a sync from restoring it."
            ),
        }
        say!("\nwrapup cannot reach:");
        forgotten.out_of_reach.iter().for_each(|place| say!("  - {}", plain(place)));
    })
}

fn listing(verb: &str, files: &Forgotten, env: &Env) -> String {
    let whole = files.removed.iter().map(|path| env.display(path));
    let entries = files.labelled.iter().map(|path| format!("its entries in {}", env.display(path)));
    let lines: String = whole.chain(entries).map(|line| format!("  {}\n", plain(line))).collect();
    if lines.is_empty() { "No file of it is stored.\n".into() } else { format!("{verb}:\n{lines}") }
}

fn confirm(forgetting: &Forgetting<'_>, env: &Env) -> Result<()> {
    if !io::stdin().is_terminal() || !io::stderr().is_terminal() {
        let what = "forgetting cannot be undone, and there is no terminal to confirm it on";
        return Err(Error::usage(what, "run it in a terminal, or add --yes"));
    }
    let files = listing("This removes", &forgetting.plan()?, env);
    let title = layout::title(&forgetting.session);
    if input::agrees(io::stderr(), &format!("{files}Forget “{title}”? It cannot be undone."))? {
        Ok(())
    } else {
        Err(Error::Hold("nothing was removed".to_owned()))
    }
}
